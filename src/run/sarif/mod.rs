//! Saving a run's findings as SARIF.

mod log;

use std::path::Path;

use log::Sarif;
use mcp_cost_core::formats::report::ServerReport;
use mcp_cost_core::pricing::prices::Prices;
use mcp_cost_core::tokens::Tokenizer;
use mcp_cost_io::files::FileError;
use mcp_cost_io::{files, git};

use super::Measured;
use crate::settings::{Resolved, environment};

/// Does nothing unless `sarif` is set.
pub fn save(
    resolved: &Resolved,
    measured: &[Measured],
    reports: &[ServerReport],
) -> Result<(), FileError> {
    let Some(path) = &resolved.run.sarif else {
        return Ok(());
    };
    let config = resolved
        .config_file
        .as_deref()
        .and_then(from_the_top)
        .or_else(workflow_file);
    let mut sarif = Sarif::new(config.as_deref());
    for report in reports {
        sarif.add_verdict(report);
    }
    for measured in measured {
        if let Ok(profile) = measured.profile(
            None,
            Tokenizer::O200k,
            resolved.run.context,
            &Prices::default(),
        ) {
            sarif.add_profile(&profile);
        }
    }
    files::write(path.as_ref(), &sarif.text())
}

fn from_the_top(file: &str) -> Option<String> {
    let top = dunce::canonicalize(git::top_level_of(Path::new(".")).unwrap_or(".".into())).ok()?;
    let file = dunce::canonicalize(file).ok()?;
    git::with_slashes(file.strip_prefix(top).ok()?)
        .into_string()
        .ok()
}

/// Without a config, the limits stand in the workflow.
fn workflow_file() -> Option<String> {
    let reference = environment::variable("GITHUB_WORKFLOW_REF")?;
    Some(
        reference
            .split('@')
            .next()?
            .splitn(3, '/')
            .nth(2)?
            .to_owned(),
    )
}
