//! A file of tasks, in our own form and in the forms that maintainers already keep.

use serde_json::{Map, Value};

use crate::size_limits;
use crate::size_limits::Exceeded;
use crate::text::phrases::quoted;

const OWN_KEYS: [&str; 5] = ["ask", "tool", "search", "arguments", "answer"];
/// The keys that other people's files have for a list of cases, a request and a tool.
const CASE_KEYS: [&str; 4] = ["tests", "test_cases", "testCases", "tasks"];
const REQUEST_KEYS: [&str; 4] = ["query", "prompt", "input", "question"];
const TOOL_KEYS: [&str; 6] = [
    "expectedTools",
    "expected_tools",
    "expected_tool",
    "expectedTool",
    "expectedToolCalls",
    "tool",
];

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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TaskFile {
    pub tasks: Vec<Task>,
    /// The cases that expect no tool, or have no request.
    pub skipped: usize,
}

/// Completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum TaskFileError {
    #[error(
        "holds no task that can be read. Write a list, with a request and its tool in each item, such as `- {{ask: \"Will it rain in Lyon?\", tool: get_forecast}}`. The manual's page `docs/tasks.md` has the other forms"
    )]
    NoTask,
    #[error("has a mistake in task {number}: {mistake}")]
    Mistake { number: usize, mistake: Mistake },
    #[error(transparent)]
    TooLarge(Exceeded),
}

#[derive(Debug, thiserror::Error)]
pub enum Mistake {
    #[error("{} is not a key of a task; the nearest is `{meant}`", quoted(.key))]
    Misspelt { key: String, meant: &'static str },
    #[error("`{0}` is missing or empty. Each task needs a request in `ask`, and a name in `tool`")]
    Missing(&'static str),
    #[error("`{0}` must be text. Put quotes around a text that holds `: `")]
    NotText(&'static str),
    #[error("`arguments` must give each name with its value, as `{{city: Lyon}}` does")]
    ArgumentsAreNoMap,
}

impl TaskFile {
    pub fn new(document: &Value) -> Result<Self, TaskFileError> {
        let mut file = Self::default();
        let cases = match document {
            Value::Array(cases) => cases.iter().collect(),
            _ => cases_within(document),
        };
        for (index, case) in cases.iter().enumerate() {
            let task = task_of(case).map_err(|mistake| TaskFileError::Mistake {
                number: index + 1,
                mistake,
            })?;
            file.skipped += usize::from(task.is_none());
            file.tasks.extend(task);
        }
        if cases.is_empty() {
            file.tasks = requests_by_tool(document).unwrap_or_default();
        }
        let texts = file
            .tasks
            .iter()
            .flat_map(|task| task.searches.iter().chain([&task.ask]));
        let lengths: Vec<_> = texts.map(|text| text.chars().count()).collect();
        if file.tasks.is_empty() {
            Err(TaskFileError::NoTask)
        } else if lengths.len() > size_limits::TASKS {
            Err(TaskFileError::TooLarge(Exceeded::Tasks))
        } else if lengths
            .iter()
            .any(|length| *length > size_limits::REQUEST_CHARACTERS)
        {
            Err(TaskFileError::TooLarge(Exceeded::Request))
        } else {
            Ok(file)
        }
    }
}

/// The items of each list of cases, at any depth, since some files keep them in groups.
fn cases_within(value: &Value) -> Vec<&Value> {
    let mut cases = Vec::new();
    for (key, member) in value.as_object().into_iter().flatten() {
        match member.as_array() {
            Some(items)
                if CASE_KEYS.contains(&key.as_str()) && items.iter().any(Value::is_object) =>
            {
                cases.extend(items);
            }
            Some(items) => cases.extend(items.iter().flat_map(cases_within)),
            None => cases.extend(cases_within(member)),
        }
    }
    cases
}

/// `None` for a case that is skipped.
fn task_of(case: &Value) -> Result<Option<Task>, Mistake> {
    let Some(members) = case.as_object() else {
        return Ok(None);
    };
    let has = |keys: &[&str]| keys.iter().any(|key| members.contains_key(*key));
    if has(&["ask"]) || (has(&["tool"]) && !has(&REQUEST_KEYS)) {
        own_task(members)
    } else {
        Ok(foreign_task(case))
    }
}

fn own_task(members: &Map<String, Value>) -> Result<Option<Task>, Mistake> {
    for key in members.keys() {
        let is_near = |own: &&str| strsim::damerau_levenshtein(&key.to_lowercase(), own) <= 1;
        if let Some(meant) = OWN_KEYS.into_iter().find(is_near)
            && !members.contains_key(meant)
        {
            let key = key.clone();
            return Err(Mistake::Misspelt { key, meant });
        }
    }
    let texts_of = |key| match members.get(key) {
        Some(value) => texts(value).ok_or(Mistake::NotText(key)),
        None => Err(Mistake::Missing(key)),
    };
    let ask = match &texts_of("ask")?[..] {
        [] => return Err(Mistake::Missing("ask")),
        [ask] => ask.clone(),
        _ => return Err(Mistake::NotText("ask")),
    };
    let tools = texts_of("tool")?;
    let searches = if members.contains_key("search") {
        texts_of("search")?
    } else {
        Vec::new()
    };
    let arguments = match members.get("arguments") {
        None | Some(Value::Null) => Map::new(),
        Some(Value::Object(arguments)) => arguments.clone(),
        Some(_) => return Err(Mistake::ArgumentsAreNoMap),
    };
    let answer = members.get("answer").filter(|answer| !answer.is_null());
    Ok((!tools.is_empty()).then_some(Task {
        ask,
        tools,
        searches,
        arguments,
        answer: answer.map(|answer| answer.as_str().map_or(answer.to_string(), str::to_owned)),
    }))
}

fn foreign_task(case: &Value) -> Option<Task> {
    let ask = REQUEST_KEYS.iter().find_map(|key| text(&case[key]))?;
    let expected = TOOL_KEYS.iter().find_map(|key| case.get(key))?;
    // A list is a sequence of calls. Take the last, since the first is often only a look-up.
    let call = expected
        .as_array()
        .map_or(Some(expected), |calls| calls.last())?;
    let tool = [call, &call["toolName"], &call["name"], &call["tool"]]
        .into_iter()
        .find_map(text)?;
    Some(Task {
        ask,
        tools: vec![tool],
        ..Task::default()
    })
}

/// `None` if the document is not a map from a tool's name to its requests.
fn requests_by_tool(document: &Value) -> Option<Vec<Task>> {
    let mut tasks = Vec::new();
    for (tool, requests) in document.as_object()? {
        // A one-word value is not a request. This rejects unrelated files, such as `package.json`.
        let is_one_word = requests.as_str().is_some_and(|text| !text.contains(' '));
        if tool == "$schema" {
            continue;
        } else if is_one_word || tool == "ask" {
            return None;
        }
        tasks.extend(texts(requests)?.into_iter().map(|ask| Task {
            ask,
            tools: vec![tool.clone()],
            ..Task::default()
        }));
    }
    Some(tasks)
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
fn texts(value: &Value) -> Option<Vec<String>> {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let is_text = |item: &Value| item.is_string() || item.is_number() || item.is_null();
    items
        .iter()
        .all(is_text)
        .then(|| items.iter().filter_map(text).collect())
}
