//! The pull requests that were merged into the branch whose runs publish.

use mcp_cost_core::gate::history::Merge;
use mcp_cost_core::text::phrases::slug;
use mcp_cost_io::github::{ApiError, PullRequest};

use super::{GitHub, RunContext};

/// How far back a run looks for merged pull requests.
const COMMITS_SEARCHED: usize = 30;

/// The run's commit and those before it that `earlier` does not contain, the newest first.
pub async fn commits_since(
    context: &RunContext<'_>,
    github: &impl GitHub,
    earlier: Option<&str>,
) -> Result<Vec<String>, ApiError> {
    let window = github.window(&context.run.commit).await?;
    Ok(window
        .since(earlier)
        .take(COMMITS_SEARCHED)
        .map(str::to_owned)
        .collect())
}

/// Each pull request that one of `commits` merged, with that commit. GitHub is asked about the
/// first `asked_singly` of them one by one.
pub async fn merged_by<'a>(
    github: &impl GitHub,
    commits: &'a [String],
    asked_singly: usize,
) -> Result<Vec<(&'a str, PullRequest)>, ApiError> {
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    // Ignore a failure: the per-commit lookup below finds the same merges, though it can lag.
    let closed = github.recently_closed().await.unwrap_or_default();
    let mut merged: Vec<(&str, PullRequest)> = Vec::new();
    for (age, commit) in commits.iter().enumerate() {
        let mut found = closed
            .iter()
            .find(|pull| is_merged_at(pull, Some(commit)))
            .cloned();
        if found.is_none() && age < asked_singly {
            let mut holders = github.pull_requests_of(commit).await?.into_iter();
            found =
                holders.find(|pull| is_merged_at(pull, Some(commit)) || is_merged_at(pull, None));
        }
        if let Some(pull) = found
            && merged.iter().all(|(_, other)| other.number != pull.number)
        {
            merged.push((commit, pull));
        }
    }
    Ok(merged)
}

fn is_merged_at(pull: &PullRequest, commit: Option<&str>) -> bool {
    pull.merged_at.is_some() && pull.merge_commit_sha.as_deref() == commit
}

/// The merges since `baseline`, each with what its own run found for this server.
pub async fn since(
    context: &RunContext<'_>,
    github: &impl GitHub,
    baseline: &str,
    server: &str,
) -> Result<Vec<Merge>, ApiError> {
    let commits = commits_since(context, github, Some(baseline)).await?;
    let mut merges = Vec::new();
    for (commit, pull) in merged_by(github, &commits, commits.len()).await? {
        let mut outcomes = github.outcomes(&pull).await?.into_iter();
        merges.push(Merge {
            number: pull.number,
            commit: commit.to_owned(),
            is_labelled: context.is_labelled(&pull),
            outcome: outcomes.find(|outcome| outcome.server == slug(server)),
        });
    }
    Ok(merges)
}

/// Whether a labelled pull request was merged after `last_entry`. If so, even a run that finds no
/// change must add an entry, or the label could accept later growth.
pub async fn has_unspent_label(
    context: &RunContext<'_>,
    github: &impl GitHub,
    last_entry: Option<&str>,
) -> Result<bool, ApiError> {
    let commits = commits_since(context, github, last_entry).await?;
    // Ignore a failure: if the token cannot read labels, no old label can accept growth either.
    let merged = merged_by(github, &commits, 1).await.unwrap_or_default();
    Ok(merged.iter().any(|(_, pull)| context.is_labelled(pull)))
}
