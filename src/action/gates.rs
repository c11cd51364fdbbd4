//! The action's two gates: for the repository's own servers, and for the stack that it attaches.

use mcp_cost_core::formats::masking::masked;
use mcp_cost_core::gate::Verdict;
use mcp_cost_core::render::document::{Block, led};
use mcp_cost_io::github::event::{Event, Run};
use mcp_cost_io::{console, files};
use tokio::sync::{Mutex, OnceCell};

use super::annotations::annotation;
use super::data_branch::DataBranch;
use super::job::{Job, warn_of_unread_labels};
use super::judging::{Judged, ReadEarly, judge_and_publish};
use super::plan::acceptance;
use super::reported::Reported;
use super::{StepResult, base};
use crate::run;
use crate::run::baseline::given::{GivenBaselines, Origin};
use crate::run::baseline::history;
use crate::run::exit::Error;
use crate::run::measuring::Measuring;
use crate::run::output_paths::RunFiles;
use crate::run::{Measured, output_paths};
use crate::settings::{Resolved, Server, StackSettings};
use crate::stack::sources::StackSources;
use crate::stack::{judging, sources};

pub async fn own_servers(run: &Run, resolved: &Resolved) -> Result<StepResult, Error> {
    let settings = &resolved.run;
    let servers = resolved.servers_with_tasks()?;
    let accounts = resolved.run.accounts()?;
    RunFiles::check_for_servers(resolved, &[])?;
    // The path is checked first. A failure to save after publishing would fail a step whose badge
    // has already moved.
    for path in settings.output.iter().chain(&settings.sarif) {
        files::check_writable(path.as_ref())?;
    }
    let origin = Origin {
        server_url: &run.server_url,
        token: settings.github_token.as_deref(),
        pushed: match &run.event {
            // `before` is all zeros when the push creates the branch.
            Event::Branch {
                name,
                before: Some(before),
            } if before.contains(|digit| digit != '0') => Some((name, before)),
            _ => None,
        },
    };

    let baselines = GivenBaselines::new(resolved, &servers, Some(origin))?;
    let job = Job::new(run, settings).await?;
    let ((mut listed, read_early), gate_changes) = tokio::join!(
        biased;
        measure(&job, servers, baselines),
        base::gate_changes(&job, resolved)
    );
    let mut warnings = resolved.warnings.clone();
    let gate_changes = gate_changes.map_err(|warning| warnings.push(warning));
    for (server, changes) in listed.iter_mut().zip(gate_changes.unwrap_or_default()) {
        server.gate_changes = changes;
    }
    let mut measured = Vec::new();
    for server in listed {
        measured.push(server.with_provider_counts(&accounts).await);
    }
    let Judged {
        mut report,
        published,
        outcomes,
    } = judge_and_publish(&job, &measured, read_early).await;
    if let Some(first) = report.servers.first_mut() {
        first
            .warnings
            .extend(warnings.iter().map(ToString::to_string));
    }
    report.commit = Some(job.context.head().to_owned());

    let exit = run::exit_of(&report, &measured);
    let is_a_first_badge = published
        && job.context.moves_the_badge()
        && report
            .servers
            .iter()
            .any(|server| server.baseline.is_none());
    let sarif = run::sarif::save(resolved, &measured, &report.servers);
    let (mut summary, mut outputs) = Reported::Servers(report)
        .deliver(&job, outcomes, settings.output.as_deref())
        .await?;
    sarif?;
    if is_a_first_badge {
        let links = job.context.links();
        let snippets = measured
            .iter()
            .map(|server| links.snippet(&server.name) + "\n");
        summary.push(led(
            "The badge is published.",
            "To show it, add this to the README:",
        ));
        summary.push(Block::Code(snippets.collect()));
    }
    let first = measured.first().filter(|server| server.outcome.is_ok());
    outputs.badge = first.map(Measured::badge);
    outputs.published = published;
    Ok(StepResult {
        exit,
        outputs,
        summary,
    })
}

/// Reads the data branch while the servers start.
async fn measure<'a>(
    job: &'a Job<'a>,
    servers: Vec<Server>,
    baselines: GivenBaselines<'_>,
) -> (Vec<Measured>, ReadEarly<'a>) {
    let data_branch = OnceCell::new();
    let measuring = Measuring {
        default_name: job.context.run.repository.rsplit('/').next(),
        builds: None,
        baselines: Mutex::new(baselines),
        look_up: async |name: &str| match data_branch.get_or_init(|| DataBranch::read(job)).await {
            Ok(data_branch) => history::look_up(data_branch, name, &data_branch.query).await,
            Err(cause) => Err(cause.clone()),
        },
    };
    let mut all = measuring.all(servers).await;
    drop(measuring);
    if let [(server, lookup)] = &mut all[..]
        && server.server.settings.name.is_none()
        && (lookup.is_some() || job.context.publishes())
        && !matches!(lookup, Some(Ok(found)) if !found.file.history.entries.is_empty())
        && let Ok(data_branch) = data_branch.get_or_init(|| DataBranch::read(job)).await
    {
        match history::name_on_record(data_branch, &server.name).await {
            Ok(Some(name)) if name != server.name => (server.name, *lookup) = (name, None),
            Ok(_) => {}
            Err(cause) => *lookup = Some(Err(cause)),
        }
    }
    let (measured, lookups) = all.into_iter().unzip();
    (
        measured,
        ReadEarly {
            data_branch: data_branch.into_inner(),
            lookups,
        },
    )
}

pub async fn stack(
    run: &Run,
    resolved: &Resolved,
    settings: &StackSettings,
) -> Result<StepResult, Error> {
    RunFiles::check_for_stack(settings, &[])?;
    let job = Job::new(run, &settings.run).await?;
    let context = &job.context;
    if settings.run.sarif.is_some() {
        console::log(&annotation(
            "warning",
            "mcp-cost",
            "`sarif` is not written for a stack, whose servers have no source here.",
        ));
    }
    let files = &settings.run.stack;
    let name = settings
        .gate
        .name
        .clone()
        .unwrap_or_else(|| sources::name_of(files));
    let stack = StackSources::read(name, files)?.measure(settings).await?;
    let mut review = stack.review(context.run_kind());
    if review.judgement.needs_acceptance() {
        let accepted = acceptance::check_run(context, &job).await;
        warn_of_unread_labels(accepted.unread_labels);
        review.judgement.accept(accepted.by);
    }
    let gate_changes = base::gate_changes(&job, resolved).await;
    let gate_changes = gate_changes.map_err(|warning| review.warnings.push(warning));
    let mut report = stack
        .report(&review, &context.how_to_accept())
        .with_captures(&review, &stack.secrets);
    if let Some(changes) = gate_changes.unwrap_or_default().first() {
        let changes = changes.settings.iter().map(Into::into).collect();
        report.limit_changes = masked(changes, &stack.secrets);
    }
    let exit = judging::exit_of(&report);
    let output = output_paths::for_a_stack(settings, report.verdict == Verdict::Pass);
    let (summary, outputs) = Reported::Stack(report.into())
        .deliver(&job, Vec::new(), output)
        .await?;
    Ok(StepResult {
        exit,
        outputs,
        summary,
    })
}
