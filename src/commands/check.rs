//! `mcp-cost check`: the gate, with the history read from the local clone.

use super::Output;
use crate::base::words::slug;
use crate::commands::exit::{Error, Exit};
use crate::commands::steps::given_baselines::GivenBaselines;
use crate::commands::steps::history_lookup::{self, BaselineQuery, Lookup, Repository};
use crate::commands::steps::{self, Builds};
use crate::formats::layout::RESULTS;
use crate::formats::report::Report;
use crate::gate::history::Window;
use crate::gate::{Acceptance, RunKind, Warning};
use crate::io::{files, git};
use crate::render;
use crate::settings::{Layer, Resolved, RunSettings};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    output: Output,
}

pub async fn run(arguments: Arguments, given: &Layer) -> Result<Exit, Error> {
    let resolved = Resolved::load(given)?;
    let settings = &resolved.run;
    let servers = resolved.servers()?;
    let uses_history = servers.iter().any(|server| server.baseline.is_none());
    let clone = uses_history
        .then(|| git::copy_of(&settings.publish_branch))
        .flatten()
        .map(|commit| LocalClone { commit, settings });
    let query = clone.as_ref().map(|_| query(settings));
    let name = clone.as_ref().and_then(LocalClone::name_on_record);
    let mut measured = Vec::new();
    let mut reports = Vec::new();
    let mut baselines = GivenBaselines::new(&servers, None)?;
    let mut builds = Builds::default();
    for server in servers {
        let server = builds.measure(server, name.as_deref()).await;
        let server = baselines.add_to(server).await;
        let lookup = if !server.needs_history() {
            Ok(Lookup::default())
        } else if let (Some(clone), Some(query)) = (&clone, &query) {
            history_lookup::look_up(clone, &server.name, query).await
        } else {
            Ok(Lookup {
                warnings: vec![no_history(settings)],
                ..Lookup::default()
            })
        };
        let mut review = server.review(
            lookup.as_ref(),
            query
                .as_ref()
                .map_or(RunKind::Proposal, |query| query.run_kind),
        );
        if let Ok(review) = &mut review {
            review.warnings.extend_from_slice(&resolved.warnings);
            if settings.accept {
                review.judgement.accept(Acceptance::Setting);
            }
        }
        reports.push(server.report(review, "give `--accept`"));
        measured.push(server);
    }
    let report = Report::new(reports);
    if let Some(path) = settings.output.as_deref() {
        files::write(path.as_ref(), &render::json(&report))?;
    }
    let rows = settings.rows_shown;
    arguments
        .output
        .print(&report, rows, || render::report::document(&report, rows))?;
    Ok(steps::exit_of(&report, &measured))
}

fn no_history(settings: &RunSettings) -> Warning {
    match git::top_level() {
        Some(_) => Warning::HistoryNotFetched {
            branch: settings.publish_branch.to_owned(),
            default_branch: git::default_branch().unwrap_or_else(|| "main".to_owned()),
        },
        None => Warning::OutsideARepository,
    }
}

fn query(settings: &RunSettings) -> BaselineQuery {
    let publishing_branches =
        steps::PublishingBranches::new(settings, || git::default_branch().unwrap_or_default());
    let branch = git::current_branch().unwrap_or_default();
    let run_kind = if publishing_branches.include(&branch) {
        RunKind::Publishing
    } else {
        RunKind::Proposal
    };
    BaselineQuery {
        commit: "HEAD".to_owned(),
        branch,
        badge_branch: publishing_branches.first().to_owned(),
        run_kind,
    }
}

/// The clone's copy of the publish branch.
struct LocalClone<'a> {
    commit: String,
    settings: &'a RunSettings,
}

impl LocalClone<'_> {
    /// The repository's name, if the history has a server of that name. The action uses it by
    /// default.
    fn name_on_record(&self) -> Option<String> {
        let name = git::origin_url()?
            .trim_end_matches('/')
            .trim_end_matches(".git")
            .rsplit(['/', ':'])
            .next()?
            .to_owned();
        git::list(&self.commit, &self.settings.published_path(RESULTS))
            .ok()?
            .contains(&slug(&name))
            .then_some(name)
    }
}

impl Repository for LocalClone<'_> {
    async fn file(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        git::read(&self.commit, &self.settings.published_path(path))
    }

    async fn folder(&self, path: &str) -> Result<Vec<String>, String> {
        git::list(&self.commit, &self.settings.published_path(path))
    }

    async fn window(&self, commit: &str) -> Result<Window, String> {
        git::window(commit)
    }

    async fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, String> {
        Ok(git::is_ancestor(older, newer))
    }
}
