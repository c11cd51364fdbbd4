//! The schema that Codex builds from a tool's own. It keeps few keywords, and guesses missing types.

use std::collections::HashSet;

use crate::json::schema::{DEFINITIONS, TYPES, UNIONS};
use crate::json::{Json, Object, pointer, schema};

/// The keywords that are kept, in the order in which they are sent.
const KEPT: [&str; 15] = [
    "$ref",
    "type",
    "description",
    "encrypted",
    "enum",
    "items",
    "minItems",
    "properties",
    "required",
    "additionalProperties",
    "anyOf",
    "oneOf",
    "allOf",
    "$defs",
    "definitions",
];
/// A schema without a type gets the first one for which it has any of these keywords.
const GUESSES: [(&str, &[&str]); 4] = [
    (
        "object",
        &["properties", "required", "additionalProperties"],
    ),
    ("array", &["items", "prefixItems"]),
    ("string", &["enum", "const", "format"]),
    (
        "number",
        &[
            "minimum",
            "maximum",
            "exclusiveMinimum",
            "exclusiveMaximum",
            "multipleOf",
        ],
    ),
];

pub struct Rewritten {
    pub schema: Json,
    /// The paths of the described schemas that became `{}`.
    pub lost_descriptions: Vec<String>,
}

/// The path of a value that Codex cannot read, for which it drops the tool.
type Unreadable = String;

pub fn rewrite(root: &Json) -> Result<Rewritten, Unreadable> {
    let mut members = root.as_object().cloned().unwrap_or_default();
    if root.given("properties").is_none() {
        members.insert("properties".into(), Json::object([]));
    }
    drop_unused_definitions(root, &mut members);
    let mut lost_descriptions = Vec::new();
    let schema = rewrite_node(&members.into(), "", &mut lost_descriptions)?;
    Ok(Rewritten {
        schema,
        lost_descriptions,
    })
}

/// The table and the name of the definition that a `$ref` leads into.
pub fn definition_of(reference: &str) -> Option<(String, String)> {
    let target = pointer::from_reference(reference)?;
    let mut keys = pointer::keys(&target);
    let table = keys
        .next()
        .filter(|table| DEFINITIONS.contains(&table.as_str()))?;
    Some((table, keys.next()?))
}

fn drop_unused_definitions(root: &Json, members: &mut Object) {
    if DEFINITIONS.iter().all(|table| root.get(table).is_none()) {
        return;
    }
    let mut used = HashSet::new();
    let mut open = vec![root];
    while let Some(part) = open.pop() {
        for node in schema::walk(part) {
            let is_kept = node
                .route
                .iter()
                .all(|keyword| KEPT.contains(keyword) && !DEFINITIONS.contains(keyword));
            if is_kept
                && let Some(definition) = node.schema.text("$ref").and_then(definition_of)
                && !used.contains(&definition)
            {
                open.extend(
                    root.get(&definition.0)
                        .and_then(|table| table.get(&definition.1)),
                );
                used.insert(definition);
            }
        }
    }
    for table in DEFINITIONS {
        let kept = root
            .members(table)
            .filter(|(name, _)| used.contains(&(table.to_owned(), (*name).to_owned())));
        let kept: Vec<_> = kept
            .map(|(name, definition)| (name, definition.clone()))
            .collect();
        if kept.is_empty() {
            members.shift_remove(table);
        } else {
            members.insert(table.into(), Json::object(kept));
        }
    }
}

fn rewrite_node(
    node: &Json,
    path: &str,
    lost_descriptions: &mut Vec<String>,
) -> Result<Json, Unreadable> {
    match node {
        Json::Object(_) => {}
        Json::Bool(_) => return Ok(string_schema()),
        _ => return Err(path.to_owned()),
    }
    let mut types = schema::types(node);
    types.retain(|name| TYPES.contains(name));
    let needs_a_type =
        node.get("$ref").is_none() && UNIONS.iter().all(|keyword| node.get(keyword).is_none());
    if types.is_empty() && needs_a_type {
        let has_any = |hints: &[&str]| hints.iter().any(|hint| node.get(hint).is_some());
        let Some((guess, _)) = GUESSES.into_iter().find(|(_, hints)| has_any(hints)) else {
            if node
                .text("description")
                .is_some_and(|text| !text.trim().is_empty())
            {
                lost_descriptions.push(path.to_owned());
            }
            return Ok(Json::object([]));
        };
        types.push(guess);
    }

    let mut members = Vec::new();
    for keyword in KEPT {
        let value = match (keyword, node.given(keyword), node.get("const")) {
            ("type", ..) => match types[..] {
                [] => continue,
                [only] => only.into(),
                _ => Json::Array(types.iter().copied().map(Json::from).collect()),
            },
            ("enum", _, Some(only)) => Json::Array(vec![only.clone()]),
            ("items", None, _) if types.contains(&"array") => string_schema(),
            ("properties", None, _) if types.contains(&"object") => Json::object([]),
            ("$defs" | "definitions", Some(table), _) if table.as_object().is_none() => continue,
            (_, Some(value), _) => rewrite_value(
                keyword,
                value,
                &format!("{path}/{keyword}"),
                lost_descriptions,
            )?,
            (_, None, _) => continue,
        };
        members.push((keyword, value));
    }
    Ok(Json::object(members))
}

fn rewrite_value(
    keyword: &str,
    value: &Json,
    path: &str,
    lost_descriptions: &mut Vec<String>,
) -> Result<Json, Unreadable> {
    match (keyword, value) {
        ("$ref" | "description", Json::String(_))
        | ("enum", Json::Array(_))
        | ("encrypted", Json::Bool(false))
        | ("additionalProperties", Json::Bool(_)) => Ok(value.clone()),
        ("minItems", Json::Number(..)) if value.as_written().parse::<u64>().is_ok() => {
            Ok(value.clone())
        }
        ("required", Json::Array(names)) if names.iter().all(|name| name.as_str().is_some()) => {
            Ok(value.clone())
        }
        ("items" | "additionalProperties", _) => rewrite_node(value, path, lost_descriptions),
        ("anyOf" | "oneOf" | "allOf", Json::Array(branches)) => {
            let mut rewritten = Vec::new();
            for (index, branch) in branches.iter().enumerate() {
                rewritten.push(rewrite_node(
                    branch,
                    &format!("{path}/{index}"),
                    lost_descriptions,
                )?);
            }
            Ok(Json::Array(rewritten))
        }
        ("properties" | "$defs" | "definitions", Json::Object(named)) => {
            let mut rewritten = Object::default();
            for (name, node) in named.iter() {
                let path =
                    pointer::short_child(path, name.as_str()).unwrap_or_else(|| path.to_owned());
                rewritten.insert(name.clone(), rewrite_node(node, &path, lost_descriptions)?);
            }
            rewritten.sort_by(|one, _, other, _| one.as_str().cmp(other.as_str()));
            Ok(rewritten.into())
        }
        _ => Err(path.to_owned()),
    }
}

fn string_schema() -> Json {
    Json::object([("type", "string".into())])
}
