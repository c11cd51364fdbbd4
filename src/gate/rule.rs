//! The limits that can be broken, and the record of a broken one.

use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::Budget;
use crate::analysis::weak_tools::WeakTool;
use crate::base::words::round;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::EnumIter)]
pub enum Rule {
    Budget(Budget),
    /// One tool's exception to [`Budget::ToolTokens`].
    ToolBudgets,
    Probes,
    ThresholdPercent,
    ThresholdAbsolute,
    FailOnBreaking,
    FailOnLint,
    FailOnClient,
    MinGrade,
    AllowEmpty,
}

impl Rule {
    /// The setting that gives the limit. Reports publish a rule under this name.
    pub fn setting(self) -> &'static str {
        match self {
            Self::Budget(budget) => budget.definition().setting,
            Self::ToolBudgets => "tool-budgets",
            Self::Probes => "probes",
            Self::ThresholdPercent => "threshold-percent",
            Self::ThresholdAbsolute => "threshold-absolute",
            Self::FailOnBreaking => "fail-on-breaking",
            Self::FailOnLint => "fail-on-lint",
            Self::FailOnClient => "fail-on-client",
            Self::MinGrade => "min-grade",
            Self::AllowEmpty => "allow-empty",
        }
    }

    pub fn of_setting(name: &str) -> Option<Self> {
        let mut rules = Budget::iter().map(Self::Budget).chain(Self::iter());
        rules.find(|rule| rule.setting() == name)
    }

    /// The same rule, with a tool's exception taken for the budget that it replaces.
    pub fn general(self) -> Self {
        if self == Self::ToolBudgets {
            Self::Budget(Budget::ToolTokens)
        } else {
            self
        }
    }

    pub fn is_tool_budget(self) -> bool {
        self.general() == Self::Budget(Budget::ToolTokens)
    }

    pub fn is_growth(self) -> bool {
        matches!(self, Self::ThresholdPercent | Self::ThresholdAbsolute)
    }

    /// Whether a token that is cut from any tool counts towards it.
    pub fn counts_all_tools(self) -> bool {
        self.is_growth() || matches!(self, Self::Budget(Budget::Tokens | Budget::TotalTokens))
    }

    /// Whether shorter tool definitions can satisfy it.
    pub fn is_met_by_cutting(self) -> bool {
        match self.general() {
            Self::Budget(budget) => ![Budget::Tools, Budget::InstructionTokens].contains(&budget),
            rule => rule.is_growth(),
        }
    }

    /// Whether the label or `accept` lets it through.
    pub fn is_waivable(self) -> bool {
        self.is_growth() || self == Self::FailOnBreaking
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    #[default]
    Tokens,
    Percent,
    Tools,
    Bytes,
    Characters,
    Changes,
    Findings,
    Problems,
    Points,
}

#[derive(Clone, Debug)]
pub struct Violation {
    pub rule: Rule,
    /// `None` for a limit on all the servers together.
    pub server: Option<String>,
    /// The tool or the probe, for a limit on each of those.
    pub subject: Option<String>,
    pub actual: f64,
    pub limit: f64,
    pub unit: Unit,
    /// In `unit`, but in tokens for a percentage.
    pub over_by: f64,
    /// For a tool over its budget: its size after the safe cuts alone.
    pub after_safe_edits: Option<i64>,
    /// For growth, or a budget on the tokens of all tools: what the safe cuts save in all of them.
    pub safe_saved_tokens: Option<i64>,
    /// For a grade that is too low: the tools to mend first.
    pub weak_tools: Vec<WeakTool>,
}

impl Violation {
    pub(super) fn new(rule: Rule, actual: f64, limit: f64, unit: Unit) -> Self {
        let over_by = round((actual - limit).abs(), 2);
        Self {
            rule,
            server: None,
            subject: None,
            actual,
            limit,
            unit,
            over_by,
            after_safe_edits: None,
            safe_saved_tokens: None,
            weak_tools: Vec::new(),
        }
    }

    /// A figure that equals its limit passes.
    pub(super) fn if_over(rule: Rule, actual: i64, limit: Option<i64>, unit: Unit) -> Option<Self> {
        let limit = limit?;
        (actual > limit).then(|| Self::new(rule, actual as f64, limit as f64, unit))
    }

    pub(super) fn about(self, subject: &str) -> Self {
        Self {
            subject: Some(subject.to_owned()),
            ..self
        }
    }
}
