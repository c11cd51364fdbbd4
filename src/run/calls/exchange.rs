//! Following the messages between a client and a server, to pair each call with its answer.
//!
//! Only names and sizes are kept. Arguments, answers and error texts never leave this file.

use std::collections::HashMap;
use std::time::Duration;

use indexmap::IndexMap;
use mcp_cost_core::clients::{Answer, Client};
use mcp_cost_core::json::Json;
use mcp_cost_core::list::capture::tool_name;
use mcp_cost_core::size_limits;
use mcp_cost_core::text::phrases::shorten;
use mcp_cost_core::tokens::hashes;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

/// A server that never answers must not fill the memory.
const MOST_PENDING: usize = 10_000;
pub(super) const LONGEST_NAME: usize = 240;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CallOutcome {
    Ok,
    /// The result has `isError`.
    ToolError,
    /// A JSON-RPC error came in place of a result.
    ProtocolError,
    /// The client cancelled the call, or the connection ended first.
    Unanswered,
}

#[derive(Debug, PartialEq)]
pub struct ToolCall {
    pub tool: String,
    /// `None` if the tool was not listed on this connection.
    pub fingerprint: Option<String>,
    pub outcome: CallOutcome,
    pub started: Duration,
    pub took: Duration,
    pub argument_bytes: usize,
    pub answer_bytes: Option<usize>,
    pub answer_tokens: Option<i64>,
}

enum Request {
    Opening,
    List,
    Call(ToolCall),
}

/// One connection. Its times count from any fixed moment.
#[derive(Default)]
pub struct Exchange {
    /// The names that the two sides give themselves.
    pub client: Option<String>,
    pub server: Option<String>,
    pub client_version: Option<String>,
    pub has_listed: bool,
    /// Answers are counted as this client sends them. `None` takes the largest count.
    counted_for: Option<Client>,
    fingerprints: HashMap<String, String>,
    /// By the request's id.
    pending: IndexMap<String, Request>,
}

impl Exchange {
    pub fn counting_for(client: Option<Client>) -> Self {
        Self {
            counted_for: client,
            ..Self::default()
        }
    }

    /// Gives a call that will now never be answered, if there is one.
    pub fn client_said(&mut self, message: &Json, now: Duration) -> Option<ToolCall> {
        let params = message.get("params").unwrap_or(&Json::Null);
        let introduction = params
            .get("clientInfo")
            .or(params.at("/_meta/io.modelcontextprotocol~1clientInfo"));
        if let Some(client) = introduction {
            self.client = short_text(client, "name");
            self.client_version = short_text(client, "version");
        }
        let request = match message.text("method")? {
            "initialize" | "server/discover" => Request::Opening,
            "tools/list" => Request::List,
            "tools/call" => Request::Call(self.call(params, now)),
            "notifications/cancelled" => {
                let cancelled = self.pending.shift_remove(&key(params.get("requestId")?));
                return cancelled?.given_up(now);
            }
            _ => return None,
        };
        let displaced = match self.pending.insert(key(message.given("id")?), request) {
            None if self.pending.len() > MOST_PENDING => self.pending.shift_remove_index(0)?.1,
            with_the_same_id => with_the_same_id?,
        };
        displaced.given_up(now)
    }

    /// Gives the call that this message answers, if it answers one.
    pub fn server_said(&mut self, message: &Json, now: Duration) -> Option<ToolCall> {
        // The server numbers its own requests, so their ids can equal the client's.
        if message.get("method").is_some() {
            return None;
        }
        let request = self.pending.shift_remove(&key(message.get("id")?))?;
        let result = message.get("result").unwrap_or(&Json::Null);
        if let Some(server) = result.at("/_meta/io.modelcontextprotocol~1serverInfo") {
            self.server = short_text(server, "name");
        }
        match request {
            Request::Opening => {
                self.server = short_text(result.get("serverInfo")?, "name");
                None
            }
            Request::List => {
                self.note_tools(result.get("tools")?.as_array()?);
                None
            }
            // The client will send the same call again, with the input that was asked for.
            Request::Call(_) if result.text("resultType") == Some("input_required") => None,
            Request::Call(call) => Some(self.answered(call, message, now)),
        }
    }

    /// The calls that were still waiting when the connection ended.
    pub fn end(&mut self, now: Duration) -> Vec<ToolCall> {
        let pending = std::mem::take(&mut self.pending).into_values();
        pending
            .filter_map(|request| request.given_up(now))
            .collect()
    }

    fn note_tools(&mut self, tools: &[Json]) {
        self.has_listed = true;
        if self.fingerprints.len() > size_limits::TOOLS {
            self.fingerprints.clear();
        }
        for tool in tools {
            let name = shorten(tool_name(tool), LONGEST_NAME);
            self.fingerprints.insert(name, hashes::fingerprint(tool));
        }
    }

    fn call(&self, params: &Json, now: Duration) -> ToolCall {
        let tool = shorten(tool_name(params), LONGEST_NAME);
        ToolCall {
            fingerprint: self.fingerprints.get(&tool).cloned(),
            tool,
            outcome: CallOutcome::Unanswered,
            started: now,
            took: Duration::ZERO,
            argument_bytes: params
                .given("arguments")
                .map_or(0, |arguments| arguments.canonical().len()),
            answer_bytes: None,
            answer_tokens: None,
        }
    }

    fn answered(&self, call: ToolCall, message: &Json, now: Duration) -> ToolCall {
        let (outcome, answer) = match (message.given("error"), message.get("result")) {
            (Some(error), _) => (CallOutcome::ProtocolError, error),
            (None, Some(result)) if result.get("isError") == Some(&Json::Bool(true)) => {
                (CallOutcome::ToolError, result)
            }
            (None, result) => (CallOutcome::Ok, result.unwrap_or(&Json::Null)),
        };
        let clients =
            Client::iter().filter(|client| self.counted_for.is_none_or(|only| only == *client));
        ToolCall {
            outcome,
            took: now.saturating_sub(call.started),
            answer_bytes: Some(answer.canonical().len()),
            answer_tokens: Answer::from_result(answer)
                .and_then(|answer| answer.tokens(clients).ok()),
            ..call
        }
    }
}

impl Request {
    fn given_up(self, now: Duration) -> Option<ToolCall> {
        let Self::Call(call) = self else { return None };
        Some(ToolCall {
            took: now.saturating_sub(call.started),
            ..call
        })
    }
}

/// Some servers send a numeric id back as a string, so the two count as one.
fn key(id: &Json) -> String {
    id.unquoted()
}

fn short_text(object: &Json, key: &str) -> Option<String> {
    Some(shorten(object.text(key)?, LONGEST_NAME))
}
