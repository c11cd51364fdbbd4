//! The parts of a list that different readers are sent.

use crate::base::json::{Json, canonical_array};

/// A tool as an API request carries it; a request cannot carry one without a name.
pub fn model_tool(tool: &Json) -> Option<Json> {
    let name = tool.get("name").filter(|name| name.as_str().is_some())?;
    let no_parameters =
        || Json::object([("type", "object".into()), ("properties", Json::object([]))]);
    let text = tool
        .get("description")
        .filter(|text| text.as_str().is_some());
    Some(Json::object([
        ("name", name.clone()),
        ("description", text.cloned().unwrap_or_else(|| "".into())),
        (
            "input_schema",
            tool.given("inputSchema")
                .cloned()
                .unwrap_or_else(no_parameters),
        ),
    ]))
}

pub fn model(tools: &[Json]) -> String {
    canonical_array(tools.iter().filter_map(model_tool))
}

/// The names alone, which a client that defers definitions loads first.
pub fn names(tools: &[Json]) -> String {
    canonical_array(
        tools
            .iter()
            .filter_map(|tool| tool.get("name"))
            .filter(|name| name.as_str().is_some()),
    )
}
