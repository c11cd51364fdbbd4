//! How MCP's Rust SDK reads a list. Codex loses every tool if one does not fit. Copilot CLI only parses the JSON.

use super::listing::ListedTool;
use super::{ClientRule, Effect, Listing, Problem};
use crate::json::{Json, pointer};

pub fn losses(listing: &Listing) -> Vec<Problem> {
    listing.tools.iter().flat_map(unreadable_parts).collect()
}

fn unreadable_parts(tool: &ListedTool) -> Vec<Problem> {
    let mut problems = tool.malformed_fields(Effect::ServerLost, |misfit| {
        let is_unread = ["/inputSchema/", "/outputSchema/", "/execution"]
            .iter()
            .any(|field| misfit.is_within(field));
        !misfit.is_null && !is_unread
    });
    if tool.schema().as_object().is_none() {
        let message = "The tool has no input schema of type `object`.";
        problems.push(tool.problem(
            ClientRule::RootType,
            Effect::ServerLost,
            "/inputSchema",
            message,
        ));
    }
    problems.extend(broken_text(tool));
    problems
}

/// A lone surrogate is no JSON to a parser that is written in Rust.
pub fn broken_text(tool: &ListedTool) -> Option<Problem> {
    let is_broken =
        |value: &Json| matches!(value, Json::String(text) if text.has_a_lone_surrogate());
    let (field, _) = tool
        .json
        .entries()
        .find(|(_, value)| value.any(&is_broken))?;
    let message = "A text holds half of a character, as is left when an emoji is cut in two.";
    Some(tool.problem(
        ClientRule::BrokenText,
        Effect::ServerLost,
        &pointer::child("", field),
        message,
    ))
}

/// The value with the keys of each object in the order of their bytes.
pub fn sorted(value: &Json) -> Json {
    match value {
        Json::Array(items) => Json::Array(items.iter().map(sorted).collect()),
        Json::Object(_) => {
            let mut members: Vec<_> = value
                .entries()
                .map(|(key, member)| (key, sorted(member)))
                .collect();
            members.sort_by_key(|(key, _)| *key);
            Json::object(members)
        }
        _ => value.clone(),
    }
}
