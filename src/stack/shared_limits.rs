//! Tells each server of a stack what the others have used of the limits that they share.

use mcp_cost_core::clients::{Client, Listing, plugin_bytes_taken};
use mcp_cost_core::list::observation::Observation;

use super::review::Member;

/// The window of Claude Code's default model.
const CLAUDE_CODE_WINDOW: i64 = 1_000_000;

/// Codex admits the tools of plugins in the order of their servers' names.
pub fn share_out(members: &mut [Member]) {
    let mut servers: Vec<_> = measured(members).collect();
    servers.sort_by_key(|(name, _)| *name);
    let mut tools = 0;
    let mut plugin_bytes = 0;
    for (name, server) in servers {
        server.facts.installation.tools_before = tools;
        tools += server.counted.tools.len();
        if let Some(plugin) = &mut server.facts.installation.plugin {
            plugin.bytes_before = plugin_bytes;
            plugin_bytes += plugin_bytes_taken(&Listing::observed(name, server));
        }
    }
}

/// Claude Code sends every definition up front while all of them fit in this share of its window.
pub fn load_all_below(percent: i64, members: &mut [Member]) {
    let loaded = |(name, server): (&str, &mut Observation)| {
        let assessment = Client::ClaudeCode.assess(&Listing::observed(name, server));
        assessment
            .claude_figures
            .map_or(0, |figures| figures.loaded)
    };
    let tokens: i64 = measured(members).map(loaded).sum();
    if percent >= 100 || tokens * 100 < percent * CLAUDE_CODE_WINDOW {
        for (_, server) in measured(members) {
            server.facts.installation.is_always_loaded = true;
        }
    }
}

fn measured(members: &mut [Member]) -> impl Iterator<Item = (&str, &mut Observation)> {
    members
        .iter_mut()
        .filter_map(|member| Some((member.name.as_str(), member.outcome.as_mut().ok()?)))
}
