//! `stack`, from measurements and from each client's config.

use serde_json::{Value, json};

use crate::support::http::Server;
use crate::support::project::{LABEL, Project};
use crate::support::servers::{respond, script};
use crate::support::{Folder, Runs, column, has, lacks, list_of, source, tool};

/// Its tools are named by its arguments and by `TOOL`.
fn server() -> String {
    script(
        r#"names="$* $TOOL"; on_list() { reply "{\"tools\":[$(for name in $names; do tool "$name"; echo; done | paste -sd, -)]}"; }"#,
    )
}

fn tools(stack: &Value) -> Vec<String> {
    let mut tools: Vec<_> = stack["heaviestTools"]
        .as_array()
        .unwrap()
        .iter()
        .map(|tool| format!("{}/{}", tool["server"], tool["name"]).replace('"', ""))
        .collect();
    tools.sort();
    tools
}

#[test]
fn totals_measurements_and_gates_on_a_budget_and_on_growth() {
    let folder = Folder::new();
    folder
        .write("a.json", list_of(3000))
        .write("b.json", list_of(1000))
        .run("measure --from a.json")
        .exits(0);
    folder.write(
        ".mcp-cost.yml",
        "max-tokens: 1 # about this repository's own server",
    );
    let both = "stack results/a/measurement.json b.json";
    insta::assert_snapshot!(
        folder
            .run(&format!("{both} --output base.json --max-tokens 4k"))
            .exits(0)
            .stdout
    );
    folder
        .run(&format!("{both} --max-tokens 3999"))
        .exits(1)
        .says("cut 1 token or raise `max-tokens` to 4,000");
    folder
        .write("b.json", list_of(1201))
        .run(&format!("{both} --baseline base.json"))
        .exits(1)
        .says("grew by 201 tokens (+5.0%)");
    folder
        .run(&format!("{both} --baseline base.json --accept"))
        .exits(0);
    let smaller = folder
        .run("stack --json b.json --baseline base.json")
        .exits(0)
        .json();
    assert_eq!(
        json!([smaller["delta"], smaller["removedServers"]]),
        json!([-2799, ["a"]])
    );
    folder
        .run("stack b.json --baseline a.json")
        .exits(3)
        .says("is not a stack report");
    folder
        .write("other.json", "{}")
        .run("stack other.json")
        .exits(2)
        .says("`mcpServers`");
}

#[test]
fn a_server_that_fails_makes_the_total_a_floor_and_is_never_a_saving() {
    let folder = Folder::new();
    let config = |second: &str| {
        json!({"mcpServers": {"one": {"command": "sh", "args": ["server.sh", "a"]}, "two": {"command": second}}}).to_string()
    };
    folder
        .write("server.sh", server())
        .write(".mcp.json", config("sh server.sh b"))
        .run("stack .mcp.json --output base.json")
        .exits(0);
    let stack = folder
        .write(".mcp.json", config("false"))
        .run("stack --json .mcp.json --baseline base.json --fail=false --output floor.json")
        .exits(3)
        .json();
    assert_eq!(
        json!([
            stack["totalTokens"],
            stack["isFloor"],
            stack["delta"],
            column(&stack["servers"], "status")
        ]),
        json!([16, true, null, ["measured", "startup-failure"]])
    );
    folder.run("stack .mcp.json").says("At least 19 tokens");
    folder
        .run("stack .mcp.json --baseline floor.json")
        .exits(3)
        .says("could not be measured. Save it again");
}

