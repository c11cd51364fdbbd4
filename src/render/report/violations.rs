//! Broken limits, and exactly what to do about them.

use crate::base::words::{plural, quoted, series, thousands};
use crate::formats::report::{Acceptance, ServerReport, Unit, Violation};
use crate::gate::{is_tool_budget, is_waivable};
use crate::render::document::{Block, Span, led, paragraph, table};

fn subject(violation: &Violation) -> String {
    let name = violation.subject.as_deref().map(quoted).unwrap_or_default();
    match violation.rule.as_str() {
        "threshold-percent" | "threshold-absolute" => "Growth".to_owned(),
        "max-tokens" => "All tools".to_owned(),
        "max-tools" => "Number of tools".to_owned(),
        "max-instruction-tokens" => "Instructions".to_owned(),
        "max-description-tokens" => format!("Description of {name}"),
        "probes" => format!("Answer to {name}"),
        "fail-on-breaking" => "Breaking changes".to_owned(),
        "fail-on-lint" => "Lint findings".to_owned(),
        "min-grade" => "Hygiene score".to_owned(),
        _ => name,
    }
}

/// The actual figure, the limit, and the gap.
fn figures(violation: &Violation) -> [String; 3] {
    let Violation { actual, limit, over_by, .. } = *violation;
    let noun = match violation.unit {
        Unit::Percent => {
            // More decimals where rounding would hide the gap.
            let now = if actual - limit < 0.1 { format!("{actual}%") } else { format!("{actual:.1}%") };
            return [now, format!("{limit}%"), plural(over_by as i64, "token")];
        }
        Unit::Points => {
            return [actual.to_string(), format!("at least {limit}"), format!("{over_by} points")];
        }
        Unit::Tokens => "token",
        Unit::Tools => "tool",
        Unit::Bytes => "byte",
        Unit::Changes => "change",
        Unit::Findings => "finding",
    };
    [thousands(actual as i64), thousands(limit as i64), plural(over_by as i64, noun)]
}

/// One broken limit as a sentence, for annotations and outputs.
pub fn sentence(violation: &Violation) -> String {
    let [now, limit, _] = figures(violation);
    match violation.rule.as_str() {
        "allow-empty" => "The server lists no tools".to_owned(),
        rule => format!("{}: {now}, where {} allows {limit}", subject(violation), quoted(rule)),
    }
}

pub fn broken(violations: &[Violation], rows: usize) -> Vec<Block> {
    let row = |violation: &Violation| {
        let [now, limit, gap] = figures(violation);
        [subject(violation), now, limit, gap]
    };
    let shown = violations.iter().take(rows).filter(|violation| violation.rule != "allow-empty");
    let rest = crate::render::document::omission(violations.len(), rows).map(paragraph);
    table(["Over the limit", ">Now", ">Limit", ">Over by"], shown.map(row)).into_iter().chain(rest).collect()
}

pub fn to_pass(server: &ServerReport) -> Option<Block> {
    let steps = steps(&server.violations, server.how_to_accept.as_deref());
    let mut text = match &steps[..] {
        [] => return None,
        [only] => format!("{only}."),
        [others @ .., last] => format!("{}; and {last}.", others.join("; ")),
    };
    text.extend(safe_edits(&server.violations));
    if server.report_only {
        text += " Since `fail` is false, the step succeeds all the same.";
    }
    Some(led("To pass:", text))
}

