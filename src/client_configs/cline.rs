//! Cline, which has the common format and no config in the project.

use std::path::PathBuf;

use super::document::ConfigSearch;
use super::{ClientConfig, common};
use crate::settings::environment::variable;

const FILE: &str = "settings/cline_mcp_settings.json";
const IN_VS_CODE: &str = "Code/User/globalStorage/saoudrizwan.claude-dev";

pub fn discover(search: &mut ConfigSearch) -> ClientConfig {
    let places = search.places;
    let data = variable("CLINE_DATA_DIR").map_or(
        places.folder("CLINE_DIR", ".cline").join("data"),
        PathBuf::from,
    );
    let mut path = variable("CLINE_MCP_SETTINGS_PATH").map_or(data.join(FILE), PathBuf::from);
    // Older releases of the extension keep the file in VS Code's storage.
    if !path.is_file() {
        path = places.applications().join(IN_VS_CODE).join(FILE);
    }
    ClientConfig::new(None, common::read_users_entries(search, &path))
}
