//! Lists as other programs save them.

use serde_json::{Value, json};

use crate::support::project::Project;
use crate::support::servers::script;
use crate::support::{Folder, column, read_json, source};

fn case(path: &str) -> String {
    source("tests/fixtures/saved")
        .join(path)
        .display()
        .to_string()
}

/// The two tools of the cases, as their server lists them.
fn listed() -> Value {
    json!([
        read_json(case("snaps/feed_fish.snap")),
        read_json(case("snaps/test_water.snap"))
    ])
}

fn nested(flat: &Value) -> Value {
    let nest = |tool: &Value| {
        let mut function = tool.clone();
        function.as_object_mut().unwrap().shift_remove("type");
        json!({"type": "function", "function": function})
    };
    flat.as_array().unwrap().iter().map(nest).collect()
}

/// A saved answer is never converted, so it is stored as release 1 stored the bare tools.
fn answer(tools: &Value) -> String {
    json!({"jsonrpc": "2.0", "id": 1, "result": {"tools": tools}}).to_string()
}

#[test]
fn each_dialect_is_read_as_the_server_lists_it_and_says_so() {
    let flat = read_json(case("openai-tools/old.json"));
    let folder = Folder::new();
    for (dump, said) in [
        (
            read_json(case("snake-case/old.json")),
            "`input_schema` as `inputSchema`",
        ),
        (nested(&flat), "under `function`"),
        (flat, "`parameters` as `inputSchema`; left out `type`"),
    ] {
        let from_windows = format!("\u{feff}{dump:#}\n").replace('\n', "\r\n");
        folder.write("dump.json", &from_windows);
        let measurement = folder.run("measure --json --from dump.json").json();
        assert_eq!(measurement["rawToolsCapture"], listed());
        assert_eq!(measurement["totalTokens"], 83);
        folder.run("measure --from dump.json").exits(0).says(said);
        folder.run("verify results/dump/measurement.json").exits(0);
        folder.run("stack dump.json").exits(0).says(said);
        assert_eq!(folder.read("dump.json"), from_windows);
    }
}

#[test]
fn a_breaking_change_is_found_in_each_dialect() {
    for dialect in ["snake-case", "openai-tools"] {
        let path = case(dialect);
        Folder::new()
            .run(&format!(
                "check --from '{path}/new.json' --baseline '{path}/old.json' --fail-on-breaking"
            ))
            .exits(1)
            .says("`flakes`")
            .says("The baseline is not in MCP's form");
    }
}

#[test]
fn a_dump_with_a_next_cursor_is_partial() {
    let mut dump = read_json(case("snake-case/old.json"));
    let folder = Folder::new();
    for (cursor, code) in [(json!("2"), 2), (Value::Null, 0)] {
        dump["next_cursor"] = cursor;
        folder
            .write("dump.json", dump.to_string())
            .run("profile --from dump.json")
            .exits(code);
    }
}

#[test]
fn what_a_server_sent_is_never_converted() {
    let tools = json!([{"name": "a", "input_schema": {"type": "object"}}]);
    let folder = Folder::new();
    folder.write("answer.json", answer(&tools)).write(
        "server.sh",
        script(&format!("on_list() {{ reply '{{\"tools\":{tools}}}'; }}")),
    );
    for source in ["-- sh server.sh", "--from answer.json"] {
        let measurement = folder.run(&format!("measure --json {source}")).json();
        assert_eq!(measurement["rawToolsCapture"], tools);
        folder.write("measurement.json", measurement.to_string());
        let again = folder.run("measure --json --from measurement.json").json();
        assert_eq!(again["rawToolsCapture"], tools);
    }
}

#[test]
fn upgrading_shows_no_change_against_a_history_that_was_not_converted() {
    let dump = nested(&read_json(case("openai-tools/old.json")));
    let project = Project::with_config("from: tools.json\nfail-on-breaking: true");
    project.commit("main", &[("tools.json", &answer(&dump))]);
    project.push("main").run().exits(0);
    let id = project.history()[0]["capture"].as_str().unwrap().to_owned();
    let capture =
        crate::support::project::HISTORY.replace("history.jsonl", &format!("captures/{id}.json"));
    let stored = project.published_file(&capture).unwrap();

    project.commit("main", &[("tools.json", &dump.to_string())]);
    project
        .push("main")
        .run()
        .exits(0)
        .gives("total-tokens", "83")
        .gives("diff", "0");
    assert_eq!(project.published_file(&capture).unwrap(), stored);
}

