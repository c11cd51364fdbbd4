//! Holds the public interface and the stored formats to what was released.

use std::collections::BTreeSet;

use mcp_cost_core::clients::ClientRule;
use mcp_cost_core::formats::history::HistoryFile;
use mcp_cost_core::formats::report::Report;
use mcp_cost_core::gate::Limits;
use mcp_cost_core::rules::answer_cuts;
use mcp_cost_core::rules::ignore::IgnoreList;
use mcp_cost_core::rules::{cuts, lint};
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::generated_files::inputs;
use crate::action::outputs::OUTPUTS;
use crate::settings::{ServerSettings, Settings, catalog, config};
use crate::stack::json::StackReport;

pub fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn yaml(path: &str) -> Value {
    serde_yaml::from_str(&read(path)).unwrap()
}

fn keys(map: &Value) -> Vec<&str> {
    map.as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect()
}

pub fn recorded_interface() -> BTreeSet<String> {
    let list = read("tests/fixtures/interface.txt");
    list.lines().map(str::to_owned).collect()
}

/// The part of the interface that the manual shows, and that a workflow or a script can depend on.
pub fn documented_interface() -> BTreeSet<String> {
    let pages = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/docs")).unwrap();
    let manual: String = pages
        .map(|page| format!("docs/{}", page.unwrap().file_name().display()))
        .chain(["README.md", "upstream/README.md"].map(str::to_owned))
        .map(|page| read(&page))
        .collect();
    let words = |text: &str| -> BTreeSet<String> {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '-');
        words.map(str::to_owned).collect()
    };
    let lines: Vec<_> = manual.lines().map(words).collect();
    let mut names = interface();
    // A flag is shown if it stands in one line with its command.
    names.retain(|name| {
        let parts: Vec<_> = name.split(' ').collect();
        let shown = &parts[parts.len() - if parts[0] == "flag" { 2 } else { 1 }..];
        lines
            .iter()
            .any(|line| shown.iter().all(|word| line.contains(*word)))
    });
    names
}

fn interface() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    let definition = crate::cli::definition();
    for command in definition
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
    {
        names.insert(format!("command {}", command.get_name()));
        let flags = command.get_arguments().filter_map(clap::Arg::get_long);
        names.extend(flags.map(|flag| format!("flag {} --{flag}", command.get_name())));
    }
    names.extend(inputs().map(|setting| format!("input {}", setting.name)));
    names.extend(
        OUTPUTS
            .iter()
            .map(|output| format!("output {}", output.name)),
    );
    names.extend(
        keys(&catalog::config_schema()["properties"])
            .iter()
            .map(|name| format!("config {name}")),
    );
    names.extend(
        lint::RULES
            .iter()
            .map(|rule| rule.about.id)
            .chain(cuts::RULES.iter().map(|rule| rule.about.id))
            .chain(answer_cuts::RULES.iter().map(|rule| rule.about.id))
            .chain(ClientRule::iter().map(ClientRule::id))
            .chain([IgnoreList::BREAKING])
            .map(|id| format!("rule {id}")),
    );
    let upstream = yaml("upstream/action.yml");
    names.extend(["inputs", "outputs"].iter().flat_map(|part| {
        keys(&upstream[part])
            .into_iter()
            .map(move |name| format!("upstream {part} {name}"))
    }));
    names
}

#[test]
fn every_recorded_name_still_exists() {
    let lost: Vec<_> = recorded_interface()
        .difference(&interface())
        .cloned()
        .collect();
    assert_eq!(lost, [""; 0], "these were released, and must keep working");
}

#[test]
fn the_schema_judges_configs() {
    let schema = catalog::config_schema();
    let validator = jsonschema::validator_for(&schema).unwrap();
    assert!(
        [
            "tests/fixtures/v1/config.yml",
            "examples/weather/mcp-cost.yml"
        ]
        .iter()
        .all(|path| validator.is_valid(&yaml(path)))
    );
    for wrong in [
        json!({"max-token": 5}),
        json!({"basis": "tokens"}),
        json!({"servers": [{"name": "a", "publish": false}]}),
    ] {
        assert!(!validator.is_valid(&wrong), "{wrong}");
    }
}

/// Whether `now` has all that `stored` has; later releases may add keys.
fn keeps(now: &Value, stored: &Value) -> bool {
    match (now, stored) {
        (Value::Object(now), Value::Object(stored)) => stored
            .iter()
            .all(|(key, value)| now.get(key).is_some_and(|now| keeps(now, value))),
        (Value::Array(now), Value::Array(stored)) => {
            now.len() == stored.len()
                && now
                    .iter()
                    .zip(stored)
                    .all(|(now, stored)| keeps(now, stored))
        }
        _ => now == stored,
    }
}

