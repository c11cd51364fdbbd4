//! The gate's report: the verdict and the delta first, then what to do, then the details.

pub mod badge_page;
pub mod breaking;
pub mod causes;
pub mod clients;
pub mod cost;
pub mod cuts;
pub mod details;
pub mod gate_changes;
pub mod locations;
pub mod measurement;
pub mod profile_advice;
mod shared;
pub mod tasks;
pub mod violations;

use crate::clients::Basis;
use crate::formats::changes::Movement;
use crate::formats::report::{BaselineRef, Report, SdkChange, ServerReport};
use crate::formats::sizes::{ProbeSize, ProviderCount, SideList};
use crate::formats::violations::breaks;
use crate::gate::{Rule, Verdict};
use crate::list::resolved::Package;
use crate::render::document::{Block, Span, led, paragraph, table};
use crate::text::phrases::{plural, quoted, series, signed, signed_percent, thousands};

const NOTHING_JUDGED: &str = "nothing was judged";

/// `rows` of each table are shown unfolded.
pub fn document(report: &Report, rows: usize) -> Vec<Block> {
    let error = report
        .error
        .as_ref()
        .map(|error| led("Not published:", error));
    let is_harmed = report.servers.iter().any(shows_harm);
    let looser = gate_changes::looser(
        report
            .servers
            .iter()
            .flat_map(|server| &server.limit_changes),
    );
    if let [server] = &report.servers[..] {
        let heading = Block::Heading(
            format!("Context cost of {}", title(server)),
            server.judged.then(|| tone(report.verdict, is_harmed)),
        );
        return [heading]
            .into_iter()
            .chain(looser)
            .chain(error)
            .chain(body(server, rows))
            .collect();
    }
    let is_news = report
        .servers
        .iter()
        .any(|server| server.has_edits() || has_other_changes(server));
    let mut parts = vec![
        match report.servers.iter().all(|server| server.nothing_judged) {
            true => NOTHING_JUDGED.to_owned(),
            false => outcome(report.verdict).to_owned(),
        },
    ];
    parts.extend(match report.sum(|server| server.delta) {
        Some(0) if is_news => Some("same size".to_owned()),
        delta => change(delta, report.delta_percent()),
    });
    let mut blocks = vec![Block::Heading(
        format!(
            "Context cost of {}: {}",
            plural(report.servers.len(), "server"),
            parts.join(", ")
        ),
        Some(tone(report.verdict, is_harmed)),
    )];
    blocks.extend(looser);
    blocks.extend(error);
    let mut servers: Vec<_> = report.servers.iter().collect();
    servers.sort_by_key(|server| std::cmp::Reverse(server.verdict));
    blocks.extend(table(
        ["Server", "Verdict", ">Tokens", ">Change"],
        servers.iter().map(|server| summary_row(server)),
    ));
    let (own, shared) = shared::split(&servers);
    for (names, edits) in shared {
        blocks.push(Block::Subheading(
            format!("In {}", series(names.into_iter().map(quoted), 5)),
            None,
        ));
        let mut section = clients::news(&edits.clients, false, rows);
        section.extend(changes(&edits, rows));
        blocks.extend(folded_last(section));
    }
    for (server, own) in servers.into_iter().zip(own) {
        let has_own_news = own.has_news()
            || !own.causes.is_empty()
            || !own.breaking.is_empty()
            || !own.may_break.is_empty();
        if has_own_news
            || !own.warnings.is_empty()
            || !own.inherited.is_empty()
            || own.accepted_by.is_some()
        {
            blocks.push(Block::Subheading(
                title(server),
                Some(tone(server.verdict, shows_harm(server))),
            ));
            blocks.extend(body(&own, rows));
        }
    }
    blocks
}

fn shows_harm(server: &ServerReport) -> bool {
    server.nothing_judged || !signs_of_harm(server).is_empty()
}

fn outcome_of(server: &ServerReport) -> &'static str {
    if server.nothing_judged {
        NOTHING_JUDGED
    } else {
        outcome(server.verdict)
    }
}

