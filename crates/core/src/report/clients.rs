//! What clients send, and their problems.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use itertools::Itertools;

use super::causes::place;
use super::locations;
use crate::clients::{Client, Effect, Evidence, ONLY_WITH_ROOM, ONLY_WITHOUT_SEARCH};
use crate::formats::clients::{ClientReport, Problem};
use crate::list::capture::within_tool;
use crate::render::document::{Block, table};
use crate::render::screen::Point;
use crate::source_lines::Location;
use crate::text::phrases::{plural, quoted, series, thousands};

/// The fold has the other kinds of flaws.
const MOST_APART: usize = 3;
const IS_WORSE: &str = "The baseline has this problem too, and this change adds to it.";

/// One flaw of the list, with every client that it affects.
pub struct GroupedProblem<'a> {
    /// As the client that suffers most has it.
    pub problem: &'a Problem,
    clients_by_effect: BTreeMap<Effect, BTreeSet<Client>>,
    /// Each client's own problem, which has its evidence and its version.
    by_client: BTreeMap<Client, &'a Problem>,
    /// For a new flaw: an older one by which one of those clients already fails as a whole.
    older: Option<(Client, &'a Problem)>,
    /// For a new flaw: in how many places the baseline has one in the same words.
    older_alike: usize,
}

impl GroupedProblem<'_> {
    /// Codex writes `_` for a hyphen, which MCP allows and the other clients keep. No user notices that.
    pub fn is_harmless(&self) -> bool {
        &*self.problem.rule == "name-characters"
            && self.clients_by_effect == [(Effect::Renamed, [Client::Codex].into())].into()
    }
}

/// Such a message says who loses which text, so it cannot speak for another client.
fn is_about_one_client(problem: &Problem, client: Client) -> bool {
    problem.effect == Effect::TextLost && problem.message.contains(client.title())
}

