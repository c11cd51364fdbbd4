//! The limits that a server is held to. The history stores them under their settings' names.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::analysis::hygiene::Grade;
use crate::analysis::ignore::IgnoreList;
use crate::analysis::lint::{Finding, Level};
use crate::base::words::{quoted, thousands};
use crate::formats::report::LimitChange;
use crate::list::count::{Basis, Counted};
use crate::list::observation::Observation;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub struct Limits {
    pub basis: Basis,
    #[serde(skip_serializing_if = "is_unset")]
    pub max_tokens: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub max_tools: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub max_instruction_tokens: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub max_tool_tokens: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub max_description_tokens: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub tool_budgets: BTreeMap<String, i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub threshold_percent: Option<f64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub threshold_absolute: Option<i64>,
    #[serde(skip_serializing_if = "is_unset")]
    pub fail_on_breaking: bool,
    #[serde(skip_serializing_if = "is_unset")]
    pub fail_on_lint: Option<Level>,
    #[serde(skip_serializing_if = "is_unset")]
    pub min_grade: Option<Grade>,
    #[serde(skip_serializing_if = "is_unset")]
    pub ignore: Vec<String>,
    #[serde(skip_serializing_if = "is_unset")]
    pub probes: BTreeMap<String, ProbeBudget>,
    #[serde(skip_serializing_if = "is_unset")]
    pub allow_empty: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
pub struct ProbeBudget {
    pub max_tokens: Option<i64>,
    pub max_bytes: Option<i64>,
}

fn is_unset<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Limits {
    /// The setting that governs a tool, and its budget. The exact name wins, then the longest glob.
    pub fn tool_budget(&self, name: &str) -> Option<(&'static str, i64)> {
        let globs = || {
            self.tool_budgets
                .iter()
                .filter(|(glob, _)| glob.contains(['*', '?']) && WildMatch::new(glob).matches(name))
        };
        let longest =
            || globs().max_by_key(|(glob, budget)| (glob.len(), -**budget)).map(|(_, budget)| budget);
        let exception = self.tool_budgets.get(name).or_else(longest).map(|budget| ("tool-budgets", *budget));
        exception.or(self.max_tool_tokens.map(|budget| ("max-tool-tokens", budget)))
    }

    pub fn unmatched_budgets(&self, counted: &Counted) -> Vec<String> {
        let matches_nothing = |glob: &&String| {
            let glob = WildMatch::new(glob);
            !counted.tools.iter().any(|tool| glob.matches(&tool.name))
        };
        let warning = |glob: &String| {
            format!("{} under `tool-budgets` matches no tool. Correct it or remove it.", quoted(glob))
        };
        self.tool_budgets.keys().filter(matches_nothing).map(warning).collect()
    }

    pub fn ignored(&self) -> IgnoreList {
        IgnoreList(self.ignore.clone())
    }

    /// A limit on something that a saved list does not record. Unknown is never a pass.
    pub fn unknowable(&self, observation: &Observation) -> Option<&'static str> {
        let instructions =
            self.max_instruction_tokens.is_some() && observation.counted.capture.instructions().is_none();
        instructions
            .then_some("max-instruction-tokens")
            .or((observation.facts.probes.len() < self.probes.len()).then_some("probes"))
    }

    pub fn fails_on(&self, finding: &Finding) -> bool {
        self.fail_on_lint.is_some_and(|level| finding.severity >= level)
    }

    pub fn changes_since(&self, earlier: &Self) -> Vec<LimitChange> {
        let (mut before, after) = (earlier.by_name(), self.by_name());
        let mut changes: Vec<_> = after
            .into_iter()
            .map(|(rule, after)| LimitChange { before: before.remove(&rule), after: Some(after), rule })
            .collect();
        changes.extend(before.into_iter().map(|(rule, before)| LimitChange {
            rule,
            before: Some(before),
            after: None,
        }));
        changes.retain(|change| change.before != change.after);
        changes
    }

    /// Each limit that is set, as text; an entry of a map is `setting: key`.
    fn by_name(&self) -> BTreeMap<String, String> {
        fn flatten(name: &str, value: &serde_json::Value, named: &mut BTreeMap<String, String>) {
            let text = match value {
                serde_json::Value::Null => return,
                serde_json::Value::Object(members) => {
                    let prefix = if name.is_empty() { String::new() } else { format!("{name}: ") };
                    return members
                        .iter()
                        .for_each(|(key, value)| flatten(&format!("{prefix}{key}"), value, named));
                }
                serde_json::Value::Number(number) => number
                    .as_i64()
                    .map_or_else(|| format!("{}%", number.as_f64().unwrap_or_default()), thousands),
                serde_json::Value::String(text) => text.clone(),
                other => other.to_string(),
            };
            named.insert(name.to_owned(), text);
        }
        let mut named = BTreeMap::new();
        flatten("", &serde_json::json!(self), &mut named);
        named
    }
}
