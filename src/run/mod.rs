//! The steps that several commands share: measuring, finding the baseline, and writing results.

pub mod agent_plugin;
pub mod baseline;
mod branches;
mod builds;
pub mod calls;
pub mod exit;
mod fixtures;
pub mod gate_changes;
mod judging;
pub mod local_run;
mod measured;
pub mod measuring;
pub mod output_paths;
pub mod printing;
pub mod results;
pub mod sarif;
mod saved_lists;
pub mod source_lines;
pub mod tool_folder;

pub use branches::PublishingBranches;
pub use builds::Builds;
pub use judging::{NoReview, exit_of};
pub use measured::{Measured, now};
pub use saved_lists::{
    name_of_file, named_format, read_as_json, read_saved, with_recorded_instructions,
};
