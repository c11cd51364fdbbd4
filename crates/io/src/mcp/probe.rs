//! Sizing the answer to one call that the config names. Its content is never kept or shown, unless it is an error.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use mcp_cost_core::clients::{Answer, ClientSet};
use mcp_cost_core::json::{Json, pointer, schema};
use mcp_cost_core::list::observation::{ErrorKind, Failure, ProbeSize};
use mcp_cost_core::list::warning::ListWarning;
use mcp_cost_core::rules::answer_cuts;
use mcp_cost_core::text::phrases::{nearest, quoted};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::session::{Refusal, Reply, Session, Transport};

const MOST_ROUNDS: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub struct Probe {
    /// Unique among a server's probes.
    pub name: String,
    pub call: Call,
    /// The tool's or the prompt's name, or the resource's URI.
    pub target: String,
    pub arguments: Value,
    /// The call adds tools, so it is made before the list is taken.
    pub unlocks: bool,
    /// For a baseline, which may be older than what the probe asks for.
    pub may_fail: bool,
    /// A file with a saved answer, which is measured in place of a call.
    pub from: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Call {
    Tool,
    Resource,
    Prompt,
}

impl Probe {
    /// With `${PWD}` in its arguments replaced, for a server that takes only absolute paths.
    pub fn in_folder(&self, folder: &Path) -> Self {
        let mut probe = self.clone();
        replace_within(&mut probe.arguments, "${PWD}", &folder.to_string_lossy());
        probe
    }

    fn failure(&self, cause: &str) -> Failure {
        let name = quoted(&self.name);
        let keys = if self.from.is_some() {
            "`from`"
        } else {
            "arguments"
        };
        Failure::new(
            ErrorKind::Protocol,
            format!("The probe {name} {cause}. Check its name and {keys} under `probes`."),
        )
    }

    /// `None` for a probe of a resource or a prompt.
    pub fn find_tool<'a>(&self, tools: &'a [Json]) -> Result<Option<&'a Json>, Failure> {
        if self.call != Call::Tool {
            return Ok(None);
        }
        let tool = tools
            .iter()
            .find(|tool| tool.text("name") == Some(&self.target));
        tool.map(Some).ok_or_else(|| {
            let names = tools.iter().filter_map(|tool| tool.text("name"));
            let meant = quoted(nearest(&self.target, names).unwrap_or_default());
            self.failure(&format!(
                "names no tool of the server; the nearest is {meant}"
            ))
        })
    }

    pub fn size_result(
        &self,
        result: &Json,
        tool: Option<&Json>,
        clients: &ClientSet,
        warnings: &mut Vec<ListWarning>,
    ) -> Result<ProbeSize, Failure> {
        if result.get("isError") == Some(&Json::Bool(true)) {
            let hint = if self.from.is_some() {
                ""
            } else {
                ", whose text `--verbose` shows"
            };
            return Err(self.failure(&format!("got a result with `isError`{hint}")));
        }
        let answer = Answer::from_result(result)
            .ok_or_else(|| self.failure("got a result without content"))?;
        warnings.extend(tool.and_then(|tool| cut_warning(self, &answer, tool, clients)));
        let clients = Vec::from_iter(clients.members.iter().copied());
        Ok(ProbeSize {
            name: self.name.clone(),
            bytes: result.canonical().len() as i64,
            tokens: answer.tokens(clients.iter().copied())?,
            image_tokens: Some(answer.image_tokens),
            uncounted_blocks: answer.uncounted_blocks,
            // Nobody is advised on a baseline.
            savings: (!self.may_fail).then(|| answer_cuts::price(result, &clients)),
        })
    }
}

pub async fn measure<T: Transport>(
    session: &mut Session<'_, T>,
    probe: &Probe,
    tools: &[Json],
    warnings: &mut Vec<ListWarning>,
) -> Result<ProbeSize, Failure> {
    let tool = probe.find_tool(tools)?;
    let result = ask(session, probe, tool)
        .await?
        .map_err(|refusal| probe.failure(&refusal.text))?;
    // An error's text may hold a secret that we do not know of, so it is logged only on request.
    if result.get("isError") == Some(&Json::Bool(true)) {
        let blocks = result.items("content").iter();
        let text: String = blocks.filter_map(|block| block.text("text")).collect();
        log::debug!(
            "The probe's error: {}",
            session.options.secrets.scrub_quote(&text)
        );
    }
    probe.size_result(&result, tool, &session.options.clients, warnings)
}

/// Makes the call, in as many rounds as the server asks for. A refusal's text is a verb phrase.
pub(super) async fn ask<T: Transport>(
    session: &mut Session<'_, T>,
    probe: &Probe,
    tool: Option<&Json>,
) -> Result<Reply, Failure> {
    session.deadline = Instant::now() + session.options.timeout;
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
        let result = match session
            .request_with(method, params.clone(), headers.clone())
            .await?
        {
            Ok(result) => result,
            Err(refusal) => return Ok(Err(Refusal::new(format!("got {}", refusal.text)))),
        };
        match (
            result.text("resultType").unwrap_or("complete"),
            result.text("requestState"),
        ) {
            ("complete", _) => return Ok(Ok(result)),
            ("input_required", Some(state)) if result.members("inputRequests").next().is_none() => {
                params["requestState"] = state.into()
            }
            ("input_required", _) => break,
            _ => return Ok(Err(Refusal::new("got an unknown `resultType`"))),
        }
    }
    Ok(Err(Refusal::new("needs input, which a probe cannot give")))
}

fn cut_warning(
    probe: &Probe,
    answer: &Answer,
    tool: &Json,
    clients: &ClientSet,
) -> Option<ListWarning> {
    let cutting = clients
        .members
        .iter()
        .filter(|client| answer.is_cut_by(**client, tool));
    let clients: Vec<_> = cutting.map(|client| client.title()).collect();
    (!clients.is_empty()).then(|| ListWarning::AnswerIsCut {
        probe: probe.name.clone(),
        clients,
    })
}

fn replace_within(value: &mut Value, from: &str, to: &str) {
    let replace = |inner| replace_within(inner, from, to);
    match value {
        Value::String(text) => *text = text.replace(from, to),
        Value::Array(items) => items.iter_mut().for_each(replace),
        Value::Object(members) => members.values_mut().for_each(replace),
        _ => {}
    }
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
