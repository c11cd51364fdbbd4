//! Whether the clients' searches find the tool for each of a maintainer's tasks.

mod advice;
mod arguments;
mod attempt;
mod cases;
mod expectation;
mod file;
mod keys;
mod own_form;

use std::collections::{BTreeMap, HashMap, HashSet};

use attempt::Searcher;
pub use cases::is_a_header;
pub use file::{Task, TaskFile, TaskFileError};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Serialize};

use crate::clients::{Client, ClientSet, Listing};
use crate::json::Json;
use crate::list::capture::tool_name;
use crate::secrets::Secrets;
use crate::text::phrases::{plural, quoted, series, thousands};

/// The tasks on one list, beside its baseline.
pub struct TaskReview<'a> {
    listing: Listing<'a>,
    /// With today's names of their tools.
    pub tasks: Vec<Task>,
    /// A quote may cut a request in the middle of a secret, so it is masked first.
    masked_asks: Vec<String>,
    pub clients: Vec<ClientTasks>,
    pub coverage: Coverage,
    known_tools: HashSet<String>,
}

/// Such tasks could never be lost, so they would guard nothing.
#[derive(Clone, Debug, thiserror::Error)]
#[error(
    "No task in the file of `tasks` names a tool that the server lists. Give each case one of the names that `mcp-cost profile --all` shows, under a key such as `expected_tool`."
)]
pub struct NoListedTool;

pub struct ClientTasks {
    pub client: Client,
    pub has_baseline: bool,
    /// In the order of the file.
    pub results: Vec<TaskResult>,
}

#[derive(Default)]
pub struct TaskResult {
    pub ask: String,
    pub tools: Vec<String>,
    /// 1 is the best hit, and 0 is a tool that is loaded without a search.
    pub rank: Option<usize>,
    pub baseline_rank: Option<usize>,
    /// For the first query.
    pub hits: Vec<String>,
    pub change: Option<TaskChange>,
    /// The search returns other hits than it did for the baseline, or in another order.
    pub has_other_hits: bool,
    /// For a lost task: the words that earned its tool points, and now earn it none.
    pub lost_words: Vec<String>,
    /// The values of its arguments that the baseline stated, and today's list does not.
    pub lost_values: Vec<String>,
    /// For a lost task: the best hit that was not ahead of its tool before.
    pub replaced_by: Option<String>,
    pub miss: Option<Miss>,
    /// For a task that is not found.
    pub advice: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TaskChange {
    Lost,
    Won,
}

/// Why a task's tool is not found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Miss {
    NotListed,
    /// The client drops it or hides it.
    NotLoaded,
    NotReturned,
}

/// The mismatches between the task file and the tool list.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Coverage {
    pub skipped: usize,
    /// Named by a task, and not in the list.
    pub unlisted: Vec<String>,
    /// Named by a task under the baseline's name, each with its name today.
    pub renamed: IndexMap<String, String>,
    /// With a baseline, only those that changed.
    pub without_task: Vec<String>,
}

/// The baseline, and how today's list differs from it.
pub struct Earlier<'a> {
    pub listing: Listing<'a>,
    /// Today's name of each tool that was renamed, by its earlier one.
    pub new_names: HashMap<&'a str, &'a str>,
    pub changed_tools: Vec<&'a str>,
}

/// A task that an edit loses.
#[derive(Default)]
pub struct Loss {
    /// Its position in the file.
    pub task: usize,
    /// The words of its query and the values of its arguments that its tool lacks after the edit.
    pub missing: Vec<String>,
    /// What a search for it returns after the edit.
    pub hits: Vec<String>,
}

/// The tasks that an edit loses in some client, and how many it wins.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EffectOnTasks {
    /// Their requests, in the order of the file.
    pub lost: Vec<String>,
    pub won: usize,
    pub total: usize,
}

/// Written to follow a singular subject, as in "loses 2 of 9 tasks, and wins none".
impl std::fmt::Display for EffectOnTasks {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [lost, won] = [self.lost.len(), self.won].map(|tasks| match tasks {
            0 => "none".to_owned(),
            _ => thousands(tasks as i64),
        });
        write!(formatter, "loses {lost} of {}", plural(self.total, "task"))?;
        if !self.lost.is_empty() {
            let asks = self.lost.iter().map(|ask| quoted(ask));
            write!(formatter, " ({})", series(asks, 3))?;
        }
        write!(formatter, ", and wins {won}")
    }
}

