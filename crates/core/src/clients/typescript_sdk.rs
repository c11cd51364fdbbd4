//! How MCP's TypeScript SDK checks a list. Gemini CLI and OpenCode 1 lose every tool if one fails.

use super::anthropic_api::wrong_root_type;
use super::listing::ListedTool;
use super::{ClientRule, Effect, Listing, Problem};
use crate::json::{Json, pointer};
use crate::text::phrases::quoted;

/// Why a client on this SDK loses the server, leaving output schemas aside.
pub fn losses(listing: &Listing, tools: &[ListedTool]) -> Vec<Problem> {
    let mut problems = losses_by_delivery(listing, tools);
    for tool in tools {
        problems.extend(tool.malformed_fields(Effect::ServerLost, |misfit| {
            !misfit.is_within("/outputSchema")
        }));
        problems.extend(wrong_root_type(tool, tool.schema(), Effect::ServerLost));
        problems.extend(boolean_properties(tool, "inputSchema"));
    }
    problems
}

/// Those that no single tool causes.
pub fn losses_by_delivery(listing: &Listing, tools: &[ListedTool]) -> Vec<Problem> {
    let mut problems = Vec::new();
    if listing.delivery.refuses_initialize {
        let message =
            "The server speaks only revision 2026-07-28 of MCP, and refuses `initialize`.";
        problems.push(Problem::new(
            ClientRule::NewestRevisionOnly,
            Effect::ServerLost,
            "/supportedVersions",
            message,
        ));
    }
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
    let mut problems = tool.malformed_fields(Effect::ServerLost, |misfit| {
        misfit.is_within("/outputSchema")
    });
    if let Some(output @ Json::Object(_)) = tool.json.get("outputSchema")
        && output.text("type") != Some("object")
    {
        let message = r#"The output schema's root does not say `"type": "object"`."#;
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
