//! The two kinds of error that end a command. Each message gives the cause and the next step.

/// The flags, the inputs, the config or an input file are wrong.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(String);

/// What was asked for is valid, but a server, GitHub or the machine kept it from being done.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct RunError(String);

impl UsageError {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl RunError {
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}
