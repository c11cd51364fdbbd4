//! The pull requests that were merged into the branch whose runs publish.

use mcp_cost_core::gate::history::Merge;
use mcp_cost_core::text::phrases::slug;
use mcp_cost_io::github::PullRequest;

use super::github_cache::Unknown;
use super::{GitHubCache, RunContext, once_answered};

/// How far back a run looks for merged pull requests.
const COMMITS_SEARCHED: usize = 30;

/// The run's commit and those before it that `earlier` does not contain, the newest first.
pub fn commits_since<'a>(
    context: &RunContext,
    cache: &'a GitHubCache,
    earlier: Option<&'a str>,
) -> Result<Vec<&'a str>, Unknown> {
    let window = cache.window(&context.run.commit)?;
    Ok(window.since(earlier).take(COMMITS_SEARCHED).collect())
}

/// Each pull request that one of `commits` merged, with that commit. GitHub is asked about the
/// first `asked_singly` of them one by one.
pub fn merged_by<'a>(
    cache: &'a GitHubCache,
    commits: &[&'a str],
    asked_singly: usize,
) -> Result<Vec<(&'a str, &'a PullRequest)>, Unknown> {
    if commits.is_empty() {
        return Ok(Vec::new());
    }
    // The question for each commit gives the same answers later, so this one may fail.
    let closed = once_answered(cache.recently_closed())?.unwrap_or_default();
    let mut merged: Vec<(&str, &PullRequest)> = Vec::new();
    for (age, &commit) in commits.iter().enumerate() {
        let mut found = closed.iter().find(|pull| is_merged_at(pull, Some(commit)));
        if found.is_none() && age < asked_singly {
            let mut holders = cache.pull_requests_of(commit)?.iter();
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
pub fn since(
    context: &RunContext,
    cache: &GitHubCache,
    baseline: &str,
    server: &str,
) -> Result<Vec<Merge>, Unknown> {
    let commits = commits_since(context, cache, Some(baseline))?;
    let mut merges = Vec::new();
    for (commit, pull) in merged_by(cache, &commits, commits.len())? {
        let mut outcomes = cache.outcomes(pull)?.iter();
        merges.push(Merge {
            number: pull.number,
            commit: commit.to_owned(),
            is_labelled: context.is_labelled(pull),
            outcome: outcomes
                .find(|outcome| outcome.server == slug(server))
                .cloned(),
        });
    }
    Ok(merges)
}

/// Whether a labelled pull request was merged after the entry at `last_entry`. A run that finds no
/// change must still record that, or the label would be there to cover a later one.
pub fn has_unspent_label(
    context: &RunContext,
    cache: &GitHubCache,
    last_entry: Option<&str>,
) -> Result<bool, Unknown> {
    let commits = commits_since(context, cache, last_entry)?;
    // A token that cannot read labels cannot be misled by one either.
    let merged = once_answered(merged_by(cache, &commits, 1))?.unwrap_or_default();
    Ok(merged.iter().any(|(_, pull)| context.is_labelled(pull)))
}
