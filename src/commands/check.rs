//! `mcp-cost check`: the gate, with the history read from the local clone.

use tokio::sync::Mutex;

use super::Output;
use crate::commands::exit::{Error, Exit};
use crate::commands::steps;
use crate::commands::steps::given_baselines::GivenBaselines;
use crate::commands::steps::history_lookup::{self, BaselineQuery, Lookup};
use crate::commands::steps::local_clone::LocalClone;
use crate::commands::steps::measuring::Measuring;
use crate::formats::report::Report;
use crate::gate::{Acceptance, RunKind, Warning};
use crate::io::{files, git};
use crate::render;
use crate::settings::{Resolved, RunSettings, Settings};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    output: Output,
}

pub async fn run(arguments: Arguments, given: &Settings) -> Result<Exit, Error> {
    steps::load_vocabulary_meanwhile();
    let resolved = Resolved::load(given)?;
    let settings = &resolved.run;
    let servers = resolved.servers_with_tasks()?;
    let uses_history = servers.iter().any(|server| server.baseline.is_none());
    let clone = if uses_history {
        LocalClone::open(settings)
    } else {
        None
    };
    let query = clone.as_ref().map(|_| query(settings));
    let name = clone.as_ref().and_then(LocalClone::name_on_record);
    let mut measured = Vec::new();
    let mut reports = Vec::new();
    let measuring = Measuring {
        default_name: name.as_deref(),
        builds: Some(Mutex::default()),
        baselines: Mutex::new(GivenBaselines::new(&resolved, &servers, None)?),
        look_up: async |name: &str| match (&clone, &query) {
            (Some(clone), Some(query)) => history_lookup::look_up(clone, name, query).await,
            _ => Ok(Lookup {
                warnings: vec![no_history(settings)],
                ..Lookup::default()
            }),
        },
    };
    for (server, lookup) in measuring.all(servers).await {
        let lookup = lookup.unwrap_or_else(|| Ok(Lookup::default()));
        let mut review = server.review(
            lookup.as_ref(),
            query
                .as_ref()
                .map_or(RunKind::Proposal, |query| query.run_kind),
        );
        if let Ok(review) = &mut review {
            review.warnings.extend_from_slice(&resolved.warnings);
            review
                .judgement
                .accept(settings.accept.then_some(Acceptance::Setting));
        }
        reports.push(server.report(review, "give `--accept`"));
        measured.push(server);
    }
    let report = Report::new(reports);
    if let Some(path) = settings.output.as_deref() {
        files::write(path.as_ref(), &render::json(&report))?;
    }
    steps::sarif::save(&resolved, &measured, &report.servers)?;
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
