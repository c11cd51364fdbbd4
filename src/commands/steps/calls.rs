//! The flag `--calls`, which `profile` and `stack` share.

use std::path::PathBuf;

use crate::base::secrets::Secrets;
use crate::clients::Client;
use crate::formats::usage::{Listed, Tally, Usage};
use crate::io::call_file;
use crate::io::files::FileError;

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
        servers: impl IntoIterator<Item = Listed<'a>>,
        owner: Option<Client>,
        secrets: &Secrets,
    ) -> Result<Vec<Usage>, FileError> {
        let Some(first) = self.calls.first() else {
            return Ok(Vec::new());
        };
        let mut tally = Tally::new(servers);
        for path in &self.calls {
            call_file::read(path, |line| tally.add(line))?;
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
