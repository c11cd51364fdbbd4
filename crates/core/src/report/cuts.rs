//! What to cut, one sentence for each kind.

use indexmap::{IndexMap, IndexSet};

use super::causes::place;
use super::locations;
use crate::clients::Basis;
use crate::formats::advice::{Saving, Suggestion};
use crate::list::capture::within_tool;
use crate::render::document::{Block, table};
use crate::rules::sdks::Sdk;
use crate::secrets::Verbatim;
use crate::text::phrases::{plural, quoted, series, thousands};

pub fn by_kind(savings: &[Saving], suggestions: &[Suggestion]) -> Vec<String> {
    let sentence = |saving: &Saving| {
        let risk = if saving.safe { "safe" } else { "your call" };
        let largest = suggestions.iter().find(|cut| cut.kind == saving.kind);
        let places = match (largest, saving.tools.len()) {
            (Some(cut), 1) => location(cut),
            (Some(cut), tools) => format!("{}, such as {}", plural(tools, "tool"), location(cut)),
            (None, tools) => plural(tools, "tool"),
        };
        let mut text = format!(
            "{} by {} ({risk}), in {places}. {}{}",
            plural(saving.saved_tokens, "token"),
            quoted(&saving.kind),
            saving.advice,
            other_views(saving)
        );
        text.extend(
            saving
                .evidence
                .iter()
                .map(|evidence| format!(" {evidence}")),
        );
        if let Some((first, others)) =
            warnings(suggestions, &[saving.kind.to_string()]).split_first()
        {
            text += &format!(" {first}");
            if !others.is_empty() {
                text += &format!(
                    " It also removes {}.",
                    plural(others.len(), "other such passage")
                );
            }
        }
        text
    };
    savings.iter().map(sentence).collect()
}

/// A warning for each sentence that steers a model, and that cuts of these kinds would remove.
pub fn warnings(suggestions: &[Suggestion], kinds: &[String]) -> Vec<String> {
    let mut tools_by_sentence: IndexMap<_, IndexSet<_>> = IndexMap::new();
    for cut in suggestions
        .iter()
        .filter(|cut| kinds.iter().any(|kind| *kind == *cut.kind))
    {
        for removed in &cut.warnings {
            tools_by_sentence
                .entry((&cut.kind, removed))
                .or_default()
                .insert(quoted(&cut.tool));
        }
    }
    let warning = |((kind, removed), tools): ((&Verbatim, _), IndexSet<_>)| {
        format!(
            "From {}, {} removes {removed}.",
            series(tools, 2),
            quoted(kind)
        )
    };
    tools_by_sentence.into_iter().map(warning).collect()
}

/// Says how to get the snippet, if it makes any of these cuts. Where the SDK is not known, the
/// cuts tell which one wrote the list.
pub fn hint_about_sdks(savings: &[Saving], sdk: Option<Sdk>) -> Option<String> {
    let made_for = |sdk: Sdk| {
        savings
            .iter()
            .filter(move |saving| sdk.trimmed_cuts().contains(&&*saving.kind))
    };
    let by_its_traces = || {
        [Sdk::Python, Sdk::TypeScript]
            .into_iter()
            .find(|sdk| savings.iter().any(|saving| sdk.leaves(&saving.kind)))
    };
    let sdk = sdk.or_else(by_its_traces)?;
    let kinds: Vec<_> = made_for(sdk).map(|saving| quoted(&saving.kind)).collect();
    (!kinds.is_empty()).then(|| {
        format!(
            "`mcp-cost explain trim --sdk {}` prints code that cuts {}.",
            sdk.id(),
            series(kinds, usize::MAX)
        )
    })
}

/// A row for each cut.
pub fn each(suggestions: &[Suggestion]) -> Option<Block> {
    let row = |cut: &Suggestion| {
        let opening = cut
            .text
            .as_deref()
            .map(|text| format!(": {}", quoted(text)));
        [
            location(cut) + &opening.unwrap_or_default(),
            quoted(&cut.kind),
            thousands(cut.saved_tokens),
        ]
    };
    table(["Where", "Cut", ">Saves"], suggestions.iter().map(row))
}

fn location(cut: &Suggestion) -> String {
    format!(
        "{}, {}{}",
        quoted(&cut.tool),
        place(within_tool(&cut.path)),
        locations::at(cut.source.as_ref())
    )
}

/// Only the figures that tell something else than the one before them.
fn other_views(saving: &Saving) -> String {
    let differs = |one: i64, other: i64| one.abs_diff(other) > 5 + other.unsigned_abs() / 10;
    let Some(&in_model_view) = saving.other_views.get(&Basis::Model) else {
        return String::new();
    };
    if saving.other_views.values().all(|saved| *saved <= 0) {
        return " It shrinks only the badge's number, and not what a model is sent.".to_owned();
    }
    let mut figures = Vec::from_iter(
        differs(in_model_view, saving.saved_tokens)
            .then(|| format!("{} of what a model is sent", thousands(in_model_view))),
    );
    for (basis, &saved) in &saving.other_views {
        if let Some(client) = basis.client().filter(|_| differs(saved, in_model_view)) {
            figures.push(format!("{} in {}", thousands(saved.max(0)), client.title()));
        }
    }
    if figures.is_empty() {
        String::new()
    } else {
        format!(" It saves {}.", series(figures, usize::MAX))
    }
}
