//! What clients send, and their problems.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use itertools::Itertools;

use super::causes::place;
use super::locations;
use crate::clients::{Client, Effect, Evidence};
use crate::formats::clients::{ClientReport, Problem};
use crate::list::capture::within_tool;
use crate::render::document::{Block, led, table};
use crate::source_lines::Location;
use crate::text::phrases::{plural, quoted, series, thousands};

/// More flaws than this are shown by their kinds.
const MOST_APART: usize = 3;

/// One flaw of the list, with every client that it troubles.
pub struct GroupedProblem<'a> {
    /// As the client that suffers most has it.
    pub problem: &'a Problem,
    clients_by_effect: BTreeMap<Effect, BTreeSet<Client>>,
    /// Each client's own problem, which has its evidence and its version.
    by_client: BTreeMap<Client, &'a Problem>,
    /// For a new flaw: an older one by which one of those clients already fails as a whole.
    older: Option<(Client, &'a Problem)>,
}

impl GroupedProblem<'_> {
    /// Codex writes `_` for a hyphen, which MCP allows and the other clients keep. No user notices that.
    pub fn is_harmless(&self) -> bool {
        &*self.problem.rule == "name-characters"
            && self.clients_by_effect == [(Effect::Renamed, [Client::Codex].into())].into()
    }
}

/// The flaws behind the chosen problems, the gravest first.
pub fn flaws(
    clients: &[ClientReport],
    is_chosen: impl Fn(&Problem) -> bool,
) -> Vec<GroupedProblem<'_>> {
    let mut flaws: IndexMap<_, GroupedProblem> = IndexMap::new();
    for client in clients {
        let is_old_failure = |problem: &&Problem| {
            problem.is_new == Some(false) && problem.effect <= Effect::ServerLost
        };
        let old_failure = client.problems.iter().find(is_old_failure);
        for problem in client.problems.iter().filter(|problem| is_chosen(problem)) {
            // The branches of a union have one name, and would read as the same line.
            let flaw = flaws
                .entry((
                    &problem.rule,
                    &problem.tool,
                    place(within_tool(&problem.path)),
                ))
                .or_insert(GroupedProblem {
                    problem,
                    clients_by_effect: BTreeMap::new(),
                    by_client: BTreeMap::new(),
                    older: None,
                });
            flaw.clients_by_effect
                .entry(problem.effect)
                .or_default()
                .insert(client.id);
            flaw.by_client.insert(client.id, problem);
            let older = old_failure.filter(|old| problem.is_new() && old.effect == problem.effect);
            flaw.older = flaw.older.or(older.map(|older| (client.id, older)));
            if problem.effect < flaw.problem.effect {
                flaw.problem = problem;
            }
        }
    }
    let mut flaws: Vec<_> = flaws.into_values().collect();
    flaws.sort_by_key(|flaw| flaw.problem.effect);
    flaws
}

/// The flaws that a change brought, and those that fail the gate.
pub fn newsworthy(clients: &[ClientReport], fail_the_gate: bool) -> Vec<GroupedProblem<'_>> {
    let mut flaws = flaws(clients, |problem| {
        problem.is_new() || (fail_the_gate && problem.effect.is_grave() && !problem.is_exempt)
    });
    flaws.retain(|flaw| !flaw.is_harmless());
    flaws
}

/// The noun for these flaws, which must not blame a change for what was there before it.
pub fn kind_of(flaws: &[GroupedProblem]) -> &'static str {
    let worse = flaws.iter().filter(|flaw| flaw.problem.is_worse).count();
    match worse {
        _ if !flaws.iter().all(|flaw| flaw.problem.is_new()) => "client problem",
        0 => "new client problem",
        _ if worse == flaws.len() => "worsened client problem",
        _ => "new or worsened client problem",
    }
}

/// One sentence for the problems that a change took away.
pub fn mended(clients: &[ClientReport]) -> Option<Block> {
    let mut places: IndexMap<_, BTreeSet<Client>> = IndexMap::new();
    for client in clients {
        for problem in client
            .mended
            .iter()
            .filter(|problem| problem.effect < Effect::Renamed)
        {
            places
                .entry((&problem.rule, &problem.tool))
                .or_default()
                .insert(client.id);
        }
    }
    let mut kinds: IndexMap<_, Vec<String>> = IndexMap::new();
    for ((rule, tool), clients) in &places {
        let place = tool.as_deref().map_or("the list".to_owned(), quoted);
        kinds.entry((rule, clients)).or_default().push(place);
    }
    let sentences = kinds.into_iter().map(|((rule, clients), tools)| {
        format!(
            "{} in {}, which troubled {}",
            quoted(rule),
            series(tools, MOST_APART),
            titles(clients)
        )
    });
    (!places.is_empty()).then(|| {
        led(
            &format!("{} mended:", plural(places.len(), "client problem")),
            sentences.take(MOST_APART).join("; ") + ".",
        )
    })
}

/// `rows` of the newsworthy flaws are shown unfolded.
pub fn news(clients: &[ClientReport], fail_the_gate: bool, rows: usize) -> Vec<Block> {
    let flaws = newsworthy(clients, fail_the_gate);
    if flaws.is_empty() {
        return Vec::new();
    }
    let title = plural(flaws.len(), kind_of(&flaws));
    let are_alike = flaws.len() == 2 && flaws[0].problem.message == flaws[1].problem.message;
    let mut shown = if flaws.len() <= MOST_APART && !are_alike {
        each(&flaws)
    } else {
        folded(&flaws)
    };
    shown.truncate(rows);
    let is_whole = shown.len() == flaws.len() || are_alike;
    let mut blocks = vec![led(&format!("{title}:"), ""), Block::List(shown)];
    if !is_whole {
        blocks.push(Block::Rest(
            format!("All {title}"),
            vec![Block::List(each(&flaws))],
        ));
    }
    blocks
}

