//! What the action accepts, posts and publishes. Nothing here does I/O itself.
//!
//! Each decision is a function of the `RunContext`, which comes from the event and the settings, of
//! the history and the measurements, and of the answers of the trait `GitHub`.

pub mod acceptance;
pub mod comment;
pub mod commit;
pub mod context;
pub mod decision;
mod github;
mod hints;
mod merges;

pub use context::RunContext;
pub use github::GitHub;

#[cfg(test)]
mod tests;
