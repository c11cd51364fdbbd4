//! `profile`.

mod answers;
pub mod calls;
mod prose;
pub mod reports;
mod transcripts;
