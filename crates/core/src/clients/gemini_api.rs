//! What the Gemini API refuses. One such tool fails the whole request.

use super::answers::AnswerRules;
use super::listing::ListedTool;
use super::openai_api::too_many_tools;
use super::problem::refused_by;
use super::{
    Client, ClientRule, ClientSpec, Effect, Evidence, Listing, Problem, SentTool, View, names,
};
use crate::json::schema::{Node, Resolver};
use crate::json::{Json, schema};
use crate::text::phrases::quoted;

pub const SPEC: ClientSpec = ClientSpec {
    id: "gemini-api",
    title: "Gemini's API",
    version: "2026-12-25",
    evidence: Evidence::Reported,
    view,
    text: None,
    answers: AnswerRules::UNCUT,
};

pub const NAME_PUNCTUATION: &str = "_.:-";
const LONGEST_NAME: usize = 128;
const MOST_TOOLS: usize = 512;
const ALLOWED_BESIDE_A_REFERENCE: [&str; 2] = ["description", "default"];

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let mut view = View::unchanged(listing);
    view.problems = refusals(listing, &view.tools);
    // Every report of this is about the older `parameters` field, which Gemini CLI does not use.
    for tool in &listing.tools {
        let lists_nothing = |schema: &Json| schema.items("enum").contains(&"".into());
        for node in schema::walk_where(tool.schema(), lists_nothing) {
            let within = format!("/inputSchema{}/enum", node.path);
            let message = "The `enum` holds an empty string.";
            view.problems.push(tool.problem(
                ClientRule::EmptyEnumString,
                Effect::RequestFails,
                &within,
                message,
            ));
        }
    }
    view
}

pub fn refusals(listing: &Listing, tools: &[SentTool]) -> Vec<Problem> {
    let mut problems = names::refusals(tools, NAME_PUNCTUATION, LONGEST_NAME);
    problems.extend(too_many_tools(listing, tools.len(), MOST_TOOLS));
    for SentTool {
        listed,
        name,
        schema,
        ..
    } in tools
    {
        if name.starts_with(|first: char| first.is_ascii_digit() || ".:-".contains(first)) {
            let message = "The name does not start with a letter or `_`.";
            problems.push(listed.problem(
                ClientRule::NameCharacters,
                Effect::RequestFails,
                "/name",
                message,
            ));
        }
        let resolver = Resolver::new(listed.schema());
        problems.extend(
            schema::walk_where(schema, |part| part.has_any(&["$ref"]))
                .iter()
                .filter_map(|node| unusable_reference(listed, node, &resolver)),
        );
    }
    refused_by(Client::GeminiApi, problems)
}

fn unusable_reference(tool: &ListedTool, node: &Node, resolver: &Resolver) -> Option<Problem> {
    let reference = node.schema.text("$ref")?;
    let message = if resolver.resolve(reference).is_none() {
        format!("{} points at nothing in this schema.", quoted(reference))
    } else {
        let mut keys = node.schema.as_object()?.keys().map(|key| key.as_str());
        let sibling =
            keys.find(|key| !key.starts_with('$') && !ALLOWED_BESIDE_A_REFERENCE.contains(key))?;
        format!("{} stands beside a `$ref`.", quoted(sibling))
    };
    let within = format!("/inputSchema{}/$ref", node.path);
    Some(tool.problem(
        ClientRule::UnusableReference,
        Effect::RequestFails,
        &within,
        message,
    ))
}
