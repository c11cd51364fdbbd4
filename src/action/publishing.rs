//! Making the planned commit on the data branch.

use mcp_cost_core::formats::layout::MARKER;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::github::{ApiError, CommitOutcome};

use super::data_branch::DataBranch;
use super::plan::commit::{self, Record};
use crate::run::baseline::history_error::HistoryError;
use crate::settings::DEFAULT_PUBLISH_BRANCH;

#[derive(Debug, thiserror::Error)]
pub enum NotPublished {
    #[error(transparent)]
    Unreadable(#[from] HistoryError),
    #[error(
        "The tool list of {} holds a key that the server was given, and publishing would commit it. Keep the key out of the list, or give the server a dummy.",
        quoted(.0)
    )]
    HoldsAKey(String),
    #[error(
        "The branch {} was not made by this action, so its root is left alone. Set `publish-dir`, or another `publish-branch`.",
        quoted(.0)
    )]
    ForeignBranch(String),
    /// The user did not choose this name, so it is no error.
    #[error(
        "Nothing was published, because the repository's own branch {} is in the way of the data branch {}. Delete or rename it, or set another `publish-branch` in the config.",
        quoted(.0),
        quoted(DEFAULT_PUBLISH_BRANCH)
    )]
    NameIsTaken(String),
    #[error(
        "{error}. A branch rule may cover {}: exempt that branch from it, or set another `publish-branch`.",
        quoted(.branch)
    )]
    BranchRule { branch: String, error: ApiError },
    #[error("{}", .0.advice("contents: write"))]
    Refused(ApiError),
    #[error(
        "Other runs committed to the data branch first, {0} times in a row. Run the job again."
    )]
    Outrun(u32),
}

/// `None` if there is nothing new to commit.
pub async fn commit(
    DataBranch { job, head, .. }: &DataBranch<'_>,
    records: Vec<Record<'_>>,
) -> Result<Option<CommitOutcome>, NotPublished> {
    let context = &job.context;
    let mut due = Vec::new();
    for record in records {
        let is_due = record.is_due(context, *job).await;
        if is_due.map_err(HistoryError::from)? {
            if record.holds_a_key() {
                return Err(NotPublished::HoldsAKey(
                    record.server.server.secrets.scrub(&record.server.name),
                ));
            }
            due.push(record);
        }
    }
    let Some(commit) = commit::plan_commit(context, due, head.is_none()) else {
        return Ok(None);
    };
    let branch = &context.settings.publish_branch;
    if let Some(head) = head
        && context.settings.publish_dir.is_none()
        && job
            .api
            .file(head, MARKER)
            .await
            .map_err(HistoryError::from)?
            .is_none()
    {
        return Err(if branch == DEFAULT_PUBLISH_BRANCH {
            NotPublished::NameIsTaken(branch.clone())
        } else {
            NotPublished::ForeignBranch(branch.clone())
        });
    }
    if head.is_none()
        && branch == DEFAULT_PUBLISH_BRANCH
        && let Some(other) = job
            .api
            .branch_below(branch)
            .await
            .map_err(HistoryError::from)?
    {
        return Err(NotPublished::NameIsTaken(other));
    }
    let outcome = job
        .api
        .commit(branch, head.as_ref(), &commit.message, &commit.changes)
        .await;
    outcome.map(Some).map_err(|error| refusal(branch, error))
}

pub fn refusal(branch: &str, error: ApiError) -> NotPublished {
    match error.status {
        Some(409 | 422) => NotPublished::BranchRule {
            branch: branch.to_owned(),
            error,
        },
        _ => NotPublished::Refused(error),
    }
}
