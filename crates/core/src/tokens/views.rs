//! The parts of a list that different readers are sent.

use crate::json::{Json, canonical_array};

/// A tool as an API request carries it; a request cannot carry one without a name.
pub fn model_tool(tool: &Json) -> Option<Json> {
    let name = tool.get("name").filter(|name| name.as_str().is_some())?;
    let text = tool
        .get("description")
        .filter(|text| text.as_str().is_some());
    let schema = tool.given("inputSchema").cloned();
    Some(Json::object([
        ("name", name.clone()),
        ("description", text.cloned().unwrap_or_else(|| "".into())),
        ("input_schema", schema.unwrap_or_else(no_parameters)),
    ]))
}

/// The input schema of a tool that takes nothing.
pub fn no_parameters() -> Json {
    Json::object([("type", "object".into()), ("properties", Json::object([]))])
}

pub fn model(tools: &[Json]) -> String {
    canonical_array(tools.iter().filter_map(model_tool))
}

/// The names alone, which a client that defers definitions loads first.
pub fn names(tools: &[Json]) -> String {
    let names = tools.iter().filter_map(|tool| tool.get("name"));
    canonical_array(names.filter(|name| name.as_str().is_some()))
}
