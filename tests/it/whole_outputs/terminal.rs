//! What the commands print in a terminal.

use insta::assert_snapshot;
use serde_json::json;

use super::{earlier_weather, radar, weather, weather_with};
use crate::support::Folder;

fn lists() -> Folder {
    let folder = Folder::new();
    let narrowed = weather_with(|tools| {
        tools[1]["inputSchema"]["required"] = json!(["city", "days"]);
        tools[2]["inputSchema"]["properties"]["kinds"] = json!({"type": "array"});
        tools.push(radar());
    });
    folder
        .write("old.json", earlier_weather().to_string())
        .write("weather.json", weather().to_string())
        .write("narrowed.json", narrowed.to_string())
        .write("radar.json", json!([radar()]).to_string());
    folder
}

fn output_of(line: &str, exit_code: i32) -> String {
    lists().run(line).exits(exit_code).all()
}

#[test]
fn check_without_a_baseline() {
    assert_snapshot!(output_of("check --from weather.json", 0));
}

#[test]
fn check_with_no_change() {
    assert_snapshot!(output_of(
        "check --from weather.json --baseline weather.json",
        0
    ));
}

#[test]
fn check_with_every_kind_of_limit_broken() {
    let limits = "--max-tokens 400 --max-tools 3 --max-tool-tokens 120 --tool-budgets 'get_r*: 90' \
        --fail-on-breaking --fail-on-client --fail-on-lint info --min-grade A";
    let line = format!("check --from narrowed.json --baseline weather.json {limits}");
    assert_snapshot!(output_of(&line, 1));
}

#[test]
fn check_with_accepted_growth() {
    assert_snapshot!(output_of(
        "check --from weather.json --baseline old.json --threshold-percent 5 --accept",
        0
    ));
}

#[test]
fn diff() {
    assert_snapshot!(output_of("diff old.json narrowed.json", 0));
}

#[test]
fn measure() {
    assert_snapshot!(output_of("measure --from weather.json", 0));
}

#[test]
fn profile() {
    assert_snapshot!(output_of("profile --from narrowed.json", 0));
}

#[test]
fn profile_of_one_tool() {
    assert_snapshot!(output_of("profile --from radar.json --tool get_radar", 0));
}

#[test]
fn view() {
    assert_snapshot!(output_of("view --client codex --from radar.json", 0));
}

#[test]
fn explain() {
    assert_snapshot!(output_of("explain", 0) + &output_of("explain root-union", 0));
}

#[test]
fn tighten() {
    let folder = lists();
    let config = "from: weather.json\nmax-tokens: 5k # generous\ntool-budgets:\n  get_*: 900\n";
    let ran = folder.write(".mcp-cost.yml", config).run("tighten");
    assert_snapshot!(ran.exits(0).all() + &folder.read(".mcp-cost.yml"));
}

#[test]
fn a_stack_against_its_baseline() {
    let folder = lists();
    folder
        .run("stack weather.json radar.json old.json --output stack.json")
        .exits(0);
    folder.write("weather.json", folder.read("narrowed.json"));
    let limits = "--fail-on-breaking --fail-on-client --fail-on-lint info --max-tool-tokens 120";
    let line = format!("stack weather.json radar.json --baseline stack.json {limits}");
    assert_snapshot!(folder.run(&line).exits(1).all());
}
