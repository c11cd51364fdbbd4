//! The one walker over JSON Schema. It visits schema positions only, so a property named `type`
//! and an object under `default` are data.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::{Json, Text, pointer};
use crate::size_limits::POINTER_BYTES;

/// The members of a tool that hold a schema.
pub const TOOL_SCHEMAS: [&str; 2] = ["inputSchema", "outputSchema"];
pub const TYPES: [&str; 7] = [
    "string", "number", "integer", "boolean", "array", "object", "null",
];
pub const UNIONS: [&str; 3] = ["anyOf", "oneOf", "allOf"];
pub const DEFINITIONS: [&str; 2] = ["$defs", "definitions"];

/// Keywords whose value maps names to schemas.
const NAMED: [&str; 6] = [
    "properties",
    "patternProperties",
    "dependentSchemas",
    "dependencies",
    "$defs",
    "definitions",
];
/// Keywords whose value is a schema, or a list of them.
const UNNAMED: [&str; 16] = [
    "items",
    "prefixItems",
    "additionalItems",
    "unevaluatedItems",
    "contains",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "contentSchema",
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
];

const NEWER_THAN_DRAFT_7: [&str; 7] = [
    "prefixItems",
    "dependentRequired",
    "dependentSchemas",
    "minContains",
    "maxContains",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// Keywords that only describe.
pub const NOTES: [&str; 6] = [
    "description",
    "title",
    "default",
    "examples",
    "$comment",
    "$schema",
];

/// A schema that is an object, and how it was reached.
pub struct Node<'a> {
    pub schema: &'a Json,
    /// From the root schema.
    pub path: String,
    /// The keywords passed on the way from the root.
    pub route: Vec<&'a str>,
    /// Its name as a property or a definition.
    pub name: Option<&'a str>,
    /// Its pointer is past the limit, so the schemas within it are left out.
    pub is_too_far: bool,
}

impl Node<'_> {
    pub fn is_property(&self) -> bool {
        self.route.last() == Some(&"properties")
    }

    /// A property that is reached through `properties` alone.
    pub fn is_plain_parameter(&self) -> bool {
        self.is_property() && self.route.iter().all(|keyword| *keyword == "properties")
    }

    pub fn is_definition(&self) -> bool {
        self.route
            .last()
            .is_some_and(|keyword| DEFINITIONS.contains(keyword))
    }
}

/// `root` and every schema within it, parents first.
pub fn walk(root: &Json) -> Vec<Node<'_>> {
    let mut nodes = Vec::new();
    visit(
        Node {
            schema: root,
            path: String::new(),
            route: Vec::new(),
            name: None,
            is_too_far: false,
        },
        &mut nodes,
    );
    nodes
}

/// The nodes of `walk` that pass the test. Most schemas have none, so that is checked first,
/// without building any paths.
pub fn walk_where(root: &Json, test: impl Fn(&Json) -> bool) -> Vec<Node<'_>> {
    if !has_a_part(root, &test) {
        return Vec::new();
    }
    let mut nodes = walk(root);
    nodes.retain(|node| test(node.schema));
    nodes
}

fn has_a_part(schema: &Json, test: &impl Fn(&Json) -> bool) -> bool {
    test(schema) || children(schema).any(|(.., child)| has_a_part(child, test))
}

fn visit<'a>(node: Node<'a>, nodes: &mut Vec<Node<'a>>) {
    let Some(members) = node.schema.as_object() else {
        return;
    };
    if node.is_too_far {
        return nodes.push(node);
    }
    let mut children = Vec::new();
    for (keyword, value) in members {
        let keyword = keyword.as_str();
        let path = || pointer::child(&node.path, keyword);
        let mut add = |schema, path: String, name| {
            children.push(Node {
                schema,
                is_too_far: path.len() > POINTER_BYTES,
                path,
                route: [&node.route[..], &[keyword]].concat(),
                name,
            });
        };
        if NAMED.contains(&keyword) {
            let path = path();
            for (name, schema) in value.entries() {
                add(schema, pointer::child(&path, name), Some(name));
            }
        } else if UNNAMED.contains(&keyword) {
            match value.as_array() {
                Some(list) => {
                    let path = path();
                    for (index, item) in list.iter().enumerate() {
                        add(item, pointer::child(&path, &index.to_string()), None);
                    }
                }
                None => add(value, path(), None),
            }
        }
    }
    nodes.push(node);
    for child in children {
        visit(child, nodes);
    }
}

