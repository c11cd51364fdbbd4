//! The settings that each server may have apart, with their defaults applied.

use strum::IntoEnumIterator;

use super::value::Value;
use super::{Key, Launch, Layer};
use crate::analysis::ignore::IgnoreList;
use crate::analysis::lint::Level;
use crate::clients::{Client, ClientSet};
use crate::formats::badge;
use crate::gate::{Budget, Limits};
use crate::io::mcp::Probe;

#[derive(Clone, PartialEq)]
pub struct ServerSettings {
    pub name: Option<String>,
    pub launch: Launch,
    pub auth_scope: Option<String>,
    pub probes: Vec<Probe>,
    pub limits: Limits,
    pub baseline: Option<String>,
    pub baseline_command: Vec<String>,
    pub against: Option<String>,
    /// A broken limit is reported, and the step succeeds all the same.
    pub report_only: bool,
    pub badge_label: String,
}

impl From<&Layer> for ServerSettings {
    fn from(layer: &Layer) -> Self {
        Self {
            name: layer.text(Key::Name),
            launch: layer.into(),
            auth_scope: layer.text(Key::AuthScope),
            probes: layer
                .probes(Key::Probes)
                .into_iter()
                .map(|(probe, _)| probe)
                .collect(),
            limits: limits(layer),
            baseline: layer.text(Key::Baseline),
            baseline_command: layer.list(Key::BaselineCommand),
            against: layer.text(Key::Against),
            report_only: !layer.switch(Key::Fail).unwrap_or(true),
            badge_label: layer.text_or(Key::BadgeLabel, badge::DEFAULT_LABEL),
        }
    }
}

impl ServerSettings {
    /// A server that has no name and the default limits.
    pub fn of(launch: Launch) -> Self {
        Self {
            launch,
            ..Self::from(&Layer::default())
        }
    }
}

fn limits(layer: &Layer) -> Limits {
    let budget = |budget| Some((budget, layer.count(Key::Budget(budget))?));
    let tool_budget = |(name, count): (String, String)| Some((name, count.parse().ok()?));
    let threshold_absolute = layer.count(Key::ThresholdAbsolute);
    let lint = layer.list(Key::FailOnLint);
    Limits {
        basis: layer.choice(Key::Basis).unwrap_or_default(),
        budgets: Budget::iter().filter_map(budget).collect(),
        tool_budgets: layer
            .pairs(Key::ToolBudgets)
            .into_iter()
            .filter_map(tool_budget)
            .collect(),
        threshold_percent: match layer.get(Key::ThresholdPercent) {
            Some(Value::Percent(percent)) => Some(*percent),
            None if threshold_absolute.is_none() => Some(5.0),
            _ => None,
        },
        threshold_absolute,
        fail_on_breaking: layer.switch(Key::FailOnBreaking).unwrap_or(false),
        fail_on_lint: lint.iter().filter_map(|entry| Level::named(entry)).min(),
        fail_on_rules: lint
            .into_iter()
            .filter(|entry| Level::named(entry).is_none())
            .collect(),
        min_grade: layer.choice(Key::MinGrade),
        clients: match &layer.list(Key::Clients)[..] {
            [] => ClientSet::default(),
            ids => ClientSet(ids.iter().filter_map(|id| Client::find(id)).collect()),
        },
        fail_on_client: layer.switch(Key::FailOnClient).unwrap_or(false),
        ignore: IgnoreList(layer.list(Key::Ignore)),
        probes: layer
            .probes(Key::Probes)
            .into_iter()
            .map(|(probe, budget)| (probe.name, budget))
            .collect(),
        allow_empty: layer.switch(Key::AllowEmpty).unwrap_or(false),
    }
}
