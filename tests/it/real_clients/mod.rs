//! Holds `view` and the token figures to the requests of the real clients.
//!
//! Each client runs in a network namespace that has only loopback, against a fake model.

mod answers;
mod code_mode;
mod generated;
mod opencode_2;
mod searches;
mod trials;

use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};

use crate::support::homes::{Home, serving, tools_of};
use crate::support::{Folder, Runs, prepared, read_json, source};

const CLIENTS: [&str; 6] = [
    "claude-code",
    "codex",
    "gemini-cli",
    "opencode",
    opencode_2::ID,
    "copilot-cli",
];
/// The made-up cases that run on every change. The first one holds most of the rules.
const SHORT_SET: [&str; 3] = ["rules", "pages", "text-hint"];

fn script(name: &str) -> PathBuf {
    source("tests/real/clients").join(name)
}

/// The client's first request, with one server for each case.
fn capture(client: &str, mode: &str, cases: &[PathBuf]) -> Value {
    let mut command = Command::new("unshare");
    command
        .args(["--net", "python3", "-B"])
        .arg(script("capture.py"));
    let request = parsed(
        &command
            .args([client, mode])
            .args(cases)
            .ran()
            .exits(0)
            .stdout,
    );
    assert!(request.is_object(), "{client} made no request");
    request
}

/// `serde_json` refuses the half of an emoji that some cases have.
fn parsed(text: &str) -> Value {
    serde_json::from_str(&text.replace(r#"\ud83d""#, r#"(half an emoji)""#)).unwrap()
}

/// What one of our commands prints for a case that is served under this name.
fn ours(command: &str, server: &str, case: &Path) -> Value {
    let serve = format!(
        "python3 -S {} {}",
        script("server.py").display(),
        case.display()
    );
    let line = format!("{command} --json --name {server} --launches 1 -- {serve}");
    parsed(&Folder::new().run(&line).exits(0).stdout)
}

/// Runs the test for the clients side by side, and fails with all that it finds.
fn assert_no_differences(differences_of: impl Fn(&str) -> Vec<String> + Sync) {
    let found: Vec<_> = std::thread::scope(|scope| {
        let clients = CLIENTS.map(|client| scope.spawn(|| differences_of(client)));
        clients
            .into_iter()
            .flat_map(|client| client.join().unwrap())
            .collect()
    });
    assert!(found.is_empty(), "{}", found.join("\n"));
}

fn tokens(text: &str) -> i64 {
    tiktoken_rs::o200k_base_singleton()
        .encode_ordinary(text)
        .len() as i64
}

fn items(list: &Value) -> Vec<Value> {
    list.as_array().cloned().unwrap_or_default()
}

/// Codex's entry for the server, which holds its tools.
fn namespace(server: &str, request: &Value) -> Option<Value> {
    let name = format!("mcp__{}", server.replace('-', "_"));
    items(&request["tools"])
        .into_iter()
        .find(|tool| tool["name"] == name)
}

/// The definitions of the server's tools, as they stand in the request.
fn definitions(client: &str, server: &str, request: &Value) -> Vec<Value> {
    let mut tools = match client {
        "codex" => {
            return namespace(server, request)
                .map(|entry| items(&entry["tools"]))
                .unwrap_or_default();
        }
        "gemini-cli" => items(&request["tools"][0]["functionDeclarations"]),
        _ => items(&request["tools"]),
    };
    tools.retain(|tool| {
        tool["name"]
            .as_str()
            .is_some_and(|name| name.contains(server))
    });
    tools.iter().map(without_cache_mark).collect()
}

/// The mark stands on the last tool of a request, whichever that is.
fn without_cache_mark(tool: &Value) -> Value {
    let mut tool = tool.clone();
    tool.as_object_mut().unwrap().shift_remove("cache_control");
    tool
}

fn texts_in<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| texts_in(item, found)),
        Value::Object(members) => {
            for (_, member) in members.iter().filter(|(key, _)| *key != "tools") {
                texts_in(member, found);
            }
        }
        _ => {}
    }
}

