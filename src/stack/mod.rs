//! `mcp-cost stack`.

pub mod json;
pub mod judging;
mod notable_tools;
mod notes;
mod review;
mod shared_limits;
pub mod sources;
pub mod wording;

use std::path::PathBuf;

use json::StackReport;
use judging::exit_of;
use mcp_cost_core::error::UsageError;
use mcp_cost_core::gate::{Acceptance, RunKind, Verdict};
use mcp_cost_core::list::saved::FORMAT_VERSION;
use mcp_cost_core::render;
use mcp_cost_io::files;
use serde::Serialize;
use sources::{StackSources, discover, name_of};

use crate::run::calls::Calls;
use crate::run::exit::{Error, Exit};
use crate::run::output_paths;
use crate::run::output_paths::RunFiles;
use crate::run::printing::Output;
use crate::settings::{Settings, StackSettings};

#[derive(clap::Args)]
pub struct Arguments {
    /// Measurements, saved lists, or a client's MCP config
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Find the configs of the clients on this machine, and total each apart
    #[arg(long, conflicts_with_all = ["files", "baseline", "output"])]
    discover: bool,
    /// Also show what each client sends, and the prices
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    calls: Calls,
    #[command(flatten)]
    printing: Output,
}

/// What `--discover` prints as JSON.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DiscoveredStacks<'a> {
    format_version: i64,
    clients: &'a [StackReport],
}

pub async fn run(arguments: Arguments, given: &Settings) -> Result<Exit, Error> {
    let settings = if arguments.discover {
        StackSettings::for_discovery(given)?
    } else {
        StackSettings::load(given)?
    };
    let mut inputs = arguments.calls.calls.clone();
    inputs.extend(arguments.files.iter().map(PathBuf::from));
    RunFiles::check_for_stack(&settings, &inputs)?;
    let mut reports = Vec::new();
    for sources in sources(&arguments, &settings)? {
        let stack = sources.measure(&settings).await?;
        let mut review = stack.review(RunKind::Proposal);
        review
            .judgement
            .accept(settings.run.accept.then_some(Acceptance::Setting));
        let mut report = stack.report(&review, "run again with `--accept`");
        stack.add_usage(&mut report, &arguments.calls)?;
        // What `--discover` prints cannot serve as a baseline, so it needs no lists.
        if !arguments.discover {
            report = report.with_captures(&review, &stack.secrets);
        }
        reports.push(report);
    }
    let json = if arguments.discover {
        render::json(&DiscoveredStacks {
            format_version: FORMAT_VERSION,
            clients: &reports,
        })
    } else {
        render::json(&reports[0])
    };
    let has_passed = reports.iter().all(|report| report.verdict == Verdict::Pass);
    if let Some(path) = output_paths::for_a_stack(&settings, has_passed) {
        files::write(path.as_ref(), &json)?;
    }
    let document = |report| {
        let mut blocks = wording::document(report, settings.run.rows_shown);
        blocks.extend(wording::other_figures(report).filter(|_| arguments.all));
        blocks
    };
    arguments.printing.print_either(
        || json,
        || reports.iter().flat_map(document).collect(),
        usize::MAX,
    )?;
    Ok(reports.iter().map(exit_of).max().unwrap_or(Exit::Passed))
}

fn sources(arguments: &Arguments, settings: &StackSettings) -> Result<Vec<StackSources>, Error> {
    if arguments.discover {
        return Ok(discover()?);
    }
    let files = if arguments.files.is_empty() {
        &settings.run.stack
    } else {
        &arguments.files
    };
    if files.is_empty() {
        return Err(UsageError::new(
            "Give measurements or a client's MCP config, or `--discover` to look for the configs.",
        )
        .into());
    }
    Ok(vec![StackSources::read(name_of(files), files)?])
}
