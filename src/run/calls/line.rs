//! The file of calls, which `record` writes: one JSON object to a line.

use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::exchange::{CallOutcome, ToolCall};

/// What is not known is null.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallLine {
    /// When the call was made.
    pub time: Option<String>,
    pub client: Option<String>,
    pub server: Option<String>,
    pub tool: String,
    pub fingerprint: Option<String>,
    pub outcome: CallOutcome,
    pub milliseconds: Option<Number>,
    pub argument_bytes: Option<usize>,
    pub answer_bytes: Option<usize>,
    pub answer_tokens: Option<i64>,
}

impl CallLine {
    /// The call's times must count from the start of 1970.
    pub fn new(call: ToolCall, client: Option<&str>, server: Option<&str>) -> Self {
        Self {
            time: Some(humantime::format_rfc3339_millis(UNIX_EPOCH + call.started).to_string()),
            client: client.map(str::to_owned),
            server: server.map(str::to_owned),
            tool: call.tool,
            fingerprint: call.fingerprint,
            outcome: call.outcome,
            milliseconds: Number::from_u128(call.took.as_millis()),
            argument_bytes: Some(call.argument_bytes),
            answer_bytes: call.answer_bytes,
            answer_tokens: call.answer_tokens,
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use mcp_cost_core::framing::Overheard;
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;
    use crate::run::calls::exchange::Exchange;

    /// Every text in it, keys too, has the word "private".
    fn private_value() -> impl Strategy<Value = Value> {
        let text = || ".{0,5}private.{0,5}";
        text()
            .prop_map(Value::from)
            .prop_recursive(3, 12, 3, move |inner| {
                let key = prop_oneof![text(), "name|tool|id|serverInfo|clientInfo|tools|text"];
                prop_oneof![
                    prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                    prop::collection::vec((key, inner), 0..3).prop_map(Value::from_iter),
                ]
            })
    }

    proptest! {
        #![proptest_config(crate::tests::seeded(300))]

        #[test]
        fn each_call_has_one_line_without_its_arguments_or_its_answer(
            calls in prop::collection::vec((private_value(), private_value(), 0..6), 1..6),
            piece in 1..200usize,
        ) {
            let mut requests = String::new();
            let mut answers = String::new();
            for (id, (arguments, answer, kind)) in calls.iter().enumerate() {
                let call = json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": "find", "arguments": arguments}});
                requests += &format!("{call}\n");
                let content = json!([{"type": "text", "text": answer.to_string()}]);
                let reply = match kind {
                    0 => json!({"id": id, "result": {"content": content, "structuredContent": answer}}),
                    1 => json!({"id": id, "result": {"content": content, "isError": true}}),
                    2 => json!({"id": id, "error": {"code": 1, "message": "private", "data": answer}}),
                    3 => json!([{"id": id.to_string(), "result": answer}]),
                    4 => json!({"jsonrpc": "2.0", "id": id, "method": "sampling/createMessage", "params": answer}),
                    _ => answer.clone(),
                };
                answers += &format!("{reply}\n");
            }
            let messages = |text: &str| {
                let mut stream = Overheard::default();
                Vec::from_iter(text.as_bytes().chunks(piece).flat_map(|bytes| stream.push(bytes)))
            };
            let mut exchange = Exchange::default();
            let mut ended = Vec::new();
            for message in messages(&requests) {
                ended.extend(exchange.client_said(&message, Duration::ZERO));
            }
            for message in messages(&answers) {
                ended.extend(exchange.server_said(&message, Duration::ZERO));
            }
            prop_assert_eq!(ended.len(), calls.iter().filter(|(.., kind)| *kind < 4).count());
            ended.extend(exchange.end(Duration::ZERO));
            prop_assert_eq!(ended.len(), calls.len());
            for call in ended {
                let line = json!(CallLine::new(call, exchange.client.as_deref(), exchange.server.as_deref()));
                prop_assert!(!line.to_string().contains("private"), "{line}");
            }
        }
    }
}
