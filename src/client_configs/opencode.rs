//! OpenCode's `opencode.json`.

use std::path::{Path, PathBuf};

use mcp_cost_core::clients::Client;
use serde_json::{Value as Json, json};

use super::document::{ConfigSearch, members, merge, pairs, texts};
use super::places::{Places, folder_of};
use super::variables::{Syntax, VariableSyntax, anchor_files};
use super::written_launch::WrittenLaunch;
use super::{ClientConfig, ServerEntry, document};
use crate::settings::environment::variable;

const FILES: [&str; 2] = ["opencode.json", "opencode.jsonc"];

pub fn recognises(config: &Json, path: &Path) -> bool {
    let is_its_entry =
        |(_, entry): (_, &Json)| entry["command"].is_array() || entry["type"] == "remote";
    config["mcp"].is_object()
        && (FILES.iter().any(|name| path.ends_with(name))
            || members(&config["mcp"]).any(is_its_entry)
            || members(&config["mcp"]["servers"]).any(is_its_entry))
}

pub fn read(config: Json, path: &Path, places: &Places) -> ClientConfig {
    let config = prepared(config, folder_of(path), places);
    read_merged_config(&config, places.workspace_of(path))
}

/// OpenCode merges all of its files, key by key, and asks for no approval. A project's file may be
/// a stranger's, so a server that it adds or changes is only named.
pub fn discover(search: &mut ConfigSearch) -> ClientConfig {
    let places = search.places;
    let (mut merged, mut users) = (Json::Null, Json::Null);
    let mut projects_with_servers = Vec::new();
    let projects = project_paths(places);
    for path in [
        users_paths(places),
        projects.clone(),
        users_last_paths(places),
    ]
    .concat()
    {
        let config = prepared(search.load(&path), folder_of(&path), places);
        if !projects.contains(&path) {
            merge(&mut users, config.clone());
        } else if members(&config["mcp"]).next().is_some() {
            projects_with_servers.push(path);
        }
        merge(&mut merged, config);
    }
    if let Some(text) = variable("OPENCODE_CONFIG_CONTENT")
        && let Ok(config) = document::parse(&text, Path::new(""))
    {
        let config = prepared(config, &places.here, places);
        merge(&mut users, config.clone());
        merge(&mut merged, config);
    }
    let mut config = read_merged_config(&merged, &places.here);
    for entry in &mut config.entries {
        if merged["mcp"][&entry.name] != users["mcp"][&entry.name] {
            entry.await_approval();
        }
    }
    config.unapproved_files = projects_with_servers;
    config
}

/// The settings get copied to another folder, so each `{file:PATH}` is made absolute.
pub fn users_settings(search: &mut ConfigSearch) -> Json {
    let places = search.places;
    let mut settings = Json::Null;
    for path in [users_paths(places), users_last_paths(places)].concat() {
        let mut config = search.load(&path);
        anchor(
            &mut config,
            folder_of(&places.here.join(path)),
            &places.home,
        );
        merge(&mut settings, config);
    }
    settings
}

/// The user's files, over which a project's are laid.
fn users_paths(places: &Places) -> Vec<PathBuf> {
    let folder = places.xdg_config().join("opencode");
    let names = ["config.json"].into_iter().chain(FILES);
    let named = variable("OPENCODE_CONFIG").map(PathBuf::from);
    names.map(|name| folder.join(name)).chain(named).collect()
}

/// The user's files that are laid over a project's.
fn users_last_paths(places: &Places) -> Vec<PathBuf> {
    let named = variable("OPENCODE_CONFIG_DIR").map(PathBuf::from);
    let folders = [places.home.join(".opencode")].into_iter().chain(named);
    folders
        .flat_map(|folder| FILES.map(|name| folder.join(name)))
        .collect()
}

