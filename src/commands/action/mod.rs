//! `mcp-cost action`: the entry point of both actions.

mod acceptance;
mod data_branch;
mod hints;
mod job;
mod judging;
mod merges;
mod publish;
mod races;
mod relay;
mod stack;

use std::path::Path;

use tokio::sync::{Mutex, OnceCell};

use crate::base::error::{RunError, UsageError};
use crate::base::words::slug;
use crate::commands::exit::{Error, Exit};
use crate::commands::steps::for_the_gate::Measuring;
use crate::commands::steps::given_baselines::{GivenBaselines, Origin};
use crate::commands::steps::{self, Measured, history_lookup};
use crate::gate::Verdict;
use crate::io::files::{self, FileError};
use crate::io::github::event::{Event, Run};
use crate::io::github::runner::RunnerFiles;
use crate::io::{console, platform};
use crate::render::annotations::annotation;
use crate::render::document::{Block, led, paragraph};
use crate::render::outputs::Outputs;
use crate::render::{self, annotations, markdown};
use crate::settings::{Resolved, RunSettings, Settings, StackSettings, environment, flags};
use data_branch::DataBranch;
use job::Job;
use judging::{Judged, ReadEarly, judge_and_publish};

/// For the report when `output` is not set. A path in the workspace is the same for the container
/// and for later steps.
const REPORT_FOLDER: &str = ".mcp-cost";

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
            Block::Heading("Context cost: error".to_owned(), Some(Verdict::Error)),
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
    let given = flags::inputs()?.under(flags);
    let resolved = Resolved::load(&given)?;
    let settings = &resolved.run;
    let safe_way = "To comment on a fork's pull request, run the gate on `pull_request` with `output`, and post that file from a `workflow_run` workflow with `from-report`.";
    match (&run.event, settings.from_report.as_deref()) {
        (Event::WorkflowRun { .. }, Some(path)) => relay::post(&run, settings, path.as_ref()).await,
        (Event::WorkflowRun { .. }, None) => Err(UsageError::new(format!("Under `workflow_run` the default branch would be measured, not the change. {safe_way}")).into()),
        (Event::PullRequestTarget, _) => Err(UsageError::new(format!("`pull_request_target` would measure the default branch, or hand secrets to a fork's code. {safe_way}")).into()),
        (_, Some(_)) => Err(UsageError::new(format!("`from-report` works only under `workflow_run`. {safe_way}")).into()),
        (_, None) if !settings.stack.is_empty() && !given.names_a_server() => stack::gate(&run, &StackSettings::load(&given)?).await,
        (_, None) => gate(&run, &resolved).await,
    }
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

async fn gate(run: &Run, resolved: &Resolved) -> Result<StepResult, Error> {
    let settings = &resolved.run;
    let servers = resolved.servers()?;
    let accounts = resolved.run.accounts()?;
    // The path is checked first. A failure to save after publishing would fail a step whose badge
    // has already moved.
    for path in settings.output.iter().chain(&settings.sarif) {
        files::check_writable(path.as_ref())?;
    }
    let origin = Origin {
        server_url: &run.server_url,
        token: settings.github_token.as_deref(),
    };
    let baselines = Mutex::new(GivenBaselines::new(&servers, Some(origin))?);
    let job = Job::new(run, settings).await?;
    let data_branch = OnceCell::new();
    let measuring = Measuring {
        default_name: run.repository.rsplit('/').next(),
        builds: None,
        baselines,
        look_up: async |name: &str| {
            let data_branch = data_branch
                .get_or_init(|| DataBranch::read(&job))
                .await
                .as_ref()
                .map_err(Clone::clone)?;
            history_lookup::look_up(data_branch, name, &data_branch.query).await
        },
    };
    let mut measured = Vec::new();
    let mut lookups = Vec::new();
    for (server, lookup) in measuring.all(servers).await {
        measured.push(server.with_provider_counts(&accounts).await);
        lookups.push(lookup);
    }
    drop(measuring);
    let read_early = ReadEarly {
        data_branch: data_branch.into_inner(),
        lookups,
    };
    let Judged {
        mut report,
        published,
        outcomes,
    } = judge_and_publish(&job, &measured, read_early).await;
    if let Some(first) = report.servers.first_mut() {
        first
            .warnings
            .extend(resolved.warnings.iter().map(ToString::to_string));
    }
    report.commit = Some(job.head().to_owned());

    let rows = settings.rows_shown;
    let mut summary = render::report::document(&report, rows);
    console::log(&(render::terminal::render(&summary, rows) + &annotations::of_report(&report)));
    summary.push(job.links_to_source(&report, &run.commit));
    if report.has_an_unmeasured_server() {
        summary.push(job.link_to_log());
    }
    // The saved report is often uploaded as an artifact, where nothing is masked.
    for error in report
        .servers
        .iter_mut()
        .filter_map(|server| server.error.as_mut())
    {
        error.stderr.clear();
    }
    let names: Vec<_> = measured.iter().map(|server| slug(&server.name)).collect();
    job.comment(names.clone(), outcomes, &summary, report.has_news())
        .await;
    if published
        && job.moves_the_badge()
        && report
            .servers
            .iter()
            .any(|server| server.baseline.is_none())
    {
        summary.push(led(
            "The badge is published.",
            "To show it, add this to the README:",
        ));
        summary.push(Block::Code(
            measured
                .iter()
                .map(|server| job.links().snippet(&server.name) + "\n")
                .collect(),
        ));
    }
    steps::sarif::save(resolved, &measured, &report.servers)?;
    let badge = measured
        .first()
        .filter(|server| server.outcome.is_ok())
        .map(Measured::badge);
    let outputs = Outputs {
        badge,
        published,
        report: save(&report, settings, &names[0])?,
        ..Outputs::of(&report)
    };
    Ok(StepResult {
        exit: steps::exit_of(&report, &measured),
        outputs,
        summary,
    })
}

/// Saves the report and gives its path. Only a path that was asked for must be writable.
fn save(
    report: &impl serde::Serialize,
    settings: &RunSettings,
    name: &str,
) -> Result<Option<String>, FileError> {
    let json = render::json(report);
    if let Some(path) = settings.output.as_deref() {
        return files::write(path.as_ref(), &json).map(|()| Some(path.to_owned()));
    }
    let path = format!("{REPORT_FOLDER}/{name}.json");
    let written = files::write(&Path::new(REPORT_FOLDER).join(".gitignore"), "*\n")
        .and_then(|()| files::write(path.as_ref(), &json));
    Ok(written.ok().map(|()| path))
}
