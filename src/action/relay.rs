//! `from-report`: posting the report of a fork's run, which had no token to post it with.

use std::path::Path;

use mcp_cost_core::render::document::paragraph;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::github::event::Run;

use super::job::Job;
use super::outputs::Outputs;
use super::reported::Reported;
use super::{StepResult, skipped};
use crate::run::exit::{Error, Exit};
use crate::settings::RunSettings;

pub async fn post(run: &Run, settings: &RunSettings, path: &Path) -> Result<StepResult, Error> {
    if !path.exists() {
        return Ok(skipped(&format!(
            "There is no report at {}, so the other run has nothing to post. If it did upload one, check the path.",
            quoted(&path.to_string_lossy())
        )));
    }
    let reported = Reported::read(path)?;
    let job = Job::new(run, settings).await?;
    if job.context.pull_request.is_none() {
        return Ok(skipped(
            "No open pull request has the head of that run, so there is nowhere to comment.",
        ));
    }
    let mut summary = reported.document(&job.context, job.context.head());
    summary.insert(1, paragraph("As reported by the pull request's own run."));
    // A fork wrote this report, so none of it is kept for the run after the merge to rely on.
    reported.comment(&job, &summary, Vec::new()).await;
    Ok(StepResult {
        exit: Exit::Passed,
        outputs: Outputs {
            report: Some(path.display().to_string()),
            ..reported.outputs()
        },
        summary,
    })
}
