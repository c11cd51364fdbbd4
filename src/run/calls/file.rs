//! The file of calls, to which several programs may append at once.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use mcp_cost_io::{platform, private};

use super::line::CallLine;

/// The file is opened for each line, so it can be moved or emptied while servers run.
pub fn append(path: &Path, call: &CallLine) -> std::io::Result<()> {
    let mut file = private::open(path, File::options().read(true).append(true))?;
    let mut last = [b'\n'];
    // While another program has the lock, its line may look torn only because it is being written.
    if platform::lock_for_appending(&file)
        && let Some(position) = file.metadata()?.len().checked_sub(1)
    {
        file.seek(SeekFrom::Start(position))?;
        file.read_exact(&mut last)?;
    }
    // A torn line must not take the next one with it. One write keeps the line whole.
    let start = if last == [b'\n'] { "" } else { "\n" };
    file.write_all(format!("{start}{}\n", serde_json::to_string(call)?).as_bytes())
}
