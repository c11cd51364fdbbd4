//! The flag `--calls`, which `profile` and `stack` share.

pub mod exchange;
pub mod file;
pub mod line;
mod switch_off;
pub mod tally;
pub mod wording;

use std::path::PathBuf;

use mcp_cost_core::clients::Client;
use mcp_cost_core::formats::usage::Usage;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_io::files::FileError;
use tally::{CalledServer, Tally};

#[derive(clap::Args)]
pub struct Calls {
    /// A file that `record` wrote, to show each tool's calls and the tools that were never called
    #[arg(long, value_name = "FILE")]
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
        let Some(first) = self.calls.first() else {
            return Ok(Vec::new());
        };
        let mut tally = Tally::new(servers);
        for path in &self.calls {
            file::read(path, |line| tally.add(line))?;
        }
        if tally.found_only_other_text() {
            return Err(FileError::new(
                first,
                "has no line that is a call. Give the file that `mcp-cost record` writes, in UTF-8",
            ));
        }
        Ok(tally.finish(owner, secrets))
    }
}
