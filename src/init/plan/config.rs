//! The config that `init` writes.

use std::cmp::Ordering;

use indexmap::IndexSet;
use mcp_cost_core::clients::{Basis, ClientSet, Listing};
use mcp_cost_core::gate::{Unit, with_headroom};
use mcp_cost_core::list::observation::Observation;

use super::Setup;
use super::yaml_text::scalar;

/// Written to the config as they were given.
const CARRIED: [&str; 16] = [
    "command",
    "url",
    "from",
    "working-directory",
    "install",
    "build",
    "auth-scope",
    "docker",
    "docker-image",
    "timeout",
    "protocol",
    "launches",
    "settle",
    "client-name",
    "client-capabilities",
    "tasks",
];

/// A setting, with a script of several lines as a block.
fn setting(name: &str, value: &serde_json::Value) -> Vec<String> {
    match value.as_str() {
        Some(text) if text.contains('\n') => [format!("{name}: |")]
            .into_iter()
            .chain(text.lines().map(|line| format!("  {line}")))
            .collect(),
        Some(text) => vec![format!("{name}: {}", scalar(text))],
        None => vec![format!("{name}: {value}")],
    }
}

/// The lines that say how a server is started.
pub fn launch(server: &Setup) -> Vec<String> {
    let mut lines = vec![format!("name: {}", scalar(&server.name))];
    let mut by_name = server.found.settings.by_name();
    for (setting, script) in server.given_scripts() {
        by_name[setting] = script.text.into();
    }
    for name in CARRIED.into_iter().filter(|name| !by_name[name].is_null()) {
        if name == "timeout" {
            lines.push(
                "# The time to start, which includes what the command installs or compiles first."
                    .to_owned(),
            );
        }
        lines.extend(setting(name, &by_name[name]));
    }
    for key in ["env", "headers"] {
        let given = server
            .variables
            .iter()
            .filter(|variable| variable.setting == key);
        let mut pairs: Vec<_> = given
            .map(|variable| (&variable.name, variable.written()))
            .collect();
        if key == "env" {
            pairs.extend(
                server
                    .found
                    .dummies
                    .iter()
                    .map(|(name, value)| (name, scalar(value))),
            );
        }
        if !pairs.is_empty() {
            lines.push(format!("{key}:"));
            lines.extend(
                pairs
                    .iter()
                    .map(|(name, value)| format!("  {}: {value}", scalar(name))),
            );
        }
    }
    lines
}

fn budgets(server: &Setup) -> Vec<String> {
    let meter = Basis::Model.for_server(&server.name);
    let counted = &server.found.observation.counted;
    let heaviest = meter.each_tool(counted).into_iter().max().unwrap_or(0);
    vec![
        format!(
            "max-tokens: {}",
            with_headroom(meter.total(counted), Unit::Tokens)
        ),
        format!("max-tool-tokens: {}", with_headroom(heaviest, Unit::Tokens)),
    ]
}

/// For a config that has `fail-on-client: true`.
pub fn exceptions(server: &Setup) -> Vec<String> {
    let known = known_problems(&server.name, &server.found.observation);
    if known.is_empty() {
        return Vec::new();
    }
    let opening = [
        "# The server has these problems today. `mcp-cost profile --ignore=` explains them."
            .to_owned(),
        "ignore:".to_owned(),
    ];
    opening
        .into_iter()
        .chain(known.iter().map(|entry| format!("  - {}", scalar(entry))))
        .collect()
}

/// The lines of a server's entry under `servers`, without their indentation. `settings` are added
/// after those that start it.
pub fn entry(server: &Setup, settings: &[String]) -> Vec<String> {
    as_item([launch(server), settings.to_vec(), budgets(server)].concat())
}

/// Makes the lines of a map an item of a list. Comments above its first key stay above it.
pub fn as_item(lines: Vec<String>) -> Vec<String> {
    let first_key = lines
        .iter()
        .position(|line| !line.is_empty() && !line.starts_with('#'))
        .unwrap_or(0);
    let indented = |(index, line): (usize, String)| match index.cmp(&first_key) {
        Ordering::Equal => format!("- {line}"),
        Ordering::Greater if !line.is_empty() => format!("  {line}"),
        _ => line,
    };
    lines.into_iter().enumerate().map(indented).collect()
}

pub fn text(servers: &[Setup]) -> String {
    const BUDGETS: &str = "# Budgets for what a model is sent. Growth of more than 5% and 100 tokens in one change fails too,\n# unless it is accepted.";
    if let [server] = servers {
        let [launch, budgets] = [launch(server), budgets(server)].map(|lines| lines.join("\n"));
        return format!("{launch}\n\n{BUDGETS}\n{budgets}\n");
    }
    let entries = servers.iter().flat_map(|server| entry(server, &[]));
    let entries: String = entries.map(|line| format!("  {line}\n")).collect();
    format!("{BUDGETS}\nservers:\n{entries}")
}

/// An entry of `ignore` for each problem that would fail the gate.
fn known_problems(name: &str, Observation { counted, facts }: &Observation) -> IndexSet<String> {
    let clients = ClientSet::default();
    let assessments = clients.assess(&Listing::new(name, &counted.capture, facts.delivery));
    let mut entries = IndexSet::new();
    for problem in assessments
        .iter()
        .flat_map(|assessment| &assessment.problems)
    {
        if clients.can_fail_on(problem) {
            let rule = problem.rule.id();
            // A comma would end the entry, and outer spaces would be trimmed.
            let glob = problem
                .tool
                .as_ref()
                .map(|tool| tool.replace(|c: char| c == ',' || c.is_whitespace(), "?"));
            entries.insert(glob.map_or(rule.to_owned(), |glob| format!("{rule}:{glob}")));
        }
    }
    entries
}
