//! `mcp-cost sweep`. Each result is staged as it comes, and the folder changes only at the end: so
//! an interrupted sweep resumes, memory stays flat, and a suspect machine changes nothing.

mod server_list;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt};
use indicatif::{ProgressBar, ProgressStyle};
use mcp_cost_core::error::{RunError, UsageError};
use mcp_cost_core::formats::badge::Badge;
use mcp_cost_core::formats::layout::{Layout, MEASUREMENT, RESULTS};
use mcp_cost_core::formats::measurement::{Measurement, Provenance};
use mcp_cost_core::gate::history::Entry;
use mcp_cost_core::json::Json;
use mcp_cost_core::list::observation::{ErrorKind, Failure, Observation, Status};
use mcp_cost_core::list::saved;
use mcp_cost_core::render;
use mcp_cost_core::render::document::{Block, table};
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::text::phrases::{nearest, plural, quoted, series, shorten, slug, thousands};
use mcp_cost_core::tokens::hashes;
use mcp_cost_io::files::FileError;
use mcp_cost_io::private::TemporaryFolder;
use mcp_cost_io::providers::Account;
use mcp_cost_io::{console, files, private};
use serde::Serialize;
use server_list::ListedServer;

use crate::run;
use crate::run::exit::{Error, Exit};
use crate::run::printing::Output;
use crate::run::{Measured, results};
use crate::settings::{Launch, RunSettings, Server, ServerSettings, Settings};

const STAGING: &str = ".sweep";
/// A staged result that is older is measured again, so that a sweep does not mix old and new
/// figures.
const RESUME_WITHIN: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(clap::Args)]
pub struct Arguments {
    /// The list of servers, in YAML
    file: PathBuf,
    /// The folder in which to write `results/` and `badges/`
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// How many servers to measure at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=64))]
    concurrency: u16,
    /// Measure only these servers
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Measure every Nth server, starting with the Ith
    #[arg(long, value_name = "I/N", value_parser = shard, default_value = "1/1")]
    shard: (usize, usize),
    /// Let addresses in the list lead to this machine or its network
    #[arg(long)]
    allow_private: bool,
    /// Record the results even if most servers that worked last time now fail
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SweepRow {
    name: String,
    status: Option<Status>,
    total_tokens: Option<i64>,
    notes: Option<String>,
}

fn shard(text: &str) -> Result<(usize, usize), UsageError> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    numbers
        .filter(|(index, count)| (1..=*count).contains(index))
        .ok_or(UsageError::new("give I/N, with I from 1 to N, as in 2/3"))
}

pub async fn run(arguments: Arguments, flags: &Settings) -> Result<Exit, Error> {
    let listed = server_list::read(&files::read_config(&arguments.file)?)
        .map_err(|problem| FileError::new(&arguments.file, problem))?;
    let names = || listed.iter().map(|server| server.name.as_str());
    let is_unknown = |wanted: &&String| names().all(|name| name != *wanted);
    if let Some(unknown) = arguments.only.iter().find(is_unknown) {
        let meant = quoted(nearest(unknown, names()).unwrap_or_default());
        let unknown = quoted(unknown);
        let message = format!("The list has no server named {unknown}; the nearest is {meant}.");
        return Err(UsageError::new(message).into());
    }
    let (index, count) = arguments.shard;
    let share = listed.iter().skip(index - 1).step_by(count);
    let servers: Vec<_> = share
        .filter(|server| arguments.only.is_empty() || arguments.only.contains(&server.name))
        .collect();
    let _lock = files::lock_folder(&arguments.out)?;
    for folder in [STAGING, "results", "badges"] {
        files::remove_unfinished(&arguments.out.join(folder));
    }
    let sweep = Sweep {
        arguments: &arguments,
        flags,
        accounts: RunSettings::from(flags).accounts()?,
        badge_label: ServerSettings::from(flags).badge_label,
        progress: ProgressBar::new(servers.len() as u64),
    };
    if let Ok(style) = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left") {
        sweep.progress.set_style(style);
    }
    futures_util::stream::iter(&servers)
        .map(Ok)
        .try_for_each_concurrent(usize::from(arguments.concurrency), |server| {
            sweep.stage(server)
        })
        .await?;
    sweep.progress.finish_and_clear();

    let record = |server: &&ListedServer| Ok(sweep.record(server)?);
    let rows: Result<Vec<_>, Error> = sweep
        .check_the_machine(&servers)
        .and_then(|()| servers.iter().map(record).collect());
    let error = rows.as_ref().err();
    if error.is_none_or(|error| error.exit() == Exit::Error) {
        for server in servers.iter() {
            let _ = std::fs::remove_file(sweep.staged(server));
        }
        let _ = std::fs::remove_dir(arguments.out.join(STAGING));
    }
    let rows = rows?;
    arguments.output.print(
        &serde_json::json!({"formatVersion": saved::FORMAT_VERSION, "servers": rows}),
        usize::MAX,
        || document(&rows),
    )?;
    warn_of_unlisted_results(&arguments.out, &listed);
    Ok(Exit::Passed)
}

