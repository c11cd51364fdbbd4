//! The inputs in `tests/cases`. Each stands for a kind of list or file that people really have.

use serde_json::{Value, json};

use crate::support::project::Project;
use crate::support::servers::script;
use crate::support::{Folder, Ran, Runs, column, has, list_of, read_json, source, tool};

pub fn case(path: &str) -> String {
    source("tests/cases").join(path).display().to_string()
}

/// Each problem of the case for these clients, as `client rule effect`.
fn problems(name: &str, clients: &str) -> Vec<String> {
    let line = format!(
        "profile --json --clients {clients} --from {}",
        case(&format!("clients/{name}.json"))
    );
    let profile = Folder::new().run(&line).exits(0).json();
    let mut found = Vec::new();
    for client in profile["clients"].as_array().unwrap() {
        for problem in client["problems"].as_array().unwrap() {
            let words = [&client["id"], &problem["rule"], &problem["effect"]];
            found.push(words.map(|word| word.as_str().unwrap()).join(" "));
        }
    }
    found
}

#[test]
fn each_client_is_left_with_the_tools_that_were_captured() {
    let folder = Folder::new();
    for (name, by_client) in read_json(case("clients/expected.json"))
        .as_object()
        .unwrap()
    {
        let list = case(&format!("clients/{name}.json"));
        for (client, arrived) in by_client.as_object().unwrap() {
            let view = folder.run(&format!(
                "view --json --name s --client {client} --from {list}"
            ));
            let sent = column(&view.exits(0).json()["tools"], "name").to_string();
            let arrived = arrived.as_array().unwrap();
            assert_eq!(
                sent.matches("note").count(),
                arrived.len(),
                "{name} in {client}"
            );
            arrived
                .iter()
                .for_each(|tool| has(&sent, tool.as_str().unwrap()));
        }
        folder
            .run(&format!("check --fail-on-client --from {list}"))
            .exits(1);
    }
}

#[test]
fn what_rests_on_reports_is_a_problem_or_a_finding() {
    assert_eq!(
        problems("output-dialect", "all"),
        ["claude-desktop output-dialect calls-fail"]
    );
    assert_eq!(
        problems("empty-description", "all"),
        ["bedrock-api empty-description request-fails"]
    );
    assert_eq!(
        problems("codex-root-union", "codex"),
        ["codex root-union text-lost"]
    );
    let folder = Folder::new();
    let check = |level: &str| {
        folder.run(&format!(
            "check --fail-on-lint {level} --from {}",
            case("clients/type-list.json")
        ))
    };
    check("info").exits(1);
    check("client-type-list").exits(1).says("is the list");
    folder
        .run("explain repeated-subschema")
        .says("Copilot Studio");
}

#[test]
fn what_an_api_refuses_only_in_some_modes_is_a_finding_that_names_it() {
    for (name, rule, words) in [
        (
            "pattern-lookaround",
            "client-pattern-lookaround",
            "OpenAI's API",
        ),
        ("enum-not-string", "client-enum-not-string", "Gemini's API"),
        (
            "required-undefined",
            "schema-required-undefined",
            "likely a typo. Gemini's API",
        ),
    ] {
        let list = case(&format!("lint/{name}.json"));
        let check = |flag: &str| Folder::new().run(&format!("check {flag} --from {list}"));
        check("--fail-on-client").exits(0);
        check(&format!("--fail-on-lint {rule}"))
            .exits(1)
            .says(words);
    }
}

#[test]
fn a_problem_has_its_own_evidence_and_version() {
    let list = case("clients/codex-root-union.json");
    let profile = Folder::new()
        .run(&format!(
            "profile --json --clients codex,opencode --from {list}"
        ))
        .json();
    let known = |client: &Value| {
        json!([
            client["evidence"],
            client["problems"][0]["evidence"],
            client["problems"][0]["version"]
        ])
    };
    assert_eq!(
        known(&profile["clients"][0]),
        json!(["captured", "captured", "0.177.3"])
    );
    assert_eq!(
        known(&profile["clients"][1]),
        json!(["captured", "reported", "2026-12-25"])
    );
}

