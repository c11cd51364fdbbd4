//! Several servers together, in the same shape as the report on one.

use mcp_cost_core::formats::clients::ClientReport;
use mcp_cost_core::formats::violations::breaks;
use mcp_cost_core::gate::{Rule, Verdict};
use mcp_cost_core::render::document::{Block, Span, bar, paragraph, table};
use mcp_cost_core::render::screen::{Budget, Point, Screen};
use mcp_cost_core::report::clients::GroupedProblem;
use mcp_cost_core::report::details::{self, fold, listed};
use mcp_cost_core::report::figures::{self, Sizes};
use mcp_cost_core::report::{breaking, clients, cost, gate_changes, heading, points, violations};
use mcp_cost_core::text::phrases::{plural, quoted, signed, thousands};

use super::json::{Member, StackReport};
use super::notes;
use crate::run::calls::wording;

/// At most `rows` of the servers are shown unfolded.
pub fn document(stack: &StackReport, rows: usize) -> Vec<Block> {
    let is_harmed = stack.limit_changes.iter().any(|change| change.is_looser)
        || stack.servers.iter().any(is_harmed);
    let screen = Screen {
        heading: heading(stack),
        tone: Some(heading::tone(stack.verdict, is_harmed)),
        opening: opening(stack),
        points: by_consequence(stack),
        tables: Box::new(|rows| Vec::from_iter(server_table(stack, rows))),
        closing: violations::closing(&stack.judgement())
            .into_iter()
            .chain(where_to_cut(stack))
            .collect(),
    };
    let mut blocks = screen.fit(Budget::PROFILE.with_rows(rows));
    let has_every_server = |block: &Block| matches!(block, Block::Table(table) if table.rows.len() == stack.servers.len());
    if !blocks.iter().any(has_every_server) {
        blocks.extend(fold(
            "All servers",
            Vec::from_iter(server_table(stack, usize::MAX)),
        ));
    }
    blocks.extend(fold(
        "The limits in figures",
        violations::details(&stack.violations),
    ));
    blocks.extend(
        stack
            .servers
            .iter()
            .flat_map(|server| details_of(stack, server)),
    );
    blocks.extend(calls(stack, rows));
    let heaviest = stack.heaviest_tools.iter().map(|tool| {
        [
            quoted(&tool.name),
            quoted(&tool.server),
            thousands(tool.tokens),
        ]
    });
    blocks.extend(fold(
        "Heaviest tools",
        Vec::from_iter(table(["Tool", "Server", ">Tokens"], heaviest)),
    ));
    blocks
}

/// What each client sends, and the prices.
pub fn other_figures(stack: &StackReport) -> Option<Block> {
    // With nothing measured, each figure would be a zero that means "unknown".
    sizes(stack)?;
    let mut blocks = Vec::from_iter(clients::figures(&stack.clients));
    let has_tools = stack
        .servers
        .iter()
        .any(|server| server.tool_count > Some(0));
    blocks.extend(cost::by_model(&stack.cost, has_tools));
    blocks.extend(stack.estimates.values().map(cost::estimate).map(paragraph));
    fold("Other figures", blocks)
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

fn is_harmed(server: &Member) -> bool {
    let has_new_problems =
        server.delta.is_some() && !clients::newsworthy(&server.clients, false).is_empty();
    has_new_problems || !server.damage.is_empty() || !server.breaking.is_empty()
}

/// `None` if no server was measured.
fn sizes(stack: &StackReport) -> Option<Sizes> {
    stack
        .servers
        .iter()
        .find_map(|server| server.total_tokens)?;
    let instructions = stack
        .servers
        .iter()
        .filter_map(Member::instructions_in_the_basis);
    let after = instructions.fold(stack.total_tokens, i64::saturating_add);
    Some(Sizes {
        before: stack.delta.map(|delta| after.saturating_sub(delta)),
        after,
    })
}

/// The client that the config belongs to, and what it sends up front.
fn up_front(stack: &StackReport) -> Option<(&ClientReport, i64)> {
    let owner = stack
        .clients
        .iter()
        .find(|client| Some(client.id) == stack.client)?;
    Some((owner, owner.up_front_tokens?))
}

fn heading(stack: &StackReport) -> String {
    let name = quoted(&stack.name);
    let all = plural(stack.servers.len(), "server");
    let unmeasured = stack
        .servers
        .iter()
        .filter(|server| server.error.is_some())
        .count();
    let size = sizes(stack).map_or("has no servers that would start".to_owned(), heading::size);
    match (stack.verdict, stack.delta, up_front(stack)) {
        _ if unmeasured > 0 => format!("{unmeasured} of {all} in {name} could not be measured"),
        (Verdict::Error, ..) => format!("{name} could not be checked"),
        (Verdict::Fail, ..) => format!(
            "{name} {}",
            heading::failure(&stack.judgement(), &size, |_| None)
        ),
        _ if stack.servers.is_empty() => format!("{name} {size}"),
        (_, None, Some((owner, tokens))) => format!(
            "{} sends {} up front for {name}",
            owner.id.title(),
            plural(tokens, "token")
        ),
        (_, None, None) => format!("{name} {size} in {all}"),
        (_, delta, _) => format!(
            "{name} {size}{}",
            heading::passing(&stack.judgement(), delta)
        ),
    }
}

fn opening(stack: &StackReport) -> Vec<Span> {
    let Some(sizes) = sizes(stack) else {
        return Vec::new();
    };
    let in_claude = stack.claude_tokens.map(|after| Sizes {
        before: None,
        after,
    });
    let mut spans = Vec::from_iter(stack.is_floor.then(|| Span::Plain("At least ".to_owned())));
    spans.extend(figures::sentence(stack.basis, sizes, in_claude, ""));
    if let Some((owner, tokens)) = up_front(stack) {
        let loaded = owner.loaded_tokens.filter(|loaded| *loaded != tokens);
        spans.push(Span::Plain(format!(
            " {} {} sends {} up front, in every request{}. Its own prompt, your skills and files such as `CLAUDE.md` or `AGENTS.md` are not counted.",
            owner.id.title(),
            &*owner.version,
            plural(tokens, "token"),
            loaded.map_or(String::new(), |loaded| format!(", and {} with every tool loaded", thousands(loaded)))
        )));
    }
    spans
}

fn by_consequence(stack: &StackReport) -> Vec<Point> {
    let mut all = gate_changes::points(&stack.limit_changes);
    all.extend(
        stack
            .error
            .iter()
            .map(|error| Point::plain(error).pinned_if(true)),
    );
    for server in &stack.servers {
        let name = quoted(&server.name);
        all.extend(server.error.iter().map(|error| {
            Point::new(format!("{name} could not be measured."), error).pinned_if(true)
        }));
        let mut own = Vec::from_iter(points::damage(&server.damage));
        own.extend(breaking::points(&server.breaking, &server.may_break));
        own.extend(server.cautions.iter().map(Point::plain));
        own.extend(clients::points(
            &flaws(stack, server),
            breaks(&stack.violations, Rule::FailOnClient),
        ));
        all.extend(own.into_iter().map(|point| Point {
            lead: format!("{name}: {}", point.lead).trim_end().to_owned(),
            ..point
        }));
    }
    all.extend(violations::over_budget(&stack.violations));
    all.extend(notes::on_the_stack(stack).into_iter().map(Point::plain));
    all
}

/// The servers of a stack are other people's, so a problem is news only after a change, or if it
/// costs the client that owns the config a tool.
fn flaws<'a>(stack: &StackReport, server: &'a Member) -> Vec<GroupedProblem<'a>> {
    let fail_the_gate = breaks(&stack.violations, Rule::FailOnClient);
    let news = clients::newsworthy(&server.clients, fail_the_gate);
    if !news.is_empty() && (fail_the_gate || server.delta.is_some()) {
        return news;
    }
    let owner = server
        .clients
        .iter()
        .find(|client| Some(client.id) == stack.client);
    clients::flaws(owner.map_or(&[], std::slice::from_ref), |problem| {
        problem.effect.is_grave()
    })
}