/// The heading's warnings, such as "1 task lost".
fn signs_of_harm(server: &ServerReport) -> Vec<String> {
    let flaws = clients::newsworthy(&server.clients, false);
    let flaw = if server.baseline.is_some() {
        clients::kind_of(&flaws)
    } else {
        "client problem"
    };
    let grown = server.probes.iter().filter(|probe| {
        probe
            .moved_from()
            .is_some_and(|before| probe.tokens > before)
    });
    let counts = [
        (server.lost_tasks(), "task", " lost"),
        (flaws.len(), flaw, ""),
        (server.breaking.len(), "breaking change", ""),
        (grown.count(), "answer", " grew"),
    ];
    let counted = counts.into_iter().filter(|(count, ..)| *count > 0);
    let damage = (!server.damage.is_empty()).then(|| "looks damaged".to_owned());
    let is_looser = server.limit_changes.iter().any(|change| change.is_looser);
    is_looser
        .then(|| "gate edited".to_owned())
        .into_iter()
        .chain(damage)
        .chain(counted.map(|(count, noun, verb)| plural(count, noun) + verb))
        .collect()
}

/// Whether anything has changed that the size of the tools does not show.
fn has_other_changes(server: &ServerReport) -> bool {
    shows_harm(server)
        || !server.cautions.is_empty()
        || server
            .probes
            .iter()
            .any(|probe| probe.moved_from().is_some())
}

/// The verdict to colour a heading by. A list that shows harm can pass the gate, but it gets a
/// warning sign, so that nobody merges it on the strength of a green tick.
pub fn tone(verdict: Verdict, is_harmed: bool) -> Verdict {
    if verdict == Verdict::Pass && is_harmed {
        Verdict::Error
    } else {
        verdict
    }
}

pub fn outcome(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "passed",
        Verdict::Fail => "failed",
        Verdict::Error => "error",
    }
}

pub fn change(delta: Option<i64>, percent: Option<f64>) -> Option<String> {
    Some(match delta? {
        0 => "no change".to_owned(),
        delta => {
            // The report has two decimals, so a tiny change has a percentage of zero there.
            let share = match percent? {
                0.0 => "under 0.01%".to_owned(),
                percent => signed_percent(percent),
            };
            let sign = if delta > 0 { "+" } else { "" };
            format!("{sign}{} ({share})", plural(delta, "token"))
        }
    })
}

fn summary_row(server: &ServerReport) -> [String; 4] {
    let first = server.total_tokens.map(|_| "first".to_owned());
    let unknown = || "unknown".to_owned();
    [
        quoted(&server.name),
        [vec![outcome_of(server).to_owned()], signs_of_harm(server)]
            .concat()
            .join(", "),
        server.total_tokens.map_or_else(unknown, thousands),
        server.delta.map(signed).or(first).unwrap_or_else(unknown),
    ]
}

fn title(server: &ServerReport) -> String {
    let figure = match (server.delta, server.total_tokens) {
        (Some(0), _) if has_other_changes(server) => Some("same size".to_owned()),
        (Some(0), _) if server.has_edits() => Some("no change in size".to_owned()),
        (Some(_), _) => change(server.delta, server.delta_percent),
        (None, Some(tokens)) => Some(plural(tokens, "token")),
        (None, None) => server
            .error
            .as_ref()
            .and_then(|error| error.kind)
            .map(|_| "could not be measured".to_owned()),
    };
    let mut parts = Vec::from_iter(server.judged.then(|| outcome_of(server).to_owned()));
    parts.extend(figure);
    parts.extend(signs_of_harm(server));
    format!("{}: {}", quoted(&server.name), parts.join(", "))
}

fn body(server: &ServerReport, rows: usize) -> Vec<Block> {
    if let Some(error) = &server.error {
        let mut blocks = vec![paragraph(&error.message)];
        if !error.stderr.is_empty() {
            blocks.push(Block::ServerLog(error.stderr.clone()));
        }
        return blocks;
    }
    let clients_fail = breaks(&server.violations, Rule::FailOnClient);
    let mut blocks = tasks::news(
        &server.tasks,
        server.task_coverage.as_ref(),
        is_unchecked(server, Rule::FailOnTask),
        rows,
    );
    blocks.extend(clients::news(&server.clients, clients_fail, rows));
    blocks.push(figures(server));
    if !server.damage.is_empty() {
        blocks.push(led(
            "The list looks damaged, so this drop may be no saving.",
            server.damage.join(" "),
        ));
    }
    blocks.extend(violations::blocks(&server.judgement(), rows));
    blocks.extend(changes(server, rows));
    folded_last(blocks)
}

/// Folded sections go last, because readers stop at the first one.
fn folded_last(mut blocks: Vec<Block>) -> Vec<Block> {
    blocks.sort_by_key(|block| matches!(block, Block::Folded(..) | Block::Rest(..)));
    blocks
}

