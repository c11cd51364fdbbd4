//! Laying out finished reports. Renderers escape and truncate, and decide nothing.

pub mod annotations;
pub mod clients;
mod cost;
pub mod cuts;
pub mod document;
pub mod escape;
pub mod explanation;
pub mod locations;
pub mod markdown;
pub mod measurement;
pub mod outputs;
pub mod page;
pub mod profile;
pub mod report;
pub mod sarif;
pub mod site;
pub mod stack;
pub mod svg;
pub mod tasks;
pub mod terminal;
pub mod tool_profile;
pub mod trend;
pub mod trial;
pub mod usage;
pub mod view;

/// Indented JSON and a newline.
pub fn json(value: &impl serde::Serialize) -> String {
    escape::json(&serde_json::to_string_pretty(value).unwrap_or_default()) + "\n"
}
