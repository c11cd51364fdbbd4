//! The changes that break callers, and those that may. Changes with one cause are told once.

use indexmap::IndexMap;
use itertools::Itertools;

use super::locations;
use crate::diff::breaking::REMOVED;
use crate::formats::changes::Breaking;
use crate::render::screen::Point;
use crate::text::phrases::{is_abridged, plural, quoted, series};

/// The fold has the others.
const CAUSES_SHOWN: usize = 4;
const RENAMES_SHOWN: usize = 2;

/// Whole tools first, then what was removed, and then the rest. Inputs go before outputs, since they break more callers.
fn by_cause(changes: &[Breaking]) -> Vec<Vec<&Breaking>> {
    let mut groups: IndexMap<_, Vec<&Breaking>> = IndexMap::new();
    for change in changes {
        let is_a_removal = change
            .claim
            .as_ref()
            .is_some_and(|claim| claim.starts_with(REMOVED));
        let rank = match change.path.as_str() {
            "" => 0,
            "/name" => 1,
            path if path.starts_with("/outputSchema") && is_a_removal => 3,
            path if path.starts_with("/outputSchema") => 5,
            _ if is_a_removal => 2,
            _ => 4,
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
    change.path.is_empty() && change.message.starts_with("removed")
}

/// Follows the server's name in a heading.
pub fn in_brief(changes: &[Breaking]) -> Option<String> {
    let mut parts = Vec::new();
    let mut others = Vec::new();
    for group in by_cause(changes) {
        match group[0] {
            first if is_a_removed_tool(first) => {
                parts.push(format!("removes {}", plural(group.len(), "tool")))
            }
            first if first.path == "/name" => {
                parts.push(format!("renames {}", plural(group.len(), "tool")))
            }
            _ => others.extend(group),
        }
    }
    let tools = plural(
        others.iter().map(|change| &change.tool).unique().count(),
        "tool",
    );
    let other = if parts.is_empty() { "" } else { "other " };
    match others.len() {
        0 => {}
        1 => parts.push(format!("has 1 {other}breaking change")),
        _ => parts.push(format!("has {other}breaking changes in {tools}")),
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
            // A doubt about an output must not push a certain break off the screen.
            let is_grave = shown > 1 || group[0].path.starts_with("/inputSchema");
            points.push(Point::new(lead, describe(group)).pinned_if(position == 0 && is_grave));
        }
        if apart < groups.len() {
            points.push(Point::new(
                lead,
                format!(
                    "{}, listed below.",
                    plural(
                        groups[apart..].iter().map(Vec::len).sum::<usize>(),
                        "more change"
                    )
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
            "{} {} {}.",
            tools(group, 5),
            if group.len() == 1 { "was" } else { "were" },
            first.message
        );
    }
    if first.path == "/name" {
        let renames = group
            .iter()
            .map(|change| format!("{} was {}", quoted(&change.tool), change.message));
        let ending = if is_abridged(group.len(), RENAMES_SHOWN) {
            " were renamed."
        } else {
            "."
        };
        return series(renames, RENAMES_SHOWN) + ending;
    }
    // Tools in which the same parameters changed are named together.
    let claim = first.claim.as_deref().unwrap_or_default();
    let mut subjects_by_tool: IndexMap<&str, Vec<&str>> = IndexMap::new();
    for change in group {
        let subject = change
            .message
            .strip_suffix(claim)
            .unwrap_or(&change.message);
        subjects_by_tool
            .entry(&change.tool)
            .or_default()
            .push(subject.trim_end());
    }
    let mut tools_by_subjects: IndexMap<Vec<&str>, Vec<String>> = IndexMap::new();
    for (tool, subjects) in subjects_by_tool {
        tools_by_subjects
            .entry(subjects)
            .or_default()
            .push(quoted(tool));
    }
    let mut places = tools_by_subjects.into_iter();
    let mut text = String::new();
    if let Some((subjects, tools)) = places.next() {
        let (each, claim) = match in_the_plural(claim) {
            _ if subjects.len() == 1 => ("", claim.to_owned()),
            Some(claim) => ("", claim),
            None => ("each of the ", claim.to_owned()),
        };
        text = format!(
            "in {}, {each}{} {claim}",
            series(tools, 3),
            together(&subjects)
        )
        .trim_end()
        .to_owned()
            + ".";
    }
    if let Some((subjects, tools)) = places.next() {
        let subjects = together(&subjects);
        let rest = match places.map(|(_, tools)| tools.len()).sum::<usize>() {
            0 => String::new(),
            count => format!(", and for others in {}", plural(count, "more tool")),
        };
        text += &format!(
            " The same goes for {subjects} in {}{rest}.",
            series(tools, 2)
        );
    }
    text
}

/// `None` if we do not know the claim's verb.
fn in_the_plural(claim: &str) -> Option<String> {
    let forms = [
        ("was ", "were "),
        ("is ", "are "),
        ("must ", "must "),
        ("may ", "may "),
        ("now accepts ", "now accept "),
        ("no longer accepts ", "no longer accept "),
    ];
    let claim = forms
        .iter()
        .find_map(|(one, many)| Some(format!("{many}{}", claim.strip_prefix(one)?)))?;
    Some(
        claim
            .replace(", and is a parameter of", ", and are parameters of")
            .replace(" its ", " their "),
    )
}

/// Joins subjects such as "parameter `a`".
fn together(subjects: &[&str]) -> String {
    let names = subjects.iter().map(|subject| {
        subject
            .find('`')
            .map_or(*subject, |start| &subject[start..])
            .to_owned()
    });
    match (subjects, subjects[0].split_once(" `")) {
        ([_, _, ..], Some((noun, _))) => format!("{noun}s {}", series(names, 4)),
        _ => subjects.iter().unique().join(" and "),
    }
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
