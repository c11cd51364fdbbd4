//! Broken limits, and exactly what to do about them.

use indexmap::{IndexMap, IndexSet};

use super::locations;
use crate::formats::report::ServerReport;
use crate::formats::violations::{Acceptance, Judged, Violation, breaks};
use crate::gate::{Broken, Remedy, Rule, Unit};
use crate::render::document::{Block, Span, list, table};
use crate::render::screen::Point;
use crate::rules::cuts::rule_named;
use crate::text::phrases::{plural, quoted, series, thousands};

const MOST_NAMED: usize = 4;
pub(super) const TOOLS_OF_A_CUT_NAMED: usize = 2;

/// What is over the limit. In a stack, it is named with its server.
fn subject(violation: &Violation) -> String {
    let name = violation.subject.as_deref().map(quoted).unwrap_or_default();
    let title = (violation.rule.definition().title)(&name);
    match &violation.server {
        Some(server) => format!("{title} in {}", quoted(server)),
        None => title,
    }
}

/// Says which servers list no tools, to follow "the".
fn empty_servers(violations: &[&Violation]) -> String {
    let names: IndexSet<_> = violations
        .iter()
        .filter_map(|over| over.server.as_deref())
        .map(quoted)
        .collect();
    match names.len() {
        0 => "server lists no tools".to_owned(),
        1 => format!("server {} lists no tools", series(names, 3)),
        _ => format!("servers {} list no tools", series(names, 3)),
    }
}

/// The actual figure, the limit, and the gap.
fn figures(violation: &Violation) -> [String; 3] {
    let Violation {
        actual,
        limit,
        over_by,
        ..
    } = *violation;
    let noun = match violation.unit {
        Unit::Percent => {
            // More decimals where rounding would hide the gap.
            let now = if actual - limit < 0.1 {
                format!("{actual}%")
            } else {
                format!("{actual:.1}%")
            };
            let limit = match violation.floor {
                Some(floor) => format!("{limit}% or {}", plural(floor, "token")),
                None => format!("{limit}%"),
            };
            return [now, limit, plural(over_by as i64, "token")];
        }
        Unit::Points => {
            return [
                actual.to_string(),
                format!("at least {limit}"),
                format!("{over_by} point{}", if over_by == 1.0 { "" } else { "s" }),
            ];
        }
        Unit::Tokens => "token",
        Unit::Tools => "tool",
        Unit::Bytes => "byte",
        Unit::Characters => "character",
        Unit::Changes => "change",
        Unit::Tasks => "task",
        Unit::Findings => "finding",
        Unit::Problems => "problem",
    };
    [
        thousands(actual as i64),
        thousands(limit as i64),
        plural(over_by as i64, noun),
    ]
}

pub fn gap(violation: &Violation) -> String {
    let [_, _, gap] = figures(violation);
    gap
}

/// Whether a gate has let this kind of harm pass only because it was not asked to fail on it.
pub fn is_unchecked(server: &ServerReport, rule: Rule) -> bool {
    server.judged && !breaks(&server.violations, rule) && !breaks(&server.waived, rule)
}

/// One broken limit as a sentence, for annotations and outputs.
pub fn sentence(violation: &Violation) -> String {
    if violation.rule == Rule::AllowEmpty {
        return format!("The {}", empty_servers(&[violation]));
    }
    if violation.rule == Rule::Damage {
        return "The list looks damaged".to_owned();
    }
    if violation.rule == Rule::LossInClient {
        return "A client newly loses a tool or the server".to_owned();
    }
    let [now, limit, _] = figures(violation);
    format!(
        "{}: {now}, where `{}` allows {limit}",
        subject(violation),
        violation.rule.setting()
    )
}

