//! The file of calls, which `record` writes: one JSON object to a line.

use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use serde_json::Number;

use crate::analysis::exchange::{Call, CallOutcome};

/// What is not known is null.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallLine {
    /// When the call was made.
    pub time: Option<String>,
    pub client: Option<String>,
    pub server: Option<String>,
    pub tool: String,
    pub fingerprint: Option<String>,
    pub outcome: CallOutcome,
    pub milliseconds: Option<Number>,
    pub argument_bytes: Option<usize>,
    pub answer_bytes: Option<usize>,
    pub answer_tokens: Option<i64>,
}

impl CallLine {
    /// The call's times must count from the start of 1970.
    pub fn new(call: Call, client: Option<&str>, server: Option<&str>) -> Self {
        Self {
            time: Some(humantime::format_rfc3339_millis(UNIX_EPOCH + call.started).to_string()),
            client: client.map(str::to_owned),
            server: server.map(str::to_owned),
            tool: call.tool,
            fingerprint: call.fingerprint,
            outcome: call.outcome,
            milliseconds: Number::from_u128(call.took.as_millis()),
            argument_bytes: Some(call.argument_bytes),
            answer_bytes: call.answer_bytes,
            answer_tokens: call.answer_tokens,
        }
    }
}
