//! The limits that a server is held to.

use std::collections::{BTreeMap, BTreeSet};

use wildmatch::WildMatch;

use super::budget::Figure;
use super::{Budget, Rule, Warning};
use crate::analysis::hygiene::Grade;
use crate::analysis::ignore::IgnoreList;
use crate::analysis::lint::{Finding, Level};
use crate::base::words::thousands;
use crate::clients::{Basis, ClientSet, Problem};
use crate::list::count::Counted;
use crate::list::observation::Observation;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Limits {
    pub basis: Basis,
    pub budgets: BTreeMap<Budget, i64>,
    /// Exceptions to [`Budget::ToolTokens`], by a tool's name or a glob.
    pub tool_budgets: BTreeMap<String, i64>,
    pub threshold_percent: Option<f64>,
    /// Growth of this many tokens passes `threshold_percent`, however small the list is.
    pub threshold_floor: Option<i64>,
    pub threshold_absolute: Option<i64>,
    /// The rules whose setting is a switch that is on.
    pub switches: BTreeSet<Rule>,
    pub fail_on_lint: Option<Level>,
    /// The lint rules and the kinds of cuts that `fail-on-lint` names.
    pub fail_on_rules: BTreeSet<String>,
    pub min_grade: Option<Grade>,
    pub clients: ClientSet,

    pub ignore: IgnoreList,
    pub probes: BTreeMap<String, ProbeBudget>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ProbeBudget {
    pub max_tokens: Option<i64>,
    pub max_bytes: Option<i64>,
    pub threshold_percent: Option<f64>,
}

/// A limit that was set, changed or removed since the baseline.
#[derive(Clone, Debug)]
pub struct LimitChange {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Limits {
    pub fn is_on(&self, switch: Rule) -> bool {
        self.switches.contains(&switch)
    }

    pub fn has(&self, budget: Budget) -> bool {
        self.budgets.contains_key(&budget)
            || (budget == Budget::ToolTokens && !self.tool_budgets.is_empty())
    }

    /// The rule that holds this tool to `budget`, and the ceiling that it sets.
    pub fn for_tool(&self, budget: Budget, tool: &str) -> Option<(Rule, i64)> {
        if budget == Budget::ToolTokens
            && let Some(ceiling) = self.exception_for(tool)
        {
            return Some((Rule::ToolBudgets, ceiling));
        }
        Some((Rule::Budget(budget), *self.budgets.get(&budget)?))
    }

    /// The exact name wins, then the longest glob.
    pub(super) fn exception_for(&self, tool: &str) -> Option<i64> {
        if let Some(ceiling) = self.tool_budgets.get(tool) {
            return Some(*ceiling);
        }
        self.tool_budgets
            .iter()
            .filter(|(glob, _)| glob.contains(['*', '?']) && WildMatch::new(glob).matches(tool))
            .max_by_key(|(glob, ceiling)| (glob.len(), -**ceiling))
            .map(|(_, ceiling)| *ceiling)
    }

    /// A warning for each exception that matches no tool of these lists.
    pub fn unmatched_exceptions(&self, lists: &[&Counted]) -> Vec<Warning> {
        let mut warnings = Vec::new();
        for glob in self.tool_budgets.keys() {
            let pattern = WildMatch::new(glob);
            let mut tools = lists.iter().flat_map(|list| &list.tools);
            if !tools.any(|tool| pattern.matches(&tool.name)) {
                warnings.push(Warning::UnmatchedToolBudget(glob.clone()));
            }
        }
        warnings
    }

    /// A limit on something that this saved list does not record. Such a limit must not pass.
    pub fn unrecorded_in(&self, observation: &Observation) -> Option<Rule> {
        for &budget in self.budgets.keys() {
            if let Figure::OfList(figure) = budget.definition().figure
                && figure(&observation.counted, Basis::Wire.for_server("")).is_none()
            {
                return Some(Rule::Budget(budget));
            }
        }
        let is_recorded = |name: &String| {
            observation
                .facts
                .probes
                .iter()
                .any(|probe| probe.name == *name)
        };
        (!self.probes.keys().all(is_recorded)).then_some(Rule::Probes)
    }

    pub fn fails_on(&self, finding: &Finding) -> bool {
        let fails_by_level = self
            .fail_on_lint
            .is_some_and(|level| finding.severity >= level);
        fails_by_level || self.fail_on_rules.contains(&finding.rule_id)
    }

    pub fn fails_on_problem(&self, problem: &Problem) -> bool {
        self.is_on(Rule::FailOnClient)
            && self.clients.can_fail_on(problem)
            && !self.ignore.covers_problem(problem)
    }

    pub fn changes_since(&self, earlier: &Self) -> Vec<LimitChange> {
        let mut before = earlier.by_name();
        let mut changes = Vec::new();
        for (name, after) in self.by_name() {
            changes.push(LimitChange {
                before: before.remove(&name),
                after: Some(after),
                name,
            });
        }
        for (name, before) in before {
            changes.push(LimitChange {
                name,
                before: Some(before),
                after: None,
            });
        }
        changes.retain(|change| change.before != change.after);
        changes
    }

    /// Each limit that is set, as text. An entry of a map is named `setting: key`.
    fn by_name(&self) -> BTreeMap<String, String> {
        let mut named = BTreeMap::from([("basis".to_owned(), self.basis.name().to_owned())]);
        for (budget, ceiling) in &self.budgets {
            named.insert(budget.definition().setting.to_owned(), thousands(*ceiling));
        }
        for (glob, ceiling) in &self.tool_budgets {
            named.insert(format!("tool-budgets: {glob}"), thousands(*ceiling));
        }
        for switch in &self.switches {
            named.insert(switch.setting().to_owned(), "true".to_owned());
        }
        for (probe, budget) in &self.probes {
            for (key, limit) in [
                ("max-tokens", budget.max_tokens.map(thousands)),
                ("max-bytes", budget.max_bytes.map(thousands)),
                (
                    "threshold-percent",
                    budget
                        .threshold_percent
                        .map(|percent| format!("{percent}%")),
                ),
            ] {
                named.extend(limit.map(|limit| (format!("probes: {probe}: {key}"), limit)));
            }
        }
        let mut lint = Vec::from_iter(self.fail_on_lint.map(Level::name));
        lint.extend(self.fail_on_rules.iter().map(String::as_str));
        let clients: Vec<_> = self
            .clients
            .members
            .iter()
            .map(|client| client.id())
            .collect();
        let ignored = serde_json::json!(self.ignore.0).to_string();
        for (name, text) in [
            (
                "threshold-percent",
                self.threshold_percent.map(|percent| format!("{percent}%")),
            ),
            ("threshold-absolute", self.threshold_absolute.map(thousands)),
            ("fail-on-lint", (!lint.is_empty()).then(|| lint.join(", "))),
            ("min-grade", self.min_grade.map(|grade| grade.to_string())),
            (
                "clients",
                (self.clients != ClientSet::default()).then(|| clients.join(", ")),
            ),
            ("ignore", (!self.ignore.0.is_empty()).then_some(ignored)),
        ] {
            named.extend(text.map(|text| (name.to_owned(), text)));
        }
        named
    }
}
