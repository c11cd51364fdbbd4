//! Measuring a run's servers, with the history that the local clone has.

use mcp_cost_core::error::UsageError;
use mcp_cost_core::gate::{RunKind, Warning};
use mcp_cost_io::git;
use tokio::sync::Mutex;

use super::PublishingBranches;
use super::baseline::given::GivenBaselines;
use super::baseline::history;
use super::baseline::history::{BaselineQuery, Lookup};
use super::baseline::local_clone::LocalClone;
use super::measuring::{Measuring, WithHistory};
use crate::settings::{Resolved, RunSettings, Server};

/// Also says which kind of run the current branch makes.
pub async fn measure(
    resolved: &Resolved,
    servers: Vec<Server>,
) -> Result<(Vec<WithHistory>, RunKind), UsageError> {
    let settings = &resolved.run;
    let uses_history = servers.iter().any(|server| server.baseline.is_none());
    let clone = if uses_history {
        LocalClone::open(settings)
    } else {
        None
    };
    let query = clone.as_ref().map(|_| query(settings));
    let name = match &clone {
        Some(clone) if resolved.names().is_empty() => clone.name_on_record().await,
        _ => None,
    };
    let measuring = Measuring {
        default_name: name.as_deref(),
        builds: Some(Mutex::default()),
        baselines: Mutex::new(GivenBaselines::new(resolved, &servers, None)?),
        look_up: async |name: &str| match (&clone, &query) {
            (Some(clone), Some(query)) => history::look_up(clone, name, query).await,
            _ => Ok(Lookup {
                warnings: vec![no_history(settings)],
                ..Lookup::default()
            }),
        },
    };
    let run_kind = query
        .as_ref()
        .map_or(RunKind::Proposal, |query| query.run_kind);
    Ok((measuring.all(servers).await, run_kind))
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
        PublishingBranches::new(settings, || git::default_branch().unwrap_or_default());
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
