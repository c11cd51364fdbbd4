//! The server that an agent sees in a trial. It lists one side's tools, and judges each call.

use std::time::Duration;

use mcp_cost_core::clients::{Client, Listing};
use mcp_cost_core::diff::values;
use mcp_cost_core::json::Json;
use mcp_cost_core::list::capture::{is_read_only, tool_name};
use mcp_cost_core::tasks::Task;
use mcp_cost_core::text::phrases::{quoted, shorten};
use serde_json::Value;

use super::{Plan, RunCall, Slot};
use crate::run::calls::exchange::Exchange;

/// A model that keeps calling has been judged by then.
const MOST_CALLS: usize = 20;
const LONGEST_PROBLEM: usize = 300;
const USUAL_ANSWER: &str = "The call succeeded. This is a test server that has no data, so make up any value that you still need.";

pub struct StandIn<'a> {
    plan: &'a Plan<'a>,
    slot: Slot,
    listing: &'a Listing<'a>,
    task: &'a Task,
    /// The same record as `record` keeps of a real server.
    pub exchange: Exchange,
    pub calls: Vec<RunCall>,
}

/// The answer to one request, which `StandIn::send` makes a message of.
pub struct StandInReply {
    id: Json,
    /// A result, or an error.
    body: Result<Json, Json>,
    /// For a valid call of a read-only tool: its name and its arguments, which the real server may be given.
    pub harmless_call: Option<(String, Value)>,
    /// The position of the call that it answers.
    call: Option<usize>,
}

impl StandInReply {
    /// Takes the real server's result, or why it gave none, in place of our own answer.
    pub fn replace(&mut self, real: Result<Json, String>) {
        let refused = |cause: String| result(&cause, ("isError", Some(Json::Bool(true))));
        self.body = Ok(real.unwrap_or_else(refused));
    }
}

impl<'a> StandIn<'a> {
    pub fn new(plan: &'a Plan, slot: Slot, client: Option<Client>) -> Self {
        Self {
            plan,
            slot,
            listing: plan.listing(slot.side).unwrap_or(&plan.current),
            task: &plan.tasks[slot.task],
            exchange: Exchange::counting_for(client),
            calls: Vec::new(),
        }
    }

    pub fn has_reached_call_limit(&self) -> bool {
        self.calls.len() >= MOST_CALLS
    }

    /// `None` for a message that needs no answer.
    pub fn reply_to(&mut self, message: &Json) -> Option<StandInReply> {
        self.exchange.client_said(message, Duration::ZERO);
        let params = message.get("params").unwrap_or(&Json::Null);
        let mut reply = StandInReply {
            id: message.given("id")?.clone(),
            body: Ok(Json::object([])),
            harmless_call: None,
            call: None,
        };
        match message.text("method")? {
            "ping" => {}
            "initialize" => reply.body = Ok(self.opening(params)),
            "tools/list" => reply.body = Ok(self.page(params)),
            "tools/call" => self.call(params, &mut reply),
            _ => reply.body = Err(error(-32601, "Method not found")),
        }
        Some(reply)
    }

    /// The message to write.
    pub fn send(&mut self, reply: StandInReply) -> String {
        let body = reply
            .body
            .map_or_else(|error| ("error", error), |result| ("result", result));
        let message = Json::object([("jsonrpc", "2.0".into()), ("id", reply.id), body]);
        if let (Some(answered), Some(position)) = (
            self.exchange.server_said(&message, Duration::ZERO),
            reply.call,
        ) {
            self.calls[position].answer_tokens = answered.answer_tokens;
        }
        message.canonical()
    }

    /// Adds the calls that the client refused before they reached us. `attempts` has the client's
    /// names of the tools, in which the server is called `server`.
    pub fn add_refused(&mut self, attempts: &[String], client: Client, server: &str) {
        let tools: Vec<_> = self.listing.tools().cloned().collect();
        let listing = Listing::from_tools(server, &tools);
        for tool in client.view(&listing).sent_tools() {
            let name = tool.listed.name();
            if attempts.contains(&tool.name) && self.calls.iter().all(|call| call.tool != name) {
                self.calls.push(RunCall {
                    problem: Some(format!("{} refused the call", client.title())),
                    ..self.call_of(name)
                });
            }
        }
    }

    fn opening(&self, params: &Json) -> Json {
        let server = Json::object([("name", self.plan.name.into()), ("version", "0".into())]);
        let mut members = vec![
            (
                "protocolVersion",
                params
                    .text("protocolVersion")
                    .unwrap_or("2025-11-25")
                    .into(),
            ),
            ("capabilities", Json::object([("tools", Json::object([]))])),
            ("serverInfo", server),
        ];
        if !self.listing.instructions().is_empty() {
            members.push(("instructions", self.listing.instructions().into()));
        }
        Json::object(members)
    }