/// They are not deleted, since they hold a history and may come from another list.
fn warn_of_unlisted_results(out: &Path, listed: &[ListedServer]) {
    // Real paths are compared, since a file system may ignore the case of a name.
    let measurement = |name: &str| {
        let path = out.join(RESULTS).join(name).join(MEASUREMENT);
        dunce::canonicalize(path).ok()
    };
    let of_the_list: HashSet<_> = listed
        .iter()
        .filter_map(|server| measurement(&slug(&server.name)))
        .collect();
    let mut unlisted = files::folders_in(&out.join(RESULTS)).unwrap_or_default();
    unlisted.retain(|name| measurement(name).is_some_and(|path| !of_the_list.contains(&path)));
    if !unlisted.is_empty() {
        console::warn(&format!(
            "The list does not have {}, whose results `site` still shows. To remove a server, delete `{}` and `{}`, and run `site` again.",
            series(unlisted.iter().map(|name| quoted(name)), usize::MAX),
            out.join("results/NAME").display(),
            out.join("badges/NAME.{json,svg}").display(),
        ));
    }
}

struct Sweep<'a> {
    arguments: &'a Arguments,
    flags: &'a Settings,
    accounts: Vec<Account>,
    badge_label: String,
    progress: ProgressBar,
}

fn status_in(path: &Path) -> Option<Status> {
    Status::from_measurement(&Json::parse(&files::read(path).ok()?).ok()?)
}

