//! What the action accepts, posts and publishes. Nothing here calls GitHub.
//!
//! Each decision is a function of the `Situation`, which comes from the event and the settings, of
//! the history and the measurements, and of what is `Known` of GitHub. A decision that lacks a fact
//! gives back a `Question`. `Job::decide` then asks GitHub and makes the decision again, so that a
//! run makes only the calls that its case needs.

pub mod acceptance;
pub mod comment;
pub mod commit;
pub mod context;
pub mod decision;
pub mod github_cache;
mod hints;
mod merges;

pub use context::RunContext;
pub use github_cache::{GitHubCache, Question, once_answered};

#[cfg(test)]
mod tests;
