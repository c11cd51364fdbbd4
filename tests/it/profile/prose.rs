//! The cuts in prose, none of which hides an argument.

use mcp_cost_core::clients::{ClientSet, Listing};
use mcp_cost_core::json::Json;
use mcp_cost_core::list::described::{Described, describe_parameters};
use mcp_cost_core::list::saved;
use mcp_cost_core::rules::cuts;
use mcp_cost_core::rules::ignore::IgnoreList;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::tasks::{TaskFile, TaskReview};
use serde_json::{Value, json};

use crate::measure::corpus::measured;
use crate::support::homes::serving;
use crate::support::{Folder, column, has, lacks};

const TASKS: &str = "
- {ask: Show the daily candles of NVDA, tool: get_bars, arguments: {timeframe: 1Day, symbol: NVDA}}
- {ask: Is the exchange open?, tool: get_clock}";

fn market(description: &str) -> String {
    let text = json!({"type": "string"});
    json!([
        {"name": "get_bars", "description": description, "inputSchema": {"type": "object", "properties": {"symbol": text, "timeframe": text}}},
        {"name": "get_clock", "description": "Says whether the exchange is open.", "inputSchema": {"type": "object", "properties": {}}},
        {"name": "get_news", "description": "Lists headlines.\n\nThey come from many agencies.", "inputSchema": {"type": "object", "properties": {}}},
    ])
    .to_string()
}

fn folder() -> Folder {
    let history =
        "The rows are kept in a cache that is rebuilt each night, from the vendor's files.\n"
            .repeat(20);
    let description = format!(
        "Gets a price history.\n\nEach row is among the candles.\n\n{history}\nWarning: each call is billed.\n\nArgs:\n  symbol: The ticker.\n  timeframe: One of 1Min or 1Day."
    );
    let folder = Folder::new();
    folder
        .write("list.json", market(&description))
        .write("tasks.yml", TASKS);
    folder
}

#[test]
fn shortening_a_description_keeps_its_args() {
    let folder = folder();
    folder
        .run("profile --from list.json --apply long-description --slim slim.json")
        .exits(0);
    assert_eq!(
        folder.json("slim.json")[0]["description"],
        "Gets a price history.\n\nArgs:\n  symbol: The ticker.\n  timeframe: One of 1Min or 1Day."
    );
}

#[test]
fn a_task_is_lost_with_a_value_that_its_request_does_not_give() {
    let folder = folder();
    let check = |description: &str| {
        folder.write("new.json", market(description));
        folder.run("check --from new.json --baseline list.json --tasks tasks.yml --fail-on-task")
    };
    check("Gets a history of candles.\n\nArgs:\n  symbol: The ticker.\n  timeframe: The step.")
        .exits(1)
        .says("no longer tells a model to pass `1Day`.");
    check("Gets a history of candles, by 1Min or 1Day.").exits(0);
}

#[test]
fn passages_are_ranked_with_what_needs_each_and_only_the_rest_is_taken() {
    let folder = folder();
    let ranked = folder
        .run("profile --from list.json --tasks tasks.yml --passages --json")
        .exits(0)
        .json();
    let passages = ranked["passages"].as_array().unwrap();
    assert!(passages.is_sorted_by_key(|passage| -passage["tokens"].as_i64().unwrap()));
    let needs = |start: &str| {
        let passage = passages
            .iter()
            .find(|passage| passage["text"].as_str().unwrap().starts_with(start))
            .unwrap();
        json!([
            passage["describesAParameter"],
            passage["steers"],
            passage["neededBy"]
        ])
    };
    assert_eq!(needs("The rows"), json!([false, false, []]));
    assert_eq!(
        needs("Each row"),
        json!([false, false, ["Show the daily candles of NVDA"]])
    );
    assert_eq!(needs("Warning"), json!([false, true, null]));
    assert_eq!(needs("Args:"), json!([true, false, null]));
    assert_eq!(needs("They come"), json!([false, false, null]));
    folder
        .run("profile --from list.json --tasks tasks.yml --passages")
        .says("`mcp-cost trial` is the proof");

    folder
        .run("profile --from list.json --tasks tasks.yml --apply unneeded-passage --slim slim.json")
        .says("loses none of 2 tasks");
    let slim = folder.read("slim.json");
    lacks(&slim, "cache");
    for kept in ["candles", "billed", "1Day", "agencies"] {
        has(&slim, kept);
    }
    folder
        .run("profile --from list.json --apply unneeded-passage --slim slim.json")
        .exits(0);
    has(&folder.read("slim.json"), "cache");
}

