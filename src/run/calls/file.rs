//! The file of calls, to which several programs may append at once.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

use mcp_cost_core::text::encoding::decode_lossy;
use mcp_cost_io::files::FileError;
use mcp_cost_io::private;

use super::line::CallLine;

/// Far more than `record` writes.
const LONGEST_LINE: u64 = 64 * 1024;

/// The file is opened for each line, so it can be moved or emptied while servers run.
pub fn append(path: &Path, call: &CallLine) -> std::io::Result<()> {
    let mut options = File::options();
    // A pipe that nobody reads must not hold up the server.
    options
        .read(true)
        .append(true)
        .custom_flags(nix::libc::O_NONBLOCK);
    let mut file = private::open(path, &mut options)?;
    let mut last = [b'\n'];
    // While another program has the lock, its line may look torn only because it is being written.
    if file.try_lock().is_ok()
        && let Some(position) = file.metadata()?.len().checked_sub(1)
    {
        file.read_exact_at(&mut last, position)?;
    }
    // A torn line must not take the next one with it. One write keeps the line whole.
    let start = if last == [b'\n'] { "" } else { "\n" };
    file.write_all(format!("{start}{}\n", serde_json::to_string(call)?).as_bytes())
}

/// Gives each line that is not blank to `take`, as `None` if it is no call.
pub fn read(path: &Path, mut take: impl FnMut(Option<CallLine>)) -> Result<(), FileError> {
    let unreadable = |error| {
        FileError::new(
            path,
            format!("cannot be read: {error}. Give the file that `mcp-cost record` writes"),
        )
    };
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    let mut line = Vec::new();
    loop {
        line.clear();
        let length = file
            .by_ref()
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)
            .map_err(unreadable)?;
        if length == 0 {
            return Ok(());
        }
        if length as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
            file.skip_until(b'\n').map_err(unreadable)?;
        }
        let text = decode_lossy(&line);
        if !text.trim_ascii().is_empty() {
            take(serde_json::from_str(&text).ok());
        }
    }
}
