//! Finding the config, and laying what was given over it.

use std::collections::HashSet;
use std::path::Path;

use mcp_cost_core::error::UsageError;
use mcp_cost_core::gate::Warning;
use mcp_cost_core::text::phrases::{nearest, quoted, series, slug};
use mcp_cost_io::files::FileError;
use mcp_cost_io::{console, files};

use super::config::{self, Config};
use super::{Launch, RunSettings, Server, ServerSettings, Settings};

pub const CONFIG_FILES: [&str; 4] = [
    ".mcp-cost.yml",
    ".mcp-cost.yaml",
    ".github/mcp-cost.yml",
    ".github/mcp-cost.yaml",
];

pub struct Resolved {
    pub run: RunSettings,
    /// What holds for a server that has no entry under `servers`.
    pub top: ServerSettings,
    pub warnings: Vec<Warning>,
    pub config_file: Option<String>,
    entries: Vec<ServerSettings>,
    /// All the servers of the config, also those that this run is not about.
    pub(super) configured: Vec<ServerSettings>,
    /// What the settings were made from, with only the entries that this run is about.
    config: Config,
    given: Settings,
}

impl Resolved {
    /// Reads the config, and lays `given` over it.
    pub fn load(given: &Settings) -> Result<Self, UsageError> {
        let mut config = read_config(given)?;
        if keep_headers_and_probes_at_their_origin(&mut config, given) {
            console::note(
                "The config's `headers` and `probes` were written for another address, so they are not used. Give this server its own with `--header`, or in a config of its own.",
            );
        }
        Self::new(config, given)
    }

    /// What this run would be with an earlier config. `None` if that does not have its server.
    pub fn with_config(&self, mut config: Config) -> Option<Self> {
        config.expand_variables();
        keep_headers_and_probes_at_their_origin(&mut config, &self.given);
        let earlier = Self::new(config, &self.given).ok()?;
        let mut servers = earlier.each_server().iter();
        (servers.any(|server| server.launch.names_a_server()) || !earlier.run.stack.is_empty())
            .then_some(earlier)
    }

    fn new(config: Config, given: &Settings) -> Result<Self, UsageError> {
        let mut configured = config.each_server();
        configured.retain(|server| server.names_a_server() && !given.names_a_server());
        let Config { top, servers } = config;
        let servers = chosen_entries(servers, given)?;
        let resolve_entry =
            |entry: &Settings| ServerSettings::from(&top.overridden_by(entry).overridden_by(given));
        let whole_run = top.overridden_by(given);
        Ok(Self {
            warnings: lasting_acceptance(&top).into_iter().collect(),
            config_file: config_path(given),
            run: RunSettings::from(&whole_run),
            top: ServerSettings::from(&whole_run),
            entries: servers.iter().map(resolve_entry).collect(),
            configured: configured.iter().map(ServerSettings::from).collect(),
            config: Config { top, servers },
            given: given.clone(),
        })
    }

    pub fn without_sizing_probes(mut self) -> Self {
        self.entries
            .iter_mut()
            .chain([&mut self.top])
            .for_each(ServerSettings::drop_sizing_probes);
        self
    }

    pub fn servers(&self) -> Result<Vec<Server>, UsageError> {
        if self.entries.is_empty() {
            return Ok(vec![Server::new(self.top.clone())?]);
        }
        if let Some(path) = &self.top.baseline
            && Path::new(path).is_file()
            && self
                .entries
                .iter()
                .filter(|entry| entry.baseline.as_ref() == Some(path))
                .count()
                > 1
        {
            return Err(UsageError::new(format!(
                "`baseline` names one list, {}, but the config has several servers. Give the folder that `measure --out` wrote, or choose one server with `--name`.",
                quoted(path)
            )));
        }
        self.entries.iter().cloned().map(Server::new).collect()
    }

    pub fn servers_with_tasks(&self) -> Result<Vec<Server>, UsageError> {
        self.servers()?
            .into_iter()
            .map(Server::with_tasks)
            .collect()
    }

    /// Where the config may be, in the order in which it is looked for.
    pub fn config_places(&self) -> Vec<String> {
        match self.given.config.text() {
            Some(path) => vec![path],
            None => CONFIG_FILES.map(str::to_owned).into(),
        }
    }

    /// Whether the server has an entry today, and the earlier config has only other servers.
    pub fn is_newer_than(&self, earlier: &Config, server: &ServerSettings) -> bool {
        let then = earlier.each_server();
        !self.entries.is_empty()
            && then.iter().any(Settings::names_a_server)
            && then.iter().all(|entry| entry.name.text() != server.name)
    }

