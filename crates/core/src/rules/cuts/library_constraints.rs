//! Constraints that a schema library adds by itself. The server still checks them when they are not listed.

use super::{Cut, ExaminedTool};
use crate::json::schema::Node;
use crate::json::{Json, pointer, schema};

/// The largest integer that JavaScript holds exactly.
const SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

pub fn patterns(tool: &ExaminedTool) -> Vec<Cut> {
    let is_generated = |node: &Node| schema::has_generated_pattern(node.schema);
    tool.removals(|schema| schema.paths_where("pattern", is_generated))
}

pub fn bounds(tool: &ExaminedTool) -> Vec<Cut> {
    tool.removals(|schema| {
        let mut paths = Vec::new();
        for node in &schema.nodes {
            for (keyword, bound) in [("minimum", -SAFE_INTEGER), ("maximum", SAFE_INTEGER)] {
                if node.schema.get(keyword) == Some(&Json::from(bound)) {
                    paths.push(schema.path(node, keyword));
                }
            }
        }
        paths
    })
}

pub fn nullable_optionals(tool: &ExaminedTool) -> Vec<Cut> {
    let Some(schema) = tool.schemas.iter().find(|schema| schema.is_input()) else {
        return Vec::new();
    };
    let mut edits = Vec::new();
    // Children come first, so that an edit moves nothing that is still to be edited.
    let mut edited = schema.root.clone();
    for parent in schema.nodes.iter().rev().filter(|node| !node.is_too_far) {
        for name in optional_parameters(parent) {
            let path = pointer::child(&format!("{}/properties", parent.path), name);
            if let Some(parameter) = edited.at_mut(&path)
                && let Some(plain) = without_null(parameter)
            {
                *parameter = plain.clone();
                edits.push((format!("/inputSchema{path}"), Some(plain)));
            }
        }
    }
    Vec::from_iter(Cut::from_edits("/inputSchema".to_owned(), edits))
}

fn optional_parameters<'a>(parent: &Node<'a>) -> Vec<&'a str> {
    let required = parent.schema.items("required").iter();
    let required: std::collections::HashSet<_> = required.filter_map(Json::as_str).collect();
    let names = parent.schema.members("properties").map(|(name, _)| name);
    names.filter(|name| !required.contains(name)).collect()
}

/// `None` unless null is the default. Otherwise it may mean something, such as "clear this field".
fn without_null(parameter: &Json) -> Option<Json> {
    let mut rest = parameter.clone();
    if rest.take("default")? != Json::Null {
        return None;
    }
    let null = Json::object([("type", "null".into())]);
    let mut branches = parameter.items("anyOf").to_vec();
    branches.retain(|branch| *branch != null);
    match &branches[..] {
        [] => Some(rest),
        [only] => {
            rest.take("anyOf");
            let mut merged = only.as_object()?.clone();
            merged.extend(rest.as_object()?.clone());
            Some(merged.into())
        }
        _ => {
            *rest.at_mut("/anyOf")? = Json::Array(branches);
            Some(rest)
        }
    }
}