/// The schemas right within this one, each with its keyword, and its name if it has one.
pub fn children(schema: &Json) -> impl Iterator<Item = (&str, Option<&str>, &Json)> {
    schema
        .as_object()
        .into_iter()
        .flatten()
        .flat_map(|(keyword, value)| {
            let keyword = keyword.as_str();
            let named = value
                .as_object()
                .filter(|_| NAMED.contains(&keyword))
                .into_iter()
                .flatten();
            let unnamed = match value.as_array() {
                _ if !UNNAMED.contains(&keyword) => &[],
                Some(list) => list,
                None => std::slice::from_ref(value),
            };
            let named = named.map(move |(name, child)| (keyword, Some(name.as_str()), child));
            named.chain(unnamed.iter().map(move |child| (keyword, None, child)))
        })
}

/// A copy without the keywords that only describe.
pub fn without_notes(schema: &Json) -> Json {
    without_keywords(schema, &|_, keyword| NOTES.contains(&keyword))
}

/// Makes two versions of a schema comparable. If only one is draft-07, it loses the keywords that
/// draft-07 ignores, since those take effect only in the other.
pub fn in_one_dialect(pair: [&Json; 2]) -> [Cow<'_, Json>; 2] {
    let is_ignored_by_draft_7 = |schema: &Json, keyword: &str| {
        let is_a_rule = !NOTES.contains(&keyword) && !DEFINITIONS.contains(&keyword);
        let is_beside_a_reference = schema.text("$ref").is_some() && keyword != "$ref";
        (is_a_rule && is_beside_a_reference) || NEWER_THAN_DRAFT_7.contains(&keyword)
    };
    let is_old = |root: &Json| root.text("$schema").is_some_and(is_draft_7);
    pair.map(|root| {
        if is_old(root) && !pair.into_iter().all(is_old) {
            Cow::Owned(without_keywords(root, &is_ignored_by_draft_7))
        } else {
            Cow::Borrowed(root)
        }
    })
}

/// `is_left_out` is given a schema and one of its keywords.
fn without_keywords(schema: &Json, is_left_out: &dyn Fn(&Json, &str) -> bool) -> Json {
    let within = |child| without_keywords(child, is_left_out);
    let Some(members) = schema.as_object() else {
        return schema.clone();
    };
    let rules = members
        .iter()
        .filter(|(keyword, _)| !is_left_out(schema, keyword.as_str()));
    Json::object(rules.map(|(keyword, value)| {
        let keyword = keyword.as_str();
        let value = match value {
            Json::Object(named) if NAMED.contains(&keyword) => Json::object(
                named
                    .iter()
                    .map(|(name, child)| (name.as_str(), within(child))),
            ),
            Json::Array(list) if UNNAMED.contains(&keyword) => {
                Json::Array(list.iter().map(within).collect())
            }
            _ if UNNAMED.contains(&keyword) => within(value),
            _ => value.clone(),
        };
        (keyword, value)
    }))
}

/// Finds what a `$ref` points at within one schema: a pointer's target, or the schema with that
/// `$anchor`.
pub struct Resolver<'a> {
    root: &'a Json,
    anchors: OnceCell<HashMap<&'a str, &'a Json>>,
}

impl<'a> Resolver<'a> {
    pub fn new(root: &'a Json) -> Self {
        Self {
            root,
            anchors: OnceCell::new(),
        }
    }

    pub fn resolve(&self, reference: &str) -> Option<&'a Json> {
        if let Some(pointer) = pointer::from_reference(reference) {
            return self.root.at(&pointer);
        }
        let anchor = reference.strip_prefix('#')?;
        // The walk is reversed so that the first schema with an anchor wins.
        let anchors = self.anchors.get_or_init(|| {
            let schemas = walk(self.root).into_iter().rev().map(|node| node.schema);
            schemas
                .filter_map(|schema| Some((schema.text("$anchor")?, schema)))
                .collect()
        });
        anchors.get(anchor).copied()
    }
}

/// Every `$ref` within `value`. One inside data, such as a `default`, counts too, so that a
/// definition is never wrongly taken for unused.
pub fn references<'a>(value: &'a Json, found: &mut Vec<&'a str>) {
    found.extend(value.text("$ref"));
    for child in value.children() {
        references(child, found);
    }
}

