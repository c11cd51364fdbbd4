//! Tasks: whether the clients' searches still find each tool.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::init::layouts::{CONFIG, repository, serving};
use crate::support::project::{LABEL, Merge, Project};
use crate::support::{Folder, Runs, column, has, lacks, prepared, read_json};

const TASKS: &str = "
- ask: Will it rain in Lyon tomorrow?
  tool: get_forecast
- ask: Are there flood warnings?
  tool: list_alerts
";
const FORECAST: &str = "Predicts rain and sun for tomorrow.";
const ALERTS: &str = "Lists flood warnings, as after heavy rain.";

fn list(forecast: &str, alerts: &str, radar: &str) -> String {
    let tool = |name, description| json!({"name": name, "description": description, "inputSchema": {"type": "object"}});
    json!([
        tool("get_forecast", forecast),
        tool("list_alerts", alerts),
        tool("get_radar", radar)
    ])
    .to_string()
}

fn whole() -> String {
    list(FORECAST, ALERTS, "Draws clouds.")
}

fn cut() -> String {
    list("Predicts.", ALERTS, "Draws.")
}

fn folder() -> Folder {
    let folder = Folder::new();
    folder
        .write("old.json", whole())
        .write("new.json", cut())
        .write("tasks.yml", TASKS);
    folder
}

fn project(settings: &str) -> Project {
    let project = Project::with_config(&format!("from: tools.json\ntasks: tasks.yml\n{settings}"));
    project.commit("main", &[("tools.json", &whole()), ("tasks.yml", TASKS)]);
    project.push("main").run().exits(0);
    project
}

fn propose(project: &Project, branch: &str, tools: &str) -> u64 {
    project.commit(branch, &[("tools.json", tools)]);
    project.open(branch, "main")
}

#[test]
fn a_lost_task_takes_the_green_tick_away_and_others_get_one_line() {
    let project = project("");
    let number = propose(&project, "cut", &cut());
    project
        .pull_request(number)
        .run()
        .exits(0)
        .says("::warning title=Context cost of weather::A task lost its tool");
    assert_snapshot!(project.comment(number));

    let number = propose(&project, "harmless", &list(FORECAST, ALERTS, "Draws."));
    project.pull_request(number).run().exits(0);
    let comment = project.comment(number);
    has(&comment, "✅");
    assert_eq!(
        comment.lines().filter(|line| line.contains("task")).count(),
        1,
        "{comment}"
    );
    folder()
        .run("diff new.json old.json --tasks tasks.yml")
        .exits(0)
        .says("Newly found: `Will it rain");
}

#[test]
fn fail_on_task_fails_until_the_label_accepts_that_pull_request() {
    let project = project("fail-on-task: true");
    let number = propose(&project, "cut", &cut());
    project.pull_request(number).run().exits(1);
    has(&project.comment(number), "bring back the words");
    project.label(number, LABEL);
    project.pull_request(number).run().exits(0);
    project.merge(number, Merge::Squash);

    // The label does not cover a second loss that reaches the same run.
    let second = propose(&project, "second", &list("Predicts.", "Lists.", "Draws."));
    project.merge(second, Merge::Squash);
    project.push("main").run().exits(1);
    project.commit("main", &[("tools.json", &cut())]);
    project
        .push("main")
        .run()
        .exits(0)
        .gives("published", "true");
}

#[test]
fn tasks_for_no_listed_tool_are_an_error_in_the_comment() {
    let project = project("");
    project.commit("other", &[("tasks.yml", "find_bike: [Find a bike]")]);
    let number = project.open("other", "main");
    project.pull_request(number).run().exits(3);
    has(
        &project.comment(number),
        "names a tool that the server lists",
    );
}

#[test]
fn the_report_has_each_result_and_a_switch_that_cannot_work_is_refused() {
    let folder = folder();
    let check = "check --from new.json --baseline old.json --tasks tasks.yml --fail-on-task";
    let report = folder.run(&format!("{check} --json")).exits(1).json();
    let tasks = &report["servers"][0]["tasks"];
    assert_eq!(column(tasks, "client"), json!(["claude-code", "codex"]));
    assert_eq!(
        [
            &tasks[1]["total"],
            &tasks[1]["found"],
            &tasks[1]["baselineFound"]
        ],
        [2, 1, 2]
    );
    assert_eq!(column(&tasks[1]["results"], "rank"), json!([null, 1]));
    assert_eq!(tasks[1]["results"][0]["hits"], json!(["list_alerts"]));
    folder.run(&format!("{check} --accept")).exits(0);
    folder
        .run(&format!("{check} --clients opencode"))
        .exits(2)
        .says("needs a client that searches");
    folder
        .run("check --from new.json --fail-on-task")
        .exits(2)
        .says("Set `tasks`");
}

