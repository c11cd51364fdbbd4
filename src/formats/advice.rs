//! Lint findings and savings, as reports and profiles publish them.

use serde::{Deserialize, Serialize};

use super::masking::Verbatim;
use crate::analysis::lint::{self, Level};
use crate::analysis::savings;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub rule_id: Verbatim,
    pub severity: Level,
    /// `None` for the server's instructions.
    pub tool: Option<String>,
    pub path: String,
    pub message: String,
    pub fix: String,
    pub source: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Suggestion {
    pub kind: Verbatim,
    pub tool: String,
    pub path: String,
    pub safe: bool,
    pub saved_tokens: i64,
    pub message: String,
}

impl From<&lint::Finding> for Finding {
    fn from(finding: &lint::Finding) -> Self {
        Self {
            rule_id: finding.rule_id.as_str().into(),
            severity: finding.severity,
            tool: finding.tool.clone(),
            path: finding.path.clone(),
            message: finding.message.clone(),
            fix: finding.fix.clone(),
            source: finding.source.clone(),
        }
    }
}

impl From<&savings::Suggestion> for Suggestion {
    fn from(cut: &savings::Suggestion) -> Self {
        Self {
            kind: cut.kind.as_str().into(),
            tool: cut.tool.clone(),
            path: cut.path.clone(),
            safe: cut.safe,
            saved_tokens: cut.saved_tokens,
            message: cut.message.clone(),
        }
    }
}
