//! Tests that what we promise stays as it is: the public interface, the stored formats, and the
//! files and tables that mirror the code.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::{Value, json};

use crate::analysis::{lint, savings};
use crate::formats::history::HistoryFile;
use crate::formats::report::Report;
use crate::render::workflow::Outputs;
use crate::settings::table::{Place, Setting};
use crate::settings::{Key, ServerSettings, config, schema};

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn yaml(path: &str) -> Value {
    serde_yaml::from_str(&read(path)).unwrap()
}

fn keys(map: &Value) -> Vec<&str> {
    map.as_object().unwrap().keys().map(String::as_str).collect()
}

fn inputs() -> impl Iterator<Item = Setting> {
    Key::all().into_iter().map(Key::setting).filter(|setting| setting.place != Place::ConfigOnly)
}

fn outputs() -> [&'static str; 13] {
    Outputs::default().named().map(|(name, _)| name)
}

/// One line for each name that a workflow or a script can depend on.
fn interface() -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for command in crate::commands::cli::definition().get_subcommands() {
        names.insert(format!("command {}", command.get_name()));
        let flags = command
            .get_arguments()
            .flat_map(|flag| flag.get_long().into_iter().chain(flag.get_all_aliases().unwrap_or_default()));
        names.extend(flags.map(|flag| format!("flag {} --{flag}", command.get_name())));
    }
    names.extend(inputs().map(|setting| format!("input {}", setting.name)));
    names.extend(outputs().map(|name| format!("output {name}")));
    names.extend(keys(&schema::config_schema()["properties"]).iter().map(|name| format!("config {name}")));
    names.extend(
        lint::RULES
            .iter()
            .map(|rule| rule.id)
            .chain(savings::RULES.iter().map(|kind| kind.id))
            .map(|id| format!("rule {id}")),
    );
    let upstream = yaml("upstream/action.yml");
    names.extend(["inputs", "outputs"].iter().flat_map(|part| {
        keys(&upstream[part]).into_iter().map(move |name| format!("upstream {part} {name}"))
    }));
    names
}

#[test]
fn the_interface_is_the_recorded_one() {
    let (recorded, now) = (
        read("tests/fixtures/interface.txt").lines().map(str::to_owned).collect::<BTreeSet<_>>(),
        interface(),
    );
    assert_eq!(
        Vec::from_iter(recorded.difference(&now)),
        [""; 0],
        "these were released, and must keep working"
    );
    let added: Vec<_> = now.difference(&recorded).cloned().collect();
    assert!(added.is_empty(), "add to tests/fixtures/interface.txt:\n{}\n", added.join("\n"));
}

#[test]
fn both_actions_declare_exactly_what_the_binary_reads_and_writes() {
    let (container, runner) = (yaml("action.yml"), yaml("runner/action.yml"));
    assert_eq!(keys(&container["inputs"]), inputs().map(|setting| setting.name).collect::<Vec<_>>());
    assert_eq!(
        (keys(&container["outputs"]), keys(&runner["outputs"])),
        (outputs().to_vec(), outputs().to_vec())
    );
    assert_eq!(container["inputs"], runner["inputs"]);
    for Setting { name, help, default, .. } in inputs() {
        let description =
            if default.is_empty() { help.to_owned() } else { format!("{help} Default: {default}.") };
        assert_eq!(container["inputs"][name]["description"], description);
        // A default there would hide the config's value.
        assert_eq!(container["inputs"][name].get("default").is_some(), name == "github-token", "{name}");
        assert_eq!(
            runner["runs"]["steps"][1]["env"][format!("INPUT_{}", name.to_uppercase())],
            format!("${{{{ inputs.{name} }}}}")
        );
    }
    for name in outputs() {
        assert_eq!(runner["outputs"][name]["value"], format!("${{{{ steps.gate.outputs.{name} }}}}"));
    }
}

