//! Finding the earlier tool list that a run is compared with.

pub mod git_ref;
pub mod given;
pub mod history;
pub mod history_error;
pub mod local_clone;
use mcp_cost_core::gate::{Baseline, Warning};
use mcp_cost_core::list::observation::Failure;

pub enum GivenBaseline {
    Found(Box<Baseline>),
    /// The server is newer than what it is compared with.
    Absent(Warning),
    Unreadable(Failure),
    /// The commit gave no list. A change that repairs it can still be accepted.
    Broken(Failure),
    /// A merge that is not yet committed, whose growth is that of another branch.
    Merging,
}
