//! Sizing the answer to one call that the config names. Its content is never kept or shown.

use std::collections::HashSet;

use base64::Engine;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::session::{Session, Transport};
use crate::base::json::{Json, schema};
use crate::base::size_limits::Exceeded;
use crate::base::words::{nearest, quoted};
use crate::clients::{Answer, ClientSet};
use crate::list::capture::has_long_run;
use crate::list::count::tokens;
use crate::list::observation::{ErrorKind, Failure, ProbeSize};
use crate::list::warning::ListWarning;

const MOST_ROUNDS: usize = 5;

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
        Failure::new(
            ErrorKind::Protocol,
            format!(
                "The probe {} {cause}. Check its name and arguments under `probes`.",
                quoted(&probe.name)
            ),
        )
    };
    let names = || tools.iter().filter_map(|tool| tool.text("name"));
    if probe.call == Call::Tool && !names().any(|name| name == probe.target) {
        return Err(failed(&format!(
            "names no tool of the server; the nearest is {}",
            quoted(nearest(&probe.target, names()).unwrap_or_default())
        )));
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
        mirrored_headers(probe, tools)
    } else {
        Vec::new()
    };
    for _ in 0..MOST_ROUNDS {
        let reply = session
            .request_with(method, params.clone(), headers.clone())
            .await?;
        let result = reply.map_err(|refusal| failed(&format!("got {}", refusal.text)))?;
        match (
            result.text("resultType").unwrap_or("complete"),
            result.text("requestState"),
        ) {
            ("complete", _) if result.get("isError") == Some(&Json::Bool(true)) => {
                return Err(failed("got a result with `isError`"));
            }
            ("complete", _)
                if ["content", "structuredContent", "contents", "messages"]
                    .iter()
                    .all(|key| result.get(key).is_none()) =>
            {
                return Err(failed("got a result without content"));
            }
            ("complete", _) => {
                let tool = tools.iter().find(|tool| {
                    probe.call == Call::Tool && tool.text("name") == Some(&probe.target)
                });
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
    if texts
        .iter()
        .copied()
        .chain(structured.as_deref())
        .any(has_long_run)
    {
        return Err(Exceeded::Run.into());
    }
    let answer = Answer {
        texts,
        structured: structured.as_deref(),
        tool: tool.unwrap_or(&Json::Null),
    };
    let cutting: Vec<_> = clients
        .0
        .iter()
        .filter(|&&client| answer.is_cut_by(client))
        .map(|client| client.title())
        .collect();
    if tool.is_some() && !cutting.is_empty() {
        warnings.push(ListWarning::AnswerIsCut {
            probe: probe.name.clone(),
            clients: cutting,
        });
    }
    let forms: HashSet<_> = clients
        .0
        .iter()
        .map(|&client| answer.sent_by(client))
        .collect();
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
fn mirrored_headers(probe: &Probe, tools: &[Json]) -> Vec<(String, String)> {
    let tool = tools
        .iter()
        .find(|tool| probe.call == Call::Tool && tool.text("name") == Some(&probe.target));
    let nodes = tool
        .and_then(|tool| tool.get("inputSchema"))
        .map(schema::walk)
        .unwrap_or_default();
    let mirrored = nodes
        .iter()
        .filter(|node| node.is_plain_parameter())
        .filter_map(|node| {
            let value = crate::base::json::pointer::keys(&node.path)
                .skip(1)
                .step_by(2)
                .try_fold(&probe.arguments, |value, key| value.get(key))?;
            if value.is_null() {
                return None;
            }
            Some((
                format!("Mcp-Param-{}", node.schema.text("x-mcp-header")?),
                as_text(value),
            ))
        });
    [("Mcp-Name".to_owned(), probe.target.clone())]
        .into_iter()
        .chain(mirrored)
        .map(|(name, value)| (name, header_value(value)))
        .collect()
}

fn header_value(text: String) -> String {
    let looks_wrapped = text.starts_with("=?base64?") && text.ends_with("?=");
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && text.trim() == text
        && !looks_wrapped
    {
        return text;
    }
    format!(
        "=?base64?{}?=",
        base64::engine::general_purpose::STANDARD.encode(text)
    )
}