#[test]
fn files_of_format_1_open_whole() {
    let stored = |name: &str| read(&format!("tests/fixtures/v1/{name}"));
    let as_json = |text: &str| serde_json::from_str::<Value>(text).unwrap();

    let verification = crate::verify::recount::verify(&stored("measurement.json")).unwrap();
    assert_eq!(
        (
            verification.mismatches.len(),
            verification.recounted.unwrap().wire
        ),
        (0, 335)
    );

    let history = HistoryFile::read(stored("history.jsonl")).unwrap().history;
    let mut rewritten = HistoryFile::default();
    for entry in &history.entries {
        rewritten.append(entry.clone());
    }
    let lines = |text: &str| text.lines().map(as_json).collect::<Value>();
    assert!(keeps(
        &lines(rewritten.text()),
        &lines(&stored("history.jsonl"))
    ));
    let capture = mcp_cost_core::list::saved::read(&stored("capture.json"))
        .unwrap()
        .counted
        .capture;
    assert_eq!(
        mcp_cost_core::tokens::hashes::capture_id(&capture),
        history.entries[0].capture
    );

    assert!(keeps(
        &json!(Report::read(&stored("report.json")).unwrap()),
        &as_json(&stored("report.json"))
    ));
    let stack = StackReport::read(&stored("stack.json")).unwrap();
    assert!(keeps(&json!(stack), &as_json(&stored("stack.json"))));
    assert_eq!(stack.into_baseline().unwrap().len(), 2);

    let config = config::read(&stored("config.yml")).unwrap();
    let limits = under_the_first_defaults(config.top.overridden_by(&config.servers[0]));
    assert_eq!(limits, *history.entries[0].limits);
}

#[test]
fn files_with_the_keys_that_format_1_has_gained_open_whole() {
    let stored = |name: &str| read(&format!("tests/fixtures/v1-extended/{name}"));
    let as_json = |text: &str| serde_json::from_str::<Value>(text).unwrap();

    let verification = crate::verify::recount::verify(&stored("measurement.json")).unwrap();
    assert!(verification.mismatches.is_empty());
    assert_eq!(verification.recounted.unwrap().wire, 340);

    let history = HistoryFile::read(stored("history.jsonl")).unwrap().history;
    let mut rewritten = HistoryFile::default();
    for entry in &history.entries {
        rewritten.append(entry.clone());
    }
    let lines = |text: &str| text.lines().map(as_json).collect::<Value>();
    assert!(keeps(
        &lines(rewritten.text()),
        &lines(&stored("history.jsonl"))
    ));

    let report = Report::read(&stored("report.json")).unwrap();
    assert!(keeps(&json!(report), &as_json(&stored("report.json"))));
    let stack = StackReport::read(&stored("stack.json")).unwrap();
    assert!(keeps(&json!(stack), &as_json(&stored("stack.json"))));

    // The second line of the history has only the id of its limits.
    let config = config::read(&stored("config.yml")).unwrap();
    assert_eq!(
        under_the_first_defaults(config.top),
        *history.entries[1].limits
    );
}

#[test]
fn files_from_before_the_defaults_changed_open_whole() {
    let stored = |name: &str| read(&format!("tests/fixtures/v1-2223d96/{name}"));
    let as_json = |text: &str| serde_json::from_str::<Value>(text).unwrap();

    let verification = crate::verify::recount::verify(&stored("measurement.json")).unwrap();
    assert!(verification.mismatches.is_empty());
    let history = HistoryFile::read(stored("history.jsonl")).unwrap().history;
    let mut rewritten = HistoryFile::default();
    rewritten.append(history.entries[0].clone());
    assert_eq!(rewritten.text(), stored("history.jsonl"));
    let report = Report::read(&stored("report.json")).unwrap();
    assert!(keeps(&json!(report), &as_json(&stored("report.json"))));
    let stack = StackReport::read(&stored("stack.json")).unwrap();
    assert!(keeps(&json!(stack), &as_json(&stored("stack.json"))));
    let config = config::read(&stored("config.yml")).unwrap();
    assert_eq!(
        under_the_first_defaults(config.top),
        *history.entries[0].limits
    );
}

/// A config's limits, with the settings that the changelog gives to keep the earlier defaults.
fn under_the_first_defaults(settings: Settings) -> Limits {
    let earlier = config::read("{basis: wire, fail-on-client: false, threshold-percent: 5}");
    ServerSettings::from(&earlier.unwrap().top.overridden_by(&settings)).limits
}
