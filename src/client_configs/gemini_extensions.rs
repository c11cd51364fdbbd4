//! Gemini CLI's extensions, each of which may bring servers.

use std::path::{Path, PathBuf};

use mcp_cost_io::files;
use serde_json::{Value as Json, json};
use wildmatch::WildMatch;

use super::document::{ConfigSearch, text, texts};
use super::places::Places;
use super::variables::VariableSyntax;

pub const MANIFEST: &str = "gemini-extension.json";

/// The folder and the manifest of each extension that is enabled in the current folder.
pub fn active(search: &mut ConfigSearch, extensions: &Path) -> Vec<(PathBuf, Json)> {
    let switches = search.load(extensions.join("extension-enablement.json"));
    let mut active = Vec::new();
    for name in files::folders_in(extensions).unwrap_or_default() {
        let mut root = extensions.join(name);
        let origin = search.load(root.join(".gemini-extension-install.json"));
        if origin["type"] == "link" {
            root = text(&origin["source"]).into();
        }
        let manifest = search.load(root.join(MANIFEST));
        let overrides = texts(&switches[text(&manifest["name"])]["overrides"]);
        if is_enabled(&overrides, &search.places.here) {
            active.push((root, manifest));
        }
    }
    active
}

/// Each override is a pattern of folders, with `!` before it to disable. The last match decides.
fn is_enabled(overrides: &[String], here: &Path) -> bool {
    let here = format!("{}/", here.display());
    let last = overrides
        .iter()
        .rfind(|rule| WildMatch::new(rule.trim_start_matches('!')).matches(&here));
    last.is_none_or(|rule| !rule.starts_with('!'))
}

pub fn define_paths(variables: &mut VariableSyntax, root: &Path, places: &Places) {
    variables.define("extensionPath", root);
    variables.define("workspacePath", &places.here);
}

/// An extension's `excludeTools` acts as `tools.exclude` does in the settings.
pub fn as_settings(manifest: &Json) -> Json {
    json!({"tools": {"exclude": manifest["excludeTools"]}})
}
