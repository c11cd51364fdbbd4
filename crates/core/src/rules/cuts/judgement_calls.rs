//! Cuts that change what a model reads, so that only a person can choose them.

use std::collections::HashSet;

use super::{Cut, ExaminedTool, safe};
use crate::json::schema::{self, Node};
use crate::json::{Json, pointer};
use crate::list::capture::description;
use crate::list::described::subjects_of;
use crate::text::prose;

/// The protocol sends such a parameter as a header, and FastMCP's client unwraps such a result.
const READ_BY_CLIENTS: [&str; 2] = ["x-mcp-header", "x-fastmcp-wrap-result"];
const LARGE_ENUM_TOKENS: i64 = 150;
const LONG_TOOL_DESCRIPTION_TOKENS: i64 = 300;
const LONG_PROPERTY_DESCRIPTION_TOKENS: i64 = 100;
const DEEPEST_SCHEMA: usize = 4;
/// Stands for the address at which an icon would be served.
const ICON_URL: &str = "https://example.com/icons/tool.png";

pub fn inline_icons(tool: &ExaminedTool) -> Vec<Cut> {
    let mut edits = Vec::new();
    for (index, icon) in tool.json.items("icons").iter().enumerate() {
        if icon.text("src").is_some_and(|src| src.starts_with("data:")) {
            edits.push((format!("/icons/{index}/src"), Some(ICON_URL.into())));
        }
    }
    Vec::from_iter(Cut::from_edits("/icons".to_owned(), edits))
}

pub fn restated_parameters(tool: &ExaminedTool) -> Vec<Cut> {
    let text = description(tool.json);
    let mut items = prose::items(text, |line| {
        !subjects_of(line).is_empty() && tool.parameter_text.opens_an_item(line)
    });
    items.retain(|item| {
        tool.parameter_text
            .only_restates_the_schema(&text[item.clone()])
    });
    Vec::from_iter(
        (!items.is_empty())
            .then(|| Cut::rewrite("/description".to_owned(), &prose::without(text, &items))),
    )
}

pub fn vendor_keywords(tool: &ExaminedTool) -> Vec<Cut> {
    tool.removals(|schema| {
        let mut paths = Vec::new();
        for node in &schema.nodes {
            let keys = node.schema.entries().map(|(key, _)| key);
            let unread = keys.filter(|key| key.starts_with("x-") && !READ_BY_CLIENTS.contains(key));
            paths.extend(unread.map(|key| pointer::child(&node.path, key)));
        }
        if !paths.is_empty() {
            let leads_into_one = |target: &String| target.contains("/x-");
            let is_referred_to =
                safe::targets(schema).is_none_or(|targets| targets.iter().any(leads_into_one));
            paths.retain(|_| !is_referred_to);
        }
        paths
            .iter()
            .map(|path| format!("/{}{path}", schema.field))
            .collect()
    })
}

pub fn large_enums(tool: &ExaminedTool) -> Vec<Cut> {
    let is_large = |values: &Json| tool.tokenizer.count(&values.canonical()) >= LARGE_ENUM_TOKENS;
    let has_large_enum = |node: &Node| node.schema.get("enum").is_some_and(is_large);
    tool.schemas
        .iter()
        .flat_map(|schema| schema.paths_where("enum", has_large_enum))
        .map(|path| Cut::single(path, None))
        .collect()
}

pub fn long_descriptions(tool: &ExaminedTool) -> Vec<Cut> {
    let shortened = |(path, text): (String, &str)| {
        let long = if path == "/description" {
            LONG_TOOL_DESCRIPTION_TOKENS
        } else {
            LONG_PROPERTY_DESCRIPTION_TOKENS
        };
        // No token is shorter than a byte.
        if (text.len() as i64) < long || tool.tokenizer.count(text) < long {
            return None;
        }
        let lines = text.split_inclusive('\n');
        let opening = lines
            .clone()
            .take_while(|line| line.trim().is_empty())
            .count();
        let first_paragraph = lines
            .enumerate()
            .take_while(|(index, line)| *index < opening || !line.trim().is_empty());
        let end: usize = first_paragraph.map(|(_, line)| line.len()).sum();
        tool.shortened(
            &path,
            if text[end..].trim().is_empty() {
                0
            } else {
                end
            },
        )
    };
    tool.descriptions_for_the_model()
        .into_iter()
        .filter_map(shortened)
        .collect()
}

pub fn deep_nesting(tool: &ExaminedTool) -> Vec<Cut> {
    let subjects: HashSet<_> = description(tool.json)
        .lines()
        .flat_map(subjects_of)
        .collect();
    let mut cuts = Vec::new();
    for schema in &tool.schemas {
        let is_deep = |node: &&Node| node.route.len() == DEEPEST_SCHEMA + 1;
        for node in schema.nodes.iter().filter(is_deep) {
            let is_described = |inner: &Node| {
                !inner.path.is_empty()
                    && (inner.schema.has_any(&["description", "$ref"])
                        || inner.name.is_some_and(|name| subjects.contains(name)))
            };
            let hides_a_description =
                || schema.is_input() && schema::walk(node.schema).iter().any(is_described);
            if node.schema.get("properties").is_some() && !hides_a_description() {
                let kept = ["type", "description"].into_iter();
                let flat =
                    kept.filter_map(|keyword| Some((keyword, node.schema.get(keyword)?.clone())));
                let path = format!("/{}{}", schema.field, node.path);
                cuts.push(Cut::single(path, Some(Json::object(flat))));
            }
        }
    }
    cuts
}

pub fn output_descriptions(tool: &ExaminedTool) -> Vec<Cut> {
    tool.removals(|schema| {
        let is_described = |node: &Node| node.schema.text("description").is_some();
        schema.paths_where("description", |node| {
            !schema.is_input() && is_described(node)
        })
    })
}