/// The tokens of all that the request has because of the server.
fn tokens_for_the_server(client: &str, request: &Value, with_deferred: bool) -> i64 {
    let passages: &[&str] = match client {
        "claude-code" => &[
            r"(?m)^mcp__my-srv__.*(?:\nmcp__my-srv__.*)*",
            r"(?s)(## my-srv\n.*?)\n\n(?:# Unavailable|This is ambient|The following skills)",
            r#"(?s)# Unavailable MCP Tools.*\(MCP server "my-srv"\)[^\n]*"#,
        ],
        opencode_2::ID => return opencode_2::tokens_for_the_servers(request, with_deferred),
        "codex" => &[r"- mcp__my_srv.*"],
        "gemini-cli" => &[r"(?s)[^\n]*'my-srv':\n---.*\]---"],
        "copilot-cli" => &[r"(?s)<system_reminder>\nIMPORTANT: The tools listed below.*"],
        _ => &[r#"(?s)  <server name="my-srv">.*</server>"#],
    };
    let mut texts = Vec::new();
    texts_in(request, &mut texts);
    let mut sum = 0;
    for passage in passages.iter().map(|pattern| Regex::new(pattern).unwrap()) {
        if let Some(found) = texts.iter().find_map(|text| passage.captures(text)) {
            sum += tokens(found.get(1).unwrap_or(found.get_match()).as_str());
        }
    }
    let search = items(&request["tools"])
        .into_iter()
        .find(|tool| tool["name"] == "tool_search_tool");
    sum += search.map_or(0, |tool| tokens(&without_cache_mark(&tool).to_string()));
    let mut sent = definitions(client, "my-srv", request);
    sent.retain_mut(|tool| {
        tool.as_object_mut()
            .unwrap()
            .shift_remove("defer_loading")
            .is_none()
            || with_deferred
    });
    match namespace("my-srv", request) {
        Some(entry) => sum + tokens(&entry.to_string()),
        None if sent.is_empty() => sum,
        None => sum + tokens(&json!(sent).to_string()),
    }
}

/// Whether the texts are equal, where each of our placeholders stands for a sentence of the client's.
fn matches(ours: &str, captured: &str) -> bool {
    let placeholder = Regex::new(r"Placeholder for [^.:]*[.:]").unwrap();
    let parts: Vec<_> = placeholder.split(ours).collect();
    let Some(mut rest) = captured.strip_prefix(parts[0]) else {
        return false;
    };
    for part in &parts[1..] {
        match rest.find(part) {
            Some(length @ 1..=204) => rest = &rest[length + part.len()..],
            _ => return false,
        }
    }
    rest.is_empty()
}

/// Each way in which `view` differs from the definitions in the client's request.
fn differing_definitions(client: &str, server: &str, case: &Path, request: &Value) -> Vec<String> {
    if client == opencode_2::ID {
        return opencode_2::differing_entries(server, case, request);
    }
    let mut differences = Vec::new();
    let ours = items(&ours(&format!("view --client {client}"), server, case)["tools"]);
    let theirs = definitions(client, server, request);
    if ours.len() != theirs.len() {
        differences.push(format!(
            "we send {} tools, and it sends {}",
            ours.len(),
            theirs.len()
        ));
    }
    for (ours, theirs) in ours.iter().zip(&theirs) {
        let ours = json!({"name": ours["name"], "description": ours["description"], "schema": ours["schema"]});
        let schema = ["input_schema", "parameters", "parametersJsonSchema"]
            .iter()
            .find_map(|key| theirs.get(key));
        let theirs =
            json!({"name": theirs["name"], "description": theirs["description"], "schema": schema});
        if !matches(&ours.to_string(), &theirs.to_string()) {
            differences.push(format!(
                "we send {:.900}\n  and it sends {:.900}",
                ours.to_string(),
                theirs.to_string()
            ));
        }
    }
    differences
}

/// Each way in which our model of the client differs from the client itself.
#[expect(
    clippy::print_stdout,
    reason = "`scripts/clients.sh` shows both figures"
)]
fn differences(client: &str, case: &Path) -> Vec<String> {
    let cases = [case.to_owned()];
    let by_default = capture(client, "default", &cases);
    let loaded = match client {
        "claude-code" | "codex" => capture(client, "loaded", &cases),
        _ => by_default.clone(),
    };
    let mut differences = differing_definitions(client, "my-srv", case, &loaded);
    let profile = ours(&format!("profile --clients {client}"), "my-srv", case);
    for (figure, request) in [("upFrontTokens", &by_default), ("loadedTokens", &loaded)] {
        // Codex's loaded figure is of its default model's entries, which `code_mode` checks.
        if (client, figure) == ("codex", "loadedTokens") {
            continue;
        }
        let ours = profile["clients"][0][figure].as_i64().unwrap();
        let theirs = tokens_for_the_server(client, request, figure == "loadedTokens");
        println!(
            "{} {client} {figure}: {ours}, captured {theirs}",
            case.file_stem().unwrap().display()
        );
        if (ours - theirs).abs() * 100 > theirs {
            differences.push(format!(
                "our {figure} is {ours}, and the request has {theirs}"
            ));
        }
    }
    differences
}

