//! A folder in the Agent Plugins format, whose servers Codex holds to limits of their own.

use std::path::Path;

use mcp_cost_core::list::installation::Plugin;
use mcp_cost_io::files;
use serde_json::Value;

pub const MANIFEST: &str = "plugin.json";
pub const SERVERS_FILE: &str = "mcp.json";

/// Other programs have a `plugin.json` too. Codex tells them apart by `$schema`.
pub fn name_of_plugin_in(folder: &Path) -> Option<String> {
    let manifest = read(&folder.join(MANIFEST))?;
    let schema = manifest["$schema"].as_str()?;
    let name = manifest["name"].as_str()?;
    schema
        .starts_with("https://agent-plugins.org/schemas/")
        .then(|| name.to_owned())
}

/// The plugin that ships the server: in the server's folder, or at the top of its repository.
pub fn find(folder: &Path, server: &str) -> Option<Plugin> {
    let folder = dunce::canonicalize(folder).ok()?;
    let top = folder
        .ancestors()
        .find(|folder| folder.join(".git").exists());
    let plugin_in = |folder: &Path| {
        let name = name_of_plugin_in(folder)?;
        let config = read(&folder.join(SERVERS_FILE))?;
        let keys: Vec<_> = config["mcpServers"].as_object()?.keys().collect();
        match keys[..] {
            [] => None,
            [only] => Some(Plugin::new(&name, only)),
            _ => Some(Plugin::new(&name, server)),
        }
    };
    plugin_in(&folder).or_else(|| plugin_in(top?))
}

/// Codex gets no server from a file that it cannot read, so no limit applies then.
fn read(path: &Path) -> Option<Value> {
    serde_json::from_str(&files::read_config(path).ok()?).ok()
}
