//! One run of the action, with its context and its connection to GitHub.

mod github_cache;

use github_cache::GitHubCache;
use mcp_cost_core::error::RunError;
use mcp_cost_io::console;
use mcp_cost_io::github::event::{Event, Run};
use mcp_cost_io::github::{Api, ApiError};

use super::annotations::annotation;
use super::plan::RunContext;
use super::plan::comment::{self, Draft};
use crate::run::exit::Error;
use crate::settings::RunSettings;

pub struct Job<'a> {
    pub context: RunContext<'a>,
    pub api: Api,
    cache: GitHubCache,
}

/// For a call about a pull request that failed. The run goes on without it.
fn warn(consequence: &str, error: &ApiError, hint: &str) {
    let message = format!(
        "{consequence} {}{hint}",
        error.advice("pull-requests: write")
    );
    console::log(&annotation("warning", "mcp-cost", &message));
}

pub fn warn_of_unread_labels(error: Option<ApiError>) {
    if let Some(error) = error {
        warn("The current labels could not be read.", &error, "");
    }
}

impl<'a> Job<'a> {
    pub async fn new(run: &'a Run, settings: &'a RunSettings) -> Result<Self, Error> {
        let api = Api::new(
            &run.api_url,
            &run.repository,
            settings.github_token.as_deref(),
        )?;
        let default_branch = match &run.default_branch {
            None if settings.publish_from.is_empty() => api
                .default_branch()
                .await
                .map_err(|error| RunError::new(error.advice("contents: read")))?,
            given => given.clone().unwrap_or_default(),
        };

        let mut context = RunContext::new(run, settings, default_branch);
        match &run.event {
            Event::Branch { .. } if context.publishing_branch().is_none() => {
                match api.pull_requests_of(&run.commit).await {
                    Ok(holders) => context.choose_pull_request(holders),
                    Err(error) => warn(
                        "The branch's pull request could not be looked up.",
                        &error,
                        "",
                    ),
                }
            }
            // The event alone chooses the pull request: the fork's code wrote the report.
            Event::WorkflowRun { owner, branch, .. } => {
                let open = api.open_pull_requests_from(owner, branch).await;
                context.choose_pull_request(
                    open.map_err(|error| RunError::new(error.advice("pull-requests: write")))?,
                );
            }
            _ => {}
        }
        Ok(Self {
            context,
            api,
            cache: GitHubCache::default(),
        })
    }

    /// A comment that cannot be posted is a warning, since the verdict does not depend on it.
    pub async fn comment(&self, draft: Draft<'_>) {
        let Some(at_the_event) = comment::destination(&self.context, &draft) else {
            return;
        };
        let number = at_the_event.number;
        let now = self.api.pull_request(number).await;
        let Some(comment) =
            comment::plan_comment(&self.context, now.as_ref().unwrap_or(at_the_event), draft)
        else {
            return console::note(
                "The pull request has a newer commit, so the comment is left to that commit's run.",
            );
        };
        let posted =
            self.api
                .upsert_comment(number, &comment.marker, &comment.text, comment.may_be_new);
        if let Err(error) = posted.await {
            let hint = if error.is_refusal() {
                " A fork's run has a read-only token; `from-report` can post for it."
            } else {
                ""
            };
            warn(
                "The comment could not be posted; the job summary has the report.",
                &error,
                hint,
            );
        }
    }
}
