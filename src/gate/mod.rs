//! The verdict: which limits are broken, and which of those are this change's doing.

pub mod history;
mod limits;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

pub use limits::{Limits, ProbeBudget};

use crate::analysis::hygiene;
use crate::analysis::lint::{self, Finding};
use crate::base::words::round;
use crate::diff::Comparison;
use crate::formats::report::{Unit, Violation};
use crate::list::count::Counted;
use crate::list::observation::ProbeSize;

/// The kind of run that is judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunKind {
    /// On a publishing branch every broken limit fails, so that a regression stays red.
    Publishing,
    /// Elsewhere a change answers only for itself.
    Proposal,
    /// Growth was judged on the pull request, whose label a merge queue cannot see.
    MergeQueue,
}

/// A list, and the limits of its time.
pub struct Subject<'a> {
    name: &'a str,
    counted: &'a Counted,
    probes: &'a [ProbeSize],
    pub limits: &'a Limits,
    findings: OnceCell<Vec<Finding>>,
}

#[derive(Default)]
pub struct Judgement {
    pub violations: Vec<Violation>,
    pub inherited: Vec<Violation>,
}

pub fn is_waivable(rule: &str) -> bool {
    matches!(rule, "threshold-percent" | "threshold-absolute" | "fail-on-breaking")
}

pub fn has_waivable(violations: &[Violation]) -> bool {
    violations.iter().any(|violation| is_waivable(&violation.rule))
}

/// Takes out what the label or `accept` lets through.
pub fn take_waivable(violations: &mut Vec<Violation>) -> Vec<Violation> {
    violations.extract_if(.., |violation| is_waivable(&violation.rule)).collect()
}

pub fn is_tool_budget(rule: &str) -> bool {
    matches!(rule, "max-tool-tokens" | "tool-budgets")
}

/// `before` is the baseline, if the limits of its time are known.
pub fn judge(
    now: &Subject,
    before: Option<&Subject>,
    comparison: Option<&Comparison>,
    run_kind: RunKind,
) -> Judgement {
    let mut judgement = Judgement::default();
    if now.counted.tools.is_empty() && !now.limits.allow_empty {
        judgement.violations.push(violation("allow-empty", None, 0.0, 1.0, Unit::Tools));
    }
    if let Some(comparison) = comparison.filter(|_| run_kind != RunKind::MergeQueue) {
        judgement.violations.extend(growth(now.limits, comparison));
    }
    let mut broken = now.broken_budgets();
    if let (Some(before), Some(comparison)) = (before, comparison)
        && run_kind != RunKind::Publishing
        && !broken.is_empty()
    {
        let inheritance = Inheritance::new(now, before, comparison);
        judgement.inherited = broken.extract_if(.., |violation| inheritance.covers(violation)).collect();
    }
    judgement.violations.extend(broken);
    judgement
}

fn violation(rule: &str, subject: Option<&str>, actual: f64, limit: f64, unit: Unit) -> Violation {
    let (rule, subject) = (rule.to_owned(), subject.map(str::to_owned));
    Violation {
        rule,
        subject,
        actual,
        limit,
        unit,
        over_by: round((actual - limit).abs(), 2),
        after_safe_edits: None,
    }
}

/// Equal passes.
pub fn exceeded(
    rule: &str,
    subject: Option<&str>,
    actual: i64,
    limit: Option<i64>,
    unit: Unit,
) -> Option<Violation> {
    limit
        .filter(|limit| actual > *limit)
        .map(|limit| violation(rule, subject, actual as f64, limit as f64, unit))
}

/// The growth limits that a change of `delta` tokens on `base` breaks.
pub fn exceeded_growth(limits: &Limits, base: i64, delta: i64) -> Vec<Violation> {
    let by_percent = limits.threshold_percent.and_then(|limit| {
        // In whole tokens, so that 0.7% of 1,000 is 7 whatever floating point makes of it.
        let allowed = (base as f64 * limit / 100.0 + 1e-9).floor();
        let percent = round(100.0 * delta as f64 / base.max(1) as f64, 2);
        let over_by = delta as f64 - allowed;
        (over_by > 0.0).then(|| Violation {
            over_by,
            ..violation("threshold-percent", None, percent, limit, Unit::Percent)
        })
    });
    by_percent
        .into_iter()
        .chain(exceeded("threshold-absolute", None, delta, limits.threshold_absolute, Unit::Tokens))
        .collect()
}

fn growth(limits: &Limits, comparison: &Comparison) -> Vec<Violation> {
    let mut broken = exceeded_growth(limits, comparison.base, comparison.delta);
    let none_allowed = limits.fail_on_breaking.then_some(0);
    broken.extend(exceeded(
        "fail-on-breaking",
        None,
        comparison.breaking.len() as i64,
        none_allowed,
        Unit::Changes,
    ));
    broken
}

impl<'a> Subject<'a> {
    pub fn new(name: &'a str, counted: &'a Counted, probes: &'a [ProbeSize], limits: &'a Limits) -> Self {
        Self { name, counted, probes, limits, findings: OnceCell::new() }
    }

