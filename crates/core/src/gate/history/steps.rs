//! Splits the growth since the baseline among the changes that made it.
//!
//! A run that publishes can cover several changes, because runs are skipped, end late or fail.
//! It passes if each of those was within the limits or was accepted for itself.

use std::collections::{HashMap, HashSet};

use super::{History, RecordedResult, Window};
use crate::clients::Basis;
use crate::gate::{Acceptance, Growth, Harm, Limits};

/// A pull request that was merged since the baseline.
pub struct Merge {
    pub number: u64,
    pub commit: String,
    pub is_labelled: bool,
    /// `None` if its comment records no run of its last commit.
    pub outcome: Option<RecordedResult>,
}

/// The way from the baseline to the run's commit, cut at each commit that has an entry.
pub struct Steps<'a> {
    whole: Growth,
    limits: &'a Limits,
    steps: Vec<Step>,
}

struct Step {
    growth: Growth,
    changes: Vec<MergedChange>,
}

struct MergedChange {
    pull_request: u64,
    is_labelled: bool,
    was_within_limits: bool,
    /// This change's own growth. If `None`, it is unknown, and may be all of the step's growth that
    /// no other change accounts for.
    own: Option<Growth>,
}

impl<'a> Steps<'a> {
    /// `whole` is the growth since the entry at `baseline`. The window starts at the run's commit.
    pub fn new(
        whole: Growth,
        baseline: &str,
        history: &History,
        window: &Window,
        merges: &[Merge],
        limits: &'a Limits,
    ) -> Self {
        let mut measured = HashMap::new();
        for entry in &history.entries {
            if let (Some(commit), Some(size)) = (&entry.commit, entry.size(limits.basis)) {
                measured.insert(commit.as_str(), (size, entry.harm));
            }
        }
        // Sizes are tracked per basis. A result recorded in another basis cannot be compared with
        // today's sizes, but the growth that it recorded still counts.
        let mut known_by_basis = HashMap::new();
        let commits: Vec<_> = window.since(Some(baseline)).collect();

        let mut steps = Vec::new();
        let mut changes = Vec::new();
        let mut start = (whole.base, Harm::default());

        for (age, commit) in commits.iter().enumerate().rev() {
            for merge in merges.iter().filter(|merge| merge.commit == *commit) {
                let own = merge.outcome.as_ref().map(|outcome| {
                    let known = known_by_basis
                        .entry(outcome.basis)
                        .or_insert_with(|| KnownSizes::new(history, window, outcome.basis));
                    known.add(&merge.commit, outcome)
                });
                changes.push(MergedChange {
                    pull_request: merge.number,
                    is_labelled: merge.is_labelled,
                    was_within_limits: merge
                        .outcome
                        .as_ref()
                        .is_some_and(|outcome| outcome.was_within_limits),
                    own,
                });
            }
            if age > 0
                && let Some(&end) = measured.get(commit)
            {
                steps.push(Step {
                    growth: between(start, end),
                    changes: std::mem::take(&mut changes),
                });
                start = end;
            }
        }
        steps.push(Step {
            growth: between(start, (whole.base + whole.delta, whole.harm)),
            changes,
        });
        Self {
            whole,
            limits,
            steps,
        }
    }

    /// `None` if more is left than the limits allow.
    pub fn acceptance(&self, label: &str) -> Option<Acceptance> {
        let cleared: Growth = self
            .steps
            .iter()
            .map(|step| step.cleared(self.limits))
            .sum();
        if !without(self.whole, cleared)
            .violations(self.limits)
            .is_empty()
        {
            return None;
        }
        let needs_its_label =
            |change: &&MergedChange| change.is_labelled && !change.was_within_limits;
        let over_the_limits = self
            .steps
            .iter()
            .filter(|step| !step.growth.violations(self.limits).is_empty());
        Some(
            match over_the_limits
                .flat_map(|step| &step.changes)
                .rfind(needs_its_label)
            {
                Some(change) => Acceptance::Label {
                    name: label.to_owned(),
                    pull_request: change.pull_request,
                },
                None => Acceptance::PassedInSteps,
            },
        )
    }
}

/// Each point is a size, and the harm since the baseline.
fn between(start: (i64, Harm), end: (i64, Harm)) -> Growth {
    Growth {
        base: start.0,
        delta: end.0 - start.0,
        harm: end.1.combined(start.1, usize::saturating_sub),
    }
}

