//! What the clients' searches make of the tasks, as reports and profiles publish it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::converted;
use crate::clients::Client;
use crate::source_lines::Location;
use crate::tasks;
pub use crate::tasks::Coverage;
use crate::tasks::{Miss, TaskChange};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClientTasks {
    pub client: Client,
    pub total: usize,
    pub found: usize,
    pub baseline_found: Option<usize>,
    /// In the order of the file.
    pub results: Vec<TaskResult>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TaskResult {
    pub ask: String,
    pub tools: Vec<String>,
    /// 1 is the best hit, and 0 is a tool that is loaded without a search.
    pub rank: Option<usize>,
    pub baseline_rank: Option<usize>,
    pub hits: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change: Option<TaskChange>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost_words: Vec<String>,
    /// The values of its arguments that the tool no longer states.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lost_values: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaced_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub miss: Option<Miss>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    /// For a lost task: the line of its tool's description.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Location>,
}

copy_fields! { tasks: tasks::ClientTasks => ClientTasks {
    client,
    total: tasks.results.len(),
    found: tasks.results.iter().filter_map(|task| task.rank).count(),
    baseline_found: tasks.has_baseline.then(|| tasks.results.iter().filter_map(|task| task.baseline_rank).count()),
    results: converted(&tasks.results),
}}
copy_fields! { task: tasks::TaskResult => TaskResult {
    ask, tools, rank, baseline_rank, hits, change, lost_words, lost_values, replaced_by, miss, advice,
    source: None,
}}

/// One task, with its result in each client where that passes a test. There is at least one.
pub type InClients<'a> = Vec<(Client, &'a TaskResult)>;

/// The tasks whose result passes the test in some client, in the order of the file.
pub fn those_where(
    clients: &[ClientTasks],
    test: impl Fn(&TaskResult) -> bool,
) -> Vec<InClients<'_>> {
    let mut tasks: IndexMap<usize, InClients> = IndexMap::new();
    for client in clients {
        for (index, result) in client.results.iter().enumerate() {
            if test(result) {
                tasks
                    .entry(index)
                    .or_default()
                    .push((client.client, result));
            }
        }
    }
    tasks.sort_keys();
    tasks.into_values().collect()
}

pub fn lost(clients: &[ClientTasks]) -> Vec<InClients<'_>> {
    those_where(clients, |task| task.change == Some(TaskChange::Lost))
}