#[test]
fn upgrading_shows_no_change_against_a_file_that_was_not_converted() {
    let dump = nested(&read_json(case("openai-tools/old.json")));
    let folder = Folder::new();
    folder.write("dump.json", answer(&dump));
    folder.run("measure --from dump.json").exits(0);
    let mut stack = folder.run("stack --json dump.json").json();
    stack["servers"][0]
        .as_object_mut()
        .unwrap()
        .shift_remove("capture");
    folder
        .write("stack.json", stack.to_string())
        .write("dump.json", dump.to_string());
    for command in [
        "check --json --from dump.json --baseline results/dump/measurement.json --fail-on-breaking",
        "diff --json results/dump/measurement.json dump.json",
    ] {
        let report = folder.run(command).exits(0).json();
        assert_eq!(report["servers"][0]["toolChanges"], json!([]), "{command}");
    }
    let stack = folder.run("stack --json dump.json --baseline stack.json --fail-on-breaking");
    assert_eq!(stack.exits(0).json()["delta"], 0);
}

#[test]
fn a_padded_dump_is_counted_as_it_is_with_a_warning_on_either_side() {
    let padded = case("null-padded/tools.json");
    let nulls = "has `null` for `title`, `outputSchema`, `icons`, `annotations` and `_meta`";
    let folder = Folder::new();
    folder
        .run(&format!("measure --from '{padded}'"))
        .exits(0)
        .says("125 tokens")
        .says(&format!("The saved list {nulls}"));
    folder.write("live.json", listed().to_string());
    for baseline in [&padded, "results/aquarium/measurement.json"] {
        folder
            .run(&format!("check --from live.json --baseline '{baseline}'"))
            .exits(0)
            .says(&format!("The baseline {nulls}"));
    }
    folder.run("profile --from live.json").never_says("saved");
}

#[test]
fn a_summary_without_schemas_gets_a_warning() {
    let manifest = case("bundle-manifest/manifest.json");
    let catalog = json!([listed()[0], {"name": "a", "arguments": [{"name": "city"}]}]);
    let folder = Folder::new();
    folder
        .run(&format!("check --from '{manifest}'"))
        .says("no input schema for 3 tools");
    folder
        .write("catalog.json", catalog.to_string())
        .run("profile --from catalog.json")
        .says("no input schema for 1 tool");
}

#[test]
fn a_folder_of_tools_is_a_list_in_name_order_and_one_tool_is_a_list_of_one() {
    let folder = Folder::new();
    folder
        .write("snaps/2.snap", listed()[0].to_string())
        .write("snaps/1.json", format!("\u{feff}{:#}\r\n", listed()[1]))
        .write("snaps/README.md", "Snapshots.")
        .write("snaps/._1.json", "\0");
    folder
        .run("measure --json --from snaps")
        .lists(&["feed_fish", "test_water"]);
    folder.run("stack snaps").exits(0).says("83 tokens");
    folder
        .run("measure --json --from snaps/2.snap")
        .lists(&["feed_fish"]);
    folder
        .write("snaps/package.json", r#"{"name":"package"}"#)
        .run("profile --from snaps")
        .exits(2)
        .says("`snaps/package.json` is not one tool");
    folder
        .write("empty/README.md", "")
        .run("profile --from empty")
        .exits(2)
        .says("is a folder without");
}

#[test]
fn moving_a_description_into_the_non_null_branch_keeps_the_grade() {
    let grades: Value = ["old", "new"]
        .iter()
        .map(|side| {
            let path = case(&format!("description-in-branch/{side}.json"));
            let profile = Folder::new().run(&format!("profile --json --from '{path}'"));
            profile.json()["hygiene"].clone()
        })
        .collect();
    assert_eq!(column(&grades, "grade"), json!(["A", "A"]));
}
