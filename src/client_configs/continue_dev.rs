//! Continue, whose YAML config lists its servers, each with its `name`.

use std::path::Path;

use regex::Regex;
use serde_json::Value as Json;

use super::document::{items, text};
use super::places::Places;
use super::variables::{Syntax, VariableSyntax};
use super::{ClientConfig, ServerEntry};

pub fn recognises(config: &Json) -> bool {
    config["mcpServers"].is_array()
}

pub fn read(config: &Json, path: &Path, places: &Places) -> ClientConfig {
    let variables = VariableSyntax::new(Syntax::Braces, places.workspace_of(path));
    let entry = |written: &Json| {
        let mut entry = with_plain_variables(written);
        if let Some(headers) = entry.pointer("/requestOptions/headers") {
            entry["headers"] = headers.clone();
        }
        // An entry from Continue's hub has only `uses`, and is reported as one that cannot be started.
        let name = entry
            .get("name")
            .or(entry.get("uses"))
            .map_or("server".to_owned(), text);
        ServerEntry::plain(&name, &entry, &variables)
    };
    ClientConfig::new(None, items(&config["mcpServers"]).map(entry).collect())
}

/// Continue looks for the `NAME` of `${{ secrets.NAME }}` in the environment too.
fn with_plain_variables(entry: &Json) -> Json {
    let rewritten = || {
        let secret = Regex::new(r"\$\{\{ *(?:secrets|inputs)\.(\w+) *\}\}").ok()?;
        serde_json::from_str(&secret.replace_all(&entry.to_string(), "$${$1}")).ok()
    };
    rewritten().unwrap_or_else(|| entry.clone())
}
