//! How well a list is named and described, and how it ranks among others.

pub mod census;
pub mod hygiene;
pub mod retrieval;
pub mod weak_tools;