impl<'a> TaskReview<'a> {
    pub fn new(
        file: &TaskFile,
        clients: &ClientSet,
        listing: Listing<'a>,
        earlier: Option<&Earlier>,
        secrets: &Secrets,
    ) -> Self {
        // A tool that only the baseline has is still a tool, and its tasks are lost.
        let earlier_names = earlier.iter().flat_map(|earlier| earlier.listing.names());
        let names = listing.names().chain(earlier_names);
        let known_tools: HashSet<_> = names.map(str::to_owned).collect();
        let (tasks, skipped) = file.tasks_for(&|name| known_tools.contains(name));
        let (tasks, coverage) = with_todays_names(tasks, skipped, &listing, earlier);
        let lost_values = earlier
            .map(|earlier| lost_values(&tasks, &earlier.listing, &listing, &earlier.new_names));
        let mut by_client = Vec::new();
        for client in clients.searching() {
            let now = Searcher::new(client, &listing, &HashMap::new());
            let before =
                earlier.map(|earlier| Searcher::new(client, &earlier.listing, &earlier.new_names));
            let result = |task| result(task, &now, before.as_ref(), secrets);
            let mut results: Vec<_> = tasks.iter().map(result).collect();
            for (result, values) in results.iter_mut().zip(lost_values.iter().flatten()) {
                if !values.is_empty() {
                    result.change = Some(TaskChange::Lost);
                    result.lost_values.clone_from(values);
                }
            }
            by_client.push(ClientTasks {
                client,
                has_baseline: earlier.is_some(),
                results,
            });
        }
        Self {
            listing,
            masked_asks: tasks.iter().map(|task| secrets.scrub(&task.ask)).collect(),
            tasks,
            clients: by_client,
            coverage,
            known_tools,
        }
    }

    pub fn check_names_a_tool(&self) -> Result<(), NoListedTool> {
        let mut named = self.tasks.iter().flat_map(|task| &task.tools);
        if named.any(|tool| self.known_tools.contains(tool)) {
            Ok(())
        } else {
            Err(NoListedTool)
        }
    }

    /// The tasks that some client has lost since the baseline.
    pub fn lost(&self) -> usize {
        let is_lost = |task: &usize| {
            let mut changes = self
                .clients
                .iter()
                .map(|client| client.results[*task].change);
            changes.any(|change| change == Some(TaskChange::Lost))
        };
        (0..self.tasks.len()).filter(is_lost).count()
    }

    pub fn tools_with_a_task(&self) -> HashSet<&str> {
        self.tasks
            .iter()
            .flat_map(|task| &task.tools)
            .map(String::as_str)
            .collect()
    }

    /// What would become of the tasks if the server listed these tools.
    pub fn effect_of(&self, edited: &[Json]) -> EffectOnTasks {
        let (lost, won) = self.losses_and_wins(edited);
        EffectOnTasks {
            lost: lost
                .iter()
                .map(|loss| self.masked_asks[loss.task].clone())
                .collect(),
            won,
            total: self.tasks.len(),
        }
    }

    pub fn losses(&self, edited: &[Json]) -> Vec<Loss> {
        self.losses_and_wins(edited).0
    }

    fn losses_and_wins(&self, edited: &[Json]) -> (Vec<Loss>, usize) {
        let listing = self.listing.with_tools(edited);
        let mut lost = BTreeMap::new();
        let mut won = HashSet::new();
        let mut lose = |task, missing: Vec<String>, hits: Vec<String>| {
            let loss = lost.entry(task).or_insert_with(|| Loss {
                task,
                ..Loss::default()
            });
            loss.missing.extend(missing);
            loss.hits.extend(hits);
        };
        for (index, values) in lost_values(&self.tasks, &self.listing, &listing, &HashMap::new())
            .into_iter()
            .enumerate()
        {
            if !values.is_empty() {
                lose(index, values, Vec::new());
            }
        }
        for ClientTasks {
            client, results, ..
        } in &self.clients
        {
            let searcher = Searcher::new(*client, &listing, &HashMap::new());
            for (index, task) in self.tasks.iter().enumerate() {
                let attempt = searcher.attempt(task);
                match (results[index].rank, attempt.rank) {
                    (Some(_), None) => {
                        let missing = searcher
                            .words_for(searcher.tool_of(task).unwrap_or_default(), &attempt.query)
                            .missing;
                        lose(
                            index,
                            missing,
                            attempt
                                .first_hits
                                .iter()
                                .map(|hit| searcher.name(*hit).to_owned())
                                .collect(),
                        );
                    }
                    (None, Some(_)) => {
                        won.insert(index);
                    }
                    _ => {}
                }
            }
        }
        (lost.into_values().collect(), won.len())
    }
}

