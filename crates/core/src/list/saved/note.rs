//! How a saved list differs from what its server would send.

use std::fmt;

use itertools::Itertools;

use crate::json::Json;
use crate::text::phrases::{plural, quoted, series};

const KEYS_NAMED: usize = 8;

/// Each message completes a sentence that starts with the list's name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Note {
    Converted(Changes),
    NullPadded {
        keys: Vec<String>,
    },
    NoSchemas {
        tools: usize,
    },
    FromMcptools,
    /// The files of each tool that has several.
    SameName {
        files: Vec<Vec<String>>,
    },
}

impl Note {
    /// Python's models write `null` for each field that is not set, where a server leaves it out.
    pub fn detect_nulls(tools: &[Json]) -> Option<Self> {
        let keys: Vec<_> = tools
            .iter()
            .flat_map(|tool| tool.entries().chain(tool.members("annotations")))
            // `inputSchema` is required, so a null there is the server's bug, not padding.
            .filter(|(key, value)| **value == Json::Null && *key != "inputSchema")
            .map(|(key, _)| key.to_owned())
            .unique()
            .collect();
        (!keys.is_empty()).then_some(Self::NullPadded { keys })
    }

    /// f/mcptools writes each tool from a struct of its own: with these keys alone, in this order,
    /// and with `annotations` even where the server sent none.
    pub fn detect_mcptools(tools: &[Json]) -> Option<Self> {
        let has_only = |value: &Json, known: &[&str]| {
            let keys: Vec<_> = value.entries().map(|(key, _)| key).collect();
            keys.is_sorted() && keys.iter().all(|key| known.contains(key))
        };
        let has_its_form = |tool: &Json| {
            tool.get("annotations").is_some()
                && has_only(tool, &["annotations", "description", "inputSchema", "name"])
                && tool
                    .get("inputSchema")
                    .is_some_and(|schema| has_only(schema, &["properties", "required", "type"]))
        };
        let has_no_hints = |tool: &Json| tool.members("annotations").next().is_none();
        (tools.iter().all(has_its_form) && tools.iter().any(has_no_hints))
            .then_some(Self::FromMcptools)
    }

    /// A catalog gives no schemas, or lists the parameters in a form of its own. One tool that lacks
    /// a schema among others that have one is a fault of the server, which the lint reports.
    pub fn detect_missing_schemas(tools: &[Json]) -> Option<Self> {
        let lacking: Vec<_> = tools
            .iter()
            .filter(|tool| tool.given("inputSchema").is_none())
            .collect();
        let has_a_summary = |tool: &&Json| tool.has_any(&["parameters", "arguments"]);
        let is_catalog = lacking.len() == tools.len() || lacking.iter().any(has_a_summary);
        (is_catalog && !lacking.is_empty()).then_some(Self::NoSchemas {
            tools: lacking.len(),
        })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Converted(changes) => write!(
                formatter,
                "is not in MCP's form, so {} converted: {}. The server's own list may differ a little.",
                match changes.tools {
                    1 => "1 tool was".to_owned(),
                    count => format!("{} were", plural(count, "tool")),
                },
                steps(changes).join("; ")
            ),
            Self::NullPadded { keys } => write!(
                formatter,
                "has `null` for {}. A server usually leaves such keys out, so the count is too high and can hide growth. Save the list with `mcp-cost measure`, or without its nulls.",
                names(keys)
            ),
            Self::FromMcptools => write!(
                formatter,
                "looks like the output of f/mcptools, which leaves out titles, output schemas and a part of each input schema. The count is then too low, and a comparison shows changes that never happened. Save the list with `mcp-cost measure`."
            ),
            Self::SameName { files } => write!(
                formatter,
                "has several files for {}, such as {}. A server lists only one of each, so the count is too high. Leave the others out of the folder.",
                plural(files.len(), "tool"),
                files.iter().take(3).map(|files| names(files)).join("; ")
            ),
            Self::NoSchemas { tools } => write!(
                formatter,
                "has no input schema for {}, so it looks like a summary, and the server's own list costs more. Measure the server itself. For a bundle, `mcp-cost stack manifest.json` starts it.",
                plural(*tools, "tool")
            ),
        }
    }
}

fn steps(changes: &Changes) -> Vec<String> {
    let mut steps = Vec::new();
    if changes.was_nested {
        steps.push("took each from under `function`".to_owned());
    }
    if !changes.renamed.is_empty() {
        let pairs = changes.renamed.iter();
        let pairs = pairs.map(|(old, new)| format!("`{old}` as `{new}`"));
        steps.push(format!("read {}", series(pairs, KEYS_NAMED)));
    }
    if !changes.left_out.is_empty() {
        steps.push(format!("left out {}", names(&changes.left_out)));
    }
    if !changes.nulls.is_empty() {
        steps.push(format!("left out the nulls of {}", names(&changes.nulls)));
    }
    if changes.disabled_tools > 0 {
        let tools = plural(changes.disabled_tools, "disabled tool");
        steps.push(format!("left out {tools}"));
    }
    steps
}

fn names(keys: &[impl AsRef<str>]) -> String {
    series(keys.iter().map(|key| quoted(key.as_ref())), KEYS_NAMED)
}

/// What was done to a list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Changes {
    pub tools: usize,
    pub was_nested: bool,
    pub renamed: Vec<(&'static str, &'static str)>,
    pub left_out: Vec<&'static str>,
    pub nulls: Vec<String>,
    pub disabled_tools: usize,
}
