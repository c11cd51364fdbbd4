//! `mcp-cost trial`: the tasks, given to a real agent with each of the two lists.

mod agent;
mod clients;
mod json;
mod one_run;
mod plan;
mod process;
mod wording;

use std::collections::VecDeque;

use agent::Agent;
use itertools::Itertools;
use json::{ServerTrial, TrialReport};
use mcp_cost_core::error::{RunError, UsageError};
use mcp_cost_core::formats::masking::masked;
use mcp_cost_core::gate::{Review, RunKind, Warning};
use mcp_cost_core::list::observation::Failure;
use mcp_cost_core::list::saved::FORMAT_VERSION;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::text::phrases::{plural, quoted, shorten, thousands};
use mcp_cost_io::{console, platform, private};
use plan::{Plan, Run, RunOutcome, TrialVerdict};

use crate::run::baseline::history::Lookup;
use crate::run::baseline::history_error::HistoryError;
use crate::run::exit::{Error, Exit};
use crate::run::printing::Output;
use crate::run::{Measured, NoReview, local_run};
use crate::settings::{Resolved, Server, Settings, Source};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    agent: agent::AgentChoice,
    /// How many times each task is run with each list
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=100))]
    repeats: u8,
    /// Run every task, and not only those whose tool or search hits have changed
    #[arg(long)]
    all: bool,
    /// Pass calls of tools that are marked read-only on to the real server
    #[arg(long)]
    live: bool,
    /// The most runs to make, with the reruns of a task that did worse
    #[arg(long, value_name = "N", default_value_t = 100)]
    max_runs: usize,
    #[command(flatten)]
    output: Output,
}

/// One server's part of the trial.
struct Part<'a> {
    server: &'a Server,
    plan: Plan<'a>,
    runs: Vec<Run>,
}

pub async fn run(arguments: Arguments, given: &Settings) -> Result<Exit, Error> {
    // A probe is a call, and no call may reach the real server unless the list depends on it.
    let resolved = Resolved::load(given)?.without_sizing_probes();
    let servers = servers_to_try(&resolved, arguments.live)?;
    let mut agent = Agent::new(&arguments.agent).await?;
    let (measured, _) = local_run::measure(&resolved, servers).await?;
    let measured: Vec<_> = measured
        .into_iter()
        .map(|(server, lookup)| (server, lookup.unwrap_or_else(|| Ok(Lookup::default()))))
        .collect();
    let reviews: Vec<_> = measured
        .iter()
        .map(|(server, lookup)| review(server, lookup.as_ref()))
        .try_collect()?;
    let mut parts = Vec::new();
    for ((Measured { server, .. }, _), review) in measured.iter().zip(&reviews) {
        let tasks = server.tasks.clone().unwrap_or_default();
        let plan = Plan::new(
            review,
            &tasks,
            agent.client(),
            arguments.all,
            &server.secrets,
        );
        agent.secrets.add_all(server.secrets.clone());
        for task in &plan.tasks {
            agent.check_request(&task.ask)?;
        }
        parts.push(Part {
            server,
            plan,
            runs: Vec::new(),
        });
    }
    let mut planned_runs = announce(&parts, &arguments, &agent)?;
    let ended = tokio::select! {
        ended = make_runs(&mut parts, &mut agent, &arguments, &mut planned_runs) => Some(ended),
        _ = platform::next_signal() => None,
    };
    let report = report(&parts, &agent, arguments.live, planned_runs);
    arguments
        .output
        .print(&report, usize::MAX, || wording::document(&report))?;
    let Some(ended) = ended else {
        return Ok(Exit::Interrupted);
    };
    ended?;
    let has_verdict = |verdict| {
        report
            .servers
            .iter()
            .any(|server| server.verdict == verdict)
    };
    if has_verdict(TrialVerdict::Unknown) {
        let cause = parts
            .iter()
            .flat_map(|part| &part.runs)
            .filter_map(|run| run.transcript.failure.as_ref())
            .next_back();
        Err(agent.no_result(cause.map_or("", String::as_str)).into())
    } else if has_verdict(TrialVerdict::Worse) {
        Ok(Exit::Failed)
    } else {
        Ok(Exit::Passed)
    }
}

fn servers_to_try(resolved: &Resolved, is_live: bool) -> Result<Vec<Server>, UsageError> {
    let mut servers = resolved.servers_with_tasks()?;
    servers.retain(|server| server.tasks.is_some());
    if servers.is_empty() {
        return Err(UsageError::new(
            "A trial needs a file of tasks. Give `--tasks FILE`, or set `tasks` in the config. The manual's page `docs/tasks.md` shows the form.",
        ));
    }
    if is_live
        && servers
            .iter()
            .any(|server| matches!(server.source, Source::Saved(_)))
    {
        return Err(UsageError::new(
            "`--live` needs a server to call, but `from` names a saved list. Give the server's command or `--url`.",
        ));
    }
    Ok(servers)
}

