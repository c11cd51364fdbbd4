//! `--calls`, for `profile` and `stack`.

use serde_json::{Value, json};

use crate::support::{Folder, column, servers, tool};

fn line(tool: &str, more: Value) -> String {
    let mut line = json!({"time": "2026-12-20T10:00:00.000Z", "client": "codex-mcp-client", "server": "shop", "tool": tool, "outcome": "ok", "milliseconds": 10, "answerBytes": 400, "answerTokens": 100});
    line.as_object_mut()
        .unwrap()
        .extend(more.as_object().unwrap().clone());
    format!("{line}\n")
}

#[test]
fn a_profile_shows_each_definitions_calls_and_the_tools_that_were_never_called() {
    let folder = Folder::new();
    folder.write(
        "shop.json",
        json!([
            tool("find", 5),
            tool("buy", 5),
            tool("idle", 9),
            tool("spare", 50)
        ])
        .to_string(),
    );
    let todays =
        folder.run("profile --json --from shop.json").json()["tools"][0]["fingerprint"].take();
    let calls = [
        line(
            "find",
            json!({"fingerprint": "0123456789abcdef", "time": "2026-12-01T10:00:00.000Z"}),
        )
        .repeat(4),
        line(
            "find",
            json!({"fingerprint": todays, "outcome": "tool-error", "milliseconds": 30}),
        )
        .repeat(2),
        line("find", json!({"fingerprint": todays, "answerTokens": 9000})),
        "{\"time\":\"2026-\n\n".to_owned(),
        line(
            "buy",
            json!({"outcome": "unanswered", "answerTokens": null}),
        ),
        line("elsewhere", json!({})),
    ]
    .concat();
    folder.write("calls.jsonl", &calls).write(
        "windows.jsonl",
        format!("\u{feff}{}", calls.replace('\n', "\r\n")),
    );
    let [report, from_windows] = ["calls", "windows"].map(|file| {
        folder
            .run(&format!("profile --from shop.json --calls {file}.jsonl"))
            .exits(0)
            .stdout
    });
    assert_eq!(report, from_windows);
    insta::assert_snapshot!(&report[report.find("Calls\n").unwrap()..]);
    let usage = folder
        .run("profile --json --from shop.json --calls calls.jsonl")
        .json()["usage"]
        .take();
    assert_eq!(usage["neverCalled"], json!(["spare", "idle"]));
    assert_eq!(
        column(&usage["tools"], "isCurrent"),
        json!([false, true, null])
    );

    folder
        .run("profile --from shop.json --calls shop.json")
        .exits(2)
        .says("has no line that is a call");
    folder
        .run("profile --from shop.json --calls absent")
        .exits(2)
        .says("cannot be read");
    folder
        .write("empty", "")
        .run("profile --from shop.json --calls empty")
        .exits(0)
        .says("or it does not run under `mcp-cost record`");
}

#[test]
fn in_a_stack_the_name_decides_only_between_servers_that_both_have_the_tool() {
    let folder = Folder::new();
    folder
        .write(
            "shop.json",
            json!([tool("find", 9), tool("buy", 5), tool("list", 5)]).to_string(),
        )
        .write(
            "wiki.json",
            json!([tool("find", 1), tool("list", 1)]).to_string(),
        )
        .write(
            "calls.jsonl",
            [
                line("find", json!({})),
                line("buy", json!({"server": "wiki"})),
                line("list", json!({"server": "other"})),
            ]
            .concat(),
        );
    let report = folder
        .run("stack shop.json wiki.json --json --calls calls.jsonl")
        .exits(0)
        .json();
    let usage = column(&report["servers"], "usage");
    assert_eq!(column(&usage, "calls"), json!([2, 0]));
    assert_eq!(column(&usage, "sharedCalls"), json!([1, 1]));
    assert_eq!(column(&usage, "neverCalled"), json!([[], []]));
}

#[test]
fn a_server_that_was_not_recorded_has_no_data_and_keeps_its_tools() {
    let folder = Folder::new();
    folder
        .write(
            "shop.json",
            json!([tool("find", 9), tool("buy", 5)]).to_string(),
        )
        .write("wiki.json", json!([tool("browse", 1)]).to_string())
        .write("calls.jsonl", line("find", json!({})));
    let stack = "stack shop.json wiki.json --calls calls.jsonl";
    let usage = column(
        &folder.run(&format!("{stack} --json")).json()["servers"],
        "usage",
    );
    assert_eq!(column(&usage, "neverCalled"), json!([["buy"], []]));
    assert_eq!(usage[1]["neverCalledTokens"], Value::Null);
    assert_eq!(usage[1]["switchOff"], json!([]));
    folder
        .run(stack)
        .says("No data")
        .never_says("Every tool was called");
}

#[test]
fn the_lines_that_are_offered_switch_those_tools_off_in_each_client() {
    let listed = json!({"tools": [tool("find", 1), tool("never.used", 1)]});
    let entry = json!({"command": "sh", "args": ["server.sh"]});
    for (client, config, text) in [
        (
            "Claude Code",
            "home/.claude.json",
            json!({"mcpServers": {"my shop": entry}}).to_string(),
        ),
        (
            "Codex",
            "home/.codex/config.toml",
            "[mcp_servers.shop]\ncommand = 'sh'\nargs = ['server.sh']\n".to_owned(),
        ),
        (
            "Gemini CLI",
            "home/.gemini/settings.json",
            json!({"mcpServers": {"shop": entry}}).to_string(),
        ),
        (
            "OpenCode",
            "home/.config/opencode/opencode.json",
            json!({"mcp": {"shop": {"type": "local", "command": ["sh", "server.sh"]}}}).to_string(),
        ),
    ] {
        let folder = Folder::new();
        folder
            .write(
                "server.sh",
                servers::script(&format!("on_list() {{ reply '{listed}'; }}")),
            )
            .write("calls.jsonl", line("find", json!({})))
            .write(config, &text);
        let server = || {
            folder
                .run("stack --discover --json --calls calls.jsonl")
                .exits(0)
                .json()["clients"][0]["servers"][0]
                .take()
        };
        let offered = server()["usage"]["switchOff"][0].take();
        let lines = offered["lines"].as_str().unwrap();
        let merged = match client {
            "Claude Code" => lines.to_owned(),
            "Codex" => text + lines.split_once('\n').unwrap().1,
            "Gemini CLI" => lines.replace(
                r#"{"exclude"#,
                r#"{"command":"sh","args":["server.sh"],"exclude"#,
            ),
            _ => format!("{},{}", text.strip_suffix('}').unwrap(), &lines[1..]),
        };
        folder.write(
            &offered["file"].as_str().unwrap().replace('~', "home"),
            merged,
        );
        assert_eq!(
            server()["disabledTools"],
            json!(["never.used"]),
            "{client}: {lines}"
        );
    }
}
