//! What is wrong with a list, what could be cut from it, how good it is and what it costs.

pub mod answer_cuts;
pub mod cuts;
pub mod explanations;
pub mod ignore;
pub mod lint;
pub mod sdks;

use crate::json::schema::{Node, TOOL_SCHEMAS};
use crate::json::{Json, schema};
use crate::list::capture::{description, tool_name};

/// One of a tool's two schemas, walked once for all the rules that look at it.
pub struct Schema<'a> {
    /// `inputSchema` or `outputSchema`.
    pub field: &'static str,
    root: &'a Json,
    pub nodes: Vec<Node<'a>>,
    resolver: schema::Resolver<'a>,
}

impl<'a> Schema<'a> {
    pub fn walk_both(tool: &'a Json) -> Vec<Self> {
        let walked = |field| {
            tool.get(field).map(|root| Self {
                field,
                root,
                nodes: schema::walk(root),
                resolver: schema::Resolver::new(root),
            })
        };
        TOOL_SCHEMAS.into_iter().filter_map(walked).collect()
    }

    fn is_input(&self) -> bool {
        self.field == "inputSchema"
    }

    /// The pointers to `keyword` in each node that passes the test.
    fn paths_where(&self, keyword: &str, test: impl Fn(&Node) -> bool) -> Vec<String> {
        let nodes = self.nodes.iter().filter(|node| test(node));
        nodes.map(|node| self.path(node, keyword)).collect()
    }

    /// The pointer, within the tool, to a node's keyword.
    fn path(&self, node: &Node, keyword: &str) -> String {
        ["/", self.field, &node.path, "/", keyword].concat()
    }
}

/// All that a model or a search sees of what a tool is for.
pub fn descriptor(tool: &Json) -> String {
    let text = |key| tool.text(key).unwrap_or_default();
    [text("name"), text("title"), description(tool)].join(" ")
}

/// Each tool with its name and its path.
fn located(tools: &[Json]) -> impl Iterator<Item = (&Json, &str, String)> {
    tools
        .iter()
        .enumerate()
        .map(|(index, tool)| (tool, tool_name(tool), format!("/tools/{index}")))
}
