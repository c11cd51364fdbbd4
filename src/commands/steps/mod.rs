//! The steps that several commands share: measuring, finding the baseline, and writing results.

mod branches;
mod builds;
pub mod calls;
pub mod earlier;
pub mod gate_changes;
pub mod given_baselines;
pub mod history_lookup;
mod judging;
pub mod local_clone;
mod measured;
pub mod measuring;
pub mod on_this_machine;
pub mod outputs;
pub mod results;
pub mod sarif;
mod saved_lists;
pub mod source_lines;
pub mod stack;
mod tool_folder;

pub use branches::PublishingBranches;
pub use builds::Builds;
pub use judging::{NoReview, exit_of};
pub use measured::{Measured, now, warm_up_meanwhile};
pub use saved_lists::{name_of_file, read_as_json, read_saved, with_recorded_instructions};
