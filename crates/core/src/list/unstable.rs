//! Values whose items come in another order on each launch, as those of a Python set do.

use std::collections::HashMap;

use itertools::Itertools;

use super::capture::{Capture, tool_name};
use crate::json::{Json, pointer};

/// A tool's name, and a pointer within that tool.
pub type Place = (String, String);

/// Whether both are lists, or texts with commas, that differ only in the order of their items.
pub fn are_reordered(one: &Json, other: &Json) -> bool {
    let items = |value: &Json| match value {
        Json::Array(items) => Some(items.iter().map(Json::sorted).sorted().collect_vec()),
        Json::String(text) if text.as_str().contains(',') => {
            let words = text
                .as_str()
                .split(|character: char| !character.is_alphanumeric());
            Some(words.map(str::to_owned).sorted().collect_vec())
        }
        _ => None,
    };
    one != other && items(one).is_some_and(|own| Some(own) == items(other))
}

/// The places at which two launches gave the same items in another order.
pub fn find_places(one: &Capture, other: &Capture) -> Vec<Place> {
    let others: HashMap<_, _> = other
        .tools()
        .iter()
        .map(|tool| (tool_name(tool), tool))
        .collect();
    let mut places = Vec::new();
    for tool in one.tools() {
        let mut open = Vec::from_iter(
            others
                .get(tool_name(tool))
                .map(|other| (String::new(), tool, *other)),
        );
        while let Some((path, one, other)) = open.pop() {
            if are_reordered(one, other) {
                places.push((tool_name(tool).to_owned(), path));
            } else if one != other {
                let members = one
                    .entries()
                    .filter_map(|(key, value)| Some((key.to_owned(), value, other.get(key)?)));
                let items = one
                    .as_array()
                    .into_iter()
                    .flatten()
                    .zip(other.as_array().into_iter().flatten());
                let items = items
                    .enumerate()
                    .map(|(index, (one, other))| (index.to_string(), one, other));
                open.extend(
                    members
                        .chain(items)
                        .map(|(key, one, other)| (pointer::child(&path, &key), one, other)),
                );
            }
        }
    }
    places
}

/// The earlier list with today's order at those places. `None` if that changes nothing.
pub fn in_todays_order(earlier: &Capture, today: &Capture, places: &[Place]) -> Option<Capture> {
    let by_tool = places
        .iter()
        .map(|(tool, path)| (tool.as_str(), path))
        .into_group_map();
    let todays: HashMap<_, _> = today
        .tools()
        .iter()
        .map(|tool| (tool_name(tool), tool))
        .collect();
    let mut tools = earlier.tools().to_vec();
    for (tool, before) in tools.iter_mut().zip(earlier.tools()) {
        let name = tool_name(before);
        for path in by_tool.get(name).into_iter().flatten() {
            if let Some(now) = todays.get(name).and_then(|now| now.at(path))
                && let Some(value) = tool.at_mut(path)
                && are_reordered(value, now)
            {
                *value = now.clone();
            }
        }
    }
    let instructions = earlier.instructions().map(str::to_owned);
    (tools != earlier.tools()).then(|| Capture::new(tools, instructions).ok())?
}
