//! Claude Code's plugins, which bring servers in `.mcp.json` or in their manifest.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use mcp_cost_core::clients::Client;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::files::FileError;
use serde_json::Value as Json;

use super::document::{ConfigSearch, items, members, text};
use super::places::{Places, folder_of, resolved};
use super::variables::{Syntax, VariableSyntax};
use super::written_launch::WrittenLaunch;
use super::{ClientConfig, ServerEntry, common};

const MANIFEST: &str = ".claude-plugin/plugin.json";

pub fn is_manifest(path: &Path) -> bool {
    path.ends_with(MANIFEST)
}

pub fn define_paths(variables: &mut VariableSyntax, root: &Path) {
    variables.define("CLAUDE_PLUGIN_ROOT", root);
    // The plugin's real data is the user's, and a measurement has no business changing it.
    variables.define("CLAUDE_PLUGIN_DATA", std::env::temp_dir());
}

/// Completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum BadManifest {
    #[error("needs another file: {}", .0.to_string().trim_end_matches('.'))]
    Incomplete(FileError),
    #[error("is the manifest of a plugin that has no MCP servers")]
    NoServers,
}

pub fn read_manifest(
    manifest: &Json,
    path: &Path,
    places: &Places,
) -> Result<ClientConfig, BadManifest> {
    let root = folder_of(folder_of(path));
    let mut search = ConfigSearch::new(places);
    let servers = servers(&mut search, manifest, root);
    if let Some((_, error)) = search.broken.into_iter().next() {
        return Err(BadManifest::Incomplete(error));
    }
    if servers.is_empty() {
        return Err(BadManifest::NoServers);
    }
    let variables = variables(manifest, root, root);
    let plugin = manifest["name"].as_str().unwrap_or("plugin");
    let entry = |(name, written): (&String, &Json)| {
        ServerEntry::plain(&format!("plugin:{plugin}:{name}"), written, &variables)
    };
    let entries = servers.iter().map(entry).collect();
    Ok(ClientConfig::new(Some(Client::ClaudeCode), entries))
}

/// The servers of the plugins that are installed and enabled. Claude Code skips one that is started
/// just as another server is, so `known` has the launches of the others.
pub fn discover(
    search: &mut ConfigSearch,
    folder: &Path,
    settings: &[&Json],
    mut known: Vec<WrittenLaunch>,
) -> Vec<ServerEntry> {
    let places = search.places;
    let enabled: IndexMap<_, _> = settings
        .iter()
        .flat_map(|file| members(&file["enabledPlugins"]))
        .collect();
    let installed = search.load(folder.join("plugins/installed_plugins.json"));
    let mut entries = Vec::new();
    for (id, _) in enabled.into_iter().filter(|(_, is_on)| **is_on == true) {
        let Some(root) = installation(&installed["plugins"][id], places) else {
            continue;
        };
        let manifest = search.load(root.join(MANIFEST));
        let variables = variables(&manifest, &root, &places.here);
        let plugin = manifest["name"]
            .as_str()
            .or(id.split('@').next())
            .unwrap_or(id);
        for (name, written) in servers(search, &manifest, &root) {
            let mut launch = WrittenLaunch::from_entry(&written);
            for word in &mut launch.command {
                *word = word.replace("${CLAUDE_PLUGIN_ROOT}", &root.to_string_lossy());
            }
            let is_same =
                |other: &WrittenLaunch| other.command == launch.command && other.url == launch.url;
            if !known.iter().any(is_same) {
                let name = format!("plugin:{plugin}:{name}");
                entries.push(ServerEntry::plain(&name, &written, &variables));
                known.push(launch);
            }
        }
    }
    entries
}

/// A plugin may be installed once for the user and once for each project.
fn installation(record: &Json, places: &Places) -> Option<PathBuf> {
    let is_for_here = |install: &&Json| {
        let project = install["projectPath"].as_str();
        project.is_some_and(|project| places.here.starts_with(resolved(project)))
    };
    let install = (items(record).find(is_for_here))
        .or(items(record).next())
        .unwrap_or(record);
    install["installPath"].as_str().map(PathBuf::from)
}

fn variables(manifest: &Json, root: &Path, workspace: &Path) -> VariableSyntax {
    let mut variables = VariableSyntax::new(Syntax::Braces, workspace);
    define_paths(&mut variables, root);
    for (option, details) in members(&manifest["userConfig"]) {
        if let Some(default) = details.get("default") {
            variables.define(&format!("user_config.{option}"), text(default));
        }
    }
    variables
}

/// The manifest's `mcpServers` holds servers, the path of a file of them, or a list of either.
fn servers(search: &mut ConfigSearch, manifest: &Json, root: &Path) -> IndexMap<String, Json> {
    let mut files = vec![search.load(root.join(".mcp.json"))];
    let declared = &manifest["mcpServers"];
    for source in items(declared).chain([declared]) {
        match source {
            Json::String(path) if root.join(path).is_file() => {
                files.push(search.load(root.join(path)))
            }
            Json::String(path) => {
                let manifest = root.join(MANIFEST);
                let problem = format!("names {}, which is no file in the plugin", quoted(path));
                let error = FileError::new(&manifest, problem);
                search.broken.push((manifest.display().to_string(), error));
            }
            Json::Object(_) => files.push(serde_json::json!({"mcpServers": source})),
            _ => {}
        }
    }
    files
        .iter()
        .flat_map(common::servers)
        .map(|(name, written)| (name.clone(), written.clone()))
        .collect()
}
