//! `mcp-cost site`. Servers are taken one at a time, so that memory does not grow with their lists.

mod install;
mod pages;
mod result_tables;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use mcp_cost_core::clients::ClientSet;
use mcp_cost_core::error::RunError;
use mcp_cost_core::formats::badge::Badge;
use mcp_cost_core::formats::layout::{FileChange, RESULTS};
use mcp_cost_core::formats::profile::{Options, Profile};
use mcp_cost_core::gate::history::History;
use mcp_cost_core::json::Json;
use mcp_cost_core::list::observation::{Observation, Status};
use mcp_cost_core::list::saved;
use mcp_cost_core::list::saved::SavedError;
use mcp_cost_core::pricing::prices::Prices;
use mcp_cost_core::rules::ignore::IgnoreList;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::text::phrases::{plural, series};
use mcp_cost_core::tokens::Tokenizer;
use mcp_cost_io::files::FileError;
use mcp_cost_io::private::TemporaryFolder;
use mcp_cost_io::{console, files};
use pages::Site;
use pages::leaderboard::{Leaderboard, Row};
use pages::trend::Trend;
use result_tables::{DailyTotals, TableError};

use crate::run;
use crate::run::exit::{Error, Exit};
use crate::run::results;
use crate::settings::{RunSettings, ServerSettings, Settings};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder that holds `results/`, or the results' own folder
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// The folder in which to write the site [default: DIR/site]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

struct SiteBuilder {
    site: Site,
    context: i64,
    badge_label: String,
    prices: Prices,
    /// Both are by the server's name, from the tables of mcp-context-cost.
    categories: HashMap<String, String>,
    daily_totals: HashMap<String, DailyTotals>,
}

pub fn run(arguments: &Arguments, given: &Settings) -> Result<Exit, Error> {
    let nested = arguments.folder.join(RESULTS);
    let results = if nested.is_dir() {
        nested
    } else {
        arguments.folder.clone()
    };
    let usual_out = arguments.folder.join("site");
    let out = arguments.out.clone().unwrap_or(usual_out);
    let settings = RunSettings::from(given);
    let builder = SiteBuilder {
        site: Site::new()?,
        context: settings.context,
        badge_label: ServerSettings::from(given).badge_label,
        prices: settings.prices()?,
        categories: table(
            &results.join(result_tables::LEADERBOARD),
            result_tables::categories,
        ),
        daily_totals: daily_totals(&results.join(result_tables::HISTORY)),
    };
    let built = TemporaryFolder::new()
        .map_err(|error| RunError::new(format!("No temporary folder can be made: {error}.")))?;
    // When `out` holds the results themselves, don't replace their measurements and badges.
    let is_among_the_results =
        dunce::canonicalize(out.join(RESULTS)).ok() == dunce::canonicalize(&results).ok();
    let is_an_original =
        |path: &str| is_among_the_results && !path.ends_with(".html") && out.join(path).exists();
    let mut paths = Vec::new();
    let mut rows = Vec::new();
    let mut slugs = HashSet::new();
    for name in files::folders_in(&results)? {
        let folder = results.join(&name);
        if !folder.join("measurement.json").exists() {
            continue;
        }
        match builder.server(&name, &folder) {
            Ok((row, _)) if !slugs.insert(row.slug.clone()) => {
                let problem = "would share its page with another folder, and is skipped";
                console::warn(&FileError::new(folder, problem).to_string());
            }
            Ok((row, mut changes)) => {
                changes.retain(|change| !is_an_original(&change.path));
                files::apply(&built.path, &changes)?;
                paths.extend(changes.into_iter().map(|change| change.path));
                rows.push(row);
            }
            Err(problem) => console::warn(&format!("{problem} It is skipped.")),
        }
    }
    if rows.is_empty() {
        let problem = "has no readable `NAME/measurement.json`. Run `mcp-cost sweep` or `mcp-cost measure` first";
        return Err(FileError::new(&results, problem).into());
    }
    let board = Leaderboard::new(rows);
    let shared = builder
        .site
        .shared_files(&board, settings.context, &builder.prices)?;
    files::apply(&built.path, &shared)?;
    paths.extend(shared.into_iter().map(|change| change.path));
    install::install(&built.path, &paths, &out)?;
    console::print(&format!(
        "Built {} for {}.\n",
        out.join("index.html").display(),
        plural(board.rows.len(), "server")
    ))?;
    Ok(Exit::Passed)
}

