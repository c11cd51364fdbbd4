//! A file of tasks that the repository already has.

use std::collections::HashSet;

use mcp_cost_core::tokens::Counted;

use super::tree::Tree;
use crate::settings::tasks;

/// Only a file with one of these in its path is read.
const SIGNS: [&str; 6] = ["task", "eval", "prompt", "case", "selection", "scenario"];
const MOST_FILES_READ: usize = 200;

/// The path of the file that has the most tasks for these tools, and their number. A file that is
/// mostly about other tools is passed over.
pub fn best_file(tree: &Tree, list: &Counted) -> Option<(String, usize)> {
    let listed: HashSet<_> = list.tools.iter().map(|tool| &tool.name).collect();
    let may_hold_tasks = |path: &&String| {
        [".yml", ".yaml", ".json", ".jsonl", ".csv", ".tsv"]
            .iter()
            .any(|ending| path.ends_with(ending))
            && SIGNS.iter().any(|sign| path.to_lowercase().contains(sign))
    };
    let mut paths: Vec<_> = tree.files().filter(may_hold_tasks).collect();
    paths.sort_by_key(|path| path.matches('/').count());
    let mut best = None;
    let mut most = 0;
    for path in paths.into_iter().take(MOST_FILES_READ) {
        let Ok(file) = tasks::parse(path, &tree.text(".", path)) else {
            continue;
        };
        let for_this_server = file
            .tasks
            .iter()
            .filter(|task| task.tools.iter().any(|tool| listed.contains(tool)));
        let count = for_this_server.count();
        if count > most && 2 * count >= file.tasks.len() {
            most = count;
            best = Some((path.clone(), count));
        }
    }
    best
}
