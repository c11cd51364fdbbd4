//! The calls in the transcripts that clients keep. Only names, times, outcomes and sizes leave this folder.

mod claude_code;
mod codex;
mod gemini_cli;

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use mcp_cost_core::clients::{Answer, Client};
use mcp_cost_core::json::Json;
use mcp_cost_core::text::phrases::shorten;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::exchange::{CallOutcome, LONGEST_NAME};
use super::line::CallLine;

/// The keys by which the lines of each client are known. Most lines hold no call, so no value is built here.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Line<'a> {
    #[serde(rename = "type")]
    kind: Option<String>,
    timestamp: Option<&'a RawValue>,
    session_id: Option<IgnoredAny>,
    id: Option<&'a RawValue>,
    #[serde(rename = "$set")]
    update: Option<IgnoredAny>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
    tool_use_result: Option<&'a RawValue>,
    payload: Option<&'a RawValue>,
    tool_calls: Option<&'a RawValue>,
}

impl<'a> Line<'a> {
    /// `None` unless it is a line of a transcript.
    pub fn parse(text: &'a str) -> Option<Self> {
        let line: Self = serde_json::from_str(text)
            .ok()
            .filter(|_| text.trim_start().starts_with('{'))?;
        let has_a_body = line.message.is_some()
            || line.payload.is_some()
            || line.id.is_some()
            || line.timestamp.is_some();
        ((line.kind.is_some() && has_a_body) || line.session_id.is_some() || line.update.is_some())
            .then_some(line)
    }

    /// Written anew, so that no other text can pass for a time.
    fn time(&self) -> Option<String> {
        let time = humantime::parse_rfc3339(self.timestamp?.get().trim_matches('"')).ok()?;
        Some(humantime::format_rfc3339_millis(time).to_string())
    }
}

/// Builds the value only if its text has the word that a call would have.
fn value_with(raw: Option<&RawValue>, word: &str) -> Option<Json> {
    Json::parse(raw.map(RawValue::get).filter(|text| text.contains(word))?).ok()
}

/// What one line says of a call.
enum Event {
    /// Until it ends, it counts as unanswered.
    Started(Call),
    /// `result` has the form of the answer to `tools/call`.
    Ended {
        call: Call,
        outcome: CallOutcome,
        result: Option<Json>,
    },
}

struct Call {
    client: Client,
    id: String,
    time: Option<String>,
    /// As the user's config names it.
    server: String,
    tool: String,
    milliseconds: Option<i64>,
}

/// Reads the transcripts one after the other.
pub struct Transcripts<'a> {
    /// Counting an answer is most of the work, so it is done only for these tools.
    is_listed: &'a (dyn Fn(&str) -> bool + Sync),
    /// By their ids.
    open_calls: HashMap<String, Call>,
    /// A resumed session copies the earlier one's lines, and Gemini CLI writes a message again.
    seen: HashSet<u64>,
}

impl<'a> Transcripts<'a> {
    pub fn new(is_listed: &'a (dyn Fn(&str) -> bool + Sync)) -> Self {
        Self {
            is_listed,
            open_calls: HashMap::new(),
            seen: HashSet::new(),
        }
    }

    /// The calls that this line ends.
    pub fn read(&mut self, line: &Line) -> Vec<CallLine> {
        let events = match line.kind.as_deref() {
            Some("assistant") => claude_code::starts(line),
            Some("user") => claude_code::ends(line, &mut self.open_calls),
            Some("event_msg") => Vec::from_iter(codex::end(line)),
            Some("gemini") => gemini_cli::events(line),
            _ => Vec::new(),
        };
        let mut ended = Vec::new();
        for event in events {
            match event {
                Event::Started(call) => {
                    self.open_calls.insert(call.id.clone(), call);
                }
                Event::Ended {
                    call,
                    outcome,
                    result,
                } => {
                    self.open_calls.remove(&call.id);
                    ended.extend(self.summarise(call, outcome, result.as_ref()));
                }
            }
        }
        ended
    }

    /// At the end of a file: the calls that it has no answer for.
    pub fn unanswered(&mut self) -> Vec<CallLine> {
        let open = std::mem::take(&mut self.open_calls).into_values();
        open.filter_map(|call| self.summarise(call, CallOutcome::Unanswered, None))
            .collect()
    }

    fn summarise(
        &mut self,
        call: Call,
        outcome: CallOutcome,
        result: Option<&Json>,
    ) -> Option<CallLine> {
        let mut identity = DefaultHasher::new();
        (&call.id, &call.time, &call.tool).hash(&mut identity);
        if !self.seen.insert(identity.finish()) {
            return None;
        }
        let result = result.filter(|_| (self.is_listed)(&call.tool));
        Some(CallLine {
            time: call.time,
            client: super::switch_off::own_name_of(call.client).map(str::to_owned),
            server: Some(shorten(&call.server, LONGEST_NAME)),
            tool: shorten(&call.tool, LONGEST_NAME),
            fingerprint: None,
            outcome,
            milliseconds: call.milliseconds.map(Into::into),
            argument_bytes: None,
            answer_bytes: result.map(|result| result.canonical().len()),
            answer_tokens: result
                .and_then(Answer::from_result)
                .and_then(|answer| answer.tokens([call.client]).ok()),
        })
    }
}

fn text_block(text: &str) -> Json {
    Json::object([("type", "text".into()), ("text", text.into())])
}

fn image_block(data: &Json) -> Json {
    Json::object([("type", "image".into()), ("data", data.clone())])
}

fn result_with(blocks: Vec<Json>) -> Json {
    Json::object([("content", Json::Array(blocks))])
}
