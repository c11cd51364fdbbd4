//! How a run ends.

use crate::io::files::FileError;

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
}

/// What ends a command before it has a result.
#[derive(Debug)]
pub struct Stop {
    pub exit: Exit,
    /// The cause and the next step.
    pub message: String,
    /// The end of a server's stderr.
    pub log: String,
}

impl Stop {
    pub fn new(exit: Exit, message: impl Into<String>) -> Self {
        Self { exit, message: message.into(), log: String::new() }
    }
}

impl From<String> for Stop {
    fn from(message: String) -> Self {
        Self::new(Exit::Usage, message)
    }
}

impl From<FileError> for Stop {
    fn from(error: FileError) -> Self {
        error.to_string().into()
    }
}
