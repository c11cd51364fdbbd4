//! The limits as the history stores them, each under its setting's name.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::IntoEnumIterator;

use crate::analysis::hygiene::Grade;
use crate::analysis::ignore::IgnoreList;
use crate::analysis::lint::Level;
use crate::clients::{Basis, Client, ClientSet};
use crate::gate::{Budget, Limits, ProbeBudget};

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub struct StoredLimits {
    basis: Basis,
    /// When read, this also takes the keys that a later release added.
    #[serde(flatten)]
    budgets: Map<String, Value>,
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

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl From<Limits> for StoredLimits {
    fn from(limits: Limits) -> Self {
        let budget = |(budget, ceiling): (Budget, i64)| {
            (budget.definition().setting.to_owned(), ceiling.into())
        };
        let probe = |(
            name,
            ProbeBudget {
                max_tokens,
                max_bytes,
            },
        )| {
            (
                name,
                StoredProbeBudget {
                    max_tokens,
                    max_bytes,
                },
            )
        };
        Self {
            basis: limits.basis,
            budgets: limits.budgets.into_iter().map(budget).collect(),
            tool_budgets: limits.tool_budgets,
            threshold_percent: limits.threshold_percent,
            threshold_absolute: limits.threshold_absolute,
            fail_on_breaking: limits.fail_on_breaking,
            fail_on_lint: limits.fail_on_lint,
            fail_on_rules: limits.fail_on_rules,
            min_grade: limits.min_grade,
            ignore: limits.ignore.0,
            clients: (limits.clients != ClientSet::default()).then_some(limits.clients.0),
            probes: limits.probes.into_iter().map(probe).collect(),
            allow_empty: limits.allow_empty,
            fail_on_client: limits.fail_on_client,
        }
    }
}

impl From<StoredLimits> for Limits {
    fn from(stored: StoredLimits) -> Self {
        let budget = |budget: Budget| {
            Some((
                budget,
                stored.budgets.get(budget.definition().setting)?.as_i64()?,
            ))
        };
        let probe = |(
            name,
            StoredProbeBudget {
                max_tokens,
                max_bytes,
            },
        )| {
            (
                name,
                ProbeBudget {
                    max_tokens,
                    max_bytes,
                },
            )
        };
        Self {
            basis: stored.basis,
            budgets: Budget::iter().filter_map(budget).collect(),
            tool_budgets: stored.tool_budgets,
            threshold_percent: stored.threshold_percent,
            threshold_absolute: stored.threshold_absolute,
            fail_on_breaking: stored.fail_on_breaking,
            fail_on_lint: stored.fail_on_lint,
            fail_on_rules: stored.fail_on_rules,
            min_grade: stored.min_grade,
            ignore: IgnoreList(stored.ignore),
            clients: stored.clients.map(ClientSet).unwrap_or_default(),
            probes: stored.probes.into_iter().map(probe).collect(),
            allow_empty: stored.allow_empty,
            fail_on_client: stored.fail_on_client,
        }
    }
}
