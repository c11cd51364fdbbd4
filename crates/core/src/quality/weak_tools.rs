//! The tools that pull a list's hygiene score down most.

use super::hygiene;
use crate::list::capture::{Capture, tool_name};
use crate::tokens::inline;

const MOST_NAMED: usize = 5;

#[derive(Clone, Debug)]
pub struct WeakTool {
    pub name: String,
    /// What would raise its score, as the start of a sentence.
    pub advice: Vec<&'static str>,
}

/// Each tool is scored as if it were the whole list. The weakest comes first.
pub fn find_weak_tools(capture: &Capture) -> Vec<WeakTool> {
    let inlined =
        inline::list(capture.tools()).map(|tools| tools.into_iter().flatten().collect::<Vec<_>>());
    let mut scored = Vec::new();
    for tool in inlined.as_deref().unwrap_or(capture.tools()) {
        let Some(alone) = hygiene::score_inlined(std::slice::from_ref(tool)) else {
            continue;
        };
        let low = alone.dimensions.iter().filter(|(_, score)| **score < 100.0);
        let advice: Vec<_> = low.map(|(dimension, _)| advice_on(dimension)).collect();
        if !advice.is_empty() {
            let name = tool_name(tool).to_owned();
            scored.push((alone.score, WeakTool { name, advice }));
        }
    }
    scored.sort_by(|(one, _), (other, _)| one.total_cmp(other));
    scored.truncate(MOST_NAMED);
    scored.into_iter().map(|(_, tool)| tool).collect()
}

fn advice_on(dimension: &str) -> &'static str {
    match dimension {
        "description_adequacy" => "describe it in 20 to 1,000 characters",
        "when_to_use_signal" => "say when to use it, as in \"Use this when\"",
        "parameter_descriptions" => "describe every parameter",
        "enum_documentation" => "explain the values of its enums",
        _ => "name it in whole words, without digits",
    }
}
