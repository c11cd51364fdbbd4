//! The servers of an Agent Plugin, which Codex installs.

use std::path::Path;

use mcp_cost_core::clients::Client;
use mcp_cost_core::list::installation::Plugin;
use mcp_cost_io::files::{self, FileError};

use super::places::{folder_of, resolved};
use super::variables::{Syntax, VariableSyntax};
use super::{ClientConfig, common, document};
use crate::run::agent_plugin::{MANIFEST, SERVERS_FILE, name_of_plugin_in};

/// `path` is the plugin's folder, or one of its two files. `None` if it is of no such plugin.
pub fn read(path: &Path) -> Result<Option<ClientConfig>, FileError> {
    let is_its_file = path.ends_with(MANIFEST) || path.ends_with(SERVERS_FILE);
    let whole_path = resolved(path);
    let root = if is_its_file {
        folder_of(&whole_path)
    } else {
        &whole_path
    };
    let Some(name) = name_of_plugin_in(root) else {
        return Ok(None);
    };
    let file = root.join(SERVERS_FILE);
    let config = document::parse(&files::read_config(&file)?, &file)?;
    let mut variables = VariableSyntax::new(Syntax::Braces, root);
    variables.define("PLUGIN_ROOT", root);
    // The plugin's real data is the user's, and a measurement has no business changing it.
    variables.define("PLUGIN_DATA", std::env::temp_dir());
    let mut entries = common::entries(&config, &variables);
    for entry in &mut entries {
        entry.installation.plugin = Some(Plugin::new(&name, &entry.name));
    }
    Ok(Some(ClientConfig::new(Some(Client::Codex), entries)))
}
