//! Running Claude Code.

use itertools::Itertools;
use serde_json::Value;

use super::{MOST_TURNS, Program, RunSetup, Start, Transcript, events, text, total};

pub const PROGRAM: Program = Program {
    command: "claude",
    how_to_log_in: "Run `claude auth login`, or set `ANTHROPIC_API_KEY`.",
    login_keys: &[
        "model",
        "modelOverrides",
        "env",
        "apiKeyHelper",
        "awsAuthRefresh",
        "awsCredentialExport",
        "gcpAuthRefresh",
        "proxyAuthHelper",
    ],
    login_files: &[],
    names_its_model: true,
    start,
    read,
};

const SEARCH: &str = "ToolSearch";
/// Stands for the model in a message that Claude Code wrote itself.
const NO_MODEL: &str = "<synthetic>";

fn start(setup: &RunSetup) -> Start {
    let flags = "--print --strict-mcp-config --permission-mode dontAsk --disable-slash-commands \
        --no-session-persistence --output-format stream-json --verbose";
    let mut start = Start::new(flags, setup);
    // Keep its search tool, or it would load every MCP tool up front.
    start.add("--tools", SEARCH);
    start.add("--allowedTools", format!("mcp__{}", setup.server));
    // Otherwise `@path` in a request sends that file. A bare `Read` does not prevent it.
    start.add("--disallowedTools", "Read(//**)");
    start.add("--setting-sources", "");
    start.add("--max-turns", MOST_TURNS);
    let settings = start.write("settings.json", setup.login, setup);
    start.add("--settings", settings);
    let servers = start.write("mcp.json", setup.mcp_servers(), setup);
    start.add("--mcp-config", servers);
    // It refuses to start inside a session of its own, which it tells by `CLAUDECODE`.
    start.variables = vec![
        ("CLAUDECODE", String::new()),
        ("DISABLE_AUTOUPDATER", "1".to_owned()),
    ];
    start
}

fn read(output: &str, _log: &str) -> Transcript {
    let events = events(output);
    let messages: Vec<_> = events
        .iter()
        .filter(|event| event["type"] == "assistant" && event["message"]["model"] != NO_MODEL)
        .map(|event| &event["message"])
        .collect();
    let (searches, calls): (Vec<&Value>, Vec<_>) = messages
        .iter()
        .filter_map(|message| message["content"].as_array())
        .flatten()
        .filter(|block| block["type"] == "tool_use")
        .partition(|block| block["name"] == SEARCH);
    let result = events
        .iter()
        .rfind(|event| event["type"] == "result")
        .unwrap_or(&Value::Null);
    let ran_out_of_turns = result["subtype"] == "error_max_turns";
    let has_failed = result["is_error"] == true && !ran_out_of_turns;
    let cause = text(&result["result"]).unwrap_or_else(|| result["errors"].to_string());
    // Its `num_turns` counts each of several calls in one turn.
    let turns = messages
        .iter()
        .map(|message| message["id"].as_str())
        .unique()
        .count();
    Transcript {
        // After an error it may change to another model.
        models: messages
            .iter()
            .filter_map(|message| text(&message["model"]))
            .unique()
            .collect(),
        searches: Some(
            searches
                .iter()
                .filter_map(|search| text(&search["input"]["query"]))
                .collect(),
        ),
        attempts: calls
            .iter()
            .filter_map(|call| text(&call["name"]))
            .collect(),
        turns: (turns > 0).then_some(turns as i64),
        input_tokens: total(
            &[&result["usage"]],
            &[
                "/input_tokens",
                "/cache_read_input_tokens",
                "/cache_creation_input_tokens",
            ],
        ),
        output_tokens: result["usage"]["output_tokens"].as_i64(),
        failure: has_failed.then_some(cause),
        ran_out_of_turns,
    }
}
