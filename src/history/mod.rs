//! `mcp-cost history`: the trend, from the data branch or from past tags.

mod json;
mod wording;

use json::{Point, Trend, Trends};
use mcp_cost_core::clients::Basis;
use mcp_cost_core::diff;
use mcp_cost_core::error::{RunError, UsageError};
use mcp_cost_core::formats::layout::{Layout, RESULTS};
use mcp_cost_core::formats::masking::masked;
use mcp_cost_core::gate::Verdict;
use mcp_cost_core::list::saved::FORMAT_VERSION;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::text::phrases::{quoted, series, slug};
use mcp_cost_core::tokens::Counted;
use mcp_cost_io::{console, git};

use crate::run;
use crate::run::PublishingBranches;
use crate::run::baseline::git_ref::EarlierLists;
use crate::run::baseline::history;
use crate::run::baseline::history::HistorySource;
use crate::run::baseline::history_error::HistoryError;
use crate::run::baseline::local_clone::LocalClone;
use crate::run::exit::{Error, Exit};
use crate::run::printing::Output;
use crate::settings::{Resolved, RunSettings, Settings, environment};

#[derive(clap::Args)]
pub struct Arguments {
    /// Build and measure each tag that matches, such as 'v*', in place of reading the data branch
    #[arg(long, value_name = "GLOB")]
    tags: Option<String>,
    #[command(flatten)]
    output: Output,
}

pub async fn run(arguments: Arguments, given: &Settings) -> Result<Exit, Error> {
    let resolved = Resolved::load(given)?.without_sizing_probes();
    let servers = match &arguments.tags {
        Some(glob) => measure_tags(glob, &resolved).await?,
        None => read_data_branch(&resolved).await?,
    };
    let trends = Trends {
        format_version: FORMAT_VERSION,
        servers,
    };
    let document = || trends.servers.iter().flat_map(wording::document).collect();
    arguments.output.print(&trends, usize::MAX, document)?;
    let mut points = trends.servers.iter().flat_map(|trend| &trend.entries);
    Ok(if points.any(|point| point.total_tokens.is_some()) {
        Exit::Passed
    } else {
        Exit::Error
    })
}

/// Gives each point its change since the last one that has a figure.
#[derive(Default)]
struct Points {
    points: Vec<Point>,
    last_total: Option<i64>,
    last_list: Option<Counted>,
}

impl Points {
    /// `list` is `None` for a gap, and for an entry whose list is no longer kept.
    fn add(&mut self, mut point: Point, list: Option<Counted>, secrets: &Secrets) {
        if let Some(total) = point.total_tokens {
            point.delta = self.last_total.map(|last| total - last);
            if let (Some(before), Some(after)) = (&self.last_list, &list) {
                let causes =
                    diff::compare(before, after, Basis::Wire.for_server(""), secrets, &|_| {
                        true
                    })
                    .causes;
                // The instructions are not part of the figure.
                let of_tools = causes
                    .iter()
                    .filter(|cause| cause.path != diff::Cause::INSTRUCTIONS);
                point.cause = of_tools
                    .min_by_key(|cause| (cause.path == diff::Cause::OTHER, -cause.delta.abs()))
                    .map(Into::into);
            }
            self.last_total = Some(total);
            self.last_list = list;
        }
        self.points.push(point);
    }
}

