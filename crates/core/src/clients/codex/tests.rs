//! Holds our view to what the real Codex sent for the cases in `tests/fixtures/codex`.

use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::*;
use crate::clients::{Client, Counter};
use crate::list::capture::Capture;
use crate::list::installation::Plugin;
use crate::list::observation::Delivery;
use crate::testing::parsed;
use crate::tokens::count_tokens;

/// Each case's input and what was captured. In the files, `⟦x×3⟧` stands for `xxx`.
macro_rules! cases {
    ($name:literal) => {
        read_cases(include_str!(concat!(
            "../../../../../tests/fixtures/codex/",
            $name,
            ".json"
        )))
    };
}

fn read_cases(file: &str) -> Vec<(Value, Value)> {
    let repeat = Regex::new(r"⟦(.)×(\d+)⟧").unwrap();
    let text = repeat.replace_all(file, |found: &Captures| {
        found[1].repeat(found[2].parse().unwrap())
    });
    let file: Value = serde_json::from_str(&text).unwrap();
    let cases = file["cases"].as_array().unwrap();
    assert!(!cases.is_empty());
    cases
        .iter()
        .map(|case| (case["input"].clone(), case["captured"].clone()))
        .collect()
}

fn capture(server: &Value) -> Capture {
    let tools = parsed(&server["tools"]).as_array().unwrap().to_vec();
    Capture::new(tools, server["instructions"].as_str().map(str::to_owned)).unwrap()
}

/// Gives `read` the listing of each server of these plugins, in the order in which Codex admits them.
fn for_each_server(plugins: &Value, mut read: impl FnMut(&Listing)) {
    let mut servers = Vec::new();
    for plugin in plugins.as_array().unwrap() {
        for (name, server) in plugin["servers"].as_object().unwrap() {
            let is_limited = plugin
                .get("format")
                .is_none_or(|format| format == "agent-plugins");
            servers.push((
                name,
                plugin["name"].as_str().filter(|_| is_limited),
                capture(server),
            ));
        }
    }
    servers.sort_by_key(|(name, ..)| *name);
    let mut bytes_before = 0;
    for (name, plugin, capture) in &servers {
        let mut listing = Listing::new(name, capture, Delivery::default());
        if let Some(plugin) = plugin {
            listing.installation.plugin = Some(Plugin {
                bytes_before,
                ..Plugin::new(plugin, name)
            });
            bytes_before += plugin_bytes_taken(&listing);
        }
        read(&listing);
    }
}

fn in_agent_plugins(mut cases: Vec<(Value, Value)>) -> Vec<(Value, Value)> {
    cases.retain(|(plugins, _)| {
        plugins[0]
            .get("format")
            .is_none_or(|format| format == "agent-plugins")
    });
    assert!(cases.len() >= 2);
    cases
}

#[test]
fn each_entry_is_the_one_that_was_captured_and_is_what_is_counted() {
    for (server, captured) in cases!("code-mode-entries") {
        let capture = capture(&server);
        let listing = Listing::new("my-srv", &capture, Delivery::default());
        let view = view(&listing);
        let ours: Vec<_> = view
            .tools
            .iter()
            .map(|tool| tool.text.as_ref().unwrap().to_string())
            .collect();
        let entries = captured["entries"].as_array().unwrap();
        let theirs: Vec<_> = entries
            .iter()
            .map(|entry| entry["description"].as_str().unwrap())
            .collect();
        assert_eq!(ours, theirs);
        let figures = Client::Codex
            .figures(&[(&listing, &view)], Counter::O200k)
            .unwrap();
        assert_eq!(
            figures.loaded,
            theirs.into_iter().map(count_tokens).sum::<i64>()
        );
    }
}

#[test]
fn many_servers_share_the_room_for_their_lines() {
    for (input, captured) in cases!("code-mode-server-lines") {
        let names: Vec<_> = (0..input["servers"].as_u64().unwrap())
            .map(|number| format!("s{number:02}"))
            .collect();
        let capture = capture(&json!({"tools": [], "instructions": input["instructions"]}));
        let listings: Vec<_> = names
            .iter()
            .map(|name| Listing::new(name, &capture, Delivery::default()))
            .collect();
        let lines = captured["text"].as_str().unwrap().lines();
        assert_eq!(
            request::server_lines(&Vec::from_iter(&listings)),
            Vec::from_iter(lines.filter(|line| line.starts_with("- mcp__")))
        );
    }
}

#[test]
fn a_plugins_texts_are_cut() {
    for (plugins, captured) in in_agent_plugins(cases!("plugin-text")) {
        for_each_server(&plugins, |listing| {
            let tools = view(listing).tools;
            let descriptions: Value = tools
                .iter()
                .map(|tool| (&tool.name, json!(tool.description)))
                .collect();
            assert_eq!(
                json!({"instructions": instructions(listing), "descriptions": descriptions}),
                captured
            );
        });
    }
}

#[test]
fn a_large_tool_of_a_plugin_is_hidden_or_loses_its_parameters() {
    for (plugins, captured) in in_agent_plugins(cases!("plugin-tool-limit")) {
        for_each_server(&plugins, |listing| {
            let tools = view(listing).tools;
            let schemas: Value = tools
                .iter()
                .map(|tool| (&tool.name, tool.schema.to_value()))
                .collect();
            assert_eq!(schemas, captured);
        });
    }
}

#[test]
fn the_tools_of_all_plugins_share_one_limit() {
    for (plugins, captured) in in_agent_plugins(cases!("plugin-total-limit")) {
        let mut names = Vec::new();
        for_each_server(&plugins, |listing| {
            let view = view(listing);
            names.extend(
                view.tools
                    .iter()
                    .map(|tool| request::name_in_scripts(&namespace(listing), &tool.name)),
            );
            let hidden = view.problems.iter().filter(|problem| {
                problem.rule == ClientRule::PluginLimit && problem.effect == Effect::ToolDropped
            });
            assert_eq!(view.tools.len() + hidden.count(), listing.tools.len());
        });
        names.sort();
        assert_eq!(json!(names), captured["tools"]);
    }
}
