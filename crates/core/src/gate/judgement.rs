//! The verdict on one server, or on several that are judged together.

use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, broken_budgets};
use super::{Limits, Rule, Unit, Violation};
use crate::diff::{Comparison, Movement};
use crate::list::observation::Failure;
use crate::text::phrases::round;

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    #[default]
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunKind {
    /// In a run that publishes, every broken limit fails, so that a regression stays red.
    Publishing,
    /// On a pull request or another branch, a change answers only for what it makes worse.
    Proposal,
    /// Growth is not judged again, since a merge queue cannot see the label that accepted it.
    MergeQueue,
}

/// How growth and harm were accepted.
#[derive(Clone, Debug)]
pub enum Acceptance {
    Setting,
    /// It came in several changes, each of which was within the limits.
    PassedInSteps,
    Label {
        name: String,
        pull_request: u64,
    },
}

/// The change since the baseline, in tools and instructions together.
#[derive(Clone, Copy, Debug, Default)]
pub struct Growth {
    pub base: i64,
    pub delta: i64,
    pub harm: Harm,
}

/// What a change takes away. Like growth, it can be accepted.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Harm {
    pub breaking_changes: usize,
    pub lost_tasks: usize,
    /// The answers that grew by more than their own `threshold-percent`.
    pub grown_answers: usize,
    /// The signs that the list is broken, not leaner.
    pub damage: usize,
    /// The flaws by which a client newly loses a tool or the server.
    pub losses_in_clients: usize,
}

impl Harm {
    /// Applies `operation` to each count of the two.
    pub(super) fn combined(self, other: Self, operation: fn(usize, usize) -> usize) -> Self {
        Self {
            breaking_changes: operation(self.breaking_changes, other.breaking_changes),
            lost_tasks: operation(self.lost_tasks, other.lost_tasks),
            grown_answers: operation(self.grown_answers, other.grown_answers),
            damage: operation(self.damage, other.damage),
            losses_in_clients: operation(self.losses_in_clients, other.losses_in_clients),
        }
    }
}

#[derive(Default)]
pub struct Judgement {
    pub violations: Vec<Violation>,
    /// Budgets that the baseline already broke, and that this change does not worsen.
    pub inherited: Vec<Violation>,
    pub waived: Vec<Violation>,
    pub accepted_by: Option<Acceptance>,
    /// Why the earlier commit gave no list. That is an error until it is accepted.
    pub broken_baseline: Option<Failure>,
}

impl Judgement {
    /// `growth` is `None` where there is nothing to compare with.
    pub fn judge(
        candidates: &[Candidate],
        limits: &Limits,
        growth: Option<Growth>,
        run_kind: RunKind,
    ) -> Self {
        let mut violations: Vec<_> = candidates.iter().filter_map(Candidate::emptiness).collect();
        if let Some(growth) = growth
            && run_kind != RunKind::MergeQueue
        {
            violations.extend(growth.violations(limits));
        }
        violations.extend(broken_budgets(candidates, limits));
        Self {
            violations,
            ..Self::default()
        }
    }

    pub fn verdict(&self) -> Verdict {
        if self.broken_baseline.is_some() && self.accepted_by.is_none() {
            Verdict::Error
        } else if self.violations.is_empty() {
            Verdict::Pass
        } else {
            Verdict::Fail
        }
    }

    pub fn breaks(&self, rule: Rule) -> bool {
        self.violations
            .iter()
            .any(|violation| violation.rule == rule)
    }

    pub fn needs_acceptance(&self) -> bool {
        (self.broken_baseline.is_some() && self.accepted_by.is_none())
            || self
                .violations
                .iter()
                .any(|violation| violation.rule.is_waivable())
    }

    /// Waives the limits on growth and harm, but never a budget.
    pub fn accept(&mut self, by: Option<Acceptance>) {
        if by.is_some() && self.needs_acceptance() {
            self.waived.extend(
                self.violations
                    .extract_if(.., |violation| violation.rule.is_waivable()),
            );
            self.accepted_by = by;
        }
    }
}

impl Growth {
    /// With the tools in another view. The instructions are the same in all views.
    pub fn in_view(comparison: &Comparison, tools: Movement) -> Option<Self> {
        Some(Self {
            base: comparison.base - comparison.tools.before? + tools.before?,
            delta: comparison.delta - comparison.tools.delta? + tools.delta?,
            ..Self::from(comparison)
        })
    }

    pub fn percent(self) -> f64 {
        round(100.0 * self.delta as f64 / self.base.max(1) as f64, 2)
    }

    /// Growth of up to `floor` tokens passes, whatever percentage it is.
    pub(super) fn beyond(
        self,
        rule: Rule,
        percent: Option<f64>,
        floor: Option<i64>,
    ) -> Option<Violation> {
        let limit = percent?;
        // In whole tokens, so that 0.7% of 1,000 is 7 whatever floating point makes of it.
        let allowed = (self.base as f64 * limit / 100.0 + 1e-9).floor();
        let floor = floor.filter(|floor| *floor as f64 > allowed);
        let over_by = self.delta as f64 - floor.map_or(allowed, |floor| floor as f64);
        (over_by > 0.0).then(|| Violation {
            over_by,
            floor,
            ..Violation::new(rule, self.percent(), limit, Unit::Percent)
        })
    }

    pub(super) fn violations(self, limits: &Limits) -> Vec<Violation> {
        let mut broken = Vec::new();
        broken.extend(self.beyond(
            Rule::ThresholdPercent,
            limits.threshold_percent,
            limits.threshold_floor,
        ));
        broken.extend(Violation::if_over(
            Rule::AnswerGrowth,
            self.harm.grown_answers as i64,
            Some(0),
            Unit::Changes,
        ));
        broken.extend(Violation::if_over(
            Rule::ThresholdAbsolute,
            self.delta,
            limits.threshold_absolute,
            Unit::Tokens,
        ));
        broken.extend(Violation::if_over(
            Rule::Damage,
            self.harm.damage as i64,
            Some(0),
            Unit::Findings,
        ));
        for (rule, count, unit) in [
            (
                Rule::FailOnBreaking,
                self.harm.breaking_changes,
                Unit::Changes,
            ),
            (Rule::FailOnTask, self.harm.lost_tasks, Unit::Tasks),
            (
                Rule::LossInClient,
                self.harm.losses_in_clients,
                Unit::Problems,
            ),
        ] {
            let limit = limits.is_on(rule).then_some(0);
            broken.extend(Violation::if_over(rule, count as i64, limit, unit));
        }
        broken
    }
}

impl std::iter::Sum for Growth {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            base: sum.base + part.base,
            delta: sum.delta + part.delta,
            harm: sum.harm.combined(part.harm, usize::saturating_add),
        })
    }
}

impl From<&Comparison> for Growth {
    fn from(comparison: &Comparison) -> Self {
        Self {
            base: comparison.base,
            delta: comparison.delta,
            harm: Harm {
                breaking_changes: comparison.breaking.len(),
                ..Harm::default()
            },
        }
    }
}
