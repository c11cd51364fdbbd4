//! Parts that know nothing of MCP: JSON, framing, size limits, secrets, wording and similarity.

pub mod error;
pub mod framing;
pub mod json;
pub mod numbers;
pub mod secrets;
pub mod similarity;
pub mod size_limits;
pub mod text;
pub mod words;
