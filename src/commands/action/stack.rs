//! The `stack` input: gating the servers that a repository's own MCP config attaches.

use super::job::Job;
use super::{StepResult, acceptance, save};
use crate::base::words::slug;
use crate::commands::exit::Error;
use crate::commands::steps::stack::{StackSources, exit_of, name_of};
use crate::formats::stack::StackReport;
use crate::io::console;
use crate::io::github::event::Run;
use crate::render::outputs::Outputs;
use crate::render::{self, annotations, terminal};
use crate::settings::StackSettings;

pub async fn gate(run: &Run, settings: &StackSettings) -> Result<StepResult, Error> {
    let job = Job::new(run, &settings.run).await?;
    let files = &settings.run.stack;
    let name = settings.gate.name.clone().unwrap_or_else(|| name_of(files));
    let stack = StackSources::read(name, files)?.measure(settings).await?;
    let mut review = stack.review(job.run_kind());
    acceptance::consider_as_a_whole(&job, &mut review.judgement).await;
    let report = stack
        .report(&review, &acceptance::how(&job))
        .with_captures(&review, &stack.secrets);

    let mut summary = render::stack::document(&report, settings.run.rows_shown);
    console::log(&terminal::render(&summary, usize::MAX));
    console::log(&annotations::of_stack(&report));
    if report.is_floor {
        summary.push(job.link_to_log());
    }
    job.comment(
        vec![key_of(&report)],
        Vec::new(),
        &summary,
        report.has_news(),
    )
    .await;
    let outputs = Outputs {
        report: save(&report, &settings.run, &key_of(&report))?,
        ..Outputs::of_stack(&report)
    };
    Ok(StepResult {
        exit: exit_of(&report),
        outputs,
        summary,
    })
}

/// Names the stack's comment and its saved report, apart from those of a server with the same name.
pub fn key_of(report: &StackReport) -> String {
    format!("stack.{}", slug(&report.name))
}
