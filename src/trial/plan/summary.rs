//! What the runs of one server show.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::chance::{self, Group, LEVEL};
use super::{Run, RunOutcome, Side};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TrialVerdict {
    /// Today's list passes fewer runs, by more than chance explains.
    Worse,
    Better,
    WithinChance,
    /// No task ran on a baseline.
    NotCompared,
    /// There were runs to make, and none of them counts.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::EnumIter)]
#[serde(rename_all = "camelCase")]
pub enum Measure {
    RunsPassed,
    Turns,
    InputTokens,
    OutputTokens,
    AnswerTokens,
    Seconds,
}

/// One measure, added up on each side.
#[derive(Debug, PartialEq)]
pub struct Figure {
    pub measure: Measure,
    /// On each side. A pair is left out if the measure is not known for both of its runs.
    pub runs: usize,
    pub baseline: Option<f64>,
    pub current: f64,
    pub is_beyond_chance: bool,
}

/// The runs of one task that count. Where it has both sides, they have equally many.
pub struct TaskRuns<'a> {
    /// Its position in the plan.
    pub task: usize,
    pub baseline: Vec<&'a Run>,
    pub current: Vec<&'a Run>,
}

pub struct Summary<'a> {
    pub verdict: TrialVerdict,
    /// The chance of so few passes with today's list, if it were as good as the baseline.
    pub chance: Option<f64>,
    /// False if there are so few runs that even the loss of all would be within chance.
    pub could_show_harm: bool,
    /// Of the tasks that ran on both sides, if any did.
    pub figures: Vec<Figure>,
    pub tasks: Vec<TaskRuns<'a>>,
    /// The reruns of tasks that did worse than on the baseline. `figures` leaves them out.
    pub reruns: Vec<TaskRuns<'a>>,
}

impl<'a> Summary<'a> {
    /// `is_paired` says for each task of the plan whether it runs on the baseline too.
    pub fn new(runs: &'a [Run], is_paired: &[bool]) -> Self {
        let [tasks, reruns] = [false, true].map(|is_rerun| {
            let runs: Vec<_> = runs
                .iter()
                .filter(|run| run.slot.is_rerun == is_rerun)
                .collect();
            let tasks =
                (0..is_paired.len()).map(|task| TaskRuns::new(task, &runs, is_paired[task]));
            Vec::from_iter(tasks.filter(|task| !task.current.is_empty()))
        });
        // Bonferroni correction: each rerun task is another chance of a false alarm.
        let is_lost = |task: &TaskRuns| {
            chance::chance_of_so_few_wins([task.passes()]) <= LEVEL / reruns.len() as f64
        };
        let has_lost_a_task = reruns.iter().any(is_lost);
        let paired: Vec<_> = tasks
            .iter()
            .filter(|task| !task.baseline.is_empty())
            .collect();
        let groups = || paired.iter().map(|task| task.passes());
        let chance = (!paired.is_empty()).then(|| chance::chance_of_so_few_wins(groups()));
        let verdict = match chance {
            Some(chance) if chance <= LEVEL => TrialVerdict::Worse,
            Some(_) if chance::chance_of_so_few_wins(groups().map(reversed)) <= LEVEL => {
                TrialVerdict::Better
            }
            Some(_) => TrialVerdict::WithinChance,
            None if is_paired.contains(&true) || (tasks.is_empty() && !is_paired.is_empty()) => {
                TrialVerdict::Unknown
            }
            None => TrialVerdict::NotCompared,
        };
        let total_loss = groups().map(|group| Group {
            wins: 0,
            other_wins: group.runs,
            ..group
        });
        let counted = if paired.is_empty() {
            tasks.iter().collect()
        } else {
            paired.clone()
        };
        Self {
            verdict: if has_lost_a_task {
                TrialVerdict::Worse
            } else {
                verdict
            },
            chance,
            could_show_harm: chance::chance_of_so_few_wins(total_loss) <= LEVEL,
            figures: Measure::iter()
                .filter_map(|measure| Figure::new(measure, &counted, verdict))
                .collect(),
            tasks,
            reruns,
        }
    }

