//! Settings come in layers: flags and inputs, over a server's entry in the config, over its top
//! level. The layers are merged and then resolved once, into `RunSettings` and `ServerSettings`.

pub mod client_configs;
pub mod config;
pub mod environment;
pub mod flags;
mod key;
mod launch;
mod layer;
mod resolve;
pub mod roster;
mod run_settings;
pub mod schema;
mod server;
mod server_settings;
mod stack_settings;
pub mod table;
pub mod value;
pub mod written_budgets;
mod yaml;

pub use key::Key;
pub use launch::Launch;
pub use layer::Layer;
pub use resolve::{CONFIG_FILES, Resolved};
pub use run_settings::{CommentMode, RunSettings};
pub use server::{BaselineSource, Server, Source};
pub use server_settings::ServerSettings;
pub use stack_settings::StackSettings;

#[cfg(test)]
mod tests;