fn server_table(stack: &StackReport, rows: usize) -> Option<Block> {
    let size = |server: &Member| {
        Some(
            server
                .total_tokens?
                .saturating_add(server.instructions_in_the_basis().unwrap_or(0)),
        )
    };
    let most = stack
        .servers
        .iter()
        .filter_map(size)
        .max()
        .unwrap_or(0)
        .max(1);
    let title_if = |title, has: fn(&Member) -> bool| {
        if stack.servers.iter().any(has) {
            title
        } else {
            ""
        }
    };
    let row = |server: &Member| {
        [
            quoted(&server.name),
            size(server).map_or("unknown".to_owned(), thousands),
            server.delta.map(signed).unwrap_or_default(),
            server.tool_count.map(thousands).unwrap_or_default(),
            server
                .safe_saved_tokens
                .zip(size(server))
                .map(safe_saving)
                .unwrap_or_default(),
            size(server)
                .map(|tokens| bar(tokens as f64 / most as f64))
                .unwrap_or_default(),
        ]
    };
    let header = [
        "Server",
        ">Tokens",
        title_if(">Change", |server| server.delta.is_some()),
        ">Tools",
        ">Safe to cut",
        "",
    ];
    table(header, stack.servers.iter().take(rows).map(row))
}

fn safe_saving((saved, tokens): (i64, i64)) -> String {
    match 100.0 * saved as f64 / tokens.max(1) as f64 {
        percent if percent < 1.0 => thousands(saved.max(0)),
        percent => format!("{} ({percent:.0}%)", thousands(saved)),
    }
}

/// For a stack of a client's config, whose servers `profile` can start.
fn where_to_cut(stack: &StackReport) -> Option<Vec<Span>> {
    let server = stack
        .servers
        .iter()
        .max_by_key(|server| server.safe_saved_tokens)?;
    server
        .safe_saved_tokens
        .filter(|saved| *saved > 0 && stack.delta.is_none() && stack.violations.is_empty())?;
    let command = shell_words::join([
        "mcp-cost",
        "profile",
        "--from",
        stack.config.as_deref()?,
        "--name",
        &server.name,
    ]);
    Some(
        Point::plain(format!(
            "Safe cuts change nothing for a model. {} shows those of one server.",
            quoted(&command)
        ))
        .spans(),
    )
}

fn details_of(stack: &StackReport, server: &Member) -> Vec<Block> {
    let kinds = [
        ("Breaking changes", breaking::each(&server.breaking)),
        (
            "Changes that may break callers",
            breaking::each(&server.may_break),
        ),
        (
            "Problems with clients",
            clients::folded(&flaws(stack, server)),
        ),
        (
            "Lint findings",
            server.findings.iter().map(details::finding).collect(),
        ),
    ];
    let fold = |(title, items)| listed(&format!("{title} in {}", quoted(&server.name)), items);
    kinds.into_iter().filter_map(fold).collect()
}
