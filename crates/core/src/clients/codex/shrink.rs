//! How Codex shrinks a large schema. It takes one step after another until the schema fits.

use super::schema::definition_of;
use crate::json::schema::{DEFINITIONS, Node, UNIONS};
use crate::json::{Json, schema};
use crate::text::phrases::series;

const MOST_BYTES: usize = 5000;
/// The root is at depth 0.
const DEEPEST_STRUCTURE: usize = 2;
const STRUCTURE: [&str; 7] = [
    "properties",
    "additionalProperties",
    "items",
    "anyOf",
    "oneOf",
    "allOf",
    "$ref",
];

type ShrinkStep = fn(&mut Json);

/// Each step, and what it takes away.
const STEPS: [(ShrinkStep, &str); 4] = [
    (remove_descriptions, "every parameter's description"),
    (remove_definitions, "its definitions"),
    (empty_deep_structures, "its deeply nested parts"),
    (empty_unions, "its unions"),
];

/// Says what the schema lost, if it lost anything.
pub fn fit(schema: &mut Json) -> Option<String> {
    let mut lost = Vec::new();
    let mut bytes = schema.as_written().len();
    for (step, what) in STEPS {
        if bytes <= MOST_BYTES {
            break;
        }
        step(schema);
        let remaining = schema.as_written().len();
        if remaining < bytes {
            lost.push(what.to_owned());
        }
        bytes = remaining;
    }
    (!lost.is_empty()).then(|| series(lost, STEPS.len()))
}

fn paths_of(root: &Json, keywords: &[&str], is_chosen: impl Fn(&Node) -> bool) -> Vec<String> {
    let nodes = schema::walk_where(root, |schema| schema.has_any(keywords));
    nodes
        .into_iter()
        .filter(is_chosen)
        .map(|node| node.path)
        .collect()
}

/// Of the schemas that have any of the keywords, the chosen ones become `{}`.
fn empty(root: &mut Json, keywords: &[&str], is_chosen: impl Fn(&Node) -> bool) {
    for path in paths_of(root, keywords, is_chosen) {
        // A schema is gone already if one around it was emptied.
        if let Some(node) = root.at_mut(&path) {
            *node = Json::object([]);
        }
    }
}

fn remove_descriptions(root: &mut Json) {
    for path in paths_of(root, &["description"], |_| true) {
        root.remove_at(&format!("{path}/description"));
    }
}

fn remove_definitions(root: &mut Json) {
    for table in DEFINITIONS {
        root.take(table);
    }
    empty(root, &["$ref"], |node| {
        node.schema.text("$ref").and_then(definition_of).is_some()
    });
}

fn empty_deep_structures(root: &mut Json) {
    empty(root, &STRUCTURE, |node| {
        node.route.len() > DEEPEST_STRUCTURE
    });
}

fn empty_unions(root: &mut Json) {
    empty(root, &UNIONS, |_| true);
}
