//! The verdict and its reason, in one sentence.

use super::figures::Sizes;
use super::{breaking, clients};
use crate::formats::changes::CautionKind;
use crate::formats::report::{Report, ServerReport};
use crate::formats::violations::{Judged, Violation};
use crate::gate::{Rule, Unit, Verdict};
use crate::render::document::{Block, Tone};
use crate::text::phrases::{plural, quoted, series, signed_percent};

/// A pass that shows harm gets a warning sign, so that nobody merges it on the strength of a green tick.
pub fn tone(verdict: Verdict, is_harmed: bool) -> Tone {
    match verdict {
        Verdict::Pass if is_harmed => Tone::Warning,
        Verdict::Pass => Tone::Passed,
        Verdict::Fail | Verdict::Error => Tone::Failed,
    }
}

pub(super) fn tone_of(server: &ServerReport) -> Option<Tone> {
    let is_harmed = server.nothing_judged || !harms(server).is_empty();
    server.judged.then(|| tone(server.verdict, is_harmed))
}

pub(super) fn for_server(server: &ServerReport) -> String {
    let name = quoted(&server.name);
    if let Some(error) = &server.error {
        let step = if error.kind.is_some() {
            "measured"
        } else {
            "checked"
        };
        return format!("{name} could not be {step}");
    }
    let harms = harms(server);
    let size = size_of(server);
    if server.verdict == Verdict::Fail {
        let specific = |rule| match rule {
            Rule::FailOnBreaking => breaking::in_brief(&server.breaking),
            Rule::LossInClient | Rule::FailOnClient => {
                clients::in_brief(&clients::newsworthy(&server.clients, true))
            }
            _ => None,
        };
        return format!("{name} {}", failure(&server.judgement(), &size, specific));
    }
    match (series(harms, 2), server.judged) {
        (harms, _) if harms.is_empty() => format!("{name} {size}{}", ending_of_a_pass(server)),
        (harms, true) => format!("{name} passes, but {harms}"),
        (harms, false) => format!("{name} {harms}"),
    }
}

fn ending_of_a_pass(server: &ServerReport) -> String {
    match server.passed_by_floor {
        _ if server.nothing_judged => ", but there was nothing to check it against".to_owned(),
        _ if super::points::rises_up_front_beyond_the_change(server) => {
            ", but costs more up front in Claude Code".to_owned()
        }
        _ if !server.judged => String::new(),
        Some(floor) if server.accepted_by.is_none() => {
            format!(", and growth of up to {} passes", plural(floor, "token"))
        }
        _ => passing(&server.judgement(), server.delta).to_owned(),
    }
}

/// Follows the change in size.
pub fn passing(judged: &Judged, delta: Option<i64>) -> &'static str {
    match judged.accepted_by {
        Some(by) if !by.passed_in_steps => ", which was accepted",
        _ if delta > Some(0) => ", within the limits",
        _ => "",
    }
}

/// Whether the heading gives the change in size, so that the line below need not.
pub(super) fn has_the_size(server: &ServerReport) -> bool {
    for_server(server).contains(&size_of(server))
}

fn size_of(server: &ServerReport) -> String {
    match Sizes::in_the_basis(server) {
        Some(sizes)
            if sizes.before == Some(sizes.after)
                && !server.has_edits()
                && server.cautions.is_empty() =>
        {
            "is unchanged".to_owned()
        }
        Some(sizes) => size(sizes),
        None => "has no size".to_owned(),
    }
}

/// Follows the server's name.
pub fn size(sizes: Sizes) -> String {
    let Some(delta) = sizes.delta() else {
        return format!("has {}", plural(sizes.after, "token"));
    };
    let verb = match delta {
        0 => return "is the same size".to_owned(),
        1.. => "grew",
        _ => "shrank",
    };
    format!(
        "{verb} by {}{}",
        plural(delta.unsigned_abs(), "token"),
        percentage(sizes)
    )
}

/// In brackets, after a space. Empty if there is none.
pub(super) fn percentage(sizes: Sizes) -> String {
    let (Some(before @ 1..), Some(delta)) = (sizes.before, sizes.delta()) else {
        return String::new();
    };
    match 100.0 * delta as f64 / before as f64 {
        0.0 => String::new(),
        percent if percent.abs() < 0.005 => " (under 0.01%)".to_owned(),
        percent => format!(" ({})", signed_percent(percent)),
    }
}

