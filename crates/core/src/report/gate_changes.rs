//! What a change does to the gate itself.

use itertools::Itertools;

use crate::formats::violations::LimitChange;
use crate::render::screen::Point;
use crate::text::phrases::{quoted, shorten};

const LONGEST_VALUE: usize = 300;

/// First the changes by which something may pass that failed before, and then the stricter ones.
pub fn points(changes: &[LimitChange]) -> Vec<Point> {
    let mut points = Vec::new();
    for (lead, is_looser) in [
        ("This change edits the gate.", true),
        ("Stricter settings:", false),
    ] {
        let chosen = changes
            .iter()
            .filter(|change| change.is_looser == is_looser);
        let text = chosen.map(sentence).unique().join(" ");
        points.extend((!text.is_empty()).then(|| Point::new(lead, text).pinned_if(is_looser)));
    }
    points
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
