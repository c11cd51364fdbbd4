//! The files and tables that are copied from the code. The test fails when a copy is out of date,
//! and `scripts/generate.sh` runs it so that it rewrites them instead.

use std::path::Path;

use itertools::Itertools;
use mcp_cost_core::render;
use mcp_cost_core::rules::explanations;
use mcp_cost_core::rules::explanations::{Explanation, Family};
use mcp_cost_io::files;

use super::released_interface::{documented_interface, read, recorded_interface};
use crate::action::outputs::OUTPUTS;
use crate::settings::catalog;
use crate::settings::catalog::Setting;
use crate::settings::declaration::Scope;

const LINE_WIDTH: usize = 100;

pub fn inputs() -> impl Iterator<Item = &'static Setting> {
    catalog::all().filter(|setting| setting.place != Scope::ConfigOnly)
}

/// The file's text, with the lines under each named marker replaced.
fn filled(path: &str, parts: &[(&str, String)]) -> String {
    let mut text = read(path);
    for (name, lines) in parts {
        let marker = text
            .find(&format!("generated: {name}"))
            .unwrap_or_else(|| panic!("{path} has no marker for {name}"));
        let start = marker + text[marker..].find('\n').unwrap() + 1;
        let end_marker = start + text[start..].find("end of generated lines").unwrap();
        let end = text[..end_marker].rfind('\n').unwrap() + 1;
        text.replace_range(start..end, lines);
    }
    text
}

/// An input or an output, with its description folded into lines.
fn declaration(name: &str, description: &str) -> String {
    const INDENT: &str = "     ";
    let mut text = format!("  {name}:\n    description: >-\n");
    let mut line = INDENT.to_owned();
    for word in description.split(' ') {
        if line.len() + word.len() >= LINE_WIDTH {
            text += &format!("{line}\n");
            line = INDENT.to_owned();
        }
        line += &format!(" {word}");
    }
    format!("{text}{line}\n")
}

fn input(setting: &Setting) -> String {
    let mut text = declaration(&setting.name, &setting.description);
    // Any other default here would hide the config's value.
    if setting.name == "github-token" {
        text += "    default: ${{ github.token }}\n";
    }
    text
}

fn container_action() -> String {
    let outputs = OUTPUTS
        .iter()
        .map(|output| declaration(output.name, output.description));
    filled(
        "action.yml",
        &[
            ("inputs", inputs().map(input).collect()),
            ("outputs", outputs.collect()),
        ],
    )
}

fn runner_action() -> String {
    let outputs = OUTPUTS.iter().map(|output| {
        let value = format!("    value: ${{{{ steps.gate.outputs.{} }}}}\n", output.name);
        declaration(output.name, output.description) + &value
    });
    let variable = |Setting { name, .. }: &Setting| {
        format!(
            "        INPUT_{}: ${{{{ inputs.{name} }}}}\n",
            name.to_uppercase()
        )
    };
    let parts = [
        ("inputs", inputs().map(input).collect()),
        ("outputs", outputs.collect()),
        ("variables", inputs().map(variable).collect()),
    ];
    filled("runner/action.yml", &parts)
}

/// A Markdown table, whose first column is shown as code.
fn table<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [&'static str; N]>,
) -> String {
    let mut text = format!("\n| {} |\n|{}\n", header.join(" | "), "---|".repeat(N));
    for row in rows {
        text += &format!("| `{}` | {} |\n", row[0], row[1..].join(" | "));
    }
    text + "\n"
}

fn settings_page() -> String {
    let mut settings = String::new();
    for (group, members) in &catalog::all().chunk_by(|setting| &setting.group) {
        let rows = members.map(|setting| {
            let default = setting.default_text().unwrap_or_default();
            [&setting.name, setting.help(), default]
        });
        settings += &format!("\n### {group}\n");
        settings += table(["Setting", "Meaning", "Default"], rows).trim_end();
        settings += "\n";
    }
    let outputs = OUTPUTS
        .iter()
        .map(|output| [output.name, output.description]);
    let parts = [
        ("settings", settings + "\n"),
        ("outputs", table(["Output", "Meaning"], outputs)),
    ];
    filled("docs/settings.md", &parts)
}

fn rule_section(rule: &Explanation) -> String {
    let mut text = format!(
        "\n### `{}`\n\n{} {}\n\n**Fix:** {}\n\n{}\n",
        rule.about.id, rule.about.finds, rule.about.why, rule.about.fix, rule.note
    );
    for (caption, json) in rule.about.captioned() {
        text += &format!("\n{caption}\n\n```text\n{json}\n```\n");
    }
    text
}

fn rules_page() -> String {
    let rules = explanations::all();
    let sections = |family: Family| {
        let members = rules.iter().filter(|rule| rule.family == family);
        members.map(rule_section).collect::<String>() + "\n"
    };
    let parts = [
        ("cuts", sections(Family::Cut)),
        ("lint", sections(Family::Lint)),
        ("client rules", sections(Family::Client)),
        ("breaking", sections(Family::Breaking)),
    ];
    filled("docs/rules.md", &parts)
}

/// Lines are only ever added, so that a name cannot be dropped by generating the list again.
fn interface_list() -> String {
    let mut text = read("tests/fixtures/interface.txt");
    for name in documented_interface().difference(&recorded_interface()) {
        text += &format!("{name}\n");
    }
    text
}

#[test]
fn every_copy_is_current() {
    let copies = [
        ("action.yml", container_action()),
        ("runner/action.yml", runner_action()),
        (
            "config.schema.json",
            render::json(&catalog::config_schema()),
        ),
        ("docs/settings.md", settings_page()),
        ("docs/rules.md", rules_page()),
        ("tests/fixtures/interface.txt", interface_list()),
    ];
    for (path, text) in copies {
        if std::env::var_os("MCP_COST_REWRITE").is_some() {
            files::write(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path), &text).unwrap();
        }
        assert!(
            read(path) == text,
            "{path} is out of date. Run scripts/generate.sh"
        );
    }
}
