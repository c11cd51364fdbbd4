//! The format that Claude Desktop, Cursor, VS Code and Windsurf share, and where each keeps it.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::document::{Search, items, members, text};
use super::places::{Places, folder_of};
use super::variables::{Syntax, Variables};
use super::written_launch::WrittenLaunch;
use super::{ClientConfig, Entry};
use crate::clients::Client;

fn maps(config: &Json) -> impl Iterator<Item = &Json> {
    ["/mcpServers", "/servers", "/mcp/servers"]
        .into_iter()
        .filter_map(|pointer| config.pointer(pointer))
        .filter(|map| map.is_object())
}

/// These clients pass over the keys of others, so such a key must not decide the format.
pub fn is_its_file(path: &Path) -> bool {
    [
        "claude_desktop_config.json",
        ".cursor/mcp.json",
        ".vscode/mcp.json",
        "windsurf/mcp_config.json",
        "cline_mcp_settings.json",
    ]
    .iter()
    .any(|name| path.ends_with(name))
}

pub fn recognises(config: &Json) -> bool {
    maps(config).next().is_some() || is_bare_map(config)
}

/// Whether the servers stand at the top of the file, as they may in a plugin.
pub fn is_bare_map(config: &Json) -> bool {
    let mut values = servers_in_bare_map(config).peekable();
    values.peek().is_some() && values.all(|(_, entry)| !WrittenLaunch::of(entry).is_empty())
}

fn servers_in_bare_map(config: &Json) -> impl Iterator<Item = (&String, &Json)> {
    members(config).filter(|(key, _)| !key.starts_with('$'))
}

pub fn servers(config: &Json) -> Vec<(&String, &Json)> {
    if maps(config).next().is_none() && is_bare_map(config) {
        servers_in_bare_map(config).collect()
    } else {
        maps(config).flat_map(members).collect()
    }
}

pub fn entries(config: &Json, variables: &Variables) -> Vec<Entry> {
    let mut variables = variables.clone();
    for input in items(&config["inputs"]).chain(items(&config["mcp"]["inputs"])) {
        if let Some(default) = input.get("default") {
            variables.define(&format!("input:{}", text(&input["id"])), text(default));
        }
    }
    servers(config)
        .into_iter()
        .map(|(name, entry)| Entry::plain(name, entry, &variables))
        .collect()
}

pub fn read(config: &Json, path: &Path, places: &Places) -> ClientConfig {
    let mut variables = Variables::new(Syntax::Braces, places.workspace_of(path));
    // A plugin's manifest may name a file of any name for its servers.
    variables.define("CLAUDE_PLUGIN_ROOT", folder_of(path));
    let owner = folder_of(path)
        .ends_with(".vscode")
        .then_some(Client::Vscode);
    ClientConfig::new(owner, entries(config, &variables))
}

/// The user's files, and then the project's if the client has such a file.
pub fn merged(search: &mut Search, users: &[PathBuf], projects: Option<&str>) -> Vec<Entry> {
    let places = search.places;
    let workspace = projects.map_or(&*places.here, |file| places.opened_with(file));
    let variables = Variables::new(Syntax::Braces, workspace);
    let projects = projects.map(|file| workspace.join(file));
    (users.iter().chain(&projects))
        .flat_map(|path| entries(&search.load(path), &variables))
        .collect()
}

pub fn claude_desktop(search: &mut Search) -> ClientConfig {
    let applications = search.places.applications();
    let users = applications.join("Claude/claude_desktop_config.json");
    ClientConfig::new(Some(Client::ClaudeDesktop), merged(search, &[users], None))
}

pub fn cursor(search: &mut Search) -> ClientConfig {
    let users = search.places.home.join(".cursor/mcp.json");
    ClientConfig::new(None, merged(search, &[users], Some(".cursor/mcp.json")))
}

pub fn vs_code(search: &mut Search) -> ClientConfig {
    let users = search.places.applications().join("Code/User/mcp.json");
    let entries = merged(search, &[users], Some(".vscode/mcp.json"));
    ClientConfig::new(Some(Client::Vscode), entries)
}

pub fn windsurf(search: &mut Search) -> ClientConfig {
    let users = search.places.home.join(".codeium/windsurf/mcp_config.json");
    ClientConfig::new(None, merged(search, &[users], None))
}
