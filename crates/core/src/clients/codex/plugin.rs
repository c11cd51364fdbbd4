//! Codex's limits on a server that is installed as an Agent Plugin. It gives no warning of any.

use super::definition;
use crate::clients::{ClientRule, Effect, Listing, Problem, SentTool};
use crate::json::Json;
use crate::list::installation::Plugin;
use crate::text::phrases::{plural, thousands};

/// For the instructions, and for each description.
const MOST_TEXT_BYTES: usize = 1000;
const MOST_TOOL_BYTES: usize = 8000;
/// For the tools of all plugins together.
const MOST_BYTES: usize = 64_000;

pub fn cut_text(text: &str) -> &str {
    &text[..text.floor_char_boundary(MOST_TEXT_BYTES)]
}

pub fn apply_limits(
    listing: &Listing,
    plugin: &Plugin,
    tools: &mut Vec<SentTool>,
    problems: &mut Vec<Problem>,
) {
    if let Some((message, lost)) = describe_cut("the instructions", listing.instructions.trim()) {
        let problem = Problem::new(
            ClientRule::PluginLimit,
            Effect::TextLost,
            "/instructions",
            message,
        );
        problems.push(problem.with_extent(lost));
    }
    for tool in tools.iter_mut() {
        problems.extend(cut_description(tool, plugin));
        problems.extend(drop_large_parameters(tool));
    }
    tools.sort_by(|one, other| one.listed.name().cmp(other.listed.name()));
    let sizes: Vec<_> = tools.iter().map(|tool| measure(listing, tool)).collect();
    let needed = plugin.bytes_before
        + sizes
            .iter()
            .filter(|size| **size <= MOST_TOOL_BYTES)
            .sum::<usize>();
    let mut sizes = sizes.into_iter();
    let mut taken = plugin.bytes_before;
    tools.retain(|tool| {
        let size = sizes.next().unwrap_or_default();
        let message = if size > MOST_TOOL_BYTES {
            format!("In a plugin, a tool may have 8,000 bytes with the server's instructions, and this one has {}.", thousands(size as i64))
        } else if taken + size > MOST_BYTES {
            format!("The tools of all plugins may have 64,000 bytes together, and these have {}. The instructions count once for each tool.", thousands(needed as i64))
        } else {
            taken += size;
            return true;
        };
        problems.push(tool.listed.problem(ClientRule::PluginLimit, Effect::ToolDropped, "", message));
        false
    });
}

/// How much of the limit for all plugins the tools that are sent use up.
pub fn bytes_taken(listing: &Listing) -> usize {
    let tools = super::view(listing).tools;
    tools.iter().map(|tool| measure(listing, tool)).sum()
}

/// The message, and how many bytes are lost.
fn describe_cut(what: &str, text: &str) -> Option<(String, usize)> {
    let lost = text.len() - cut_text(text).len();
    let message = format!(
        "In a plugin, Codex keeps the first 1,000 bytes of {what}, and drops the last {}.",
        plural(lost, "byte")
    );
    (lost > 0).then_some((message, lost))
}

/// Codex names the plugin at the end, and cuts after that.
fn cut_description(tool: &mut SentTool, plugin: &Plugin) -> Option<Problem> {
    let own = tool.listed.description().trim();
    let separator = match own.chars().last() {
        None => "",
        Some('.' | '?' | '!') => " ",
        Some(_) => ". ",
    };
    let whole = format!(
        "{own}{separator}This tool is part of plugin `{}`.",
        plugin.name
    );
    tool.description = cut_text(&whole).to_owned();
    let (message, lost) = describe_cut("a description", own)?;
    let problem = tool.listed.problem(
        ClientRule::PluginLimit,
        Effect::TextLost,
        "/description",
        message,
    );
    Some(problem.with_extent(lost))
}

fn drop_large_parameters(tool: &mut SentTool) -> Option<Problem> {
    let mut function = definition(tool);
    function.take("type");
    let size = function.as_written().len();
    if size <= MOST_TOOL_BYTES {
        return None;
    }
    tool.schema = Json::object([
        ("type", "object".into()),
        ("properties", Json::object([])),
        ("additionalProperties", Json::Bool(true)),
    ]);
    let message = format!(
        "In a plugin, a tool of over 8,000 bytes is sent without its parameters, and this one has {}.",
        thousands(size as i64)
    );
    let problem = tool.listed.problem(
        ClientRule::PluginLimit,
        Effect::TextLost,
        "/inputSchema",
        message,
    );
    Some(problem.with_extent(size))
}

/// Each tool is measured as a namespace of its own, so the instructions count for every one.
fn measure(listing: &Listing, tool: &SentTool) -> usize {
    let namespace = Json::object([
        ("type", "namespace".into()),
        ("name", super::namespace(listing).as_str().into()),
        ("description", super::instructions(listing).into()),
        ("tools", Json::Array(vec![definition(tool)])),
    ]);
    namespace.as_written().len()
}
