//! Where a removed parameter went, so that a caller knows what to send in its place.

use std::collections::HashMap;

use itertools::Itertools;

use crate::diff::Breaking;
use crate::json::Json;
use crate::list::capture::tool_name;
use crate::list::outline::{find_moves, gains_free_keys, outline_input, parents_of_fields};
use crate::list::place::Place;
use crate::text::phrases::{quoted, series};

pub const REMOVED: &str = "was removed";
const REMOVED_OR_REPLACED: &str = "was removed or replaced";
pub const RENAMED: &str = "was renamed to";
const FIELDS_NAMED: usize = 20;

/// The tools that a change added, by the names of their parameters.
pub struct NewTools<'a>(HashMap<&'a str, Vec<&'a str>>);

impl<'a> NewTools<'a> {
    pub fn new(tools: impl Iterator<Item = &'a Json>) -> Self {
        let with_parameters =
            |tool: &'a Json| parameters(tool).map(move |name| (name, tool_name(tool)));
        Self(tools.flat_map(with_parameters).into_group_map())
    }
}

fn parameters(tool: &Json) -> impl Iterator<Item = &str> {
    tool.get("inputSchema")
        .into_iter()
        .flat_map(|schema| schema.members("properties"))
        .map(|(name, _)| name)
}

/// `changes` are those of one tool.
pub fn explain_removals(
    changes: &mut [Breaking],
    before: &Json,
    after: &Json,
    new_tools: &NewTools,
) {
    let claims = changes.iter().filter_map(|change| change.claim.as_ref());
    let renamed = claims.filter(|claim| claim.starts_with(RENAMED)).count();
    let mut removals = changes
        .iter_mut()
        .filter(|change| change.claim.as_deref() == Some(REMOVED))
        .collect_vec();
    if removals.is_empty() {
        return;
    }
    let [outline, now] = [before, after].map(outline_input);
    let fields_by_parent = outline
        .iter()
        .map(|(name, field)| (field.parent.as_str(), name))
        .into_group_map();
    let heir_of = |change: &Breaking| match new_tools
        .0
        .get(Place::parse(&change.path).parameter.as_str())?[..]
    {
        [only] => Some(only),
        _ => None,
    };
    // One common name, such as `id`, says nothing.
    let inherited = removals
        .iter()
        .filter_map(|change| heir_of(change))
        .counts();
    let parents_now = parents_of_fields(&now);
    let is_let_through = |name: &str| {
        let parent = outline
            .get(name)
            .map(|field| &field.parent)
            .filter(|parent| !parent.is_empty() && !parents_now.contains(parent.as_str()));
        parent
            .and_then(|parent| now.get(parent))
            .is_some_and(|object| {
                object.types.contains("object")
                    && !object.rules.contains_key("additionalProperties")
            })
    };
    let moves = find_moves(&outline, &now);
    let new_names: HashMap<_, _> = moves
        .iter()
        .map(|(after, before)| (*before, *after))
        .collect();
    // We cannot tell every rename, and "removed" would say that nothing takes its place.
    let added = now.iter().filter(|(name, field)| {
        !outline.contains_key(*name)
            && !moves.contains_key(name.as_str())
            && outline.contains_key(&field.parent)
    });
    let added_by_parent = added.map(|(_, field)| &field.parent).counts();
    let has_new_neighbours = |name: &str| {
        let added = outline
            .get(name)
            .and_then(|field| added_by_parent.get(&field.parent));
        added.is_some_and(|added| *added > renamed)
    };
    let has_a_free_object = gains_free_keys(&outline, &now);
    for change in &mut removals {
        let parameter = Place::parse(&change.path).parameter;
        let fields = fields_by_parent
            .get(parameter.as_str())
            .into_iter()
            .flatten();
        let fields = fields
            .filter_map(|name| name.strip_prefix(&parameter)?.strip_prefix('.'))
            .filter(|name| *name != "*");
        let (moved, lost): (Vec<_>, Vec<_>) = fields.partition(|field| {
            after
                .at("/inputSchema/properties")
                .is_some_and(|all| all.get(field).is_some())
        });
        let claim = match heir_of(change).filter(|heir| inherited[heir] > 1) {
            _ if !moved.is_empty() && lost.is_empty() => {
                "was removed, and all its fields moved to the top level".to_owned()
            }
            _ if !moved.is_empty() => format!(
                "was removed, and its fields moved to the top level, except {}",
                series(lost.into_iter().map(quoted), FIELDS_NAMED)
            ),
            _ if let Some(name) = new_names.get(parameter.as_str()) => {
                format!("was moved into {}", quoted(&now[*name].parent))
            }
            Some(heir) => format!(
                "was removed, and is a parameter of the new tool {}",
                quoted(heir)
            ),
            None if is_let_through(&parameter) => {
                "is no longer listed, since its object now takes any keys".to_owned()
            }
            None if has_a_free_object || has_new_neighbours(&parameter) => {
                REMOVED_OR_REPLACED.to_owned()
            }
            None => continue,
        };
        change.message = format!("{}{claim}", change.message.trim_end_matches(REMOVED));
        change.claim = Some(claim);
    }
}
