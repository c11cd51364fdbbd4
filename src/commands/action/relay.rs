//! `from-report`: posting the report of a fork's run, which had no token to post it with.

use std::path::Path;

use super::job::Job;
use super::{StepResult, skipped};
use crate::base::error::RunError;
use crate::base::words::{quoted, slug};
use crate::commands::exit::{Error, Exit};
use crate::formats::report::Report;
use crate::formats::stack::StackReport;
use crate::io::files::{self, FileError};
use crate::io::github::event::{Event, Run};
use crate::render;
use crate::render::document::{Block, paragraph};
use crate::render::outputs::Outputs;
use crate::settings::RunSettings;

/// Each name goes into the comment's marker, which must leave room for the comment.
const MOST_NAMES: usize = 100;

/// What is posted of a server's report, or of a stack's.
struct Relayed {
    /// The names in the comment's marker.
    keys: Vec<String>,
    summary: Vec<Block>,
    has_news: bool,
    has_an_unmeasured_server: bool,
    outputs: Outputs,
    /// `None` for a stack.
    report: Option<Report>,
}

impl Relayed {
    fn read(path: &Path, rows: usize) -> Result<Self, FileError> {
        let text = files::read(path)?;
        if StackReport::is_in(&text) {
            let stack =
                StackReport::read(&text).map_err(|problem| FileError::new(path, problem))?;
            return Ok(Self {
                keys: vec![super::stack::key_of(&stack)],
                summary: render::stack::document(&stack, rows),
                has_news: stack.has_news(),
                has_an_unmeasured_server: stack.is_floor,
                outputs: Outputs::of_stack(&stack),
                report: None,
            });
        }
        let report = Report::read(&text).map_err(|problem| FileError::new(path, problem))?;
        Ok(Self {
            keys: report
                .servers
                .iter()
                .take(MOST_NAMES)
                .map(|server| slug(&server.name))
                .collect(),
            summary: render::report::document(&report, rows),
            has_news: report.has_news(),
            has_an_unmeasured_server: report.has_an_unmeasured_server(),
            outputs: Outputs::of(&report),
            report: Some(report),
        })
    }
}

pub async fn post(run: &Run, settings: &RunSettings, path: &Path) -> Result<StepResult, Error> {
    if !path.exists() {
        return Ok(skipped(&format!(
            "There is no report at {}, so the other run has nothing to post. If it did upload one, check the path.",
            quoted(&path.to_string_lossy())
        )));
    }
    let Relayed {
        keys,
        mut summary,
        has_news,
        has_an_unmeasured_server,
        outputs,
        report,
    } = Relayed::read(path, settings.rows_shown)?;
    let mut job = Job::new(run, settings).await?;
    // The event alone chooses the pull request: the fork's code wrote the report.
    if let Event::WorkflowRun {
        head,
        owner,
        branch,
    } = &run.event
    {
        let open = job
            .api
            .open_pull_requests_from(owner, branch)
            .await
            .map_err(|error| RunError::new(error.advice("pull-requests: write")))?;
        job.pull_request = open
            .into_iter()
            .find(|pull_request| pull_request.head.sha == *head);
    }
    if job.pull_request.is_none() {
        return Ok(skipped(
            "No open pull request has the head of that run, so there is nowhere to comment.",
        ));
    }
    summary.insert(1, paragraph("As reported by the pull request's own run."));
    summary.extend(report.map(|report| job.links_to_source(&report, job.head())));
    if has_an_unmeasured_server {
        summary.push(job.link_to_log());
    }
    // A fork wrote this report, so none of it is kept for the run after the merge to rely on.
    job.comment(keys, Vec::new(), &summary, has_news).await;
    Ok(StepResult {
        exit: Exit::Passed,
        outputs: Outputs {
            report: Some(path.display().to_string()),
            ..outputs
        },
        summary,
    })
}
