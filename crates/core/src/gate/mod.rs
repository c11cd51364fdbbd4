//! The limits that a server is held to, the verdict, and the choice of a baseline.

mod baseline;
mod budget;
mod candidate;
mod changes;
mod client_review;
mod headroom;
pub mod history;
mod inheritance;
mod judgement;
mod limits;
mod novelty;
mod remedy;
mod review;
mod rule;
mod saved_baseline;
mod unit;
mod violation;
mod warning;

pub use baseline::{Baseline, BaselineOrigin};
pub use budget::Budget;
pub use changes::{GateChanges, LimitChange};
pub use client_review::ClientChange;
pub use headroom::with_headroom;
pub use judgement::{Acceptance, Growth, Harm, Judgement, RunKind, Verdict};
pub use limits::{Limits, ProbeBudget};
pub use novelty::Novelty;
pub use remedy::Broken;
pub use review::Review;
pub use rule::{Remedy, Rule};
pub use unit::Unit;
pub use violation::Violation;
pub use warning::{CannotJudge, Warning};

#[cfg(test)]
mod tests;