/// For each task. Any one of its tools serves, so it loses values only if each of them does.
fn lost_values(
    tasks: &[Task],
    before: &Listing,
    after: &Listing,
    new_names: &HashMap<&str, &str>,
) -> Vec<Vec<String>> {
    let todays_name = |tool| {
        new_names
            .get(tool_name(tool))
            .copied()
            .unwrap_or(tool_name(tool))
    };
    let before: HashMap<_, _> = before
        .tools()
        .map(|tool| (todays_name(tool), tool))
        .collect();
    let after: HashMap<_, _> = after.names().zip(after.tools()).collect();
    let of_task = |task: &Task| {
        let on_both_sides = task
            .tools
            .iter()
            .filter_map(|name| before.get(name.as_str()).zip(after.get(name.as_str())));
        let each = on_both_sides.map(|(before, after)| arguments::lost_values(task, before, after));
        each.min_by_key(Vec::len).unwrap_or_default()
    };
    tasks.iter().map(of_task).collect()
}

fn with_todays_names(
    mut tasks: Vec<Task>,
    skipped: usize,
    listing: &Listing,
    earlier: Option<&Earlier>,
) -> (Vec<Task>, Coverage) {
    let listed: IndexSet<_> = listing.names().collect();
    let mut named = IndexSet::new();
    let mut renamed = IndexMap::new();
    for tool in tasks.iter_mut().flat_map(|task| &mut task.tools) {
        if let Some(&new_name) = earlier.and_then(|earlier| earlier.new_names.get(tool.as_str()))
            && !listed.contains(tool.as_str())
        {
            let old_name = std::mem::replace(tool, new_name.to_owned());
            renamed.insert(old_name, new_name.to_owned());
        }
        named.insert(tool.clone());
    }
    let of_interest = match earlier {
        Some(earlier) => earlier.changed_tools.iter().copied().collect(),
        None => listed.clone(),
    };
    let without_task = of_interest
        .into_iter()
        .filter(|tool| !named.contains(*tool));
    let unlisted = named.iter().filter(|tool| !listed.contains(tool.as_str()));
    let coverage = Coverage {
        skipped,
        unlisted: unlisted.cloned().collect(),
        renamed,
        without_task: without_task.map(str::to_owned).collect(),
    };
    (tasks, coverage)
}

fn result(task: &Task, now: &Searcher, before: Option<&Searcher>, secrets: &Secrets) -> TaskResult {
    let attempt = now.attempt(task);
    let mut result = TaskResult {
        ask: task.ask.clone(),
        tools: task.tools.clone(),
        rank: attempt.rank,
        hits: attempt
            .first_hits
            .iter()
            .map(|hit| now.name(*hit).to_owned())
            .collect(),
        ..TaskResult::default()
    };
    if attempt.rank.is_none() {
        let miss = now.miss(task);
        result.miss = Some(miss);
        result.advice = Some(advice::advise(miss, task, &attempt, now, secrets));
    }
    let Some(before) = before else {
        return result;
    };
    let earlier = before.attempt(task);
    result.baseline_rank = earlier.rank;
    let earlier_hits = earlier.first_hits.iter().map(|hit| before.name(*hit));
    result.has_other_hits = earlier.rank != attempt.rank || earlier_hits.ne(&result.hits);
    let was_removed = result.miss == Some(Miss::NotListed) && before.miss(task) != Miss::NotListed;
    result.change = match (earlier.rank, attempt.rank) {
        (Some(_), None) => Some(TaskChange::Lost),
        (None, Some(_)) => Some(TaskChange::Won),
        _ => was_removed.then_some(TaskChange::Lost),
    };
    if let (Some(rank), None) = (earlier.rank, attempt.rank) {
        let hits_then = before.hits(task, &earlier.query);
        let were_ahead = &hits_then[..rank.saturating_sub(1)];
        let is_new = |name: &&str| were_ahead.iter().all(|hit| before.name(*hit) != *name);
        let hits_now = now.hits(task, &earlier.query).into_iter();
        result.replaced_by = hits_now
            .map(|hit| now.name(hit))
            .find(is_new)
            .map(str::to_owned);
        if result.miss == Some(Miss::NotReturned) && rank > 0 {
            let tool = before.name(hits_then[rank - 1]);
            let query = earlier.shown_query(task, before, secrets);
            let matching = now.words_for(tool, &query).matching;
            result.lost_words = before.words_for(tool, &query).matching;
            result.lost_words.retain(|word| !matching.contains(word));
        }
    }
    result
}

#[cfg(test)]
mod tests;