/// A baseline that was asked for and cannot be had is an error, since the trial would compare nothing.
fn review<'a>(
    measured: &'a Measured,
    lookup: Result<&'a Lookup, &HistoryError>,
) -> Result<Review<'a>, Error> {
    measured.observation()?;
    let secrets = &measured.server.secrets;
    let failed = |failure: &Failure| Failure {
        message: secrets.scrub(&failure.message),
        ..failure.clone()
    };
    let review = measured
        .review(lookup, RunKind::Proposal)
        .map_err(|cause| match cause {
            NoReview::Unmeasured(failure) => Error::Server(failed(failure)),
            NoReview::Unjudged { cause, .. } => {
                RunError::new(secrets.scrub(&cause.to_string())).into()
            }
        })?;
    if let Some(failure) = &review.judgement.broken_baseline {
        return Err(Error::Server(failed(failure)));
    }
    let is_about_a_list =
        |warning: &&Warning| review.baseline().is_none() || matches!(warning, Warning::List(_));
    for warning in review.warnings.iter().filter(is_about_a_list) {
        console::warn(&secrets.scrub(&warning.to_string()));
    }
    Ok(review)
}

/// Says how many runs there will be, and gives that number.
fn announce(parts: &[Part], arguments: &Arguments, agent: &Agent) -> Result<usize, UsageError> {
    if let Some(Part { plan, .. }) = parts
        .iter()
        .find(|part| part.plan.tasks.is_empty() && part.plan.unchanged == 0)
    {
        return Err(UsageError::new(agent.secrets.scrub(&format!(
            "No task names a tool of {}. Check the names in the file of tasks, such as {}.",
            quoted(plan.name),
            quoted(plan.unlisted.first().map_or("", String::as_str))
        ))));
    }
    let repeats = usize::from(arguments.repeats);
    let runs: usize = parts
        .iter()
        .map(|part| part.plan.slots(repeats).len())
        .sum();
    let tasks: usize = parts.iter().map(|part| part.plan.tasks.len()).sum();
    let lists = if runs > tasks * repeats {
        " with each list"
    } else {
        ""
    };
    let count = format!(
        "{}: {}, {}{lists}",
        plural(runs, "run"),
        plural(tasks, "task"),
        plural(repeats, "time")
    );
    if runs > arguments.max_runs {
        return Err(UsageError::new(format!(
            "The trial would make {count}. That is more than the {} that `--max-runs` allows. Raise it, lower `--repeats`, or give fewer tasks.",
            thousands(arguments.max_runs as i64)
        )));
    }
    if runs > 0 {
        console::note(&format!(
            "{} will make {count}. A task that does worse is run again. Ctrl-C stops it, and reports what has finished.",
            agent.title()
        ));
    }
    Ok(runs)
}

async fn make_runs(
    parts: &mut [Part<'_>],
    agent: &mut Agent,
    arguments: &Arguments,
    planned: &mut usize,
) -> Result<(), RunError> {
    let folder = private::TemporaryFolder::new().map_err(one_run::no_folder)?;
    let mut made = 0;
    let mut has_worked = false;
    for Part { server, plan, runs } in parts {
        let repeats = arguments.repeats.into();
        let mut slots = VecDeque::from(plan.slots(repeats));
        while let Some(slot) = slots.pop_front() {
            let run =
                one_run::make(agent, server, plan, slot, arguments.live, &folder.path).await?;
            made += 1;
            has_worked |= run.outcome() != RunOutcome::ClientError;
            console::note(&progress(
                &run,
                plan,
                &format!("{made}/{planned}"),
                &agent.secrets,
            ));
            let logged_out = run
                .transcript
                .failure
                .as_deref()
                .and_then(|cause| agent.logged_out(cause));
            runs.push(run);
            // Every other run would end in the same way.
            if let Some(error) = logged_out.filter(|_| !has_worked) {
                return Err(error);
            }
            if slots.is_empty() && !slot.is_rerun {
                slots.extend(plan.reruns(runs, repeats, arguments.max_runs - *planned));
                *planned += slots.len();
            }
        }
    }
    Ok(())
}

fn progress(run: &Run, plan: &Plan, count: &str, secrets: &Secrets) -> String {
    let ask = shorten(&secrets.scrub(&plan.tasks[run.slot.task].ask), 60);
    format!(
        "[{count}] {}, {}: {}",
        run.slot.side,
        quoted(&ask),
        run.outcome()
    )
}

fn report(parts: &[Part], agent: &Agent, live: bool, planned_runs: usize) -> TrialReport {
    let runs = parts.iter().flat_map(|part| &part.runs);
    let models = runs
        .flat_map(|run| &run.transcript.models)
        .unique()
        .join(", ");
    let report = TrialReport {
        format_version: FORMAT_VERSION,
        client: agent.name().to_owned(),
        client_version: agent.version.clone(),
        model: Some(models)
            .filter(|models| !models.is_empty())
            .or(agent.model()),
        live,
        planned_runs,
        servers: parts
            .iter()
            .map(|part| ServerTrial::new(&part.plan, &part.runs))
            .collect(),
    };
    masked(report, &agent.secrets)
}
