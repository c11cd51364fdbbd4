//! Several servers together.

use std::ops::Deref;

use indexmap::IndexMap;
use mcp_cost_core::formats::clients::ClientReport;
use mcp_cost_core::formats::violations::breaks;
use mcp_cost_core::gate::Rule;
use mcp_cost_core::render::document::{Block, bar, led, list, paragraph, table};
use mcp_cost_core::report;
use mcp_cost_core::report::{clients, cost, details, gate_changes, violations};
use mcp_cost_core::text::phrases::{plural, quoted, series, signed, thousands};

use super::json::{Member, StackReport};
use crate::run::calls::wording;

/// `rows` of the broken limits and of the breaking changes are shown unfolded.
pub fn document(stack: &StackReport, rows: usize) -> Vec<Block> {
    let mut blocks = vec![heading(stack)];
    blocks.extend(gate_changes::looser(&stack.limit_changes));
    blocks.extend(stack.error.as_ref().map(paragraph));
    if stack.servers.is_empty() {
        blocks.push(paragraph(
            "The config has no servers that would start, so there is nothing to count.",
        ));
    }
    blocks.extend(sent_by_the_owner(stack).map(paragraph));
    if stack.client.is_some() {
        blocks.push(paragraph("The client's own prompt, your skills and files such as `CLAUDE.md` or `AGENTS.md` are not counted."));
    }
    let servers = || stack.servers.iter();
    for server in servers().filter(|server| !server.damage.is_empty()) {
        let lead = format!("{} looks damaged.", quoted(&server.name));
        blocks.push(led(&lead, server.damage.join(" ")));
    }
    blocks.extend(violations::blocks(&stack.judgement(), rows));
    if stack.violations.len() > rows {
        let count = thousands(stack.violations.len() as i64);
        let all = violations::broken(&stack.violations, usize::MAX);
        blocks.push(Block::Rest(format!("All broken limits ({count})"), all));
    }
    let most = servers().next().and_then(|server| server.total_tokens);
    let most = most.unwrap_or(1) as f64;
    let has_changes = servers().any(|server| server.delta.is_some());
    let change = if has_changes { ">Change" } else { "" };
    let header = ["Server", ">Tokens", change, ">Tools", ">Share", ""];
    blocks.extend(table(header, servers().map(|server| row(server, most))));
    blocks.extend(list(notes(stack)));
    blocks.extend(servers().flat_map(|server| details_of(stack, server, rows)));
    blocks.extend(calls(stack, rows));
    let heaviest = stack.heaviest_tools.iter().map(|tool| {
        [
            quoted(&tool.name),
            quoted(&tool.server),
            thousands(tool.tokens),
        ]
    });
    if let Some(table) = table(["Tool", "Server", ">Tokens"], heaviest) {
        blocks.push(Block::Folded("Heaviest tools".to_owned(), vec![table]));
    }
    // With nothing measured, each figure below would be a zero that means "unknown".
    if servers().all(|server| server.total_tokens.is_none()) {
        return blocks;
    }
    blocks.extend(clients::figures(&stack.clients));
    blocks.extend(cost::by_model(
        &stack.cost,
        servers().any(|server| server.tool_count > Some(0)),
    ));
    blocks.extend(stack.estimates.values().map(cost::estimate).map(paragraph));
    blocks
}

fn calls(stack: &StackReport, rows: usize) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut leftovers = None;
    for server in &stack.servers {
        if let Some(calls) = &server.usage {
            blocks.push(Block::Subheading(
                format!("Calls of {}", quoted(&server.name)),
                None,
            ));
            blocks.extend(wording::blocks(calls, rows));
            leftovers = wording::leftovers(calls);
        }
    }
    blocks.extend(leftovers);
    blocks
}

