//! The passages of all descriptions, each with what needs it.

use std::collections::HashMap;

use hashbrown::HashSet;
use indexmap::IndexMap;
use itertools::Itertools;

use super::{Cut, ExaminedTool, steering};
use crate::json::Json;
use crate::list::capture::tool_name;
use crate::tasks::{Loss, TaskReview};
use crate::text::prose::{self, Span};
use crate::tokens::Tokenizer;

/// Putting text back in one tool changes how the others rank, so the search is run again.
const MOST_ROUNDS: usize = 6;

pub struct Passage<'a> {
    pub tool: &'a str,
    /// The description's pointer within the tool.
    pub path: String,
    pub text: &'a str,
    pub describes_a_parameter: bool,
    pub steers: bool,
    /// The tasks that would be lost without it, by their position. `None` if no task names its
    /// tool, or if it was not tried because it stays for another reason.
    pub needed_by: Option<Vec<usize>>,
    tool_index: usize,
    span: Span,
}

impl Passage<'_> {
    pub fn is_unneeded(&self) -> bool {
        self.needed_by.as_ref().is_some_and(Vec::is_empty)
    }
}

/// In the order of the list. A tool's first sentence is none of them.
pub fn find_passages<'a>(tools: &'a [Json], tasks: Option<&TaskReview>) -> Vec<Passage<'a>> {
    let examined = tools
        .iter()
        .map(|tool| ExaminedTool::new(tool, Tokenizer::O200k));
    judge(&examined.collect_vec(), tasks)
}

/// Each passage that neither describes a parameter nor steers, after its tool's name.
pub fn find_spare_passages(tools: &[Json]) -> Vec<(&str, &str)> {
    let names: HashSet<_> = tools.iter().map(tool_name).collect();
    let mut spare = Vec::new();
    for tool in tools {
        let (name, tool) = (tool_name(tool), ExaminedTool::new(tool, Tokenizer::O200k));
        for (path, text) in tool.descriptions_for_the_model() {
            for (span, is_needed) in tool
                .parameter_text
                .passages(&path, text)
                .into_iter()
                .skip(1)
            {
                if !is_needed && !steering::steers(&text[span.clone()], name, &names) {
                    spare.push((name, &text[span]));
                }
            }
        }
    }
    spare
}

fn judge<'a>(tools: &[ExaminedTool<'a>], tasks: Option<&TaskReview>) -> Vec<Passage<'a>> {
    let tasks = tasks.filter(|tasks| !tasks.clients.is_empty());
    let names: HashSet<_> = tools.iter().map(|tool| tool_name(tool.json)).collect();
    let with_a_task = tasks.map(TaskReview::tools_with_a_task).unwrap_or_default();
    let mut passages = Vec::new();
    for (tool_index, tool) in tools.iter().enumerate() {
        let name = tool_name(tool.json);
        for (path, text) in tool.descriptions_for_the_model() {
            let all = tool.parameter_text.passages(&path, text).into_iter();
            for (span, describes_a_parameter) in all.skip(usize::from(path == "/description")) {
                let text = &text[span.clone()];
                let steers = steering::steers(text, name, &names);
                let is_tried = !describes_a_parameter && !steers && with_a_task.contains(name);
                passages.push(Passage {
                    tool: name,
                    path: path.clone(),
                    text,
                    describes_a_parameter,
                    steers,
                    needed_by: is_tried.then(Vec::new),
                    tool_index,
                    span,
                });
            }
        }
    }
    if let Some(tasks) = tasks {
        keep_what_tasks_need(&mut passages, tools, tasks);
    }
    passages
}

/// Takes out all that may go, and then puts back more and more until no task is lost.
fn keep_what_tasks_need(passages: &mut [Passage], tools: &[ExaminedTool], tasks: &TaskReview) {
    let by_tool: HashMap<_, _> = passages
        .iter()
        .enumerate()
        .map(|(index, passage)| (passage.tool, index))
        .into_group_map();
    for round in 0..MOST_ROUNDS {
        let mut edited = tools.iter().map(|tool| tool.json.clone()).collect_vec();
        for (tool, cuts) in edited.iter_mut().zip(removals(passages, tools)) {
            cuts.iter().for_each(|cut| cut.apply(tool, ""));
        }
        let losses = tasks.losses(&edited);
        if losses.is_empty() {
            return;
        }
        for Loss {
            task,
            missing,
            hits,
        } in losses
        {
            let owners = tasks.tasks[task]
                .tools
                .iter()
                .chain(hits.iter().filter(|_| round > 1));
            let mut tried = owners
                .flat_map(|tool| by_tool.get(tool.as_str()))
                .flatten()
                .copied()
                .collect_vec();
            tried.retain(|index| passages[*index].needed_by.is_some());
            if round == 0 {
                let shortest_with = |word: &String| {
                    let with_it = tried.iter().filter(|index| {
                        passages[**index]
                            .text
                            .to_lowercase()
                            .contains(&word.to_lowercase())
                    });
                    with_it
                        .min_by_key(|index| passages[**index].text.len())
                        .copied()
                };
                tried = missing.iter().filter_map(shortest_with).collect();
            }
            for index in tried {
                if let Some(needed_by) = passages[index]
                    .needed_by
                    .as_mut()
                    .filter(|known| !known.contains(&task))
                {
                    needed_by.push(task);
                }
            }
        }
    }
}

/// For each tool, the cuts that take out the passages that nothing needs.
pub(super) fn unneeded_in_each(tools: &[ExaminedTool], tasks: &TaskReview) -> Vec<Vec<Cut>> {
    removals(&judge(tools, Some(tasks)), tools)
}

fn removals(passages: &[Passage], tools: &[ExaminedTool]) -> Vec<Vec<Cut>> {
    let mut spans: IndexMap<_, Vec<Span>> = IndexMap::new();
    for passage in passages.iter().filter(|passage| passage.is_unneeded()) {
        spans
            .entry((passage.tool_index, &passage.path))
            .or_default()
            .push(passage.span.clone());
    }
    let mut cuts = vec![Vec::new(); tools.len()];
    for ((tool_index, path), spans) in spans {
        let text = tools[tool_index].json.at(path).and_then(Json::as_str);
        cuts[tool_index]
            .extend(text.map(|text| Cut::rewrite(path.clone(), &prose::without(text, &spans))));
    }
    cuts
}
