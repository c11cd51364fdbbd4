//! What all commands share.

pub mod basic_commands;
pub mod config;
pub mod side_effects;
pub mod verbose;