/// The broken limits that no other point tells of, with the tools that are furthest over first.
pub fn over_budget(violations: &[Violation]) -> Option<Point> {
    let has_a_ceiling = |over: &&Violation| {
        matches!(
            over.rule,
            Rule::Budget(_)
                | Rule::ToolBudgets
                | Rule::Probes
                | Rule::AnswerGrowth
                | Rule::MinGrade
        )
    };
    let mut broken: Vec<_> = violations.iter().filter(has_a_ceiling).collect();
    broken.sort_by_key(|over| {
        (
            over.subject.is_some(),
            std::cmp::Reverse(over.over_by as i64),
        )
    });
    let with_figures = |over: &&Violation| {
        let [now, limit, _] = figures(over);
        let mut subject = subject(over);
        if let Some(first) = subject.get_mut(..1) {
            first.make_ascii_lowercase();
        }
        format!("{subject} ({now}, limit {limit})")
    };
    let text = series(broken.iter().map(with_figures), MOST_NAMED);
    (!broken.is_empty()).then(|| Point::new("Over budget:", text + ".").pinned_if(true))
}

/// The table of all broken limits, where the first screen does not say as much.
pub fn details(violations: &[Violation]) -> Vec<Block> {
    let row = |violation: &Violation| {
        let [now, limit, gap] = figures(violation);
        [
            subject(violation) + &locations::at(violation.source.as_ref()),
            format!("`{}`", violation.rule.setting()),
            now,
            limit,
            gap,
        ]
    };
    let without_a_figure = [Rule::AllowEmpty, Rule::Damage, Rule::LossInClient];
    let shown = violations
        .iter()
        .filter(|violation| !without_a_figure.contains(&violation.rule));
    let table = table(
        ["Over the limit", "Setting", ">Now", ">Limit", ">Over by"],
        shown.map(row),
    );
    let weak_tools = violations.iter().flat_map(|over| &over.weak_tools);
    let advice = weak_tools.map(|tool| format!("{}: {}.", quoted(&tool.name), tool.advice));
    let is_told = matches!(violations, [only] if only.rule.is_waivable());
    table
        .filter(|_| !is_told)
        .into_iter()
        .chain(list(advice))
        .collect()
}

/// What to do about the broken limits, and what was accepted.
pub fn closing(judged: &Judged) -> Vec<Vec<Span>> {
    let accepted = judged.accepted_by.map(|by| acceptance(by, judged.waived));
    to_pass(judged).into_iter().chain(accepted).collect()
}

fn to_pass(judged: &Judged) -> Option<Vec<Span>> {
    let mut text = match &steps(judged)[..] {
        [] => return None,
        [only] => format!("{only}."),
        [others @ .., last] => format!("{}; and {last}.", others.join("; ")),
    };
    text.extend(safe_edits(judged.violations));
    if judged.report_only {
        text += " Since `fail` is false, the step succeeds all the same.";
    }
    Some(Point::new("To pass:", text).spans())
}

/// The cheapest way that we know to save `gap` tokens in all tools together.
fn way_to_cut(judged: &Judged, gap: i64) -> String {
    if let Some(cut) = judged.cut_to_pass
        && let Some(rule) = rule_named(&cut.kind)
    {
        let tools = series(
            cut.tools.iter().map(|name| quoted(name)),
            TOOLS_OF_A_CUT_NAMED,
        );
        return format!(
            "{} in {tools} (-{})",
            rule.action,
            thousands(cut.saved_tokens)
        );
    }
    match judged
        .violations
        .iter()
        .find_map(|over| over.safe_saved_tokens)
    {
        Some(saved) if saved >= gap => format!(
            "make the safe cuts that `mcp-cost profile` lists (-{})",
            thousands(saved)
        ),
        _ => format!("cut {}", plural(gap, "token")),
    }
}

/// What to do about each broken rule. Named tools come first, and what can be accepted comes last.
fn steps(judged: &Judged) -> Vec<String> {
    let violations = judged.violations;
    let mut by_rule: IndexMap<Rule, Vec<&Violation>> = IndexMap::new();
    for violation in violations {
        by_rule
            .entry(violation.rule.general())
            .or_default()
            .push(violation);
    }
    let (mut named, others): (Vec<_>, Vec<_>) = by_rule
        .into_iter()
        .partition(|(_, broken)| broken[0].subject.is_some());
    named.sort_by_key(|(rule, _)| *rule);
    let mut steps: Vec<_> = named
        .iter()
        .chain(&others)
        .filter_map(|(rule, broken)| step(*rule, broken, judged))
        .collect();
    steps.extend(step_or_acceptance(judged));
    steps
}

