//! `profile`.

pub mod calls;
pub mod reports;
