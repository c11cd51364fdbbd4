//! Counts, compares and judges MCP tool lists. Nothing here does I/O.
//!
//! A list flows one way: `list`, `tokens`, `diff`, `gate`, `formats`, `report`, `render`.

pub mod clients;
pub mod diff;
pub mod error;
pub mod formats;
pub mod framing;
pub mod gate;
pub mod json;
pub mod list;
pub mod numbers;
pub mod pricing;
pub mod quality;
pub mod render;
pub mod report;
pub mod rule_docs;
pub mod rules;
pub mod secrets;
pub mod size_limits;
pub mod source_lines;
pub mod tasks;
pub mod text;
pub mod tokens;

#[cfg(test)]
mod testing;
