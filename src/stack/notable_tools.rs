//! What stands out among the tools of several servers.

use indexmap::{IndexMap, IndexSet};
use mcp_cost_core::clients::Basis;
use mcp_cost_core::tokens::Counted;

const HEAVIEST_KEPT: usize = 10;

pub struct ServerTool<'a> {
    pub server: &'a str,
    pub name: &'a str,
    pub tokens: i64,
}

/// The costliest first. Each list comes with its server's name.
pub fn heaviest_tools<'a>(lists: &[(&'a str, &'a Counted)], basis: Basis) -> Vec<ServerTool<'a>> {
    let mut tools = Vec::new();
    for &(server, list) in lists {
        let sizes = basis.for_server(server).each_tool(list);
        for (tool, tokens) in list.tools.iter().zip(sizes) {
            tools.push(ServerTool {
                server,
                name: &tool.name,
                tokens,
            });
        }
    }
    tools.sort_by_key(|tool| -tool.tokens);
    tools.truncate(HEAVIEST_KEPT);
    tools
}

/// Each tool name that several servers use, with those servers.
pub fn collisions<'a>(lists: &[(&'a str, &'a Counted)]) -> IndexMap<&'a str, IndexSet<&'a str>> {
    let mut servers_by_tool: IndexMap<_, IndexSet<_>> = IndexMap::new();
    for &(server, list) in lists {
        for tool in &list.tools {
            servers_by_tool
                .entry(tool.name.as_str())
                .or_default()
                .insert(server);
        }
    }
    servers_by_tool.retain(|_, servers| servers.len() > 1);
    servers_by_tool
}
