//! How a run ends.

use mcp_cost_core::error::{RunError, UsageError};
use mcp_cost_core::list::observation::Failure;
use mcp_cost_core::tasks::NoListedTool;
use mcp_cost_io::console;
use mcp_cost_io::files::FileError;

use super::baseline::history_error::HistoryError;

/// From best to worst: with several servers, the worst one decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Passed = 0,
    /// The gate failed, or `verify` found a mismatch.
    Failed = 1,
    /// Bad usage, config or input file.
    Usage = 2,
    /// Could not measure, read the baseline, or commit.
    Error = 3,
    /// A signal cut a trial short. A shell gives this code for Ctrl-C.
    Interrupted = 130,
}

/// What ends a command before it has a result.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Usage(#[from] UsageError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Tasks(#[from] NoListedTool),
    #[error(transparent)]
    Run(#[from] RunError),
    #[error(transparent)]
    History(#[from] HistoryError),
    /// A server could not be measured. The message is already masked.
    #[error(transparent)]
    Server(Failure),
}

impl Error {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Usage(_) | Self::File(_) | Self::Tasks(_) => Exit::Usage,
            Self::Run(_) | Self::History(_) | Self::Server(_) => Exit::Error,
        }
    }

    pub fn print(&self) {
        match self {
            Self::Server(failure) => console::error(&failure.message, &failure.stderr),
            _ => console::error(&self.to_string(), ""),
        }
    }
}
