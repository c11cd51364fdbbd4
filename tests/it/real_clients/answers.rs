//! Holds what a probe says of an answer to what the real clients send of it.

use std::process::Command;

use serde_json::{Value, json};

use super::{assert_no_differences, items, script, tokens};
use crate::support::{Folder, Runs};

fn words(characters: usize) -> String {
    "many plain words "
        .chars()
        .cycle()
        .take(characters)
        .collect()
}

fn saying(texts: &[&str]) -> Value {
    let blocks = texts
        .iter()
        .map(|text| json!({"type": "text", "text": text}));
    json!({"content": Vec::from_iter(blocks)})
}

/// What the client sends of each answer, and our measurement with a probe for each.
fn sent_and_measured(client: &str, model: Option<&str>, answers: &Value) -> (Value, Value) {
    let names = || answers.as_object().unwrap().keys();
    let tool = |name: &String| {
        let own_limit = json!({"anthropic/maxResultSizeChars": 60_000});
        let meta = if name == "with_own_limit" {
            own_limit
        } else {
            json!({})
        };
        json!({"name": name, "inputSchema": {"type": "object"}, "_meta": meta})
    };
    let probes: Vec<_> = names().map(|name| json!({"tool": name})).collect();
    let command = format!("python3 {} case.json", script("server.py").display());
    let folder = Folder::new();
    folder
        .write(
            "case.json",
            json!({"tools": Vec::from_iter(names().map(tool)), "answers": answers}).to_string(),
        )
        .write(
            ".mcp-cost.yml",
            json!({"command": command, "clients": client, "probes": probes}).to_string(),
        );
    let mut ask = Command::new("unshare");
    ask.args(["--net", "python3", "-B"])
        .arg(script("answers.py"));
    let sent = ask
        .arg(client)
        .arg(folder.path("case.json"))
        .args(model)
        .ran()
        .exits(0);
    (
        sent.json(),
        folder.run("measure --json --launches 1").exits(0).json(),
    )
}

#[test]
#[ignore = "needs the clients, and root for a network namespace"]
fn short_set_each_client_cuts_an_answer_where_we_say() {
    assert_no_differences(|client| {
        let limit = match client {
            "claude-code" => 50_000,
            "codex" => 39_961,
            "gemini-cli" => 39_959,
            "opencode" | "opencode-2" => 51_200,
            _ => 20_480,
        };
        let lines = |count| vec!["word"; count].join("\n");
        let mut texts = vec![
            ("at_the_limit", words(limit)),
            ("past_the_limit", words(limit + 1)),
        ];
        match client {
            "claude-code" => texts.push(("with_own_limit", words(limit + 1))),
            "opencode" | "opencode-2" => {
                texts.extend([("many_lines", lines(2000)), ("more_lines", lines(2001))])
            }
            _ => {}
        }
        if client == "opencode-2" {
            // It indents JSON, which gives each item and each bracket a line.
            let list = |count| json!(vec![1; count]).to_string();
            texts.extend([("many_items", list(1998)), ("more_items", list(1999))]);
        }
        let answers = Value::from_iter(texts.iter().map(|(name, text)| (*name, saying(&[text]))));
        let (sent, measurement) = sent_and_measured(client, None, &answers);
        let warnings = measurement["notes"].as_str().unwrap();
        let mut found = Vec::new();
        for (name, text) in &texts {
            let arrived = sent[name].as_str().unwrap();
            let is_cut = !arrived.contains(text) && arrived.replace([' ', '\n'], "") != *text;
            let is_past_a_limit = ["past_the_limit", "more_lines", "more_items"].contains(name);
            if is_cut != is_past_a_limit || is_cut != warnings.contains(&format!("`{name}`")) {
                found.push(format!(
                    "{client} on {name}: cut is {is_cut}, and we say: {warnings}"
                ));
            }
        }
        found
    });
}

