//! The parts of a report that few readers need.

use std::collections::HashSet;

use super::causes::{self, place};
use super::{clients, cuts, locations, violations};
use crate::formats::advice::{Finding, Saving};
use crate::formats::changes::{TextEdit, ToolChange};
use crate::formats::report::ServerReport;
use crate::formats::violations::breaks;
use crate::gate::Rule;
use crate::list::capture::within_tool;
use crate::render::document::{Block, list, omission, paragraph, table};
use crate::text::phrases::{quoted, series, signed, thousands};

pub fn folded(server: &ServerReport, rows: usize) -> Vec<Block> {
    let worded = server
        .text_edits
        .iter()
        .filter(|edit| !edit.words.is_empty());
    let mut edits: Vec<_> = worded.map(text_edit).collect();
    let omitted = omission(edits.len(), rows).map(paragraph);
    edits.truncate(rows);
    let edits = (!edits.is_empty()).then_some(Block::Edits(edits));
    // For one tool, or where each cause is a whole tool, the causes have said it all.
    let is_each_a_cause = server
        .causes
        .iter()
        .all(|cause| cause.tools.len() <= 1 && !cause.path.starts_with('/'));
    let is_told = (server.tool_changes.len() == 1 || is_each_a_cause)
        && server
            .tool_changes
            .iter()
            .all(|row| row.delta != 0 && row.previous_name.is_none());
    let tool_changes = if is_told {
        &[]
    } else {
        &server.tool_changes[..]
    };
    let counted = |title: &str, count: usize| format!("{title} ({})", thousands(count as i64));
    let (findings_title, findings) = if breaks(&server.violations, Rule::FailOnLint) {
        ("Lint findings", server.findings.iter().collect())
    } else {
        (
            "New lint findings",
            findings_beside(&server.findings, &server.savings),
        )
    };
    // A change in these is on the first screen.
    let other_lists = if server.baseline.is_none() {
        &server.other_lists[..]
    } else {
        &[]
    };
    let parts = [
        (
            counted("Changed tools", server.tool_changes.len()),
            table(
                ["Tool", "Change", ">Before", ">After", ">Tokens"],
                tool_changes.iter().map(tool_change),
            )
            .into_iter()
            .collect(),
        ),
        (
            "What clients send".to_owned(),
            client_figures(server).into_iter().collect(),
        ),
        (
            "Edited text".to_owned(),
            edits.into_iter().chain(omitted).collect(),
        ),
        ("What to cut".to_owned(), advice(server)),
        (
            counted(findings_title, findings.len()),
            list(findings.into_iter().map(finding))
                .into_iter()
                .collect(),
        ),
        (
            "Answer sizes".to_owned(),
            super::probe_sizes(&server.probes).into_iter().collect(),
        ),
        (
            "Prompts and resources".to_owned(),
            super::side_lists(other_lists)
                .map(paragraph)
                .into_iter()
                .collect(),
        ),
    ];
    let all_limits = (server.violations.len() > rows).then(|| {
        Block::Rest(
            counted("All broken limits", server.violations.len()),
            violations::broken(&server.violations, usize::MAX),
        )
    });
    let rests = [all_limits, causes::smaller(&server.causes, rows)];
    let parts = parts
        .into_iter()
        .filter(|(_, blocks)| !blocks.is_empty())
        .map(|(title, blocks)| Block::Folded(title, blocks));
    rests.into_iter().flatten().chain(parts).collect()
}

/// The figures follow the total, so they are news only the first time or beside a client's problem.
fn client_figures(server: &ServerReport) -> Option<Block> {
    let is_news = server.baseline.is_none()
        || !clients::newsworthy(&server.clients, false).is_empty()
        || clients::mended(&server.clients).is_some();
    clients::figures(&server.clients).filter(|_| is_news)
}

/// Less those for which a cut that is shown beside them says the same.
pub fn findings_beside<'a>(findings: &'a [Finding], savings: &[Saving]) -> Vec<&'a Finding> {
    let cut = savings
        .iter()
        .find(|saving| &*saving.kind == "needless-dialect");
    let cut_tools: HashSet<_> = cut.iter().flat_map(|cut| &cut.tools).collect();
    let is_told = |finding: &Finding| {
        &*finding.rule_id == "schema-dialect"
            && finding
                .tool
                .as_ref()
                .is_some_and(|tool| cut_tools.contains(tool))
    };
    findings
        .iter()
        .filter(|finding| !is_told(finding))
        .collect()
}

fn tool_change(row: &ToolChange) -> [String; 5] {
    let change = row
        .previous_name
        .as_deref()
        .map_or(row.change.name().to_owned(), |name| {
            format!("renamed from {}", quoted(name))
        });
    let size = |tokens: Option<i64>| tokens.map(thousands).unwrap_or_default();
    [
        quoted(&row.name),
        change,
        size(row.before),
        size(row.after),
        signed(row.delta),
    ]
}

fn text_edit(edit: &TextEdit) -> (String, Vec<crate::formats::changes::WordRun>) {
    let title = match &edit.tools[..] {
        [] => "Instructions".to_owned(),
        tools => format!(
            "{}, {}",
            series(tools.iter().map(|name| quoted(name)), 3),
            place(&edit.path)
        ),
    };
    (title, edit.words.clone())
}

fn advice(server: &ServerReport) -> Vec<Block> {
    let hint = cuts::hint_about_sdks(&server.savings).map(paragraph);
    list(cuts::by_kind(&server.savings, &server.suggestions))
        .into_iter()
        .chain(hint)
        .chain(
            (server.savings.len() > 1)
                .then(|| paragraph("These cuts can overlap, so their savings do not add up.")),
        )
        .collect()
}

pub fn finding(finding: &Finding) -> String {
    let location = match (finding.tool.as_deref(), within_tool(&finding.path)) {
        (None, _) => "the instructions".to_owned(),
        (Some(tool), "") => quoted(tool),
        (Some(tool), path) => format!("{}, {}", quoted(tool), place(path)),
    };
    let location = location + &locations::at(finding.location.as_ref());
    format!(
        "{} ({}) in {location}: {} {}",
        quoted(&finding.rule_id),
        finding.severity.name(),
        finding.message,
        finding.fix
    )
}
