//! Which tool a test case expects.

use itertools::Itertools;
use serde_json::{Map, Value};

use super::keys::Key;

/// Whether the server lists a tool of this name.
pub type IsListed<'a> = &'a dyn Fn(&str) -> bool;

const NO_TOOL: [&str; 5] = ["none", "null", "n/a", "no_tool", "no-tool"];

/// A tool that a record names.
struct Mention {
    tool: String,
    /// Not merely named: the record says that it is the right one.
    is_expected: bool,
    is_said_to_be_a_tool: bool,
    is_a_choice: bool,
}

/// The tools of which any one serves. `None` if the record leaves that open.
pub fn expected_tools(record: &Map<String, Value>, is_listed: IsListed) -> Option<Vec<String>> {
    let keys: Vec<_> = record.keys().map(|key| Key::new(key)).collect();
    let mut mentions = Vec::new();
    let mut is_settled = false;
    for (key, value) in keys.iter().zip(record.values()) {
        if key.is_about_the_outcome() && !key.is_passed_over() && !key.may_be_an_offer() {
            // The text of an expected answer does not say that no tool is called.
            is_settled |= key.holds_a_tool() || !value.is_string();
            collect_mentions(key, value, is_listed, &mut mentions);
        }
    }
    // Beside `expected_tools`, a plain `tool` only says what the case is about.
    if keys
        .iter()
        .any(|key| key.is_expected() && key.holds_a_tool() && !key.is_passed_over())
    {
        mentions.retain(|mention| mention.is_expected || mention.is_a_choice);
    }
    let mut best = mentions.into_iter().max_set_by_key(|mention| {
        (
            mention.is_expected,
            mention.is_said_to_be_a_tool,
            !mention.is_a_choice,
        )
    });
    // Of a sequence of calls, take the last, since the first is often only a look-up.
    if let Some(last) = best.pop_if(|mention| !mention.is_a_choice) {
        return Some(vec![last.tool]);
    }
    let choices: Vec<_> = best
        .into_iter()
        .map(|mention| mention.tool)
        .unique()
        .collect();
    (is_settled || !choices.is_empty()).then_some(choices)
}

fn collect_mentions(path: &Key, value: &Value, is_listed: IsListed, found: &mut Vec<Mention>) {
    match value {
        Value::String(text) => {
            // A table's cell has no other way to hold a list.
            let names = text.split([',', ';', '|', '>', '→']);
            let names = names.map(|name| name.trim_end_matches('-').trim());
            if names.clone().any(|name| name.contains(char::is_whitespace)) {
                return;
            }
            let tools = names.filter_map(|name| tool_named(name, is_listed));
            for tool in tools.filter(|tool| path.holds_a_tool() || is_listed(tool)) {
                found.push(Mention {
                    tool,
                    is_expected: path.is_expected(),
                    is_said_to_be_a_tool: path.holds_a_tool(),
                    is_a_choice: path.is_a_choice() || text.contains('|'),
                });
            }
        }
        Value::Array(items) => {
            for item in items {
                collect_mentions(path, item, is_listed, found);
            }
        }
        Value::Object(members) => {
            // An assertion says in its `type` what its other members are, as `not-contains` does.
            let kind = Key::new(value["type"].as_str().unwrap_or_default());
            for (key, member) in members.iter().filter(|(key, _)| *key != "type") {
                let key = Key::new(key);
                if !kind.is_passed_over() && !key.is_passed_over() && !key.is_only_a_request() {
                    collect_mentions(&path.followed_by(&key), member, is_listed, found);
                }
            }
        }
        _ => {}
    }
}

/// The server's own name for a tool, which a client prefixes. `None` for a word such as `none`.
pub fn tool_named(name: &str, is_listed: IsListed) -> Option<String> {
    if NO_TOOL.contains(&name.to_lowercase().as_str()) || !name.contains(char::is_alphanumeric) {
        return None;
    }
    let in_claude_code = name
        .strip_prefix("mcp__")
        .and_then(|rest| rest.split_once("__"));
    let after_a_server = name.split_once("__").or(name.split_once(['.', '/', ':']));
    let spellings = [
        in_claude_code.map(|(_, tool)| tool),
        Some(name),
        after_a_server.map(|(_, tool)| tool),
    ];
    let listed = spellings.into_iter().flatten().find(|tool| is_listed(tool));
    Some(listed.unwrap_or(name).to_owned())
}
