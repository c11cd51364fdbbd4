//! Sizing the answer to one call that the config names. Its content is never kept or shown.

use std::collections::HashSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::session::{Session, Transport};
use crate::base::json::{Json, pointer, schema};
use crate::base::size_limits::Exceeded;
use crate::base::words::{nearest, quoted};
use crate::clients::{Answer, ClientSet};
use crate::list::capture::has_long_run;
use crate::list::count::tokens;
use crate::list::observation::{ErrorKind, Failure, ProbeSize};
use crate::list::warning::ListWarning;

const MOST_ROUNDS: usize = 5;
const CONTENT_KEYS: [&str; 4] = ["content", "structuredContent", "contents", "messages"];

#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// Unique among a server's probes.
    pub name: String,
    pub call: Call,
    /// The tool's or the prompt's name, or the resource's URI.
    pub target: String,
    pub arguments: Value,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Tool,
    Resource,
    Prompt,
}

pub async fn measure<T: Transport>(
    session: &mut Session<'_, T>,
    probe: &Probe,
    tools: &[Json],
    warnings: &mut Vec<ListWarning>,
) -> Result<ProbeSize, Failure> {
    session.deadline = Instant::now() + session.options.timeout;
    let failed = |cause: &str| {
        let name = quoted(&probe.name);
        let message =
            format!("The probe {name} {cause}. Check its name and arguments under `probes`.");
        Failure::new(ErrorKind::Protocol, message)
    };
    let is_target =
        |tool: &&Json| probe.call == Call::Tool && tool.text("name") == Some(&probe.target);
    let tool = tools.iter().find(is_target);
    if probe.call == Call::Tool && tool.is_none() {
        let names = tools.iter().filter_map(|tool| tool.text("name"));
        let meant = quoted(nearest(&probe.target, names).unwrap_or_default());
        let cause = format!("names no tool of the server; the nearest is {meant}");
        return Err(failed(&cause));
    }
    let (method, mut params) = match probe.call {
        Call::Tool => (
            "tools/call",
            json!({"name": probe.target, "arguments": probe.arguments}),
        ),
        Call::Resource => ("resources/read", json!({"uri": probe.target})),
        Call::Prompt => (
            "prompts/get",
            json!({"name": probe.target, "arguments": as_strings(&probe.arguments)}),
        ),
    };
    let headers = if session.is_modern() {
        mirrored_headers(probe, tool)
    } else {
        Vec::new()
    };
    for _ in 0..MOST_ROUNDS {
        let reply = session
            .request_with(method, params.clone(), headers.clone())
            .await?;
        let result = reply.map_err(|refusal| failed(&format!("got {}", refusal.text)))?;
        let kind = result.text("resultType").unwrap_or("complete");
        match (kind, result.text("requestState")) {
            ("complete", _) if result.get("isError") == Some(&Json::Bool(true)) => {
                return Err(failed("got a result with `isError`"));
            }
            ("complete", _) if !result.has_any(&CONTENT_KEYS) => {
                return Err(failed("got a result without content"));
            }
            ("complete", _) => {
                return size(probe, &result, tool, &session.options.clients, warnings);
            }
            ("input_required", Some(state)) if result.members("inputRequests").next().is_none() => {
                params["requestState"] = state.into()
            }
            ("input_required", _) => break,
            _ => return Err(failed("got an unknown `resultType`")),
        }
    }
    Err(failed("needs input, which a probe cannot give"))
}

/// Counts the most that any of the clients would send. `tool` is `None` for a resource or a prompt.
fn size(
    probe: &Probe,
    result: &Json,
    tool: Option<&Json>,
    clients: &ClientSet,
    warnings: &mut Vec<ListWarning>,
) -> Result<ProbeSize, Failure> {
    let in_messages = result
        .items("messages")
        .iter()
        .filter_map(|message| message.get("content"));
    let blocks = result
        .items("content")
        .iter()
        .chain(result.items("contents"))
        .chain(in_messages);
    let texts: Vec<_> = blocks
        .filter_map(|block| block.get("resource").unwrap_or(block).text("text"))
        .collect();
    let structured = result.given("structuredContent").map(Json::canonical);
    let mut counted = texts.iter().copied().chain(structured.as_deref());
    if counted.any(has_long_run) {
        return Err(Exceeded::Run.into());
    }
    let answer = Answer {
        texts,
        structured: structured.as_deref(),
        tool: tool.unwrap_or(&Json::Null),
    };
    let clients = || clients.0.iter().copied();
    let cutting = clients().filter(|&client| answer.is_cut_by(client));
    let cutting: Vec<_> = cutting.map(|client| client.title()).collect();
    if tool.is_some() && !cutting.is_empty() {
        warnings.push(ListWarning::AnswerIsCut {
            probe: probe.name.clone(),
            clients: cutting,
        });
    }
    let forms: HashSet<_> = clients().map(|client| answer.sent_by(client)).collect();
    let sizes = forms
        .into_iter()
        .map(|texts| texts.into_iter().map(tokens).sum());
    Ok(ProbeSize {
        name: probe.name.clone(),
        bytes: result.canonical().len() as i64,
        tokens: sizes.max().unwrap_or(0),
    })
}

fn as_text(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

/// A prompt takes only strings, and YAML makes a number of `3`.
fn as_strings(arguments: &Value) -> Value {
    arguments
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.clone(), as_text(value)))
        .collect()
}

/// The target, and each argument that the tool's schema marks with `x-mcp-header`.
fn mirrored_headers(probe: &Probe, tool: Option<&Json>) -> Vec<(String, String)> {
    let mut headers = vec![("Mcp-Name".to_owned(), header_value(probe.target.clone()))];
    let root = tool.and_then(|tool| tool.get("inputSchema"));
    for node in root.into_iter().flat_map(schema::walk) {
        let mut names = pointer::keys(&node.path).skip(1).step_by(2);
        if node.is_plain_parameter()
            && let Some(header) = node.schema.text("x-mcp-header")
            && let Some(value) = names.try_fold(&probe.arguments, |value, name| value.get(name))
            && !value.is_null()
        {
            headers.push((format!("Mcp-Param-{header}"), header_value(as_text(value))));
        }
    }
    headers
}

fn header_value(text: String) -> String {
    let looks_wrapped = text.starts_with("=?base64?") && text.ends_with("?=");
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && text.trim() == text
        && !looks_wrapped
    {
        return text;
    }
    format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
}
