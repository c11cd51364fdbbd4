//! Laying out finished reports. Renderers escape and truncate, and decide nothing.

pub mod clients;
pub mod cost;
pub mod cuts;
pub mod document;
pub mod escape;
pub mod locations;
pub mod markdown;
pub mod measurement;
pub mod page;
pub mod profile_advice;
pub mod report;
pub mod svg;
pub mod tasks;
pub mod terminal;

/// Indented JSON and a newline.
pub fn json(value: &impl serde::Serialize) -> String {
    escape::json(&serde_json::to_string_pretty(value).unwrap_or_default()) + "\n"
}
