//! How much of a server a request carries, and what models charge for it.

pub mod loading;
pub mod prices;
