//! Several servers together.

use super::document::{Block, bar, led, list, paragraph, table};
use super::profile;
use super::report::{self, violations};
use crate::base::words::{plural, quoted, series, signed, thousands};
use crate::formats::stack::{Member, Stack};

pub fn document(stack: &Stack, how_to_accept: &str) -> Vec<Block> {
    let total = format!(
        "{}{} in {}",
        if stack.is_floor { "at least " } else { "" },
        plural(stack.total_tokens, "token"),
        plural(stack.servers.len(), "server")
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
    let mut blocks = vec![Block::Heading(heading, Some(stack.verdict))];
    blocks.extend(violations::broken(&stack.violations, usize::MAX));
    if !stack.violations.is_empty() {
        blocks.push(led(
            "To pass:",
            violations::steps(&stack.violations, Some(how_to_accept)).join("; and ") + ".",
        ));
    }
    blocks.extend(stack.accepted_by.as_ref().map(|by| violations::acceptance(by, &stack.waived)));
    let most = stack.servers.first().and_then(|server| server.total_tokens).unwrap_or(1) as f64;
    let change = if stack.baseline_tokens.is_some() { ">Change" } else { "" };
    blocks.extend(table(
        ["Server", ">Tokens", change, ">Tools", ">Share", ""],
        stack.servers.iter().map(|server| row(server, most)),
    ));
    blocks.extend(list(notes(stack)));
    let heaviest = stack
        .heaviest_tools
        .iter()
        .map(|tool| [quoted(&tool.name), quoted(&tool.server), thousands(tool.tokens)]);
    blocks.extend(
        table(["Tool", "Server", ">Tokens"], heaviest)
            .map(|table| Block::Folded("Heaviest tools".to_owned(), vec![table])),
    );
    blocks.extend(profile::cost(&stack.cost));
    blocks.extend(stack.estimates.values().map(|estimate| paragraph(profile::estimate(estimate))));
    blocks
}

fn row(server: &Member, most: f64) -> [String; 6] {
    [
        quoted(&server.name),
        server.total_tokens.map_or("unknown".to_owned(), thousands),
        server.delta.map(signed).unwrap_or_default(),
        server.tool_count.map(thousands).unwrap_or_default(),
        server.share_percent.map(|share| format!("{share:.1}%")).unwrap_or_default(),
        server.total_tokens.map(|tokens| bar(tokens as f64 / most)).unwrap_or_default(),
    ]
}

fn notes(stack: &Stack) -> Vec<String> {
    let names = |names: &[String]| series(names.iter().map(|name| quoted(name)), 10);
    let failure = |server: &Member| {
        Some(format!("{} could not be measured. {}", quoted(&server.name), server.error.as_ref()?))
    };
    let mut notes: Vec<_> = stack.servers.iter().filter_map(failure).collect();
    let mut shared: indexmap::IndexMap<&[String], Vec<String>> = indexmap::IndexMap::new();
    stack
        .collisions
        .iter()
        .for_each(|collision| shared.entry(&collision.servers).or_default().push(collision.name.clone()));
    notes.extend(shared.iter().map(|(servers, tools)| {
        format!("{} have tools of the same name: {}.", names(servers), names(tools))
    }));
    for (title, servers) in [
        ("Removed since the baseline", &stack.removed_servers),
        ("Disabled, and so not counted", &stack.disabled_servers),
    ] {
        notes.extend((!servers.is_empty()).then(|| format!("{title}: {}.", names(servers))));
    }
    notes.extend(stack.warnings.iter().cloned());
    notes
}
