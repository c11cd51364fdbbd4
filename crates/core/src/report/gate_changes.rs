//! What a change does to the gate itself.

use itertools::Itertools;

use crate::formats::violations::LimitChange;
use crate::render::document::{Block, led};
use crate::text::phrases::{plural, quoted, shorten};

const MOST_SHOWN: usize = 10;
const LONGEST_VALUE: usize = 300;

/// The changes by which something may pass that failed before.
pub fn looser<'a>(changes: impl IntoIterator<Item = &'a LimitChange>) -> Option<Block> {
    let looser = changes.into_iter().filter(|change| change.is_looser);
    let mut sentences: Vec<_> = looser.map(sentence).unique().collect();
    if sentences.len() > MOST_SHOWN {
        let rest = sentences.split_off(MOST_SHOWN).len();
        sentences.push(format!(
            "The JSON report has {}.",
            plural(rest, "further change")
        ));
    }
    (!sentences.is_empty()).then(|| led("This change edits the gate.", sentences.join(" ")))
}

pub fn stricter(changes: &[LimitChange]) -> impl Iterator<Item = String> {
    let stricter = changes.iter().filter(|change| !change.is_looser);
    stricter.map(|change| format!("The setting {}", sentence(change)))
}

fn sentence(change: &LimitChange) -> String {
    let name = quoted(&shorten(&change.rule, LONGEST_VALUE));
    let is_too_long = |value: &Option<String>| {
        value
            .as_ref()
            .is_some_and(|text| text.len() > LONGEST_VALUE)
    };
    match (change.before.as_deref(), change.after.as_deref()) {
        _ if is_too_long(&change.before) || is_too_long(&change.after) => {
            format!("{name} changed.")
        }
        (Some(""), Some("")) => format!("{name} changed."),
        (Some(before), Some(after)) => format!("{name} changed from {before} to {after}."),
        (None, Some(after)) => format!("{name} is now {after}."),
        (Some("") | None, None) => format!("{name} was removed."),
        (Some(before), None) => format!("{name} was removed; it was {before}."),
    }
}
