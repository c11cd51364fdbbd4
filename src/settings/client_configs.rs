//! The MCP configs of Claude Desktop, Claude Code, Cursor, VS Code and Windsurf.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::value::{Value, ValueType};
use super::{Key, Layer, environment};
use crate::base::words::quoted;
use crate::io::files;

/// Folders that keep a project's config, and are not the project itself.
const CONFIG_FOLDERS: [&str; 2] = [".vscode", ".cursor"];

pub struct ClientConfig {
    pub entries: Vec<Entry>,
    /// Servers that the user has turned off for this project, wherever they are defined.
    pub turned_off: Vec<String>,
}

pub struct Entry {
    pub name: String,
    pub is_disabled: bool,
    pub disabled_tools: Vec<String>,
    pub settings: Result<Layer, String>,
    /// A variable in its `env` has no value here.
    pub was_given_a_dummy: bool,
}

/// Each client, and the files that it merges, the later over the earlier.
pub fn locations(home: &Path) -> Vec<(&'static str, Vec<PathBuf>)> {
    let applications = if cfg!(target_os = "macos") {
        home.join("Library/Application Support")
    } else {
        environment::variable("XDG_CONFIG_HOME").map_or(home.join(".config"), PathBuf::from)
    };
    vec![
        (
            "Claude Desktop",
            vec![applications.join("Claude/claude_desktop_config.json")],
        ),
        (
            "Claude Code",
            vec![home.join(".claude.json"), ".mcp.json".into()],
        ),
        (
            "Cursor",
            vec![home.join(".cursor/mcp.json"), ".cursor/mcp.json".into()],
        ),
        (
            "VS Code",
            vec![
                applications.join("Code/User/mcp.json"),
                ".vscode/mcp.json".into(),
            ],
        ),
        (
            "Windsurf",
            vec![home.join(".codeium/windsurf/mcp_config.json")],
        ),
    ]
}

/// `None` if the text is JSON of some other kind. An error completes a sentence that starts with
/// the file's name.
pub fn read(text: &str, path: &Path) -> Result<Option<ClientConfig>, String> {
    let config: Json =
        jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default())
            .map_err(|error| format!("is not valid JSON: {error}"))?;
    let here = std::env::current_dir().unwrap_or_default();
    // Claude Code keeps each project's own servers under the project's path.
    let project = &config["projects"][&*here.to_string_lossy()];
    let maps: Vec<_> = [
        &config["mcpServers"],
        &config["servers"],
        &config["mcp"]["servers"],
        &project["mcpServers"],
    ]
    .into_iter()
    .filter_map(Json::as_object)
    .collect();
    if maps.is_empty() {
        return Ok(None);
    }
    let folder = here.join(path.parent().unwrap_or(&here));
    let is_personal =
        std::env::home_dir().is_some_and(|home| folder == home || folder == home.join(".cursor"));
    let workspace = match folder.parent() {
        Some(parent)
            if !is_personal && CONFIG_FOLDERS.iter().any(|name| folder.ends_with(name)) =>
        {
            parent.to_owned()
        }
        _ if path.ends_with(".mcp.json") => folder.components().collect(),
        _ => here.clone(),
    };
    let entry = |(name, entry): (&String, &Json)| {
        let reader = Reader {
            entry,
            inputs: &config["inputs"],
            workspace: &workspace,
            gave_a_dummy: Cell::new(false),
        };
        let is_disabled = entry["disabled"] == true || entry["enabled"] == false;
        Entry {
            name: name.clone(),
            is_disabled,
            disabled_tools: texts(&entry["disabledTools"]),
            settings: reader.settings(name),
            was_given_a_dummy: reader.gave_a_dummy.get(),
        }
    };
    let turned_off = [
        texts(&project["disabledMcpServers"]),
        texts(&project["disabledMcpjsonServers"]),
    ]
    .concat();
    Ok(Some(ClientConfig {
        entries: maps.into_iter().flatten().map(entry).collect(),
        turned_off,
    }))
}

fn text(value: &Json) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

fn texts(list: &Json) -> Vec<String> {
    list.as_array().into_iter().flatten().map(text).collect()
}

struct Reader<'a> {
    entry: &'a Json,
    inputs: &'a Json,
    workspace: &'a Path,
    gave_a_dummy: Cell<bool>,
}

