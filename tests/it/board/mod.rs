//! `sweep` and `site`.

pub mod site;
pub mod sweep;
