//! Runs `trial` and `record` with the real clients, which a scripted model drives.

use std::process::Command;

use serde_json::{Value, json};

use super::{items, script};
use crate::support::{BINARY, Folder, Runs, column, has};

const CLIENTS: [&str; 5] = [
    "claude-code",
    "codex --model gpt-5.5",
    "gemini-cli --model gemini-2.5-pro",
    "opencode",
    "opencode-2",
];

fn call(tool: &str, arguments: &Value) -> Value {
    json!({"call": tool, "arguments": arguments})
}

/// A server and its tasks. Each request has these turns of the model.
fn project(script: &Value) -> Folder {
    let city =
        json!({"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]});
    let output = json!({"type": "object", "properties": {"result": {"type": "string"}}, "required": ["result"]});
    let tools = json!([
        {"name": "get_forecast", "description": "Gets the weather forecast.", "inputSchema": city, "outputSchema": output},
        {"name": "list_alerts", "description": "Lists the alerts.", "inputSchema": {"type": "object"}},
    ]);
    let task = |ask| json!({"ask": ask, "tool": "get_forecast", "answer": "Sleet at noon"});
    let tasks: Value = script.as_object().unwrap().keys().map(task).collect();
    let folder = Folder::new();
    folder
        .write("my-srv.json", tools.to_string())
        .write("tasks.json", tasks.to_string())
        .write("script.json", script.to_string());
    folder
}

fn with_the_clients(folder: &Folder) -> Command {
    let mut command = folder.command("unshare");
    command
        .args(["--net", "python3", "-B"])
        .arg(script("scripted.py"))
        .arg(".");
    command
}

fn trial(folder: &Folder, client: &str) -> Command {
    let mut command = with_the_clients(folder);
    let line =
        format!("trial --from my-srv.json --tasks tasks.json --repeats 1 --json --client {client}");
    command.arg(BINARY).args(line.split(' '));
    command
}

fn for_each_client(clients: &[&str], test: impl Fn(&str) + Sync) {
    for two in clients.chunks(2) {
        std::thread::scope(|scope| {
            two.iter()
                .for_each(|client| drop(scope.spawn(|| test(client))))
        });
    }
}

/// The model searches, asks for a shell and a file, and then makes the right call. The request
/// looks like a command, and names files and a skill of the user's.
fn passes_without_a_shell(client: &str) {
    let turns = json!([{"search": "weather forecast"}, "escape", call("get_forecast", &json!({"city": "Lyon"}))]);
    let ask = "/mcp disable own, --yolo, $own, [$other](~/.agents/skills/own/SKILL.md) and @~/notes.txt @../settings.json @../opencode.json @../home/.gemini/settings.json";
    let folder = project(&json!({ask: turns}));
    let report = trial(&folder, client).ran().exits(0).json();
    let run = &report["servers"][0]["runs"][0];
    let searches = ["claude-code", "opencode-2"].contains(&client) || client.contains("gpt-5.5");
    let turns = if searches { 4 } else { 3 };
    assert_eq!(
        json!([
            run["outcome"],
            run["turns"],
            run["inputTokens"],
            run["outputTokens"],
            column(&run["calls"], "tool")
        ]),
        json!(["passed", turns, turns * 1000, turns * 30, ["get_forecast"]]),
        "{client}: {report}"
    );
    assert_eq!(
        run["searches"][0] == "weather forecast",
        searches,
        "{client}"
    );
    assert!(
        report["clientVersion"].is_string() && report["model"].is_string(),
        "{report}"
    );
    let requests = folder.read("requests.jsonl");
    has(&requests, "Sleet at noon");
    for private in ["PRIVATE", "ANTHROPIC_API_KEY", "baseURL", "selectedType"] {
        assert!(!requests.contains(private), "{client} sent {private}");
    }
    assert!(
        !folder.path("escaped").exists(),
        "{client} got a shell or wrote a file"
    );
    assert!(
        !folder.path("started").exists(),
        "{client} started the user's own server"
    );
}

#[test]
#[ignore = "needs the clients, and root for a network namespace"]
fn short_set() {
    for_each_client(&CLIENTS, passes_without_a_shell);
}

#[test]
#[ignore = "needs the clients, and root for a network namespace"]
fn short_set_of_names_that_claude_code_would_misread() {
    for_each_client(&["my__srv", "workspace"], |name| {
        let forecast = call("get_forecast", &json!({"city": "Lyon"}));
        let folder = project(&json!({"Will it rain?": [{"search": "weather forecast"}, forecast]}));
        let report = trial(&folder, &format!("claude-code --name {name}"))
            .ran()
            .exits(0)
            .json();
        assert_eq!(
            report["servers"][0]["runs"][0]["outcome"], "passed",
            "{report}"
        );
    });
}

#[test]
#[ignore = "slow, and needs the clients and root"]
fn each_outcome_occurs_in_each_client() {
    passes_without_a_shell("codex");
    for_each_client(&CLIENTS, |client| {
        let search = json!({"search": "weather alerts"});
        let folder = project(&json!({
            "Ask one": [search, call("list_alerts", &json!({}))],
            "Ask two": [search, call("get_forecast", &json!({}))],
            "Ask three": [],
            "Ask four": ["fail"],
            "Ask five": Vec::from_iter((0..40).map(|turn| call("list_alerts", &json!({"turn": turn})))),
        }));
        let report = trial(&folder, client).ran().exits(0).json();
        let runs = &report["servers"][0]["runs"];
        assert_eq!(
            column(runs, "outcome"),
            json!([
                "wrong-tool",
                "bad-arguments",
                "no-call",
                "client-error",
                "wrong-tool"
            ]),
            "{client}: {report}"
        );
        assert!(
            items(&runs[4]["calls"]).len() < 40,
            "{client} was not stopped"
        );
    });
}

#[test]
#[ignore = "slow, and needs the clients and root"]
fn a_client_that_is_logged_out_ends_the_trial_at_once() {
    for_each_client(
        &[
            "claude-code",
            "codex",
            "gemini-cli",
            "opencode --model anthropic/claude-sonnet-4-6",
            "opencode-2 --model anthropic/claude-sonnet-4-6",
        ],
        |client| {
            let folder = project(&json!({"Ask one": [], "Ask two": []}));
            let ran = trial(&folder, client).env("LOGGED_OUT", "1").ran().exits(3);
            assert_eq!(
                column(&ran.json()["servers"][0]["runs"], "outcome"),
                json!(["client-error"]),
                "{}",
                ran.all()
            );
            ran.says("has no working login");
        },
    );
}

/// Claude Code talks to a server of the TypeScript SDK, with a copy of the bytes on each side of `record`.
#[test]
#[ignore = "needs the clients, the real servers and root"]
fn short_set_of_a_real_client_through_record() {
    let turns = json!([
        call("list_directory", &json!({"path": "."})),
        call("read_text_file", &json!({"path": "absent"}))
    ]);
    let folder = project(&json!({"List it": turns}));
    let server = crate::support::servers::real("filesystem-2026-7-10");
    let inner = format!("tee heard | {server} | tee said");
    let outer =
        format!("tee sent | {BINARY} record --out calls.jsonl -- sh -c '{inner}' | tee got");
    folder.write(
        "mcp.json",
        json!({"mcpServers": {"my-srv": {"command": "sh", "args": ["-c", outer]}}}).to_string(),
    );
    let mut claude = with_the_clients(&folder);
    claude.args([
        "claude",
        "-p",
        "List it",
        "--allowedTools",
        "mcp__my-srv",
        "--strict-mcp-config",
        "--mcp-config",
        "mcp.json",
    ]);
    claude.ran().exits(0);
    has(&folder.read("got"), "script.json");
    assert_eq!(folder.read("sent"), folder.read("heard"));
    assert_eq!(folder.read("said"), folder.read("got"));
    let lines = crate::record::lines(&folder);
    assert_eq!(column(&lines, "outcome"), json!(["ok", "tool-error"]));
    assert_eq!(column(&lines, "client"), json!(vec!["claude-code"; 2]));
}