    /// The first page ends where the real server's does, because some clients read no other.
    fn page(&self, params: &Json) -> Json {
        let tools = self.listing.tools().cloned();
        match (
            self.listing.delivery.first_page_size,
            params.given("cursor"),
        ) {
            (None, _) => Json::object([("tools", Json::Array(tools.collect()))]),
            (Some(size), Some(_)) => {
                Json::object([("tools", Json::Array(tools.skip(size).collect()))])
            }
            (Some(size), None) => Json::object([
                ("tools", Json::Array(tools.take(size).collect())),
                ("nextCursor", "rest".into()),
            ]),
        }
    }

    fn call_of(&self, listed: &str) -> RunCall {
        let todays = self.plan.todays_name(self.slot.side, listed);
        RunCall {
            tool: listed.to_owned(),
            is_right_tool: self.plan.tool(self.slot.side, listed).is_some()
                && self.task.tools.iter().any(|tool| tool == todays),
            ..RunCall::default()
        }
    }

    fn call(&mut self, params: &Json, reply: &mut StandInReply) {
        let name = tool_name(params);
        let arguments = params
            .given("arguments")
            .cloned()
            .unwrap_or(Json::object([]));
        let mut call = self.call_of(name);
        reply.body = match self.plan.tool(self.slot.side, name) {
            None => Err(error(-32602, &format!("Unknown tool: {name}"))),
            Some(tool) => {
                let refusal = tool
                    .get("inputSchema")
                    .and_then(|schema| values::refusal(schema, &arguments));
                if let Some(refusal) = refusal.map(|refusal| shorten(&refusal, LONGEST_PROBLEM)) {
                    call.problem = Some(quoted(&refusal));
                    Ok(result(
                        &format!("Invalid arguments: {refusal}"),
                        ("isError", Some(Json::Bool(true))),
                    ))
                } else {
                    let arguments = arguments.to_value();
                    call.problem = call
                        .is_right_tool
                        .then(|| self.missing_in(&arguments))
                        .flatten();
                    reply.harmless_call = is_read_only(tool).then(|| (name.to_owned(), arguments));
                    let answer = self
                        .task
                        .answer
                        .as_deref()
                        .filter(|_| call.is_right_tool)
                        .unwrap_or(USUAL_ANSWER);
                    let structured = tool
                        .given("outputSchema")
                        .and_then(|schema| structured(answer, schema));
                    Ok(result(answer, ("structuredContent", structured)))
                }
            }
        };
        reply.call = Some(self.calls.len());
        self.calls.push(call);
    }

    /// The first of the task's arguments that the call does not hold.
    fn missing_in(&self, arguments: &Value) -> Option<String> {
        let (name, wanted) = self
            .task
            .arguments
            .iter()
            .find(|(name, wanted)| !holds(&arguments[name], wanted))?;
        let given = arguments
            .get(name)
            .map_or("missing".to_owned(), |value| quoted(&value.to_string()));
        Some(format!(
            "{} was {given}, not {}",
            quoted(name),
            quoted(&wanted.to_string())
        ))
    }
}

/// An object may have more members than are wanted.
fn holds(given: &Value, wanted: &Value) -> bool {
    match (given, wanted) {
        (Value::Object(_), Value::Object(members)) => members
            .iter()
            .all(|(name, wanted)| holds(&given[name], wanted)),
        (Value::Array(given), Value::Array(wanted)) => {
            given.len() == wanted.len()
                && given
                    .iter()
                    .zip(wanted)
                    .all(|(given, wanted)| holds(given, wanted))
        }
        (Value::Number(given), Value::Number(wanted)) => given.as_f64() == wanted.as_f64(),
        // YAML makes a number of `id: 123`, where the schema may want a text.
        (Value::String(given), Value::Number(_) | Value::Bool(_)) => {
            serde_json::from_str::<Value>(given).is_ok_and(|given| given == *wanted)
        }
        _ => given == wanted,
    }
}

/// Clients refuse an answer that does not fit the tool's output schema. Some show the model only
/// this form of it, so the answer's text goes into it where it can.
fn structured(answer: &str, schema: &Json) -> Option<Json> {
    let fits =
        |value: &Json| value.as_object().is_some() && values::refusal(schema, value).is_none();
    if let Some(value) = Json::parse(answer).ok().filter(fits) {
        return Some(value);
    }
    let sample = values::sample(schema)?;
    let with_the_answer = |(name, _): (&str, &Json)| {
        let mut value = sample.clone();
        value.as_object_mut()?.insert(name.into(), answer.into());
        Some(value)
    };
    let carrying = schema
        .members("properties")
        .filter_map(with_the_answer)
        .find(fits);
    // The revisions that open with `initialize` allow only an object here.
    carrying.or(Some(sample).filter(|sample| sample.as_object().is_some()))
}

fn result(text: &str, (key, value): (&str, Option<Json>)) -> Json {
    let block = Json::object([("type", "text".into()), ("text", text.into())]);
    let content = ("content", Json::Array(vec![block]));
    Json::object([content].into_iter().chain(value.map(|value| (key, value))))
}

fn error(code: i32, message: &str) -> Json {
    Json::object([
        ("code", f64::from(code).into()),
        ("message", message.into()),
    ])
}
