//! Broken limits, and exactly what to do about them.

use indexmap::{IndexMap, IndexSet};

use super::locations;
use crate::formats::report::ServerReport;
use crate::formats::violations::{Acceptance, Judged, Violation, breaks};
use crate::gate::{Broken, Remedy, Rule, Unit};
use crate::render::document::{Block, Span, led, list, paragraph, table};
use crate::text::phrases::{plural, quoted, series, thousands};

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

/// The broken limits, what to do about them, and what was accepted.
pub fn blocks(judged: &Judged, rows: usize) -> Vec<Block> {
    let mut blocks = broken(judged.violations, rows);
    blocks.extend(to_pass(judged));
    blocks.extend(judged.accepted_by.map(|by| acceptance(by, judged.waived)));
    blocks
}

pub fn broken(violations: &[Violation], rows: usize) -> Vec<Block> {
    // The heading has the growth, and the next paragraph the gap.
    if let [only] = violations
        && only.rule.is_growth()
    {
        let limit = match only.unit {
            Unit::Percent => figures(only)[1].clone(),
            _ => plural(only.limit as i64, "token"),
        };
        return vec![paragraph(format!(
            "Growth is limited to {limit} by `{}`.",
            only.rule.setting()
        ))];
    }
    let row = |violation: &Violation| {
        let [now, limit, gap] = figures(violation);
        [
            subject(violation) + &locations::at(violation.source.as_ref()),
            now,
            limit,
            gap,
        ]
    };
    // The report says these in words.
    let without_a_figure = [Rule::AllowEmpty, Rule::Damage, Rule::LossInClient];
    let shown = violations
        .iter()
        .take(rows)
        .filter(|violation| !without_a_figure.contains(&violation.rule));
    let rest = crate::render::document::omission(violations.len(), rows).map(paragraph);
    table(
        ["Over the limit", ">Now", ">Limit", ">Over by"],
        shown.map(row),
    )
    .into_iter()
    .chain(rest)
    .collect()
}

fn to_pass(judged: &Judged) -> Vec<Block> {
    let violations = judged.violations;
    let steps = steps(violations, judged.how_to_accept);
    let mut text = match &steps[..] {
        [] => return Vec::new(),
        [only] => format!("{only}."),
        [others @ .., last] => format!("{}; and {last}.", others.join("; ")),
    };
    text.extend(safe_edits(violations));
    text.extend(safe_cuts_in_all_tools(violations));
    if judged.report_only {
        text += " Since `fail` is false, the step succeeds all the same.";
    }
    let weak_tools = violations.iter().flat_map(|over| &over.weak_tools);
    let advice = weak_tools.map(|tool| format!("{}: {}.", quoted(&tool.name), tool.advice));
    [led("To pass:", text)]
        .into_iter()
        .chain(list(advice))
        .collect()
}

/// What to do about each broken rule. Named tools come first, and what can be accepted comes last.
fn steps(violations: &[Violation], how_to_accept: Option<&str>) -> Vec<String> {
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
        .filter_map(|(rule, broken)| step(*rule, broken))
        .collect();
    steps.extend(step_or_acceptance(violations, how_to_accept));
    steps
}

/// `None` for a rule that can be accepted, since those share one step.
fn step(rule: Rule, broken: &[&Violation]) -> Option<String> {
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
        gap,
        empty_servers: empty_servers(broken),
        names_weak_tools: broken.iter().any(|over| !over.weak_tools.is_empty()),
    }))
}

fn step_or_acceptance(violations: &[Violation], how_to_accept: Option<&str>) -> Option<String> {
    let mut parts = Vec::new();
    let growth = violations.iter().filter(|over| over.rule.is_growth());
    if let Some(gap) = growth.map(|over| over.over_by as i64).max() {
        parts.push(format!("cut {}", plural(gap, "token")));
    }
    let is_growth_alone = violations
        .iter()
        .all(|over| !over.rule.is_waivable() || over.rule.is_growth());
    for (rule, step) in [
        (Rule::Damage, "find out why so much of the list is gone"),
        (Rule::LossInClient, "mend the new client problems"),
        (Rule::AnswerGrowth, "shrink the answers that grew"),
        (Rule::FailOnBreaking, "undo the breaking changes"),
        (
            Rule::FailOnTask,
            "bring back the words that the lost tasks need",
        ),
    ] {
        parts.extend(breaks(violations, rule).then(|| step.to_owned()));
    }
    if parts.is_empty() {
        return None;
    }
    let what = if is_growth_alone { "growth" } else { "change" };
    let or_accept = how_to_accept.map(|how| format!(", or {how} if the {what} is intended"));
    Some(series(parts, 3) + &or_accept.unwrap_or_default())
}

/// Whether the edits that lose nothing would be enough.
fn safe_edits(violations: &[Violation]) -> Option<String> {
    let priced = violations
        .iter()
        .filter_map(|over| Some((over, over.after_safe_edits?)));
    let (enough, short): (Vec<_>, Vec<_>) =
        priced.partition(|(over, after)| *after as f64 <= over.limit);
    let listed = |tools: Vec<(&Violation, i64)>| {
        series(
            tools
                .into_iter()
                .map(|(over, after)| format!("{} to {}", subject(over), thousands(after))),
            3,
        )
    };
    let enough = (!enough.is_empty())
        .then(|| format!(" Safe cuts alone bring {}, within budget.", listed(enough)));
    let short = (!short.is_empty()).then(|| {
        format!(
            " Safe cuts alone are not enough for {}.",
            series(short.iter().map(|(over, _)| subject(over)), 3)
        )
    });
    [enough, short]
        .into_iter()
        .flatten()
        .reduce(|one, other| one + &other)
}

/// The report lists only the cuts in what changed, so older waste is mentioned where it would do.
fn safe_cuts_in_all_tools(violations: &[Violation]) -> Option<String> {
    let broken = || {
        violations
            .iter()
            .filter(|over| over.rule.counts_all_tools())
    };
    let saved = broken().find_map(|over| over.safe_saved_tokens)?;
    broken().all(|over| over.over_by <= saved as f64).then(|| {
        format!(
            " In all tools together, the safe cuts that `mcp-cost profile` lists would save {}.",
            plural(saved, "token")
        )
    })
}

fn acceptance(by: &Acceptance, waived: &[Violation]) -> Block {
    if by.passed_in_steps {
        return led(
            "Passed in steps.",
            "The growth since the baseline came in several changes, and each was within the limits.",
        );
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
    Block::Paragraph(spans)
}

pub fn notes(server: &ServerReport) -> impl Iterator<Item = String> {
    let changes = super::gate_changes::stricter(&server.limit_changes);
    let inherited = server.inherited.iter().map(|over| {
        format!(
            "{} ({} against {})",
            subject(over),
            figures(over)[0],
            figures(over)[1]
        )
    });
    let inherited = (!server.inherited.is_empty()).then(|| {
        format!(
            "Over the limit before this change, and no worse now: {}.",
            series(inherited, 5)
        )
    });
    changes.chain(inherited)
}
