//! What each client makes of a list, beside what it made of the baseline.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::Baseline;
use super::novelty::{EarlierFindings, Novelty};
use crate::clients::{
    Assessment, ClientRule, ClientSet, Effect, Evidence, Figures, Listing, Problem,
};
use crate::list::capture::within_tool;
use crate::list::observation::Observation;
use crate::rules::ignore::IgnoreList;
use crate::tokens::Counted;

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
    pub baseline_claude_figures: Option<Figures>,
    /// One for each problem.
    pub novelty: Vec<Novelty>,
    /// The problems that only the baseline has, although their tools are still there.
    pub mended: Vec<Problem>,
}

impl ClientReview {
    pub fn new(
        name: &str,
        observation: &Observation,
        baseline: Option<&Baseline>,
        new_names: &HashMap<&str, &str>,
        clients: &ClientSet,
    ) -> Self {
        let listing = Listing::observed(name, observation);
        let now = clients.assess(&listing);
        let mut before = match baseline.map(|baseline| baseline.listing_beside(name, observation)) {
            None => Vec::new(),
            Some(earlier) if earlier.is_the_same_as(&listing) => now.clone(),
            Some(earlier) => clients.assess(&earlier),
        };
        // A problem stays the same one when its tool is renamed.
        let problems = before.iter_mut().flat_map(|before| &mut before.problems);
        for tool in problems.filter_map(|problem| problem.tool.as_mut()) {
            if let Some(name) = new_names.get(tool.as_str()) {
                *tool = (*name).to_owned();
            }
        }
        Self { now, before }
    }

    /// How many flaws newly make a captured client lose a tool or the server. What is known only
    /// from reports may be out of date, so it is not counted.
    pub fn new_losses(&self, ignore: &IgnoreList) -> usize {
        let mut flaws = HashSet::new();
        for (now, before) in self.now.iter().zip(&self.before) {
            // A client that could not use the server had nothing to lose.
            if loses_the_server(before) {
                continue;
            }
            let earlier = EarlierFindings::new(&before.problems, &HashMap::new());
            for problem in &now.problems {
                let evidence = problem.known_from(now.client).spec().evidence;
                if problem.effect.is_grave()
                    && evidence == Evidence::Captured
                    && !earlier.cover(problem)
                    && !ignore.covers_problem(problem)
                {
                    flaws.insert((problem.rule, &problem.path));
                }
            }
        }
        flaws.len()
    }

    pub fn changes(&self, ignore: &IgnoreList, today: &Counted) -> Vec<ClientChange> {
        let listed: HashMap<_, _> = today
            .tools
            .iter()
            .map(|tool| &tool.name)
            .zip(today.capture.tools())
            .collect();
        let mut changes = Vec::new();
        for (index, assessment) in ignore.applied_to(self.now.clone()).into_iter().enumerate() {
            let before = self.before.get(index);
            let earlier_problems = before.map_or(&[][..], |before| &before.problems);
            let earlier = EarlierFindings::new(earlier_problems, &HashMap::new());
            // Renaming for disallowed characters is news only the first time. Otherwise a server
            // that names all its tools this way would be warned for each new one.
            let has_lived_with = |problem: &Problem| {
                problem.effect == Effect::Renamed
                    && problem.rule == ClientRule::NameCharacters
                    && (before.is_none()
                        || earlier_problems.iter().any(|old| old.rule == problem.rule))
            };
            // Text that a client lost before is not lost anew when its parameter is renamed.
            let has_left_its_place = |old: &&Problem| {
                let tool = old.tool.as_ref().and_then(|tool| listed.get(tool));
                old.effect == Effect::TextLost
                    && tool.is_some_and(|tool| tool.at(within_tool(&old.path)).is_none())
            };
            let mut moved = earlier_problems
                .iter()
                .filter(has_left_its_place)
                .counts_by(|old| (old.rule, old.tool.clone()));
            let novelty = assessment.problems.iter().map(|problem| {
                let left = moved
                    .get_mut(&(problem.rule, problem.tool.clone()))
                    .filter(|left| **left > 0);
                if let Some(left) = left.filter(|_| earlier.compare(problem) == Novelty::New) {
                    *left -= 1;
                    Novelty::Known
                } else if has_lived_with(problem) {
                    Novelty::Known
                } else {
                    earlier.compare(problem)
                }
            });
            let remaining: HashSet<_> = self.now[index]
                .problems
                .iter()
                .map(|problem| (problem.rule, &problem.tool))
                .collect();
            // While a client loses the whole server, its other problems are not looked for.
            let is_lost = loses_the_server(&self.now[index]);
            let is_mended = |problem: &&Problem| {
                !remaining.contains(&(problem.rule, &problem.tool))
                    && problem
                        .tool
                        .as_ref()
                        .is_none_or(|tool| listed.contains_key(tool))
                    && !ignore.covers_problem(problem)
                    && !is_lost
            };
            changes.push(ClientChange {
                novelty: novelty.collect(),
                mended: earlier_problems.iter().filter(is_mended).cloned().collect(),
                baseline_figures: before.and_then(|before| before.figures),
                baseline_claude_figures: before.and_then(|before| before.claude_figures),
                assessment,
            });
        }
        changes
    }
}

fn loses_the_server(assessment: &Assessment) -> bool {
    let mut problems = assessment.problems.iter();
    problems.any(|problem| problem.effect == Effect::ServerLost)
}
