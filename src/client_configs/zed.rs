//! Zed's `settings.json`, where servers are called context servers.

use std::path::Path;

use mcp_cost_core::error::UsageError;
use serde_json::Value as Json;

use super::document::{ConfigSearch, members, merge, pairs, text, texts};
use super::entry::add_unapproved;
use super::places::Places;
use super::variables::{Syntax, VariableSyntax};
use super::written_launch::WrittenLaunch;
use super::{ClientConfig, ServerEntry};

const IN_A_PROJECT: &str = ".zed/settings.json";

pub fn recognises(config: &Json) -> bool {
    config["context_servers"].is_object()
}

pub fn read(config: &Json, path: &Path, places: &Places) -> ClientConfig {
    let entries = entries(config, &config["agent"], places.workspace_of(path));
    ClientConfig::new(None, entries)
}

pub fn discover(search: &mut ConfigSearch) -> ClientConfig {
    let places = search.places;
    let workspace = places.opened_with(IN_A_PROJECT);
    let folder = if cfg!(windows) {
        places.applications().join("Zed")
    } else {
        places.xdg_config().join("zed")
    };
    let mut settings = search.load(folder.join("settings.json"));
    let agent = settings["agent"].clone();
    let mut projects = search.load(workspace.join(IN_A_PROJECT));
    // Zed keeps its trust in single projects in a database, which we do not read.
    if settings["session"]["trust_all_worktrees"] == true {
        merge(&mut settings, projects.take());
    }
    let mut found = entries(&settings, &agent, workspace);
    add_unapproved(&mut found, entries(&projects, &agent, workspace));
    ClientConfig::new(None, found)
}

fn entries(config: &Json, agent: &Json, workspace: &Path) -> Vec<ServerEntry> {
    let variables = VariableSyntax::new(Syntax::Literal, workspace);
    members(&config["context_servers"])
        .map(|(name, written)| {
            let mut entry = entry(name, written, &variables);
            apply_profile(&mut entry, agent);
            entry
        })
        .collect()
}

fn entry(name: &str, written: &Json, variables: &VariableSyntax) -> ServerEntry {
    let mut launch = WrittenLaunch::from_entry(written);
    // Older releases nest the command.
    let nested = &written["command"];
    if nested["path"].is_string() {
        launch.command = [vec![text(&nested["path"])], texts(&nested["args"])].concat();
        launch.env = pairs(&nested["env"]);
    }
    let mut entry = ServerEntry::new(name, written, &launch, variables);
    if launch.is_empty() {
        entry.launch = Err(UsageError::new(
            "It comes from an extension, whose command only Zed knows. Measure it apart with `--command`.",
        ));
    }
    entry
}

/// The agent's default profile chooses the tools. Of the built-in ones, only `write` takes all.
fn apply_profile(entry: &mut ServerEntry, agent: &Json) {
    let name = agent["default_profile"].as_str().unwrap_or("write");
    let profile = &agent["profiles"][name];
    let choices = &profile["context_servers"][&entry.name]["tools"];
    let set_to = |wanted: bool| {
        let chosen = members(choices).filter(|(_, is_on)| **is_on == wanted);
        chosen.map(|(tool, _)| tool.clone()).collect()
    };
    let takes_all = profile["enable_all_context_servers"].as_bool();
    if takes_all.unwrap_or(name == "write") {
        entry.tools.deny(set_to(false));
    } else {
        entry.tools.keep_only(set_to(true));
    }
}
