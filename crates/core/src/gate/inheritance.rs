//! Tells the budgets that a change broke from those that its baseline had broken already.

use std::collections::HashMap;

use itertools::Itertools;

use super::budget::Figure;
use super::candidate::{Candidate, broken_budgets};
use super::novelty::EarlierFindings;
use super::{Budget, Judgement, Limits, Rule, Unit, Violation};
use crate::diff::Comparison;

/// Moves each violation that is not this change's doing to `judgement.inherited`.
pub fn excuse(
    judgement: &mut Judgement,
    now: &Candidate,
    before: &Candidate,
    comparison: &Comparison,
) {
    if judgement
        .violations
        .iter()
        .all(|violation| violation.rule.is_waivable())
    {
        return;
    }
    let inheritance = Inheritance::new(now, before, comparison);
    judgement.inherited = judgement
        .violations
        .extract_if(.., |violation| inheritance.covers(violation))
        .collect();
}

/// A violation's rule, subject and unit.
type Key = (Rule, Option<String>, Unit);

struct Inheritance<'a> {
    broken_before: HashMap<Key, Violation>,
    /// The earlier name of each tool that changed.
    earlier_names: HashMap<&'a str, &'a str>,
    same_tools: bool,
    instructions_grew: bool,
    has_new_findings: bool,
    has_new_problems: bool,
}

impl<'a> Inheritance<'a> {
    fn new(now: &Candidate, before: &Candidate, comparison: &'a Comparison) -> Self {
        let broken = |list: &Candidate| -> HashMap<_, _> {
            let violations = broken_budgets(std::slice::from_ref(list), list.limits);
            // Reversed, so that of two tools with one name the map keeps the first, which is
            // furthest over its budget.
            let last_first = violations.into_iter().rev();
            last_first
                .map(|over| (key(&over, over.subject.as_deref()), over))
                .collect()
        };
        let mut broken_before = broken(before);
        if now.limits.basis != before.limits.basis {
            // Only counts in one view can be compared, so the baseline is counted again.
            let in_todays_view = Limits {
                basis: now.limits.basis,
                ..before.limits.clone()
            };
            let mut recounted = broken(&before.with_limits(&in_todays_view));
            recounted.retain(|key, _| broken_before.contains_key(key));
            broken_before = recounted;
        }
        let rows = comparison.tool_changes.iter();
        let earlier_names: HashMap<_, _> = rows
            .map(|tool| {
                (
                    tool.name.as_str(),
                    tool.previous_name.as_deref().unwrap_or(&tool.name),
                )
            })
            .collect();
        let earlier = EarlierFindings::new(before.failing_findings(), &comparison.new_names());
        let has_new_findings = now
            .failing_findings()
            .iter()
            .any(|finding| !earlier.cover(*finding));
        Self {
            broken_before,
            earlier_names,
            same_tools: comparison.same_tools,
            instructions_grew: now.counted.instruction_tokens()
                > before.counted.instruction_tokens(),
            has_new_problems: has_new_problems(now, before),
            has_new_findings,
        }
    }

    /// Whether it was broken before, is no worse now, and its limit is no tighter.
    fn covers(&self, violation: &Violation) -> bool {
        let subject = violation.subject.as_deref();
        let earlier_name = subject.and_then(|name| self.earlier_names.get(name).copied());
        let Some(earlier) = self
            .broken_before
            .get(&key(violation, earlier_name.or(subject)))
        else {
            return false;
        };
        // Order alone can move a count by a token or two.
        let only_reordered = match count_in_basis(violation.rule) {
            Some(_) if violation.rule == Rule::Budget(Budget::TotalTokens) => {
                self.same_tools && !self.instructions_grew
            }
            Some(Figure::OfList(_)) => self.same_tools,
            Some(Figure::OfTool(_)) => earlier_name.is_none(),
            None => false,
        };
        match violation.rule {
            Rule::FailOnLint => !self.has_new_findings,
            Rule::FailOnClient => !self.has_new_problems,
            Rule::MinGrade => {
                violation.actual >= earlier.actual && violation.limit <= earlier.limit
            }
            rule if rule.is_waivable() || rule == Rule::AllowEmpty => false,
            _ => {
                let is_no_worse = only_reordered || violation.actual <= earlier.actual;
                is_no_worse && violation.limit >= earlier.limit
            }
        }
    }
}

fn has_new_problems(now: &Candidate, before: &Candidate) -> bool {
    let earlier = before.failing_problems().into_iter().into_group_map();
    let today = now.failing_problems().into_iter().into_group_map();
    today.into_iter().any(|(client, problems)| {
        let earlier = earlier.get(&client).into_iter().flatten().copied();
        let earlier = EarlierFindings::new(earlier, &HashMap::new());
        !problems.into_iter().all(|problem| earlier.cover(problem))
    })
}

fn key(violation: &Violation, subject: Option<&str>) -> Key {
    (
        violation.rule.general(),
        subject.map(str::to_owned),
        violation.unit,
    )
}

/// The figure that the rule limits, if that is a count in the `basis` view.
fn count_in_basis(rule: Rule) -> Option<Figure> {
    let Rule::Budget(budget) = rule.general() else {
        return None;
    };
    let definition = budget.definition();
    definition.follows_basis.then_some(definition.figure)
}
