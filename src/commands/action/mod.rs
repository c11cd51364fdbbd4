//! `mcp-cost action`: the entry point of both actions.

mod acceptance;
mod data_branch;
mod job;
mod publish;
mod races;
mod relay;
mod stack;

use std::path::Path;

use crate::base::error::{RunError, UsageError};
use crate::base::words::slug;
use crate::commands::exit::{Error, Exit};
use crate::commands::steps::history_lookup::{self, Lookup};
use crate::commands::steps::{self, Measured};
use crate::formats::report::Report;
use crate::gate::{Baseline, Review, Verdict, Warning};
use crate::io::files::{self, FileError};
use crate::io::github::CommitOutcome;
use crate::io::github::event::{Event, Run};
use crate::io::github::runner::RunnerFiles;
use crate::io::{console, platform};
use crate::render::annotations::annotation;
use crate::render::document::{Block, led, paragraph};
use crate::render::outputs::Outputs;
use crate::render::{self, annotations, markdown};
use crate::settings::{Layer, Resolved, RunSettings, StackSettings, environment, flags};
use data_branch::DataBranch;
use job::Job;

/// For the report when `output` is not set. A path in the workspace is the same for the container
/// and for later steps.
const REPORT_FOLDER: &str = ".mcp-cost";

/// What the runner is told.
struct StepResult {
    exit: Exit,
    outputs: Outputs,
    summary: Vec<Block>,
}

pub async fn run(flags: &Layer) -> Result<Exit, Error> {
    let mut files = RunnerFiles::open()?;
    let result = execute(flags).await.unwrap_or_else(|error| {
        let message = error.to_string();
        console::print(&annotation("error", "mcp-cost", &message));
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

async fn execute(flags: &Layer) -> Result<StepResult, Error> {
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
    console::print(&annotation("notice", "mcp-cost", reason));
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
    settings
        .output
        .as_deref()
        .map(|path| files::check_writable(path.as_ref()))
        .transpose()?;
    let job = Job::new(run, settings).await?;
    let mut measured = Vec::new();
    for server in servers {
        let server = Measured::take(server, run.repository.rsplit('/').next())
            .await
            .with_given_baseline()
            .await;
        measured.push(server.with_provider_counts(&accounts).await);
    }
    let (mut report, published) = judge_and_publish(&job, &measured).await;
    report.commit = Some(job.head().to_owned());

    let rows = settings.rows_shown;
    let mut summary = render::report::document(&report, rows);
    console::print(&(render::terminal::render(&summary, rows) + &annotations::of_report(&report)));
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
    job.comment(names.clone(), &summary, report.has_news())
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

/// After a lost race the branch is read again and everything is decided again, since the baseline
/// may have moved. Also says whether this run was published.
async fn judge_and_publish(job: &Job<'_>, measured: &[Measured]) -> (Report, bool) {
    let mut races = races::Races::new();
    loop {
        let reads = |server: &Measured| {
            server.needs_history() || (job.publishes() && server.outcome.is_ok())
        };
        let data_branch = if measured.iter().any(reads) {
            Some(DataBranch::read(job).await)
        } else {
            None
        };
        let mut lookups = Vec::new();
        let mut reports = Vec::new();
        for server in measured {
            let lookup = match &data_branch {
                None => Ok(Lookup::default()),
                Some(_) if !reads(server) => Ok(Lookup::default()),
                Some(Err(cause)) => Err(cause.clone()),
                Some(Ok(data_branch)) if server.needs_history() => {
                    history_lookup::look_up(data_branch, &server.name, &data_branch.query).await
                }
                Some(Ok(data_branch)) => {
                    history_lookup::history_of(data_branch, &server.name).await
                }
            };
            let mut review = server.review(lookup.as_ref(), job.run_kind());
            if let Ok(review) = &mut review {
                let baseline = review.baseline().and_then(Baseline::commit);
                acceptance::consider(job, &mut review.judgement, baseline).await;
                if let Some(Ok(data_branch)) = &data_branch
                    && may_be_blamed_for_its_base(data_branch, review)
                {
                    review.warnings.push(Warning::BaselineOlderThanBase);
                }
            }
            reports.push(server.report(review, &acceptance::how(job)));
            lookups.extend(lookup);
        }
        let mut report = Report::new(reports);
        if !job.publishes() || report.verdict == Verdict::Error {
            return (report, false);
        }
        let Some(Ok(data_branch)) = data_branch else {
            return (report, false);
        };
        let error = match publish::commit(&data_branch, &report, measured, lookups).await {
            Ok(None) => return (report, false),
            Ok(Some(CommitOutcome::Committed)) => {
                let published = report.succeeds();
                return (report, published);
            }
            Ok(Some(CommitOutcome::LostRace)) => match races.wait_after_a_loss().await {
                Ok(()) => continue,
                Err(error) => error,
            },
            Ok(Some(CommitOutcome::Unexplained(error))) => {
                if races.wait_for_a_fresh_read().await {
                    continue;
                }
                publish::refusal(&job.settings.publish_branch, &error)
            }
            Err(error) => error,
        };
        report.verdict = Verdict::Error;
        report.error = Some(error);
        return (report, false);
    }
}

/// Whether a pull request fails on growth against a baseline from before its base.
fn may_be_blamed_for_its_base(data_branch: &DataBranch, review: &Review) -> bool {
    let baseline = review.baseline().and_then(Baseline::commit);
    matches!(data_branch.job.run.event, Event::PullRequest(_))
        && review
            .judgement
            .violations
            .iter()
            .any(|over| over.rule.is_growth())
        && baseline.is_some_and(|commit| commit != data_branch.query.commit)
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
