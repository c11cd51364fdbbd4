//! Seeing to it that no output of a run replaces one of its inputs.

use std::path::{Path, PathBuf};

use mcp_cost_core::error::UsageError;
use mcp_cost_core::formats::layout::{MEASUREMENT, RESULTS};
use mcp_cost_core::text::phrases::quoted;

use super::tool_folder;
use crate::settings::{Resolved, RunSettings, StackSettings};

/// The files and folders that a run reads, and those that it has been told to write.
pub struct RunFiles(pub Vec<PathBuf>);

impl RunFiles {
    /// Refuses an `output` or a `sarif` that is one of the inputs.
    pub fn check_for_servers(resolved: &Resolved, more: &[PathBuf]) -> Result<Self, UsageError> {
        let mut paths = Vec::from_iter(resolved.config_file.iter().map(PathBuf::from));
        paths.extend(
            resolved
                .each_server()
                .iter()
                .flat_map(|server| server.input_files()),
        );
        paths.extend_from_slice(more);
        Self(paths).with_the_outputs_of(&resolved.run)
    }

    /// The same for a stack, whose report may take the place of its baseline.
    pub fn check_for_stack(settings: &StackSettings, more: &[PathBuf]) -> Result<Self, UsageError> {
        let named = settings.config_file.iter().chain(&settings.run.stack);
        let paths = named.map(PathBuf::from).chain(more.to_vec()).collect();
        Self(paths).with_the_outputs_of(&settings.run)
    }

    fn with_the_outputs_of(mut self, run: &RunSettings) -> Result<Self, UsageError> {
        self.0.extend(run.prices_file.iter().map(PathBuf::from));
        for (setting, path) in [("output", &run.output), ("sarif", &run.sarif)] {
            if let Some(path) = path {
                self.add_output(setting, path.as_ref())?;
            }
        }
        Ok(self)
    }

    pub fn add_output(&mut self, setting: &str, output: &Path) -> Result<(), UsageError> {
        // What is written to a device replaces nothing.
        if output.starts_with("/dev") {
            return Ok(());
        }
        if self.0.iter().any(|other| is_part_of(output, other)) {
            return Err(UsageError::new(format!(
                "`{setting}` would replace {}, which this run also uses. Give it another path.",
                quoted(&output.to_string_lossy())
            )));
        }
        self.0.push(output.to_owned());
        Ok(())
    }
}

/// Where to save a stack's report. One that did not pass must not become the baseline, or the same
/// run would pass when it is repeated.
pub fn for_a_stack(settings: &StackSettings, has_passed: bool) -> Option<&str> {
    let output = settings.run.output.as_deref()?;
    let baseline = settings.gate.baseline.as_deref();
    let is_the_baseline = baseline.is_some_and(|path| is_part_of(output.as_ref(), path.as_ref()));
    (has_passed || !is_the_baseline).then_some(output)
}

/// Whether `output` is the input, or a file that is read when the input is a folder.
fn is_part_of(output: &Path, input: &Path) -> bool {
    let [output, input] = [output, input].map(real_path);
    let is_a_tool = input.is_dir()
        && output.parent() == Some(&input)
        && tool_folder::holds_a_tool(&output)
        && !input.join(RESULTS).is_dir();
    output == input || is_a_tool || (output.starts_with(&input) && output.ends_with(MEASUREMENT))
}

fn real_path(path: &Path) -> PathBuf {
    let path = if path == "-" {
        Path::new("/dev/stdin")
    } else {
        path
    };
    let real = dunce::canonicalize(path).or_else(|_| std::path::absolute(path));
    real.unwrap_or_else(|_| path.to_owned())
}
