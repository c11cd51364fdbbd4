//! The sizes that are counted apart from the tools: prompts, resources and the results of calls.

use crate::formats::sizes::{ProbeSize, SideList};
use crate::render::document::{Block, table};
use crate::text::phrases::{plural, quoted, series, thousands};

pub fn moved_answers(probes: &[ProbeSize]) -> Vec<String> {
    let sentence = |probe: &ProbeSize| {
        let before = probe.moved_from()?;
        let verb = if probe.tokens > before {
            "grew"
        } else {
            "shrank"
        };
        let sizes = format!(
            "from {} to {}",
            thousands(before),
            plural(probe.tokens, "token")
        );
        let remark = binary_content(probe).map(|remark| format!(" ({remark})"));
        Some(format!(
            "The answer to {} {verb} {sizes}{}.",
            quoted(&probe.name),
            remark.unwrap_or_default()
        ))
    };
    probes.iter().filter_map(sentence).collect()
}

fn binary_content(probe: &ProbeSize) -> Option<String> {
    let images = probe
        .image_tokens
        .filter(|tokens| *tokens > 0)
        .map(|tokens| format!("{} of them are an estimate for images", thousands(tokens)));
    let others = probe.uncounted_blocks.map(|blocks| {
        format!(
            "uncounted: {} of other binary content",
            plural(blocks, "block")
        )
    });
    images
        .into_iter()
        .chain(others)
        .reduce(|one, other| format!("{one}; {other}"))
}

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

pub fn probe_sizes(probes: &[ProbeSize]) -> Option<Block> {
    let row = |probe: &ProbeSize| {
        let before = probe
            .baseline_tokens
            .filter(|before| *before != probe.tokens);
        let before = before.map(|before| format!("{} → ", thousands(before)));
        [
            quoted(&probe.name),
            before.unwrap_or_default() + &thousands(probe.tokens),
            thousands(probe.bytes),
            binary_content(probe).unwrap_or_default(),
        ]
    };
    table(
        ["Answer to", ">Tokens", ">Bytes", ""],
        probes.iter().map(row),
    )
}
