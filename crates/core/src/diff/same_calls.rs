//! Whether two schemas are sure to accept the same values, although they are written differently.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::json::schema::{DEFINITIONS, NOTES, Resolver};
use crate::json::{Json, schema};

/// With these, a keyword's meaning depends on more than the schema that has it.
const FAR_REACHING: [&str; 5] = [
    "$id",
    "$dynamicRef",
    "$recursiveRef",
    "unevaluatedProperties",
    "unevaluatedItems",
];

/// False also where that cannot be told.
pub fn accept_the_same(old: &Json, new: &Json) -> bool {
    if old == new {
        return true;
    }
    if [old, new]
        .iter()
        .any(|root| root.any(&|value| value.has_any(&FAR_REACHING)))
    {
        return false;
    }
    let resolvers = [old, new].map(Resolver::new);
    let most_pairs = 2 * (old.value_count() + new.value_count());
    let mut seen = HashSet::new();
    let mut open = vec![[old, new]];
    while let Some(pair) = open.pop() {
        // A pair that leads back to itself is the same unless some other pair differs.
        if !seen.insert(pair.map(std::ptr::from_ref)) {
            continue;
        }
        match inner_pairs(pair, &resolvers) {
            Some(inner) if seen.len() + open.len() < most_pairs => open.extend(inner),
            _ => return false,
        }
    }
    true
}

/// The pairs that must be the same for these two to be. `None` if these differ themselves.
fn inner_pairs<'a>(
    pair: [&'a Json; 2],
    resolvers: &[Resolver<'a>; 2],
) -> Option<Vec<[&'a Json; 2]>> {
    if pair.iter().any(|schema| schema.as_object().is_none()) {
        return (pair[0] == pair[1]).then(Vec::new);
    }
    let target = |side: usize| resolvers[side].resolve(pair[side].text("$ref")?);
    let [old, new] = pair.map(rules);
    match (old.keys().eq(&["$ref"]), new.keys().eq(&["$ref"])) {
        (true, _) => {
            return Some(vec![[
                target(0).filter(|inner| !is_a_reference(inner))?,
                pair[1],
            ]]);
        }
        (_, true) => {
            return Some(vec![[
                pair[0],
                target(1).filter(|inner| !is_a_reference(inner))?,
            ]]);
        }
        _ if !old.keys().eq(new.keys()) => return None,
        _ => {}
    }
    let mut inner = Vec::new();
    let mut children = pair.map(children_by_keyword);
    for (keyword, (before, after)) in old.keys().zip(old.values().zip(new.values())) {
        let [was, is] = children
            .each_mut()
            .map(|children| children.remove(keyword).unwrap_or_default());
        let as_set = |list: &Json| {
            BTreeSet::from_iter(
                list.as_array()
                    .unwrap_or(std::slice::from_ref(list))
                    .iter()
                    .map(Json::sorted),
            )
        };
        let is_the_same = match *keyword {
            "$ref" => {
                inner.push([target(0)?, target(1)?]);
                true
            }
            "required" | "enum" | "type" => as_set(before) == as_set(after),
            _ if was.is_empty() => before == after,
            _ => before.type_name() == after.type_name() && was.keys().eq(is.keys()),
        };
        if !is_the_same {
            return None;
        }
        inner.extend(was.into_values().zip(is.into_values()).map(<[_; 2]>::from));
    }
    Some(inner)
}

/// Whether the schema is only a `$ref`. A cycle of these would compare equal to any schema, so
/// callers do not follow one into another.
fn is_a_reference(schema: &Json) -> bool {
    rules(schema).keys().eq(&["$ref"])
}

fn rules(schema: &Json) -> BTreeMap<&str, &Json> {
    let is_a_rule = |&(keyword, value): &(&str, &Json)| {
        let is_a_note = NOTES.contains(&keyword) || DEFINITIONS.contains(&keyword);
        let names_none = keyword == "properties" && *value == Json::object([]);
        !(is_a_note || names_none || schema::says_nothing(keyword, value))
    };
    schema.entries().filter(is_a_rule).collect()
}

/// By their names, or else by their positions.
type Children<'a> = BTreeMap<Result<&'a str, usize>, &'a Json>;

fn children_by_keyword(schema: &Json) -> BTreeMap<&str, Children<'_>> {
    let mut all: BTreeMap<_, Children> = BTreeMap::new();
    for (keyword, name, child) in schema::children(schema) {
        let siblings = all.entry(keyword).or_default();
        siblings.insert(name.ok_or(siblings.len()), child);
    }
    all
}
