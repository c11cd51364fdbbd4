//! The `stack` input: gating the servers that a repository's own MCP config attaches.

use super::job::Job;
use super::{StepResult, acceptance, save};
use crate::base::words::slug;
use crate::commands::exit::Error;
use crate::commands::steps::group::{Group, exit_of, name_of};
use crate::gate::{Acceptance, RunKind, Verdict};
use crate::io::console;
use crate::io::github::event::Run;
use crate::render::report::violations::sentence;
use crate::render::workflow::{Outputs, annotation};
use crate::render::{self, terminal};
use crate::settings::{Layer, RunSettings, ServerSettings};

pub async fn gate(run: &Run, layer: &Layer) -> Result<StepResult, Error> {
    let settings = &RunSettings::from(layer);
    let job = Job::new(run, settings).await?;
    let files = &settings.stack;
    let mut stack = Group::read(ServerSettings::from(layer).name.unwrap_or_else(|| name_of(files)), files)?
        .judge(layer)
        .await?;
    if stack.needs_acceptance() {
        // A merge queue cannot see the label with which the pull request passed.
        let queued = (job.run_kind() == RunKind::MergeQueue).then_some(Acceptance::Setting);
        acceptance::find(&job, None)
            .await
            .or(queued)
            .into_iter()
            .for_each(|acceptance| stack.accept(acceptance));
    }
    let summary = render::stack::document(&stack, &acceptance::how(&job));
    let failures = stack
        .servers
        .iter()
        .filter_map(|server| Some(format!("{}: {}", server.name, server.error.as_ref()?)));
    let reasons: Vec<_> = failures.chain(stack.violations.iter().map(sentence)).collect();
    let exit = exit_of(&stack, layer);
    let level = if exit == crate::commands::exit::Exit::Passed { "warning" } else { "error" };
    console::print(
        &(terminal::render(&summary, usize::MAX)
            + &reasons.iter().map(|reason| annotation(level, "mcp-cost", reason)).collect::<String>()),
    );
    let name = format!("stack.{}", slug(&stack.name));
    job.comment(vec![name.clone()], &summary, stack.has_news()).await;
    let outputs = Outputs {
        passed: Some(stack.verdict == Verdict::Pass),
        failure_reason: reasons.join("; "),
        total_tokens: (!stack.is_floor).then_some(stack.total_tokens),
        tool_count: stack.servers.iter().map(|server| server.tool_count).sum(),
        baseline_tokens: stack.baseline_tokens,
        diff: stack.delta,
        diff_percent: stack.delta_percent,
        over_budget: Some(
            stack
                .violations
                .iter()
                .filter(|over| !over.rule.is_waivable())
                .map(|over| serde_json::json!(over))
                .collect(),
        ),
        report: save(&stack, settings, &name)?,
        ..Outputs::default()
    };
    Ok(StepResult { exit, outputs, summary })
}
