//! Laying out finished reports. Renderers escape and truncate, and decide nothing.

pub mod document;
pub mod escape;
pub mod markdown;
pub mod screen;
pub mod svg;
pub mod terminal;

/// Indented JSON and a newline.
pub fn json(value: &impl serde::Serialize) -> String {
    escape::json(&serde_json::to_string_pretty(value).unwrap_or_default()) + "\n"
}
