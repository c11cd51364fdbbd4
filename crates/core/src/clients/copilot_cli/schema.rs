//! The schema that Copilot CLI sends. It loses little: a keyword that it does not pass on moves
//! into the description, as in `{minimum: 0}`.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::clients::rust_sdk;
use crate::json::schema::UNIONS;
use crate::json::{Json, Object, schema};

/// The keywords that move first, in the order in which they are written.
const LIMITS: [&str; 29] = [
    "contentEncoding",
    "contentMediaType",
    "not",
    "minLength",
    "maxLength",
    "pattern",
    "format",
    "minimum",
    "maximum",
    "multipleOf",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "patternProperties",
    "minItems",
    "maxItems",
    "uniqueItems",
    "unevaluatedProperties",
    "propertyNames",
    "minProperties",
    "maxProperties",
    "unevaluatedItems",
    "contains",
    "minContains",
    "maxContains",
    "if",
    "then",
    "else",
    "dependentRequired",
    "dependentSchemas",
];
const KEPT: [&str; 9] = [
    "$ref",
    "$defs",
    "type",
    "title",
    "description",
    "enum",
    "const",
    "anyOf",
    "allOf",
];
/// The keywords whose value maps names to schemas.
const NAMED: [&str; 4] = ["properties", "$defs", "definitions", "dependencies"];

pub fn rewrite(listed: &Json) -> Json {
    let mut root = match listed {
        Json::Object(_) => rust_sdk::sorted(listed),
        _ => Json::object([]),
    };
    mend(&mut root);
    if let Some(members) = root.as_object_mut() {
        flatten_root(members);
    }
    move_limits(&mut root);
    move_the_rest(&mut root);
    root
}

/// Only the `properties` of the branches themselves are merged, and not those behind a `$ref` or a union.
pub fn parameters_lost_from_all_of(root: &Json) -> Vec<&str> {
    let branches = root.items("allOf");
    let merged = branches
        .iter()
        .chain([root])
        .flat_map(|schema| schema.members("properties"));
    let merged: IndexSet<_> = merged.map(|(name, _)| name).collect();
    let resolver = schema::Resolver::new(root);
    let targets = branches
        .iter()
        .filter_map(|branch| resolver.resolve(branch.text("$ref")?));
    let nested = branches
        .iter()
        .flat_map(|branch| UNIONS.into_iter().flat_map(|union| branch.items(union)));
    let names = targets
        .chain(nested)
        .flat_map(|schema| schema.members("properties"));
    names
        .map(|(name, _)| name)
        .filter(|name| !merged.contains(name))
        .unique()
        .collect()
}

/// The schemas right under these keywords.
fn schemas_under<'a>(members: &'a mut Object, keywords: &[&str]) -> Vec<&'a mut Json> {
    let mut schemas = Vec::new();
    for (keyword, value) in members
        .iter_mut()
        .filter(|(keyword, _)| keywords.contains(&keyword.as_str()))
    {
        let keyword = keyword.as_str();
        let holds_several = match value {
            Json::Object(_) => NAMED.contains(&keyword),
            Json::Array(_) => !NAMED.contains(&keyword) && keyword != "additionalProperties",
            _ => false,
        };
        if holds_several {
            schemas.extend(value.children_mut());
        } else if !NAMED.contains(&keyword) && !UNIONS.contains(&keyword) {
            schemas.push(value);
        }
    }
    schemas
}

/// Rewrites the forms that providers refuse: boolean schemas, tuples, and arrays without `items`.
fn mend(node: &mut Json) {
    let is_array = node.text("type") == Some("array");
    match node {
        Json::Bool(true) => *node = Json::object([]),
        Json::Bool(false) => *node = Json::object([("description", "{schema: false}".into())]),
        _ => {}
    }
    let Some(members) = node.as_object_mut() else {
        return;
    };
    let mut keywords = [
        &NAMED[..],
        &UNIONS,
        &["items", "prefixItems", "additionalItems"],
    ]
    .concat();
    if !matches!(members.get("additionalProperties"), Some(Json::Bool(_))) {
        keywords.push("additionalProperties");
    }
    schemas_under(members, &keywords).into_iter().for_each(mend);
    if matches!(members.get("required"), Some(Json::Bool(_))) {
        members.shift_remove("required");
    }
    let items = match members.get("items") {
        Some(Json::Array(forms)) => Some(any_of(
            forms
                .iter()
                .filter(|form| form.as_object().is_some())
                .cloned()
                .collect(),
        )),
        Some(Json::Object(_)) => None,
        _ => is_array.then(|| Json::object([])),
    };
    members.extend(items.map(|items| ("items".into(), items)));
}