/// The pointers of the definitions that some `$ref` leads to from outside their tables.
pub fn reached_definitions(root: &Json) -> HashSet<String> {
    let mut open: Vec<_> = root.text("$ref").into_iter().collect();
    for (key, value) in root.entries() {
        if !DEFINITIONS.contains(&key) {
            references(value, &mut open);
        }
    }
    let mut reached = HashSet::new();
    while let Some(reference) = open.pop() {
        let target = pointer::from_reference(reference).unwrap_or_default();
        let definition = pointer::keys(&target)
            .take(2)
            .fold(String::new(), |path, key| pointer::child(&path, &key));
        let Some(value) = root.at(&definition) else {
            continue;
        };
        let is_new = reached.insert(definition);
        if is_new {
            references(value, &mut open);
        }
    }
    reached
}

/// Whether two schemas are the same but for keywords that only describe, and for the order of keys.
pub fn differ_only_in_notes(one: &Json, other: &Json) -> bool {
    let (Some(members), Some(others)) = (one.as_object(), other.as_object()) else {
        return one == other;
    };
    let is_a_rule = |keyword: &&Text| !NOTES.contains(&keyword.as_str());
    let is_the_same = |keyword: &Text| match (&members[keyword], others.get(keyword)) {
        (_, None) => false,
        (Json::Object(named), Some(Json::Object(now))) if NAMED.contains(&keyword.as_str()) => {
            named.len() == now.len()
                && named.iter().all(|(name, schema)| {
                    now.get(name)
                        .is_some_and(|now| differ_only_in_notes(schema, now))
                })
        }
        (Json::Array(list), Some(Json::Array(now))) if UNNAMED.contains(&keyword.as_str()) => {
            list.len() == now.len()
                && list
                    .iter()
                    .zip(now)
                    .all(|(schema, now)| differ_only_in_notes(schema, now))
        }
        (schema, Some(now)) if UNNAMED.contains(&keyword.as_str()) => {
            differ_only_in_notes(schema, now)
        }
        (value, Some(now)) => value == now,
    };
    members.keys().filter(is_a_rule).count() == others.keys().filter(is_a_rule).count()
        && members.keys().filter(is_a_rule).all(is_the_same)
}

/// Whether a keyword with this value says only what holds without it.
pub fn says_nothing(keyword: &str, value: &Json) -> bool {
    match keyword {
        "required" => value.as_array().is_some_and(<[_]>::is_empty),
        "additionalProperties" => *value == Json::Bool(true) || *value == Json::object([]),
        "description" => value.as_str() == Some(""),
        "$schema" => value.as_str().is_some_and(is_2020_12),
        _ => false,
    }
}

/// Whether the schema's `pattern` is the one that zod 4 writes beside its `format`, and so says
/// nothing more. The patterns differ between releases, but open in these ways.
pub fn has_generated_pattern(schema: &Json) -> bool {
    let openings: &[&str] = match schema.text("format") {
        Some("date" | "date-time") => &[r"^(?:(?:\d\d[2468][048]|"],
        Some("duration") => &[r"^P(?:(\d+W)|"],
        Some("email") => &[r"^(?!\.)(?!.*\.\.)", r"^(?:[A-Za-z0-9_'+\-]+\.)*"],
        Some("uuid") => &[
            "^([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8]",
            "^([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[0-9a-fA-F]{4}-",
        ],
        Some("ipv4") => &["^(?:(?:25[0-5]|2[0-4][0-9]|1[0-9][0-9]|"],
        Some("ipv6") => &["^(([0-9a-fA-F]{1,4}:){7}"],
        Some("hostname") => &["^(?=.{1,253}"],
        Some("base64") => &["^$|^(?:[0-9a-zA-Z+/]{4})*"],
        _ => &[],
    };
    schema
        .text("pattern")
        .is_some_and(|pattern| openings.iter().any(|opening| pattern.starts_with(opening)))
}

/// The names that `type` allows, whether it is one name or a list.
pub fn types(schema: &Json) -> Vec<&str> {
    schema
        .text("type")
        .into_iter()
        .chain(schema.items("type").iter().filter_map(Json::as_str))
        .collect()
}

/// Whether a `$schema` names the dialect that MCP assumes without one.
pub fn is_2020_12(dialect: &str) -> bool {
    names_dialect(dialect, "draft/2020-12")
}

pub fn is_draft_7(dialect: &str) -> bool {
    names_dialect(dialect, "draft-07")
}

fn names_dialect(dialect: &str, version: &str) -> bool {
    dialect
        .trim_end_matches('#')
        .split_once("://")
        .is_some_and(|(_, rest)| rest == format!("json-schema.org/{version}/schema"))
}