/// Whether a gate has let this kind of harm pass only because it was not asked to fail on it.
fn is_unchecked(server: &ServerReport, rule: Rule) -> bool {
    server.judged && !breaks(&server.violations, rule) && !breaks(&server.waived, rule)
}

/// What changed and what follows from it, with the details last.
fn changes(server: &ServerReport, rows: usize) -> Vec<Block> {
    let mut blocks = Vec::from_iter(causes::summary(&server.causes, rows));
    if let Some(SdkChange { before, after }) = &server.sdk_change
        && let Some(change) = Package::change(Some(before), Some(after))
    {
        blocks.push(paragraph(format!("The MCP SDK changed too, {change}. It writes the schemas, so some of this may be its doing.")));
    }
    if server.accepts_the_same_calls {
        blocks.push(paragraph(
            "The input schemas accept the same calls as before.",
        ));
    }
    blocks.extend(moved_answers(&server.probes));
    blocks.extend(clients::mended(&server.clients));
    blocks.extend(server.recent_growth.map(|growth| {
        paragraph(format!(
            "With this change, it has grown by {} ({}) in the last {} days.",
            plural(growth.delta, "token"),
            signed_percent(growth.percent),
            growth.days
        ))
    }));
    blocks.extend(breaking::blocks(
        &server.breaking,
        &server.may_break,
        &server.cautions,
        is_unchecked(server, Rule::FailOnBreaking),
        rows,
    ));
    // As a list, these would run on from the one above, and read as more of its changes.
    let notes = violations::notes(server).chain(server.warnings.iter().cloned());
    blocks.extend(notes.map(paragraph));
    blocks.extend(details::folded(server, rows));
    blocks
}

fn moved_answers(probes: &[ProbeSize]) -> Vec<Block> {
    let sentence = |probe: &ProbeSize| {
        let before = probe.moved_from()?;
        let verb = if probe.tokens > before {
            "grew"
        } else {
            "shrank"
        };
        let sizes = format!(
            "from {} to {}",
            thousands(before),
            plural(probe.tokens, "token")
        );
        let remark = binary_content(probe).map(|remark| format!(" ({remark})"));
        Some(paragraph(format!(
            "The answer to {} {verb} {sizes}{}.",
            quoted(&probe.name),
            remark.unwrap_or_default()
        )))
    };
    probes.iter().filter_map(sentence).collect()
}

fn binary_content(probe: &ProbeSize) -> Option<String> {
    let images = probe
        .image_tokens
        .filter(|tokens| *tokens > 0)
        .map(|tokens| format!("{} of them are an estimate for images", thousands(tokens)));
    let others = probe.uncounted_blocks.map(|blocks| {
        format!(
            "uncounted: {} of other binary content",
            plural(blocks, "block")
        )
    });
    images
        .into_iter()
        .chain(others)
        .reduce(|one, other| format!("{one}; {other}"))
}

fn figures(server: &ServerReport) -> Block {
    // The heading counts the instructions too. So where they moved, these totals include them.
    let moved_instructions = server
        .instructions
        .filter(|moved| moved.delta.is_some_and(|delta| delta != 0));
    let total = server
        .total_tokens
        .map(|tools| tools.saturating_add(moved_instructions.map_or(0, |moved| moved.after)));
    let delta = server.delta.filter(|delta| *delta != 0);
    let before = total
        .zip(delta)
        .map(|(total, delta)| format!("{} → ", thousands(total.saturating_sub(delta))));
    let and_instructions = if moved_instructions.is_some() {
        " and the instructions"
    } else {
        ""
    };
    let view = in_view(server.basis);
    let against = match &server.baseline {
        Some(baseline) => format!(", against {}", baseline_name(baseline)),
        None if server.nothing_judged => {
            ". There is no baseline and no budget. To judge a change, give `--against` a git branch"
                .to_owned()
        }
        None if server.only_budgets_judged => ". Only budgets are judged".to_owned(),
        None => ". This is the first measurement, so only budgets are judged".to_owned(),
    };
    let mut rest = format!(
        " {} in {}{and_instructions}{view}{against}.",
        if total == Some(1) { "token" } else { "tokens" },
        plural(server.tool_count.unwrap_or(0), "tool")
    );
    let (other_name, other_view) = if server.basis != Basis::Wire {
        ("The whole tool list", server.wire)
    } else {
        ("The part that a model is sent", server.model)
    };
    let other_view = other_view.filter(|moved| tells_something_else(*moved, server));
    let instructions = server
        .instructions
        .filter(|moved| moved.after > 0 || moved.before.is_some_and(|before| before > 0));
    for (name, moved) in [(other_name, other_view), ("Instructions", instructions)] {
        rest.extend(moved.map(|moved| format!(" {name}: {}.", movement(moved))));
    }
    rest.extend(
        server
            .provider_counts
            .iter()
            .map(|count| format!(" {}", provider_count(count))),
    );
    Block::Paragraph(vec![
        Span::Plain(before.unwrap_or_default()),
        Span::Strong(total.map_or("unknown".to_owned(), thousands)),
        Span::Plain(rest),
    ])
}

