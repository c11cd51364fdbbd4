//! Finding the config, and laying what was given over it.

use std::collections::HashSet;
use std::path::Path;

use super::{Server, Settings, config};
use crate::base::error::UsageError;
use crate::base::words::{nearest, quoted, slug};
use crate::io::files::{self, FileError};

pub const CONFIG_FILES: [&str; 4] =
    [".mcp-cost.yml", ".mcp-cost.yaml", ".github/mcp-cost.yml", ".github/mcp-cost.yaml"];

/// The settings of the whole run, and of each entry under `servers`.
pub struct Resolved {
    pub run: Settings,
    entries: Vec<Settings>,
}

impl Resolved {
    /// Reads the config, and lays `given` over it.
    pub fn load(given: &Settings) -> Result<Self, UsageError> {
        let path =
            given.text("config").or_else(|| CONFIG_FILES.into_iter().find(|path| Path::new(path).exists()));
        let config = match path {
            None => config::Config::default(),
            Some(path) => {
                let text = files::read_config(path.as_ref())?;
                config::read(&text).map_err(|problem| FileError::new(path, problem))?
            }
        };
        let top = Settings::from(config.top).with_variables_expanded();
        let mut entries: Vec<_> =
            config.servers.into_iter().map(|entry| Settings::from(entry).with_variables_expanded()).collect();
        let mut slugs = HashSet::new();
        for entry in &entries {
            let name = entry
                .text("name")
                .ok_or(UsageError::new("Each entry under `servers` needs a `name`, which keys its files."))?;
            if !slugs.insert(slug(name).to_lowercase()) {
                return Err(UsageError::new(format!(
                    "Two entries under `servers` would share the files of {}. Rename one.",
                    quoted(name)
                )));
            }
        }
        if let Some(name) = given.text("name").filter(|_| !entries.is_empty()) {
            let meant = nearest(name, entries.iter().filter_map(|entry| entry.text("name")))
                .map(quoted)
                .unwrap_or_default();
            entries.retain(|entry| entry.text("name") == Some(name));
            if entries.is_empty() && !given.names_a_server() {
                return Err(UsageError::new(format!(
                    "The config has no server named {}; the nearest is {meant}.",
                    quoted(name)
                )));
            }
        } else if entries.len() > 1 && given.names_a_server() {
            // The server that was given is none of the config's.
            entries.clear();
        }
        Ok(Self {
            entries: entries.iter().map(|entry| top.under(entry).under(given)).collect(),
            run: top.under(given),
        })
    }

    /// A config that is about the repository's own server says nothing of a stack, and is not used.
    pub fn for_stack(given: &Settings) -> Result<Settings, UsageError> {
        let config = Self::load(&given.only(|name| name == "config"))?.run;
        Ok(if given.text("config").is_some() || !config.list("stack").is_empty() {
            config.under(given)
        } else {
            given.clone()
        })
    }

    pub fn servers(&self) -> Result<Vec<Server>, UsageError> {
        if self.entries.is_empty() { std::slice::from_ref(&self.run) } else { &self.entries }
            .iter()
            .map(Server::new)
            .collect()
    }

    /// For a command that takes one server.
    pub fn only_server(&self) -> Result<Server, UsageError> {
        let names = || {
            crate::base::words::series(
                self.entries.iter().filter_map(|entry| entry.text("name")).map(quoted),
                10,
            )
        };
        let [server] = self.servers()?.try_into().map_err(|_| {
            UsageError::new(format!("The config has the servers {}. Choose one with `--name`.", names()))
        })?;
        Ok(server)
    }
}
