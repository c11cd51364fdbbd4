//! The format that Claude Desktop, Cursor, VS Code and Windsurf share, and where each keeps it.

use std::path::Path;

use mcp_cost_core::clients::Client;
use serde_json::Value as Json;

use super::document::{ConfigSearch, items, members, text};
use super::entry::add_unapproved;
use super::places::{Places, folder_of};
use super::variables::{Syntax, VariableSyntax};
use super::written_launch::WrittenLaunch;
use super::{ClientConfig, ServerEntry};

fn maps(config: &Json) -> impl Iterator<Item = &Json> {
    ["/mcpServers", "/servers", "/mcp/servers"]
        .into_iter()
        .filter_map(|pointer| config.pointer(pointer))
        .filter(|map| map.is_object())
}

/// These paths use the common format, even if the file has another client's keys.
pub fn has_known_path(path: &Path) -> bool {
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

/// The part of a dev container's config, or of a workspace's file, that has VS Code's servers.
pub fn vs_code_section(config: &Json) -> Option<&Json> {
    [
        "/customizations/vscode",
        "/customizations/vscode/settings",
        "/settings",
    ]
    .into_iter()
    .filter_map(|pointer| config.pointer(pointer))
    .find(|section| section["mcp"]["servers"].is_object())
}

pub fn recognises(config: &Json) -> bool {
    maps(config).next().is_some() || is_bare_map(config)
}

/// Whether the servers stand at the top of the file, as they may in a plugin.
pub fn is_bare_map(config: &Json) -> bool {
    let mut values = servers_in_bare_map(config).peekable();
    values.peek().is_some() && values.all(|(_, entry)| !WrittenLaunch::from_entry(entry).is_empty())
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

pub fn entries(config: &Json, variables: &VariableSyntax) -> Vec<ServerEntry> {
    let mut variables = variables.clone();
    for input in items(&config["inputs"]).chain(items(&config["mcp"]["inputs"])) {
        if let Some(default) = input.get("default") {
            variables.define(&format!("input:{}", text(&input["id"])), text(default));
        }
    }
    servers(config)
        .into_iter()
        .map(|(name, entry)| ServerEntry::plain(name, entry, &variables))
        .collect()
}

pub fn read(config: &Json, path: &Path, places: &Places) -> ClientConfig {
    let mut variables = VariableSyntax::new(Syntax::Braces, places.workspace_of(path));
    // A plugin's manifest may name a file of any name for its servers.
    variables.define("CLAUDE_PLUGIN_ROOT", folder_of(path));
    let owner = folder_of(path)
        .ends_with(".vscode")
        .then_some(Client::Vscode);
    ClientConfig::new(owner, entries(config, &variables))
}

/// The servers of a client that has only the user's file.
pub fn read_users_entries(search: &mut ConfigSearch, path: &Path) -> Vec<ServerEntry> {
    let variables = VariableSyntax::new(Syntax::Braces, &search.places.here);
    entries(&search.load(path), &variables)
}

/// An editor keeps its approvals in a database, so the project's servers are only named.
fn read_editors_config(
    search: &mut ConfigSearch,
    owner: Option<Client>,
    users: &Path,
    projects: &str,
) -> ClientConfig {
    let workspace = search.places.opened_with(projects);
    let variables = VariableSyntax::new(Syntax::Braces, workspace);
    let mut config = ClientConfig::new(owner, entries(&search.load(users), &variables));
    let count = config.entries.len();
    let projects = workspace.join(projects);
    add_unapproved(
        &mut config.entries,
        entries(&search.load(&projects), &variables),
    );
    if config.entries.len() > count {
        config.unapproved_files.push(projects);
    }
    config
}

pub fn claude_desktop(search: &mut ConfigSearch) -> ClientConfig {
    let file = "Claude/claude_desktop_config.json";
    // Its installer for Windows makes a package, which has a copy of its own of the settings' folder.
    let packages = search.places.folder("LOCALAPPDATA", "AppData/Local");
    let packaged = packages
        .join("Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming")
        .join(file);
    let users = if packaged.is_file() {
        packaged
    } else {
        search.places.applications().join(file)
    };
    ClientConfig::new(
        Some(Client::ClaudeDesktop),
        read_users_entries(search, &users),
    )
}

pub fn cursor(search: &mut ConfigSearch) -> ClientConfig {
    let users = search.places.home.join(".cursor/mcp.json");
    read_editors_config(search, None, &users, ".cursor/mcp.json")
}

pub fn vs_code(search: &mut ConfigSearch) -> ClientConfig {
    let users = search.places.applications().join("Code/User/mcp.json");
    read_editors_config(search, Some(Client::Vscode), &users, ".vscode/mcp.json")
}

pub fn windsurf(search: &mut ConfigSearch) -> ClientConfig {
    let users = search.places.home.join(".codeium/windsurf/mcp_config.json");
    ClientConfig::new(None, read_users_entries(search, &users))
}
