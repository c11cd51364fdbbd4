//! Codex's `config.toml`.

use std::path::{Path, PathBuf};

use mcp_cost_core::clients::Client;
use mcp_cost_core::error::UsageError;
use mcp_cost_core::text::phrases::quoted;
use serde_json::Value as Json;

use super::document::{ConfigSearch, items, members, merge, pairs, texts};
use super::entry::add_unapproved;
use super::places::{Places, resolved};
use super::variables::{Syntax, VariableSyntax};
use super::written_launch::WrittenLaunch;
use super::{ClientConfig, ServerEntry};
use crate::settings::environment;

pub fn recognises(config: &Json) -> bool {
    config["mcp_servers"].is_object()
}

pub fn read(config: &Json, path: &Path, places: &Places) -> ClientConfig {
    let entries = entries(config, places.workspace_of(path));
    ClientConfig::new(Some(Client::Codex), entries)
}

pub fn users_folder(places: &Places) -> PathBuf {
    places.folder("CODEX_HOME", ".codex")
}

/// The user's file, and over it each trusted one from the project's top down, key by key.
pub fn discover(search: &mut ConfigSearch) -> ClientConfig {
    let places = search.places;
    let home = users_folder(places);
    let users = search.load(home.join("config.toml"));
    let mut trusted = users.clone();
    let mut untrusted = Json::Null;
    for folder in places.project_folders() {
        if resolved(folder.join(".codex")) == resolved(&home) {
            continue;
        }
        let config = search.load(folder.join(".codex/config.toml"));
        if is_trusted(&users, &[folder, places.project(), &places.repository()]) {
            merge(&mut trusted, config);
        } else {
            merge(&mut untrusted, config);
        }
    }
    let mut found = entries(&trusted, &places.here);
    add_unapproved(&mut found, entries(&untrusted, &places.here));
    ClientConfig::new(Some(Client::Codex), found)
}

/// The first of `folders` that has a `trust_level` in the user's config decides.
fn is_trusted(users: &Json, folders: &[&Path]) -> bool {
    let level = folders.iter().find_map(|folder| {
        let (_, project) =
            members(&users["projects"]).find(|(path, _)| resolved(path) == *folder)?;
        project["trust_level"].as_str()
    });
    level == Some("trusted")
}

fn entries(config: &Json, workspace: &Path) -> Vec<ServerEntry> {
    let variables = VariableSyntax::new(Syntax::Literal, workspace);
    members(&config["mcp_servers"])
        .map(|(name, written)| entry(name, written, &variables))
        .collect()
}

/// Codex does not expand variables in strings. Keys such as `env_vars` name them instead.
fn entry(name: &str, written: &Json, variables: &VariableSyntax) -> ServerEntry {
    let mut launch = WrittenLaunch::from_entry(written);
    let passed_on = items(&written["env_vars"])
        .filter_map(|item| item.as_str().or(item["name"].as_str()))
        .filter_map(|name| Some((name.to_owned(), environment::lookup(name)?)));
    launch.env = passed_on.chain(launch.env).collect();
    launch.headers = pairs(&written["http_headers"]);
    for (header, variable) in pairs(&written["env_http_headers"]) {
        let value = environment::lookup(&variable);
        launch.headers.extend(value.map(|value| (header, value)));
    }
    let token_variable = written["bearer_token_env_var"].as_str();
    let token = token_variable.and_then(environment::lookup);
    if let Some(token) = &token {
        let header = ("Authorization".to_owned(), format!("Bearer {token}"));
        launch.headers.push(header);
    }

    let mut entry = ServerEntry::new(name, written, &launch, variables);
    if let (Some(variable), None) = (token_variable, token) {
        // People paste the token itself here, so only what looks like a name is repeated.
        let is_a_name = variable
            .chars()
            .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
        let shown = if is_a_name {
            quoted(variable)
        } else {
            "a variable".to_owned()
        };
        entry.launch = Err(UsageError::new(format!(
            "Its `bearer_token_env_var` names {shown}, which has no value here. Set the variable."
        )));
    }
    if written["enabled_tools"].is_array() {
        entry.tools.keep_only(texts(&written["enabled_tools"]));
    }
    entry.tools.deny(texts(&written["disabled_tools"]));
    entry
}