    /// The tasks that lost half of their runs or more, the worst first. None if the verdict is in.
    pub fn tasks_to_run_again(&self) -> Vec<usize> {
        if self.verdict == TrialVerdict::Worse {
            return Vec::new();
        }
        let fall = |task: &&TaskRuns| task.passes().other_wins.saturating_sub(task.passes().wins);
        let fallen = self
            .tasks
            .iter()
            .filter(|task| 2 * fall(task) >= task.current.len());
        fallen
            .sorted_by_key(|task| std::cmp::Reverse(fall(task)))
            .map(|task| task.task)
            .collect()
    }
}

fn reversed(group: Group) -> Group {
    Group {
        wins: group.other_wins,
        other_wins: group.wins,
        ..group
    }
}

impl<'a> TaskRuns<'a> {
    fn new(task: usize, all: &[&'a Run], is_paired: bool) -> Self {
        let sound = all
            .iter()
            .copied()
            .filter(|run| run.slot.task == task && run.outcome() != RunOutcome::ClientError);
        let sound: Vec<_> = sound.collect();
        let repeats = sound.iter().counts_by(|run| run.slot.repeat);
        let whole = sound
            .into_iter()
            .filter(|run| !is_paired || repeats[&run.slot.repeat] == 2);
        let (baseline, current) = whole.partition(|run| run.slot.side == Side::Baseline);
        Self {
            task,
            baseline,
            current,
        }
    }

    pub fn passed(runs: &[&Run]) -> usize {
        runs.iter()
            .filter(|run| run.outcome() == RunOutcome::Passed)
            .count()
    }

    fn passes(&self) -> Group {
        Group {
            runs: self.current.len(),
            wins: Self::passed(&self.current),
            other_wins: Self::passed(&self.baseline),
        }
    }
}

impl Measure {
    fn read_from(self, run: &Run) -> Option<f64> {
        let count = match self {
            Self::RunsPassed => (run.outcome() == RunOutcome::Passed).into(),
            Self::Turns => run.transcript.turns?,
            Self::InputTokens => run.transcript.input_tokens?,
            Self::OutputTokens => run.transcript.output_tokens?,
            Self::AnswerTokens => run.calls.iter().filter_map(|call| call.answer_tokens).sum(),
            Self::Seconds => return Some(run.seconds),
        };
        Some(count as f64)
    }
}

impl Figure {
    /// `None` if no run has the measure.
    fn new(measure: Measure, tasks: &[&TaskRuns], verdict: TrialVerdict) -> Option<Self> {
        let mut pairs = Vec::new();
        for task in tasks {
            for (index, run) in task.current.iter().enumerate() {
                match (
                    measure.read_from(run),
                    task.baseline.get(index).map(|run| measure.read_from(run)),
                ) {
                    (None, _) | (_, Some(None)) => {}
                    (Some(current), baseline) => pairs.push((baseline.flatten(), current)),
                }
            }
        }
        let current: f64 = pairs.iter().map(|(_, current)| current).sum();
        let baseline: Option<f64> = pairs.iter().map(|(baseline, _)| *baseline).sum();
        let is_beyond_chance = match (measure, baseline) {
            (Measure::RunsPassed, _) => {
                matches!(verdict, TrialVerdict::Worse | TrialVerdict::Better)
            }
            (_, None) => false,
            // The side with the smaller sum must also be the smaller one in most pairs.
            (_, Some(baseline)) => {
                let direction = current.total_cmp(&baseline);
                let groups = pairs.iter().map(|(baseline, current)| {
                    let order = baseline.map(|baseline| current.total_cmp(&baseline));
                    Group {
                        runs: 1,
                        wins: usize::from(order == Some(direction.reverse())),
                        other_wins: usize::from(order == Some(direction)),
                    }
                });
                chance::chance_of_so_few_wins(groups) <= LEVEL
            }
        };
        (!pairs.is_empty()).then_some(Self {
            measure,
            runs: pairs.len(),
            baseline,
            current,
            is_beyond_chance,
        })
    }
}
