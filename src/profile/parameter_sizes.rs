//! What each parameter of one tool costs.

use mcp_cost_core::json::schema::TOOL_SCHEMAS;
use mcp_cost_core::json::{Json, schema};
use mcp_cost_core::list::capture::description;
use mcp_cost_core::tokens::Tokenizer;

pub struct ParameterSize {
    /// A pointer within the tool.
    pub path: String,
    /// Its name and its schema, with all that lies within it.
    pub tokens: i64,
    pub description_tokens: i64,
}

/// The parameters and then the output fields. Each comes before those within it.
pub fn measure_parameters(tool: &Json, tokenizer: Tokenizer) -> Vec<ParameterSize> {
    let mut sizes = Vec::new();
    for field in TOOL_SCHEMAS {
        let nodes = tool.get(field).map(schema::walk).unwrap_or_default();
        for node in nodes
            .iter()
            .filter(|node| node.is_property() || node.is_definition())
        {
            let name = node.name.unwrap_or_default();
            sizes.push(ParameterSize {
                path: format!("/{field}{}", node.path),
                tokens: tokenizer.count(name) + tokenizer.count(&node.schema.canonical()),
                description_tokens: tokenizer.count(description(node.schema)),
            });
        }
    }
    sizes
}
