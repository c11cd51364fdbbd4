//! The settings that each server may have apart, with their defaults applied.

use std::time::Duration;

use strum::IntoEnumIterator;

use super::environment::Inheritance;
use super::value::Value;
use super::{Key, Layer};
use crate::analysis::ignore::IgnoreList;
use crate::analysis::lint::Level;
use crate::clients::{Client, ClientSet};
use crate::formats::badge;
use crate::gate::{Budget, Limits};
use crate::io::mcp::{Probe, Protocol};

#[derive(Clone, PartialEq)]
pub struct ServerSettings {
    pub name: Option<String>,
    /// Empty if there is none.
    pub command: Vec<String>,
    pub url: Option<String>,
    pub from: Option<String>,
    pub env: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    pub auth_scope: Option<String>,
    pub working_directory: String,
    pub install: Option<String>,
    pub build: Option<String>,
    /// No setting gives this. It depends on why the server is started.
    pub inheritance: Inheritance,
    pub docker: bool,
    pub docker_image: Option<String>,
    pub timeout: Duration,
    pub protocol: Protocol,
    pub launches: i64,
    /// Then every launch is made, even when the first one gives the baseline's list.
    pub launches_is_set: bool,
    pub settle: Option<Duration>,
    pub client_name: String,
    pub client_capabilities: serde_json::Value,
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
        let docker_image = layer.text(Key::DockerImage);
        let capabilities = layer.text_or(Key::ClientCapabilities, "{}");
        Self {
            name: layer.text(Key::Name),
            command: layer.list(Key::Command),
            url: layer.text(Key::Url),
            from: layer.text(Key::From),
            env: layer.pairs(Key::Env),
            headers: layer.pairs(Key::Headers),
            auth_scope: layer.text(Key::AuthScope),
            working_directory: layer.text_or(Key::WorkingDirectory, "."),
            install: layer.text(Key::Install),
            build: layer.text(Key::Build),
            inheritance: Inheritance::Whole,
            docker: layer.switch(Key::Docker).unwrap_or(docker_image.is_some()),
            docker_image,
            timeout: layer
                .duration(Key::Timeout)
                .unwrap_or(Duration::from_secs(60)),
            protocol: layer.choice(Key::Protocol).unwrap_or_default(),
            launches: layer.count(Key::Launches).unwrap_or(2),
            launches_is_set: layer.has(Key::Launches),
            settle: layer.duration(Key::Settle),
            client_name: layer.text_or(Key::ClientName, "mcp-cost"),
            client_capabilities: serde_json::from_str(&capabilities).unwrap_or_default(),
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
