//! What each client makes of a list, beside what it made of the baseline.

use std::collections::HashMap;

use super::Baseline;
use crate::analysis::ignore::IgnoreList;
use crate::clients::{Assessment, ClientRule, ClientSet, Effect, Figures, Listing};
use crate::list::observation::Observation;

/// Both sides are assessed for the same clients, in the same order, with no problem left out.
#[derive(Default)]
pub struct ClientReview {
    pub now: Vec<Assessment>,
    /// Empty if there is no baseline.
    pub before: Vec<Assessment>,
}

/// One client's part of a report.
pub struct ClientChange {
    /// Without the problems that are silenced.
    pub assessment: Assessment,
    pub baseline_figures: Option<Figures>,
    /// For each problem: the baseline does not have it, or has less of it.
    pub is_new: Vec<bool>,
}

impl ClientReview {
    pub fn new(
        name: &str,
        observation: &Observation,
        baseline: Option<&Baseline>,
        clients: &ClientSet,
    ) -> Self {
        let Observation { counted, facts } = observation;
        let listing = Listing::new(name, &counted.capture, facts.delivery);
        let now = clients.assess(&listing);
        let before = match baseline.map(|baseline| baseline.listing_beside(name, observation)) {
            None => Vec::new(),
            Some(earlier) if earlier.is_the_same_as(&listing) => now.clone(),
            Some(earlier) => clients.assess(&earlier),
        };
        Self { now, before }
    }

    pub fn changes(&self, ignore: &IgnoreList) -> Vec<ClientChange> {
        let mut changes = Vec::new();
        for (index, assessment) in ignore.applied_to(self.now.clone()).into_iter().enumerate() {
            let before = self.before.get(index);
            let earlier_problems = before.into_iter().flat_map(|before| &before.problems);
            let extents: HashMap<_, _> = earlier_problems
                .map(|problem| (problem.identity(), problem.extent))
                .collect();
            // A server that has always had such names would hear of it again with every new tool.
            let has_lived_with = |rule| {
                before
                    .is_none_or(|before| before.problems.iter().any(|problem| problem.rule == rule))
            };
            let is_new = assessment.problems.iter().map(|problem| {
                if problem.effect == Effect::Renamed
                    && problem.rule == ClientRule::NameCharacters
                    && has_lived_with(problem.rule)
                {
                    return false;
                }
                extents
                    .get(&problem.identity())
                    .is_none_or(|extent| problem.extent > *extent)
            });
            changes.push(ClientChange {
                is_new: is_new.collect(),
                baseline_figures: before.and_then(|before| before.figures),
                assessment,
            });
        }
        changes
    }
}
