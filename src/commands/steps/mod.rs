//! The steps that several commands share: measuring, finding the baseline, and writing results.

mod branches;
mod builds;
pub mod earlier;
pub mod for_the_gate;
pub mod given_baselines;
pub mod history_lookup;
pub mod local_clone;
mod measured;
pub mod results;
pub mod sarif;
pub mod source_lines;
pub mod stack;
mod tool_folder;

pub use branches::PublishingBranches;
pub use builds::Builds;
pub use measured::{Measured, exit_of, load_vocabulary_meanwhile, name_of_file, now, read_saved};
