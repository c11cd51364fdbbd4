//! Breaking changes, as the gate and its report show them.

use serde_json::json;

use crate::support::project::Project;
use crate::support::servers::script;
use crate::support::{Folder, has};

#[test]
fn a_narrowing_fails_with_its_call_unless_its_tool_is_exempt() {
    let list = |most: i64| json!([{"name": "beta_birds", "inputSchema": {"type": "object", "properties": {"count": {"type": "integer", "maximum": most}}}}]);
    let folder = Folder::new();
    folder
        .write("old.json", list(500).to_string())
        .write("new.json", list(50).to_string());
    let check = |flags: &str| {
        folder.run(&format!(
            "check --from new.json --baseline old.json --fail-on-breaking {flags}"
        ))
    };
    check("--format markdown")
        .exits(1)
        .says(r#"parameter `count` must now be at most 50. The schema now refuses this call: `{"count":51}`"#);
    let masking = "--json --env TOKEN=a-long-secret";
    assert_eq!(
        check(masking).json()["servers"][0]["breaking"][0]["example"],
        json!({"count": 51})
    );
    check("--ignore breaking:beta_*")
        .exits(0)
        .never_says("breaking change");
    check("--ignore breaking:alpha_*").exits(1);
}

#[test]
fn a_prompt_list_that_shrinks_is_news_but_does_not_fail() {
    let server = |prompts: &str| {
        script(&format!(
            r#"capabilities='{{"tools":{{}},"prompts":{{}}}}'; on_other() {{ {prompts}; }}"#
        ))
    };
    let project =
        Project::with_config("command: sh server.sh\nlaunches: 1\nfail-on-breaking: true");
    project.commit(
        "main",
        &[(
            "server.sh",
            &server(r#"reply '{"prompts":[{"name":"a"},{"name":"b"}]}'"#),
        )],
    );
    project.push("main").run().exits(0);
    project.commit(
        "fewer",
        &[(
            "server.sh",
            &server(r#"reply '{"prompts":[{"name":"a"}]}'"#),
        )],
    );
    let number = project.open("fewer", "main");
    project.pull_request(number).run().exits(0);
    has(
        &project.comment(number),
        "The list of prompts went from 2 to 1 entry, and from 11 to 7 tokens.",
    );

    project.commit("fewer", &[("server.sh", &server("refuse -32603 down"))]);
    project
        .pull_request(number)
        .run()
        .exits(0)
        .ran
        .never_says("shrank");
}

#[test]
fn a_comparison_that_a_limit_stopped_fails_the_gate_that_asks_for_it() {
    let list = |most: i64| {
        let choices = vec![json!({"anyOf": [{"maximum": most}, {"minimum": 20}]}); 40];
        let schema = json!({"type": "object", "properties": {"p": {"allOf": choices}}});
        json!([{"name": "find", "inputSchema": schema}]).to_string()
    };
    let folder = Folder::new();
    folder.write("old.json", list(9)).write("new.json", list(5));
    let check = |flags| {
        folder.run(&format!(
            "check --from new.json --baseline old.json {flags}"
        ))
    };
    check("").exits(0).says("too complex to compare in full");
    check("--fail-on-breaking")
        .exits(1)
        .says("so it counts as breaking");
    check("--fail-on-breaking --accept").exits(0);
    check("--fail-on-breaking --ignore breaking:find").exits(0);
}
