//! The settings that each server may have apart, with their defaults applied.

use std::path::PathBuf;

use mcp_cost_core::clients::Basis;
use mcp_cost_core::formats::badge;
use mcp_cost_core::gate::{Budget, Limits, Rule};
use mcp_cost_io::mcp::Probe;
use strum::IntoEnumIterator;

use super::values::Percent;
use super::{Launch, Settings};

#[derive(Clone, PartialEq)]
pub struct ServerSettings {
    pub name: Option<String>,
    pub launch: Launch,
    pub auth_scope: Option<String>,
    pub probes: Vec<Probe>,
    pub limits: Limits,
    /// The path of its file of tasks.
    pub tasks: Option<String>,
    pub baseline: Option<String>,
    pub baseline_command: Vec<String>,
    pub against: Option<String>,
    /// A broken limit is reported, and the step succeeds all the same.
    pub report_only: bool,
    pub badge_label: String,
}

impl From<&Settings> for ServerSettings {
    fn from(given: &Settings) -> Self {
        let probes = given.probes.iter().flatten();
        Self {
            name: given.name.text(),
            launch: given.into(),
            auth_scope: given.auth_scope.text(),
            probes: probes.map(|(probe, _)| probe.clone()).collect(),
            limits: limits(given),
            tasks: given.tasks.text(),
            baseline: given.baseline.text(),
            baseline_command: given.baseline_command.or_default().0,
            against: given.against.text(),
            report_only: !given.fail.unwrap_or(true),
            badge_label: given.badge_label.text_or(badge::DEFAULT_LABEL),
        }
    }
}

impl ServerSettings {
    /// An earlier server may not know what a probe asks for.
    pub fn into_baseline(mut self) -> Self {
        self.probes
            .iter_mut()
            .for_each(|probe| probe.may_fail = true);
        self
    }

    /// For a command that compares no answers, and so needs only the calls that decide the list.
    pub fn drop_sizing_probes(&mut self) {
        self.probes.retain(|probe| probe.unlocks);
        self.limits.probes.clear();
    }

    /// The files and folders that these settings name.
    pub fn input_files(&self) -> Vec<PathBuf> {
        let baselines_launch = Launch {
            command: self.baseline_command.clone(),
            ..self.launch.clone()
        };
        let named = [&self.launch.from, &self.baseline, &self.tasks];
        let mut paths: Vec<_> = named.into_iter().flatten().map(PathBuf::from).collect();
        paths.extend(
            self.probes
                .iter()
                .flat_map(|probe| &probe.from)
                .map(PathBuf::from),
        );
        paths.extend(self.launch.files_named());
        paths.extend(baselines_launch.files_named());
        paths
    }

    /// A server that has no name and the default limits.
    pub fn from_launch(launch: Launch) -> Self {
        Self {
            launch,
            ..Self::from(&Settings::default())
        }
    }
}

fn limits(given: &Settings) -> Limits {
    let by_name = given.by_name();
    let budgets = Budget::iter()
        .filter_map(|budget| Some((budget, by_name[budget.definition().setting].as_i64()?)));
    let has_a_threshold = given.threshold_percent.is_some() || given.threshold_absolute.is_some();
    let lint = given.fail_on_lint.or_default();
    let probes = given.probes.iter().flatten();
    Limits {
        basis: given.basis.unwrap_or(Basis::Model),
        budgets: budgets.collect(),
        switches: Rule::switches()
            .filter(|rule| by_name[rule.setting()] == true)
            .chain(given.fail_on_client.is_none().then_some(Rule::LossInClient))
            .collect(),
        tool_budgets: given.tool_budgets.or_default().0.into_iter().collect(),
        threshold_percent: match *given.threshold_percent {
            Some(Percent(percent)) => percent,
            None => (!has_a_threshold).then_some(5.0),
        },
        threshold_floor: (!has_a_threshold).then_some(100),
        threshold_absolute: given.threshold_absolute.or_default().0,
        fail_on_lint: lint.level,
        fail_on_rules: lint.rules,
        min_grade: given.min_grade.flatten(),
        clients: given.clients.or_default(),
        ignore: given.ignore.or_default(),
        probes: probes
            .map(|(probe, budget)| (probe.name.clone(), *budget))
            .collect(),
    }
}
