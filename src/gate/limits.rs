//! The limits that a server is held to.

use std::collections::{BTreeMap, BTreeSet};

use wildmatch::WildMatch;

use super::budget::Figure;
use super::{Budget, Rule, Warning};
use crate::analysis::hygiene::Grade;
use crate::analysis::ignore::IgnoreList;
use crate::analysis::lint::{Finding, Level};
use crate::base::words::thousands;
use crate::clients::{Basis, Client, ClientSet, Problem};
use crate::list::count::Counted;
use crate::list::observation::Observation;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Limits {
    pub basis: Basis,
    pub budgets: BTreeMap<Budget, i64>,
    /// Exceptions to [`Budget::ToolTokens`], by a tool's name or a glob.
    pub tool_budgets: BTreeMap<String, i64>,
    pub threshold_percent: Option<f64>,
    pub threshold_absolute: Option<i64>,
    pub fail_on_breaking: bool,
    pub fail_on_lint: Option<Level>,
    /// The lint rules and the kinds of cuts that `fail-on-lint` names.
    pub fail_on_rules: BTreeSet<String>,
    pub min_grade: Option<Grade>,
    pub clients: ClientSet,
    pub fail_on_client: bool,
    pub ignore: IgnoreList,
    pub probes: BTreeMap<String, ProbeBudget>,
    pub allow_empty: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ProbeBudget {
    pub max_tokens: Option<i64>,
    pub max_bytes: Option<i64>,
}

/// A limit that was set, changed or removed since the baseline.
#[derive(Clone, Debug)]
pub struct LimitChange {
    pub name: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Limits {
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
        (observation.facts.probes.len() < self.probes.len()).then_some(Rule::Probes)
    }

    pub fn fails_on(&self, finding: &Finding) -> bool {
        self.fail_on_lint
            .is_some_and(|level| finding.severity >= level)
            || self.fail_on_rules.contains(&finding.rule_id)
    }

    pub fn fails_on_problem(&self, client: Client, problem: &Problem) -> bool {
        self.fail_on_client
            && self.clients.0.contains(&client)
            && problem.effect.is_grave()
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
        let Self {
            basis,
            budgets,
            tool_budgets,
            threshold_percent,
            threshold_absolute,
            fail_on_breaking,
            fail_on_lint,
            fail_on_rules,
            min_grade,
            clients,
            fail_on_client,
            ignore,
            probes,
            allow_empty,
        } = self;
        let mut named = BTreeMap::new();
        let mut add = |name: &str, text: Option<String>| {
            named.extend(text.map(|text| (name.to_owned(), text)));
        };
        let switch = |is_on: bool| is_on.then(|| "true".to_owned());
        add("basis", Some(basis.name().to_owned()));
        for (budget, ceiling) in budgets {
            add(budget.definition().setting, Some(thousands(*ceiling)));
        }
        for (glob, ceiling) in tool_budgets {
            add(&format!("tool-budgets: {glob}"), Some(thousands(*ceiling)));
        }
        add(
            Rule::ThresholdPercent.setting(),
            threshold_percent.map(|percent| format!("{percent}%")),
        );
        add(
            Rule::ThresholdAbsolute.setting(),
            threshold_absolute.map(thousands),
        );
        add(Rule::FailOnBreaking.setting(), switch(*fail_on_breaking));
        let level = fail_on_lint.map(|level| level.name().to_owned());
        add(
            Rule::FailOnLint.setting(),
            level
                .into_iter()
                .chain(fail_on_rules.clone())
                .reduce(|all, rule| format!("{all}, {rule}")),
        );
        add(
            Rule::MinGrade.setting(),
            min_grade.map(|grade| grade.to_string()),
        );
        add(Rule::FailOnClient.setting(), switch(*fail_on_client));
        add(Rule::AllowEmpty.setting(), switch(*allow_empty));
        if *clients != ClientSet::default() {
            let ids: Vec<_> = clients.0.iter().map(|client| client.id()).collect();
            add("clients", Some(ids.join(", ")));
        }
        if !ignore.0.is_empty() {
            add("ignore", Some(serde_json::json!(ignore.0).to_string()));
        }
        for (probe, budget) in probes {
            add(
                &format!("probes: {probe}: max-tokens"),
                budget.max_tokens.map(thousands),
            );
            add(
                &format!("probes: {probe}: max-bytes"),
                budget.max_bytes.map(thousands),
            );
        }
        named
    }
}
