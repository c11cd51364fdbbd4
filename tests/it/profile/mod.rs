//! `profile`.

pub mod calls;
mod prose;
pub mod reports;
