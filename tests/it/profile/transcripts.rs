//! `--calls` with the transcripts of clients. The real clients write theirs in `real_clients::answers`.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{Folder, column, lacks};

const TIME: &str = "2027-01-01T10:00:00.000Z";

fn lines(lines: impl IntoIterator<Item = Value>) -> String {
    lines.into_iter().map(|line| format!("{line}\n")).collect()
}

/// One call as each client writes it. `text` stands wherever a transcript has the user's or the server's words.
fn in_each_client(id: &str, server: &str, tool: &str, text: &str, has_failed: bool) -> [String; 3] {
    let content = json!([{"type": "text", "text": text}]);
    let arguments = json!({text: text});
    let claude_code = [
        json!({"type": "user", "sessionId": text, "cwd": text, "message": {"content": text}}),
        json!({"type": "assistant", "timestamp": TIME, "message": {"content": [{"type": "tool_use", "id": id, "name": format!("mcp__{server}__{}", tool.replace('.', "_")), "input": arguments}]}}),
        json!({"type": "user", "timestamp": text, "message": {"content": [{"type": "tool_result", "tool_use_id": id, "content": content, "is_error": has_failed}]}, "toolUseResult": content}),
    ];
    let item = json!({"type": "McpToolCall", "id": id, "server": server, "tool": tool, "arguments": arguments, "status": if has_failed { "failed" } else { "completed" }, "result": {"content": content}, "duration": {"secs": 1, "nanos": 0}});
    let codex = [
        json!({"type": "event_msg", "timestamp": text, "payload": {"type": "item_completed", "item": item}}),
    ];
    let response = if has_failed {
        json!({"error": text})
    } else {
        json!({"output": format!("<untrusted_context>\n{text}\n</untrusted_context>")})
    };
    let message = |status| json!({"id": id, "type": "gemini", "timestamp": TIME, "content": text, "toolCalls": [{"args": arguments, "status": status, "displayName": format!("{tool} ({server} MCP Server)"), "result": [{"functionResponse": {"response": response}}]}]});
    let ending = if has_failed { "error" } else { "success" };
    [
        lines(claude_code),
        lines(codex),
        lines([message("scheduled"), message(ending), message(ending)]),
    ]
}

fn shop() -> Folder {
    let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}});
    let folder = Folder::new();
    folder.write(
        "shop.json",
        json!(["orders.find", "search", "idle"].map(tool)).to_string(),
    );
    folder
}

fn usage(folder: &Folder, path: &str) -> Value {
    folder
        .run(&format!("profile --json --from shop.json --calls {path}"))
        .exits(0)
        .json()["usage"]
        .take()
}

#[test]
fn a_call_counts_once_and_only_for_its_own_server() {
    let calls = [
        ("my-shop", "orders.find", false),
        ("my-shop", "orders.find", true),
        ("web", "search", false),
        ("web", "fetch", false),
    ];
    for client in 0..3 {
        let each = calls
            .iter()
            .enumerate()
            .map(|(id, (server, tool, has_failed))| {
                in_each_client(
                    &id.to_string(),
                    server,
                    tool,
                    "three plain words",
                    *has_failed,
                )[client]
                    .clone()
            });
        let transcript: String = each.collect();
        let folder = shop();
        folder
            .write("chats/a/first.jsonl", format!("{transcript}{{\"torn"))
            .write("chats/resumed.jsonl", &transcript)
            .write("chats/notes.md", "No transcript.");
        let usage = usage(&folder, "chats");
        let tool = &usage["tools"][0];
        assert_eq!(
            json!([
                column(&usage["tools"], "name"),
                tool["calls"],
                tool["errors"],
                tool["answerTokens"]["most"],
                usage["unknownCalls"],
                usage["skippedLines"],
                usage["calledAs"]
            ]),
            json!([["orders.find"], 2, 1, 3, 2, 1, ["my-shop"]]),
            "client {client}"
        );
        assert_eq!(usage["neverCalled"].as_array().unwrap().len(), 2);
    }
}

#[test]
fn a_call_without_a_result_is_unanswered_and_a_file_of_another_kind_is_an_error() {
    let [claude_code, ..] = in_each_client("1", "shop", "search", "x", false);
    let folder = shop();
    folder
        .write(
            "cut.jsonl",
            claude_code.trim_end().rsplit_once('\n').unwrap().0,
        )
        .write("other.jsonl", "{\"level\": \"info\"}\n")
        .write("empty/notes.md", "");
    assert_eq!(usage(&folder, "cut.jsonl")["tools"][0]["unanswered"], 1);
    folder
        .run("profile --from shop.json --calls cut.jsonl --calls other.jsonl")
        .exits(2)
        .says("other.jsonl");
    folder
        .run("profile --from shop.json --calls empty")
        .exits(2)
        .says("has no `.jsonl` file");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: RngSeed::Fixed(38), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_argument_answer_or_request_is_in_any_output(calls in prop::collection::vec(("shop|web", "search|other", ".{0,6}private.{0,6}", any::<bool>(), 0..400usize), 4..12)) {
        let mut transcript = in_each_client("first", "shop", "search", "private", false).concat();
        for (id, (server, tool, text, has_failed, torn_at)) in calls.iter().enumerate() {
            let whole = in_each_client(&id.to_string(), server, tool, text, *has_failed).concat();
            transcript += &format!("{whole}{}\n", String::from_iter(whole.chars().take(*torn_at)));
        }
        let folder = shop();
        folder.write("chat.jsonl", transcript);
        for command in ["profile --all --from shop.json", "profile --json --from shop.json", "stack --format markdown shop.json", "stack --json shop.json"] {
            let ran = folder.run(&format!("{command} --calls chat.jsonl")).exits(0);
            prop_assert!(ran.stdout.contains("Found ") || ran.stdout.contains("calledAs"));
            lacks(&(ran.stdout + &ran.stderr), "private");
        }
    }
}
