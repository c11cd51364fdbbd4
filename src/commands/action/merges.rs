//! The pull requests that were merged into the branch whose runs publish. Each is looked up once,
//! however many servers ask.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use tokio::sync::{Mutex, OnceCell};

use super::job::Job;
use crate::base::words::slug;
use crate::gate::history::{Merge, Outcome};
use crate::io::github::{ApiError, PullRequest};

/// How far back a run looks for merged pull requests.
pub const COMMITS_SEARCHED: usize = 30;

#[derive(Default)]
pub struct MergeCache {
    closed: OnceCell<Vec<PullRequest>>,
    by_commit: Mutex<HashMap<String, Vec<PullRequest>>>,
    outcomes: Mutex<HashMap<u64, Vec<Outcome>>>,
}

/// Each pull request that one of `commits` merged, with that commit. The commits are the newest
/// first, and GitHub is asked about the first `asked_singly` of them one by one.
pub async fn merged_by(
    job: &Job<'_>,
    commits: &[&str],
    asked_singly: usize,
) -> Result<Vec<(String, PullRequest)>, ApiError> {
    let cache = &job.merges;
    // The question for each commit gives the same answers later, so this one may fail.
    let closed = cache
        .closed
        .get_or_init(async || job.api.recently_closed().await.unwrap_or_default())
        .await;
    let mut by_commit = cache.by_commit.lock().await;
    let mut merged: Vec<(String, PullRequest)> = Vec::new();
    for (age, &commit) in commits.iter().enumerate() {
        let is_merged_here = |pull: &&PullRequest| {
            pull.merged_at.is_some() && pull.merge_commit_sha.as_deref() == Some(commit)
        };
        let mut found = closed.iter().find(is_merged_here);
        if found.is_none() && age < asked_singly {
            if !by_commit.contains_key(commit) {
                by_commit.insert(commit.to_owned(), job.api.pull_requests_of(commit).await?);
            }
            let has_no_other_merge =
                |pull: &&PullRequest| pull.merged_at.is_some() && pull.merge_commit_sha.is_none();
            found = by_commit[commit]
                .iter()
                .find(|pull| is_merged_here(pull) || has_no_other_merge(pull));
        }
        if let Some(pull) = found
            && merged.iter().all(|(_, known)| known.number != pull.number)
        {
            merged.push((commit.to_owned(), pull.clone()));
        }
    }
    Ok(merged)
}

/// The merges since `baseline`, each with what its own run found for this server.
pub async fn since(job: &Job<'_>, baseline: &str, server: &str) -> Result<Vec<Merge>, ApiError> {
    let window = job.window(&job.run.commit).await?;
    let commits: Vec<_> = window
        .since(Some(baseline))
        .take(COMMITS_SEARCHED)
        .collect();
    let mut merges = Vec::new();
    for (commit, pull) in merged_by(job, &commits, COMMITS_SEARCHED).await? {
        let mut outcomes = job.merges.outcomes.lock().await;
        let recorded = match outcomes.entry(pull.number) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(unknown) => unknown.insert(job.api.outcomes(&pull).await?),
        };
        let outcome = recorded
            .iter()
            .find(|outcome| outcome.server == slug(server))
            .cloned();
        merges.push(Merge {
            number: pull.number,
            commit,
            is_labelled: pull.has_label(&job.settings.accept_label),
            outcome,
        });
    }
    Ok(merges)
}

/// Whether a labelled pull request was merged after the entry at `last_entry`. A run that finds no
/// change must still record that, or the label would be there to cover a later one.
pub async fn has_unspent_label(job: &Job<'_>, last_entry: Option<&str>) -> bool {
    let Ok(window) = job.window(&job.run.commit).await else {
        return false;
    };
    let commits: Vec<_> = window.since(last_entry).take(COMMITS_SEARCHED).collect();
    if commits.is_empty() {
        return false;
    }
    // A token that cannot read labels cannot be misled by one either.
    let merged = merged_by(job, &commits, 1).await.unwrap_or_default();
    merged
        .iter()
        .any(|(_, pull)| pull.has_label(&job.settings.accept_label))
}
