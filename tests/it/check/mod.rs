//! `check`: the gate in a terminal.

pub mod against;
pub mod against_with_installers;
pub mod breaking;
pub mod budgets;
pub mod claude_count;
mod client_problems;
pub mod launches;
mod plugins;
pub mod source_lines;
pub mod task_files;
mod tasks;
