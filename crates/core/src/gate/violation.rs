//! The record of a broken limit.

use super::Rule;
use super::unit::Unit;
use crate::quality::weak_tools::WeakTool;
use crate::text::phrases::round;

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
    /// For a percentage: `threshold-floor`, if it allows more tokens than the percentage does.
    pub floor: Option<i64>,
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
            floor: None,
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
