//! Finding the earlier tool list that a run is compared with.

pub mod git_ref;
pub mod given;
pub mod history;
pub mod local_clone;
