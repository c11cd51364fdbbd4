//! The data branch on GitHub, as it was at one moment.

use mcp_cost_core::gate::history::Window;
use mcp_cost_io::git;
use mcp_cost_io::github::event::Event;
use mcp_cost_io::github::{ApiError, Head};

use super::job::Job;
use super::plan::GitHub;
use crate::run::baseline::history::{BaselineQuery, HistorySource};
use crate::run::baseline::history_error::HistoryError;

pub struct DataBranch<'a> {
    pub job: &'a Job<'a>,
    /// `None` until the first run has published.
    pub head: Option<Head>,
    pub query: BaselineQuery,
}

impl<'a> DataBranch<'a> {
    pub async fn read(job: &'a Job<'a>) -> Result<Self, HistoryError> {
        let context = &job.context;
        let head = job.api.head(&context.settings.publish_branch).await?;
        let commit = match head {
            Some(_) => starting_point(job).await?,
            None => context.run.commit.clone(),
        };
        Ok(Self {
            job,
            head,
            query: context.baseline_query(commit),
        })
    }

    fn path(&self, in_the_layout: &str) -> String {
        self.job.context.settings.published_path(in_the_layout)
    }
}

/// The commit on which the measured tree builds. For a pull request that is the first parent of
/// GitHub's test merge; the payload's base can lag behind it.
pub async fn starting_point(job: &Job<'_>) -> Result<String, ApiError> {
    let run = job.context.run;
    let Event::PullRequest(pull_request) = &run.event else {
        return Ok(run.commit.clone());
    };
    let head = &pull_request.head.sha;
    // A workflow that checks out the head itself has none of the base's later commits.
    if run.commit == *head || git::commit_of("HEAD").as_ref() == Some(head) {
        return Ok(head.clone());
    }
    Ok(job
        .api
        .parents(&run.commit)
        .await?
        .into_iter()
        .next()
        .unwrap_or_else(|| pull_request.base.sha.clone()))
}

impl HistorySource for DataBranch<'_> {
    async fn file(&self, path: &str) -> Result<Option<Vec<u8>>, HistoryError> {
        let Some(head) = &self.head else {
            return Ok(None);
        };
        Ok(self.job.api.file(head, &self.path(path)).await?)
    }

    async fn folder(&self, path: &str) -> Result<Vec<String>, HistoryError> {
        let Some(head) = &self.head else {
            return Ok(Vec::new());
        };
        Ok(self.job.api.folder(head, &self.path(path)).await?)
    }

    async fn window(&self, commit: &str) -> Result<Window, HistoryError> {
        Ok(self.job.window(commit).await?)
    }

    async fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, HistoryError> {
        Ok(self.job.is_ancestor(older, newer).await?)
    }
}
