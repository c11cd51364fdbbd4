//! Gemini CLI writes a message again each time that one of its calls moves on.

use mcp_cost_core::clients::Client;
use mcp_cost_core::json::Json;

use super::{Call, CallOutcome, Event, Line, image_block, result_with, text_block, value_with};

const SUFFIX: &str = " MCP Server)";

pub(super) fn events(line: &Line) -> Vec<Event> {
    let calls = value_with(line.tool_calls, SUFFIX).unwrap_or(Json::Null);
    let event = |(position, written): (usize, &Json)| {
        let (tool, server) = written
            .text("displayName")?
            .strip_suffix(SUFFIX)?
            .rsplit_once(" (")?;
        let call = Call {
            client: Client::GeminiCli,
            id: format!("{} {position}", line.id.map_or("", |id| id.get())),
            time: line.time(),
            server: server.to_owned(),
            tool: tool.to_owned(),
            milliseconds: None,
        };
        let (outcome, result) = match written.text("status")? {
            "success" => (CallOutcome::Ok, Some(as_result(written))),
            // The text of an error is the client's own, and repeats the arguments.
            "error" => (CallOutcome::ToolError, None),
            _ => return Some(Event::Started(call)),
        };
        Some(Event::Ended {
            call,
            outcome,
            result,
        })
    };
    calls.children().enumerate().filter_map(event).collect()
}

fn as_result(call: &Json) -> Json {
    let mut blocks = Vec::new();
    for part in call.items("result") {
        blocks.extend(part.at("/inlineData/data").map(image_block));
        let output = part
            .at("/functionResponse/response/output")
            .and_then(Json::as_str)
            .unwrap_or_default();
        match call.text("resultDisplay") {
            Some(whole) if output.starts_with("Output too large.") => {
                blocks.push(text_block(whole))
            }
            _ if output.is_empty() || output.starts_with("[Tool '") => {}
            _ => {
                let within = output
                    .trim_start_matches("<untrusted_context>\n")
                    .trim_end_matches("\n</untrusted_context>");
                blocks.extend(
                    within
                        .split("\n</untrusted_context>\n<untrusted_context>\n")
                        .map(text_block),
                );
            }
        }
    }
    result_with(blocks)
}
