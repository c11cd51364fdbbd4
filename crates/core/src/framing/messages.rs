//! Telling JSON-RPC messages from whatever else a stream carries.

use crate::json::{Json, ParseError};
use crate::size_limits::Exceeded;

/// The messages in a text: one, those of a batch, or none if it is something else.
pub fn messages_in(text: &str) -> Result<Vec<Json>, Exceeded> {
    let is_message = |value: &Json| {
        let is_answer = value.get("id").is_some() && value.has_any(&["result", "error"]);
        is_answer || (value.get("jsonrpc").is_some() && value.has_any(&["method", "error"]))
    };
    let mut messages = match Json::parse(text) {
        Ok(Json::Array(batch)) => batch,
        Ok(message) => vec![message],
        Err(ParseError::Exceeded(limit)) => return Err(limit),
        Err(_) => Vec::new(),
    };
    messages.retain(is_message);
    Ok(messages)
}

/// The messages of a stream that we only listen to, so that no line of it can be an error.
#[derive(Default)]
pub struct Overheard {
    lines: super::Lines,
    /// The line that is arriving is too long to keep.
    is_skipping: bool,
}

impl Overheard {
    /// The messages that `bytes` completes.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<Json> {
        let mut messages = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            if !self.is_skipping {
                match self.lines.push(piece) {
                    Ok(lines) => {
                        messages.extend(lines.iter().flat_map(|line| messages_in(line)).flatten());
                    }
                    Err(_) => {
                        self.lines = super::Lines::default();
                        self.is_skipping = true;
                    }
                }
            }
            self.is_skipping &= !piece.ends_with(b"\n");
        }
        messages
    }
}
