//! The file of calls, to which several programs may append at once.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::Path;

use mcp_cost_io::private;

use super::line::CallLine;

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
