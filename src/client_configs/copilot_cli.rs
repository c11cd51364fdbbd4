//! GitHub Copilot CLI's `mcp-config.json`.

use std::path::Path;

use mcp_cost_core::clients::Client;
use serde_json::Value as Json;

use super::document::{ConfigSearch, items, lists, members, text, texts};
use super::entry::add_unapproved;
use super::places::{Places, resolved};
use super::variables::{Syntax, VariableSyntax};
use super::written_launch::WrittenLaunch;
use super::{ClientConfig, ServerEntry, common};

const FILE: &str = "mcp-config.json";
const IN_A_PROJECT: [&str; 2] = [".github/mcp.json", ".mcp.json"];

pub fn recognises(config: &Json, path: &Path) -> bool {
    let has_its_keys = |(_, entry): (_, &Json)| {
        entry["type"] == "local" || items(&entry["tools"]).any(Json::is_string)
    };
    let is_its_file = path.ends_with(".copilot/mcp-config.json") || path.ends_with(IN_A_PROJECT[0]);
    (is_its_file && common::recognises(config)) || members(&config["mcpServers"]).any(has_its_keys)
}

pub fn read(config: &Json, path: &Path, places: &Places) -> ClientConfig {
    ClientConfig::new(
        Some(Client::CopilotCli),
        entries(config, places.workspace_of(path)),
    )
}

pub fn discover(search: &mut ConfigSearch) -> ClientConfig {
    let places = search.places;
    let home = places.folder("COPILOT_HOME", ".copilot");
    // It shares `.mcp.json` with Claude Code, so that file alone is no sign that it is in use.
    if !home.is_dir() {
        return ClientConfig::default();
    }
    let mut settings = vec![
        search.load(home.join("config.json")),
        search.load(home.join("settings.json")),
    ];
    let is_trusted = settings
        .iter()
        .flat_map(|file| items(&file["trustedFolders"]).chain(items(&file["trusted_folders"])))
        .any(|folder| places.here.starts_with(resolved(text(folder))));

    let mut found = entries(&search.load(home.join(FILE)), &places.here);
    let mut projects = Vec::new();
    for folder in places.project_folders() {
        for file in IN_A_PROJECT {
            projects.extend(entries(&search.load(folder.join(file)), &places.here));
        }
    }
    if is_trusted {
        found.extend(projects);
        settings.push(search.load(places.project().join(".github/copilot/settings.json")));
    } else {
        add_unapproved(&mut found, projects);
    }
    for file in &settings {
        for entry in &mut found {
            entry.disable_if(lists(&file["disabledMcpServers"], &entry.name));
        }
    }
    ClientConfig::new(Some(Client::CopilotCli), found)
}

fn entries(config: &Json, workspace: &Path) -> Vec<ServerEntry> {
    let variables = VariableSyntax::new(Syntax::Shell, workspace);
    let entry = |(name, written): (&String, &Json)| {
        // Copilot CLI starts a server whose entry says `disabled`.
        let mut entry = ServerEntry::new(
            name,
            &Json::Null,
            &WrittenLaunch::from_entry(written),
            &variables,
        );
        if written["tools"].is_array() && !lists(&written["tools"], "*") {
            entry.tools.keep_only(texts(&written["tools"]));
        }
        entry
    };
    common::servers(config).into_iter().map(entry).collect()
}