/// A figure that moves within a fifth of the main one says the same again.
fn tells_something_else(other: Movement, server: &ServerReport) -> bool {
    let main = server
        .total_tokens
        .zip(server.baseline_tokens)
        .map(|(now, before)| now.saturating_sub(before));
    match other.delta.zip(main) {
        Some((delta, main)) => delta.abs_diff(main) > main.unsigned_abs() / 5,
        None => Some(other.after) != server.total_tokens,
    }
}

/// Follows a number of tokens, to say which view it is in.
pub fn in_view(basis: Basis) -> String {
    match basis.client() {
        Some(client) => format!(" as {} sends them", client.title()),
        None if basis == Basis::Model => " as a model gets them".to_owned(),
        None if basis == Basis::Claude => " as Claude counts them".to_owned(),
        None => String::new(),
    }
}

fn baseline_name(baseline: &BaselineRef) -> String {
    let commit = baseline
        .commit
        .as_ref()
        .map(|commit| format!(" at {}", commit.chars().take(7).collect::<String>()));
    quoted(
        baseline
            .source
            .as_ref()
            .or(baseline.branch.as_ref())
            .map_or("", String::as_str),
    ) + &commit.unwrap_or_default()
}

fn movement(moved: Movement) -> String {
    match moved
        .before
        .zip(moved.delta)
        .filter(|(_, delta)| *delta != 0)
    {
        Some((0, _)) => format!("0 → {}", thousands(moved.after)),
        Some((before, delta)) => format!(
            "{} → {} ({})",
            thousands(before),
            thousands(moved.after),
            signed_percent(100.0 * delta as f64 / before as f64)
        ),
        None if moved.delta == Some(0) => format!("{}, as before", thousands(moved.after)),
        None => thousands(moved.after),
    }
}

fn provider_count(count: &ProviderCount) -> String {
    match count.tokens {
        Some(tokens) => format!(
            "Measured by {}: {}.{}",
            quoted(&count.model),
            thousands(tokens),
            cost::refused_tools(&count.rewritten, &count.left_out)
        ),
        None => format!(
            "The count by {} is unavailable: {}.",
            quoted(&count.model),
            count.unavailable.as_deref().unwrap_or("no answer")
        ),
    }
}

/// Prompts, resources and templates, in one sentence.
pub fn side_lists(lists: &[SideList]) -> Option<String> {
    let describe = |list: &SideList| {
        let noun = if list.kind == "resourceTemplates" {
            "resource template"
        } else {
            list.kind.trim_end_matches('s')
        };
        list.count
            .zip(list.tokens)
            .map_or(format!("{noun}s (unavailable)"), |(count, tokens)| {
                format!("{} ({})", plural(count, noun), plural(tokens, "token"))
            })
    };
    let parts: Vec<_> = lists
        .iter()
        .filter(|list| list.count != Some(0))
        .map(describe)
        .collect();
    (!parts.is_empty()).then(|| format!("Counted apart: {}.", series(parts, 3)))
}

pub fn probe_sizes(probes: &[ProbeSize]) -> Option<Block> {
    let row = |probe: &ProbeSize| {
        let before = probe
            .baseline_tokens
            .filter(|before| *before != probe.tokens);
        let before = before.map(|before| format!("{} → ", thousands(before)));
        [
            quoted(&probe.name),
            before.unwrap_or_default() + &thousands(probe.tokens),
            thousands(probe.bytes),
            binary_content(probe).unwrap_or_default(),
        ]
    };
    table(
        ["Answer to", ">Tokens", ">Bytes", ""],
        probes.iter().map(row),
    )
}
