//! What `history --json` prints.

use mcp_cost_core::formats::changes::Cause;
use serde::{Deserialize, Serialize};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trends {
    pub format_version: i64,
    pub servers: Vec<Trend>,
}

#[derive(Serialize, Deserialize)]
pub struct Trend {
    pub name: String,
    /// The oldest first.
    pub entries: Vec<Point>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Point {
    /// The tag, or the branch that was measured.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    pub commit: Option<String>,
    pub date: String,
    /// In the `wire` view. `None` for a gap, which has an `error`.
    pub total_tokens: Option<i64>,
    pub tool_count: Option<usize>,
    /// Since the last entry that has a figure.
    pub delta: Option<i64>,
    /// The largest part of `delta`, where both lists are still at hand.
    pub cause: Option<Cause>,
    /// The run failed the gate.
    pub failed: bool,
    pub error: Option<String>,
}