impl Reader<'_> {
    fn settings(&self, name: &str) -> Result<Layer, String> {
        let mut layer = Layer::of(Key::Name, Value::Text(name.to_owned()));
        let pairs = |key: &str| {
            self.entry[key]
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(_, value)| !value.is_null())
                .map(|(name, value)| (name.clone(), text(value)))
        };
        match (
            self.entry["command"].as_str(),
            self.entry["url"]
                .as_str()
                .or(self.entry["serverUrl"].as_str()),
        ) {
            (Some(command), _) => {
                let mut words = [vec![command.to_owned()], texts(&self.entry["args"])]
                    .concat()
                    .iter()
                    .map(|word| self.expand(word))
                    .collect::<Result<Vec<_>, _>>()?;
                // Cursor lets the whole line stand in `command`.
                if words.len() == 1 && !Path::new(&words[0]).exists() {
                    words = super::value::command(&words[0])
                        .map_err(|problem| format!("Its `command` {problem}."))?;
                }
                let directory = self
                    .workspace
                    .join(self.expand(self.entry["cwd"].as_str().unwrap_or("."))?);
                let variables = self
                    .variables_from_file()?
                    .into_iter()
                    .chain(pairs("env").map(|(key, value)| (key, self.expand_or_dummy(&value))));
                let variables = ValueType::Variables
                    .parse_pairs(variables.collect())
                    .map_err(|problem| format!("Its `env` {problem}."))?;
                layer.set(Key::Command, Value::List(words));
                layer.set(Key::Env, variables);
                layer.set(
                    Key::WorkingDirectory,
                    Value::Text(directory.to_string_lossy().into_owned()),
                );
            }
            (None, Some(url)) => {
                let headers = pairs("headers")
                    .map(|(name, value)| Ok((name, self.expand(&value)?)))
                    .collect::<Result<_, String>>()?;
                layer.set(
                    Key::Headers,
                    ValueType::Headers
                        .parse_pairs(headers)
                        .map_err(|problem| format!("Its `headers` {problem}."))?,
                );
                layer.set(
                    Key::Url,
                    ValueType::Url
                        .parse(&self.expand(url)?)
                        .map_err(|problem| format!("Its `url` {problem}."))?,
                );
            }
            (None, None) => return Err("Its entry has neither `command` nor `url`.".to_owned()),
        }
        Ok(layer)
    }

    fn variables_from_file(&self) -> Result<Vec<(String, String)>, String> {
        let Some(path) = self.entry["envFile"].as_str() else {
            return Ok(Vec::new());
        };
        let text = files::read_config(&self.workspace.join(self.expand(path)?))
            .map_err(|error| error.to_string())?;
        // The parser's own message would quote the line, and with it a secret.
        dotenvy::from_read_iter(text.as_bytes())
            .collect::<Result<_, _>>()
            .map_err(|_| format!("{} has a line that is not `NAME=value`.", quoted(path)))
    }

    fn lookup(&self, reference: &str) -> Option<String> {
        let shown = |path: &Path| path.to_string_lossy().into_owned();
        match reference.split_once(':') {
            Some(("env", name)) => environment::lookup(name),
            Some(("input", id)) => self
                .inputs
                .as_array()?
                .iter()
                .find(|input| input["id"] == id)?
                .get("default")
                .map(text),
            Some(_) => None,
            None => match reference {
                "workspaceFolder" | "workspaceRoot" | "CLAUDE_PROJECT_DIR" => {
                    Some(shown(self.workspace))
                }
                "workspaceFolderBasename" => {
                    self.workspace.file_name().map(|name| shown(name.as_ref()))
                }
                "userHome" => std::env::home_dir().map(|home| shown(&home)),
                "pathSeparator" | "/" => Some(std::path::MAIN_SEPARATOR.to_string()),
                // Bridges such as mcp-remote take a header from the entry's own variables.
                name => environment::lookup(name).or_else(|| self.entry["env"].get(name).map(text)),
            },
        }
    }

    fn expand(&self, text: &str) -> Result<String, String> {
        let expanded = environment::expand(text, |reference| self.lookup(reference));
        match environment::unexpanded(&expanded) {
            Some(reference) => Err(format!(
                "It needs {}, which has no value here. Set the variable, or give it a default.",
                quoted(&format!("${{{reference}}}"))
            )),
            None => Ok(expanded),
        }
    }

    /// Most servers list their tools with any key at all.
    fn expand_or_dummy(&self, text: &str) -> String {
        self.expand(text).unwrap_or_else(|_| {
            self.gave_a_dummy.set(true);
            crate::base::secrets::STAND_IN.to_owned()
        })
    }
}
