//! The leaderboard: `sweep` measures many servers, and `site` publishes the results.

pub mod site;
pub mod sweep;