impl Sweep<'_> {
    /// The file's name is a hash of the entry and the flags, so a change to either causes a new
    /// measurement.
    fn staged(&self, server: &ListedServer) -> PathBuf {
        let models: Vec<_> = self.accounts.iter().map(|account| &account.model).collect();
        let inputs = format!(
            "{server:?} {models:?} {} {}",
            Launch::from(self.flags).fingerprint(),
            self.arguments.allow_private
        );
        let name = format!("{}.json", &hashes::sha256(&inputs)[..24]);
        self.arguments.out.join(STAGING).join(name)
    }

    async fn stage(&self, server: &ListedServer) -> Result<(), FileError> {
        let path = self.staged(server);
        let modified = path.metadata().and_then(|file| file.modified());
        let age = modified.ok().and_then(|modified| modified.elapsed().ok());
        if age.is_none_or(|age| age > RESUME_WITHIN) || status_in(&path).is_none() {
            let mut measurement = self.measure(server).await;
            if measurement
                .error_kind
                .is_some_and(|kind| !matches!(kind, ErrorKind::UnsafeUrl | ErrorKind::InvalidInput))
            {
                measurement = self.measure(server).await;
            }
            measurement.metadata = server.metadata.clone();
            files::write(&path, &render::json(&measurement))?;
            if self.progress.is_hidden() {
                console::note(&format!("{}: {}", server.name, measurement.status.name()));
            }
        }
        self.progress.inc(1);
        Ok(())
    }

    /// Also returns the temporary folder that holds the server's home and default working folder.
    fn prepare(&self, listed: &ListedServer) -> Result<(Server, TemporaryFolder), UsageError> {
        let unmade = |error| UsageError::new(format!("Its folders cannot be made: {error}."));
        let temporary = TemporaryFolder::new().map_err(unmade)?;
        let [home, empty] = ["home", "work"].map(|name| temporary.path.join(name));
        for folder in [&home, &empty] {
            private::create_folder(folder).map_err(unmade)?;
        }
        let folder = match &listed.cwd {
            Some(cwd) => self.arguments.file.with_file_name(cwd),
            None => empty,
        };
        let server = listed.server(self.flags, &home, &folder, self.arguments.allow_private)?;
        Ok((server, temporary))
    }

    async fn measure(&self, listed: &ListedServer) -> Measurement {
        match self.prepare(listed) {
            Ok((server, _folders)) => {
                let measured = Measured::take(server, None).await;
                let measured = measured.with_provider_counts(&self.accounts).await;
                let counts = measured.provider_counts.iter();
                for cause in counts.filter_map(|count| count.unavailable.as_ref()) {
                    self.progress.suspend(|| {
                        console::warn(&format!(
                            "A provider gave no count for {}: {cause}.",
                            quoted(&listed.name)
                        ))
                    });
                }
                let mut measurement = measured.measurement();
                measurement.provider_counts = measured.provider_counts;
                measurement
            }
            Err(problem) => {
                let provenance = Provenance {
                    name: listed.name.clone(),
                    measured_at: run::now(),
                    ..Provenance::default()
                };
                let failure = Failure::new(ErrorKind::InvalidInput, problem.to_string());
                Measurement::from_failure(&failure, provenance, &Secrets::default())
            }
        }
    }

    fn check_the_machine(&self, servers: &[&ListedServer]) -> Result<(), Error> {
        let worked = |path: &Path| status_in(path).is_some_and(Status::is_measured);
        let out = &self.arguments.out;
        let mut earlier = servers.to_vec();
        earlier.retain(|server| worked(&out.join(Layout::for_server(&server.name).measurement())));
        let failing = earlier
            .iter()
            .filter(|server| !worked(&self.staged(server)))
            .count();
        if 2 * failing <= earlier.len() || self.arguments.force {
            return Ok(());
        }
        let earlier = plural(earlier.len(), "server");
        let message = format!(
            "{failing} of {earlier} that worked last time failed, so the fault may be on this machine. No file was changed. Check the network, disk and runtimes, or give `--force` to record the failures."
        );
        Err(RunError::new(message).into())
    }

    fn record(&self, server: &ListedServer) -> Result<SweepRow, FileError> {
        let out = &self.arguments.out;
        let staged = self.staged(server);
        let layout = Layout::for_server(&server.name);
        let text = files::read(&staged)?;
        let mut stored = Json::parse(&text).map_err(|problem| FileError::new(&staged, problem))?;
        let list = saved::from_measurement(&mut stored).ok();
        let total_tokens = list.as_ref().map(|list| list.counted.wire);
        let badge = Badge::new(&self.badge_label, total_tokens);
        let mut changes = results::badge_and_evidence(&server.name, &badge, text);
        if let Some(Observation { counted, facts }) = &list {
            let date = stored.text("measuredAt").unwrap_or_default();
            let entry = Entry {
                sdk: facts.resolved.sdk.clone(),
                ..Entry::new(counted, date.to_owned(), self.badge_label.clone())
            };
            match files::read_history(&out.join(layout.history())) {
                Ok(mut file) if file.history.is_new(&entry) => {
                    changes.extend(results::history(
                        &server.name,
                        &mut file,
                        entry,
                        &counted.capture,
                        |id| out.join(layout.capture(id)).exists(),
                    ));
                }
                Ok(_) => {}
                Err(error) => console::warn(&format!("{error} It is left as it is.")),
            }
        }
        files::apply(out, &changes)?;
        Ok(SweepRow {
            name: server.name.clone(),
            status: Status::from_measurement(&stored),
            total_tokens,
            notes: stored.text("notes").map(str::to_owned),
        })
    }
}

fn document(rows: &[SweepRow]) -> Vec<Block> {
    let measured = rows.iter().filter(|row| row.total_tokens.is_some()).count();
    let row = |row: &SweepRow| {
        let reason = match (&row.notes, row.total_tokens) {
            (Some(notes), None) => shorten(notes.split(". ").next().unwrap_or(notes), 120),
            _ => String::new(),
        };
        [
            quoted(&row.name),
            row.status.map_or("", Status::name).to_owned(),
            row.total_tokens.map_or("unknown".to_owned(), thousands),
            reason,
        ]
    };
    let heading = format!("Measured {measured} of {}", plural(rows.len(), "server"));
    let mut blocks = vec![Block::Heading(heading, None)];
    let header = ["Server", "Status", ">Tokens", ""];
    blocks.extend(table(header, rows.iter().map(row)));
    blocks
}
