//! Prompts and resources, which are counted apart from the tools.

use crate::formats::sizes::SideList;
use crate::text::phrases::{plural, series};

/// Prompts, resources and templates, in one sentence.
pub fn side_lists(lists: &[SideList]) -> Option<String> {
    let describe = |list: &SideList| {
        let noun = if list.kind == "resourceTemplates" {
            "resource template"
        } else {
            list.kind.trim_end_matches('s')
        };
        list.count
            .zip(list.tokens)
            .map_or(format!("{noun}s (unavailable)"), |(count, tokens)| {
                format!("{} ({})", plural(count, noun), plural(tokens, "token"))
            })
    };
    let parts: Vec<_> = lists
        .iter()
        .filter(|list| list.count != Some(0))
        .map(describe)
        .collect();
    (!parts.is_empty()).then(|| format!("Counted apart: {}.", series(parts, 3)))
}