fn heading(stack: &StackReport) -> Block {
    let total = format!(
        "{}{} in {}{}",
        if stack.is_floor { "at least " } else { "" },
        plural(stack.total_tokens, "token"),
        plural(stack.servers.len(), "server"),
        report::in_view(stack.basis)
    );
    let parts = [
        Some(report::outcome(stack.verdict).to_owned()),
        Some(total),
        report::change(stack.delta, stack.delta_percent),
    ];
    let heading = format!(
        "Context cost of {}: {}",
        quoted(&stack.name),
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    );
    let is_harmed = stack.servers.iter().any(|server| {
        let has_new_problems =
            server.delta.is_some() && !clients::newsworthy(&server.clients, false).is_empty();
        has_new_problems || !server.damage.is_empty() || !server.breaking.is_empty()
    });
    let is_looser = stack.limit_changes.iter().any(|change| change.is_looser);
    Block::Heading(
        heading,
        Some(report::tone(stack.verdict, is_harmed || is_looser)),
    )
}

/// What the client that owns the config sends for it.
fn sent_by_the_owner(stack: &StackReport) -> Option<String> {
    let owner = stack
        .clients
        .iter()
        .find(|client| Some(client.id) == stack.client)?;
    let up_front = owner.up_front_tokens?;
    let loaded = owner.loaded_tokens?;
    let mut sentence = format!(
        "For these servers, {} {} sends {}{}",
        owner.id.title(),
        &*owner.version,
        if stack.is_floor { "at least " } else { "" },
        plural(up_front, "token")
    );
    if loaded != up_front {
        sentence += &format!(
            " up front, and {} with every tool loaded",
            thousands(loaded)
        );
    }
    Some(sentence + ".")
}

/// The tools or the whole server that the client that owns the config loses.
fn lost_by_the_owner(stack: &StackReport, server: &Member) -> Vec<String> {
    let is_owner = |client: &&ClientReport| Some(client.id) == stack.client;
    let Some(owner) = server.clients.iter().find(is_owner) else {
        return Vec::new();
    };
    let flaws = clients::flaws(std::slice::from_ref(owner), |problem| {
        problem.effect.is_grave()
    });
    clients::folded(&flaws)
}

fn row(server: &Member, most: f64) -> [String; 6] {
    let percent = server.share_percent.map(|share| format!("{share:.1}%"));
    let of_the_most = server.total_tokens.map(|tokens| tokens as f64 / most);
    [
        quoted(&server.name),
        server.total_tokens.map_or("unknown".to_owned(), thousands),
        server.delta.map(signed).unwrap_or_default(),
        server.tool_count.map(thousands).unwrap_or_default(),
        percent.unwrap_or_default(),
        of_the_most.map(bar).unwrap_or_default(),
    ]
}

/// A server's client problems, its breaking changes and the lint findings that fail the gate.
fn details_of(stack: &StackReport, server: &Member, rows: usize) -> Vec<Block> {
    let clients_fail = breaks(&stack.violations, Rule::FailOnClient);
    let mut blocks = Vec::new();
    // The servers of a stack are other people's, so their problems are news only after a change.
    if clients_fail || server.delta.is_some() {
        blocks.extend(clients::news(&server.clients, clients_fail, rows));
    }
    if blocks.is_empty() {
        blocks.extend(list(lost_by_the_owner(stack, server)));
    }
    blocks.extend(report::breaking::blocks(
        &server.breaking,
        &server.may_break,
        &server.cautions,
        false,
        rows,
    ));
    if let Some(findings) = list(server.findings.iter().map(details::finding)) {
        let count = thousands(server.findings.len() as i64);
        let title = format!("Lint findings ({count})");
        blocks.push(Block::Folded(title, vec![findings]));
    }
    if !blocks.is_empty() {
        blocks.insert(0, paragraph(format!("In {}:", quoted(&server.name))));
    }
    blocks
}

fn names<T: Deref<Target = str>>(names: &[T]) -> String {
    series(names.iter().map(|name| quoted(name)), 10)
}

fn notes(stack: &StackReport) -> Vec<String> {
    let mut notes = Vec::new();
    for server in &stack.servers {
        if let Some(error) = &server.error {
            let name = quoted(&server.name);
            notes.push(format!("{name} could not be measured. {error}"));
        }
    }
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
    let instructions = stack
        .servers
        .iter()
        .filter_map(|server| server.instruction_tokens)
        .fold(0, i64::saturating_add);
    if instructions > 0 {
        let tokens = plural(instructions, "token");
        notes.push(format!("The servers' instructions add {tokens}."));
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
