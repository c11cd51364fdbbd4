//! Edits that change neither what a schema accepts nor what it tells the model.

use std::cell::OnceCell;
use std::collections::HashSet;

use itertools::Itertools;

use super::{Cut, ExaminedTool};
use crate::clients;
use crate::json::schema::{DEFINITIONS, Node, UNIONS};
use crate::json::{Json, pointer, schema};
use crate::rules::Schema;

/// Keywords that draft-07 and 2020-12 read differently, or that only one of them knows.
const DIALECT_BOUND: [&str; 17] = [
    "$anchor",
    "$dynamicAnchor",
    "$dynamicRef",
    "$id",
    "$recursiveRef",
    "additionalItems",
    "contentEncoding",
    "contentMediaType",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    // An assertion in draft-07, and only a note in 2020-12.
    "format",
    "maxContains",
    "minContains",
    "prefixItems",
    "unevaluatedItems",
    "unevaluatedProperties",
];

/// The pointers that the schema's references name; `None` if any could lead elsewhere.
pub fn targets(schema: &Schema) -> Option<HashSet<String>> {
    let rebases = |value: &Json| value.text("$id").is_some() && !std::ptr::eq(value, schema.root);
    let is_dynamic =
        |value: &Json| value.text("$dynamicRef").is_some() || value.text("$recursiveRef").is_some();
    if schema
        .root
        .any(&|value| is_dynamic(value) || rebases(value))
    {
        return None;
    }
    let mut found = Vec::new();
    schema::references(schema.root, &mut found);
    found.into_iter().map(pointer::from_reference).collect()
}

pub fn unused_definitions(tool: &ExaminedTool) -> Vec<Cut> {
    tool.removals(|schema| {
        let is_opaque = |targets: HashSet<String>| {
            let whole_tables = ["", "/$defs", "/definitions"];
            whole_tables.iter().any(|table| targets.contains(*table))
        };
        if !schema.root.has_any(&DEFINITIONS) || targets(schema).is_none_or(is_opaque) {
            return Vec::new();
        }
        let reached = schema::reached_definitions(schema.root);
        let mut unused = Vec::new();
        for keyword in DEFINITIONS {
            let Some(definitions) = schema.root.get(keyword) else {
                continue;
            };
            let table = format!("/{keyword}");
            let (used, dropped): (Vec<_>, Vec<_>) = definitions
                .entries()
                .map(|(name, _)| pointer::child(&table, name))
                .partition(|path| reached.contains(path));
            let paths = if used.is_empty() {
                vec![table]
            } else {
                dropped
            };
            unused.extend(paths.iter().map(|path| format!("/{}{path}", schema.field)));
        }
        unused
    })
}

pub fn generated_titles(tool: &ExaminedTool) -> Vec<Cut> {
    let plain = |text: &str| text.replace([' ', '_', '-'], "").to_lowercase();
    let tool_name = plain(tool.json.text("name").unwrap_or_default());
    let is_generated = |node: &Node| {
        let Some(title) = node.schema.text("title").map(plain) else {
            return false;
        };
        let names_its_node = (node.is_property() || node.is_definition())
            && node.name.is_some_and(|name| plain(name) == title);
        names_its_node
            || title
                .strip_prefix(&tool_name)
                .is_some_and(|suffix| ["arguments", "output"].contains(&suffix))
    };
    tool.removals(|schema| schema.paths_where("title", is_generated))
}

pub fn redundant_keywords(tool: &ExaminedTool) -> Vec<Cut> {
    tool.removals(|schema| {
        let sees_evaluation = schema
            .root
            .any(&|value| value.get("unevaluatedProperties").is_some());
        let targets = if sees_evaluation {
            None
        } else {
            targets(schema)
        };
        let mut paths = Vec::new();
        for node in &schema.nodes {
            let is_unseen = || {
                targets.as_ref().is_some_and(|targets| {
                    !targets.contains(&format!("{}/additionalProperties", node.path))
                })
            };
            // Codex guesses a missing type from these keywords, and drops a schema that has none.
            let has_a_type = schema::types(node.schema)
                .iter()
                .any(|name| schema::TYPES.contains(name));
            if node.path.is_empty() && node.schema.text("$schema").is_some_and(schema::is_2020_12) {
                paths.push(schema.path(node, "$schema"));
            }
            if has_a_type && node.schema.get("required") == Some(&Json::Array(Vec::new())) {
                paths.push(schema.path(node, "required"));
            }
            if node.schema.text("description") == Some("") {
                paths.push(schema.path(node, "description"));
            }
            let is_open = node.schema.get("additionalProperties") == Some(&Json::Bool(true));
            if has_a_type && is_open && is_unseen() {
                paths.push(schema.path(node, "additionalProperties"));
            }
        }
        paths
    })
}