/// Follows the server's name. `specific` may word a broken rule better than its figures can.
pub fn failure(judged: &Judged, size: &str, specific: impl Fn(Rule) -> Option<String>) -> String {
    let mut reasons: Vec<(Rule, String)> = Vec::new();
    for over in judged.violations {
        let rule = if over.rule.is_growth() {
            Rule::ThresholdPercent
        } else {
            over.rule.general()
        };
        if reasons.iter().all(|(known, _)| *known != rule) {
            let alike = judged
                .violations
                .iter()
                .filter(|other| other.rule.general() == rule)
                .count();
            reasons.push((
                rule,
                specific(rule).unwrap_or_else(|| reason(over, alike, size)),
            ));
        }
    }
    // A list that is broken, or that breaks callers, is the bigger news.
    reasons.sort_by_key(|(rule, _)| match rule {
        Rule::AllowEmpty | Rule::Damage => 0,
        Rule::FailOnBreaking | Rule::LossInClient => 1,
        Rule::ThresholdPercent => 2,
        _ => 3,
    });
    match &reasons[..] {
        [] => "failed".to_owned(),
        [(_, only)] => only.clone(),
        [(Rule::ThresholdPercent, _), (_, second)] => {
            format!("{size}, past the limit, and {second}")
        }
        [(_, first), (Rule::ThresholdPercent, _)] => format!("{first}, and {size}, past the limit"),
        [(_, first), (_, second)] => format!("{first}, and {second}"),
        [(Rule::ThresholdPercent, _), others @ ..] => {
            format!("{size}, and fails {}", plural(others.len() + 1, "check"))
        }
        [(_, first), others @ ..] => {
            format!("{first}, and fails {}", plural(others.len(), "other check"))
        }
    }
}

/// `alike` is how many violations the rule has.
fn reason(over: &Violation, alike: usize, size: &str) -> String {
    let count = over.actual as i64;
    match over.rule {
        Rule::ThresholdPercent | Rule::ThresholdAbsolute => match (over.floor, over.unit) {
            (None, Unit::Percent) => format!("{size}, and the limit is {}%", over.limit),
            (floor, _) => format!(
                "{size}, and the limit is {}",
                plural(floor.unwrap_or(over.limit as i64), "token")
            ),
        },
        Rule::AllowEmpty => "lists no tools".to_owned(),
        Rule::Damage => "lost much of its tool list".to_owned(),
        Rule::FailOnBreaking => format!("has {}", plural(count, "breaking change")),
        Rule::FailOnTask => fails_requests(count as usize),
        Rule::FailOnLint => format!("has {}", plural(count, "lint finding")),
        Rule::FailOnClient | Rule::LossInClient => "does not work in every client".to_owned(),
        Rule::MinGrade => "is below its `min-grade`".to_owned(),
        Rule::AnswerGrowth => format!("has {} that grew too much", plural(alike, "answer")),
        Rule::Probes => format!("has {} over budget", plural(alike, "answer")),
        _ if over.subject.is_some() => format!("has {} over budget", plural(alike, "tool")),
        rule => format!(
            "is {} over `{}`",
            super::violations::gap(over),
            rule.setting()
        ),
    }
}

fn fails_requests(count: usize) -> String {
    format!("no longer serves {}", plural(count, "test request"))
}

/// What a reviewer must not miss in a change that passes, the gravest first. Each follows the server's name.
fn harms(server: &ServerReport) -> Vec<String> {
    let is_looser = server.limit_changes.iter().any(|change| change.is_looser);
    let grown = server.probes.iter().filter(|probe| {
        probe
            .moved_from()
            .is_some_and(|before| probe.tokens > before)
    });
    let (lost, grown) = (server.lost_tasks(), grown.count());
    let harms = [
        is_looser.then(|| "changes what this check allows".to_owned()),
        (!server.damage.is_empty()).then(|| "lost much of its tool list".to_owned()),
        breaking::in_brief(&server.breaking),
        server
            .caution_kinds
            .contains(&CautionKind::LostDescription)
            .then(|| "loses descriptions".to_owned()),
        clients::in_brief(&clients::newsworthy(&server.clients, false)),
        (lost > 0).then(|| fails_requests(lost)),
        (grown > 0).then(|| format!("has {} that grew", plural(grown, "answer"))),
    ];
    harms.into_iter().flatten().collect()
}

/// For a table of several servers.
pub(super) fn result_of(server: &ServerReport) -> String {
    match (server.verdict, series(harms(server), 2)) {
        (Verdict::Error, _) => "error".to_owned(),
        (Verdict::Fail, _) => "fails".to_owned(),
        _ if server.nothing_judged => "not checked".to_owned(),
        (_, harms) if harms.is_empty() => "passes".to_owned(),
        (_, harms) => format!("passes, but {harms}"),
    }
}

pub(super) fn for_several(report: &Report) -> Block {
    let all = plural(report.servers.len(), "server");
    let with = |verdict| {
        report
            .servers
            .iter()
            .filter(|server| server.verdict == verdict)
            .count()
    };
    let each = report.servers.iter().map(Sizes::in_the_basis);
    let together = each
        .collect::<Option<Vec<_>>>()
        .and_then(|sizes| sizes.into_iter().reduce(Sizes::plus));
    let text = match (with(Verdict::Error), with(Verdict::Fail), together) {
        (0, 0, _) if report.servers.iter().all(|server| server.nothing_judged) => {
            format!("There was nothing to check {all} against")
        }
        (0, 0, Some(sizes)) => format!(
            "All {all} pass, and their total {}",
            size(sizes).replacen("has", "is", 1)
        ),
        (0, failed, _) => format!(
            "{failed} of {all} {}",
            if failed == 1 { "fails" } else { "fail" }
        ),
        (errors, ..) => format!("{errors} of {all} could not be checked"),
    };
    let worst = report.servers.iter().filter_map(tone_of).max();
    Block::Heading(text, report.error.as_ref().map(|_| Tone::Failed).or(worst))
}
