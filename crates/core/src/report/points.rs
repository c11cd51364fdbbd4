//! The list on the first screen: what follows from a change, the gravest first.

use itertools::Itertools;

use super::{answers, breaking, clients, gate_changes, tasks, violations};
use crate::clients::Client;
use crate::clients::copilot_cli::MOST_TOOLS_UP_FRONT;
use crate::diff;
use crate::formats::changes::{Cause, CautionKind};
use crate::formats::clients::ClientReport;
use crate::formats::report::{SdkChange, ServerReport};
use crate::formats::violations::breaks;
use crate::gate::Rule;
use crate::list::resolved::Package;
use crate::render::screen::Point;
use crate::text::phrases::{plural, quoted, series, signed_percent, thousands};

/// A smaller move of a client's figure is no news, and nor is one of under a twentieth.
const NOTABLE_TOKENS: i64 = 25;
/// An SDK makes its edit in many tools at once.
const TOOLS_OF_A_GENERATED_EDIT: usize = 3;
const SDK_FIELDS: [&str; 4] = [
    "/execution",
    "/inputSchema/$schema",
    "/inputSchema/additionalProperties",
    "/outputSchema/$schema",
];

pub fn by_consequence(server: &ServerReport) -> Vec<Point> {
    let fails_on = |rule| breaks(&server.violations, rule);
    let cautions = |kind, lead: &str| {
        let of_kind = server.cautions.iter().enumerate().filter(|(index, _)| {
            server
                .caution_kinds
                .get(*index)
                .unwrap_or(&CautionKind::Other)
                == &kind
        });
        let is_pinned = |position| {
            kind == CautionKind::LostDescription
                || (kind == CautionKind::SafetyHint && position == 0)
        };
        of_kind
            .enumerate()
            .map(|(position, (_, text))| Point::new(lead, text).pinned_if(is_pinned(position)))
            .collect_vec()
    };
    let mut points = gate_changes::points(&server.limit_changes);
    points.extend(damage(&server.damage));
    points.extend(breaking::points(&server.breaking, &server.may_break));
    points.extend(cautions(CautionKind::ClosedInput, ""));
    points.extend(cautions(CautionKind::LostDescription, ""));
    points.extend(cautions(CautionKind::SafetyHint, "Safety hints:"));
    let clients_fail = fails_on(Rule::FailOnClient) || fails_on(Rule::LossInClient);
    let flaws = clients::newsworthy(&server.clients, fails_on(Rule::FailOnClient));
    points.extend(clients::points(&flaws, clients_fail));
    points.extend(tasks::points(&server.tasks, fails_on(Rule::FailOnTask)));
    points.extend(violations::over_budget(&server.violations));
    let mut notes = Vec::from_iter(up_front(server));
    notes.extend(read_by_codex(server));
    notes.extend(held_back_by_copilot(server));
    notes.extend(answers::news(&server.probes, &server.violations));
    points.extend(notes.into_iter().map(Point::plain));
    points.extend(cautions(CautionKind::Other, ""));

    let mut notes = server.warnings.clone();
    notes.extend(sdk_change(server).filter(|_| looks_generated(server)));
    notes.extend(
        server
            .accepts_the_same_calls
            .then(|| "The input schemas accept the same calls as before.".to_owned()),
    );
    notes.extend(clients::fixed(&server.clients));
    notes.extend(server.recent_growth.map(|growth| {
        let (tokens, percent) = (
            plural(growth.delta, "token"),
            signed_percent(growth.percent),
        );
        format!(
            "With this change, it has grown by {tokens} ({percent}) in the last {} days.",
            growth.days
        )
    }));
    points.extend(notes.into_iter().map(Point::plain));
    points
}

/// Signs that the list is broken rather than smaller, such as schemas that are now empty.
pub fn damage(signs: &[String]) -> Option<Point> {
    (!signs.is_empty())
        .then(|| Point::new("Check that this is intended:", signs.join(" ")).pinned_if(true))
}

fn report_of(server: &ServerReport, id: Client) -> Option<&ClientReport> {
    server.clients.iter().find(|client| client.id == id)
}

fn has_moved(before: i64, by: i64) -> bool {
    by.saturating_abs() >= NOTABLE_TOKENS.max(before / 20)
}

/// Claude Code's up-front figure before and after, if it moved enough to be news.
fn moved_up_front(server: &ServerReport) -> Option<(i64, i64)> {
    let client = report_of(server, Client::ClaudeCode)?;
    let (before, after) = (client.baseline_up_front_tokens?, client.up_front_tokens?);
    has_moved(before, after.saturating_sub(before)).then_some((before, after))
}