fn flatten_root(root: &mut Object) {
    root.insert("type".into(), "object".into());
    root.shift_remove("enum");
    root.shift_remove("not");
    let own = root.get("properties").and_then(Json::as_object);
    let mut properties = own.cloned().unwrap_or_default();
    root.insert("properties".into(), Json::Null);
    for branch in take_branches(root, "allOf").unwrap_or_default() {
        properties.extend(
            branch
                .members("properties")
                .map(|(name, form)| (name.into(), form.clone())),
        );
        if let Some(names) = branch.get("required").and_then(Json::as_array) {
            require(root, names);
        }
    }
    for keyword in ["anyOf", "oneOf"] {
        let Some(branches) = take_branches(root, keyword) else {
            continue;
        };
        for (name, form) in forms_of_choices(&branches) {
            properties.entry(name.into()).or_insert(form);
        }
        describe(root, &[(keyword.to_owned(), Json::Array(branches))]);
    }
    root.insert("properties".into(), properties.into());
}

fn take_branches(members: &mut Object, keyword: &str) -> Option<Vec<Json>> {
    let branches = members.get(keyword)?.as_array()?.to_vec();
    members.shift_remove(keyword);
    Some(branches)
}

fn require(root: &mut Object, names: &[Json]) {
    let own = root.get("required").and_then(Json::as_array);
    let mut required = own.unwrap_or_default().to_vec();
    let mut known: IndexSet<_> = required.iter().map(Json::canonical).collect();
    required.extend(
        names
            .iter()
            .filter(|name| known.insert(name.canonical()))
            .cloned(),
    );
    root.insert("required".into(), Json::Array(required));
}

/// The merged schema of each parameter of a union. It is `{}` if some branch allows extra
/// properties and does not declare the parameter.
fn forms_of_choices(branches: &[Json]) -> Vec<(&str, Json)> {
    let is_open = |branch: &Json| {
        branch.get("additionalProperties") != Some(&Json::Bool(false))
            || branch.get("patternProperties").is_some()
    };
    let open_branches = branches.iter().filter(|branch| is_open(branch)).count();
    let mut mentions: IndexMap<&str, Vec<(&Json, bool)>> = IndexMap::new();
    for branch in branches {
        for (name, form) in branch.members("properties") {
            mentions
                .entry(name)
                .or_default()
                .push((form, is_open(branch)));
        }
    }
    let merged = |mentions: Vec<(&Json, bool)>| {
        let in_open_branches = mentions.iter().filter(|(_, is_open)| *is_open).count();
        let forms: Vec<_> = mentions
            .iter()
            .map(|(form, _)| (*form).clone())
            .unique_by(Json::as_written)
            .collect();
        if in_open_branches < open_branches
            || forms.iter().any(|form| form.entries().next().is_none())
        {
            return Json::object([]);
        }
        any_of(forms)
    };
    mentions
        .into_iter()
        .map(|(name, mentions)| (name, merged(mentions)))
        .collect()
}

fn any_of(forms: Vec<Json>) -> Json {
    match <[Json; 1]>::try_from(forms) {
        Ok([only]) => only,
        Err(none) if none.is_empty() => Json::object([]),
        Err(several) => Json::object([("anyOf", Json::Array(several))]),
    }
}

fn move_limits(node: &mut Json) {
    let Some(members) = node.as_object_mut() else {
        return;
    };
    let limits = LIMITS
        .into_iter()
        .filter_map(|keyword| Some((keyword.to_owned(), members.shift_remove(keyword)?)));
    let limits: Vec<_> = limits.collect();
    describe(members, &limits);
    let keywords = [
        &UNIONS[..],
        &[
            "properties",
            "$defs",
            "definitions",
            "items",
            "additionalProperties",
        ],
    ]
    .concat();
    schemas_under(members, &keywords)
        .into_iter()
        .for_each(move_limits);
}

fn move_the_rest(node: &mut Json) {
    let kept_for_its_type: &[&str] = match node.text("type") {
        Some("object") => &["properties", "required", "additionalProperties"],
        Some("array") => &["items"],
        _ => &[],
    };
    let Some(members) = node.as_object_mut() else {
        return;
    };
    if !members.contains_key("anyOf")
        && let Some(branches) = take_branches(members, "oneOf")
    {
        members.insert("anyOf".into(), Json::Array(branches));
    }
    let is_kept = |keyword: &str| KEPT.contains(&keyword) || kept_for_its_type.contains(&keyword);
    let moved = members.extract_if(.., |keyword, _| !is_kept(keyword.as_str()));
    let moved: Vec<_> = moved
        .map(|(keyword, value)| (keyword.as_str().to_owned(), value))
        .collect();
    describe(members, &moved);
    let keywords = [
        "anyOf",
        "allOf",
        "properties",
        "$defs",
        "items",
        "additionalProperties",
    ];
    schemas_under(members, &keywords)
        .into_iter()
        .for_each(move_the_rest);
}

/// Adds the keywords to the description, as a paragraph.
fn describe(members: &mut Object, moved: &[(String, Json)]) {
    if moved.is_empty() {
        return;
    }
    let mut written = moved
        .iter()
        .map(|(keyword, value)| format!("{keyword}: {}", value.as_written()));
    let paragraph = format!("{{{}}}", written.join(", "));
    let description = match members.get("description").and_then(Json::as_str) {
        None | Some("") => paragraph,
        Some(own) => format!("{own}\n\n{paragraph}"),
    };
    members.insert("description".into(), description.as_str().into());
}