/// The growth that remains of `whole` when measured from after `part`.
fn without(whole: Growth, part: Growth) -> Growth {
    let delta = part.delta.max(0);
    Growth {
        base: whole.base + delta,
        delta: whole.delta - delta,
        harm: whole.harm.combined(part.harm, usize::saturating_sub),
    }
}

/// What is known of the server's size along the branch.
struct KnownSizes<'a> {
    window: &'a Window,
    measured: HashMap<&'a str, i64>,
    /// The merges so far that have a record: the commit, the size there, and its own growth.
    merged: Vec<(&'a str, i64, i64)>,
}

impl<'a> KnownSizes<'a> {
    fn new(history: &'a History, window: &'a Window, basis: Basis) -> Self {
        let measured = history
            .entries
            .iter()
            .filter_map(|entry| Some((entry.commit.as_deref()?, entry.size(basis)?)))
            .collect();
        Self {
            window,
            measured,
            merged: Vec::new(),
        }
    }

    /// The size at a commit: measured, derived from a merge's record, or else measured at the
    /// nearest ancestor. A derived size is not used for later commits, since an unrecorded change
    /// may have undone that growth.
    fn at(&self, commit: &str) -> Option<i64> {
        let worked_out = self.merged.iter().find(|(merged, ..)| *merged == commit);
        let nearest = || {
            self.window
                .up_to(commit)
                .find_map(|commit| self.measured.get(commit))
        };
        self.measured
            .get(commit)
            .or(worked_out.map(|(_, size, _)| size))
            .or_else(nearest)
            .copied()
    }

    /// Notes the merge, and gives the growth that is its own.
    fn add(&mut self, commit: &'a str, outcome: &RecordedResult) -> Growth {
        // The pull request's baseline may predate its base commit. Use the base's size if that is
        // larger, so that it is not charged for other people's growth.
        let before = outcome
            .before
            .max(self.at(&outcome.base_commit).unwrap_or(0));
        let delta = outcome.after - before;
        let in_its_base: HashSet<_> = self.window.up_to(&outcome.base_commit).collect();
        let merged_meanwhile = self
            .merged
            .iter()
            .filter(|(merged, ..)| !in_its_base.contains(merged));
        let size = outcome.after + merged_meanwhile.map(|(.., delta)| delta).sum::<i64>();
        self.merged.push((commit, size, delta));
        Growth {
            base: before,
            delta,
            harm: outcome.harm,
        }
    }
}

impl MergedChange {
    fn is_cleared(&self) -> bool {
        self.is_labelled || self.was_within_limits
    }
}

impl Step {
    /// Several removals that each passed can look like damage together. Changes that were measured
    /// apart do not add up exactly, so a tenth more is let through.
    fn has_shrunk_only_as_its_changes_did(&self) -> bool {
        let cleared = self.changes.iter().filter(|change| change.is_cleared());
        let recorded: Growth = cleared.filter_map(|change| change.own).sum();
        recorded.delta < 0 && self.growth.delta >= recorded.delta * 11 / 10
    }

    /// The part of the step that has passed or was accepted.
    fn cleared(&self, limits: &Limits) -> Growth {
        let sum_of = |is_cleared: bool| {
            let own = self
                .changes
                .iter()
                .filter(|change| change.is_cleared() == is_cleared)
                .filter_map(|change| change.own);
            own.map(|own| Growth {
                delta: own.delta.max(0),
                ..own
            })
            .sum::<Growth>()
        };
        let has_unknown_label = self
            .changes
            .iter()
            .any(|change| change.is_labelled && change.own.is_none());
        // One pull request's label must not excuse the growth recorded for another that failed.
        let mut cleared = without(self.growth, sum_of(false));
        if !has_unknown_label {
            cleared.delta = cleared.delta.min(sum_of(true).delta);
            cleared.harm = sum_of(true).harm;
        }
        if self.has_shrunk_only_as_its_changes_did() {
            cleared.harm.damage = self.growth.harm.damage;
        }
        if without(self.growth, cleared).violations(limits).is_empty() {
            cleared = self.growth;
        }
        Growth {
            base: 0,
            delta: cleared.delta.min(self.growth.delta).max(0),
            harm: cleared.harm.combined(self.growth.harm, usize::min),
        }
    }
}
