//! Running OpenCode.

use serde_json::{Value, json};

use super::{Program, RunSetup, Start, Transcript, events, text, total};

pub const PROGRAM: Program = Program {
    command: "opencode",
    how_to_log_in: "Check `--model`, and run `opencode auth login` or set your provider's key.",
    login_keys: &["model", "provider"],
    login_files: &[],
    names_its_model: false,
    start,
    read,
};

fn start(setup: &RunSetup) -> Start {
    // Without a title, it would spend a request on one.
    let mut start = Start::new(
        "run --pure --format json --title trial --print-logs --log-level ERROR",
        setup,
    );
    isolate(&mut start, &config(setup), setup);
    start
}

/// The user's login and our server, with every other tool denied.
pub(super) fn config(setup: &RunSetup) -> Value {
    let command: Vec<_> = [setup.command]
        .into_iter()
        .chain(setup.arguments.iter().map(String::as_str))
        .collect();
    let mut config = setup.login.clone();
    config["mcp"] = json!({setup.server: {"type": "local", "command": command}});
    config["permission"] = json!({"*": "deny", format!("{}_*", setup.server): "allow"});
    config
}

/// Makes this the only config that it reads.
pub(super) fn isolate(start: &mut Start, config: &Value, setup: &RunSetup) {
    let config = start.write("opencode.json", config, setup);
    start.variables = vec![
        ("OPENCODE_CONFIG", config),
        // OpenCode merges every config that it finds and rewrites some, so hide the user's.
        ("XDG_CONFIG_HOME", setup.path("config")),
        ("OPENCODE_TEST_HOME", setup.path("config")),
        ("OPENCODE_CONFIG_DIR", String::new()),
        ("OPENCODE_CONFIG_CONTENT", String::new()),
        ("OPENCODE_PERMISSION", String::new()),
        ("OPENCODE_DISABLE_PROJECT_CONFIG", "1".to_owned()),
        ("OPENCODE_DISABLE_CLAUDE_CODE", "1".to_owned()),
        ("OPENCODE_DISABLE_AUTOUPDATE", "1".to_owned()),
        // The run stays out of the user's list of sessions.
        ("OPENCODE_DB", ":memory:".to_owned()),
    ];
}

pub(super) fn read(output: &str, log: &str) -> Transcript {
    let events = events(output);
    let of_type = |kind: &'static str| events.iter().filter(move |event| event["type"] == kind);
    let steps: Vec<_> = of_type("step_finish")
        .map(|event| &event["part"]["tokens"])
        .collect();
    let cause = |event: &Value| {
        text(&event["error"]["data"]["message"])
            .unwrap_or_else(|| event["error"]["name"].to_string())
    };
    // Its output calls this an unexpected error.
    let lacks_the_model = log.contains("ProviderModelNotFoundError");
    let no_model = lacks_the_model
        .then(|| "It does not know the model, or is not logged in to its provider".to_owned());
    Transcript {
        attempts: of_type("tool_use")
            .filter_map(|event| text(&event["part"]["tool"]))
            .collect(),
        turns: (!steps.is_empty()).then_some(steps.len() as i64),
        input_tokens: total(&steps, &["/input", "/cache/read", "/cache/write"]),
        output_tokens: total(&steps, &["/output", "/reasoning"]),
        failure: no_model.or(of_type("error").next().map(cause)),
        ..Transcript::default()
    }
}
