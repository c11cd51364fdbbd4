//! The gate as the base of a pull request has it.

use std::path::{Path, PathBuf};

use mcp_cost_core::gate::{GateChanges, Warning};
use mcp_cost_core::text::encoding;
use mcp_cost_io::github::{ApiError, Head};

use super::data_branch::starting_point;
use super::job::Job;
use crate::run::gate_changes;
use crate::settings::Resolved;

/// One for each of the run's servers, or none if there is nothing to compare with.
pub async fn gate_changes(job: &Job<'_>, resolved: &Resolved) -> Result<Vec<GateChanges>, Warning> {
    let changes = read_and_compare(job, resolved).await;
    changes.map_err(|error| Warning::BaseConfigUnread(error.advice("contents: read")))
}

async fn read_and_compare(
    job: &Job<'_>,
    resolved: &Resolved,
) -> Result<Vec<GateChanges>, ApiError> {
    let Some(pull_request) = &job.context.pull_request else {
        return Ok(Vec::new());
    };
    let mut commit = starting_point(job).await?;
    // What the base has changed since the branch left it is not the branch's doing.
    if commit == pull_request.head.sha {
        commit = job.api.merge_base(&pull_request.base.sha, &commit).await?;
    }
    let base = Head { commit };
    let workspace = std::env::current_dir().unwrap_or_default();
    let read = async |path: &str| {
        let path: PathBuf = workspace.join(path).components().collect();
        let Some(path) = path.strip_prefix(&workspace).ok().and_then(Path::to_str) else {
            return Ok(None);
        };
        let bytes = job.api.file(&base, path).await?;
        Ok(bytes.and_then(|bytes| encoding::decode(&bytes).ok()))
    };
    gate_changes::since_base(resolved, read).await
}