#[test]
#[ignore = "needs the clients, and root for a network namespace"]
fn short_set_each_client_sends_the_parts_of_an_answer_that_we_count() {
    /// No part is so small that it could hide in what a client puts around an answer.
    const FRAME_TOKENS: i64 = 20;
    let with_structure = |texts: &[&str], structure: &Value| {
        let mut answer = saying(texts);
        answer["structuredContent"] = structure.clone();
        answer
    };
    let structure = json!({"note": words(2000)});
    let link = json!({"type": "resource_link", "uri": "file:///a.md", "name": words(300), "title": words(500), "description": words(900)});
    let answers = json!({
        "both": with_structure(&[&words(700)], &structure),
        "twice": with_structure(&[&structure.to_string()], &structure),
        "structure": with_structure(&[], &structure),
        "link": {"content": [link]},
    });
    assert_no_differences(|client| {
        // What Codex's default model reads of an answer is up to the script that it writes.
        let model = (client == "codex").then_some("gpt-5.5");
        let (sent, measurement) = sent_and_measured(client, model, &answers);
        let probes = items(&measurement["probes"]);
        assert_eq!(probes.len(), 4);
        let difference = |probe: &Value| {
            let name = probe["name"].as_str().unwrap();
            let (ours, theirs) = (
                probe["tokens"].as_i64().unwrap(),
                tokens(sent[name].as_str().unwrap()),
            );
            ((ours - theirs).abs() > FRAME_TOKENS)
                .then(|| format!("{client} on {name}: we count {ours}, and it sends {theirs}"))
        };
        probes.iter().filter_map(difference).collect()
    });
}

#[test]
#[ignore = "needs the clients, and root for a network namespace"]
fn short_set_each_transcript_gives_the_calls_that_record_saw() {
    let mut failing = saying(&["It went wrong."]);
    failing["isError"] = true.into();
    let answers = json!({"plain": saying(&["Hello there."]), "two": saying(&["One block.", "Another."]), "long": saying(&[&words(55_000)]), "empty": saying(&[]), "failing": failing});
    let names = answers
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .chain(["idle"]);
    let tools =
        Vec::from_iter(names.map(|name| json!({"name": name, "inputSchema": {"type": "object"}})));
    for (client, transcripts) in [
        ("claude-code", ".claude/projects"),
        ("codex", ".codex/sessions"),
        ("gemini-cli", ".gemini/tmp"),
    ] {
        let folder = Folder::new();
        let through = json!([
            env!("CARGO_BIN_EXE_mcp-cost"),
            "record",
            "--out",
            folder.path("recorded.jsonl"),
            "--"
        ]);
        folder.write("case.json", json!({"tools": tools, "answers": answers, "through": through, "home": folder.path("client")}).to_string());
        let mut run = Command::new("unshare");
        run.args(["-npf", "--mount-proc", "python3", "-B"])
            .arg(script("answers.py"))
            .arg(client)
            .arg(folder.path("case.json"));
        run.ran().exits(0);
        let [recorded, transcribed] =
            ["recorded.jsonl".to_owned(), format!("client/{transcripts}")].map(|calls| {
                let usage = folder
                    .run(&format!("profile --json --from case.json --calls {calls}"))
                    .exits(0)
                    .json()["usage"]
                    .take();
                // Gemini CLI keeps its own text for an error, and not the server's.
                let figures = |tool: &Value| {
                    (
                        tool["name"].to_string(),
                        json!([
                            tool["calls"],
                            tool["errors"],
                            tool["unanswered"],
                            (tool["errors"] == 0).then_some(&tool["answerTokens"])
                        ]),
                    )
                };
                (
                    Value::from_iter(items(&usage["tools"]).iter().map(figures)),
                    usage["neverCalled"].clone(),
                    usage["skippedLines"].clone(),
                )
            });
        assert_eq!(recorded.0.as_object().unwrap().len(), 5, "{client}");
        assert_eq!(transcribed, recorded, "{client}");
    }
}
