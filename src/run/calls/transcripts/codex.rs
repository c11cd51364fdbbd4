//! Codex writes one line for each call, when it has ended.

use mcp_cost_core::clients::Client;
use mcp_cost_core::json::Json;

use super::{Call, CallOutcome, Event, Line, value_with};

pub(super) fn end(line: &Line) -> Option<Event> {
    let mut payload = value_with(line.payload, "\"McpToolCall\"")?;
    let mut item = payload.take("item").filter(|item| {
        item.text("type") == Some("McpToolCall") && payload.text("type") == Some("item_completed")
    })?;
    let result = item.take("result").filter(|result| *result != Json::Null);
    let has_failed = item.text("status") == Some("failed")
        || result
            .as_ref()
            .is_some_and(|result| result.get("isError") == Some(&Json::Bool(true)));
    let outcome = match (&result, has_failed) {
        (Some(_), false) => CallOutcome::Ok,
        (Some(_), true) => CallOutcome::ToolError,
        (None, true) => CallOutcome::ProtocolError,
        (None, false) => CallOutcome::Unanswered,
    };
    let [seconds, nanoseconds] =
        ["/duration/secs", "/duration/nanos"].map(|path| item.at(path).and_then(Json::as_integer));
    let call = Call {
        client: Client::Codex,
        id: item.text("id").unwrap_or_default().to_owned(),
        time: line.time(),
        server: item.text("server")?.to_owned(),
        tool: item.text("tool")?.to_owned(),
        milliseconds: seconds.zip(nanoseconds).map(|(seconds, nanoseconds)| {
            seconds
                .saturating_mul(1000)
                .saturating_add(nanoseconds / 1_000_000)
        }),
    };
    Some(Event::Ended {
        call,
        outcome,
        result,
    })
}