#[test]
fn discovers_each_client_with_its_variables_and_its_disabled_servers() {
    let folder = Folder::new();
    let remote = Server::start(respond);
    let here = dunce::canonicalize(folder.path("")).unwrap();
    let local = |arguments: &[&str]| json!({"command": "sh", "args": ([&["server.sh"], arguments].concat())});
    let applications = if cfg!(target_os = "macos") {
        "home/Library/Application Support"
    } else {
        "home/.config"
    };
    folder
        .write("server.sh", server())
        .write("sub/.env", "TOOL=from_file\n");
    folder.write(
        &format!("{applications}/Claude/claude_desktop_config.json"),
        format!("\u{feff}{}", json!({"mcpServers": {"desk": local(&["t"])}})),
    );
    let project = json!({"mcpServers": {"local": local(&["t"])}, "disabledMcpServers": ["off"], "enabledMcpjsonServers": ["shared"]});
    folder.write("home/.claude.json", json!({"mcpServers": {"off": local(&["t"]), "shared": local(&["users"])}, "projects": {here.to_str().unwrap(): project}}).to_string());
    folder.write(
        ".mcp.json",
        json!({"mcpServers": {"shared": local(&["${NAME}", "${UNSET:-fallback}"])}}).to_string(),
    );
    folder.write("home/.cursor/mcp.json", json!({"mcpServers": {"web": {"url": remote.url, "headers": {"Authorization": "Bearer ${env:TOKEN}"}}}}).to_string());
    let vs_code = r#"{
        // Comments and trailing commas are allowed here.
        "inputs": [{"id": "key", "type": "promptString"}, {"id": "mode", "default": "quick"}],
        "servers": {
            "filed": {"type": "stdio", "command": "sh", "args": ["${workspaceFolder}/server.sh", "${input:mode}"], "cwd": "sub", "envFile": "${workspaceFolder}/sub/.env"},
            "asked": {"command": "sh", "args": ["server.sh"], "env": {"TOOL": "${input:key}"},},
        },
    }"#;
    let mut trimmed = local(&["kept", "hidden"]);
    trimmed["disabledTools"] = json!(["hidden"]);
    let windsurf = json!({"mcpServers": {"web": {"serverUrl": remote.url}, "off": {"command": "false", "disabled": true}, "trimmed": trimmed}});
    folder
        .write(&format!("{applications}/Code/User/mcp.json"), vs_code)
        .write(
            "home/.codeium/windsurf/mcp_config.json",
            windsurf.to_string(),
        );

    let discover = || {
        folder
            .mcp_cost("stack --discover --json")
            .env("NAME", "named")
            .env("TOKEN", "remote-secret")
            .ran()
    };
    let found = discover()
        .exits(0)
        .never_says("remote-secret")
        .says("`asked` was given `dummy`")
        .json();
    assert_eq!(
        column(&found["clients"], "name"),
        json!([
            "Claude Desktop",
            "Claude Code",
            "Cursor",
            "VS Code",
            "Windsurf"
        ])
    );
    let expected = json!([
        ["desk/t"],
        ["local/t", "shared/fallback", "shared/named"],
        ["web/a"],
        ["asked/dummy", "filed/from_file", "filed/quick"],
        ["trimmed/kept", "web/a"]
    ]);
    assert_eq!(
        found["clients"]
            .as_array()
            .unwrap()
            .iter()
            .map(tools)
            .collect::<Value>(),
        expected
    );
    assert_eq!(
        column(&found["clients"], "disabledServers"),
        json!([[], ["off"], [], [], ["off"]])
    );
    assert_eq!(
        remote.requests()[0].header("authorization"),
        "Bearer remote-secret"
    );

    folder
        .run("stack home/.cursor/mcp.json")
        .exits(3)
        .says("`${env:TOKEN}`, which has no value here");
    folder.write("home/.cursor/mcp.json", "{broken");
    assert_eq!(
        column(&discover().exits(3).json()["clients"], "verdict"),
        json!(["pass", "pass", "error", "pass", "pass"])
    );
    Folder::new()
        .run("stack --discover")
        .exits(2)
        .says("No servers were found");
}