pub fn copied_descriptions(tool: &ExaminedTool) -> Vec<Cut> {
    tool.removals(|schema| {
        let targets = OnceCell::new();
        let is_a_copy = |node: &Node| {
            let mut outer = node.path.as_str();
            for _ in node
                .route
                .iter()
                .rev()
                .take_while(|keyword| UNIONS.contains(keyword))
            {
                outer = outer.rsplitn(3, '/').last().unwrap_or_default();
                let text = schema
                    .root
                    .at(outer)
                    .and_then(|outer| outer.get("description"));
                // Some clients merge the branches of a union at the root, and drop its own text.
                if !outer.is_empty() && text == node.schema.get("description") {
                    // A `$ref` to the branch, or to a union between it and `outer`, bypasses the
                    // outer description, so the copy must stay.
                    let skips_the_original = |target: &String| {
                        target.len() > outer.len() && node.path.starts_with(target)
                    };
                    return targets
                        .get_or_init(|| self::targets(schema))
                        .as_ref()
                        .is_some_and(|targets| !targets.iter().any(skips_the_original));
                }
            }
            false
        };
        schema.paths_where("description", is_a_copy)
    })
}

pub fn needless_dialect(tool: &ExaminedTool) -> Vec<Cut> {
    let depends_on_dialect = |node: &Node| {
        let has = |keyword: &str| node.schema.get(keyword).is_some();
        node.is_too_far
            || node.schema.has_any(&DIALECT_BOUND)
            || matches!(node.schema.get("items"), Some(Json::Array(_)))
            || (has("$ref") && node.schema.children().count() > 1)
            || (has("$schema") && !node.path.is_empty())
    };
    tool.removals(|schema| {
        if !schema.root.text("$schema").is_some_and(schema::is_draft_7)
            || schema.nodes.iter().any(depends_on_dialect)
            // Claude Code checks a schema only when it names no older dialect.
            || clients::flaw_in_2020_12(schema.root).is_some()
        {
            return Vec::new();
        }
        // A `$ref` can point into a default or an example. We have not checked those for keywords,
        // so `$schema` then stays.
        let walked: HashSet<_> = schema.nodes.iter().map(|node| node.path.as_str()).collect();
        let is_walked = |target: &String| walked.contains(target.as_str());
        let is_needless = targets(schema).is_some_and(|targets| targets.iter().all(is_walked));
        Vec::from_iter(is_needless.then(|| format!("/{}/$schema", schema.field)))
    })
}

pub fn docstring_indents(tool: &ExaminedTool) -> Vec<Cut> {
    let names = ["name", "title"]
        .map(|key| tool.json.text(key).unwrap_or_default())
        .join(" ");
    let mut cuts = Vec::new();
    for (path, text) in tool.descriptions() {
        let clean = dedented(text);
        if clean == text {
            continue;
        }
        let is_whole =
            matches!(tool.json.at(&path), Some(Json::String(text)) if !text.has_a_lone_surrogate());
        // After a character beyond ASCII, Codex joins the words around a bare line break.
        let keeps_its_words =
            || path != "/description" || clients::reads_alike(&names, text, &clean);
        if is_whole && keeps_its_words() {
            cuts.push(Cut::rewrite(path, &clean));
        }
    }
    cuts
}

/// The text without the indentation of the source code around it. That shows in a first line that
/// is indented, or in the spaces before the closing quotes. Any other indentation may have a meaning.
fn dedented(text: &str) -> String {
    if text.trim() == text {
        return text.to_owned();
    }
    let indentation = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let closing = match text.rsplit_once('\n') {
        Some((_, last)) if last.trim().is_empty() => indentation(last),
        _ => 0,
    };
    let starts_on_its_own_line = text.starts_with(char::is_whitespace);
    let lines: Vec<_> = text
        .trim_end()
        .split('\n')
        .skip_while(|line| line.trim().is_empty())
        .collect();
    let (lead, indented) = lines.split_at(usize::from(!starts_on_its_own_line).min(lines.len()));
    let filled = indented.iter().filter(|line| !line.trim().is_empty());
    let common = filled.map(|line| indentation(line)).min().unwrap_or(0);
    let margin = if starts_on_its_own_line {
        common
    } else {
        common.min(closing)
    };
    let moved = indented
        .iter()
        .map(|line| &line[margin.min(indentation(line))..]);
    lead.iter().copied().chain(moved).join("\n")
}
