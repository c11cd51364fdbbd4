//! The action, against a fake GitHub.

pub mod baselines;
pub mod comments;
pub mod containers;
pub mod events;
pub mod gate_changes;
pub mod publishing;
pub mod quiet_comments;
pub mod random_histories;
pub mod runner;
pub mod secrets;
pub mod upstream_badge;
pub mod verdicts;
pub mod whole_job;