async fn measure_tags(glob: &str, resolved: &Resolved) -> Result<Vec<Trend>, Error> {
    let servers = resolved.servers()?;
    for server in &servers {
        EarlierLists::check_is_local(server.launch(), "--tags")?;
    }
    let mut earlier = EarlierLists::new("--tags", resolved)?;
    let tags = earlier
        .commits
        .tags(glob)
        .map_err(|cause| RunError::new(format!("The tags cannot be listed: {cause}")))?;
    if tags.is_empty() {
        return Err(UsageError::new(format!(
            "No tag matches {}. Check the glob given to `--tags`, or run `git fetch --tags`.",
            quoted(glob)
        ))
        .into());
    }
    let mut trends: Vec<_> = servers
        .iter()
        .map(|server| (server.settings.name.clone(), Points::default()))
        .collect();
    for (tag, number) in tags.iter().zip(1..) {
        console::note(&format!("[{number}/{}] {}", tags.len(), tag.name));
        for (server, (name, points)) in servers.iter().zip(&mut trends) {
            let mut point = Point {
                reference: Some(tag.name.clone()),
                commit: Some(tag.commit.clone()),
                date: humantime::format_rfc3339_seconds(tag.date).to_string(),
                ..Point::default()
            };
            let mut list = None;
            match earlier.at(&tag.commit, &server.settings).await {
                Ok(Some(found)) => {
                    point.total_tokens = Some(found.counted.wire);
                    point.tool_count = Some(found.counted.tools.len());
                    *name = name.take().or(found.facts.server_name);
                    list = Some(found.counted);
                }
                Ok(None) => point.error = Some("The server did not exist yet.".to_owned()),
                Err(failure) => {
                    console::error(&server.secrets.scrub(&failure.message), &failure.stderr);
                    point.error = Some(failure.message);
                }
            }
            points.add(point, list, &server.secrets);
        }
    }
    let finished = servers.iter().zip(trends).map(|(server, (name, points))| {
        let name = name.or_else(|| {
            server
                .settings
                .launch
                .from
                .as_ref()
                .map(|file| run::name_of_file(file.as_ref()))
        });
        masked(
            Trend {
                name: name.unwrap_or_else(|| "server".to_owned()),
                entries: points.points,
            },
            &server.secrets,
        )
    });
    Ok(finished.collect())
}

async fn read_data_branch(resolved: &Resolved) -> Result<Vec<Trend>, Error> {
    let settings = &resolved.run;
    let Some(clone) = LocalClone::open(settings) else {
        let branch = &settings.publish_branch;
        return Err(UsageError::new(format!(
            "This clone has no data branch {}. If the action has published, run {}. To measure past releases, give `--tags 'v*'`.",
            quoted(branch),
            quoted(&format!("git fetch origin {branch}:refs/remotes/origin/{branch}"))
        )).into());
    };
    let on_record = clone.folder(RESULTS).await?;
    let mut names = resolved.names();
    if names.is_empty() {
        names.clone_from(&on_record);
    }
    if !names.iter().any(|name| on_record.contains(&slug(name))) {
        let others = match on_record.len() {
            0 => "It has no measurement at all; check `--publish-dir`.".to_owned(),
            _ => format!(
                "Give `--name` one of {}.",
                series(on_record.iter().map(|name| quoted(name)), 10)
            ),
        };
        return Err(UsageError::new(format!(
            "The data branch has no history of this server. {others}"
        ))
        .into());
    }
    let mut trends = Vec::new();
    for name in names {
        trends.push(recorded(&clone, name, settings).await?);
    }
    Ok(trends)
}

/// The entries of the branch that moves the badge, or all of them if it has none.
async fn recorded(
    clone: &LocalClone<'_>,
    name: String,
    settings: &RunSettings,
) -> Result<Trend, HistoryError> {
    let lookup = history::history_of(clone, &name).await?;
    let branches = PublishingBranches::new(settings, || git::default_branch().unwrap_or_default());
    let all = &lookup.file.history.entries;
    let mut entries: Vec<_> = all
        .iter()
        .filter(|entry| {
            entry
                .branch
                .as_deref()
                .is_some_and(|branch| branches.moves_the_badge(branch))
        })
        .collect();
    if entries.is_empty() {
        entries.extend(all);
    }
    let secrets = environment::secrets();
    let mut points = Points::default();
    for entry in entries {
        let mut list = None;
        if lookup.captures.contains(&entry.capture) {
            list = Some(
                history::load(clone, &Layout::for_server(&name), entry)
                    .await?
                    .counted,
            );
        }
        let point = Point {
            reference: entry.branch.clone(),
            commit: entry.commit.clone(),
            date: entry.date.clone(),
            total_tokens: Some(entry.total_tokens),
            tool_count: Some(entry.tool_count),
            failed: entry.verdict != Verdict::Pass,
            ..Point::default()
        };
        points.add(point, list, &secrets);
    }
    Ok(masked(
        Trend {
            name,
            entries: points.points,
        },
        &secrets,
    ))
}
