//! A report says each thing once, and only what a reviewer needs.

use serde_json::{Value, json};

use crate::support::project::Project;
use crate::support::{Folder, Ran, has, lacks, tool};

fn compared(command: &str, old: Value, new: Value) -> Ran {
    Folder::new()
        .write("old.json", old.to_string())
        .write("new.json", new.to_string())
        .run(&format!("{command} --format markdown"))
}

fn diff(old: Value, new: Value) -> Ran {
    compared("diff old.json new.json", old, new).exits(0)
}

fn described(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

#[test]
fn two_edits_of_one_place_can_be_told_apart() {
    let notes = [
        ("a", "Slow on big files."),
        ("b", "Slow on big files."),
        ("c", "Needs a login first of all."),
        ("d", "Needs a login first of all."),
    ];
    let old = notes.map(|(name, note)| described(name, &format!("Reads {name}. {note}")));
    let new = notes.map(|(name, _)| described(name, &format!("Reads {name}.")));
    diff(json!(old), json!(new))
        .says("| `a` and `b` | Description loses `Slow")
        .says("| `c` and `d` | Description loses `Needs");
}

#[test]
fn a_change_of_whitespace_is_one_line_and_its_price_is_the_total() {
    let indented = json!([described(
        "a",
        "\n    Get the thing.\n\n    Parameters:\n    - a: first\n    - b: second\n    - c: third\n    "
    )]);
    let clean = json!([described(
        "a",
        "Get the thing.\n\nParameters:\n- a: first\n- b: second\n- c: third"
    )]);
    diff(indented.clone(), clean)
        .says("Whitespace changed in the text of `a`")
        .never_says("New and edited text")
        .never_says("Changed tools");
    let profile = Folder::new()
        .write("list.json", indented.to_string())
        .run("profile --json --from list.json")
        .json();
    assert_eq!(
        [
            &profile["suggestions"][0]["savedTokens"],
            &profile["savings"][0]["savedTokens"],
            &profile["safeSavedTokens"]
        ],
        [9; 3]
    );
}

#[test]
fn trimming_every_output_description_is_one_cause() {
    let list = |field: Value| {
        let tool = |number: usize| {
            let fields: serde_json::Map<_, _> = (0..number * 30 + 1)
                .map(|index| (format!("f{number}_{index}"), field.clone()))
                .collect();
            json!({"name": format!("tool_{number}"), "inputSchema": {"type": "object"}, "outputSchema": {"type": "object", "properties": fields}})
        };
        (0..5).map(tool).collect::<Value>()
    };
    let comment = compared(
        "diff old.json new.json --basis wire",
        list(json!({"type": "string", "description": "A field"})),
        list(json!({"type": "string"})),
    )
    .stdout;
    has(
        &comment,
        "| Descriptions of output fields removed from `tool_0`, ",
    );
    assert!(comment.len() < 1500, "{comment}");
}

#[test]
fn the_largest_safe_cut_comes_first() {
    let colour = json!({"type": "string", "description": vec!["colour"; 40].join(" ")});
    let schema = json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "properties": {"colour": colour}});
    let tools: Value = (0..60).map(|number| json!({"name": format!("tool_{number}"), "description": "Does a thing.", "inputSchema": schema})).collect();
    compared("check --from new.json --max-tokens 3000", json!([]), tools).exits(1).says("or are over budget</summary>\n\n- 1,020 tokens by `redundant-schema-keyword` (safe), in 60 tools");
}

#[test]
fn advice_is_about_what_the_change_touched() {
    let list = |description: &str| json!([{"name": "a", "description": description, "inputSchema": {"type": "object", "properties": {"kind": {"enum": (0..200).collect::<Value>()}}}}]);
    compared(
        "check --from new.json --baseline old.json",
        list("Finds."),
        list("Finds all notes."),
    )
    .exits(0)
    .never_says("large-enum");
    compared(
        "check --from new.json --baseline old.json",
        json!([tool("b", 9000)]),
        json!([tool("b", 9000), list("Finds.")[0]]),
    )
    .says("large-enum");
}

#[test]
fn the_heading_and_the_totals_agree_when_the_instructions_move() {
    let list = |tokens, words| json!({"tools": [tool("find", tokens)], "instructions": vec!["word"; words].join(" ")});
    diff(list(83, 500), list(91, 200))
        .says("shrank by 292 tokens")
        .says("600 → **308** tokens that a model is sent");
}

#[test]
fn a_name_that_a_client_rewrites_is_news_only_once() {
    let names = |names: &[&str]| names.iter().map(|name| tool(name, 5)).collect::<Value>();
    diff(names(&["find"]), names(&["find", "add.note"])).says("name-characters");
    diff(names(&["find"]), names(&["find", "add-note"])).never_says("name-characters");
    compared(
        "diff old.json new.json --clients claude-code",
        names(&["find.note"]),
        names(&["find.note", "add.note"]),
    )
    .exits(0)
    .never_says("name-characters");
    compared("check --from new.json", json!([]), names(&["find-note"]))
        .never_says("name-characters");
}

#[test]
fn growth_in_small_steps_is_added_up() {
    let project = Project::published("");
    let first = project.propose("first", 1040);
    project.pull_request(first).run().exits(0);
    lacks(&project.comment(first), "30 days");
    project.resize("main", 1040);
    project.push("main").run().exits(0);
    let second = project.propose("second", 1080);
    project.pull_request(second).run().exits(0);
    has(
        &project.comment(second),
        "With this change, it has grown by 80 tokens (+8.0%) in the last 30 days.",
    );
}

#[test]
fn a_breaking_change_that_passes_names_the_setting_that_would_fail_it() {
    let check = |flags: &str| {
        let command = format!("check --from new.json --baseline old.json {flags}");
        compared(
            &command,
            json!([tool("a", 900), tool("b", 5)]),
            json!([tool("a", 900)]),
        )
    };
    let hint = "since `fail-on-breaking` is off";
    check("").exits(0).says("removes 1 tool").says(hint);
    check("--fail-on-breaking").exits(1).never_says(hint);
    check("--fail-on-breaking --accept")
        .exits(0)
        .never_says(hint);
}

#[test]
fn safe_cuts_in_untouched_tools_are_offered_when_they_would_cover_the_growth() {
    let schema =
        json!({"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object"});
    let wasteful = json!({"name": "old", "description": "Does a thing.", "inputSchema": schema});
    let check = |first: &Value, tokens| {
        compared(
            "check --from new.json --baseline old.json --threshold-absolute 10",
            json!([wasteful, tool("find", 900)]),
            json!([first, tool("find", tokens)]),
        )
    };
    check(&wasteful, 927)
        .exits(1)
        .says("drop the keywords that state a default in `old` (-17)");
    check(&described("old", "Does a thing."), 927).exits(0);
    check(&wasteful, 928).exits(1).says("cut 18 tokens");
}
