//! The folds below the first screen.

use std::collections::HashSet;

use super::causes::{self, place};
use super::{answers, breaking, clients, cuts, figures, locations, points, tasks, violations};
use crate::diff::MOST_TEXT_EDITS;
use crate::formats::advice::{Finding, Saving};
use crate::formats::changes::{TextEdit, WordRun};
use crate::formats::report::ServerReport;
use crate::formats::violations::breaks;
use crate::gate::Rule;
use crate::list::capture::within_tool;
use crate::render::document::{Block, list, paragraph};
use crate::text::phrases::{is_abridged, quoted, series, thousands};

pub fn folds(server: &ServerReport) -> Vec<Block> {
    let (findings_title, findings) = if breaks(&server.violations, Rule::FailOnLint) {
        ("Lint findings", server.findings.iter().collect())
    } else {
        (
            "New lint findings",
            findings_beside(&server.findings, &server.savings),
        )
    };
    let mut flaws = clients::flaws(&server.clients, |problem| {
        problem.is_new()
            || (breaks(&server.violations, Rule::FailOnClient) && problem.effect.is_grave())
    });
    flaws.retain(|flaw| !flaw.is_harmless());
    let worded = server
        .text_edits
        .iter()
        .filter(|edit| !edit.words.is_empty() && !is_a_removal_from_the_output(edit));
    let edits: Vec<_> = worded.map(text_edit).collect();
    let mut texts = Vec::from_iter((!edits.is_empty()).then_some(Block::Edits(edits)));
    if server.text_edits.len() >= MOST_TEXT_EDITS {
        texts.push(paragraph(format!(
            "Of the edits, at most the {MOST_TEXT_EDITS} largest are shown."
        )));
    }
    let mut changes = Vec::from_iter(causes::each(&server.causes));
    changes.extend(
        points::sdk_change(server)
            .filter(|_| !points::looks_generated(server))
            .map(paragraph),
    );
    // The clients' figures follow the total, so they are news only beside a word on a client.
    let with_clients = server.baseline.is_none()
        || !flaws.is_empty()
        || points::up_front(server)
            .or_else(|| points::read_by_codex(server))
            .is_some();

    let mut folds = vec![
        breaking_changes(server),
        listed(
            "Changes that may break callers, though no failing call was found",
            breaking::each(&server.may_break),
        ),
        listed("Problems in clients", clients::each(&flaws)),
        fold("Test requests", tasks::details(server)),
        fold(
            "The limits in figures",
            violations::details(&server.violations),
        ),
        listed(
            "Over the limit before this change, and no worse now",
            violations::inherited(&server.inherited),
        ),
        fold("All changes", changes),
        fold("New and edited text", texts),
        fold(
            "What to cut in the tools that grew or are over budget",
            advice(server),
        ),
        listed(findings_title, findings.into_iter().map(finding).collect()),
        fold("Sizes of answers", answers::sizes_and_cuts(&server.probes)),
    ];
    folds.push(fold("Other figures", figures::others(server, with_clients)));
    folds.into_iter().flatten().collect()
}

pub fn fold(title: &str, blocks: Vec<Block>) -> Option<Block> {
    (!blocks.is_empty()).then(|| Block::Folded(title.to_owned(), blocks))
}

pub fn listed(title: &str, items: Vec<String>) -> Option<Block> {
    let title = format!("{title} ({})", thousands(items.len() as i64));
    fold(&title, Vec::from_iter(list(items)))
}

fn breaking_changes(server: &ServerReport) -> Option<Block> {
    let mut blocks = vec![list(breaking::each(&server.breaking))?];
    if violations::is_unchecked(server, Rule::FailOnBreaking) {
        blocks.push(paragraph(
            "These are allowed, since `fail-on-breaking` is off.",
        ));
    }
    fold("Each breaking change", blocks)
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

/// These come by the hundred, from one decision.
fn is_a_removal_from_the_output(edit: &TextEdit) -> bool {
    edit.path.starts_with("/outputSchema")
        && edit
            .words
            .iter()
            .all(|run| matches!(run, WordRun::Removed(_)))
}

fn text_edit(edit: &TextEdit) -> (String, Vec<WordRun>) {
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

const SCOPE_OF_THE_CUTS: &str = "These are only some of the cuts. `mcp-cost profile` lists all, with their savings in the whole list. Cuts can overlap, so their savings do not add up.";

fn advice(server: &ServerReport) -> Vec<Block> {
    let hint = cuts::hint_about_sdks(&server.savings, None).map(paragraph);
    // The first screen names only a few of the tools.
    let to_pass = server
        .cut_to_pass
        .iter()
        .filter(|cut| is_abridged(cut.tools.len(), violations::TOOLS_OF_A_CUT_NAMED))
        .map(|cut| {
            let tools = series(cut.tools.iter().map(|name| quoted(name)), 100);
            paragraph(format!(
                "To pass, it is enough to make the cut {} in {tools}. That saves {} tokens. {}",
                quoted(&cut.kind),
                thousands(cut.saved_tokens),
                cut.advice
            ))
        });
    to_pass
        .chain(list(cuts::by_kind(&server.savings, &server.suggestions)))
        .chain(hint)
        .chain((!server.savings.is_empty()).then(|| paragraph(SCOPE_OF_THE_CUTS)))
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
