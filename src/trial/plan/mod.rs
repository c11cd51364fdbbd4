//! A trial gives tasks to a real agent, once with today's list and once with the baseline's. This
//! folder decides which runs are made, what the agent's server answers, and what the runs show.

mod chance;
mod run;
mod stand_in;
mod summary;

use itertools::Itertools;
use mcp_cost_core::clients::{Client, ClientSet, Listing};
use mcp_cost_core::gate::Review;
use mcp_cost_core::json::Json;
use mcp_cost_core::list::capture::tool_name;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::tasks::{Task, TaskFile, TaskReview};
pub use run::{Run, RunCall, RunOutcome};
use serde::{Deserialize, Serialize};
pub use stand_in::StandIn;
pub use summary::{Figure, Measure, Summary, TaskRuns, TrialVerdict};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Side {
    Baseline,
    Current,
}

/// Enough to show the loss of a task even where several are run again.
const FEWEST_REPEATS_OF_A_RERUN: usize = 5;

/// The runs to make for one server.
pub struct Plan<'a> {
    pub name: &'a str,
    current: Listing<'a>,
    baseline: Option<Listing<'a>>,
    /// Each tool that was renamed, as its name in the baseline and its name today.
    renames: Vec<(&'a str, &'a str)>,
    /// With today's names of their tools.
    pub tasks: Vec<Task>,
    /// How many tasks are left out because nothing about them has changed.
    pub unchanged: usize,
    /// The tools that tasks name, and that neither list has.
    pub unlisted: Vec<String>,
}

/// One run that is still to be made.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    /// Its position in the plan.
    pub task: usize,
    pub repeat: usize,
    pub side: Side,
    /// An extra run, made because its task did worse than on the baseline in the planned runs.
    pub is_rerun: bool,
}

impl<'a> Plan<'a> {
    /// `client` is `None` for a program that we do not know.
    pub fn new(
        review: &'a Review,
        file: &TaskFile,
        client: Option<Client>,
        runs_all: bool,
        secrets: &Secrets,
    ) -> Self {
        // For a client that has no search, the others' searches tell which tools are rivals.
        let searching = match client.filter(|client| client.search_rules().is_some()) {
            Some(client) => ClientSet::from_iter([client]),
            None => ClientSet::default(),
        };
        let earlier = review.earlier();
        let searched = TaskReview::new(
            file,
            &searching,
            review.listing(),
            earlier.as_ref(),
            secrets,
        );
        let (baseline, renames, changed) = match earlier {
            Some(earlier) => (
                Some(earlier.listing),
                Vec::from_iter(earlier.new_names),
                earlier.changed_tools,
            ),
            None => (None, Vec::new(), Vec::new()),
        };
        let mut plan = Self {
            name: review.name,
            current: review.listing(),
            baseline,
            renames,
            tasks: Vec::new(),
            unchanged: 0,
            unlisted: Vec::new(),
        };
        // The instructions bear on every task.
        let runs_all = runs_all
            || plan
                .baseline
                .as_ref()
                .is_none_or(|baseline| baseline.instructions() != plan.current.instructions());
        for (index, task) in searched.tasks.iter().enumerate() {
            let has_other_hits = searched
                .clients
                .iter()
                .any(|client| client.results[index].has_other_hits);
            let has_changed = |tool: &String| {
                changed.contains(&tool.as_str())
                    || plan.lists(Side::Baseline, tool) != plan.lists(Side::Current, tool)
            };
            if !plan.can_serve(Side::Current, task) && !plan.can_serve(Side::Baseline, task) {
                plan.unlisted.extend_from_slice(&task.tools);
            } else if runs_all || has_other_hits || task.tools.iter().any(has_changed) {
                plan.tasks.push(task.clone());
            } else {
                plan.unchanged += 1;
            }
        }
        plan.unlisted = plan.unlisted.into_iter().unique().collect();
        plan
    }

    /// In the order in which to make them, so that a trial that is cut short has whole pairs.
    pub fn slots(&self, repeats: usize) -> Vec<Slot> {
        let mut slots = Vec::new();
        for repeat in 0..repeats {
            for (index, task) in self.tasks.iter().enumerate() {
                let mut sides = vec![Side::Current];
                // A task for a new tool would be a sure win, which could hide a loss elsewhere.
                if self.can_serve(Side::Baseline, task) {
                    // The second run of a pair may find a warm cache, so the sides take turns.
                    sides.insert((repeat + index) % 2, Side::Baseline);
                }
                slots.extend(sides.into_iter().map(|side| Slot {
                    task: index,
                    repeat,
                    side,
                    is_rerun: false,
                }));
            }
        }
        slots
    }

    /// Reruns of the tasks that did worse, as many whole tasks as fit in `most_runs`. One task's
    /// drop barely moves the total, and its planned runs are too few to rule out chance.
    pub fn reruns(&self, runs: &[Run], repeats: usize, most_runs: usize) -> Vec<Slot> {
        let repeats = repeats.max(FEWEST_REPEATS_OF_A_RERUN);
        let mut fallen = self.summary(runs).tasks_to_run_again();
        fallen.truncate(most_runs / (2 * repeats));
        let slots = self.slots(repeats).into_iter();
        slots
            .filter(|slot| fallen.contains(&slot.task))
            .map(|slot| Slot {
                is_rerun: true,
                ..slot
            })
            .collect()
    }

    pub fn summary<'r>(&self, runs: &'r [Run]) -> Summary<'r> {
        let tasks = self.tasks.iter();
        let is_paired: Vec<_> = tasks
            .map(|task| self.can_serve(Side::Baseline, task))
            .collect();
        Summary::new(runs, &is_paired)
    }

    pub fn has_baseline(&self) -> bool {
        self.baseline.is_some()
    }

    pub fn can_serve(&self, side: Side, task: &Task) -> bool {
        task.tools.iter().any(|tool| self.lists(side, tool))
    }

    fn listing(&self, side: Side) -> Option<&Listing<'a>> {
        match side {
            Side::Baseline => self.baseline.as_ref(),
            Side::Current => Some(&self.current),
        }
    }

    /// Whether the side has the tool that goes by this name today.
    fn lists(&self, side: Side, tool: &str) -> bool {
        let mut names = self.listing(side).into_iter().flat_map(Listing::names);
        names.any(|name| self.todays_name(side, name) == tool)
    }

    pub fn todays_name<'n>(&'n self, side: Side, listed: &'n str) -> &'n str {
        let renamed = self
            .renames
            .iter()
            .find(|(old, _)| side == Side::Baseline && *old == listed);
        renamed.map_or(listed, |(_, new)| new)
    }

    fn tool(&self, side: Side, listed: &str) -> Option<&'a Json> {
        self.listing(side)?
            .tools()
            .find(|tool| tool_name(tool) == listed)
    }
}

#[cfg(test)]
mod tests;