/// One sentence for each flaw.
pub fn each(flaws: &[GroupedProblem]) -> Vec<String> {
    flaws.iter().map(|flaw| describe(flaw, &[])).collect()
}

/// One sentence for all the flaws that have the same rule and the same effects.
pub fn folded(flaws: &[GroupedProblem]) -> Vec<String> {
    folded_with_locations(flaws)
        .into_iter()
        .map(|(_, sentence)| sentence)
        .collect()
}

pub fn folded_with_locations<'a>(
    flaws: &[GroupedProblem<'a>],
) -> Vec<(Option<&'a Location>, String)> {
    let mut alike: IndexMap<_, Vec<&GroupedProblem>> = IndexMap::new();
    for flaw in flaws {
        alike
            .entry((&flaw.problem.rule, &flaw.clients_by_effect))
            .or_default()
            .push(flaw);
    }
    alike
        .values()
        .map(|group| {
            (
                group[0].problem.source.as_ref(),
                describe(group[0], &group[1..]),
            )
        })
        .collect()
}

fn describe(
    GroupedProblem {
        problem,
        clients_by_effect,
        by_client,
        older,
    }: &GroupedProblem,
    others: &[&GroupedProblem],
) -> String {
    let mut location = match (&problem.tool, within_tool(&problem.path)) {
        (None, _) if problem.path == "/instructions" => "the instructions".to_owned(),
        (None, _) => "the list".to_owned(),
        (Some(tool), "" | "/name") => quoted(tool),
        (Some(tool), path) => format!("{}, {}", quoted(tool), place(path)),
    };
    location += &locations::at(problem.source.as_ref());
    match others {
        [] => {}
        [
            GroupedProblem {
                problem: Problem {
                    tool: Some(other), ..
                },
                ..
            },
        ] if problem.tool.as_ref() != Some(other) => {
            location += &format!(", and in {}", quoted(other));
        }
        _ => location += &format!(", and {} more", thousands(others.len() as i64)),
    }
    let mut effects: Vec<_> = clients_by_effect
        .iter()
        .flat_map(|(effect, clients)| consequences(*effect, clients, by_client))
        .collect();
    effects.extend(older.map(|(client, older)| {
        let owner = older.tool.as_deref().map_or("the list".to_owned(), quoted);
        format!("With {} that was so before this change too, by {} in {owner}, which needs mending as well.", client.title(), quoted(&older.rule))
    }));
    format!(
        "{} in {location}: {} {} {}",
        quoted(&problem.rule),
        problem.message.clone()
            + if problem.is_worse {
                " The baseline has this problem too, and this change adds to it."
            } else {
                ""
            },
        effects.join(" "),
        problem.fix
    )
}

fn titles(clients: &BTreeSet<Client>) -> String {
    series(
        clients.iter().map(|client| client.title().to_owned()),
        usize::MAX,
    )
}

/// What we know ourselves and what users report each get a sentence.
fn consequences(
    effect: Effect,
    clients: &BTreeSet<Client>,
    problems: &BTreeMap<Client, &Problem>,
) -> Vec<String> {
    let (mut known, mut reported) = (Vec::new(), Vec::new());
    for client in clients {
        let (title, problem) = (client.title(), problems[client]);
        match (problem.evidence, problem.version.as_deref()) {
            (Some(Evidence::Reported), _) => reported.push(title.to_owned()),
            (Some(Evidence::Read), _) => known.push(format!("{title} (by its source)")),
            (Some(Evidence::Captured), Some(version)) => known.push(format!("{title} {version}")),
            _ => known.push(title.to_owned()),
        }
    }
    let clause = match effect {
        Effect::RequestFails => "Every request fails with",
        Effect::ServerLost => "All tools are lost in",
        Effect::CallsFail => "Every call of the tool fails in",
        Effect::ToolDropped => "The model is not given it in",
        Effect::TextLost => "The model does not see that part in",
        Effect::Renamed => "The model sees another name in",
    };
    let by_reports = format!("Users report that {}", clause.to_lowercase());
    let groups = [(clause, known), (&by_reports, reported)].into_iter();
    groups
        .filter(|(_, clients)| !clients.is_empty())
        .map(|(clause, clients)| format!("{clause} {}.", series(clients, usize::MAX)))
        .collect()
}

/// The two figures of each client that is counted, with the baseline's where they differ.
pub fn figures(clients: &[ClientReport]) -> Option<Block> {
    let cell = |before: Option<i64>, now: i64| match before {
        Some(before) if before != now => format!("{} → {}", thousands(before), thousands(now)),
        _ => thousands(now),
    };
    let row = |client: &ClientReport| {
        let title = format!("{} {}", client.id.title(), &*client.version);
        let loss = client
            .problems
            .iter()
            .find(|problem| problem.effect == Effect::ServerLost);
        if let Some(loss) = loss.filter(|_| client.loaded_tokens.is_some()) {
            let tool = loss
                .tool
                .as_ref()
                .map(|tool| format!(" in {}", quoted(tool)));
            return Some([
                title,
                "loses the server".to_owned(),
                format!("by {}{}", quoted(&loss.rule), tool.unwrap_or_default()),
            ]);
        }
        Some([
            title,
            cell(client.baseline_up_front_tokens, client.up_front_tokens?),
            cell(client.baseline_loaded_tokens, client.loaded_tokens?),
        ])
    };
    table(
        ["Client", ">Up front, by default", ">With every tool loaded"],
        clients.iter().filter_map(row),
    )
}
