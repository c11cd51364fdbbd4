//! The changes that break callers, and those that may. Changes with one cause are told once.

use indexmap::IndexMap;
use itertools::Itertools;

use super::locations;
use crate::formats::changes::Breaking;
use crate::list::place::Place;
use crate::render::screen::Point;
use crate::text::phrases::{plural, quoted, series};

/// The fold has the others.
const CAUSES_SHOWN: usize = 4;

/// Whole tools first, and then the changes to inputs, which break more callers than those to outputs.
fn by_cause(changes: &[Breaking]) -> Vec<Vec<&Breaking>> {
    let mut groups: IndexMap<_, Vec<&Breaking>> = IndexMap::new();
    for change in changes {
        let rank = match change.path.as_str() {
            "" => 0,
            "/name" => 1,
            path if path.starts_with("/outputSchema") => 3,
            _ => 2,
        };
        let cause = if rank == 1 {
            ""
        } else {
            change.claim.as_ref().unwrap_or(&change.message)
        };
        groups.entry((rank, cause)).or_default().push(change);
    }
    groups.sort_by_key(|(rank, _), _| *rank);
    groups.into_values().collect()
}

fn is_a_removed_tool(change: &Breaking) -> bool {
    change.path.is_empty() && change.message == "removed"
}

/// Follows the server's name in a heading.
pub fn in_brief(changes: &[Breaking]) -> Option<String> {
    let mut parts = Vec::new();
    let mut others = 0;
    for group in by_cause(changes) {
        match group[0] {
            first if is_a_removed_tool(first) => {
                parts.push(format!("removes {}", plural(group.len(), "tool")))
            }
            first if first.path == "/name" => {
                parts.push(format!("renames {}", plural(group.len(), "tool")))
            }
            _ => others += 1,
        }
    }
    if others > 0 {
        let noun = if parts.is_empty() {
            "breaking change"
        } else {
            "other breaking change"
        };
        parts.push(format!("has {}", plural(others, noun)));
    }
    (!parts.is_empty()).then(|| series(parts, usize::MAX))
}

pub fn points(breaking: &[Breaking], may_break: &[Breaking]) -> Vec<Point> {
    let mut points = Vec::new();
    for (lead, changes, shown) in [
        ("Breaking:", breaking, CAUSES_SHOWN),
        ("May break callers:", may_break, 1),
    ] {
        let groups = by_cause(changes);
        let apart = if groups.len() > shown + 1 {
            shown
        } else {
            groups.len()
        };
        for (position, group) in groups[..apart].iter().enumerate() {
            points.push(Point::new(lead, describe(group)).pinned_if(position == 0 && shown > 1));
        }
        if apart < groups.len() {
            points.push(Point::new(
                lead,
                format!(
                    "{}, listed below.",
                    plural(groups.len() - apart, "more change")
                ),
            ));
        }
    }
    points
}

fn describe(group: &[&Breaking]) -> String {
    let first = group[0];
    let tools = |changes: &[&Breaking], most| {
        series(
            changes.iter().map(|change| quoted(&change.tool)).unique(),
            most,
        )
    };
    if is_a_removed_tool(first) {
        return format!(
            "{} {} removed.",
            tools(group, 5),
            if group.len() == 1 { "was" } else { "were" }
        );
    }
    if first.path == "/name" {
        let renames = group
            .iter()
            .map(|change| format!("{} was {}", quoted(&change.tool), change.message));
        return series(renames, 2) + ".";
    }
    let (alike, others): (Vec<_>, Vec<_>) = group
        .iter()
        .copied()
        .partition(|change| change.message == first.message);
    let mut text = format!("in {}, {}.", tools(&alike, 3), first.message);
    if !others.is_empty() {
        let parameter = |change: &&Breaking| quoted(&Place::parse(&change.path).parameter);
        text += &format!(
            " The same goes for {} in {}.",
            series(others.iter().map(parameter).unique(), 3),
            tools(&others, 3)
        );
    }
    text
}

/// One line for each change, with the call that proves it.
pub fn each(changes: &[Breaking]) -> Vec<String> {
    let line = |change: &Breaking| {
        let example = change.example.as_ref().map(|example| {
            format!(
                " The schema now refuses this call: {}",
                quoted(&example.to_string())
            )
        });
        let place = locations::at(change.source.as_ref());
        format!(
            "{}{place}: {}.{}",
            quoted(&change.tool),
            change.message,
            example.unwrap_or_default()
        )
    };
    changes.iter().map(line).collect()
}
