//! Descriptions that are gone, or that now stand on another tool.

use std::collections::HashSet;

use super::Caution;
use super::pairing::Pairing;
use crate::json::{Json, schema};
use crate::list::capture::{description, tool_name};

pub fn cautions(old: &[Json], new: &[Json], pairing: &Pairing) -> Vec<Caution> {
    let earlier_texts: HashSet<_> = pairing
        .changed
        .iter()
        .map(|(from, _)| description(&old[*from]))
        .collect();
    let mut undescribed = Vec::new();
    let mut swapped = Vec::new();
    let mut parameters = Vec::new();
    for &(from, to) in &pairing.changed {
        let name = tool_name(&new[to]).to_owned();
        let (before, after) = (description(&old[from]), description(&new[to]));
        if after.trim().is_empty() && !before.trim().is_empty() {
            undescribed.push(name.clone());
        } else if after != before && !after.trim().is_empty() && earlier_texts.contains(after) {
            swapped.push(name.clone());
        }
        for parameter in undescribed_parameters(&old[from], &new[to]) {
            parameters.push((name.clone(), parameter.to_owned()));
        }
    }
    let mut cautions = Vec::new();
    if !undescribed.is_empty() {
        cautions.push(Caution::ToolsUndescribed(undescribed));
    }
    if !swapped.is_empty() {
        cautions.push(Caution::DescriptionsSwapped(swapped));
    }
    if !parameters.is_empty() {
        cautions.push(Caution::ParametersUndescribed(parameters));
    }
    cautions
}

/// The names of the parameters that are still there, and no longer have a description.
fn undescribed_parameters<'a>(old: &Json, new: &'a Json) -> Vec<&'a str> {
    if old.get("inputSchema") == new.get("inputSchema") {
        return Vec::new();
    }
    let described = parameters(old)
        .into_iter()
        .filter(|parameter| parameter.is_described);
    let were_described: HashSet<_> = described.map(|parameter| parameter.path).collect();
    parameters(new)
        .into_iter()
        .filter(|parameter| !parameter.is_described && were_described.contains(&parameter.path))
        .map(|parameter| parameter.name)
        .collect()
}

struct Parameter<'a> {
    path: String,
    name: &'a str,
    is_described: bool,
}

fn parameters(tool: &Json) -> Vec<Parameter<'_>> {
    let Some(root) = tool.get("inputSchema") else {
        return Vec::new();
    };
    let resolver = schema::Resolver::new(root);
    // A generator may move the text into a branch of a union, or behind a reference.
    let is_described = |parameter: &Json| {
        let branches = ["anyOf", "oneOf", "allOf"].map(|keyword| parameter.items(keyword));
        let mut places = branches.into_iter().flatten().chain([parameter]);
        places.any(|place| {
            let target = place
                .text("$ref")
                .and_then(|reference| resolver.resolve(reference));
            target
                .into_iter()
                .chain([place])
                .any(|schema| !description(schema).trim().is_empty())
        })
    };
    let nodes = schema::walk(root)
        .into_iter()
        .filter(schema::Node::is_property);
    nodes
        .map(|node| Parameter {
            name: node.name.unwrap_or_default(),
            is_described: is_described(node.schema),
            path: node.path,
        })
        .collect()
}
