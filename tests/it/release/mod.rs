//! Packaging, installing and releasing.

pub mod installs;
pub mod script;
