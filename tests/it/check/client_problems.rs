//! What the commands and the comment say of clients. `real_clients.rs` holds the models to the clients.

use serde_json::{Value, json};

use crate::support::project::Project;
use crate::support::servers::script;
use crate::support::{Folder, column, has, lacks, tool};

fn find_bike(has_root_union: bool) -> Value {
    let mut bike = tool("find_bike", 700);
    bike["inputSchema"]["properties"] =
        json!({"dock": {"type": "string"}, "number": {"type": "integer"}});
    if has_root_union {
        bike["inputSchema"]["anyOf"] = json!([{"required": ["dock"]}, {"required": ["number"]}]);
    }
    bike
}

fn published(config: &str, tools: Value) -> Project {
    let project = Project::with_config(&format!("from: tools.json\n{config}"));
    project.commit("main", &[("tools.json", &tools.to_string())]);
    project.push("main").run();
    project
}

fn propose(project: &Project, branch: &str, tools: Value) -> u64 {
    project.commit(branch, &[("tools.json", &tools.to_string())]);
    project.open(branch, "main")
}

#[test]
fn a_new_problem_stands_under_the_verdict_and_fails_only_when_asked() {
    let project = published("fail-on-lint: info", json!([find_bike(false)]));
    let number = propose(&project, "union", json!([find_bike(true)]));
    project.pull_request(number).run().exits(0);
    let comment = project.comment(number);
    let lines: Vec<_> = comment.lines().filter(|line| !line.is_empty()).collect();
    has(
        lines[1],
        "passes, but has 1 breaking change and may break every request",
    );
    has(
        lines[4],
        "Users have reported that every request fails with OpenCode, Anthropic's API and OpenAI's API.",
    );
    has(lines[5], "Codex's default model is not shown");
    assert_eq!(comment.matches("(rule ").count(), 2);

    let gated = || project.pull_request(number).input("fail-on-client", "true");
    gated().run().exits(1).says("fix the problems in clients");
    gated()
        .input("clients", "claude-code, codex")
        .run()
        .exits(0);
    gated().input("ignore", "root-union:find_*").run().exits(0);
}

#[test]
fn a_problem_of_the_baseline_is_only_a_warning_on_a_pull_request() {
    let project = published("fail-on-client: true", json!([find_bike(true)]));
    project.push("main").run().exits(1);
    project.touch("docs");
    project
        .pull_request(project.open("docs", "main"))
        .run()
        .exits(0)
        .says("as before this change");
    let mut dotted = find_bike(false);
    dotted["name"] = "bike.find".into();
    let number = propose(&project, "dotted", json!([find_bike(true), dotted]));
    project
        .pull_request(number)
        .input("accept", "true")
        .run()
        .exits(1)
        .says("`name-characters`");
}

#[test]
fn text_that_is_added_beyond_a_cut_is_news() {
    let project = published("", json!([tool("find", 900)]));
    for (words, is_news) in [(920, true), (890, false)] {
        let number = propose(
            &project,
            &format!("to-{words}"),
            json!([tool("find", words)]),
        );
        project.pull_request(number).run().exits(0);
        assert_eq!(
            project
                .comment(number)
                .contains("Claude Code drops the last"),
            is_news
        );
    }
}

#[test]
fn instructions_that_one_side_does_not_record_change_nothing_for_a_client() {
    let folder = Folder::new();
    let tools = json!([tool("find", 100)]);
    for (name, instructions) in [("long", "word ".repeat(900)), ("none", String::new())] {
        let list = json!({"instructions": instructions, "tools": tools});
        folder.write(&format!("{name}.json"), list.to_string());
    }
    folder.write("unknown.json", tools.to_string());
    for (pair, has_changed) in [
        ("unknown.json long.json", false),
        ("long.json unknown.json", false),
        ("none.json long.json", true),
    ] {
        let ran = folder.run(&format!("diff {pair}")).exits(0);
        assert_eq!(ran.stdout.contains("loses some of its text"), has_changed);
        assert_eq!(ran.stdout.contains("With every tool loaded"), has_changed);
    }
}