pub(super) fn rises_up_front_beyond_the_change(server: &ServerReport) -> bool {
    let growth = server.delta.unwrap_or(0).max(0);
    moved_up_front(server).is_some_and(|(before, after)| after.saturating_sub(before) / 2 > growth)
}

pub fn up_front(server: &ServerReport) -> Option<String> {
    let (before, after) = moved_up_front(server)?;
    let delta = after.saturating_sub(before);
    let in_instructions = server
        .instructions
        .and_then(|moved| moved.delta)
        .unwrap_or(0);
    let cause = match &server.newly_always_loaded[..] {
        [only] if delta > 0 => format!(", because {} is now always loaded", quoted(only)),
        tools @ [_, ..] if delta > 0 => format!(
            ", because {} are now always loaded",
            series(tools.iter().map(|name| quoted(name)), 3)
        ),
        _ if in_instructions == delta => ", because of the instructions".to_owned(),
        _ if in_instructions as f64 / delta as f64 > 0.5 => {
            ", mostly because of the instructions".to_owned()
        }
        _ => String::new(),
    };
    let verb = if delta > 0 { "rises" } else { "falls" };
    Some(format!(
        "What Claude Code sends up front, in every request, {verb} from {} to {}{cause}.",
        thousands(before),
        plural(after, "token")
    ))
}

/// Codex shows its model more than others do, so a change that looks small can be large there.
pub fn read_by_codex(server: &ServerReport) -> Option<String> {
    let client = report_of(server, Client::Codex)?;
    let (before, after) = (client.baseline_loaded_tokens?, client.loaded_tokens?);
    let delta = server
        .delta
        .filter(|_| server.basis.client() != Some(Client::Codex) && before > 0 && after > 0)?;
    let beyond = after.saturating_sub(before).saturating_sub(delta);
    let edits = |path: &str| {
        server
            .causes
            .iter()
            .any(|cause| cause.path.starts_with(path))
    };
    let in_instructions = server
        .instructions
        .and_then(|moved| moved.delta)
        .unwrap_or(0);
    let what = match (edits("/outputSchema"), edits(diff::Cause::INSTRUCTIONS)) {
        (true, true) => "shows its model the output schemas, and the instructions with every tool",
        (true, false) => "also shows its model the output schemas",
        (false, true) if in_instructions.signum() == beyond.signum() => {
            "repeats the instructions with every tool"
        }
        _ => return None,
    };
    let is_news = has_moved(before, after.saturating_sub(before))
        && has_moved(before, beyond)
        && beyond.saturating_abs() > delta.saturating_abs() / 2;
    is_news.then(|| {
        format!(
            "Codex {what}. With every tool loaded, what it sends goes from {} to {}.",
            thousands(before),
            plural(after, "token")
        )
    })
}

/// Its up-front figure then falls while the list grows, which would pass for a saving.
fn held_back_by_copilot(server: &ServerReport) -> Option<String> {
    let client = report_of(server, Client::CopilotCli)?;
    let held_back_before = client.baseline_up_front_tokens? < client.baseline_loaded_tokens?;
    let holds_back = client.up_front_tokens? < client.loaded_tokens?;
    let most = MOST_TOOLS_UP_FRONT;
    match (held_back_before, holds_back) {
        (false, true) => Some(format!(
            "With more than {most} tools, Copilot CLI now sends only their names, and its model must search for the rest."
        )),
        (true, false) => Some(format!(
            "With at most {most} tools, Copilot CLI now sends them whole in every request."
        )),
        _ => None,
    }
}

pub fn sdk_change(server: &ServerReport) -> Option<String> {
    let SdkChange { before, after } = server.sdk_change.as_ref()?;
    Some(format!(
        "The MCP SDK changed too, {}.",
        Package::change(Some(before), Some(after))?
    ))
}

/// Whether the same edit, to no text and no parameter, was made to most of the tools.
pub fn looks_generated(server: &ServerReport) -> bool {
    let least = TOOLS_OF_A_GENERATED_EDIT
        .min(server.tool_count.unwrap_or(0) as usize)
        .max(1);
    let is_generated = |cause: &Cause| {
        let is_of_a_keyword = match cause.path.as_str() {
            // Only an edit of many places at once has no words of its own.
            "/inputSchema" | "/outputSchema" => cause.gists.is_empty(),
            path => SDK_FIELDS.contains(&path),
        };
        is_of_a_keyword
            && cause.keyword.as_deref() != Some("description")
            && cause.tools.len() >= least
    };
    server.causes.iter().any(is_generated)
}
