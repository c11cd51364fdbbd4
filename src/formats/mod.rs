//! The JSON that we publish and store. Keys may be added, but never renamed or removed.

pub mod badge;
pub mod layout;
pub mod measurement;
pub mod report;
pub mod stack;
pub mod verify;
