//! Text and schemas that a list says more than once.

use hashbrown::{HashMap, HashSet};
use indexmap::IndexMap;

use super::{Cut, ExaminedTool, safe};
use crate::json::schema::{DEFINITIONS, Node};
use crate::json::{Json, pointer, schema};
use crate::rules::Schema;

const TOOLS_SHARING_A_PARAMETER: usize = 4;
const DUPLICATE_TOKENS: i64 = 30;
/// A smaller schema costs hardly more than the reference that would replace it.
const SHARED_SCHEMA_VALUES: usize = 6;

/// The paths of a tool's descriptions that also stand earlier in the list.
#[derive(Default)]
pub struct Repeats {
    /// Those of a parameter that many tools have.
    parameters: Vec<String>,
    others: Vec<String>,
}

impl Repeats {
    pub(super) fn in_each(tools: &[ExaminedTool]) -> Vec<Self> {
        let parameters_of_each: Vec<_> = tools.iter().map(described_parameters).collect();
        let mut owners = HashMap::<_, usize>::new();
        for parameters in &parameters_of_each {
            for parameter in parameters.values().collect::<HashSet<_>>() {
                *owners.entry(*parameter).or_default() += 1;
            }
        }
        let mut seen_parameters = HashSet::new();
        let mut seen_texts = HashSet::new();
        let mut all = Vec::new();
        for (tool, parameters) in tools.iter().zip(&parameters_of_each) {
            let mut repeats = Self::default();
            for (path, text) in tool.descriptions_for_the_model() {
                let is_new = seen_texts.insert(text);
                match parameters.get(&path) {
                    Some(parameter) if owners[parameter] >= TOOLS_SHARING_A_PARAMETER => {
                        let is_first = seen_parameters.insert(*parameter);
                        if !is_first {
                            repeats.parameters.push(path);
                        }
                    }
                    _ if is_new => {}
                    _ => repeats.others.push(path),
                }
            }
            all.push(repeats);
        }
        all
    }
}

/// The name and the description of each parameter, by the description's path.
fn described_parameters<'a>(tool: &ExaminedTool<'a>) -> HashMap<String, (&'a str, &'a str)> {
    let mut parameters = HashMap::new();
    for schema in tool.schemas.iter().filter(|schema| schema.is_input()) {
        for node in schema.nodes.iter().filter(|node| node.is_property()) {
            if let Some(parameter) = node.name.zip(node.schema.text("description")) {
                parameters.insert(schema.path(node, "description"), parameter);
            }
        }
    }
    parameters
}

/// A copy keeps its first sentence, since a search may load this tool without the one that has the
/// whole text.
pub fn repeated_parameters(tool: &ExaminedTool) -> Vec<Cut> {
    let paths = tool.repeats.parameters.iter();
    paths.filter_map(|path| tool.shortened(path, 0)).collect()
}

pub fn duplicate_descriptions(tool: &ExaminedTool) -> Vec<Cut> {
    let is_long = |path: &&String| {
        let text = tool.json.at(path).and_then(Json::as_str);
        text.is_some_and(|text| tool.tokenizer.count(text) >= DUPLICATE_TOKENS)
    };
    let paths = tool.repeats.others.iter().filter(is_long);
    paths.filter_map(|path| tool.shortened(path, 0)).collect()
}

pub fn repeated_subschemas(tool: &ExaminedTool) -> Vec<Cut> {
    tool.schemas
        .iter()
        .filter_map(with_shared_definitions)
        .collect()
}

/// Moves each schema that stands several times to the definitions, and refers to it there.
fn with_shared_definitions(schema: &Schema) -> Option<Cut> {
    let groups = copies(schema);
    groups.first()?;
    // A reference into one of the copies would lose its target.
    let leads_to_a_definition = |target: &String| {
        DEFINITIONS
            .iter()
            .any(|table| pointer::is_within(target, &format!("/{table}")))
    };
    if !safe::targets(schema)?.iter().all(leads_to_a_definition) {
        return None;
    }
    let table = if schema.root.text("$schema").is_some_and(schema::is_draft_7) {
        "definitions"
    } else {
        "$defs"
    };
    let existing = schema.root.get(table).and_then(Json::as_object);
    let mut definitions = existing.cloned().unwrap_or_default();
    let mut edited = schema.root.clone();
    let mut replaced = HashSet::new();
    for group in &groups {
        let is_gone = |node: &Node| {
            node.path
                .match_indices('/')
                .any(|(end, _)| replaced.contains(&node.path[..end]))
        };
        let left: Vec<_> = group.iter().filter(|node| !is_gone(node)).collect();
        let name = format!("shared{}", definitions.len() + 1);
        if left.len() < 2 || definitions.contains_key(name.as_str()) {
            continue;
        }
        definitions.insert(name.as_str().into(), left[0].schema.clone());
        for node in left {
            *edited.at_mut(&node.path)? =
                Json::object([("$ref", format!("#/{table}/{name}").as_str().into())]);
            replaced.insert(node.path.as_str());
        }
    }
    edited
        .as_object_mut()?
        .insert(table.into(), definitions.into());
    let mut cut = Cut::single(format!("/{}", schema.field), Some(edited));
    cut.subject += &groups[0][0].path;
    Some(cut)
}

/// The groups of equal schemas, with the largest schemas first.
fn copies<'a>(schema: &'a Schema) -> Vec<Vec<&'a Node<'a>>> {
    let mut by_size: IndexMap<usize, Vec<&Node>> = IndexMap::new();
    for node in &schema.nodes {
        if let Some(first) = node.route.first()
            && !DEFINITIONS.contains(first)
        {
            let size = node.schema.value_count();
            by_size.entry(size).or_default().push(node);
        }
    }
    by_size.retain(|size, nodes| *size >= SHARED_SCHEMA_VALUES && nodes.len() > 1);
    by_size.sort_by_key(|size, _| std::cmp::Reverse(*size));
    let mut by_text: IndexMap<String, Vec<&Node>> = IndexMap::new();
    for node in by_size.into_values().flatten() {
        let text = node.schema.canonical();
        by_text.entry(text).or_default().push(node);
    }
    by_text.retain(|_, nodes| nodes.len() > 1);
    by_text.into_values().collect()
}
