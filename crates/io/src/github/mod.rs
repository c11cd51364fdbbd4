//! GitHub: the run's event, the runner's files, and the REST API through octocrab.

mod api;
pub mod comments;
pub mod event;
mod pulls;
mod repository;
pub mod runner;

pub use api::{Api, ApiError};
pub use pulls::PullRequest;
pub use repository::{CommitOutcome, Head};
