//! What a server listed, and the figures of that list.

pub mod capture;
pub mod described;
pub mod installation;
pub mod observation;
pub mod outline;
pub mod place;
pub mod resolved;
pub mod saved;
pub mod unstable;
pub mod warning;
