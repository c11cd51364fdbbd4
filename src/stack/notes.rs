//! What else a stack's report says: names that collide, and what was not counted.

use std::ops::Deref;

use indexmap::IndexMap;
use mcp_cost_core::text::phrases::{quoted, series};

use super::json::StackReport;

fn names<T: Deref<Target = str>>(names: &[T]) -> String {
    series(names.iter().map(|name| quoted(name)), 10)
}

pub fn on_the_stack(stack: &StackReport) -> Vec<String> {
    let mut notes = Vec::new();
    let mut tools_by_servers: IndexMap<_, Vec<&str>> = IndexMap::new();
    for collision in &stack.collisions {
        tools_by_servers
            .entry(&collision.servers)
            .or_default()
            .push(&collision.name);
    }
    for (servers, tools) in tools_by_servers {
        let [servers, tools] = [names(servers), names(&tools)];
        notes.push(format!("{servers} have tools of the same name: {tools}."));
    }
    if !stack.removed_servers.is_empty() {
        let removed = names(&stack.removed_servers);
        notes.push(format!("Removed since the baseline: {removed}."));
    }
    if !stack.disabled_servers.is_empty() {
        let disabled = names(&stack.disabled_servers);
        notes.push(format!("Disabled, and so not counted: {disabled}."));
    }
    for server in &stack.servers {
        if !server.disabled_tools.is_empty() {
            notes.push(format!(
                "Disabled in {}, and so not counted: {}.",
                quoted(&server.name),
                names(&server.disabled_tools)
            ));
        }
    }
    if !stack.unapproved_servers.is_empty() {
        let next_step = if stack.unapproved_configs.is_empty() {
            "Approve them in the client, or give the project's config by name.".to_owned()
        } else {
            let files = shell_words::join(&stack.unapproved_configs);
            let command = quoted(&format!("mcp-cost stack {files}"));
            format!("If you trust the project, measure them with {command}.")
        };
        notes.push(format!(
            "Not started, because no approval was found for these servers of the project: {}. {next_step}",
            names(&stack.unapproved_servers)
        ));
    }
    notes.extend_from_slice(&stack.warnings);
    notes
}
