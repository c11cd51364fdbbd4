//! The runner's files for outputs and the job summary.

use std::fs::File;
use std::io::Write;

use mcp_cost_core::error::UsageError;

/// These are opened at the start, because the action may give up root later.
pub struct RunnerFiles {
    outputs: Option<File>,
    summary: Option<File>,
}

impl RunnerFiles {
    pub fn open() -> Result<Self, UsageError> {
        let open = |variable: &str| {
            let Some(path) = std::env::var_os(variable).filter(|path| !path.is_empty()) else {
                return Ok(None);
            };
            let opened = File::options().create(true).append(true).open(path);
            opened.map(Some).map_err(|error| {
                UsageError::new(format!(
                    "The file of `{variable}` cannot be opened: {error}."
                ))
            })
        };
        Ok(Self {
            outputs: open("GITHUB_OUTPUT")?,
            summary: open("GITHUB_STEP_SUMMARY")?,
        })
    }

    /// Each value is written on one line, where it cannot pose as another output.
    pub fn set_outputs(&mut self, outputs: &[(&str, String)]) -> std::io::Result<()> {
        let lines: String = outputs
            .iter()
            .map(|(name, value)| format!("{name}={}\n", value.replace(['\r', '\n'], " ")))
            .collect();
        self.outputs
            .iter_mut()
            .try_for_each(|file| file.write_all(lines.as_bytes()))
    }

    pub fn add_summary(&mut self, markdown: &str) -> std::io::Result<()> {
        self.summary
            .iter_mut()
            .try_for_each(|file| writeln!(file, "{markdown}"))
    }
}