#[test]
fn the_committed_schema_is_current_and_judges_configs() {
    let schema = schema::config_schema();
    assert!(
        read("config.schema.json") == crate::render::json(&schema),
        "run `cargo run -- schema > config.schema.json`"
    );
    let validator = jsonschema::validator_for(&schema).unwrap();
    assert!(
        ["tests/fixtures/v1/config.yml", "examples/weather/mcp-cost.yml"]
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

#[track_caller]
fn assert_has_table<const N: usize>(page: &str, rows: impl Iterator<Item = [String; N]>) {
    let table = rows.fold("---|\n".to_owned(), |mut table, row| {
        writeln!(table, "| {} |", row.join(" | ")).unwrap();
        table
    });
    assert!((read(page) + "\n").contains(&format!("{table}\n")), "{page} should have these rows:\n{table}");
}

#[test]
fn the_manuals_tables_mirror_the_code() {
    let code = |name: &str| format!("`{name}`");
    assert_has_table(
        "docs/settings.md",
        Key::all()
            .into_iter()
            .map(Key::setting)
            .map(|setting| [code(setting.name), setting.help.into(), setting.default.into()]),
    );
    let declared = yaml("action.yml");
    assert_has_table(
        "docs/settings.md",
        outputs()
            .into_iter()
            .map(|name| [code(name), declared["outputs"][name]["description"].as_str().unwrap().into()]),
    );
    assert_has_table(
        "docs/rules.md",
        lint::RULES
            .iter()
            .map(|rule| [code(rule.id), rule.level.name().into(), rule.fix.into(), rule.source.into()]),
    );
    assert_has_table(
        "docs/rules.md",
        savings::RULES
            .iter()
            .map(|kind| [code(kind.id), if kind.safe { "yes" } else { "no" }.into(), kind.advice.into()]),
    );
}

/// Whether `now` has all that `stored` has; later releases may add keys.
fn keeps(now: &Value, stored: &Value) -> bool {
    match (now, stored) {
        (Value::Object(now), Value::Object(stored)) => {
            stored.iter().all(|(key, value)| now.get(key).is_some_and(|now| keeps(now, value)))
        }
        (Value::Array(now), Value::Array(stored)) => {
            now.len() == stored.len() && now.iter().zip(stored).all(|(now, stored)| keeps(now, stored))
        }
        _ => now == stored,
    }
}

#[test]
fn files_of_format_1_open_whole() {
    let stored = |name: &str| read(&format!("tests/fixtures/v1/{name}"));
    let as_json = |text: &str| serde_json::from_str::<Value>(text).unwrap();

    let verification = crate::formats::verify::verify(&stored("measurement.json")).unwrap();
    assert_eq!((verification.mismatches.len(), verification.recounted.unwrap().wire), (0, 335));

    let history = HistoryFile::read(stored("history.jsonl")).unwrap().history;
    let mut rewritten = HistoryFile::default();
    for entry in &history.entries {
        rewritten.append(entry.clone());
    }
    let lines = |text: &str| text.lines().map(as_json).collect::<Value>();
    assert!(keeps(&lines(rewritten.text()), &lines(&stored("history.jsonl"))));
    let capture = crate::list::saved::read(&stored("capture.json")).unwrap().counted.capture;
    assert_eq!(crate::list::count::hashes::capture_id(&capture), history.entries[0].capture);

    assert!(keeps(&json!(Report::read(&stored("report.json")).unwrap()), &as_json(&stored("report.json"))));
    let stack = crate::formats::stack::StackReport::read(&stored("stack.json")).unwrap();
    assert!(keeps(&json!(stack), &as_json(&stored("stack.json"))));
    assert_eq!(stack.into_baseline().unwrap().len(), 2);

    let config = config::read(&stored("config.yml")).unwrap();
    let limits = ServerSettings::from(&config.top.under(&config.servers[0])).limits;
    assert_eq!(limits, history.entries[0].limits);
}
