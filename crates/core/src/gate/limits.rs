//! The limits that a server is held to.

use std::collections::{BTreeMap, BTreeSet};

use wildmatch::WildMatch;

use super::budget::Figure;
use super::{Budget, Rule, Warning};
use crate::clients::{Basis, ClientSet, Problem};
use crate::list::observation::Observation;
use crate::quality::hygiene::Grade;
use crate::rules::ignore::IgnoreList;
use crate::rules::lint::{Finding, Level};
use crate::tokens::Counted;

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

impl Limits {
    pub fn is_on(&self, switch: Rule) -> bool {
        self.switches.contains(&switch)
    }

    pub fn has(&self, budget: Budget) -> bool {
        self.budgets.contains_key(&budget)
            || (budget == Budget::ToolTokens && !self.tool_budgets.is_empty())
    }

    /// Whether anything can fail that needs no baseline, apart from an empty list.
    pub fn judge_a_list_alone(&self) -> bool {
        let limits_an_answer = |probe: &ProbeBudget| probe.max_tokens.or(probe.max_bytes).is_some();
        !self.budgets.is_empty()
            || !self.tool_budgets.is_empty()
            || self.probes.values().any(limits_an_answer)
            || self.fail_on_lint.is_some()
            || !self.fail_on_rules.is_empty()
            || self.min_grade.is_some()
            || self.is_on(Rule::FailOnClient)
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
}
