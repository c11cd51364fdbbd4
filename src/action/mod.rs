//! `mcp-cost action`: the entry point of both actions.
//!
//! `plan` decides what to accept, post and publish. The files beside it make the calls.

mod annotations;
mod base;
mod data_branch;
mod gates;
mod job;
mod judging;
pub mod outputs;
mod plan;
mod publishing;
mod races;
mod relay;
mod reported;

use std::path::Path;

use annotations::annotation;
use mcp_cost_core::error::{RunError, UsageError};
use mcp_cost_core::render::document::{Block, Tone, paragraph};
use mcp_cost_core::render::markdown;
use mcp_cost_io::files::FileError;
use mcp_cost_io::github::event::{Event, Run};
use mcp_cost_io::github::runner::RunnerFiles;
use mcp_cost_io::{console, files, platform};
use outputs::Outputs;

use crate::run::exit::{Error, Exit};
use crate::settings::{Resolved, Settings, StackSettings, environment, flags};

/// What the runner is told.
struct StepResult {
    exit: Exit,
    outputs: Outputs,
    summary: Vec<Block>,
}

pub async fn run(flags: &Settings) -> Result<Exit, Error> {
    let mut files = RunnerFiles::open()?;
    let result = execute(flags).await.unwrap_or_else(|error| {
        let message = error.to_string();
        console::log(&annotation("error", "mcp-cost", &message));
        let summary = vec![
            Block::Heading(
                "The context cost could not be checked".to_owned(),
                Some(Tone::Failed),
            ),
            paragraph(&message),
        ];
        StepResult {
            exit: error.exit(),
            outputs: Outputs {
                passed: Some(false),
                failure_reason: message,
                ..Outputs::default()
            },
            summary,
        }
    });
    let written = files
        .set_outputs(&result.outputs.named())
        .and(files.add_summary(&markdown::within(&result.summary, markdown::SUMMARY_BYTES)));
    written.map_err(|error| {
        RunError::new(format!(
            "The outputs or the job summary cannot be written: {error}."
        ))
    })?;
    Ok(result.exit)
}

async fn execute(flags: &Settings) -> Result<StepResult, Error> {
    let run = Run::new(environment::variable, &payload()?)?;
    if let Event::Skipped(reason) = run.event {
        return Ok(skipped(&format!("{reason}, so nothing is measured.")));
    }
    if environment::in_container() {
        platform::become_owner_of(Path::new(".")).map_err(|error| {
            RunError::new(format!(
                "The action cannot become the workspace's owner: {error}."
            ))
        })?;
    }
    let given = flags::inputs()?.overridden_by(flags);
    let resolved = Resolved::load(&given)?;
    let settings = &resolved.run;
    match (&run.event, settings.from_report.as_deref()) {
        (Event::WorkflowRun { .. }, Some(path)) => relay::post(&run, settings, path.as_ref()).await,
        (Event::WorkflowRun { .. }, None) => Err(wrong_event(
            "Under `workflow_run` the default branch would be measured, not the change.",
        )),
        (Event::PullRequestTarget, _) => Err(wrong_event(
            "`pull_request_target` would measure the default branch, or hand secrets to a fork's code.",
        )),
        (_, Some(_)) => Err(wrong_event(
            "`from-report` works only under `workflow_run`.",
        )),
        (_, None) if !settings.stack.is_empty() && !given.names_a_server() => {
            gates::stack(&run, &resolved, &StackSettings::load(&given)?).await
        }
        (_, None) => gates::own_servers(&run, &resolved).await,
    }
}

fn wrong_event(problem: &str) -> Error {
    Error::Usage(UsageError::new(format!(
        "{problem} To comment on a fork's pull request, run the gate on `pull_request` with `output`, and post that file from a `workflow_run` workflow with `from-report`."
    )))
}

fn payload() -> Result<serde_json::Value, FileError> {
    let Some(path) = environment::variable("GITHUB_EVENT_PATH") else {
        return Ok(serde_json::Value::Null);
    };
    serde_json::from_str(&files::read(path.as_ref())?)
        .map_err(|error| FileError::new(&path, format!("is not an event's payload: {error}")))
}

fn skipped(reason: &str) -> StepResult {
    console::log(&annotation("notice", "mcp-cost", reason));
    StepResult {
        exit: Exit::Passed,
        outputs: Outputs::default(),
        summary: vec![paragraph(reason)],
    }
}
