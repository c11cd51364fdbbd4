//! The flag `--calls`, which `profile` and `stack` share.

pub mod exchange;
mod figures;
pub mod file;
pub mod line;
mod reading;
mod switch_off;
pub mod tally;
mod transcripts;
pub mod wording;

use std::path::PathBuf;

use mcp_cost_core::clients::Client;
use mcp_cost_core::formats::usage::Usage;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_io::files::FileError;
use tally::{CalledServer, Tally};

#[derive(clap::Args)]
pub struct Calls {
    /// Show each tool's calls and the tools that were never called. Give a transcript of Claude Code, Codex or Gemini CLI, a file that `record` wrote, or a folder of them
    #[arg(long, value_name = "PATH")]
    pub calls: Vec<PathBuf>,
}

impl Calls {
    /// One for each server, or none if the flag was not given.
    pub fn usage<'a>(
        &self,
        servers: impl IntoIterator<Item = CalledServer<'a>>,
        owner: Option<Client>,
        secrets: &Secrets,
    ) -> Result<Vec<Usage>, FileError> {
        if self.calls.is_empty() {
            return Ok(Vec::new());
        }
        let mut tally = Tally::new(servers);
        reading::read_into(&mut tally, &self.calls)?;
        Ok(tally.finish(owner, secrets))
    }
}