impl SiteBuilder {
    fn server(&self, name: &str, folder: &Path) -> Result<(Row, Vec<FileChange>), Error> {
        let path = folder.join("measurement.json");
        let text = files::read(&path)?;
        let (stored, list) =
            read_measurement(&text).map_err(|problem| FileError::new(&path, problem))?;
        let list = list.map(|list| run::with_recorded_instructions(&path, list));
        let counts = stored.items("providerCounts").iter();
        let provider_counts: Vec<_> = counts
            .filter_map(|count| serde_json::from_value(count.to_value()).ok())
            .collect();
        let remote = stored
            .text("transport")
            .is_some_and(|transport| transport != "stdio");
        let options = Options {
            name,
            tokenizer: Tokenizer::O200k,
            clients: &ClientSet::default(),
            ignore: &IgnoreList::default(),
            tasks: None,
            context: self.context,
            prices: &self.prices,
            provider_counts: &provider_counts,
            remote,
        };
        let profile = list
            .as_ref()
            .map(|list| Profile::build(list, &options, &Secrets::default()));
        let status = match &list {
            Some(list) => list.facts.status().name(),
            None => stored.text("status").unwrap_or_default(),
        };
        let measured = list.as_ref().zip(profile.as_ref());
        let mut row = Row::new(name, &stored, status, measured);
        if row.category.is_none() {
            row.category = self.categories.get(name).cloned();
        }
        let mut changes =
            results::badge_and_evidence(name, &Badge::new(&self.badge_label, row.tokens), text);
        let trend = Trend::from_history(&history(folder), self.daily_totals.get(name));
        changes.push(self.site.server_page(&row, measured, trend)?);
        Ok((row, changes))
    }
}

/// Completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
enum UnusableMeasurement {
    #[error(transparent)]
    Unreadable(#[from] SavedError),
    #[error("has a tool list that does not match its hash")]
    WrongHash,
    #[error("has no tool list that can be counted")]
    NoList,
}

/// The measurement, and its list unless it records a failure.
fn read_measurement(text: &str) -> Result<(Json, Option<Observation>), UnusableMeasurement> {
    let mut stored = Json::parse(text).map_err(SavedError::from)?;
    saved::check_version(&stored)?;
    let is_a_failure = stored.text("status").is_some()
        && !Status::from_measurement(&stored).is_some_and(Status::is_measured);
    match saved::from_measurement(&mut stored) {
        Ok(list) if stored.text("canonicalSha256") == Some(&list.counted.canonical_hash()) => {
            Ok((stored, Some(list)))
        }
        Ok(_) => Err(UnusableMeasurement::WrongHash),
        Err(SavedError::FailedMeasurement(_)) if is_a_failure => Ok((stored, None)),
        Err(_) => Err(UnusableMeasurement::NoList),
    }
}

/// A table is optional, so one that is damaged does not stop the build.
fn table<T: Default>(path: &Path, parse: fn(&str) -> Result<T, TableError>) -> T {
    if !path.exists() {
        return T::default();
    }
    files::read(path)
        .and_then(|text| parse(&text).map_err(|problem| FileError::new(path, problem)))
        .inspect_err(|error| console::warn(&format!("{error} The site is built without it.")))
        .unwrap_or_default()
}

fn daily_totals(path: &Path) -> HashMap<String, DailyTotals> {
    let table = table(path, result_tables::history);
    if !table.unreadable_rows.is_empty() {
        let problem = format!(
            "has rows that cannot be read, and are left out of the trends: {}. Give each a date such as 2026-08-16, a server, and its tokens in plain digits",
            series(table.unreadable_rows.iter().map(usize::to_string), 5)
        );
        console::warn(&FileError::new(path, problem).to_string());
    }
    table.by_server
}

fn history(folder: &Path) -> History {
    files::read_history(&folder.join("history.jsonl"))
        .inspect_err(|error| console::warn(&format!("{error} Its trend is left out.")))
        .unwrap_or_default()
        .history
}