    /// The server's launch under an earlier config. Settings that it lacks come from today's
    /// config, and flags and inputs override both.
    pub fn earlier_launch(&self, server: &ServerSettings, earlier: &Config) -> Option<Launch> {
        let is_alone = |config: &Config| config.servers.is_empty();
        let is_named_so = |entry: &Settings| entry.name.text() == server.name;
        let mut then = earlier
            .each_server()
            .into_iter()
            .find(|entry| is_named_so(entry) || (is_alone(earlier) && is_alone(&self.config)))?;
        then.expand_variables();
        let mut today = self
            .config
            .each_server()
            .into_iter()
            .find(|entry| is_named_so(entry) || is_alone(&self.config))?;
        // Don't merge today's maps into the earlier ones: a new key may be the change under test.
        today.env.0.take_if(|_| then.env.is_some());
        today.headers.0.take_if(|_| then.headers.is_some());
        Some(Launch::from(
            &today.overridden_by(&then).overridden_by(&self.given),
        ))
    }

    pub fn each_server(&self) -> &[ServerSettings] {
        if self.entries.is_empty() {
            std::slice::from_ref(&self.top)
        } else {
            &self.entries
        }
    }

    /// The names that the settings give to this run's servers.
    pub fn names(&self) -> Vec<String> {
        let servers = self.each_server().iter();
        servers.filter_map(|server| server.name.clone()).collect()
    }

    /// The path of the tasks, for a command that starts no server.
    pub fn tasks_of_the_only_server(&self) -> Option<&str> {
        match &self.entries[..] {
            [only] => only.tasks.as_deref(),
            _ => self.top.tasks.as_deref(),
        }
    }

    /// For a command that takes one server.
    pub fn only_settings(&self) -> Result<&ServerSettings, UsageError> {
        let [only] = self.each_server() else {
            let names = series(self.names().iter().map(|name| quoted(name)), 10);
            return Err(UsageError::new(format!(
                "The config has the servers {names}. Choose one with `--name`."
            )));
        };
        Ok(only)
    }

    pub fn only_server(&self) -> Result<Server, UsageError> {
        Server::new(self.only_settings()?.clone())
    }
}

/// Drops the config's top-level headers and probes if `given` points at another server. Returns
/// whether to warn the user about that.
fn keep_headers_and_probes_at_their_origin(config: &mut Config, given: &Settings) -> bool {
    let servers = config.each_server();
    if !servers.iter().all(|server| given.leads_away_from(server)) {
        return false;
    }
    config.top.drop_headers_and_probes();
    let has_either = |server: &Settings| server.headers.is_some() || server.probes.is_some();
    given.from.is_none() && servers.iter().any(has_either)
}

pub(super) fn lasting_acceptance(config: &Settings) -> Option<Warning> {
    (*config.accept == Some(true)).then_some(Warning::AcceptIsInTheConfig)
}

/// The config that was named, or else the first of the usual ones that exists.
pub(super) fn config_path(given: &Settings) -> Option<String> {
    let usual = || {
        CONFIG_FILES
            .into_iter()
            .find(|path| Path::new(path).exists())
    };
    given.config.text().or_else(|| usual().map(str::to_owned))
}

/// An empty config, if there is no file.
pub fn read_config(given: &Settings) -> Result<Config, UsageError> {
    let Some(path) = &config_path(given) else {
        return Ok(Config::default());
    };
    let text = files::read_config(path.as_ref())?;
    let mut config = config::read(&text).map_err(|problem| FileError::new(path, problem))?;
    check_names(&config.servers)?;
    config.expand_variables();
    Ok(config)
}

fn check_names(entries: &[Settings]) -> Result<(), UsageError> {
    let mut slugs = HashSet::new();
    for entry in entries {
        let Some(name) = entry.name.text() else {
            return Err(UsageError::new(
                "Each entry under `servers` needs a `name`, after which its files are named.",
            ));
        };
        if !slugs.insert(slug(&name).to_lowercase()) {
            return Err(UsageError::new(format!(
                "Two entries under `servers` would share the files of {}. Rename one.",
                quoted(&name)
            )));
        }
    }
    Ok(())
}

/// The entries that this run is about: all of them, or the one that `name` selects.
fn chosen_entries(
    mut entries: Vec<Settings>,
    given: &Settings,
) -> Result<Vec<Settings>, UsageError> {
    let names: Vec<_> = entries
        .iter()
        .filter_map(|entry| entry.name.text())
        .collect();
    let Some(name) = given.name.text() else {
        if entries.len() > 1 && given.names_a_server() {
            // The server that was given is none of the config's.
            entries.clear();
        }
        return Ok(entries);
    };
    entries.retain(|entry| entry.name.text().as_ref() == Some(&name));
    if entries.is_empty()
        && !given.names_a_server()
        && let Some(meant) = nearest(&name, names.iter().map(String::as_str))
    {
        return Err(UsageError::new(format!(
            "The config has no server named {}; the nearest is {}.",
            quoted(&name),
            quoted(meant)
        )));
    }
    Ok(entries)
}
