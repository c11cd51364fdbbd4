//! Savings that lose something, so that only a person can choose them.

use super::wording::first_sentence;
use super::{Cut, ExaminedTool};
use crate::json::Json;
use crate::json::schema::Node;
use crate::list::capture::description;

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
    let properties = tool.json.at("/inputSchema/properties");
    let is_described = |name: &str| {
        let parameter = properties.and_then(|properties| properties.get(name));
        parameter.is_some_and(|parameter| !description(parameter).trim().is_empty())
    };
    let lines: Vec<_> = description(tool.json).lines().collect();
    let restates: Vec<_> = lines
        .iter()
        .map(|line| subject_of(line).is_some_and(is_described))
        .collect();
    if !restates.contains(&true) {
        return Vec::new();
    }
    let is_emptied_heading = |index: usize| {
        let line = lines[index].trim().trim_end_matches('*');
        let section =
            || (index + 1..lines.len()).take_while(|next| !lines[*next].trim().is_empty());
        (line.ends_with(':') || line.starts_with('#'))
            && section().next().is_some()
            && section().all(|next| restates[next])
    };
    let kept: Vec<_> = (0..lines.len())
        .filter(|index| !restates[*index] && !is_emptied_heading(*index))
        .map(|index| lines[index])
        .collect();
    let text = kept.join("\n");
    vec![Cut::rewrite("/description".to_owned(), text.trim_end())]
}

/// The name in a line such as `- query: text`, `query (str): text` or `:param query: text`.
fn subject_of(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '\t', '-', '*', '•', '`']);
    let line = line
        .strip_prefix(":param ")
        .or(line.strip_prefix("@param "))
        .unwrap_or(line);
    let (name, rest) =
        line.split_at(line.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'))?);
    rest.trim_start_matches(['`', '*', ' '])
        .starts_with([':', '(', '-', '–', '—'])
        .then_some(name)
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
        if tool.tokenizer.count(text) < long {
            return None;
        }
        let text = text.trim();
        let paragraph: usize = text
            .split_inclusive('\n')
            .take_while(|line| !line.trim().is_empty())
            .map(str::len)
            .sum();
        let kept = if paragraph < text.len() {
            text[..paragraph].trim_end()
        } else {
            first_sentence(text)?
        };
        Some(Cut::rewrite(path, kept))
    };
    tool.descriptions_for_the_model()
        .into_iter()
        .filter_map(shortened)
        .collect()
}

pub fn deep_nesting(tool: &ExaminedTool) -> Vec<Cut> {
    let mut cuts = Vec::new();
    for schema in &tool.schemas {
        let is_deep = |node: &&Node| node.route.len() == DEEPEST_SCHEMA + 1;
        for node in schema.nodes.iter().filter(is_deep) {
            if node.schema.get("properties").is_some() {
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
