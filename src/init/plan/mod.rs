//! What `init` tries, and what it writes. Nothing here reads a disk or starts a program.
//!
//! `search` looks at a `Tree` and proposes candidates. Those that work come back as `Setup`s, from
//! which `edits` makes the files and `summary` the words.

pub mod adding;
mod compiled;
mod config;
pub mod declarations;
pub mod dummies;
pub mod edits;
pub mod evidence;
mod imports;
mod node;
pub mod other_toolchains;
pub mod own_ci;
pub mod project;
mod python;
mod renewing;
pub mod scripts;
pub mod search;
mod setup;
pub mod summary;
pub mod tasks;
pub mod tree;
mod versions;
mod workflow;
mod yaml_text;

pub use setup::{FoundServer, ServerVariable, Setup};

#[cfg(test)]
mod tests;