#[test]
fn a_repeated_sentence_stays_once_and_where_it_alone_describes_a_parameter() {
    let tool = |name: &str| {
        let description = format!(
            "Does {name}. Relative paths are read from the home folder.\n\nArgs:\n  mode: One of fast, slow or careful."
        );
        json!({"name": name, "description": description, "inputSchema": {"type": "object", "properties": {"mode": {"type": "string"}}}})
    };
    let folder = Folder::new();
    folder.write("list.json", json!(["a", "b", "c"].map(tool)).to_string());
    folder
        .run("profile --from list.json --apply repeated-sentence --slim slim.json")
        .says("Codex repeats them with every tool");
    let slim = folder.read("slim.json");
    assert_eq!(
        [
            slim.matches("Relative paths").count(),
            slim.matches("fast, slow or careful").count()
        ],
        [1, 3]
    );
}

#[test]
fn a_repeated_sentence_stays_where_it_gives_a_parameter_its_values() {
    let zones = "The supported zones are UTC and America/New_York.";
    let units = "The allowed units are km, mi and nmi.";
    let tool = |name: &str| {
        let description = format!(
            "Does {name}.\n\nArgs:\n  zone: The zone of the times.\n    {zones}\n    It is looked up on each call."
        );
        let speed = json!({"enum": ["slow"], "description": "The speed. A slow run ends by 9:30 at the latest."});
        let unit =
            json!({"type": "string", "description": format!("The unit for {name}. {units}")});
        json!({"name": name, "description": description, "inputSchema": {"properties": {"zone": {"type": "string"}, "unit": unit, "speed": speed}}})
    };
    let folder = Folder::new();
    folder.write("list.json", json!(["a", "b", "c"].map(tool)).to_string());
    folder
        .run("profile --from list.json --apply repeated-sentence --slim slim.json")
        .exits(0);
    let slim = folder.read("slim.json");
    let copies = [zones, units, "It is looked up", "9:30"].map(|text| slim.matches(text).count());
    assert_eq!(copies, [3, 3, 1, 1]);
}

#[test]
fn cutting_a_repeated_order_to_the_model_is_warned_of() {
    let tool = |name: &str| json!({"name": name, "description": format!("Does {name}. Always give the whole path of a file.")});
    let folder = Folder::new();
    folder.write("list.json", json!(["a", "b", "c"].map(tool)).to_string());
    folder
        .run("profile --from list.json --apply repeated-sentence")
        .says("cuts guidance")
        .says("words that may steer a model: `Always give the whole path");
}

#[test]
fn the_text_of_a_type_does_not_replace_a_parameters_line() {
    let line = "currency: The currency in which the prices are given.";
    let tool = |name: &str| {
        let currency = json!({"enum": ["USD"], "description": "A currency."});
        let schema = json!({"properties": {"currency": {"$ref": "#/$defs/Currency"}}, "$defs": {"Currency": currency}});
        json!({"name": name, "description": format!("Does {name}.\n\nArgs:\n  {line}"), "inputSchema": schema})
    };
    let folder = Folder::new();
    folder
        .write("list.json", json!(["a", "b", "c"].map(tool)).to_string())
        .run("profile --from list.json --apply repeated-sentence,description-repeats-parameters --slim slim.json")
        .exits(0);
    assert_eq!(folder.read("slim.json").matches(line).count(), 3);
}

#[test]
fn the_only_passages_that_name_a_parameter_are_needed() {
    let description = "Writes a file.\n\nIn rewrite mode the old text goes.\n\nThe append mode adds to it.\n\nA file is kept on a disk.";
    let text = json!({"type": "string"});
    let tool = json!({"name": "write", "description": description, "inputSchema": {"properties": {"mode": text, "file": text}}});
    let folder = Folder::new();
    folder
        .write("list.json", json!([tool]).to_string())
        .write("tasks.yml", "[{ask: Write a file, tool: write}]")
        .run("profile --from list.json --tasks tasks.yml --apply unneeded-passage --slim slim.json")
        .exits(0);
    assert_eq!(
        folder.json("slim.json")[0]["description"],
        "Writes a file.\n\nIn rewrite mode the old text goes.\n\nThe append mode adds to it."
    );
}

