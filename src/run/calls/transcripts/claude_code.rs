//! Claude Code writes a call in one line, and its result in a later one.

use std::collections::HashMap;

use mcp_cost_core::clients::Client;
use mcp_cost_core::json::Json;

use super::{Call, CallOutcome, Event, Line, image_block, result_with, text_block, value_with};

pub(super) fn starts(line: &Line) -> Vec<Event> {
    let message = value_with(line.message, "\"mcp__").unwrap_or(Json::Null);
    let start = |block: &Json| {
        let name = block
            .text("name")
            .filter(|_| block.text("type") == Some("tool_use"))?;
        let (server, tool) = name.strip_prefix("mcp__")?.split_once("__")?;
        Some(Event::Started(Call {
            client: Client::ClaudeCode,
            id: block.text("id")?.to_owned(),
            time: line.time(),
            server: server.to_owned(),
            tool: tool.to_owned(),
            // The time until the result includes the wait for the user's approval.
            milliseconds: None,
        }))
    };
    message.items("content").iter().filter_map(start).collect()
}

pub(super) fn ends(line: &Line, open_calls: &mut HashMap<String, Call>) -> Vec<Event> {
    let message = value_with(
        line.message.filter(|_| !open_calls.is_empty()),
        "tool_use_id",
    )
    .unwrap_or(Json::Null);
    let end = |block: &Json| {
        let call = open_calls.remove(block.text("tool_use_id")?)?;
        let has_failed = block.get("is_error") == Some(&Json::Bool(true));
        // The model gets only a note in place of an answer that is too long or empty.
        let is_a_note = |text: &str| {
            text.starts_with("<persisted-output>") || text.ends_with("completed with no output)")
        };
        let whole = line
            .tool_use_result
            .filter(|_| block.text("content").is_some_and(is_a_note));
        let whole = value_with(whole, "");
        Some(Event::Ended {
            call,
            outcome: if has_failed {
                CallOutcome::ToolError
            } else {
                CallOutcome::Ok
            },
            result: whole.as_ref().or(block.get("content")).map(as_result),
        })
    };
    message.items("content").iter().filter_map(end).collect()
}

fn as_result(content: &Json) -> Json {
    if let Some(text) = content.as_str() {
        return result_with(vec![text_block(text)]);
    }
    let is_the_clients_own = |block: &&Json| {
        block
            .text("text")
            .is_some_and(|text| text.starts_with("[Image: source: "))
    };
    let blocks = content
        .children()
        .filter(|block| !is_the_clients_own(block));
    result_with(
        blocks
            .map(|block| {
                block
                    .at("/source/data")
                    .map_or_else(|| block.clone(), image_block)
            })
            .collect(),
    )
}
