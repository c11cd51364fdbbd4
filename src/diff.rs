//! `mcp-cost diff`.

use std::cell::LazyCell;
use std::path::PathBuf;

use mcp_cost_core::error::UsageError;
use mcp_cost_core::formats::report::{Report, ServerReport};
use mcp_cost_core::gate::{Baseline, Review};
use mcp_cost_core::report;
use mcp_cost_core::secrets::Secrets;

use crate::run;
use crate::run::exit::{Error, Exit};
use crate::run::printing::Output;
use crate::run::source_lines::SourceFiles;
use crate::run::{name_of_file, source_lines};
use crate::settings::{Resolved, Settings, tasks};

#[derive(clap::Args)]
pub struct Arguments {
    /// The earlier list or measurement
    old: PathBuf,
    /// The later list or measurement
    new: PathBuf,
    #[command(flatten)]
    output: Output,
}

pub fn run(arguments: &Arguments, given: &Settings) -> Result<Exit, Error> {
    let resolved = Resolved::load(given)?;
    let tasks = resolved
        .tasks_of_the_only_server()
        .map(tasks::read)
        .transpose()?;
    let read = |path| run::read_saved(path).map_err(|failure| UsageError::new(failure.message));
    let old = read(&arguments.old)?;
    let new = read(&arguments.new)?;
    let name = resolved
        .top
        .name
        .or_else(|| new.facts.server_name.clone())
        .unwrap_or_else(|| name_of_file(&arguments.new));
    let mut baseline = Baseline::given(old, arguments.old.display().to_string());
    baseline.convert_like(&new);
    let review = Review::new(
        &name,
        &new,
        Some(&baseline),
        &resolved.top.limits,
        &Secrets::default(),
    )
    .with_tasks(tasks.as_ref(), &Secrets::default());
    review.check_tasks()?;
    let files = || SourceFiles::around(".", &[&arguments.old, &arguments.new]);
    let sources = LazyCell::new(|| source_lines::locate_tools(&new.counted.capture, files()));
    let report = ServerReport::compared(&review)
        .located(|| &sources)
        .with_edits_at(source_lines::locate_edits(review.text_edits(), files));
    let report = Report::new(vec![report]);
    let rows = resolved.run.rows_shown;
    arguments
        .output
        .print(&report, rows, || report::document(&report, rows))?;
    Ok(Exit::Passed)
}
