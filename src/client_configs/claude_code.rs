//! Claude Code's three scopes: the user's servers, the project's `.mcp.json`, and the user's own
//! servers for one project, which it calls local. Each beats the one before.

use std::path::{Path, PathBuf};

use mcp_cost_core::clients::Client;
use serde_json::Value as Json;

use super::document::{ConfigSearch, items, lists, members, text, texts};
use super::entry::add_unapproved;
use super::places::{Places, folder_of, resolved};
use super::tool_filter::portable;
use super::variables::{Syntax, VariableSyntax};
use super::written_launch::WrittenLaunch;
use super::{ClientConfig, ServerEntry, State, claude_plugins, common};
use crate::settings::environment;

const STATE: &str = ".claude.json";
const PROJECT_FILE: &str = ".mcp.json";

pub fn recognises(config: &Json, path: &Path) -> bool {
    let has_local_servers =
        members(&config["projects"]).any(|(_, project)| project["mcpServers"].is_object());
    let is_its_file = path.ends_with(PROJECT_FILE) || path.ends_with(STATE);
    has_local_servers || (is_its_file && common::recognises(config))
}

/// The user named this file, so its servers count as approved.
pub fn read(config: &Json, path: &Path, places: &Places) -> ClientConfig {
    let mut variables = VariableSyntax::new(Syntax::Braces, places.workspace_of(path));
    claude_plugins::define_paths(&mut variables, folder_of(path));
    let project = project_in(config, &places.repository());
    let mut entries = common::entries(config, &variables);
    entries.extend(common::entries(project, &variables));
    let mut turned_off = texts(&project["disabledMcpServers"]);
    turned_off.extend(texts(&project["disabledMcpjsonServers"]));
    // A broken file of settings is no fault of the config that the user named.
    let mut search = ConfigSearch::new(places);
    let mut settings = vec![search.load(users_folder(places).join("settings.json"))];
    settings.extend(load_projects_settings(
        &mut search,
        places.workspace_of(path),
    ));
    ClientConfig {
        turned_off,
        search_from_percent: search_from_percent(&Vec::from_iter(&settings)),
        ..ClientConfig::new(Some(Client::ClaudeCode), entries)
    }
}

pub fn users_folder(places: &Places) -> PathBuf {
    places.folder("CLAUDE_CONFIG_DIR", ".claude")
}

pub fn discover(search: &mut ConfigSearch) -> ClientConfig {
    let places = search.places;
    let folder = users_folder(places);
    let state = search.load(places.folder("CLAUDE_CONFIG_DIR", "").join(STATE));
    let project = project_in(&state, &places.repository());
    let users_settings = search.load(folder.join("settings.json"));
    let projects_settings = load_projects_settings(search, &places.here);
    let mut all_settings = vec![project, &users_settings];
    all_settings.extend(&projects_settings);
    // A repository can commit these settings, so they approve nothing until the user trusts it.
    let mut approving = vec![project, &users_settings];
    if is_trusted(&state, places) {
        approving.extend(&projects_settings);
    }

    let variables = VariableSyntax::new(Syntax::Braces, &places.here);
    let project_files: Vec<_> = (places.folders_from_the_root().into_iter())
        .map(|folder| search.load(folder.join(PROJECT_FILE)))
        .collect();
    let mut chosen: indexmap::IndexMap<_, _> = members(&state["mcpServers"]).collect();
    let mut held_back = Vec::new();
    for (name, written) in project_files
        .iter()
        .flat_map(|file| members(&file["mcpServers"]))
    {
        let is_rejected = all_settings
            .iter()
            .any(|file| lists(&file["disabledMcpjsonServers"], name));
        if !is_rejected && is_approved(name, &approving) {
            chosen.insert(name, written);
        } else {
            let mut entry = ServerEntry::plain(name, written, &variables);
            entry.disable_if(is_rejected);
            held_back.push(entry);
        }
    }
    chosen.extend(members(&project["mcpServers"]));

    let mut found = Vec::new();
    let mut launches = Vec::new();
    for (name, written) in chosen {
        let mut entry = ServerEntry::plain(name, written, &variables);
        apply_switches(&mut entry, project, &all_settings);
        if entry.state == State::Enabled {
            launches.push(WrittenLaunch::from_entry(written));
        }
        found.push(entry);
    }
    for mut entry in claude_plugins::discover(search, &folder, &approving, launches) {
        apply_switches(&mut entry, project, &all_settings);
        found.push(entry);
    }
    add_unapproved(&mut found, held_back);
    ClientConfig {
        search_from_percent: search_from_percent(&all_settings),
        ..ClientConfig::new(Some(Client::ClaudeCode), found)
    }
}

fn load_projects_settings(search: &mut ConfigSearch, folder: &Path) -> [Json; 3] {
    [
        search.load(folder.join(".claude/settings.json")),
        search.load(
            search
                .places
                .repository()
                .join(".claude/settings.local.json"),
        ),
        search.load(folder.join(".claude/settings.local.json")),
    ]
}

/// `None` if the tool search is always on, and 100 if it is off. A later file beats an earlier one,
/// and any of them beats the environment.
fn search_from_percent(settings: &[&Json]) -> Option<i64> {
    const VARIABLE: &str = "ENABLE_TOOL_SEARCH";
    if settings
        .iter()
        .any(|file| lists(&file["permissions"]["deny"], "ToolSearch"))
    {
        return Some(100);
    }
    let written = settings
        .iter()
        .rev()
        .find_map(|file| file["env"].get(VARIABLE));
    let value = written
        .map(text)
        .or_else(|| environment::lookup(VARIABLE))?;
    match value.trim().to_lowercase().as_str() {
        "false" | "0" | "no" | "off" => Some(100),
        "auto" => Some(10),
        other => other
            .strip_prefix("auto:")?
            .parse()
            .ok()
            .map(|percent: i64| percent.clamp(0, 100)),
    }
}

/// What `.claude.json` keeps for a folder.
fn project_in<'a>(state: &'a Json, folder: &Path) -> &'a Json {
    let projects = &state["projects"];
    let by_a_link = || members(projects).find(|(path, _)| resolved(path) == folder);
    projects
        .get(&*folder.to_string_lossy())
        .or_else(|| by_a_link().map(|(_, project)| project))
        .unwrap_or(&Json::Null)
}

fn is_trusted(state: &Json, places: &Places) -> bool {
    let repository = places.repository();
    (places.project_folders().into_iter().chain([&*repository]))
        .any(|folder| project_in(state, folder)["hasTrustDialogAccepted"] == true)
}

fn is_approved(name: &str, settings: &[&Json]) -> bool {
    let approves_all = settings
        .iter()
        .rev()
        .find_map(|file| file["enableAllProjectMcpServers"].as_bool());
    approves_all == Some(true)
        || settings
            .iter()
            .any(|file| lists(&file["enabledMcpjsonServers"], name))
}

/// A tool that `permissions.deny` names is not sent to the model at all.
fn apply_switches(entry: &mut ServerEntry, project: &Json, settings: &[&Json]) {
    entry.disable_if(lists(&project["disabledMcpServers"], &entry.name));
    let server = format!("mcp__{}", portable(&entry.name));
    for file in settings {
        let is_denied =
            items(&file["deniedMcpServers"]).any(|rule| rule["serverName"] == entry.name);
        entry.disable_if(is_denied);
        for rule in texts(&file["permissions"]["deny"]) {
            let pattern = if rule == server { "*" } else { &rule };
            entry
                .tools
                .add_pattern(&format!("{server}__"), pattern, false);
        }
    }
}
