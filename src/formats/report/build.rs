//! From a measurement and its baseline to one server's report.

use std::collections::HashSet;

use super::{Acceptance, BaselineRef, ErrorReport, Movement, ServerReport, Unit, Verdict};
use crate::analysis::{hygiene, lint, savings};
use crate::base::secrets::Secrets;
use crate::base::words::round;
use crate::diff::{self, Comparison};
use crate::formats::masking::masked;
use crate::formats::{converted, sentences};
use crate::gate::{self, Limits, RunKind, Subject};
use crate::list::count::{Basis, Counted, Tokenizer};
use crate::list::observation::{Observation, ProbeSize, Status};

const SUGGESTIONS_SHOWN: usize = 10;
const GROWN_TOOLS_ADVISED: usize = 3;
/// A smaller fall in the hygiene score is the noise of an ordinary edit.
const NOTABLE_FALL: f64 = 2.0;

pub struct Baseline {
    pub counted: Counted,
    pub reference: BaselineRef,
    /// The limits and probe sizes of its time, which only the history records.
    pub limits: Option<Limits>,
    pub probes: Vec<ProbeSize>,
}

impl Baseline {
    /// One that is a file or a command, and not from the history.
    pub fn given(counted: Counted, source: String) -> Self {
        Self {
            counted,
            reference: BaselineRef { source: Some(source), ..BaselineRef::default() },
            limits: None,
            probes: Vec::new(),
        }
    }
}

pub struct Review<'a> {
    pub name: &'a str,
    pub observation: &'a Observation,
    pub baseline: Option<&'a Baseline>,
    pub limits: &'a Limits,
    pub run_kind: RunKind,
    pub secrets: &'a Secrets,
}

/// The comparison alone, without a judgement.
pub fn compared(name: &str, observation: &Observation, baseline: &Baseline, basis: Basis) -> ServerReport {
    let comparison = diff::compare(&baseline.counted, &observation.counted, basis, &Secrets::default());
    let mut report = figures(name, observation, basis);
    add_comparison(&mut report, baseline, comparison);
    report
}

pub fn judged(review: &Review) -> ServerReport {
    let Review { name, observation, baseline, limits, secrets, .. } = *review;
    let counted = &observation.counted;
    let comparison =
        baseline.map(|baseline| diff::compare(&baseline.counted, counted, limits.basis, secrets));
    let now = Subject::new(name, counted, &observation.facts.probes, limits);
    let before = baseline.map(|baseline| {
        Subject::new(name, &baseline.counted, &baseline.probes, baseline.limits.as_ref().unwrap_or(limits))
    });
    let recorded = baseline.and_then(|baseline| baseline.limits.as_ref());
    let judgement = gate::judge(
        &now,
        before.as_ref().filter(|_| recorded.is_some()),
        comparison.as_ref(),
        review.run_kind,
    );

    let mut report = figures(name, observation, limits.basis);
    report.judged = true;
    report.verdict = if judgement.violations.is_empty() { Verdict::Pass } else { Verdict::Fail };
    (report.violations, report.inherited) = (judgement.violations, judgement.inherited);
    report.warnings.extend(limits.unmatched_budgets(counted));
    report.limit_changes = recorded.map(|recorded| limits.changes_since(recorded)).unwrap_or_default();
    if let (Some(baseline), Some(comparison)) = (baseline, comparison) {
        add_comparison(&mut report, baseline, comparison);
        report.warnings.extend(fall_in_quality(&baseline.counted, counted, &report));
    }
    report.findings = converted(&notable_findings(&now, before.as_ref(), &report));
    add_cuts(&mut report, counted, limits);
    masked(report, secrets)
}

pub fn errored(name: &str, status: Option<Status>, error: ErrorReport, secrets: &Secrets) -> ServerReport {
    let report = ServerReport {
        name: name.to_owned(),
        judged: true,
        status,
        error: Some(error),
        ..ServerReport::default()
    };
    masked(report, secrets)
}

impl ServerReport {
    pub fn needs_acceptance(&self) -> bool {
        gate::has_waivable(&self.violations)
    }

    /// Waives growth limits and `fail-on-breaking`, never a budget.
    pub fn accept(&mut self, by: Acceptance) {
        self.waived.extend(gate::take_waivable(&mut self.violations));
        self.accepted_by = Some(by);
        if self.violations.is_empty() {
            self.verdict = Verdict::Pass;
        }
    }
}

