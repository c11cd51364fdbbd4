//! The hashes that identify a list and its tools.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::json::Json;
use crate::list::capture::{Capture, tool_name};

pub fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}

/// Of the list with its keys sorted and its tools by name.
pub fn sorted(tools: &[Json]) -> String {
    let named = tools.iter().map(|tool| (tool_name(tool), tool.sorted()));
    let texts = named.sorted().map(|(_, text)| text).join(",");
    sha256(&format!("[{texts}]"))
}

/// The same as mcpspan's `definitionHash`, so that a change can be matched with production
/// analytics.
pub fn fingerprint(tool: &Json) -> String {
    let present = |key| Some((key, tool.get(key)?.clone()));
    let keys = ["name", "title", "description", "inputSchema"];
    let definition = Json::object(keys.into_iter().filter_map(present));
    sha256(&definition.sorted())[..16].to_owned()
}

/// Names a stored capture by its tools and instructions.
pub fn capture_id(capture: &Capture) -> String {
    sha256(&capture.stored())[..24].to_owned()
}
