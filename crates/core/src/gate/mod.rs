//! The limits that a server is held to, the verdict, and the choice of a baseline.

mod advice;
mod budget;
mod candidate;
mod changes;
mod client_review;
mod headroom;
pub mod history;
mod inheritance;
mod judgement;
mod limits;
mod review;
mod rule;
mod saved_baseline;
mod violation;
mod warning;

pub use budget::Budget;
pub use changes::{GateChanges, LimitChange};
pub use client_review::ClientChange;
pub use headroom::with_headroom;
pub use judgement::{Acceptance, Growth, Harm, Judgement, RunKind, Verdict};
pub use limits::{Limits, ProbeBudget};
pub use review::{Baseline, BaselineOrigin, Review};
pub use rule::{Broken, Remedy, Rule};
pub use violation::{Unit, Violation};
pub use warning::{CannotJudge, Warning};

#[cfg(test)]
mod tests;
