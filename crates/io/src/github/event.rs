//! What started this run. Only the fields that are needed are read from the payload.

use mcp_cost_core::error::UsageError;
use serde_json::Value;

use super::PullRequest;

pub struct Run {
    /// `owner/name`.
    pub repository: String,
    pub api_url: url::Url,
    pub server_url: String,
    pub commit: String,
    /// A scheduled run's payload does not name it.
    pub default_branch: Option<String>,
    pub is_private: bool,
    /// The workflow run that measured the server. Under `workflow_run`, that is the other one.
    pub measuring_run: Option<u64>,
    pub event: Event,
}

pub enum Event {
    PullRequest(PullRequest),
    /// A push, a schedule, a manual run or the like. `before` is where a push found the branch.
    Branch {
        name: String,
        before: Option<String>,
    },
    MergeQueue {
        base: String,
    },
    /// A tag, or an event that may have checked out anything. It is judged and never published.
    Other,
    /// The end of another workflow, which ran on `head` of `owner`'s `branch`.
    WorkflowRun {
        head: String,
        owner: String,
        branch: String,
    },
    PullRequestTarget,
    /// There is nothing to measure, for this reason.
    Skipped(&'static str),
}

impl Run {
    /// `variable` gives the runner's variables.
    pub fn new(
        variable: impl Fn(&str) -> Option<String>,
        payload: &Value,
    ) -> Result<Self, UsageError> {
        let required = |name: &str| {
            variable(name).ok_or_else(|| UsageError::new(format!("`{name}` is not set. `mcp-cost action` runs in GitHub Actions; elsewhere, use `mcp-cost check`.")))
        };
        let api_url =
            variable("GITHUB_API_URL").unwrap_or_else(|| "https://api.github.com".to_owned());
        let reference = variable("GITHUB_REF").unwrap_or_default();
        Ok(Self {
            event: event(&required("GITHUB_EVENT_NAME")?, &reference, payload)?,
            repository: required("GITHUB_REPOSITORY")?,
            api_url: api_url.parse().map_err(|error| {
                UsageError::new(format!("`GITHUB_API_URL` is not a URL: {error}."))
            })?,
            server_url: variable("GITHUB_SERVER_URL")
                .unwrap_or_else(|| "https://github.com".to_owned())
                .trim_end_matches('/')
                .to_owned(),
            commit: required("GITHUB_SHA")?,
            default_branch: payload["repository"]["default_branch"]
                .as_str()
                .map(str::to_owned),
            measuring_run: payload["workflow_run"]["id"]
                .as_u64()
                .or_else(|| variable("GITHUB_RUN_ID")?.parse().ok()),
            is_private: payload["repository"]["private"] == true,
        })
    }
}

fn event(name: &str, reference: &str, payload: &Value) -> Result<Event, UsageError> {
    let text = |pointer: &str| {
        let value = payload.pointer(pointer).and_then(Value::as_str);
        value.unwrap_or_default().to_owned()
    };
    Ok(match (name, reference.strip_prefix("refs/heads/")) {
        // These events have the default branch as their ref, so they are matched by name before the
        // ref is read.
        ("pull_request_target", _) => Event::PullRequestTarget,
        ("workflow_run", _) => Event::WorkflowRun {
            head: text("/workflow_run/head_sha"),
            owner: text("/workflow_run/head_repository/full_name")
                .split('/')
                .next()
                .unwrap_or_default()
                .to_owned(),
            branch: text("/workflow_run/head_branch"),
        },
        ("pull_request" | "pull_request_review" | "pull_request_review_comment", _) => {
            let mut pull = payload["pull_request"].clone();
            if let Some(fields) = pull.as_object_mut() {
                fields
                    .entry("number")
                    .or_insert_with(|| payload["number"].clone());
            }
            let pull: PullRequest = serde_json::from_value(pull).map_err(|error| {
                UsageError::new(format!("The event's payload has no pull request: {error}."))
            })?;
            if pull.is_open() && payload["action"] != "closed" {
                Event::PullRequest(pull)
            } else {
                Event::Skipped("The pull request is closed")
            }
        }
        ("delete", _) => Event::Skipped("The branch was deleted"),
        ("push", _) if payload["deleted"] == true => Event::Skipped("The branch was deleted"),
        ("merge_group", _) => Event::MergeQueue {
            base: text("/merge_group/base_ref")
                .trim_start_matches("refs/heads/")
                .to_owned(),
        },
        ("push" | "schedule" | "workflow_dispatch" | "repository_dispatch", Some(branch)) => {
            match branch.strip_prefix("gh-readonly-queue/") {
                Some(queued) => Event::MergeQueue {
                    base: queued
                        .rsplit_once('/')
                        .map_or(queued, |(base, _)| base)
                        .to_owned(),
                },
                None => Event::Branch {
                    name: branch.to_owned(),
                    before: payload["before"].as_str().map(str::to_owned),
                },
            }
        }
        _ => Event::Other,
    })
}
