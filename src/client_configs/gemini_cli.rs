//! Gemini CLI's `settings.json`.

use std::path::{Path, PathBuf};

use mcp_cost_core::clients::Client;
use serde_json::Value as Json;

use super::document::{ConfigSearch, lists, members, texts};
use super::entry::add_unapproved;
use super::places::{Places, folder_of, resolved};
use super::tool_filter::portable;
use super::variables::{Syntax, VariableSyntax, read_env_file};
use super::written_launch::WrittenLaunch;
use super::{ClientConfig, ServerEntry, gemini_extensions};
use crate::settings::environment::variable;

pub const SETTINGS: &str = ".gemini/settings.json";

pub fn recognises(config: &Json, path: &Path) -> bool {
    let has_its_keys = |(_, entry): (_, &Json)| {
        ["includeTools", "excludeTools", "httpUrl", "trust"]
            .iter()
            .any(|key| entry.get(key).is_some())
    };
    let has_its_lists = ["/mcp/excluded", "/mcp/allowed", "/tools/exclude"]
        .iter()
        .any(|list| config.pointer(list).is_some());
    config["mcpServers"].is_object()
        && (path.ends_with(SETTINGS)
            || path.ends_with(gemini_extensions::MANIFEST)
            || has_its_lists
            || members(&config["mcpServers"]).any(has_its_keys))
}

pub fn read(config: &Json, path: &Path, places: &Places) -> ClientConfig {
    let mut variables = VariableSyntax::new(Syntax::Shell, places.workspace_of(path));
    let mut settings = vec![config.clone()];
    if path.ends_with(gemini_extensions::MANIFEST) {
        gemini_extensions::define_paths(&mut variables, folder_of(path), places);
        settings.push(gemini_extensions::as_settings(config));
    }
    let mut entries = entries(config, &variables);
    apply_switches(&mut entries, &settings);
    ClientConfig::new(Some(Client::GeminiCli), entries)
}

/// Extensions, then the user's settings, then those of the current folder. No parent is searched.
pub fn discover(search: &mut ConfigSearch) -> ClientConfig {
    let places = search.places;
    let home = places.folder("GEMINI_CLI_HOME", "");
    let folder = home.join(".gemini");
    let users = search.load(home.join(SETTINGS));
    let projects = search.load(places.here.join(SETTINGS));
    let trust = trust(search, &folder, &users);

    let mut variables = VariableSyntax::new(Syntax::Shell, &places.here);
    let env_folders = places.here.ancestors().filter(|_| trust == Some(true));
    let env_file = (env_folders.chain([&*home]))
        .flat_map(|folder| [folder.join(".gemini/.env"), folder.join(".env")])
        .find(|path| path.is_file());
    if let Some(Ok(pairs)) = env_file.as_deref().map(read_env_file) {
        variables.from_env_file.extend(pairs);
    }

    let mut found = Vec::new();
    let mut settings = Vec::new();
    for (root, manifest) in gemini_extensions::active(search, &folder.join("extensions")) {
        let mut variables = variables.clone();
        gemini_extensions::define_paths(&mut variables, &root, places);
        found.extend(entries(&manifest, &variables));
        settings.push(gemini_extensions::as_settings(&manifest));
    }
    found.extend(entries(&users, &variables));
    settings.push(users);
    if trust == Some(true) {
        found.extend(entries(&projects, &variables));
        settings.push(projects);
    } else {
        add_unapproved(&mut found, entries(&projects, &variables));
    }
    apply_switches(&mut found, &settings);

    let switches = search.load(folder.join("mcp-server-enablement.json"));
    for entry in &mut found {
        let is_off = switches[entry.name.trim().to_lowercase()]["enabled"] == false;
        // In a folder that the user distrusts, not even the user's own servers start.
        entry.disable_if(is_off || trust == Some(false));
    }
    ClientConfig::new(Some(Client::GeminiCli), found)
}

/// Whether the user trusts the current folder. `None` if Gemini CLI would ask.
fn trust(search: &mut ConfigSearch, folder: &Path, users: &Json) -> Option<bool> {
    if let Some(Ok(given)) = variable("GEMINI_CLI_TRUST_WORKSPACE").map(|text| text.parse()) {
        return Some(given);
    }
    if users["security"]["folderTrust"]["enabled"] == false {
        return Some(true);
    }
    let path = variable("GEMINI_CLI_TRUSTED_FOLDERS_PATH")
        .map_or(folder.join("trustedFolders.json"), PathBuf::from);
    let rules = search.load(path);
    let covers_here = |(path, level): &(&String, &Json)| {
        let path = Path::new(path);
        let covered = if *level == "TRUST_PARENT" {
            folder_of(path)
        } else {
            path
        };
        search.places.here.starts_with(resolved(covered))
    };
    let (_, level) = members(&rules)
        .filter(covers_here)
        .max_by_key(|(path, _)| path.len())?;
    Some(level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}

fn entries(config: &Json, variables: &VariableSyntax) -> Vec<ServerEntry> {
    members(&config["mcpServers"])
        .map(|(name, written)| entry(name, written, variables))
        .collect()
}

fn entry(name: &str, written: &Json, variables: &VariableSyntax) -> ServerEntry {
    let mut launch = WrittenLaunch::from_entry(written);
    if let Some(url) = written["httpUrl"].as_str() {
        launch.url = Some(url.to_owned());
    }
    // Gemini CLI knows neither `disabled` nor `disabledTools`, so they switch nothing off.
    let mut entry = ServerEntry::new(name, &Json::Null, &launch, variables);
    if written["includeTools"].is_array() {
        // A name may be followed by arguments in brackets.
        let names = texts(&written["includeTools"]).into_iter();
        let bare = names.map(|name| name.split('(').next().unwrap_or_default().to_owned());
        entry.tools.keep_only(bare.collect());
    }
    entry.tools.deny(texts(&written["excludeTools"]));
    entry
}

/// Each settings file can turn servers and tools off, but none can turn them back on.
fn apply_switches(entries: &mut [ServerEntry], files: &[Json]) {
    for settings in files {
        let allowed = &settings["mcp"]["allowed"];
        let excluded = &settings["mcp"]["excluded"];
        for entry in entries.iter_mut() {
            let is_allowed = texts(allowed).is_empty() || lists(allowed, &entry.name);
            entry.disable_if(!is_allowed || lists(excluded, &entry.name) || lists(excluded, "*"));
            let prefix = format!("mcp_{}_", entry.name);
            for name in texts(&settings["tools"]["exclude"]) {
                if name == "mcp_*" || name == format!("{prefix}*") {
                    entry.tools.keep_only(Vec::new());
                } else {
                    entry.tools.add_pattern(&prefix, &portable(&name), false);
                    entry.tools.deny(vec![name]);
                }
            }
        }
    }
}
