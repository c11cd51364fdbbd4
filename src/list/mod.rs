//! What a server listed, and the figures of that list.

pub mod about;
pub mod capture;
pub mod count;
pub mod observation;
pub mod place;
pub mod resolved;
pub mod saved;
pub mod warning;
