//! The manual's commands and examples.

pub mod manual;
pub mod trimming;
