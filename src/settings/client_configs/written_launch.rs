//! How a config says to reach a server, and the same as our own settings.

use std::path::Path;

use serde_json::Value as Json;

use super::document::{pairs, texts};
use super::variables::{Expansion, read_env_file};
use crate::settings::value::{self, Value, ValueType};
use crate::settings::{Key, Layer};

/// Each text is as it was written, with its variables still in it.
#[derive(PartialEq)]
pub struct WrittenLaunch {
    pub command: Vec<String>,
    pub directory: Option<String>,
    pub env: Vec<(String, String)>,
    pub env_file: Option<String>,
    pub url: Option<String>,
    pub headers: Vec<(String, String)>,
}

impl WrittenLaunch {
    pub fn of(entry: &Json) -> Self {
        // Cline may nest all of this under `transport`.
        let entry = if entry["transport"].is_object()
            && entry["command"].is_null()
            && entry["url"].is_null()
        {
            &entry["transport"]
        } else {
            entry
        };
        let text = |key: &str| entry[key].as_str().map(str::to_owned);
        Self {
            command: match text("command").filter(|program| !program.is_empty()) {
                Some(program) => [vec![program], texts(&entry["args"])].concat(),
                None => Vec::new(),
            },
            directory: text("cwd"),
            env: pairs(&entry["env"]),
            env_file: text("envFile"),
            url: text("url").or_else(|| text("serverUrl")),
            headers: pairs(&entry["headers"]),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.command.is_empty() && self.url.is_none()
    }

    pub fn settings(&self, name: &str, expansion: &mut Expansion) -> Result<Layer, String> {
        let mut layer = Layer::of(Key::Name, Value::Text(name.to_owned()));
        let mut env = Vec::new();
        if !self.command.is_empty() {
            let workspace = expansion.workspace();
            layer.set(Key::Command, Value::List(self.words(expansion)?));
            let directory = expansion.of(self.directory.as_deref().unwrap_or("."))?;
            let directory = workspace.join(directory).to_string_lossy().into_owned();
            layer.set(Key::WorkingDirectory, Value::Text(directory));
            if let Some(file) = &self.env_file {
                env = read_env_file(&workspace.join(expansion.of(file)?))?;
            }
            for (name, value) in &self.env {
                env.push((name.clone(), expansion.of_env(value)));
            }
        } else if let Some(url) = &self.url {
            let headers = self
                .headers
                .iter()
                .map(|(name, value)| Ok((name.clone(), expansion.of(value)?)))
                .collect::<Result<_, String>>()?;
            let headers = ValueType::Headers.parse_pairs(headers);
            layer.set(Key::Headers, headers.map_err(in_its("headers"))?);
            let url = ValueType::Url.parse(&expansion.of(url)?);
            layer.set(Key::Url, url.map_err(in_its("url"))?);
        } else {
            return Err("Its entry has neither `command` nor `url`.".to_owned());
        }
        // Every output masks the values of `env`, and a value that came from a file needs that too.
        let env = [expansion.read_from_files.clone(), env].concat();
        let env = ValueType::Variables.parse_pairs(env);
        layer.set(Key::Env, env.map_err(in_its("env"))?);
        Ok(layer)
    }

    fn words(&self, expansion: &mut Expansion) -> Result<Vec<String>, String> {
        let words: Vec<_> = self
            .command
            .iter()
            .map(|word| expansion.of(word))
            .collect::<Result<_, _>>()?;
        match &words[..] {
            // Cursor lets the whole line stand in `command`.
            [line] if !Path::new(line).exists() => value::command(line).map_err(in_its("command")),
            _ => Ok(words),
        }
    }
}

fn in_its(key: &str) -> impl Fn(String) -> String {
    move |problem| format!("Its `{key}` {problem}.")
}
