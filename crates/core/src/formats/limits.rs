//! The limits as the history stores them, each under its setting's name.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::IntoEnumIterator;

use crate::clients::{Basis, Client, ClientSet};
use crate::gate::{Budget, Limits, ProbeBudget, Rule};
use crate::quality::hygiene::Grade;
use crate::rules::ignore::IgnoreList;
use crate::rules::lint::Level;

/// The order of the keys stays, since a `limitsId` is the hash of this text.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub struct StoredLimits {
    basis: Basis,
    /// The budgets, and each switch that has no field below. When read, this also takes the keys
    /// that a later release added.
    #[serde(flatten)]
    by_setting: Map<String, Value>,
    #[serde(skip_serializing_if = "is_unset")]
    tool_budgets: BTreeMap<String, i64>,
    #[serde(skip_serializing_if = "is_unset")]
    threshold_percent: Option<f64>,
    #[serde(skip_serializing_if = "is_unset")]
    threshold_absolute: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    fail_on_breaking: bool,
    #[serde(skip_serializing_if = "is_unset")]
    fail_on_lint: Option<Level>,
    #[serde(skip_serializing_if = "is_unset")]
    min_grade: Option<Grade>,
    #[serde(skip_serializing_if = "is_unset")]
    ignore: Vec<String>,
    /// `None` for the default.
    #[serde(skip_serializing_if = "is_unset")]
    clients: Option<BTreeSet<Client>>,
    #[serde(skip_serializing_if = "is_unset")]
    probes: BTreeMap<String, StoredProbeBudget>,
    #[serde(skip_serializing_if = "is_unset")]
    allow_empty: bool,
    #[serde(skip_serializing_if = "is_unset")]
    fail_on_client: bool,
    #[serde(skip_serializing_if = "is_unset")]
    fail_on_rules: BTreeSet<String>,
    #[serde(skip_serializing_if = "is_unset")]
    threshold_floor: Option<i64>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
struct StoredProbeBudget {
    max_tokens: Option<i64>,
    max_bytes: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    threshold_percent: Option<f64>,
}

const WITH_A_FIELD: [Rule; 3] = [Rule::FailOnBreaking, Rule::AllowEmpty, Rule::FailOnClient];

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

copy_fields! { budget: ProbeBudget => StoredProbeBudget { max_tokens, max_bytes, threshold_percent } }
copy_fields! { stored: StoredProbeBudget => ProbeBudget { max_tokens, max_bytes, threshold_percent } }

copy_fields! { limits: Limits => StoredLimits {
    basis, tool_budgets, threshold_percent, threshold_absolute, fail_on_lint, fail_on_rules,
    min_grade, threshold_floor,
    by_setting: by_setting(limits),
    fail_on_breaking: limits.is_on(Rule::FailOnBreaking),
    allow_empty: limits.is_on(Rule::AllowEmpty),
    fail_on_client: limits.is_on(Rule::FailOnClient),
    ignore: limits.ignore.0.clone(),
    clients: (limits.clients != ClientSet::default()).then(|| limits.clients.members.clone()),
    probes: limits.probes.iter().map(|(name, budget)| (name.clone(), budget.into())).collect(),
}}

copy_fields! { stored: StoredLimits => Limits {
    basis, tool_budgets, threshold_percent, threshold_absolute, fail_on_lint, fail_on_rules,
    min_grade, threshold_floor,
    budgets: Budget::iter().filter_map(|budget| Some((budget, stored.ceiling(budget)?))).collect(),
    switches: Rule::switches().filter(|switch| stored.is_on(*switch)).collect(),
    ignore: IgnoreList(stored.ignore.clone()),
    clients: stored.clients.clone().map(ClientSet::from_iter).unwrap_or_default(),
    probes: stored.probes.iter().map(|(name, budget)| (name.clone(), budget.into())).collect(),
}}

fn by_setting(limits: &Limits) -> Map<String, Value> {
    let mut by_setting = Map::new();
    for (budget, &ceiling) in &limits.budgets {
        by_setting.insert(budget.definition().setting.to_owned(), ceiling.into());
    }
    for switch in limits.switches.difference(&WITH_A_FIELD.into()) {
        by_setting.insert(switch.setting().to_owned(), true.into());
    }
    by_setting
}

impl StoredLimits {
    fn ceiling(&self, budget: Budget) -> Option<i64> {
        self.by_setting.get(budget.definition().setting)?.as_i64()
    }

    fn is_on(&self, switch: Rule) -> bool {
        match switch {
            Rule::FailOnBreaking => self.fail_on_breaking,
            Rule::AllowEmpty => self.allow_empty,
            Rule::FailOnClient => self.fail_on_client,
            _ => self.by_setting.get(switch.setting()) == Some(&Value::Bool(true)),
        }
    }
}
