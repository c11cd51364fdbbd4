//! `stack`.

pub mod client_configs;
pub mod same_verdict_as_check;
mod shared_limits;
pub mod totals;
