//! Running Codex.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use serde_json::{Value, json};

use super::{HOME_FOLDER, Program, RunSetup, Start, Transcript, events, text};

pub const PROGRAM: Program = Program {
    command: "codex",
    // A login in the keyring is filed under the path of the user's own folder.
    how_to_log_in: "Run `codex login -c cli_auth_credentials_store=file`, or set `CODEX_API_KEY`.",
    login_keys: &[
        "model",
        "model_reasoning_effort",
        "model_provider",
        "model_providers",
        "openai_base_url",
        "chatgpt_base_url",
        "analytics",
    ],
    login_files: &["auth.json", ".env"],
    names_its_model: true,
    start,
    read,
};

const FEATURES_OFF: [&str; 7] = [
    "shell_tool",
    "view_image",
    "multi_agent",
    "goals",
    "apps",
    "plugins",
    "image_generation",
];
/// Its JSON has no searches, no requests and no model. This part of its log has them.
const LOG: &str = "codex_otel.log_only";

static MODEL: LazyLock<Regex> =
    LazyLock::new(|| logged(r#"codex\.conversation_starts" .* model=(\S+)"#));
static TURN: LazyLock<Regex> = LazyLock::new(|| {
    // On a WebSocket it first sends a request that only warms the connection up, and has no output.
    logged(
        r#"codex\.sse_event" event\.kind=response\.completed input_token_count=\d+ output_token_count=[1-9]"#,
    )
});
static SEARCH: LazyLock<Regex> = LazyLock::new(|| {
    logged(r#"codex\.tool_result" \S+ tool_name=tool_search .*? arguments=(?s:(.*?)) output="#)
});

static SKILL_MENTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$([A-Za-z0-9_:-]+)(?:\]\s*\(\s*(?:skill://)?([^)]+)\))?")
        .expect("the pattern is valid")
});

fn logged(event: &str) -> Regex {
    Regex::new(&format!(r#"{LOG}: event\.name="{event}"#)).expect("the pattern is valid")
}

fn start(setup: &RunSetup) -> Start {
    // The sandbox is what refuses `apply_patch`, which cannot be turned off.
    let flags = "exec --json --skip-git-repo-check --ephemeral --ignore-rules --sandbox read-only";
    let mut start = Start::new(flags, setup);
    for feature in FEATURES_OFF {
        start.add("--disable", feature);
    }
    let server = json!({"command": setup.command, "args": setup.arguments, "required": true, "default_tools_approval_mode": "approve"});
    let mut config = setup.login.clone();
    config["mcp_servers"] = json!({setup.server: server});
    config["agents"] = json!({"enabled": false});
    config["approval_policy"] = "never".into();
    config["web_search"] = "disabled".into();
    config["skills"] =
        json!({"include_instructions": false, "config": skills_switched_off(setup.ask)});
    let config = toml::to_string(&config).unwrap_or_default();
    start.write(&format!("{HOME_FOLDER}/config.toml"), config, setup);
    start.arguments.push("-".to_owned());
    start.variables = vec![
        ("CODEX_HOME", setup.path(HOME_FOLDER)),
        ("RUST_LOG", format!("{LOG}=info")),
        ("NO_COLOR", "1".to_owned()),
    ];
    start
}

/// It also finds skills in `~/.agents`, and sends one that a request names as `$name` or `[$name](path)`.
fn skills_switched_off(ask: &str) -> Vec<Value> {
    let mut skills = Vec::new();
    for mention in SKILL_MENTION.captures_iter(ask) {
        skills.push(json!({"name": mention[1], "enabled": false}));
        if let Some(path) = mention.get(2) {
            skills.push(json!({"path": path.as_str().trim(), "enabled": false}));
        }
    }
    skills
}

fn read(output: &str, log: &str) -> Transcript {
    let events = events(output);
    let last = |kind: &str| events.iter().rfind(|event| event["type"] == kind);
    let captured = |pattern: &Regex| {
        pattern
            .captures_iter(log)
            .map(|found| found[1].to_owned())
            .collect_vec()
    };
    let turns = TURN.find_iter(log).count() as i64;
    let usage = last("turn.completed").map_or(&Value::Null, |event| &event["usage"]);
    // The log names the user's account, so none of it is shown.
    let plain_error = log
        .lines()
        .rfind(|line| line.starts_with("Error") || line.starts_with("error"));
    let failure = last("turn.failed")
        .and_then(|event| text(&event["error"]["message"]))
        .or_else(|| text(&last("error")?["message"]))
        .unwrap_or_else(|| {
            plain_error
                .unwrap_or("It did not finish its turn")
                .to_owned()
        });
    Transcript {
        models: captured(&MODEL),
        searches: (turns > 0).then(|| captured(&SEARCH)),
        turns: (turns > 0).then_some(turns),
        input_tokens: usage["input_tokens"].as_i64(),
        output_tokens: usage["output_tokens"].as_i64(),
        failure: usage.is_null().then_some(failure),
        ..Transcript::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_warm_up_request_is_no_turn() {
        let answered = |output: i64| {
            format!(
                "{LOG}: event.name=\"codex.sse_event\" event.kind=response.completed input_token_count=900 output_token_count={output}\n"
            )
        };
        assert_eq!(read("", &(answered(0) + &answered(30))).turns, Some(1));
    }
}
