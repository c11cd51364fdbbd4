//! What OpenAI's Chat Completions API refuses. One such tool fails the whole request.

use super::answers::AnswerRules;
use super::anthropic_api::{keyword_at_root, wrong_root_type};
use super::listing::ListedTool;
use super::{ClientRule, ClientSpec, Effect, Evidence, Listing, Problem, View, names};
use crate::json::schema::Node;
use crate::json::{Json, schema};
use crate::text::phrases::thousands;

pub const SPEC: ClientSpec = ClientSpec {
    id: "openai-api",
    title: "OpenAI's API",
    version: "2026-12-25",
    evidence: Evidence::Reported,
    view,
    text: None,
    answers: AnswerRules::UNCUT,
};

const LONGEST_NAME: usize = 64;
const MOST_TOOLS: usize = 128;
const REFUSED_AT_ROOT: [&str; 5] = ["anyOf", "oneOf", "allOf", "enum", "not"];

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let mut view = View::unchanged(listing);
    view.problems = names::refusals(&view.tools, "_-", LONGEST_NAME);
    view.problems
        .extend(too_many_tools(listing, view.tools.len(), MOST_TOOLS));
    view.problems
        .extend(listing.tools.iter().flat_map(schema_refusals));
    view
}

fn schema_refusals(tool: &ListedTool) -> Vec<Problem> {
    let refusal = |rule, within: &str, message: &str| {
        tool.problem(rule, Effect::RequestFails, within, message)
    };
    let root = tool.schema();
    let wrong_root = wrong_root_type(tool, root, Effect::RequestFails)
        .or_else(|| keyword_at_root(tool, root, &REFUSED_AT_ROOT, Effect::RequestFails));
    let mut problems = Vec::from_iter(wrong_root);
    if problems.is_empty() && root.get("properties").is_none() {
        problems.push(refusal(
            ClientRule::RootWithoutProperties,
            "/inputSchema",
            "The input schema has no `properties`.",
        ));
    }
    for node in schema::walk_where(root, |part| part.has_any(&["pattern"]) || lacks_items(part)) {
        if lacks_items(node.schema) {
            problems.push(array_without_items(tool, &node));
        }
        if node.schema.text("pattern").is_some_and(has_property_escape) {
            let within = format!("/inputSchema{}/pattern", node.path);
            problems.push(refusal(
                ClientRule::PatternEscape,
                &within,
                "The pattern uses a Unicode property, as in `\\p{L}`.",
            ));
        }
    }
    problems
}

pub fn lacks_items(schema: &Json) -> bool {
    schema.get("items").is_none() && schema::types(schema).contains(&"array")
}

fn has_property_escape(pattern: &str) -> bool {
    // Two backslashes are one plain backslash, which escapes nothing.
    pattern
        .split("\\\\")
        .any(|part| part.contains("\\p{") || part.contains("\\P{"))
}

pub fn array_without_items(tool: &ListedTool, node: &Node) -> Problem {
    let within = format!("/inputSchema{}", node.path);
    tool.problem(
        ClientRule::ArrayWithoutItems,
        Effect::RequestFails,
        &within,
        "The array has no `items`.",
    )
}

/// `own` is how many of this server's tools are sent.
pub fn too_many_tools(listing: &Listing, own: usize, limit: usize) -> Option<Problem> {
    let count = listing.installation.tools_before + own;
    let excess = count
        .checked_sub(limit)
        .filter(|excess| *excess > 0 && own > 0)?;
    let opening = if count == own {
        "The server has"
    } else {
        "With the servers before it, there are"
    };
    let message = format!(
        "{opening} {} tools, and a request may have {limit}.",
        thousands(count as i64)
    );
    Some(
        Problem::new(
            ClientRule::TooManyTools,
            Effect::RequestFails,
            "/tools",
            message,
        )
        .with_extent(excess),
    )
}
