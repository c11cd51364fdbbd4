//! Broken, waived and changed limits, as reports publish them.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::advice::Saving;
use super::converted;
use crate::gate::{self, Rule, Unit};
use crate::quality::weak_tools;
use crate::secrets::Verbatim;
use crate::source_lines::Location;
use crate::text::phrases::quoted;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Violation {
    #[serde(serialize_with = "write_rule", deserialize_with = "read_rule")]
    pub rule: Rule,
    /// Set only in a stack report, for a per-server limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<Verbatim>,
    pub subject: Option<String>,
    #[serde(serialize_with = "whole_where_possible")]
    pub actual: f64,
    #[serde(serialize_with = "whole_where_possible")]
    pub limit: f64,
    #[serde(default)]
    pub unit: Unit,
    /// In `unit`, but in tokens for a percentage.
    #[serde(default, serialize_with = "whole_where_possible")]
    pub over_by: f64,
    /// For a percentage: `threshold-floor`, if it allows more tokens than the percentage does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub floor: Option<i64>,
    /// For a tool over its budget: its size after the safe cuts alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after_safe_edits: Option<i64>,
    /// For growth, or a budget on the tokens of all tools: what the safe cuts save in all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub safe_saved_tokens: Option<i64>,
    /// For a grade that is too low: the tools to mend first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub weak_tools: Vec<WeakTool>,
    #[serde(default)]
    pub source: Option<Location>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WeakTool {
    pub name: String,
    pub advice: String,
}

copy_fields! { tool: weak_tools::WeakTool => WeakTool { name, advice: tool.advice.join("; ") } }

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Acceptance {
    /// Both are `None` for the `accept` setting.
    pub label: Option<String>,
    pub pull_request: Option<u64>,
    /// Nobody had to accept it, because each change in it was within the limits.
    #[serde(default)]
    pub passed_in_steps: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LimitChange {
    pub rule: String,
    /// Each is empty if the value is not shown, and `None` if the setting is not set.
    pub before: Option<String>,
    pub after: Option<String>,
    /// Something may pass now that failed before.
    #[serde(default)]
    pub is_looser: bool,
}

/// The part of a report that is the same for one server and for a stack.
pub struct Judged<'a> {
    pub violations: &'a [Violation],
    pub waived: &'a [Violation],
    pub accepted_by: Option<&'a Acceptance>,
    pub how_to_accept: Option<&'a str>,
    pub report_only: bool,
    pub cut_to_pass: Option<&'a Saving>,
}

pub fn breaks(violations: &[Violation], rule: Rule) -> bool {
    violations.iter().any(|violation| violation.rule == rule)
}

impl Violation {
    pub fn in_stack(violations: &[gate::Violation]) -> Vec<Self> {
        let with_its_server = |violation: &gate::Violation| Self {
            server: violation.server.as_deref().map(Verbatim::from),
            ..Self::from(violation)
        };
        violations.iter().map(with_its_server).collect()
    }
}

copy_fields! { violation: gate::Violation => Violation {
    rule, subject, actual, limit, unit, over_by, floor, after_safe_edits, safe_saved_tokens,
    server: None, source: None, weak_tools: converted(&violation.weak_tools),
}}

impl From<&gate::Acceptance> for Acceptance {
    fn from(acceptance: &gate::Acceptance) -> Self {
        match acceptance {
            gate::Acceptance::Setting => Self::default(),
            gate::Acceptance::PassedInSteps => Self {
                passed_in_steps: true,
                ..Self::default()
            },
            gate::Acceptance::Label { name, pull_request } => Self {
                label: Some(name.clone()),
                pull_request: Some(*pull_request),
                passed_in_steps: false,
            },
        }
    }
}

copy_fields! { change: gate::LimitChange => LimitChange { before, after, is_looser, rule: change.name.clone() } }

fn write_rule<S: Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
    Verbatim::from(rule.setting()).serialize(serializer)
}

fn read_rule<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rule, D::Error> {
    let name = Verbatim::deserialize(deserializer)?;
    Rule::from_setting(&name).ok_or_else(|| {
        D::Error::custom(format!("this release has no limit named {}", quoted(&name)))
    })
}

fn whole_where_possible<S: Serializer>(number: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    if number.fract() == 0.0 {
        serializer.serialize_i64(*number as i64)
    } else {
        serializer.serialize_f64(*number)
    }
}