#[test]
fn the_action_gates_a_repositorys_own_config() {
    let config = |names: &[&str]| {
        json!({"mcpServers": names.iter().map(|name| (*name, json!({"command": format!("sh server.sh {name}")}))).collect::<Value>()}).to_string()
    };
    let project = Project::with_config("stack: .mcp.json\nmax-tokens: 40\nthreshold-percent: 5");
    project.commit(
        "main",
        &[
            ("server.sh", &server()),
            (".mcp.json", &config(&["a"])),
            ("big.json", &json!([tool("big", 50)]).to_string()),
        ],
    );
    let first = project
        .push("main")
        .input("output", "stack.json")
        .run()
        .exits(0)
        .gives("total-tokens", "16")
        .gives("published", "false");
    project.commit(
        "main",
        &[("stack.json", &first.workspace.read("stack.json"))],
    );
    project.commit("more", &[(".mcp.json", &config(&["a", "b"]))]);
    let number = project.open("more", "main");
    let job = project.pull_request(number).input("baseline", "stack.json");
    job.run().exits(1).gives("diff", "19");
    has(&project.comment(number), "❌ `.mcp.json` grew by 19 tokens");
    project.label(number, LABEL);
    job.run().exits(0);
    job.input("stack", ".mcp.json\nbig.json")
        .run()
        .exits(1)
        .says("`max-tokens` allows 40");
}

#[test]
fn totals_are_added_up_and_other_limits_name_their_server() {
    let folder = Folder::new();
    folder
        .write("a.json", json!([tool("find", 100)]).to_string())
        .write(
            "b.json",
            json!([tool("find", 10), {"name": "odd"}]).to_string(),
        );
    let limits = "--max-tools 2 --max-tool-tokens 50 --tool-budgets odd:19 --fail-on-lint error";
    let stack = folder
        .run(&format!("stack --json a.json b.json {limits}"))
        .exits(1)
        .json();
    assert_eq!(
        column(&stack["violations"], "rule"),
        json!(["max-tools", "max-tool-tokens", "fail-on-lint"])
    );
    assert_eq!(
        column(&stack["violations"], "server"),
        json!([null, "a", "b"])
    );
    assert_eq!(stack["warnings"], json!([]));
    insta::assert_snapshot!(folder.run(&format!("stack a.json b.json {limits}")).stdout);
}

#[test]
fn a_server_needs_tools_only_if_it_had_some_or_offers_nothing_else() {
    let folder = Folder::new();
    let config = json!({"mcpServers": {"one": {"command": "sh server.sh"}}});
    let prompts =
        r#"capabilities='{"prompts":{}}'; on_other() { reply '{"prompts":[{"name":"p"}]}'; }"#;
    let no_tools = "on_list() { refuse -32601 'Method not found'; }";
    folder
        .write(".mcp.json", config.to_string())
        .write("server.sh", script(prompts));
    folder.run("stack .mcp.json --output had.json").exits(0);
    folder.write("server.sh", script(&format!("{prompts}; {no_tools}")));
    folder.run("stack .mcp.json --output never.json").exits(0);
    folder.run("stack .mcp.json --baseline never.json").exits(0);
    folder
        .run("stack .mcp.json --baseline had.json")
        .exits(1)
        .says("why the server `one` lists no tools")
        .says("1 of 1 tool is gone");

    let all_off =
        json!({"mcpServers": {"one": {"command": "sh server.sh", "disabledTools": ["a"]}}});
    folder
        .write(".mcp.json", all_off.to_string())
        .write("server.sh", script(""));
    let stack = folder
        .run("stack --json .mcp.json --baseline had.json")
        .exits(0)
        .json();
    assert_eq!(stack["servers"][0]["instructionTokens"], 3);
}

