//! `mcp-cost check`: the gate, with the history read from the local clone.

use mcp_cost_core::formats::report::Report;
use mcp_cost_core::gate::{Acceptance, Verdict};
use mcp_cost_core::{render, report};
use mcp_cost_io::files;

use crate::run;
use crate::run::baseline::history::Lookup;
use crate::run::exit::{Error, Exit};
use crate::run::output_paths::RunFiles;
use crate::run::printing::Output;
use crate::run::{gate_changes, local_run};
use crate::settings::{Resolved, Settings};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    output: Output,
}

pub async fn run(arguments: Arguments, given: &Settings) -> Result<Exit, Error> {
    let resolved = Resolved::load(given)?;
    RunFiles::check_for_servers(&resolved, &[])?;
    let settings = &resolved.run;
    let (mut servers, run_kind) =
        local_run::measure(&resolved, resolved.servers_with_tasks()?).await?;
    let changes = gate_changes::in_the_clone(&resolved, given.against.text()).await;
    for ((server, _), changes) in servers.iter_mut().zip(changes) {
        server.gate_changes = changes;
    }
    let mut measured = Vec::new();
    let mut reports = Vec::new();
    for (server, lookup) in servers {
        let lookup = lookup.unwrap_or_else(|| Ok(Lookup::default()));
        let mut review = server.review(lookup.as_ref(), run_kind);
        if let Ok(review) = &mut review {
            review.check_tasks()?;
            // The recorded limits include workflow inputs that a local run lacks, so don't compare.
            review.limit_changes.clear();
            review.warnings.extend_from_slice(&resolved.warnings);
            review
                .judgement
                .accept(settings.accept.then_some(Acceptance::Setting));
        }
        let mut report = server.report(review, "run again with `--accept`");
        report.nothing_judged = report.verdict == Verdict::Pass
            && report.baseline.is_none()
            && server.server.baseline.is_none()
            && !server.server.settings.limits.judge_a_list_alone();
        reports.push(report);
        measured.push(server);
    }
    let report = Report::new(reports);
    if let Some(path) = settings.output.as_deref() {
        files::write(path.as_ref(), &render::json(&report))?;
    }
    run::sarif::save(&resolved, &measured, &report.servers)?;
    let rows = settings.rows_shown;
    arguments
        .output
        .print(&report, rows, || report::document(&report, rows))?;
    Ok(run::exit_of(&report, &measured))
}