fn assert_each_client_agrees(cases: &[PathBuf]) {
    assert_no_differences(|client| {
        let mut found = Vec::new();
        for case in cases {
            let name = case.file_stem().unwrap().display();
            found.extend(
                differences(client, case)
                    .iter()
                    .take(8)
                    .map(|difference| format!("{client} on {name}: {difference}")),
            );
        }
        found
    });
}

fn made_up_cases(folder: &Folder, in_short_set: bool) -> Vec<PathBuf> {
    Command::new("python3")
        .arg(script("made_up.py"))
        .arg(folder.path(""))
        .ran()
        .exits(0);
    let mut cases: Vec<_> = folder
        .path("")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    cases.retain(|case| {
        SHORT_SET
            .iter()
            .any(|name| case.file_stem().unwrap() == *name)
            == in_short_set
    });
    assert!(cases.len() >= SHORT_SET.len());
    cases
}

#[test]
#[ignore = "needs the clients, and root for a network namespace"]
fn short_set() {
    assert_each_client_agrees(&made_up_cases(&Folder::new(), true));
}

#[test]
#[ignore = "slow, and needs the clients and root"]
fn whole_set_of_made_up_lists() {
    assert_each_client_agrees(&made_up_cases(&Folder::new(), false));
}

#[test]
#[ignore = "slow, and needs the clients, root and the corpus"]
fn whole_set_of_the_corpus() {
    assert_each_client_agrees(&corpus_cases(&Folder::new(), None));
}

fn corpus_cases(folder: &Folder, instructions: Option<&str>) -> Vec<PathBuf> {
    let mut cases = Vec::new();
    for server in prepared("MCP_COST_CORPUS")
        .join("published")
        .read_dir()
        .unwrap()
        .flatten()
    {
        let path = server.path().join("measurement.json");
        if path.exists()
            && let tools @ Value::Array(_) = &read_json(path)["rawToolsCapture"]
        {
            let case = format!("{}.json", server.file_name().display());
            let mut server = json!({"tools": tools});
            if let Some(instructions) = instructions {
                server["instructions"] = instructions.into();
            }
            folder.write(&case, server.to_string());
            cases.push(folder.path(&case));
        }
    }
    assert_eq!(cases.len(), 30);
    cases
}

#[test]
#[ignore = "needs the clients, root and the corpus"]
fn short_set_of_the_corpus_in_a_stack_that_copilot_cli_holds_back() {
    let folder = Folder::new();
    let cases = ["circleci", "brave-search", "sentry"].map(|name| {
        let published = prepared("MCP_COST_CORPUS").join("published").join(name);
        let tools = &read_json(published.join("measurement.json"))["rawToolsCapture"];
        let file = format!("{name}.json");
        folder
            .write(&file, json!({"name": name, "tools": tools}).to_string())
            .path(&file)
    });
    let theirs = tokens_for_the_server(
        "copilot-cli",
        &capture("copilot-cli", "default", &cases),
        false,
    );
    let stack = folder
        .run("stack --json --clients copilot-cli circleci.json brave-search.json sentry.json");
    let ours = stack.exits(0).json()["clients"][0]["upFrontTokens"]
        .as_i64()
        .unwrap();
    assert!(
        (ours - theirs).abs() * 100 <= theirs,
        "{ours}, and the request has {theirs}"
    );
}