#[test]
fn all_means_all_but_for_the_output_dialect() {
    let folder = Folder::new();
    let merged_key =
        json!({"type": "object", "properties": {}, "allOf": [{"properties": {"a[b]": {}}}]});
    folder.write(
        "list.json",
        json!([{"name": "find", "description": "Finds.", "inputSchema": merged_key}]).to_string(),
    );
    for (list, client, others) in [
        (case("clients/output-dialect.json"), "claude-desktop", ""),
        (case("clients/empty-description.json"), "bedrock-api", ""),
        ("list.json".to_owned(), "copilot-cli", "--ignore root-union"),
    ] {
        let check = |flags: &str| {
            folder.run(&format!(
                "check --fail-on-client --from {list} {others} {flags}"
            ))
        };
        let unnamed = i32::from(client != "claude-desktop");
        check("").exits(unnamed).says("Problems in clients");
        check("--clients all").exits(unnamed);
        check(&format!("--clients all,{client}")).exits(1);
        check(&format!("--clients {client}")).exits(1);
    }
}

#[test]
#[ignore = "needs Python"]
fn a_probe_counts_the_most_that_one_of_the_clients_sends() {
    let answer = json!({"content": [{"type": "text", "text": "word ".repeat(50)}], "structuredContent": {"words": "word ".repeat(50)}});
    let folder = served(json!({"answers": {"find": answer}}));
    folder.write(".mcp-cost.yml", "probes: [{tool: find, max-tokens: 70}]");
    folder.run(&format!("check {}", serving())).exits(1);
    folder
        .run(&format!("check --clients claude-code,codex {}", serving()))
        .exits(0);
}

fn served(mut case: Value) -> Folder {
    case["tools"] = json!([{"name": "find", "description": "Finds.", "inputSchema": {"type": "object", "properties": {}}}]);
    let folder = Folder::new();
    folder.write("case.json", case.to_string());
    folder
}

fn serving() -> String {
    format!(
        "-- python3 {} case.json",
        source("tests/real/clients/server.py").display()
    )
}

#[test]
#[ignore = "needs Python"]
fn a_server_of_the_newest_revision_alone_is_lost_to_two_clients_also_once_it_is_saved() {
    let folder = served(json!({"revision": "2026-07-28"}));
    folder
        .run(&format!("measure --name s {}", serving()))
        .exits(0);
    for server in [serving(), "--from results/s/measurement.json".to_owned()] {
        let ran = folder
            .run(&format!("check --fail-on-client {server}"))
            .exits(1);
        ran.says("All tools are lost in Gemini CLI, OpenCode and OpenCode 2.");
    }
}

#[test]
fn the_spelling_of_a_number_survives_a_measurement_and_the_history() {
    let list = std::fs::read_to_string(case("clients/min-items-float.json")).unwrap();
    let folder = Folder::new();
    folder
        .write("list.json", &list)
        .run("measure --from list.json")
        .exits(0);
    folder.run("verify results/list/measurement.json").exits(0);
    folder
        .run("check --fail-on-client --from results/list/measurement.json")
        .exits(1);

    let project = Project::with_config("from: tools.json\nfail-on-client: true");
    project.commit("main", &[("tools.json", &list.replace("1.0", "1"))]);
    project.push("main").run().exits(0);
    project.commit("float", &[("tools.json", &list)]);
    project
        .pull_request(project.open("float", "main"))
        .run()
        .exits(1);
}

fn stack_of(config: &str) -> Ran {
    let folder = Folder::new();
    let name = config.rsplit('/').next().unwrap();
    folder
        .write("mock.py", std::fs::read(case("files/mock.py")).unwrap())
        .write(
            name,
            std::fs::read(case(&format!("files/{config}"))).unwrap(),
        )
        .run(&format!("stack {name}"))
}

