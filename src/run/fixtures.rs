//! Probes that read a saved answer in place of making a call.

use std::path::Path;

use mcp_cost_core::json::Json;
use mcp_cost_core::list::observation::{ErrorKind, Failure, Observation};
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::files::{self, FileError};
use mcp_cost_io::mcp::{Call, Probe};

use crate::settings::ServerSettings;

pub fn size_fixtures(
    settings: &ServerSettings,
    Observation { counted, facts }: &mut Observation,
) -> Result<(), Failure> {
    for probe in &settings.probes {
        let Some(path) = &probe.from else { continue };
        // A saved measurement may have an earlier size of it.
        facts.probes.retain(|recorded| recorded.name != probe.name);
        let size = probe.find_tool(counted.capture.tools()).and_then(|tool| {
            let result = read_result(probe, path.as_ref())?;
            probe.size_result(&result, tool, &settings.limits.clients, &mut facts.warnings)
        });
        match size {
            Ok(size) => facts.probes.push(size),
            Err(_) if probe.may_fail => {}
            Err(failure) => {
                return Err(Failure {
                    kind: ErrorKind::InvalidInput,
                    ..failure
                });
            }
        }
    }
    Ok(())
}

/// The file holds a result, a JSON-RPC answer with one, or else the text of one block.
fn read_result(probe: &Probe, path: &Path) -> Result<Json, Failure> {
    let unusable = |error: FileError| {
        Failure::new(
            ErrorKind::InvalidInput,
            format!("The probe {} has no answer. {error}", quoted(&probe.name)),
        )
    };
    // Git and editors change the ends of lines, and the size must not move with them.
    let text = files::read(path).map_err(unusable)?.replace("\r\n", "\n");
    let text = text.trim_end_matches('\n');
    if text.trim().is_empty() {
        return Err(unusable(FileError::new(
            path,
            "is empty. Save the result of a call in it, or its text",
        )));
    }
    let mut value = Json::parse(text).unwrap_or(Json::Null);
    if value.get("jsonrpc").is_some() {
        return value.take("result").ok_or_else(|| {
            unusable(FileError::new(
                path,
                "is a JSON-RPC message without a `result`. Save a call that worked",
            ))
        });
    }
    if is_a_result(&value, probe.call) {
        return Ok(value);
    }
    let block = Json::object([("type", "text".into()), ("text", text.into())]);
    Ok(Json::object([("content", Json::Array(vec![block]))]))
}

/// An answer's own JSON may well have a key such as `content`, so the blocks within must be MCP's.
fn is_a_result(value: &Json, call: Call) -> bool {
    let has_only = |key, is_a_block: fn(&Json) -> bool| {
        value
            .get(key)
            .and_then(Json::as_array)
            .is_some_and(|blocks| blocks.iter().all(is_a_block))
    };
    let is_content = |block: &Json| {
        matches!(
            block.text("type"),
            Some("text" | "image" | "audio" | "resource" | "resource_link")
        )
    };
    let is_known_key = |(key, _): (&str, &Json)| {
        [
            "content",
            "structuredContent",
            "isError",
            "_meta",
            "resultType",
        ]
        .contains(&key)
    };
    match call {
        Call::Tool => {
            (has_only("content", is_content) && value.entries().all(is_known_key))
                || value.given("structuredContent").is_some()
        }
        Call::Resource => has_only("contents", |block| block.get("uri").is_some()),
        Call::Prompt => has_only("messages", |message| message.get("role").is_some()),
    }
}
