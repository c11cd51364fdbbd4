//! Gathering and measuring the servers of a stack.

use std::path::{Path, PathBuf};

use futures_util::StreamExt;
use indexmap::IndexMap;

use crate::base::error::{RunError, UsageError};
use crate::base::json::Json;
use crate::commands::exit::{Error, Exit};
use crate::commands::steps::{self, Measured};
use crate::formats::stack::{Member, Stack, StackBaseline};
use crate::gate::Verdict;
use crate::io::console;
use crate::io::files::{self, FileError};
use crate::list::capture::{Capture, tool_name};
use crate::list::count::Counted;
use crate::list::observation::Status;
use crate::list::saved::{self, SavedError};
use crate::settings::client_configs::{self, Entry};
use crate::settings::{Layer, RunSettings, Server, ServerSettings};

/// Starting servers is mostly waiting, but too many at once would run into their timeouts.
const AT_ONCE: usize = 6;

/// The servers that are totalled together.
#[derive(Default)]
pub struct Group {
    name: String,
    /// Of two entries with one name, a client takes the later.
    entries: IndexMap<String, Entry>,
    turned_off: Vec<String>,
    saved: Vec<Member>,
}

impl Group {
    pub fn read(name: String, files: &[String]) -> Result<Self, FileError> {
        steps::load_vocabulary_meanwhile();
        let mut group = Self { name, ..Self::default() };
        for path in files.iter().map(PathBuf::from) {
            let text = files::read(&path)?;
            // `results/NAME/measurement.json` goes by its folder, as it does on a leaderboard.
            let folder =
                path.parent().and_then(Path::file_name).filter(|_| path.ends_with("measurement.json"));
            let mut name = folder
                .map_or_else(|| steps::name_of_file(&path), |folder| folder.to_string_lossy().into_owned());
            if group.saved.iter().any(|member| member.name == name) {
                name = path.display().to_string();
            }
            match saved::read(&text) {
                Ok(list) => group.saved.push(Member::measured(
                    name,
                    list.facts.status(),
                    &list.counted,
                    str::to_owned,
                )),
                Err(error @ SavedError::FailedMeasurement(_)) => {
                    let status = Json::parse(&text)
                        .ok()
                        .and_then(|stored| Status::of(&stored))
                        .filter(|status| !status.is_measured());
                    group.saved.push(Member::failed(
                        name,
                        status.unwrap_or(Status::StartupFailure),
                        FileError::new(&path, error).to_string(),
                    ));
                }
                Err(SavedError::NoList | SavedError::Syntax(_)) if group.add_config(&text, &path)? => {}
                Err(SavedError::NoList) => {
                    return Err(FileError::new(
                        &path,
                        "is neither a tool list nor a config with `mcpServers` or `servers`",
                    ));
                }
                Err(error) => return Err(FileError::new(&path, error)),
            }
        }
        Ok(group)
    }

    /// False if the text is no client's config.
    fn add_config(&mut self, text: &str, path: &Path) -> Result<bool, FileError> {
        let Some(config) =
            client_configs::read(text, path).map_err(|problem| FileError::new(path, problem))?
        else {
            return Ok(false);
        };
        self.entries.extend(config.entries.into_iter().map(|entry| (entry.name.clone(), entry)));
        self.turned_off.extend(config.turned_off);
        Ok(true)
    }

    pub async fn judge(self, settings: &Layer) -> Result<Stack, Error> {
        let run = RunSettings::from(settings);
        let gated = ServerSettings::from(settings);
        let prices = run.prices()?;
        let baseline = gated.baseline.as_deref().map(read_baseline).transpose()?;
        let (disabled, enabled): (Vec<_>, Vec<_>) = self
            .entries
            .into_values()
            .partition(|entry| entry.is_disabled || self.turned_off.contains(&entry.name));
        let warnings: indexmap::IndexSet<_> =
            enabled.iter().flat_map(|entry| entry.warnings.clone()).collect();
        let mut members: Vec<_> = futures_util::stream::iter(enabled)
            .map(|entry| measure(entry, settings))
            .buffered(AT_ONCE)
            .collect()
            .await;
        members.extend(self.saved);
        let mut stack = Stack::new(self.name, members, run.context, &prices);
        stack.disabled_servers = disabled.into_iter().map(|entry| entry.name).collect();
        stack.warnings = warnings.into_iter().collect();
        stack.judge(&gated.limits, baseline.as_ref());
        Ok(stack)
    }
}

fn read_baseline(path: &str) -> Result<StackBaseline, RunError> {
    let read = files::read(path.as_ref())
        .and_then(|text| StackBaseline::read(&text).map_err(|problem| FileError::new(path, problem)));
    read.map_err(|error| {
        RunError::new(format!("The baseline cannot be read, so nothing was judged. {error}"))
    })
}

async fn measure(Entry { name, settings: own, disabled_tools, .. }: Entry, settings: &Layer) -> Member {
    let server = match own.and_then(|own| {
        Server::new((&settings.for_launching().under(&own)).into()).map_err(|error| error.to_string())
    }) {
        Ok(server) => server,
        Err(problem) => return Member::failed(name, Status::StartupFailure, problem),
    };
    let Measured { outcome, server, .. } = Measured::take(server, None).await;
    match outcome {
        Ok(mut list) => {
            let offered = list
                .counted
                .capture
                .tools()
                .iter()
                .filter(|tool| !disabled_tools.iter().any(|name| name == tool_name(tool)));
            if let Some(Ok(capture)) =
                (!disabled_tools.is_empty()).then(|| Capture::new(offered.cloned().collect(), None))
            {
                list.counted = Counted::new(capture);
            }
            Member::measured(name, list.facts.status(), &list.counted, |tool| server.secrets.scrub(tool))
        }
        Err(failure) => {
            if !failure.stderr.is_empty() {
                console::error(
                    &format!("The end of the stderr of {}:", crate::base::words::quoted(&name)),
                    &failure.stderr,
                );
            }
            Member::failed(name, failure.status(server.is_remote()), server.secrets.scrub(&failure.message))
        }
    }
}

/// A group for each client that has servers on this machine.
pub fn discover() -> Result<Vec<Group>, Error> {
    let home = std::env::home_dir().ok_or_else(|| {
        UsageError::new("There is no home folder to look in. Set `HOME`, or give the configs by name.")
    })?;
    let mut groups = Vec::new();
    for (client, paths) in client_configs::locations(&home) {
        let mut group = Group { name: client.to_owned(), ..Group::default() };
        for path in paths.iter().filter(|path| path.is_file()) {
            // One client's broken config must not hide the others.
            if let Err(error) = files::read(path).and_then(|text| group.add_config(&text, path)) {
                group.saved.push(Member::failed(
                    path.display().to_string(),
                    Status::StartupFailure,
                    error.to_string(),
                ));
            }
        }
        groups.extend(Some(group).filter(|group| !(group.entries.is_empty() && group.saved.is_empty())));
    }
    if groups.is_empty() {
        return Err(UsageError::new("No servers were found in the configs of Claude Desktop, Claude Code, Cursor, VS Code or Windsurf. Give a config by name.").into());
    }
    Ok(groups)
}

pub fn name_of(files: &[String]) -> String {
    if let [only] = files { only.clone() } else { "stack".to_owned() }
}

pub fn exit_of(stack: &Stack, settings: &Layer) -> Exit {
    match stack.verdict {
        Verdict::Error => Exit::Error,
        Verdict::Fail if !ServerSettings::from(settings).report_only => Exit::Failed,
        _ => Exit::Passed,
    }
}