#[test]
fn a_stack_leads_to_the_profile_of_one_of_its_servers() {
    let folder = Folder::new();
    let wasteful = json!([{"name": "find", "inputSchema": {"type": "object", "properties": {"user_id": {"title": "User Id"}}}}]);
    folder.write("wasteful.json", wasteful.to_string());
    assert_eq!(
        column(
            &folder.run("stack --json wasteful.json").json()["servers"],
            "safeSavedTokens"
        ),
        json!([
            folder.run("profile --json --from wasteful.json").json()["savings"][0]["otherViews"]["model"]
        ])
    );

    folder.write(
        ".mcp.json",
        json!({"mcpServers": {"one": serving(&["a"]), "two": serving(&["b", "c"])}}).to_string(),
    );
    folder
        .run("profile --from .mcp.json --name two")
        .exits(0)
        .says(" in 2 tools");
    for flags in ["", "--name three"] {
        folder
            .run(&format!("profile --from .mcp.json {flags}"))
            .exits(2)
            .says("has the servers `one` and `two`");
    }
}

#[test]
fn the_snippet_is_that_of_the_projects_sdk() {
    let folder = Folder::new();
    folder.run("explain trim").exits(2).says("`--sdk`");
    folder
        .run("explain trim --sdk cobol")
        .exits(2)
        .says("`typescript`");
    folder
        .run("explain trim --sdk go")
        .exits(0)
        .says("func TrimTools");
    folder.write("pyproject.toml", "dependencies = ['fastmcp']");
    folder.run("explain trim").exits(0).says("def trim_tools");
}

#[test]
#[ignore = "needs the corpus"]
fn no_cut_undescribes_a_parameter_of_the_corpus() {
    let all: Vec<_> = cuts::RULES
        .iter()
        .map(|rule| rule.about.id.to_owned())
        .collect();
    for (server, file) in measured() {
        let list = saved::read(&std::fs::read_to_string(file).unwrap()).unwrap();
        let tools = list.counted.capture.tools();
        // With a task for each tool that needs no text, as many passages go as ever can.
        let by_name = |tool: &Json| json!({"ask": tool.text("name"), "tool": tool.text("name")});
        let file = TaskFile::new(&Value::from_iter(tools.iter().map(by_name))).unwrap();
        let tasks = TaskReview::new(
            &file,
            &ClientSet::default(),
            Listing::observed(&server, &list),
            None,
            &Secrets::default(),
        );
        for kinds in all.chunks(1).chain([&all[..]]) {
            for (before, after) in tools.iter().zip(cuts::edited(
                tools,
                kinds,
                &IgnoreList::default(),
                Some(&tasks),
            )) {
                let now = describe_parameters(&after);
                for (name, _) in describe_parameters(before)
                    .iter()
                    .filter(|(_, described)| **described == Described::Fully)
                {
                    assert_eq!(
                        now.get(name),
                        Some(&Described::Fully),
                        "{server}, {kinds:?}: {name} of {:?}",
                        before.text("name")
                    );
                }
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn repeated_sentences_are_found_in_the_corpus() {
    let lists = measured();
    for (server, least_percent) in [("circleci", 15), ("blender", 10), ("desktop-commander", 8)] {
        let (_, file) = lists.iter().find(|(name, _)| name == server).unwrap();
        let profile = Folder::new()
            .run(&format!("profile --json --from {}", file.display()))
            .json();
        let saving = profile["savings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|saving| saving["kind"] == "repeated-sentence")
            .unwrap();
        let [saved, whole] = [&saving["otherViews"]["model"], &profile["views"]["model"]]
            .map(|tokens| tokens.as_i64().unwrap());
        assert!(
            100 * saved >= least_percent * whole,
            "{server}: {saved} of {whole}"
        );
    }
}
