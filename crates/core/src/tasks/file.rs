//! A file of tasks, in our own form or as the test cases that maintainers already keep.

use serde_json::{Map, Value};

use super::cases::{Case, cases_in, is_a_phrase};
use super::expectation::IsListed;
use super::own_form::Mistake;
use crate::size_limits;
use crate::size_limits::Exceeded;

/// Something that a user asks for, and the tool that should serve it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Task {
    pub ask: String,
    /// Any one of them serves.
    pub tools: Vec<String>,
    /// What models really search for. If there are none, the request stands in.
    pub searches: Vec<String>,
    /// The call must hold these, so the tool must state those that the request does not.
    pub arguments: Map<String, Value>,
    /// For a trial: what the stand-in answers to the right call.
    pub answer: Option<String>,
}

impl Task {
    pub(super) fn new(ask: String, tools: Vec<String>) -> Self {
        Self {
            ask,
            tools,
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TaskFile {
    /// Before the server is listed, any name that a case expects is taken for a tool.
    pub tasks: Vec<Task>,
    document: Value,
}

/// Completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum TaskFileError {
    #[error(
        "holds no task that can be read. Write a list, with a request and its tool in each item, such as `- {{ask: \"Will it rain in Lyon?\", tool: get_forecast}}`. In test cases, use a key such as `expected_tools`, since plain `tools` may be those on offer. The manual's page `docs/tasks.md` has the other forms"
    )]
    NoTask,
    #[error("has a mistake in task {number}: {mistake}")]
    Mistake { number: usize, mistake: Mistake },
    #[error(transparent)]
    TooLarge(Exceeded),
}

impl TaskFile {
    pub fn new(document: &Value) -> Result<Self, TaskFileError> {
        let cases = read(document, &|_| true)?;
        let tasks: Vec<_> = cases.into_iter().filter_map(Case::into_task).collect();
        let texts = tasks
            .iter()
            .flat_map(|task| task.searches.iter().chain([&task.ask]));
        let lengths: Vec<_> = texts.map(|text| text.chars().count()).collect();
        if tasks.is_empty() {
            Err(TaskFileError::NoTask)
        } else if lengths.len() > size_limits::TASKS {
            Err(TaskFileError::TooLarge(Exceeded::Tasks))
        } else if lengths
            .iter()
            .any(|length| *length > size_limits::REQUEST_CHARACTERS)
        {
            Err(TaskFileError::TooLarge(Exceeded::Request))
        } else {
            let document = document.clone();
            Ok(Self { tasks, document })
        }
    }

    /// The tasks for a server with these tools, and the number of cases that are skipped.
    pub(super) fn tasks_for(&self, is_listed: IsListed) -> (Vec<Task>, usize) {
        // A mistake does not depend on the tools, so `new` has reported it.
        let cases = read(&self.document, is_listed).unwrap_or_default();
        let count = cases.len();
        let tasks: Vec<_> = cases.into_iter().filter_map(Case::into_task).collect();
        let skipped = count - tasks.len();
        (tasks, skipped)
    }
}

fn read(document: &Value, is_listed: IsListed) -> Result<Vec<Case>, TaskFileError> {
    let cases = cases_in(document, is_listed)?;
    if cases.iter().any(|case| matches!(case, Case::Task(_))) {
        return Ok(cases);
    }
    Ok(requests_by_tool(document).unwrap_or(cases))
}

/// `None` if the document is not a map from a tool's name to its requests.
fn requests_by_tool(document: &Value) -> Option<Vec<Case>> {
    let mut cases = Vec::new();
    for (tool, requests) in document.as_object()? {
        if tool == "$schema" {
            continue;
        }
        // A one-word value is not a request. This rejects unrelated files, such as `package.json`.
        if requests.as_str().is_some_and(|text| !is_a_phrase(text)) {
            return None;
        }
        let task = |ask| Case::Task(Task::new(ask, vec![tool.clone()]));
        cases.extend(texts(requests)?.into_iter().map(task));
    }
    Some(cases)
}

/// `None` if it is no text, or a blank one.
fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if !text.trim().is_empty() => Some(text.trim().to_owned()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// One text or a list of them, without the blank ones. `None` for any other value.
pub(super) fn texts(value: &Value) -> Option<Vec<String>> {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let is_text = |item: &Value| item.is_string() || item.is_number() || item.is_null();
    items
        .iter()
        .all(is_text)
        .then(|| items.iter().filter_map(text).collect())
}