/// `None` for a rule that can be accepted, since those share one step.
fn step(rule: Rule, broken: &[&Violation], judged: &Judged) -> Option<String> {
    let Remedy::Step(step) = rule.definition().remedy else {
        return None;
    };
    let subjects: IndexSet<_> = broken
        .iter()
        .filter_map(|over| over.subject.as_deref())
        .map(quoted)
        .collect();
    let [now, _, gap] = figures(broken[0]);
    Some(step(&Broken {
        setting: rule.setting(),
        pronoun: if subjects.len() == 1 { "it" } else { "them" },
        names: series(subjects, 3),
        now,
        cut: if rule.counts_all_tools() {
            way_to_cut(judged, broken[0].over_by as i64)
        } else {
            format!("cut {gap}")
        },
        empty_servers: empty_servers(broken),
        names_weak_tools: broken.iter().any(|over| !over.weak_tools.is_empty()),
    }))
}

fn step_or_acceptance(judged: &Judged) -> Option<String> {
    let violations = judged.violations;
    let mut parts = Vec::new();
    let growth = violations.iter().filter(|over| over.rule.is_growth());
    if let Some(gap) = growth.map(|over| over.over_by as i64).max() {
        parts.push(way_to_cut(judged, gap));
    }
    for (rule, step) in [
        (Rule::Damage, "find out why so much of the list is gone"),
        (Rule::LossInClient, "fix what the clients would lose"),
        (Rule::AnswerGrowth, "shrink the answers that grew"),
        (Rule::FailOnBreaking, "undo the breaking changes"),
        (
            Rule::FailOnTask,
            "bring back the words that those requests need",
        ),
    ] {
        parts.extend(breaks(violations, rule).then(|| step.to_owned()));
    }
    if parts.is_empty() {
        return None;
    }
    let or_accept = judged
        .how_to_accept
        .map(|how| format!(", or {}", how.trim_end_matches(',')));
    Some(series(parts, 3) + &or_accept.unwrap_or_default())
}

/// Whether the edits that lose nothing would be enough.
fn safe_edits(violations: &[Violation]) -> Option<String> {
    let priced = violations
        .iter()
        .filter_map(|over| Some((over, over.after_safe_edits?)));
    let enough = priced.filter(|(over, after)| *after as f64 <= over.limit);
    let tools = series(
        enough.map(|(over, after)| format!("{} to {}", subject(over), thousands(after))),
        2,
    );
    (!tools.is_empty()).then(|| format!(" The safe cuts below would bring {tools}, within budget."))
}

fn acceptance(by: &Acceptance, waived: &[Violation]) -> Vec<Span> {
    if by.passed_in_steps {
        let text = "The growth since the baseline came in several changes, and each was within the limits.";
        return Point::new("Passed in steps.", text).spans();
    }
    let means = by
        .label
        .as_deref()
        .map_or("the setting `accept`".to_owned(), |label| {
            format!("the label {}", quoted(label))
        });
    let mut spans = vec![
        Span::Strong("Accepted".to_owned()),
        Span::Plain(format!(" by {means}")),
    ];
    spans.extend(
        by.pull_request
            .into_iter()
            .flat_map(|number| [Span::Plain(" on ".to_owned()), Span::PullRequest(number)]),
    );
    let sentences: String = waived
        .iter()
        .map(|over| format!(" {}.", sentence(over)))
        .collect();
    spans.push(Span::Plain(format!(".{sentences}")));
    spans
}

pub fn inherited(violations: &[Violation]) -> Vec<String> {
    violations.iter().map(|over| sentence(over) + ".").collect()
}
