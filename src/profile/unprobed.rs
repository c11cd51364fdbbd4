//! The read-only tools whose answers nothing measures, and probes for them. We call none ourselves.

use itertools::Itertools;
use mcp_cost_core::json::Json;
use mcp_cost_core::list::capture::{is_read_only, tool_name};
use mcp_cost_io::mcp::{Call, Probe};
use serde::{Deserialize, Serialize};

/// Stands for a value that only the user knows.
const TO_FILL_IN: &str = "FILL_IN";

#[derive(Serialize, Deserialize)]
pub struct UnprobedTool {
    pub name: String,
    /// An item for the config's `probes`, on one line.
    probe: String,
}

/// Those that need no arguments come first, since their probes work as they are.
pub fn find_unprobed(tools: &[Json], probes: &[Probe]) -> Vec<UnprobedTool> {
    let has_a_probe = |tool: &Json| {
        probes
            .iter()
            .any(|probe| probe.call == Call::Tool && probe.target == tool_name(tool))
    };
    let unprobed = tools
        .iter()
        .filter(|tool| is_read_only(tool) && !has_a_probe(tool));
    let with_a_probe = |tool: &Json| {
        let schema = tool.get("inputSchema").unwrap_or(&Json::Null);
        let argument = |name| {
            let parameter = schema
                .get("properties")
                .and_then(|all| all.get(name))
                .unwrap_or(&Json::Null);
            let offered = parameter
                .given("default")
                .or(parameter.items("examples").first())
                .or(parameter.items("enum").first());
            format!(
                "{}: {}",
                in_yaml(name),
                offered.map_or(TO_FILL_IN.to_owned(), Json::canonical)
            )
        };
        let arguments = schema
            .items("required")
            .iter()
            .filter_map(Json::as_str)
            .map(argument)
            .join(", ");
        let arguments = if arguments.is_empty() {
            arguments
        } else {
            format!(", arguments: {{{arguments}}}")
        };
        UnprobedTool {
            name: tool_name(tool).to_owned(),
            probe: format!("{{tool: {}{arguments}}}", in_yaml(tool_name(tool))),
        }
    };
    unprobed
        .map(with_a_probe)
        .sorted_by_key(|tool| tool.probe.contains(TO_FILL_IN))
        .collect()
}

/// A name comes from the server, so any but a plain word is quoted. So are the short words that YAML takes for values.
fn in_yaml(name: &str) -> String {
    let is_a_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || "_-".contains(character));
    let is_a_value = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"]
        .contains(&name.to_lowercase().as_str());
    if is_a_word && !is_a_value {
        name.to_owned()
    } else {
        Json::from(name).canonical()
    }
}

/// Lines for the config.
pub fn probes_to_paste(tools: &[UnprobedTool]) -> String {
    let items = tools.iter().map(|tool| format!("\n  - {}", tool.probe));
    "probes:".to_owned() + &String::from_iter(items)
}