fn figures(name: &str, Observation { counted, facts }: &Observation, basis: Basis) -> ServerReport {
    let alone = |after| Movement { before: None, after, delta: None };
    ServerReport {
        name: name.to_owned(),
        verdict: Verdict::Pass,
        status: Some(facts.status()),
        basis,
        total_tokens: Some(counted.total(basis)),
        tool_count: Some(counted.tools.len() as i64),
        wire: Some(alone(counted.wire)),
        model: Some(alone(counted.total(Basis::Model))),
        instructions: counted.instruction_tokens().map(alone),
        probes: converted(&facts.probes),
        other_lists: converted(&facts.side_lists),
        warnings: sentences(&facts.warnings),
        ..ServerReport::default()
    }
}

fn add_comparison(report: &mut ServerReport, baseline: &Baseline, comparison: Comparison) {
    report.baseline = Some(baseline.reference.clone());
    report.baseline_tokens = Some(baseline.counted.total(report.basis));
    report.delta = Some(comparison.delta);
    report.delta_percent = Some(round(comparison.percent(), 2));
    report.wire = Some(comparison.wire.into());
    report.model = Some(comparison.model.into());
    report.instructions = comparison.instructions.map(Movement::from);
    report.tool_changes = converted(&comparison.tool_changes);
    report.causes = converted(&comparison.causes);
    report.text_edits = converted(&comparison.text_edits);
    report.breaking = converted(&comparison.breaking);
    report.damage = sentences(&comparison.damage);
    report.warnings.extend(sentences(&comparison.notes));
}

fn notable_findings(now: &Subject, before: Option<&Subject>, report: &ServerReport) -> Vec<lint::Finding> {
    let lint_fails = report.violations.iter().any(|violation| violation.unit == Unit::Findings);
    let changed = report.has_edits();
    if !lint_fails && !changed {
        return Vec::new();
    }
    let known: HashSet<_> =
        before.iter().flat_map(|before| before.findings()).map(lint::Finding::identity).collect();
    let is_new = |finding: &lint::Finding| changed && !known.contains(&finding.identity());
    now.findings()
        .iter()
        .filter(|finding| is_new(finding) || (lint_fails && now.limits.fails_on(finding)))
        .cloned()
        .collect()
}

fn fall_in_quality(before: &Counted, after: &Counted, report: &ServerReport) -> Option<String> {
    report.delta.filter(|delta| *delta < 0)?;
    let (before, after) = (hygiene::of_capture(&before.capture)?, hygiene::of_capture(&after.capture)?);
    (before.score - after.score >= NOTABLE_FALL).then(|| {
        format!(
            "The list is smaller, but its hygiene score fell from {} ({}) to {} ({}). Check that a model can still tell what each tool is for.",
            before.score, before.grade, after.score, after.grade
        )
    })
}

/// Suggests cuts only where they bear on this change: in the tools that grew most or are over budget, or
/// anywhere if the whole list is over its budget.
fn add_cuts(report: &mut ServerReport, counted: &Counted, limits: &Limits) {
    let over_budget: HashSet<&str> =
        report.violations.iter().filter_map(|over| over.subject.as_deref()).collect();
    let grown = report.tool_changes.iter().filter(|change| change.delta > 0).take(GROWN_TOOLS_ADVISED);
    let concerned: HashSet<&str> =
        grown.map(|change| change.name.as_str()).chain(over_budget.iter().copied()).collect();
    let whole_list = report.violations.iter().any(|violation| violation.rule == "max-tokens");
    if concerned.is_empty() && !whole_list {
        return;
    }
    let tools = counted.capture.tools();
    let mut suggestions =
        savings::suggest(tools, Tokenizer::O200k, |name| whole_list || concerned.contains(name));
    suggestions.retain(|cut| {
        !limits.ignored().covers(&cut.kind, Some(&cut.tool))
            && (limits.basis == Basis::Wire || cut.reaches_the_model())
    });
    suggestions.sort_by_key(|cut| !over_budget.contains(cut.tool.as_str()));
    suggestions.truncate(SUGGESTIONS_SHOWN);
    report.suggestions = converted(&suggestions);

    let by_name: std::collections::HashMap<_, _> =
        counted.tools.iter().map(|tool| tool.name.as_str()).zip(tools).collect();
    for violation in report.violations.iter_mut().filter(|violation| gate::is_tool_budget(&violation.rule)) {
        let tool = violation.subject.as_deref().and_then(|name| by_name.get(name));
        violation.after_safe_edits = tool.map(|tool| limits.basis.tool_tokens(&savings::slim(tool)));
    }
}
