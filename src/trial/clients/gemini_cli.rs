//! Running Gemini CLI.

use serde_json::{Value, json};

use super::{HOME_FOLDER, MOST_TURNS, Program, RunSetup, Start, Transcript, text, total};

pub const PROGRAM: Program = Program {
    command: "gemini",
    how_to_log_in: "Run `gemini` and sign in, or set `GEMINI_API_KEY`.",
    login_keys: &["security", "model", "modelConfigs", "privacy"],
    login_files: &[
        ".gemini/oauth_creds.json",
        ".gemini/google_accounts.json",
        ".gemini/gemini-credentials.json",
        ".gemini/.env",
        ".env",
    ],
    names_its_model: true,
    start,
    read,
};

fn start(setup: &RunSetup) -> Start {
    let mut start = Start::new("--skip-trust --extensions none --output-format json", setup);
    start.add("--allowed-mcp-server-names", setup.server);
    let deny = json!({"toolName": "*", "decision": "deny", "priority": 900});
    let allow =
        json!({"toolName": "*", "mcpName": setup.server, "decision": "allow", "priority": 950});
    let policy = toml::to_string(&json!({"rule": [deny, allow]})).unwrap_or_default();
    let policy = start.write("policy.toml", policy, setup);
    start.add("--policy", policy);
    // No flag defines a server.
    let mut settings = setup.login.clone();
    settings["mcpServers"] = setup.mcp_servers()["mcpServers"].take();
    let model = settings["model"].get("name").cloned();
    settings["model"] = json!({"maxSessionTurns": MOST_TURNS});
    if let Some(name) = model {
        settings["model"]["name"] = name;
    }
    start.write(
        &format!("{HOME_FOLDER}/.gemini/settings.json"),
        settings,
        setup,
    );
    start.variables = vec![
        ("GEMINI_CLI_HOME", setup.path(HOME_FOLDER)),
        ("GEMINI_CLI_TRUST_WORKSPACE", "true".to_owned()),
    ];
    start
}

/// The indented object that ends a text, or null.
fn last_object(output: &str) -> Value {
    let start = output.rfind("\n{\n").unwrap_or(0);
    let mut values = serde_json::Deserializer::from_str(&output[start..]).into_iter();
    values.next().and_then(Result::ok).unwrap_or_default()
}

fn read(output: &str, log: &str) -> Transcript {
    let result = last_object(output);
    let error = result
        .get("error")
        .cloned()
        .unwrap_or_else(|| last_object(log)["error"].clone());
    let members = |pointer| {
        result
            .pointer(pointer)
            .and_then(Value::as_object)
            .into_iter()
            .flatten()
    };
    // Other roles, such as the choice of a model, are not sent the tools.
    let (models, parts): (Vec<_>, Vec<_>) = members("/stats/models")
        .filter_map(|(model, figures)| Some((model.clone(), figures.pointer("/roles/main")?)))
        .unzip();
    let ran_out_of_turns = error["type"] == "FatalTurnLimitedError";
    Transcript {
        models,
        searches: None,
        attempts: members("/stats/tools/byName")
            .map(|(name, _)| name.clone())
            .collect(),
        turns: total(&parts, &["/totalRequests"]).or(ran_out_of_turns.then_some(MOST_TURNS)),
        input_tokens: total(&parts, &["/tokens/prompt"]),
        output_tokens: total(&parts, &["/tokens/candidates", "/tokens/thoughts"]),
        failure: text(&error["message"]).filter(|_| !ran_out_of_turns),
        ran_out_of_turns,
    }
}
