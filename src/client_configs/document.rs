//! Config files as plain values, whether they are JSON with comments or TOML.

use std::path::Path;

use mcp_cost_io::files;
use mcp_cost_io::files::FileError;
use serde_json::Value as Json;

use super::places::Places;
use crate::run::named_format;

/// One client's search for its configs.
pub struct ConfigSearch<'a> {
    pub places: &'a Places,
    pub broken: Vec<(String, FileError)>,
}

impl<'a> ConfigSearch<'a> {
    pub fn new(places: &'a Places) -> Self {
        Self {
            places,
            broken: Vec::new(),
        }
    }

    /// Null if there is no such file. A broken one is noted, so that it does not hide the others.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Json {
        let path = path.as_ref();
        if !path.is_file() {
            return Json::Null;
        }
        let parsed = files::read(path).and_then(|text| parse(&text, path));
        parsed.unwrap_or_else(|error| {
            let name = path.display().to_string();
            if self.broken.iter().all(|(known, _)| *known != name) {
                self.broken.push((name, error));
            }
            Json::Null
        })
    }
}

pub fn parse(text: &str, path: &Path) -> Result<Json, FileError> {
    let format = named_format(path);
    if format == Some("toml") {
        // The error's own display would quote the line, and with it a secret.
        return toml::from_str(text).map_err(|error: toml::de::Error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = 1 + text.bytes().take(start).filter(|&b| b == b'\n').count();
            let problem = format!("is not valid TOML: {} on line {line}", error.message());
            FileError::new(path, problem)
        });
    }
    let next_step = match format {
        Some(_) => "",
        None => ". If it is TOML or YAML, end its name with `.toml` or `.yaml`",
    };
    jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default())
        .map_err(|error| FileError::new(path, format!("is not valid JSON: {error}{next_step}")))
}

/// Lays `over` on `base`. Objects are merged key by key, and any other value is replaced.
pub fn merge(base: &mut Json, over: Json) {
    match (base, over) {
        (_, Json::Null) => {}
        (Json::Object(base), Json::Object(over)) => {
            for (key, value) in over {
                merge(base.entry(key).or_insert(Json::Null), value);
            }
        }
        (base, over) => *base = over,
    }
}

pub fn members(object: &Json) -> impl Iterator<Item = (&String, &Json)> {
    object.as_object().into_iter().flatten()
}

pub fn items(list: &Json) -> impl Iterator<Item = &Json> {
    list.as_array().into_iter().flatten()
}

pub fn text(value: &Json) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

pub fn texts(list: &Json) -> Vec<String> {
    items(list).map(text).collect()
}

pub fn pairs(object: &Json) -> Vec<(String, String)> {
    members(object)
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.clone(), text(value)))
        .collect()
}

/// Whether the list has this name.
pub fn lists(list: &Json, name: &str) -> bool {
    items(list).any(|item| item == name)
}
