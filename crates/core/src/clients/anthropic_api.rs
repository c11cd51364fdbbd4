//! What Anthropic's API refuses. One such tool fails the whole request.

use super::answers::AnswerRules;
use super::listing::ListedTool;
use super::problem::refused_by;
use super::{
    Client, ClientRule, ClientSpec, Effect, Evidence, Listing, Problem, SentTool, View, names,
};
use crate::json::schema::UNIONS;
use crate::json::{Json, pointer};
use crate::text::phrases::quoted;

pub const SPEC: ClientSpec = ClientSpec {
    id: "anthropic-api",
    title: "Anthropic's API",
    version: "2026-12-25",
    evidence: Evidence::Reported,
    view,
    text: None,
    answers: AnswerRules::UNCUT,
};

pub const NAME_PUNCTUATION: &str = "_-";
pub const LONGEST_NAME: usize = 128;
const LONGEST_KEY: usize = 64;

fn view<'a>(listing: &'a Listing<'a>) -> View<'a> {
    let mut view = View::unchanged(listing);
    view.problems = refusals(&view.tools);
    view
}

pub fn refusals(tools: &[SentTool]) -> Vec<Problem> {
    let mut problems = names::refusals(tools, NAME_PUNCTUATION, LONGEST_NAME);
    for tool in tools {
        problems.extend(wrong_root_type(
            tool.listed,
            &tool.schema,
            Effect::RequestFails,
        ));
        problems.extend(keyword_at_root(
            tool.listed,
            &tool.schema,
            &UNIONS,
            Effect::RequestFails,
        ));
        problems.extend(wrong_keys(tool.listed, &tool.schema, Effect::RequestFails));
        if let Some(flaw) = tool.listed.flaw_left_in(&tool.schema) {
            problems.push(flaw.problem(tool.listed, Effect::RequestFails));
        }
    }
    refused_by(Client::AnthropicApi, problems)
}

pub fn wrong_root_type(tool: &ListedTool, schema: &Json, effect: Effect) -> Option<Problem> {
    let message = "The tool has no input schema of type `object`.";
    (schema.text("type") != Some("object"))
        .then(|| tool.problem(ClientRule::RootType, effect, "/inputSchema", message))
}

/// The first of `keywords` that stands at the schema's root.
pub fn keyword_at_root(
    tool: &ListedTool,
    schema: &Json,
    keywords: &[&str],
    effect: Effect,
) -> Option<Problem> {
    let keyword = keywords
        .iter()
        .find(|keyword| schema.get(keyword).is_some())?;
    let message = format!("The input schema has `{keyword}` at its root.");
    Some(tool.problem(
        ClientRule::RootUnion,
        effect,
        &format!("/inputSchema/{keyword}"),
        message,
    ))
}

/// Only top-level parameters are held to this.
pub fn is_valid_key(key: &str) -> bool {
    (1..=LONGEST_KEY).contains(&key.len())
        && key
            .chars()
            .all(|character| names::is_allowed(character, "_.-"))
}

pub fn wrong_key(tool: &ListedTool, key: &str, parent: &str, effect: Effect) -> Problem {
    let message = format!("{} is not allowed as the name of a parameter.", quoted(key));
    tool.problem(
        ClientRule::PropertyKey,
        effect,
        &pointer::child(parent, key),
        message,
    )
}

pub fn wrong_keys(tool: &ListedTool, schema: &Json, effect: Effect) -> Vec<Problem> {
    let wrong = schema
        .members("properties")
        .filter(|(key, _)| !is_valid_key(key));
    wrong
        .map(|(key, _)| wrong_key(tool, key, "/inputSchema/properties", effect))
        .collect()
}