#[test]
fn a_report_of_release_1_serves_as_a_baseline() {
    let folder = Folder::new();
    let copy = |from: &str, to: &str| folder.write(to, std::fs::read(source(from)).unwrap());
    copy("tests/fixtures/v1/stack.json", "stack.json");
    copy("examples/weather/tools.json", "tools.json");
    copy("tests/fixtures/v1/capture.json", "baseline.json");
    let run = |flags: &str| {
        folder.run(&format!(
            "stack --json tools.json baseline.json --baseline stack.json --threshold-percent 5 {flags}"
        ))
    };
    let same = run("--fail-on-breaking --basis wire")
        .exits(0)
        .says("instructions of `baseline`, so they are left out")
        .json();
    assert_eq!(
        json!([same["baselineTokens"], same["delta"]]),
        json!([623, 0])
    );

    copy("examples/weather/tools.json", "baseline.json");
    assert_eq!(run("--basis wire").exits(1).json()["delta"], 47);
    let in_model_view = run("").exits(1).says("judged on the `wire` view").json();
    assert_eq!(
        json!([in_model_view["baselineTokens"], in_model_view["delta"]]),
        json!([null, 47])
    );
    run("--fail-on-breaking --accept")
        .exits(3)
        .says("`fail-on-breaking` cannot be judged");
}

#[test]
fn a_list_that_holds_a_secret_is_masked_and_compared_by_its_figures() {
    let folder = Folder::new();
    let config = |tools: &str| {
        let entry =
            json!({"command": format!("sh server.sh {tools}"), "env": {"DB_PASSWORD": "hunter2"}});
        json!({"mcpServers": {"db": entry}}).to_string()
    };
    folder
        .write("server.sh", server())
        .write(".mcp.json", config("as_hunter2"));
    folder
        .run("stack .mcp.json --basis model --output base.json")
        .exits(0)
        .says("as_***");
    lacks(&folder.read("base.json"), "hunter2");
    folder.write(".mcp.json", config("as_hunter2 b"));
    folder
        .run("stack .mcp.json --threshold-percent 5 --baseline base.json")
        .exits(1)
        .never_says("hunter2")
        .never_says("`wire`");
}

#[test]
fn a_setting_that_cannot_apply_is_refused_with_the_reason() {
    let folder = Folder::new();
    folder.write("a.json", list_of(100));
    folder
        .run("stack a.json --baseline-command true")
        .exits(2)
        .says("because it starts one server");
    folder.write(".mcp-cost.yml", "stack: a.json\nprobes:\n  - tool: find");
    folder
        .run("stack")
        .exits(2)
        .says("`probes` cannot apply to a stack");
    folder.write(".mcp-cost.yml", "stack: a.json\nenv: {A: b}");
    folder
        .run("stack")
        .exits(0)
        .says("`env` is not used for a stack");
}

/// A project whose stack is `a.json`, and whose branch `grow` doubles it.
pub fn project_with_a_grown_stack() -> Project {
    let project = Project::with_config("stack: a.json");
    project.commit("main", &[("a.json", &list_of(100))]);
    let saved = project
        .push("main")
        .input("output", "stack.json")
        .run()
        .exits(0);
    let config = "stack: a.json\nbaseline: stack.json\nthreshold-percent: 5";
    project.commit(
        "main",
        &[
            ("stack.json", &saved.workspace.read("stack.json")),
            (".mcp-cost.yml", config),
        ],
    );
    project.commit("grow", &[("a.json", &list_of(200))]);
    project
}

#[test]
fn a_merge_queue_judges_budgets_and_claims_no_acceptance() {
    let project = project_with_a_grown_stack();
    let payload = json!({"merge_group": {"base_ref": "refs/heads/main"}});
    let queued = project.event(
        "merge_group",
        "refs/heads/gh-readonly-queue/main/pr-1",
        "grow",
        payload,
    );
    let job = queued
        .run()
        .exits(0)
        .gives("diff", "100")
        .gives("tool-changes-count", "1");
    lacks(&job.summary, "Accepted");
    assert_eq!(
        job.workspace.json(&job.outputs["report"])["acceptedBy"],
        json!(null)
    );
    queued.input("max-tool-tokens", "150").run().exits(1);
}