/// The later over the earlier.
fn project_paths(places: &Places) -> Vec<PathBuf> {
    let projects = if variable("OPENCODE_DISABLE_PROJECT_CONFIG")
        .is_some_and(|set| set == "1" || set == "true")
    {
        Vec::new()
    } else if places.checkout.is_some() {
        places.project_folders()
    } else {
        places.folders_from_the_root()
    };
    let hidden = projects
        .iter()
        .rev()
        .filter(|folder| **folder != places.home);
    let folders =
        (projects.iter().map(PathBuf::from)).chain(hidden.map(|folder| folder.join(".opencode")));
    folders
        .flat_map(|folder| FILES.map(|name| folder.join(name)))
        .collect()
}

/// Brings one file into the form in which it can be merged with others.
fn prepared(mut config: Json, folder: &Path, places: &Places) -> Json {
    let Some(Json::Object(servers)) = config.get_mut("mcp") else {
        return config;
    };
    // The newer format nests the servers, has a `timeout` beside them, and says `disabled`.
    let is_setting = |value: &Json| !value["type"].is_string() && !value["enabled"].is_boolean();
    if servers.get("timeout").is_some_and(is_setting) {
        servers.shift_remove("timeout");
    }
    if servers.get("servers").is_some_and(is_setting)
        && let Some(Json::Object(nested)) = servers.shift_remove("servers")
    {
        for (name, entry) in nested {
            servers.entry(name).or_insert(entry);
        }
    }
    for entry in servers.values_mut() {
        if let Some(fields) = entry.as_object_mut()
            && let Some(disabled) = fields.shift_remove("disabled")
        {
            fields.entry("enabled").or_insert(json!(disabled != true));
        }
        anchor(entry, folder, &places.home);
    }
    config
}

fn anchor(value: &mut Json, folder: &Path, home: &Path) {
    match value {
        Json::String(text) => *text = anchor_files(text, folder, home),
        Json::Array(items) => items.iter_mut().for_each(|item| anchor(item, folder, home)),
        Json::Object(fields) => fields
            .values_mut()
            .for_each(|field| anchor(field, folder, home)),
        _ => {}
    }
}

fn read_merged_config(config: &Json, workspace: &Path) -> ClientConfig {
    let variables = VariableSyntax::new(Syntax::OpenCode, workspace);
    let agent = config["default_agent"].as_str().unwrap_or("build");
    let rules = [tool_rules(config), tool_rules(&config["agent"][agent])].concat();
    let entry = |(name, written): (&String, &Json)| {
        let mut launch = WrittenLaunch::from_entry(written);
        if written["command"].is_array() {
            launch.command = texts(&written["command"]);
        }
        launch.env = pairs(&written["environment"]);
        let mut entry = ServerEntry::new(name, written, &launch, &variables);
        for (pattern, is_kept) in &rules {
            entry
                .tools
                .add_pattern(&format!("{name}_"), pattern, *is_kept);
        }
        entry
    };
    let entries = members(&config["mcp"]).map(entry).collect();
    ClientConfig::new(Some(Client::Opencode), entries)
}

/// Patterns of tool names, each with whether it keeps the tool. `tools` is the older way to write
/// `permission`.
fn tool_rules(settings: &Json) -> Vec<(String, bool)> {
    let action = |is_on: &Json| json!(if is_on == false { "deny" } else { "allow" });
    let mut permissions: Json = members(&settings["tools"])
        .map(|(pattern, is_on)| (pattern.clone(), action(is_on)))
        .collect();
    let given = match &settings["permission"] {
        Json::String(for_all) => json!({"*": for_all}),
        other => other.clone(),
    };
    merge(&mut permissions, given);
    // A tool is hidden only if its last rule denies it for every argument.
    let hides = |rule: &Json| {
        rule == "deny"
            || members(rule)
                .last()
                .is_some_and(|(arguments, action)| arguments == "*" && action == "deny")
    };
    members(&permissions)
        .map(|(pattern, rule)| (pattern.clone(), !hides(rule)))
        .collect()
}