pub fn steps(violations: &[Violation], how_to_accept: Option<&str>) -> Vec<String> {
    let named = |test: &dyn Fn(&str) -> bool| {
        let names: indexmap::IndexSet<_> = violations
            .iter()
            .filter(|over| test(&over.rule))
            .filter_map(|over| over.subject.as_deref())
            .map(quoted)
            .collect();
        (!names.is_empty()).then(|| (if names.len() == 1 { "it" } else { "them" }, series(names, 3)))
    };
    let mut steps = Vec::new();
    steps.extend(
        named(&is_tool_budget)
            .map(|(it, names)| format!("shorten {names} or raise {it} under `tool-budgets`")),
    );
    steps.extend(
        named(&|rule| rule == "max-description-tokens").map(|(_, names)| {
            format!("shorten the description of {names} or raise `max-description-tokens`")
        }),
    );
    steps.extend(
        named(&|rule| rule == "probes")
            .map(|(_, names)| format!("shrink the answer to {names} or raise its budget under `probes`")),
    );
    for violation in violations {
        let [now, _, gap] = figures(violation);
        steps.extend(match violation.rule.as_str() {
            "allow-empty" => Some("find out why the server lists no tools, or set `allow-empty` if it should have none".to_owned()),
            rule @ ("max-tokens" | "max-tools" | "max-instruction-tokens") => Some(format!("cut {gap} or raise `{rule}` to {now}")),
            "fail-on-lint" => Some("mend the lint findings below or list them under `ignore`".to_owned()),
            "min-grade" => Some("improve the names and descriptions (`mcp-cost profile` shows the scores) or lower `min-grade`".to_owned()),
            _ => None,
        });
    }
    let waivable = || violations.iter().filter(|violation| is_waivable(&violation.rule));
    let cut = waivable()
        .filter(|over| over.unit != Unit::Changes)
        .map(|over| over.over_by as i64)
        .max()
        .map(|gap| format!("cut {}", plural(gap, "token")));
    let undo =
        waivable().any(|over| over.unit == Unit::Changes).then(|| "undo the breaking changes".to_owned());
    if waivable().next().is_some() {
        let what = if undo.is_some() { "change" } else { "growth" };
        let or_accept =
            how_to_accept.map(|how| format!(", or {how} if the {what} is intended")).unwrap_or_default();
        steps.push(series(cut.into_iter().chain(undo), 2) + &or_accept);
    }
    steps
}

/// Whether the edits that lose nothing would be enough.
fn safe_edits(violations: &[Violation]) -> Option<String> {
    let priced = violations.iter().filter_map(|over| Some((over, over.after_safe_edits?)));
    let (enough, short): (Vec<_>, Vec<_>) = priced.partition(|(over, after)| *after as f64 <= over.limit);
    let listed = |tools: Vec<(&Violation, i64)>| {
        series(tools.into_iter().map(|(over, after)| format!("{} to {}", subject(over), thousands(after))), 3)
    };
    let enough =
        (!enough.is_empty()).then(|| format!(" Safe edits alone bring {}, within budget.", listed(enough)));
    let short = (!short.is_empty()).then(|| {
        format!(
            " Safe edits alone are not enough for {}.",
            series(short.iter().map(|(over, _)| subject(over)), 3)
        )
    });
    [enough, short].into_iter().flatten().reduce(|one, other| one + &other)
}

pub fn acceptance(by: &Acceptance, waived: &[Violation]) -> Block {
    let means =
        by.label.as_deref().map_or("`accept`".to_owned(), |label| format!("the label {}", quoted(label)));
    let mut spans = vec![Span::Strong("Accepted".to_owned()), Span::Plain(format!(" by {means}"))];
    spans.extend(
        by.pull_request
            .into_iter()
            .flat_map(|number| [Span::Plain(" on ".to_owned()), Span::PullRequest(number)]),
    );
    spans.push(Span::Plain(format!(". {}.", waived.iter().map(sentence).collect::<Vec<_>>().join(". "))));
    Block::Paragraph(spans)
}

pub fn notes(server: &ServerReport) -> impl Iterator<Item = String> {
    let changes = server.limit_changes.iter().map(|change| match (&change.before, &change.after) {
        (Some(before), Some(after)) => {
            format!("The limit {} changed from {before} to {after}.", quoted(&change.rule))
        }
        (None, Some(after)) => format!("The limit {} is new: {after}.", quoted(&change.rule)),
        (before, None) => format!(
            "The limit {} was removed; it was {}.",
            quoted(&change.rule),
            before.as_deref().unwrap_or("set")
        ),
    });
    let inherited = server
        .inherited
        .iter()
        .map(|over| format!("{} ({} against {})", subject(over), figures(over)[0], figures(over)[1]));
    let inherited = (!server.inherited.is_empty())
        .then(|| format!("Over the limit before this change, and no worse now: {}.", series(inherited, 5)));
    changes.chain(inherited)
}