#[test]
fn a_file_without_tasks_shows_the_form_and_saved_variants_read_alike() {
    let folder = folder();
    folder
        .write("empty.yml", "# Later.\n")
        .write("package.json", r#"{"name": "weather"}"#);
    for command in [
        "check --from new.json",
        "profile --from new.json",
        "diff old.json new.json",
    ] {
        for file in ["empty.yml", "package.json"] {
            folder
                .run(&format!("{command} --tasks {file}"))
                .exits(2)
                .says("- {ask: ");
        }
    }
    folder
        .write("twice.yml", "a: [b c]\na: [d e]")
        .run("diff old.json new.json --tasks twice.yml")
        .exits(2)
        .says("duplicate");

    let windows = format!("\u{feff}{}", TASKS.replace('\n', "\r\n"));
    let wide: Vec<_> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let commented = "{\n\t// Rain first.\n\t\"get_forecast\": [\"Will it rain in Lyon tomorrow?\"],\n\t\"list_alerts\": [\"Are there flood warnings?\"],\n}";
    folder
        .write("windows.yml", windows)
        .write("wide.yml", wide)
        .write("commented.json", commented);
    let result = |file| {
        folder
            .run(&format!("diff old.json new.json --tasks {file}"))
            .exits(0)
            .stdout
    };
    for file in ["windows.yml", "wide.yml", "commented.json"] {
        assert_eq!(result(file), result("tasks.yml"), "{file}");
    }
}

#[test]
fn a_tasks_text_stays_text_and_its_secret_stays_hidden() {
    let key = "Zq7-Lx9V-mK4t-Rw8Y-b3Nf";
    let ask = format!(
        "rain `<img src=x>` @octocat\n::error::x \u{1b}[31m | [a](https://example.com) {key}"
    );
    let tasks =
        json!([{"ask": ask, "tool": "get_forecast"}, {"ask": "x", "tool": "<b>@team"}]).to_string();
    let project = project("");
    project.commit("cut", &[("tools.json", &cut()), ("tasks.yml", &tasks)]);
    let number = project.open("cut", "main");
    let job = project
        .pull_request(number)
        .variable("API_KEY", key)
        .run()
        .exits(0);
    let mut html = String::new();
    pulldown_cmark::html::push_html(
        &mut html,
        pulldown_cmark::Parser::new(&project.comment(number)),
    );
    has(&html, "<code>rain '&lt;img src=x&gt;' @octocat ::error::x");
    has(&html, "<code>&lt;b&gt;@team</code>");
    lacks(&html, "example.com\"");
    lacks(
        &(html + &job.workspace.read(&job.outputs["report"])).to_lowercase(),
        "mk4t",
    );

    let folder = folder();
    folder.write("odd.json", tasks);
    for command in ["diff old.json new.json", "profile --all --from new.json"] {
        folder
            .run(&format!("{command} --tasks odd.json"))
            .exits(0)
            .says("@octocat")
            .never_says("\u{1b}")
            .never_says("\n::error");
    }
}

#[test]
fn a_cut_says_what_it_loses_or_that_it_is_unchecked() {
    let long = format!(
        "Predicts.\n\nIt tells of rain tomorrow. Do not use it for the past. For storms, call list_alerts. {}",
        "More words follow. ".repeat(80)
    );
    let folder = folder();
    folder.write("long.json", list(&long, ALERTS, ""));
    let profile = |flags: &str| {
        folder
            .run(&format!(
                "profile --all --from long.json --format markdown {flags}"
            ))
            .exits(0)
    };
    profile("")
        .says("It is unchecked: without `tasks`")
        .says("may steer a model: `Do not use it for the past.`")
        .never_says("Hygiene grade");
    profile("--apply long-description")
        .says("words that name `list_alerts`")
        .says("These cuts change words, and are unchecked");
    profile("--tasks tasks.yml --apply long-description")
        .says("It loses 1 of 2 tasks (`Will it rain in Lyon tomorrow?`), and wins none.")
        .says("The edited list loses 1 of 2 tasks");
    let brief = folder
        .run("profile --from long.json --tasks tasks.yml --brief")
        .exits(0)
        .stdout;
    has(&brief, "It loses 1 of 2 tasks");
    folder
        .run("profile --all --from new.json --tasks tasks.yml --format markdown")
        .says("Nothing in the tool matches `rain`, `Lyon` and `tomorrow`")
        .says("searchHint");
}

#[test]
fn a_diff_names_the_descriptions_that_are_gone_or_swapped() {
    let with_parameter = |parameter: Value| {
        let schema = json!({"type": "object", "properties": {"city": parameter}, "$defs": {"c": {"description": "A city."}}});
        json!([{"name": "find", "inputSchema": schema}]).to_string()
    };
    let folder = folder();
    folder
        .write("swapped.json", list(ALERTS, FORECAST, ""))
        .write("a.json", with_parameter(json!({"description": "A city."})))
        .write("b.json", with_parameter(json!({})))
        .write("c.json", with_parameter(json!({"$ref": "#/$defs/c"})));
    folder
        .run("diff old.json swapped.json")
        .says("2 tools got the description that another tool had")
        .says("1 tool lost its description: `get_radar`");
    folder
        .run("diff a.json b.json")
        .says("1 parameter is now described nowhere, so a model must guess what to pass: `city` of `find`");
    folder.run("diff a.json c.json").never_says("nowhere");
}

#[test]
fn view_shows_why_each_hit_scored() {
    let folder = folder();
    let view = |client: &str| {
        folder.run(&format!(
            "view --from old.json --client {client} --search 'forecast raining tomorrow'"
        ))
    };
    assert_snapshot!(view("claude-code").exits(0).stdout + &view("codex").exits(0).stdout);
    view("opencode").exits(2).says("no ranked search");
    view("claude-code").never_says("For a task");
    folder
        .run("view --from old.json --client claude-code --search 'Is it raining?'")
        .says("For a task that asks this, the query is `raining`");
}

#[test]
fn a_whole_profile_names_every_tool_without_a_task() {
    let tool = |index| json!({"name": format!("tool_{index}"), "inputSchema": {"type": "object"}});
    let folder = folder();
    folder.write(
        "many.json",
        Value::from_iter((1..=14).map(tool)).to_string(),
    );
    folder.write("tasks.yml", "tool_1: [Do the first thing]");
    let profile = "profile --from many.json --tasks tasks.yml --format markdown";
    folder.run(profile).says("`--all` says what to change");
    folder
        .run(&format!("{profile} --all"))
        .says("`tool_13` and `tool_14`.");
}

#[test]
fn init_takes_the_file_that_is_about_this_server() {
    let folder = repository(&[
        ("s.js", &serving("find")),
        (
            "tests/evals/cases.json",
            r#"{"tests": [{"prompt": "Find it", "expected_tool": "find"}]}"#,
        ),
        ("tasks.yml", "build: [make all, make docs]"),
    ]);
    folder.run("init -- node s.js").exits(0).says("has 1 task");
    has(&folder.read(CONFIG), "tasks: tests/evals/cases.json");
    folder.run("check").exits(0).says("Of 1 task");
}

#[test]
#[ignore = "needs the corpus"]
fn on_the_corpus_a_cut_to_five_words_loses_tasks_and_the_safe_cuts_lose_none() {
    let corpus = prepared("MCP_COST_CORPUS").join("tasks");
    let list = read_json(corpus.join("azure-tools.json"));
    let mut tools = list.get("tools").unwrap_or(&list).clone();
    let folder = Folder::new();
    folder.write("whole.json", tools.to_string());
    for tool in tools.as_array_mut().unwrap() {
        let words = tool["description"].as_str().unwrap().split_whitespace();
        tool["description"] = Vec::from_iter(words.take(5)).join(" ").into();
    }
    folder.write("short.json", tools.to_string());
    let run = |line: &str| {
        let mut command = folder.mcp_cost(&format!("{line} --tasks"));
        command
            .arg(corpus.join("azure-requests.json"))
            .ran()
            .exits(0)
    };
    let codex = run("diff whole.json short.json --json").json()["servers"][0]["tasks"][1].take();
    let count = |key: &str| codex[key].as_i64().unwrap();
    assert_eq!(count("total"), 501);
    assert!(
        (487..=491).contains(&count("baselineFound")),
        "{}",
        count("baselineFound")
    );
    assert!((435..=445).contains(&count("found")), "{}", count("found"));
    run("profile --from whole.json --slim slim.json").says("loses none of 501 tasks");
}
