//! Finding and measuring the servers of a stack.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use futures_util::StreamExt;
use indexmap::IndexMap;
use mcp_cost_core::clients::Client;
use mcp_cost_core::error::{RunError, UsageError};
use mcp_cost_core::gate::{CannotJudge, Warning};
use mcp_cost_core::json::Json;
use mcp_cost_core::list::observation::Status;
use mcp_cost_core::list::saved;
use mcp_cost_core::list::saved::SavedError;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::text::phrases::{quoted, series};
use mcp_cost_io::files::FileError;
use mcp_cost_io::{console, files};

use super::json::StackReport;
use super::judging::MeasuredStack;
use super::review::{EarlierServer, Member, MemberFailure};
use super::shared_limits;
use crate::client_configs::{ClientConfig, ServerEntry, State, measure_entry};
use crate::run::exit::Error;
use crate::run::{Measured, read_as_json, with_recorded_instructions};
use crate::settings::StackSettings;
use crate::{client_configs, run};

/// Starting servers is mostly waiting, but too many at once would run into their timeouts.
const AT_ONCE: usize = 6;

/// Where the servers of one stack come from.
#[derive(Default)]
pub struct StackSources {
    name: String,
    /// Of two entries with one name, a client takes the later.
    entries: IndexMap<String, ServerEntry>,
    turned_off: Vec<String>,
    unapproved_files: Vec<String>,
    /// The client of each config, where it is known.
    owners: Vec<Option<Client>>,
    search_from_percent: Option<i64>,
    saved: Vec<Member>,
}

impl StackSources {
    pub fn read(name: String, files: &[String]) -> Result<Self, FileError> {
        let mut sources = Self {
            name,
            ..Self::default()
        };
        for path in files.iter().map(PathBuf::from) {
            // `results/NAME/measurement.json` goes by its folder, as it does on a leaderboard.
            let mut name = match path.parent().and_then(Path::file_name) {
                Some(folder) if path.ends_with("measurement.json") => {
                    folder.to_string_lossy().into_owned()
                }
                _ => run::name_of_file(&path),
            };
            if sources.saved.iter().any(|member| member.name == name) {
                name = path.display().to_string();
            }
            if let Some(plugin) = client_configs::agent_plugin::read(&path)? {
                sources.add(plugin);
                continue;
            }
            if path.is_dir() {
                sources
                    .saved
                    .push(Member::new(name, Ok(run::tool_folder::read(&path)?)));
                continue;
            }
            let text = read_as_json(&path)?;
            if client_configs::is_bundle(&text) && sources.add_config(&text, &path)? {
                continue;
            }
            match saved::read(&text) {
                Ok(list) => sources.saved.push(Member::new(
                    name,
                    Ok(with_recorded_instructions(&path, list)),
                )),
                Err(error @ SavedError::FailedMeasurement(_)) => {
                    let status = Json::parse(&text)
                        .ok()
                        .and_then(|stored| Status::from_measurement(&stored))
                        .filter(|status| !status.is_measured());
                    sources.saved.push(failed(
                        name,
                        status.unwrap_or(Status::StartupFailure),
                        FileError::new(&path, error).to_string(),
                    ));
                }
                Err(SavedError::NoList | SavedError::Syntax(_))
                    if sources.add_config(&text, &path)? => {}
                Err(SavedError::NoList | SavedError::Syntax(_)) => {
                    return Err(FileError::new(
                        &path,
                        "is neither a tool list nor a config with servers under `mcpServers`, `servers`, `mcp_servers`, `context_servers` or `mcp`",
                    ));
                }
                Err(error) => return Err(FileError::new(&path, error)),
            }
        }
        Ok(sources)
    }

    /// False if the text is no client's config.
    fn add_config(&mut self, text: &str, path: &Path) -> Result<bool, FileError> {
        let Some(config) = client_configs::read(text, path)? else {
            return Ok(false);
        };
        self.add(config);
        Ok(true)
    }

    fn add(&mut self, config: ClientConfig) {
        self.owners.push(config.owner);
        self.search_from_percent = config.search_from_percent.or(self.search_from_percent);
        self.entries.extend(
            config
                .entries
                .into_iter()
                .map(|entry| (entry.name.clone(), entry)),
        );
        self.turned_off.extend(config.turned_off);
        let here = std::env::current_dir().unwrap_or_default();
        for file in config.unapproved_files {
            let way = pathdiff::diff_paths(&file, &here).unwrap_or(file);
            self.unapproved_files.push(way.display().to_string());
        }
    }

