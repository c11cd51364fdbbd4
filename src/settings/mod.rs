//! Settings come in layers: flags and inputs, over a server's entry in the config, over its top
//! level. Each layer is a `Settings`, which `declaration.rs` declares. The layers are merged and
//! then resolved once, into `RunSettings` and `ServerSettings`, which have the defaults applied.

pub mod catalog;
pub mod config;
pub mod declaration;
pub mod environment;
pub mod flags;
mod gate_changes;
pub mod launch;
mod layering;
mod probes;
pub mod raw_value;
pub mod relocation;
mod resolve;
mod run_settings;
pub mod server;
mod server_settings;
mod stack_settings;
mod task_table;
pub mod tasks;
pub mod values;
pub mod yaml;

pub use declaration::Settings;
pub use launch::Launch;
pub use resolve::{CONFIG_FILES, Resolved, read_config};
pub use run_settings::{DEFAULT_PUBLISH_BRANCH, RunSettings};
pub use server::{BaselineSource, Server, Source};
pub use server_settings::ServerSettings;
pub use stack_settings::StackSettings;
pub use values::CommentMode;

#[cfg(test)]
mod tests;
