//! `init`.

pub mod layouts;
pub mod project_kinds;
pub mod safety;
pub mod warnings;
