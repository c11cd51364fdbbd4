//! What each client makes of a list, beside what it made of the baseline.

use std::collections::HashMap;

use crate::analysis::ignore::IgnoreList;
use crate::clients::{Assessment, ClientRule, ClientSet, Effect, Figures, Listing};
use crate::list::count::Counted;
use crate::list::observation::{Delivery, Observation};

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
        baseline: Option<(&Counted, Delivery)>,
        clients: &ClientSet,
    ) -> Self {
        let Observation { counted, facts } = observation;
        let now = clients.assess(&Listing::new(name, &counted.capture, facts.delivery));
        let before = match baseline {
            None => Vec::new(),
            Some((earlier, delivery)) => {
                // Instructions that only one side records are taken to be unchanged.
                let instructions = counted.capture.instructions();
                let earlier_instructions = match (earlier.capture.instructions(), instructions) {
                    (Some(recorded), Some(_)) => Some(recorded),
                    _ => instructions,
                };
                let is_same = earlier.capture.canonical() == counted.capture.canonical()
                    && earlier_instructions == instructions
                    && delivery == facts.delivery;
                if is_same {
                    now.clone()
                } else {
                    let listing = Listing::new(name, &earlier.capture, delivery)
                        .with_instructions(earlier_instructions.unwrap_or_default());
                    clients.assess(&listing)
                }
            }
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
