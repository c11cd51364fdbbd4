//! The sizes of the answers that probes got, and what could be cut from them.

use itertools::Itertools;

use crate::formats::sizes::{AnswerSaving, ProbeSize};
use crate::formats::violations::Violation;
use crate::gate::Rule;
use crate::render::document::{Block, list, table};
use crate::rules::answer_cuts::rule_named;
use crate::text::phrases::{plural, quoted, series, thousands};

/// A sentence or two for each answer that moved, or that is over its limit and could be cut.
pub fn news(probes: &[ProbeSize], violations: &[Violation]) -> Vec<String> {
    let sentences = |probe: &ProbeSize| {
        let name = quoted(&probe.name);
        let is_over = violations.iter().any(|over| {
            matches!(over.rule, Rule::Probes | Rule::AnswerGrowth)
                && over.subject.as_ref() == Some(&probe.name)
        });
        let cuts = series(savings(probe).iter().take(2).map(with_its_size), 2);
        let Some(before) = probe.moved_from() else {
            return (is_over && !cuts.is_empty())
                .then(|| format!("To shrink the answer to {name}, cut {cuts}."));
        };
        let verb = if probe.tokens > before {
            "grew"
        } else {
            "shrank"
        };
        let mut text = format!(
            "The answer to {name} {verb} from {} to {}",
            thousands(before),
            plural(probe.tokens, "token")
        );
        text.extend(binary_content(probe).map(|remark| format!(" ({remark})")));
        text += ".";
        if (is_over || probe.tokens > before) && !cuts.is_empty() {
            text += &format!(" To shrink it, cut {cuts}.");
        }
        Some(text)
    };
    probes.iter().filter_map(sentences).collect()
}

fn savings(probe: &ProbeSize) -> &[AnswerSaving] {
    probe.savings.as_deref().unwrap_or_default()
}

fn with_its_size(saving: &AnswerSaving) -> String {
    let risk = if saving.safe { "safe" } else { "your call" };
    format!(
        "{} (-{}, {risk})",
        quoted(&saving.kind),
        thousands(saving.saved_tokens)
    )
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

/// A table of the sizes, and then each kind of cut with how to make it.
pub fn sizes_and_cuts(probes: &[ProbeSize]) -> Vec<Block> {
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
    let each = probes
        .iter()
        .flat_map(|probe| savings(probe).iter().map(move |saving| (probe, saving)));
    let each = each
        .sorted_by_key(|(_, saving)| -saving.saved_tokens)
        .collect_vec();
    let advice = |kind: &AnswerSaving| {
        let of_kind = each.iter().filter(|(_, saving)| saving.kind == kind.kind);
        let places = of_kind.map(|(probe, saving)| {
            format!(
                "{} in {}",
                plural(saving.saved_tokens, "token"),
                quoted(&probe.name)
            )
        });
        let risk = if kind.safe { "safe" } else { "your call" };
        let fix = rule_named(&kind.kind).map_or("", |rule| rule.about.fix);
        format!(
            "{} ({risk}) saves {}. {fix}",
            quoted(&kind.kind),
            series(places, 3)
        )
    };
    let kinds = each
        .iter()
        .map(|(_, saving)| *saving)
        .unique_by(|saving| &saving.kind);
    let sizes = table(
        ["Answer to", ">Tokens", ">Bytes", ""],
        probes.iter().map(row),
    );
    sizes.into_iter().chain(list(kinds.map(advice))).collect()
}