/// Its message opens with the case in which it does harm.
fn is_conditional(problem: &Problem) -> bool {
    let conditions = [ONLY_WITHOUT_SEARCH, ONLY_WITH_ROOM];
    conditions
        .iter()
        .any(|condition| problem.message.starts_with(condition))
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
        let old = client
            .problems
            .iter()
            .filter(|problem| problem.is_new == Some(false));
        let old_messages = old.map(|problem| &problem.message).counts();
        for problem in client.problems.iter().filter(|problem| is_chosen(problem)) {
            let own_client = is_about_one_client(problem, client.id).then_some(client.id);
            // The branches of a union have one name, and would read as the same line.
            let flaw = flaws
                .entry((
                    own_client,
                    &problem.rule,
                    &problem.tool,
                    place(within_tool(&problem.path)),
                ))
                .or_insert(GroupedProblem {
                    problem,
                    clients_by_effect: BTreeMap::new(),
                    by_client: BTreeMap::new(),
                    older: None,
                    older_alike: old_messages
                        .get(&problem.message)
                        .filter(|_| problem.is_new())
                        .map_or(0, |count| *count),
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

/// The flaws that a change brought, and those that fail the gate. One that the baseline had less
/// of is no news, and nor is one in a client that refused the server already.
pub fn newsworthy(clients: &[ClientReport], fail_the_gate: bool) -> Vec<GroupedProblem<'_>> {
    let can_fail =
        |problem: &Problem| fail_the_gate && problem.effect.is_grave() && !problem.is_exempt;
    let mut flaws = flaws(clients, |problem| {
        // Longer instructions push out text that a model got before.
        let is_news = !problem.is_worse || problem.path == "/instructions";
        (problem.is_new() && is_news) || can_fail(problem)
    });
    flaws.retain(|flaw| {
        let failed_already = flaw.older.is_some() && flaw.by_client.len() == 1;
        !flaw.is_harmless() && (!failed_already || can_fail(flaw.problem))
    });
    flaws
}

/// The worst of these flaws. It follows the server's name in a heading.
pub fn in_brief(flaws: &[GroupedProblem]) -> Option<String> {
    let flaw = flaws
        .iter()
        .find(|flaw| !flaw.problem.is_exempt && !is_conditional(flaw.problem))?;
    let (effect, clients) = flaw.clients_by_effect.first_key_value()?;
    let is_known = |client: &&Client| flaw.by_client[client].evidence != Some(Evidence::Reported);
    let (client, may) = match clients.iter().find(is_known) {
        Some(client) => (client, ""),
        None => (clients.first()?, "may "),
    };
    let (verb, rest) = match effect {
        Effect::RequestFails => ("break", "every request with"),
        Effect::ServerLost => ("lose", "all its tools in"),
        Effect::CallsFail | Effect::ToolDropped => ("lose", "a tool in"),
        Effect::TextLost => ("lose", "some of its text in"),
        Effect::Renamed => return None,
    };
    let ending = if may.is_empty() { "s" } else { "" };
    Some(format!("{may}{verb}{ending} {rest} {}", client.title()))
}

/// One point for each kind of flaw: what happens, why, and the fix.
pub fn points(flaws: &[GroupedProblem], fail_the_gate: bool) -> Vec<Point> {
    let kinds = by_kind(flaws);
    let point = |(position, group): (usize, &Vec<&GroupedProblem>)| {
        let GroupedProblem {
            problem,
            clients_by_effect,
            by_client,
            older_alike,
            ..
        } = group[0];
        let owners = group.iter().map(|flaw| owner(flaw.problem)).unique();
        let worst = clients_by_effect.iter().take(1);
        let effects =
            worst.flat_map(|(effect, clients)| consequences(*effect, clients, by_client, false));
        let effects = effects.filter(|_| {
            !by_client
                .keys()
                .all(|client| is_about_one_client(problem, *client))
        });
        let before = (*older_alike > 0).then(|| {
            format!(
                "The list already had this in {}.",
                plural(*older_alike, "other place")
            )
        });
        let before = before.or(problem.is_worse.then(|| IS_WORSE.to_owned()));
        let sentences = [problem.message.clone()]
            .into_iter()
            .chain(effects)
            .chain(before);
        let text = format!(
            "{} {} (rule {})",
            sentences.format(" "),
            problem.fix,
            quoted(&problem.rule)
        );
        let spot = match within_tool(&problem.path) {
            path if group.len() == 1 && path.contains("/properties/") => {
                format!(", {}", place(path))
            }
            _ => String::new(),
        };
        // The message has the first one's figures.
        let lead = match group.iter().map(|flaw| &flaw.problem.message).all_equal() {
            false if owners.clone().count() > 1 => format!(
                "In {} (and {} more, below):",
                owner(problem),
                owners.count() - 1
            ),
            _ => format!("In {}{spot}:", series(owners, 2)),
        };
        let point = Point::new(lead, text);
        point.pinned_if(fail_the_gate && position == 0)
    };
    let mut points: Vec<_> = kinds
        .iter()
        .enumerate()
        .take(MOST_APART)
        .map(point)
        .collect();
    if kinds.len() > MOST_APART {
        let rest = plural(kinds.len() - MOST_APART, "more problem");
        points.push(Point::plain(format!("{rest} in clients, listed below.")));
    }
    points
}

fn owner(problem: &Problem) -> String {
    match &problem.tool {
        Some(tool) => quoted(tool),
        None if problem.path == "/instructions" => "the instructions".to_owned(),
        None => "the list".to_owned(),
    }
}

/// One sentence for the problems that a change took away.
pub fn fixed(clients: &[ClientReport]) -> Option<String> {
    let (mut problems, mut helped) = (Vec::new(), BTreeSet::new());
    for client in clients {
        for problem in client
            .mended
            .iter()
            .filter(|problem| problem.effect < Effect::Renamed)
        {
            problems.push(problem);
            helped.insert(client.id);
        }
    }
    let owners = problems.iter().map(|problem| owner(problem)).unique();
    let rules = problems
        .iter()
        .map(|problem| quoted(&problem.rule))
        .unique();
    let are_only_reported = problems
        .iter()
        .all(|problem| problem.evidence == Some(Evidence::Reported));
    let kind = if are_only_reported {
        "reported problem"
    } else {
        "problem"
    };
    let reached_all = problems
        .iter()
        .any(|problem| problem.effect <= Effect::ServerLost);
    let reach = if reached_all {
        " It put all tools at risk."
    } else {
        ""
    };
    let titles = series(
        helped.iter().map(|client| client.title().to_owned()),
        MOST_APART,
    );
    (!problems.is_empty()).then(|| {
        format!(
            "This fixes a {kind} that {} had with {titles} (rule {}).{reach}",
            series(owners, 2),
            series(rules, 2)
        )
    })
}

/// The flaws that have the same rule and the same effects.
fn by_kind<'f, 'a>(flaws: &'f [GroupedProblem<'a>]) -> Vec<Vec<&'f GroupedProblem<'a>>> {
    let mut alike: IndexMap<_, Vec<_>> = IndexMap::new();
    for flaw in flaws {
        alike
            .entry((&flaw.problem.rule, &flaw.clients_by_effect))
            .or_default()
            .push(flaw);
    }
    alike.into_values().collect()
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
    by_kind(flaws)
        .iter()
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
        ..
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
        .flat_map(|(effect, clients)| consequences(*effect, clients, by_client, true))
        .collect();
    effects.extend(problem.is_worse.then(|| IS_WORSE.to_owned()));
    effects.extend(older.map(|(client, older)| {
        let owner = older.tool.as_deref().map_or("the list".to_owned(), quoted);
        format!(
            "{} already failed before this change, because of {} in {owner}, so fix that too.",
            client.title(),
            quoted(&older.rule)
        )
    }));
    format!(
        "{} in {location}: {} {} {}",
        quoted(&problem.rule),
        problem.message,
        effects.join(" "),
        problem.fix
    )
}

/// What we know ourselves and what users report each get a sentence.
fn consequences(
    effect: Effect,
    clients: &BTreeSet<Client>,
    problems: &BTreeMap<Client, &Problem>,
    with_evidence: bool,
) -> Vec<String> {
    let (mut known, mut reported) = (Vec::new(), Vec::new());
    for client in clients {
        let (title, problem) = (client.title(), problems[client]);
        match (problem.evidence, problem.version.as_deref()) {
            (Some(Evidence::Reported), _) => reported.push(title.to_owned()),
            _ if !with_evidence => known.push(title.to_owned()),
            (Some(Evidence::Read), _) => known.push(format!("{title} (by its source)")),
            (Some(Evidence::Captured), Some(version)) => known.push(format!("{title} {version}")),
            _ => known.push(title.to_owned()),
        }
    }
    let clause = match effect {
        Effect::RequestFails => "Every request fails with",
        Effect::ServerLost => "All tools are lost in",
        Effect::CallsFail => "Every call of the tool fails in",
        Effect::ToolDropped => "The tool is dropped in",
        _ if clients
            .iter()
            .all(|client| is_about_one_client(problems[client], *client)) =>
        {
            "This holds for"
        }
        Effect::TextLost => "The model gets less of the text in",
        Effect::Renamed => "The model sees another name in",
    };
    let by_reports = format!("Users have reported that {}", clause.to_lowercase());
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
