//! Whether growth was accepted, by the `accept` setting or by a pull request's label.

use super::job::{Job, warn};
use crate::base::words::quoted;
use crate::gate::{Acceptance, Judgement};
use crate::io::github::event::Event;
use crate::io::github::{ApiError, PullRequest};

/// How far back a push looks for a merged pull request with the label.
const COMMITS_SEARCHED: usize = 30;

/// Accepts what can be accepted, if anyone has asked for that. `baseline` is the baseline's commit.
pub async fn consider(job: &Job<'_>, judgement: &mut Judgement, baseline: Option<&str>) {
    if judgement.needs_acceptance()
        && let Some(acceptance) = find(job, baseline).await
    {
        judgement.accept(acceptance);
    }
}

pub fn how(job: &Job) -> String {
    let label = quoted(&job.settings.accept_label);
    match job.publishing_branch() {
        Some(_) => format!(
            "run the workflow by hand with `accept`, or add the label {label} to the merged pull request and run this job again,"
        ),
        None if job.pull_request.is_some() => format!("add the label {label}"),
        None => format!("open a pull request with the label {label}"),
    }
}

async fn find(job: &Job<'_>, baseline: Option<&str>) -> Option<Acceptance> {
    if job.settings.accept {
        return Some(Acceptance::Setting);
    }
    let label = &job.settings.accept_label;
    let unknown = |error: &ApiError| {
        warn(&format!(
            "The current labels could not be read. {}",
            error.advice("pull-requests: write")
        ))
    };
    let labelled = match &job.pull_request {
        Some(pull_request) => {
            let labels = job
                .api
                .labels(pull_request.number)
                .await
                .inspect_err(unknown)
                .unwrap_or_else(|_| pull_request.labels.clone());
            PullRequest {
                labels,
                ..pull_request.clone()
            }
            .has_label(label)
            .then_some(pull_request.number)
        }
        None if job.publishing_branch().is_some() => merged_with(job, label, baseline)
            .await
            .inspect_err(unknown)
            .ok()?,
        None => None,
    };
    labelled.map(|pull_request| Acceptance::Label {
        name: label.to_owned(),
        pull_request,
    })
}

async fn merged_with(
    job: &Job<'_>,
    label: &str,
    baseline: Option<&str>,
) -> Result<Option<u64>, ApiError> {
    // A baseline from a file has no commit to search back to. Only this push is searched then, so
    // that an old label does not accept new growth.
    let (since, most) = match (baseline, &job.run.event) {
        (Some(commit), _) => (Some(commit), COMMITS_SEARCHED),
        (
            None,
            Event::Branch {
                before: Some(before),
                ..
            },
        ) => (Some(before.as_str()), COMMITS_SEARCHED),
        (None, _) => (None, 1),
    };
    for commit in job.window(&job.run.commit).await?.since(since).take(most) {
        let pull_requests = job.api.pull_requests_of(commit).await?;
        if let Some(merged) = pull_requests
            .iter()
            .find(|pull_request| pull_request.merged_at.is_some() && pull_request.has_label(label))
        {
            return Ok(Some(merged.number));
        }
    }
    Ok(None)
}
