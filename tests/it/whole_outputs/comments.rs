//! The comment on a pull request, for the common stories.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{earlier_weather, radar, weather, weather_with};
use crate::support::project::{LABEL, Merge, Project};
use crate::support::{has, list_of, servers, source};

fn published(config: &str, tools: &Value) -> Project {
    let project = Project::with_config(config);
    project.commit("main", &[("tools.json", &tools.to_string())]);
    project.push("main").run();
    project
}

fn proposed(project: &Project, files: &[(&str, &str)]) -> u64 {
    project.commit("change", files);
    project.open("change", "main")
}

fn comment_on(project: &Project, number: u64, exit_code: i32) -> String {
    project.pull_request(number).run().exits(exit_code);
    project.comment(number)
}

/// The comment on a pull request that takes the list from `before` to `after`.
fn comment(limits: &str, before: &Value, after: &Value, exit_code: i32) -> String {
    let project = published(&format!("from: tools.json\n{limits}"), before);
    let number = proposed(&project, &[("tools.json", &after.to_string())]);
    comment_on(&project, number, exit_code)
}

#[test]
fn growth_and_a_tool_over_budget() {
    let comment = comment(
        "max-tool-tokens: 120\nthreshold-percent: 5",
        &earlier_weather(),
        &weather(),
        1,
    );
    assert_snapshot!("growth_and_a_tool_over_budget", comment);
}

#[test]
fn the_readme_shows_the_start_of_a_real_comment() {
    let config = "{from: tools.json, tasks: tasks.yml, threshold-percent: 20}";
    let project = Project::with_config(config);
    let tasks = "
- {ask: 'Is there a flood warning for Lyon?', tool: list_alerts}
- {ask: 'What is the forecast for Lyon tomorrow?', tool: get_forecast}";
    let before = weather().to_string();
    project.commit("main", &[("tools.json", &before), ("tasks.yml", tasks)]);
    project.push("main").run();
    let after = weather_with(|tools| {
        tools[2]["description"] = "Lists alerts.".into();
        tools[0]["inputSchema"]["properties"]["country"] =
            json!({"type": "string", "description": "An ISO code."});
        tools[0]["inputSchema"]["required"] = json!(["city", "country"]);
        tools.push(radar());
    });
    let number = proposed(&project, &[("tools.json", &after.to_string())]);
    let comment = comment_on(&project, number, 1);

    let readme = std::fs::read_to_string(source("README.md")).unwrap();
    let quoted = readme.lines().filter_map(|line| line.strip_prefix('>'));
    let sample: Vec<_> = quoted.map(str::trim_start).collect();
    assert!(sample.len() > 10);
    has(&comment, &sample.join("\n"));
}

#[test]
fn small_growth() {
    let longer = weather_with(|tools| {
        tools[2]["description"] = "Lists the official storm, flood, fire and heat warnings in force for a region, the gravest first.".into();
    });
    assert_snapshot!(comment("", &weather(), &longer, 0));
}

#[test]
fn a_tiny_saving_is_not_shown_as_growth() {
    let list = |tokens| serde_json::from_str(&list_of(tokens)).unwrap();
    has(
        &comment("", &list(30_000), &list(29_999), 0),
        "shrank by 1 token (under 0.01%)",
    );
}

#[test]
fn a_saving_that_leaves_slack() {
    let before = weather_with(|tools| tools.push(radar()));
    assert_snapshot!(comment("max-tokens: 480", &before, &weather(), 0));
}

#[test]
fn a_new_tool_that_safe_cuts_would_shrink() {
    let after = weather_with(|tools| tools.push(radar()));
    assert_snapshot!(comment("max-tokens: 430", &weather(), &after, 1));
}

#[test]
fn breaking_changes() {
    let after = weather_with(|tools| {
        tools[1]["inputSchema"]["properties"]["days"]["maximum"] = 7.into();
        tools[0]["name"] = "get_current_conditions".into();
    });
    assert_snapshot!(comment("fail-on-breaking: true", &weather(), &after, 1));
}

#[test]
fn a_client_problem() {
    let after = weather_with(|tools| {
        tools[2]["inputSchema"]["properties"]["kinds"] = json!({"type": "array"});
    });
    assert_snapshot!(comment("fail-on-client: true", &weather(), &after, 1));
}

#[test]
fn a_list_that_looks_damaged() {
    let after = weather_with(|tools| {
        for tool in tools {
            tool["description"] = "".into();
            tool["inputSchema"] = json!({"type": "object", "properties": {}});
        }
    });
    assert_snapshot!(comment("", &weather(), &after, 1));
}

#[test]
fn a_budget_that_was_broken_already() {
    let after = weather_with(|tools| tools[2]["description"] = "Lists warnings in force.".into());
    assert_snapshot!(comment("max-tool-tokens: 120", &weather(), &after, 0));
}

#[test]
fn only_reporting_in_a_clients_view() {
    let limits = "fail: false\nbasis: claude-code\nthreshold-percent: 5";
    assert_snapshot!(comment(limits, &earlier_weather(), &weather(), 0));
}

#[test]
fn growth_that_the_label_accepts() {
    let project = published("from: tools.json\nthreshold-percent: 5", &earlier_weather());
    let number = proposed(&project, &[("tools.json", &weather().to_string())]);
    project.label(number, LABEL);
    assert_snapshot!(comment_on(&project, number, 0));

    project.merge(number, Merge::Squash);
    let merged = project.push("main").run().exits(0);
    assert_snapshot!("the_summary_after_the_merge", merged.summary);
}

#[test]
fn a_raised_limit() {
    let project = published("from: tools.json\nmax-tokens: 400", &weather());
    let config = "from: tools.json\nmax-tokens: 4000\nthreshold-percent: off";
    let number = proposed(&project, &[(".mcp-cost.yml", config)]);
    assert_snapshot!(comment_on(&project, number, 0));
}

#[test]
fn the_first_measurement() {
    let project = Project::with_config("from: tools.json");
    let number = proposed(&project, &[("tools.json", &weather().to_string())]);
    assert_snapshot!(comment_on(&project, number, 0));

    project.merge(number, Merge::Commit);
    let merged = project.push("main").run().exits(0);
    assert_snapshot!("the_summary_of_the_first_badge", merged.summary);
}

#[test]
fn a_server_that_crashes() {
    let project = Project::with_config("command: sh server.sh");
    project.commit("main", &[("server.sh", &servers::script(""))]);
    project.push("main").run().exits(0);
    let crash = "echo 'Cannot find module ./stations' >&2; exit 1";
    let number = proposed(&project, &[("server.sh", crash)]);
    assert_snapshot!(comment_on(&project, number, 3));
}

#[test]
fn two_servers() {
    let config = "threshold-percent: 5\nservers:\n- {name: full, from: tools.json}\n- {name: radar, from: radar.json}";
    let project = Project::with_config(config);
    project.commit(
        "main",
        &[
            ("tools.json", &earlier_weather().to_string()),
            ("radar.json", &json!([radar()]).to_string()),
        ],
    );
    project.push("main").run().exits(0);
    let number = proposed(&project, &[("tools.json", &weather().to_string())]);
    assert_snapshot!(comment_on(&project, number, 1));
}

#[test]
fn a_stack_that_grew() {
    let project = crate::stack::totals::project_with_a_grown_stack();
    let number = project.open("grow", "main");
    assert_snapshot!(comment_on(&project, number, 1));
}
