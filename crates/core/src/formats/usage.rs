//! What a file of calls says of one server's tools, as profiles and stack reports publish it.

use serde::{Deserialize, Serialize};

use crate::clients::Client;
use crate::secrets::Verbatim;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub calls: usize,
    /// One entry for each definition that a tool was called under. The tool with the most tokens in answers is first.
    pub tools: Vec<ToolUsage>,
    /// The costliest first.
    pub never_called: Vec<String>,
    /// What their definitions take, in the `wire` view. `None` if the file has no call of this server.
    pub never_called_tokens: Option<i64>,
    pub switch_off: Vec<SwitchOff>,
    /// The names under which transcripts have this server's calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub called_as: Vec<String>,
    /// Of the whole file: the lines that are no call, such as a torn one.
    pub skipped_lines: usize,
    /// Of the whole file: the calls of a tool that no server has.
    pub unknown_calls: usize,
    /// The calls that may be this server's or another's. They are in no figure, but their tools count as called.
    pub shared_calls: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolUsage {
    pub name: String,
    pub fingerprint: Option<Verbatim>,
    /// Whether that is today's definition. `None` if the calls have no fingerprint.
    pub is_current: Option<bool>,
    pub calls: usize,
    /// The tool's own and the protocol's.
    pub errors: usize,
    pub unanswered: usize,
    pub first_call: Option<String>,
    pub last_call: Option<String>,
    /// Of the calls that were answered.
    pub milliseconds: Option<Spread>,
    pub answer_tokens: Option<Spread>,
    pub answer_bytes: Option<Spread>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Spread {
    pub median: i64,
    pub most: i64,
    pub total: i64,
}

/// The lines of a client's settings that hide the tools that were never called.
#[derive(Serialize, Deserialize)]
pub struct SwitchOff {
    pub client: Client,
    pub file: String,
    pub lines: String,
}
