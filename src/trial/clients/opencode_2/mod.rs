//! Running OpenCode 2, whose model calls tools from a script.

use serde_json::{Value, json};

use super::{Program, RunSetup, Start, Transcript, events, opencode, text};

pub const PROGRAM: Program = Program {
    how_to_log_in: "Check `--model`, and save an API key with `opencode auth login` or set your provider's key. A trial cannot use a login through the browser.",
    login_keys: &["model", "provider", "providers"],
    start,
    read,
    ..opencode::PROGRAM
};

const PLUGINS: [(&str, &str); 2] = [
    ("saved_keys.js", include_str!("saved_keys.js")),
    ("wait_for_servers.js", include_str!("wait_for_servers.js")),
];

fn start(setup: &RunSetup) -> Start {
    // Without `--standalone`, the user's background service would take the request.
    let mut start = Start::new("run --standalone --format json --title trial", setup);
    let mut config = opencode::config(setup);
    // A script can reach nothing but the tools that are allowed. Even its `fetch` is denied.
    config["permission"]["execute"] = json!("allow");
    opencode::isolate(&mut start, &config, setup);
    start.variables.extend([
        ("OPENCODE_CONFIG_DIR", setup.path("config/opencode")),
        ("OPENCODE_CONFIG_PROJECT_DISABLE", "1".to_owned()),
    ]);
    for (name, code) in PLUGINS {
        start.write(&format!("config/opencode/plugins/{name}"), code, setup);
    }
    start
}

fn read(output: &str, log: &str) -> Transcript {
    let events = events(output);
    let (searches, calls): (Vec<_>, Vec<_>) = events
        .iter()
        .filter_map(|event| event["part"]["state"]["metadata"]["metadata"]["toolCalls"].as_array())
        .flatten()
        .partition(|call| call["tool"] == "search");
    let texts_at = |calls: Vec<&Value>, pointer| {
        let found = calls.iter().filter_map(|call| call.pointer(pointer));
        found.filter_map(text).collect()
    };
    let error = events.iter().find(|event| event["type"] == "error");
    Transcript {
        searches: Some(texts_at(searches, "/input/query")),
        attempts: texts_at(calls, "/tool"),
        failure: error.map(|event| cause(&event["error"])),
        ..opencode::read(output, log)
    }
}

fn cause(error: &Value) -> String {
    let message = text(&error["message"]).unwrap_or_else(|| error["type"].to_string());
    if error["type"] == "provider.no-route" {
        format!("It does not know the model, or is not logged in to its provider: {message}")
    } else {
        message
    }
}