    pub async fn measure(self, settings: &StackSettings) -> Result<MeasuredStack<'_>, Error> {
        let mut stack = MeasuredStack {
            prices: settings.run.prices()?,
            baseline: settings
                .gate
                .baseline
                .as_deref()
                .map(read_baseline)
                .transpose()?,
            warnings: settings.warnings.clone(),
            settings,
            config: (self.saved.is_empty() && Path::new(&self.name).is_file())
                .then(|| self.name.clone()),
            name: self.name,
            owner: match &self.owners[..] {
                [first, others @ ..] if others.iter().all(|other| other == first) => *first,
                _ => None,
            },
            unapproved: Vec::new(),
            unapproved_files: self.unapproved_files,
            members: Vec::new(),
            disabled: Vec::new(),
            secrets: Secrets::default(),
        };
        let mut enabled = Vec::new();
        for entry in self.entries.into_values() {
            if entry.state == State::Disabled || self.turned_off.contains(&entry.name) {
                stack.disabled.push(entry.name);
                continue;
            }
            if entry.state == State::Unapproved {
                stack.unapproved.push(entry.name);
                continue;
            }
            if entry.was_given_a_dummy {
                stack
                    .warnings
                    .push(Warning::GivenADummy(entry.name.clone()));
            }
            enabled.push(entry);
        }
        let mut measured = futures_util::stream::iter(enabled)
            .map(|entry| measure(entry, settings))
            .buffered(AT_ONCE);
        while let Some((member, secrets)) = measured.next().await {
            stack.members.push(member);
            stack.secrets.add_all(secrets);
        }
        stack.members.extend(self.saved);
        shared_limits::share_out(&mut stack.members);
        if let Some(percent) = self.search_from_percent {
            shared_limits::load_all_below(percent, &mut stack.members);
        }
        let basis = settings.gate.limits.basis;
        stack.members.sort_by_cached_key(|member| {
            Reverse(
                member
                    .counted()
                    .map(|list| basis.for_server(&member.name).total(list)),
            )
        });
        Ok(stack)
    }
}

fn read_baseline(path: &str) -> Result<Vec<EarlierServer>, RunError> {
    let unreadable = |error: FileError| {
        RunError::new(CannotJudge::UnreadableBaseline(error.to_string()).to_string())
    };
    let text = files::read(path.as_ref()).map_err(unreadable)?;
    StackReport::read(&text)
        .and_then(StackReport::into_baseline)
        .map_err(|problem| unreadable(FileError::new(path, problem)))
}

fn failed(name: String, status: Status, message: String) -> Member {
    Member::new(name, Err(MemberFailure { status, message }))
}

/// Also gives the secrets that the server was started with.
async fn measure(entry: ServerEntry, settings: &StackSettings) -> (Member, Secrets) {
    let name = entry.name.clone();
    let (
        Measured {
            outcome, server, ..
        },
        disabled_tools,
    ) = match measure_entry(entry, &settings.gate).await {
        Ok(measured) => measured,
        Err(problem) => {
            return (
                failed(name, Status::StartupFailure, problem.to_string()),
                Secrets::default(),
            );
        }
    };
    let member = match outcome {
        Ok(observation) => Member {
            name,
            disabled_tools,
            outcome: Ok(observation),
        },
        Err(failure) => {
            if !failure.stderr.is_empty() {
                console::error(
                    &format!("The end of the stderr of {}:", quoted(&name)),
                    &failure.stderr,
                );
            }
            failed(name, failure.status(server.is_remote()), failure.message)
        }
    };
    (member, server.secrets)
}

/// A stack for each client that has servers on this machine.
pub fn discover() -> Result<Vec<StackSources>, UsageError> {
    if std::env::home_dir().is_none() {
        return Err(UsageError::new(
            "There is no home folder to look in. Set `HOME`, or give the configs by name.",
        ));
    }
    let mut stacks = Vec::new();
    for found in client_configs::discover() {
        let mut sources = StackSources {
            name: found.client.to_owned(),
            ..StackSources::default()
        };
        sources.add(found.config);
        for (path, error) in found.broken {
            let member = failed(path, Status::StartupFailure, error.to_string());
            sources.saved.push(member);
        }
        stacks.push(sources);
    }
    if stacks.is_empty() {
        return Err(UsageError::new(format!(
            "No servers were found in the configs of {}. Give a config by name.",
            series(
                client_configs::client_names().map(str::to_owned),
                usize::MAX
            )
        )));
    }
    Ok(stacks)
}

pub fn name_of(files: &[String]) -> String {
    if let [only] = files {
        only.clone()
    } else {
        "stack".to_owned()
    }
}
