//! The data branch on GitHub, as it was at one moment.

use super::job::Job;
use crate::commands::steps::history_lookup::{BaselineQuery, HistoryError, Repository};
use crate::gate::history::Window;
use crate::io::git;
use crate::io::github::event::Event;
use crate::io::github::{ApiError, Head};

pub struct DataBranch<'a> {
    pub job: &'a Job<'a>,
    /// `None` until the first run has published.
    pub head: Option<Head>,
    pub query: BaselineQuery,
}

pub fn unreadable(error: ApiError) -> HistoryError {
    error.into()
}

impl<'a> DataBranch<'a> {
    pub async fn read(job: &'a Job<'a>) -> Result<Self, HistoryError> {
        let head = job
            .api
            .head(&job.settings.publish_branch)
            .await
            .map_err(unreadable)?;
        let badge_branch = job.publishing_branches.first().to_owned();
        let branch = match (&job.pull_request, &job.run.event) {
            (Some(pull_request), _) => &pull_request.base.branch,
            (_, Event::Branch { name, .. } | Event::MergeQueue { base: name }) => name,
            _ => &badge_branch,
        };
        let commit = if head.is_some() {
            starting_point(job).await.map_err(unreadable)?
        } else {
            job.run.commit.clone()
        };
        Ok(Self {
            job,
            head,
            query: BaselineQuery {
                commit,
                branch: branch.clone(),
                badge_branch,
                run_kind: job.run_kind(),
            },
        })
    }
}

/// The commit on which the measured tree builds. For a pull request that is the first parent of
/// GitHub's test merge; the payload's base can lag behind it.
async fn starting_point(job: &Job<'_>) -> Result<String, ApiError> {
    let Event::PullRequest(pull_request) = &job.run.event else {
        return Ok(job.run.commit.clone());
    };
    let head = &pull_request.head.sha;
    // A workflow that checks out the head itself has none of the base's later commits.
    if job.run.commit == *head || git::commit_of("HEAD").as_ref() == Some(head) {
        return Ok(head.clone());
    }
    Ok(job
        .api
        .parents(&job.run.commit)
        .await?
        .into_iter()
        .next()
        .unwrap_or_else(|| pull_request.base.sha.clone()))
}

impl Repository for DataBranch<'_> {
    async fn file(&self, path: &str) -> Result<Option<Vec<u8>>, HistoryError> {
        let Some(head) = &self.head else {
            return Ok(None);
        };
        self.job
            .api
            .file(head, &self.job.settings.published_path(path))
            .await
            .map_err(unreadable)
    }

    async fn folder(&self, path: &str) -> Result<Vec<String>, HistoryError> {
        let Some(head) = &self.head else {
            return Ok(Vec::new());
        };
        self.job
            .api
            .folder(head, &self.job.settings.published_path(path))
            .await
            .map_err(unreadable)
    }

    async fn window(&self, commit: &str) -> Result<Window, HistoryError> {
        self.job.window(commit).await.map_err(unreadable)
    }

    async fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, HistoryError> {
        self.job
            .api
            .is_ancestor(older, newer)
            .await
            .map_err(unreadable)
    }
}