#[test]
#[ignore = "needs Python"]
fn configs_of_continue_and_from_windows_are_started_or_say_why_not() {
    stack_of("continue/config.yaml")
        .exits(0)
        .says("115 tokens in 1 server");
    stack_of("cmd-wrapper/mcp.json")
        .exits(0)
        .says("115 tokens in 1 server");
    let windows = stack_of("windows-path/mcp.json").exits(3);
    windows
        .says(r"`C:\Tools\Python312\python.exe` is a path on Windows")
        .never_says("$0.00");
    stack_of("no-servers/mcp.json")
        .exits(0)
        .says("has no servers")
        .never_says("$");
}

#[test]
#[ignore = "needs Python"]
fn other_spellings_of_those_configs_start_the_same_server() {
    let folder = Folder::new();
    folder.write("mock.py", std::fs::read(case("files/mock.py")).unwrap());
    let entry = |command: &str, words: &[&str]| {
        json!({"mcpServers": {"garden": {"command": command, "args": words}}}).to_string()
    };
    let with_a_secret =
        "mcpServers:\n  - name: garden\n    command: python3\n    args: ['${{ secrets.SCRIPT }}']";
    for (name, config) in [
        (
            "a.json",
            entry(
                r"C:\Windows\System32\cmd.exe",
                &["/d", "/s", "/C", "python3 mock.py"],
            ),
        ),
        ("b.json", entry("python3.exe", &["mock.py"])),
        ("c.yml", with_a_secret.to_owned()),
    ] {
        let mut stack = folder
            .write(name, config)
            .mcp_cost(&format!("stack {name}"));
        stack
            .env("SCRIPT", "mock.py")
            .ran()
            .exits(0)
            .says("115 tokens");
    }
}

#[test]
fn servers_are_found_in_vs_codes_other_files_and_under_a_samples_name() {
    let folder = Folder::new();
    let server = json!({"command": "sh", "args": ["${workspaceFolder}/server.sh"]});
    let section = json!({"mcp": {"servers": {"bikes": server}}});
    let container = json!({"image": "base", "customizations": {"vscode": section}}).to_string();
    let workspace = json!({"folders": [{"path": "."}], "settings": section}).to_string();
    let toml = "[mcp_servers.bikes]\ncommand = 'sh'\nargs = ['app/server.sh']";
    folder.write("app/server.sh", script(""));
    for (name, config) in [
        ("app/.devcontainer.json", container.as_str()),
        ("app/.devcontainer/devcontainer.json", &container),
        ("app/city.code-workspace", &workspace),
        ("codex.toml.example", toml),
    ] {
        let stack = folder.write(name, config).run(&format!("stack {name}"));
        stack.exits(0).says("19 tokens").says("bikes");
    }
    let unknown = folder.write("codex.conf", toml).run("stack codex.conf");
    unknown.exits(2).says("`.toml` or `.yaml`");
}

#[test]
fn the_instructions_of_a_dump_are_compared() {
    let [old, new] =
        ["old", "new"].map(|name| case(&format!("files/dump-instructions/{name}.json")));
    let diff = Folder::new().run(&format!("diff {old} {new}"));
    diff.exits(0).says("126 → 153 tokens");
}

