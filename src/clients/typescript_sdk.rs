//! How MCP's TypeScript SDK checks a list. Gemini CLI and OpenCode lose every tool if one fails.

use super::anthropic_api::wrong_root_type;
use super::listing::ListedTool;
use super::{ClientRule, Effect, Listing, Problem};
use crate::base::json::{Json, pointer};
use crate::base::words::quoted;

/// A field of a tool, and the JSON type that MCP gives it.
const FIELDS: [(&str, &str); 16] = [
    ("/name", "string"),
    ("/title", "string"),
    ("/description", "string"),
    ("/icons", "array"),
    ("/_meta", "object"),
    ("/execution", "object"),
    ("/inputSchema/properties", "object"),
    ("/inputSchema/required", "array"),
    ("/outputSchema", "object"),
    ("/outputSchema/required", "array"),
    ("/annotations", "object"),
    ("/annotations/title", "string"),
    ("/annotations/readOnlyHint", "boolean"),
    ("/annotations/destructiveHint", "boolean"),
    ("/annotations/idempotentHint", "boolean"),
    ("/annotations/openWorldHint", "boolean"),
];

/// Each field that has the wrong type. `is_checked` tells which of them the client looks at.
pub fn malformed_fields(
    tool: &ListedTool,
    effect: Effect,
    is_checked: impl Fn(&str, &Json) -> bool,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    if tool.json.get("name").is_none() {
        problems.push(tool.problem(
            ClientRule::MalformedTool,
            effect,
            "/name",
            "The tool has no name.",
        ));
    }
    for (path, expected) in FIELDS {
        if let Some(value) = tool.json.at(path)
            && value.type_name() != expected
            && is_checked(path, value)
        {
            let message = format!(
                "{} stands where MCP needs a value of type `{expected}`.",
                quoted(&value.canonical())
            );
            problems.push(tool.problem(ClientRule::MalformedTool, effect, path, message));
        }
    }
    problems
}

/// Why a client on this SDK loses the server, leaving output schemas aside.
pub fn losses(listing: &Listing, tools: &[ListedTool]) -> Vec<Problem> {
    let mut problems = Vec::new();
    if listing.delivery.lacks_tools_capability && !tools.is_empty() {
        problems.push(no_tools_capability());
    }
    if listing.delivery.ends_with_null_cursor && tools.len() == listing.tools.len() {
        let message = "The last page of the list has `nextCursor: null`.";
        problems.push(Problem::new(
            ClientRule::NullCursor,
            Effect::ServerLost,
            "/nextCursor",
            message,
        ));
    }
    for tool in tools {
        problems.extend(malformed_fields(tool, Effect::ServerLost, |path, _| {
            !path.starts_with("/outputSchema")
        }));
        problems.extend(wrong_root_type(tool, tool.schema(), Effect::ServerLost));
        problems.extend(boolean_properties(tool, "inputSchema"));
    }
    problems
}

pub fn no_tools_capability() -> Problem {
    let message = "The server lists tools without declaring the `tools` capability.";
    Problem::new(
        ClientRule::NoToolsCapability,
        Effect::ServerLost,
        "/capabilities",
        message,
    )
}

pub fn losses_by_output_schema(tool: &ListedTool) -> Vec<Problem> {
    let mut problems = malformed_fields(tool, Effect::ServerLost, |path, _| {
        path.starts_with("/outputSchema")
    });
    if let Some(output @ Json::Object(_)) = tool.json.get("outputSchema")
        && output.text("type") != Some("object")
    {
        let message = "The output schema is not of type `object`.";
        problems.push(tool.problem(
            ClientRule::OutputRootType,
            Effect::ServerLost,
            "/outputSchema",
            message,
        ));
    }
    problems.extend(boolean_properties(tool, "outputSchema"));
    problems
}

fn boolean_properties(tool: &ListedTool, field: &str) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (name, property) in tool
        .json
        .get(field)
        .into_iter()
        .flat_map(|schema| schema.members("properties"))
    {
        if property.depth() == 0 {
            let within = pointer::child(&format!("/{field}/properties"), name);
            let message = format!(
                "The property's schema is {}, and not an object.",
                quoted(&property.canonical())
            );
            problems.push(tool.problem(
                ClientRule::BooleanProperty,
                Effect::ServerLost,
                &within,
                message,
            ));
        }
    }
    problems
}