    /// Its lint findings, less the ignored ones.
    pub fn findings(&self) -> &[Finding] {
        self.findings.get_or_init(|| {
            let mut findings = lint::check(self.name, &self.counted.capture);
            findings
                .retain(|finding| !self.limits.ignored().covers(&finding.rule_id, finding.tool.as_deref()));
            findings
        })
    }

    fn failing_findings(&self) -> impl Iterator<Item = &Finding> {
        self.limits
            .fail_on_lint
            .iter()
            .flat_map(|_| self.findings())
            .filter(|finding| self.limits.fails_on(finding))
    }

    fn broken_budgets(&self) -> Vec<Violation> {
        let Self { counted, limits, .. } = self;
        let instructions = counted.instruction_tokens();
        let mut broken = vec![
            exceeded("max-tokens", None, counted.total(limits.basis), limits.max_tokens, Unit::Tokens),
            exceeded("max-tools", None, counted.tools.len() as i64, limits.max_tools, Unit::Tools),
            instructions.and_then(|size| {
                exceeded("max-instruction-tokens", None, size, limits.max_instruction_tokens, Unit::Tokens)
            }),
        ];
        let first_tool = broken.len();
        for (index, tool) in counted.tools.iter().enumerate() {
            let name = Some(tool.name.as_str());
            if let Some((rule, budget)) = limits.tool_budget(&tool.name) {
                broken.push(exceeded(
                    rule,
                    name,
                    counted.tool_tokens(index, limits.basis),
                    Some(budget),
                    Unit::Tokens,
                ));
            }
            broken.push(exceeded(
                "max-description-tokens",
                name,
                tool.description,
                limits.max_description_tokens,
                Unit::Tokens,
            ));
        }
        broken[first_tool..].sort_by_key(|over| over.as_ref().map(|over| -over.over_by as i64));
        for probe in self.probes {
            let budget = limits.probes.get(&probe.name).copied().unwrap_or_default();
            broken.push(exceeded("probes", Some(&probe.name), probe.tokens, budget.max_tokens, Unit::Tokens));
            broken.push(exceeded("probes", Some(&probe.name), probe.bytes, budget.max_bytes, Unit::Bytes));
        }
        broken.push(exceeded(
            "fail-on-lint",
            None,
            self.failing_findings().count() as i64,
            Some(0),
            Unit::Findings,
        ));
        broken.push(limits.min_grade.and_then(|grade| {
            // A list that cannot be graded does not meet a grade.
            let score = hygiene::of_capture(&counted.capture).map_or(0.0, |hygiene| hygiene.score);
            (score < grade.floor() && !counted.tools.is_empty())
                .then(|| violation("min-grade", None, score, grade.floor(), Unit::Points))
        }));
        broken.into_iter().flatten().collect()
    }
}

/// What the baseline already broke.
struct Inheritance<'a> {
    broken: HashMap<(String, Option<String>, Unit), Violation>,
    /// The earlier name of each tool that changed.
    changed: HashMap<&'a str, &'a str>,
    same_tools: bool,
    has_new_findings: bool,
}

impl<'a> Inheritance<'a> {
    fn new(now: &Subject, before: &Subject, comparison: &'a Comparison) -> Self {
        let mut broken = before.broken_budgets();
        // Counts in different views cannot be compared.
        broken.retain(|violation| {
            now.limits.basis == before.limits.basis
                || !(violation.rule == "max-tokens" || is_tool_budget(&violation.rule))
        });
        let known: HashSet<_> = before.failing_findings().map(Finding::identity).collect();
        let changes = comparison.tool_changes.iter();
        Self {
            broken: broken
                .into_iter()
                .rev()
                .map(|violation| (Self::key(&violation, violation.subject.as_deref()), violation))
                .collect(),
            changed: changes
                .map(|row| (row.name.as_str(), row.previous_name.as_deref().unwrap_or(&row.name)))
                .collect(),
            same_tools: comparison.same_tools,
            has_new_findings: now.failing_findings().any(|finding| !known.contains(&finding.identity())),
        }
    }

    fn key(violation: &Violation, subject: Option<&str>) -> (String, Option<String>, Unit) {
        let rule = if is_tool_budget(&violation.rule) { "max-tool-tokens" } else { &violation.rule };
        (rule.to_owned(), subject.map(str::to_owned), violation.unit)
    }

    /// Whether it was broken before, is no worse now, and its limit is no tighter.
    fn covers(&self, violation: &Violation) -> bool {
        let subject = violation.subject.as_deref();
        let earlier_name = subject.and_then(|name| self.changed.get(name).copied());
        let Some(earlier) = self.broken.get(&Self::key(violation, earlier_name.or(subject))) else {
            return false;
        };
        // Order alone can move a count by a token or two.
        let only_reordered = (violation.rule == "max-tokens" && self.same_tools)
            || (is_tool_budget(&violation.rule) && earlier_name.is_none());
        match violation.unit {
            Unit::Findings => !self.has_new_findings,
            Unit::Points => violation.actual >= earlier.actual && violation.limit <= earlier.limit,
            _ => (only_reordered || violation.actual <= earlier.actual) && violation.limit >= earlier.limit,
        }
    }
}

#[cfg(test)]
mod tests;
