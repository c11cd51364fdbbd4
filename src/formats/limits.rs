//! The limits as the history stores them, each under its setting's name.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::IntoEnumIterator;

use crate::analysis::hygiene::Grade;
use crate::analysis::ignore::IgnoreList;
use crate::analysis::lint::Level;
use crate::clients::{Basis, Client, ClientSet};
use crate::gate::{Budget, Limits, ProbeBudget, Rule};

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
    /// `None` for all, so that a client which a later release adds is among them.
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
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
struct StoredProbeBudget {
    max_tokens: Option<i64>,
    max_bytes: Option<i64>,
}

const WITH_A_FIELD: [Rule; 3] = [Rule::FailOnBreaking, Rule::AllowEmpty, Rule::FailOnClient];

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl From<Limits> for StoredLimits {
    fn from(limits: Limits) -> Self {
        let mut by_setting = Map::new();
        for (budget, ceiling) in limits.budgets {
            by_setting.insert(budget.definition().setting.to_owned(), ceiling.into());
        }
        let mut switches = limits.switches;
        let [fail_on_breaking, allow_empty, fail_on_client] =
            WITH_A_FIELD.map(|switch| switches.remove(&switch));
        for switch in switches {
            by_setting.insert(switch.setting().to_owned(), true.into());
        }
        let mut probes = BTreeMap::new();
        for (name, budget) in limits.probes {
            let stored = StoredProbeBudget {
                max_tokens: budget.max_tokens,
                max_bytes: budget.max_bytes,
            };
            probes.insert(name, stored);
        }
        Self {
            basis: limits.basis,
            fail_on_breaking,
            allow_empty,
            fail_on_client,
            by_setting,
            tool_budgets: limits.tool_budgets,
            threshold_percent: limits.threshold_percent,
            threshold_absolute: limits.threshold_absolute,
            fail_on_lint: limits.fail_on_lint,
            fail_on_rules: limits.fail_on_rules,
            min_grade: limits.min_grade,
            ignore: limits.ignore.0,
            clients: (limits.clients != ClientSet::default()).then_some(limits.clients.0),
            probes,
        }
    }
}

impl From<StoredLimits> for Limits {
    fn from(stored: StoredLimits) -> Self {
        let value = |rule: Rule| stored.by_setting.get(rule.setting());
        let budgets = Budget::iter()
            .filter_map(|budget| Some((budget, value(Rule::Budget(budget))?.as_i64()?)));
        let mut switches: BTreeSet<_> = Rule::switches()
            .filter(|switch| value(*switch) == Some(&Value::Bool(true)))
            .collect();
        let fields = [
            stored.fail_on_breaking,
            stored.allow_empty,
            stored.fail_on_client,
        ];
        for (switch, is_on) in WITH_A_FIELD.into_iter().zip(fields) {
            switches.extend(is_on.then_some(switch));
        }
        let mut probes = BTreeMap::new();
        for (name, stored) in stored.probes {
            let budget = ProbeBudget {
                max_tokens: stored.max_tokens,
                max_bytes: stored.max_bytes,
            };
            probes.insert(name, budget);
        }
        Self {
            basis: stored.basis,
            budgets: budgets.collect(),
            switches,
            tool_budgets: stored.tool_budgets,
            threshold_percent: stored.threshold_percent,
            threshold_absolute: stored.threshold_absolute,
            fail_on_lint: stored.fail_on_lint,
            fail_on_rules: stored.fail_on_rules,
            min_grade: stored.min_grade,
            ignore: IgnoreList(stored.ignore),
            clients: stored.clients.map(ClientSet).unwrap_or_default(),
            probes,
        }
    }
}
