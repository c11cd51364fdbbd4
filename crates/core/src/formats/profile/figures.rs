//! The sizes and scores in a profile, which depend on nothing but the list.

use super::{Hygiene, PartTotals, Retrievability, ToolParts, Views};
use crate::json::{Json, Object, canonical_array};
use crate::list::capture::{Capture, description, tool_name};
use crate::quality::{hygiene, retrieval};
use crate::tokens::{Tokenizer, hashes, inline, views};

pub(super) struct Figures {
    pub views: Views,
    pub instruction_tokens: Option<i64>,
    pub tools: Vec<ToolParts>,
    pub not_inlined: Vec<String>,
    pub hygiene: Option<Hygiene>,
    pub retrievability: Option<Retrievability>,
}

impl Figures {
    pub fn measure(capture: &Capture, tokenizer: Tokenizer) -> Self {
        let tools = capture.tools();
        let inlined = inline::list(tools);
        let is_inlined = inlined.is_some();
        let inlined = inlined.unwrap_or_else(|| vec![None; tools.len()]);
        let parts: Vec<_> = tools
            .iter()
            .zip(&inlined)
            .map(|(tool, inlined)| parts(tool, inlined.as_ref(), tokenizer))
            .collect();
        let not_inlined = parts
            .iter()
            .filter(|tool| is_inlined && tool.inlined_tokens.is_none());
        let inlined: Vec<_> = inlined.into_iter().flatten().collect();
        let scored = if is_inlined { &inlined } else { tools };
        let instruction_tokens = capture.instructions().map(|text| tokenizer.count(text));
        Self {
            views: Views {
                wire: tokenizer.count(capture.canonical()),
                model: tokenizer.count(&views::model(tools)),
                inlined: is_inlined.then(|| tokenizer.count(&canonical_array(&inlined))),
                session_start: tokenizer.count(&views::names(tools))
                    + instruction_tokens.unwrap_or(0),
            },
            instruction_tokens,
            not_inlined: not_inlined.map(|tool| tool.name.clone()).collect(),
            tools: parts,
            hygiene: hygiene::score_inlined(scored).as_ref().map(Into::into),
            retrievability: retrieval::score_inlined(scored).as_ref().map(Into::into),
        }
    }
}

impl PartTotals {
    pub(super) fn sum(tools: &[ToolParts]) -> Self {
        let sum = |part: fn(&ToolParts) -> i64| tools.iter().map(part).sum();
        Self {
            name_tokens: sum(|tool| tool.name_tokens),
            description_tokens: sum(|tool| tool.description_tokens),
            input_schema_tokens: sum(|tool| tool.input_schema_tokens),
            output_schema_tokens: sum(|tool| tool.output_schema_tokens),
            other_tokens: sum(|tool| tool.other_tokens),
        }
    }
}

fn parts(tool: &Json, inlined: Option<&Json>, tokenizer: Tokenizer) -> ToolParts {
    const COUNTED_APART: [&str; 4] = ["name", "description", "inputSchema", "outputSchema"];
    let size = |value: &Json| tokenizer.count(&value.canonical());
    let others = tool
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !COUNTED_APART.contains(&key.as_str()));
    let others: Object = others
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect();
    ToolParts {
        name: tool_name(tool).to_owned(),
        fingerprint: hashes::fingerprint(tool).into(),
        source: None,
        tokens: size(tool),
        inlined_tokens: inlined.map(size),
        name_tokens: tokenizer.count(tool.text("name").unwrap_or_default()),
        description_tokens: tokenizer.count(description(tool)),
        input_schema_tokens: tool.given("inputSchema").map_or(0, size),
        output_schema_tokens: tool.given("outputSchema").map_or(0, size),
        other_tokens: if others.is_empty() {
            0
        } else {
            size(&others.into())
        },
    }
}
