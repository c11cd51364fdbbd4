//! `from-report`: posting the report of a fork's run, which had no token to post it with.

use std::path::Path;

use super::job::Job;
use super::{StepResult, skipped};
use crate::base::error::RunError;
use crate::base::words::slug;
use crate::commands::exit::{Error, Exit};
use crate::formats::report::Report;
use crate::io::files::{self, FileError};
use crate::io::github::event::{Event, Run};
use crate::render::document::paragraph;
use crate::render::workflow::Outputs;
use crate::settings::RunSettings;

/// Each name goes into the comment's marker, which must leave room for the comment.
const MOST_NAMES: usize = 100;

pub async fn post(run: &Run, settings: &RunSettings, path: &Path) -> Result<StepResult, Error> {
    let report = Report::read(&files::read(path)?).map_err(|problem| FileError::new(path, problem))?;
    let mut job = Job::new(run, settings).await?;
    // The event alone chooses the pull request: the fork's code wrote the report.
    if let Event::WorkflowRun { head, owner, branch } = &run.event {
        let open = job
            .api
            .open_pull_requests_from(owner, branch)
            .await
            .map_err(|error| RunError::new(error.advice("pull-requests: write")))?;
        job.pull_request = open.into_iter().find(|pull_request| pull_request.head.sha == *head);
    }
    if job.pull_request.is_none() {
        return Ok(skipped("No open pull request has the head of that run, so there is nowhere to comment."));
    }
    let mut summary = crate::render::report::document(&report, settings.rows_shown);
    summary.insert(1, paragraph("As reported by the pull request's own run."));
    let names = report.servers.iter().take(MOST_NAMES).map(|server| slug(&server.name)).collect();
    job.comment(names, &summary, report.has_news()).await;
    Ok(StepResult {
        exit: Exit::Passed,
        outputs: Outputs { report: Some(path.display().to_string()), ..Outputs::of(&report) },
        summary,
    })
}
