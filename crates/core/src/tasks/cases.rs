//! Finding the test cases in a file of any layout.
//!
//! A case is a record, wherever it stands, that has a request and says what should come of it.
//! A request that stands deeper, as in a conversation, belongs to the nearest such record.

use serde_json::{Map, Value};

use super::expectation::{IsListed, expected_tools};
use super::file::{Task, TaskFileError, texts};
use super::keys::Key;
use super::own_form;

pub enum Case {
    Task(Task),
    /// It expects no tool, or has no request.
    Skipped,
    /// A request whose record does not say what should come of it. One around it may.
    Request(String),
}

impl Case {
    fn is_whole(&self) -> bool {
        !matches!(self, Self::Request(_))
    }

    fn into_request(self) -> Option<String> {
        match self {
            Self::Request(ask) => Some(ask),
            _ => None,
        }
    }

    pub fn into_task(self) -> Option<Task> {
        match self {
            Self::Task(task) => Some(task),
            _ => None,
        }
    }
}

pub fn cases_in(value: &Value, is_listed: IsListed) -> Result<Vec<Case>, TaskFileError> {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    let has_own_tasks = items.iter().any(own_form::is_marked);
    let mut cases = Vec::new();
    let mut without_a_request = 0;
    for (index, item) in items.iter().enumerate() {
        let found = match item {
            Value::Object(record) if has_own_tasks && own_form::is_meant(record) => {
                let task = own_form::read(record, is_listed).map_err(|mistake| {
                    let number = index + 1;
                    TaskFileError::Mistake { number, mistake }
                })?;
                vec![task.map_or(Case::Skipped, Case::Task)]
            }
            Value::Object(record) => cases_of_record(record, is_listed)?,
            Value::Array(_) => cases_in(item, is_listed)?,
            _ => Vec::new(),
        };
        without_a_request += usize::from(found.is_empty());
        cases.extend(found);
    }
    if cases.iter().any(Case::is_whole) {
        cases.extend((0..without_a_request).map(|_| Case::Skipped));
    }
    Ok(cases)
}

fn cases_of_record(
    record: &Map<String, Value>,
    is_listed: IsListed,
) -> Result<Vec<Case>, TaskFileError> {
    let role = record.get("role").and_then(Value::as_str);
    if role.is_some_and(|role| ["system", "assistant", "tool"].contains(&role)) {
        return Ok(Vec::new());
    }
    let mut requests = requests_of(record);
    let mut within = Vec::new();
    for (key, member) in record {
        let key = Key::new(key);
        let is_beside_a_request = !requests.is_empty()
            && (key.is_expected() || key.holds_a_tool() || key.is_passed_over());
        // What a call is given may look like a request, as in `{tool: find, input: {query: …}}`.
        let is_input_of_a_call = key.is_only_a_request() && record.contains_key("tool");
        if is_beside_a_request || (is_input_of_a_call && member.is_object()) {
            continue;
        }
        let mut cases = cases_in(member, is_listed)?;
        if !cases.iter().any(Case::is_whole) {
            if key.is_passed_over() || key.is_about_the_outcome() {
                continue;
            } else if key.is_a_conversation() {
                cases = Vec::from_iter(cases.pop());
            }
        }
        within.extend(cases);
    }
    if !within.iter().any(Case::is_whole) {
        let deeper = within.drain(..).filter_map(Case::into_request);
        if requests.is_empty() {
            requests.extend(deeper);
        }
    } else if !record.keys().any(|key| Key::new(key).is_expected()) {
        // A suite may have a prompt and tools of its own, and is no case for that.
        return Ok(within);
    }
    let tools = expected_tools(record, is_listed);
    let case = |ask| match &tools {
        None => Case::Request(ask),
        Some(tools) if tools.is_empty() => Case::Skipped,
        Some(tools) => Case::Task(Task::new(ask, tools.clone())),
    };
    Ok(requests.into_iter().map(case).chain(within).collect())
}

/// The texts under the key that is likeliest to hold the request.
pub fn requests_of(record: &Map<String, Value>) -> Vec<String> {
    let candidate = |(key, value): (&String, &Value)| {
        // Outside a message, `content` is that of a file or an answer.
        if key == "content" && !record.contains_key("role") {
            return None;
        }
        let key = Key::new(key);
        let rank = key.rank_as_request()?;
        let mut requests = texts(value)?;
        requests.retain(|text| key.is_only_a_request() || is_a_phrase(text));
        if key.is_a_conversation() {
            requests = Vec::from_iter(requests.pop());
        }
        (!requests.is_empty()).then_some((rank, requests))
    };
    let best = record
        .iter()
        .filter_map(candidate)
        .min_by_key(|(rank, _)| *rank);
    best.map(|(_, requests)| requests).unwrap_or_default()
}

/// More than a label. Some languages put no spaces between their words.
pub fn is_a_phrase(text: &str) -> bool {
    text.contains(' ') || !text.is_ascii()
}

/// Whether a table's row names a column for the request, and one for what should come of it.
pub fn is_a_header<'a>(cells: impl Iterator<Item = &'a str>) -> bool {
    let keys: Vec<_> = cells.map(Key::new).collect();
    keys.iter().any(|key| key.rank_as_request().is_some())
        && keys.iter().any(Key::is_about_the_outcome)
}
