//! Makes a list fit for a provider's counting API, which refuses it whole for one bad tool.

use std::collections::BTreeSet;

use super::{Client, ClientRule, Listing, anthropic_api, claude_code, names};
use crate::json::Json;
use crate::list::capture::tool_name;

#[derive(Default)]
pub struct Acceptable {
    pub tools: Vec<Json>,
    /// The names of the tools that were changed to fit, and of those that could not be.
    pub rewritten: Vec<String>,
    pub left_out: Vec<String>,
}

impl Acceptable {
    pub fn new(api: Client, tools: &[Json]) -> Self {
        let refused_at_first = refused(api, tools);
        let mut mended = tools.to_vec();
        for &index in &refused_at_first {
            mend(api, &mut mended[index]);
        }
        let still_refused = refused(api, &mended);
        let mut acceptable = Self::default();
        for (index, tool) in mended.into_iter().enumerate() {
            let name = tool_name(&tools[index]).to_owned();
            if still_refused.contains(&index) {
                acceptable.left_out.push(name);
                continue;
            }
            if refused_at_first.contains(&index) {
                acceptable.rewritten.push(name);
            }
            acceptable.tools.push(tool);
        }
        acceptable
    }
}

/// The positions of the tools that the API refuses.
fn refused(api: Client, tools: &[Json]) -> BTreeSet<usize> {
    let listing = Listing::from_tools("", tools);
    let mut problems = api.view(&listing).problems;
    // Gemini refuses an empty enum string only in its older `parameters` field, which we do not
    // use.
    problems.retain(|problem| problem.rule != ClientRule::EmptyEnumString);
    problems
        .iter()
        .filter_map(|problem| problem.tool_index)
        .collect()
}

/// Sanitizes the name and flattens a root union, as a client would.
fn mend(api: Client, tool: &mut Json) {
    if let Some(name) = tool.at_mut("/name")
        && let Some(text) = name.as_str()
    {
        let mut plain = names::replace_disallowed_characters(text, anthropic_api::NAME_PUNCTUATION);
        if api == Client::GeminiApi && !plain.starts_with(|first: char| first.is_ascii_alphabetic())
        {
            plain.insert(0, '_');
        }
        plain.truncate(anthropic_api::LONGEST_NAME);
        *name = plain.as_str().into();
    }
    if api == Client::AnthropicApi
        && let Some(schema) = tool.at_mut("/inputSchema")
        && let Some(flattened) = claude_code::flatten(schema)
    {
        *schema = flattened.schema;
    }
}