#[test]
fn growth_that_no_model_is_sent_names_the_other_basis() {
    let mut with_output = tool("find", 100);
    with_output["outputSchema"] = json!({"type": "object", "description": "word ".repeat(50)});
    let folder = Folder::new();
    folder.write("old.json", json!([tool("find", 100)]).to_string());
    for (new, says_so) in [(with_output, true), (tool("find", 150), false)] {
        let ran = folder
            .write("new.json", json!([new]).to_string())
            .run("check --from new.json --baseline old.json --basis wire --threshold-percent 5")
            .exits(1);
        assert_eq!(ran.stdout.contains("Set `basis: model`"), says_so);
    }
}

#[test]
fn a_clients_basis_is_its_figure_with_every_tool_loaded() {
    let mut limited = tool("find", 20);
    limited["inputSchema"]["properties"] =
        json!({"size": {"type": "integer", "default": 5, "maximum": 9}});
    let folder = Folder::new();
    folder.write("list.json", json!([limited]).to_string());
    let profile = folder.run("profile --json --from list.json").json();
    assert_eq!(
        column(&profile["clients"], "evidence"),
        json!([
            "captured", "captured", "captured", "captured", "captured", "captured", "read",
            "reported", "reported", "reported", "reported", "reported"
        ])
    );
    assert_eq!(profile["clients"][6]["loadedTokens"], Value::Null);
    assert_eq!(
        profile["cost"]["fullLoad"]["tokens"],
        profile["clients"][0]["loadedTokens"]
    );
    let report = folder
        .run("check --json --from list.json --basis codex")
        .json();
    assert_eq!(
        report["servers"][0]["totalTokens"],
        profile["clients"][1]["loadedTokens"]
    );

    let view = folder
        .run("view --json --client codex --from list.json")
        .exits(0)
        .json();
    assert_eq!(
        view["tools"][0]["schema"],
        json!({"type": "object", "properties": {"size": {"type": "integer"}}})
    );
    folder
        .run("view --client gemini-cli --name my-srv --from list.json")
        .exits(0)
        .says("mcp_my-srv_find");
    folder.run("view --client vscode --from list.json").exits(2);
}

#[test]
fn a_second_page_is_remembered_in_a_measurement() {
    let folder = Folder::new();
    folder.write(
        "server.sh",
        script(r#"on_list() { if asks cursor; then page b; else page a '"2"'; fi; }"#),
    );
    folder.run("measure --launches 1 -- sh server.sh").exits(0);
    folder
        .run("check --from results/scripted/measurement.json --fail-on-client --clients gemini-cli")
        .exits(1)
        .says("`second-page`");
}

#[test]
fn a_probe_warns_where_a_client_would_cut_the_answer() {
    let answer = json!({"content": [{"type": "text", "text": "word ".repeat(9000)}]});
    let folder = Folder::new();
    folder
        .write(
            "server.sh",
            script(&format!("on_other() {{ reply '{answer}'; }}")),
        )
        .write(
            ".mcp-cost.yml",
            "command: sh server.sh\nlaunches: 1\nprobes: [{tool: a}]",
        );
    folder
        .run("check")
        .exits(0)
        .says("too long for Codex, Gemini CLI, Copilot CLI and VS Code");
    lacks(
        &folder.run("check --clients claude-code").stdout,
        "too long",
    );
}

#[test]
fn a_tool_that_a_client_loses_is_no_saving() {
    let list = |words, key: &str| {
        let mut large = crate::support::tool("large", 400);
        large["inputSchema"] = json!({"type": "object", "properties": {key: {"type": "string"}}});
        json!([crate::support::tool("small", words), large]).to_string()
    };
    let folder = Folder::new();
    folder
        .write("old.json", list(100, "id"))
        .write("new.json", list(200, "an id"));
    let check = "check --from new.json --baseline old.json --basis claude-code";
    folder
        .run(check)
        .exits(1)
        .says("551 → 651 tokens")
        .says("Claude Code no longer sends 1 tool");
}