#[test]
fn a_placeholder_stands_for_some_text_and_for_nothing_else() {
    let ours = r#"{"description":"Placeholder for a note: (a)."}"#;
    assert!(matches(ours, r#"{"description":"Give one: (a)."}"#));
    assert!(!matches(ours, r#"{"description":"Give one: (b)."}"#));
    assert!(!matches(ours, r#"{"description":" (a)."}"#));
    assert!(!matches("{}", "{}{}"));
}

fn as_configured(home: &Home, client: &str) -> crate::support::Ran {
    home.command("unshare")
        .args(["--net", "python3", "-B"])
        .arg(script("as_configured.py"))
        .arg(client)
        .ran()
        .exits(0)
}

/// The names of the MCP tools in a request. `servers` tells them from OpenCode's own.
fn names_sent(client: &str, request: &Value, servers: &[&str]) -> Vec<String> {
    let name = |tool: &Value| tool["name"].as_str().unwrap_or_default().to_owned();
    let mut names = Vec::new();
    for tool in items(&request["tools"]) {
        names.push(name(&tool));
        names.extend(items(&tool["functionDeclarations"]).iter().map(name));
        for inner in items(&tool["tools"]) {
            names.push(format!("{}__{}", name(&tool), name(&inner)));
        }
    }
    names.retain(|name| match client {
        "codex" => name.starts_with("mcp__") && name.matches("__").count() == 2,
        "opencode" => servers.iter().any(|server| name.starts_with(server)),
        _ => name.starts_with("mcp_"),
    });
    names.sort();
    names
}

#[test]
#[ignore = "needs the real clients"]
fn short_set_discovery_ends_with_the_tools_of_the_real_client() {
    for (client, home, prefix, separator) in [
        ("claude-code", Home::claude_code(), "mcp__", "__"),
        ("codex", Home::codex(), "mcp__", "__"),
        ("gemini-cli", Home::gemini_cli(), "mcp_", "_"),
        ("opencode", Home::opencode(), "", "_"),
    ] {
        let mut ours: Vec<_> = tools_of(&home.discovered())
            .iter()
            .map(|tool| format!("{prefix}{}", tool.replace('/', separator).replace(':', "_")))
            .collect();
        ours.sort();
        let request = as_configured(&home, client).json();
        // OpenCode also starts the project's own servers, which we only name.
        let servers = ["above_", "off_", "own_", "trimmed_"];
        assert_eq!(ours.len(), home.tools.len(), "{client}");
        assert_eq!(names_sent(client, &request, &servers), ours, "{client}");
    }
}

/// With `-p`, Claude Code asks for no approval, so only its list of servers shows which await one.
#[test]
#[ignore = "needs the real clients"]
fn short_set_discovery_holds_back_the_servers_that_claude_code_does() {
    for (is_trusted, expected) in [(true, &["new"][..]), (false, &["committed", "new"])] {
        let home = Home::new("Claude Code", &[]);
        let servers = json!({"committed": serving(&["a"]), "new": serving(&["b"])});
        let projects = json!({home.path("work/repo"): {"hasTrustDialogAccepted": is_trusted}});
        home.write("home/.claude.json", json!({"projects": projects}))
            .write("work/repo/.mcp.json", json!({"mcpServers": servers}))
            .write(
                "work/repo/.claude/settings.local.json",
                json!({"enabledMcpjsonServers": ["committed"]}),
            );
        assert_eq!(home.discovered()["unapprovedServers"], json!(expected));
        let listed = as_configured(&home, "claude-code-list").stdout;
        let pending: Vec<_> = listed
            .lines()
            .filter(|line| line.contains("Pending approval"))
            .filter_map(|line| line.split(':').next())
            .collect();
        assert_eq!(pending, expected, "{listed}");
    }
}