#[test]
fn a_snapshot_is_read_if_it_holds_json_and_else_named() {
    let folder = Folder::new();
    let measure = |path: &str| folder.run(&format!("measure --from {path}"));
    let snapshot = |path: &str| measure(&case(&format!("files/snapshots/{path}")));
    for path in ["insta", "insta/list.snap"] {
        snapshot(path).exits(0).says("121 tokens");
    }
    for (path, form) in [
        ("jest", "Vitest"),
        ("jest/server.test.ts.snap", "Vitest"),
        ("syrupy", "syrupy"),
        ("syrupy/test_list.ambr", "syrupy"),
    ] {
        let refusal = snapshot(path).exits(2).says(form);
        refusal.says("`mcp-cost measure`").never_says("log lines");
    }
    for name in ["a", "b"] {
        let text = format!("---\r\nsource: list.rs\r\n---\r\n{}", tool(name, 3));
        folder.write(&format!("each/{name}.snap"), text);
    }
    measure("each --json").lists(&["a", "b"]);
    folder.write(
        "debug.snap",
        "---\nsource: list.rs\n---\n[Tool { name: \"a\" }]",
    );
    measure("debug.snap").exits(2).says("snapshot of insta");
}

#[test]
fn a_field_that_one_branch_of_an_output_no_longer_requires_is_a_breaking_change() {
    let [old, new] = ["old", "new"].map(|name| case(&format!("files/union-output/{name}.json")));
    Folder::new()
        .run(&format!(
            "check --fail-on-breaking --from {new} --baseline {old}"
        ))
        .exits(1)
        .says("`result.unlock_code` is no longer required");
    let compared = Folder::new().run(&format!("diff {old} {new}"));
    assert!(
        !compared.stdout.contains("same meaning"),
        "{}",
        compared.stdout
    );
}

#[test]
fn a_list_in_yaml_counts_as_its_json_does() {
    let folder = Folder::new();
    for list in ["tools.yaml", "clean.json"] {
        let list = case(&format!("files/yaml-list/{list}"));
        folder
            .run(&format!("measure --from {list}"))
            .exits(0)
            .says("40 tokens in 1 tool");
        folder
            .run(&format!("stack {list}"))
            .exits(0)
            .says("40 tokens in 1 server");
    }
    folder
        .write("torn.yaml", "tools: [")
        .run("measure --from torn.yaml")
        .exits(2)
        .says("is not valid YAML");
}

#[test]
fn a_dump_of_mcptools_is_named_as_a_list_and_as_a_baseline() {
    let [dump, server] =
        ["dump", "server"].map(|name| case(&format!("files/mcptools-dump/{name}.json")));
    let folder = Folder::new();
    folder
        .run(&format!("measure --from {dump}"))
        .says("f/mcptools");
    folder
        .run(&format!("check --from {server} --baseline {dump}"))
        .says("f/mcptools");
    folder
        .run(&format!("diff {dump} {server}"))
        .says("f/mcptools");
    folder
        .run(&format!("measure --from {server}"))
        .says("77 tokens")
        .never_says("mcptools");
}

#[test]
fn a_report_says_when_the_sdk_changed_together_with_the_list() {
    let folder = Folder::new();
    let measured = |name: &str, tokens: usize, sdk: &str| {
        let mut measurement = folder
            .write("list.json", list_of(tokens))
            .run("measure --json --from list.json")
            .json();
        measurement["resolved"] = json!({"sdk": {"name": "mcp", "version": sdk}});
        folder.write(name, measurement.to_string());
    };
    measured("old.json", 100, "1.9.4");
    measured("both.json", 120, "1.30.0");
    measured("list-only.json", 120, "1.9.4");
    measured("sdk-only.json", 100, "1.30.0");
    let sentence = "The MCP SDK changed too, from `mcp` `1.9.4` to `1.30.0`.";
    folder.run("diff old.json both.json").says(sentence);
    folder.run("diff old.json list-only.json").never_says("SDK");
    folder.run("diff old.json sdk-only.json").never_says("SDK");

    let project = Project::with_config("from: server.json");
    for file in ["old.json", "sdk-only.json"] {
        project.commit("main", &[("server.json", &folder.read(file))]);
        project.push("main").run().exits(0);
    }
    project.commit("back", &[("server.json", &folder.read("list-only.json"))]);
    let number = project.open("back", "main");
    project.pull_request(number).run();
    has(&project.comment(number), "from `mcp` `1.30.0` to `1.9.4`");
}
