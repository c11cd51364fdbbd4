//! A task in our own form, in which a mistake is an error.

use serde_json::{Map, Value};

use super::cases::requests_of;
use super::expectation::{IsListed, tool_named};
use super::file::{Task, texts};
use super::keys::Key;
use crate::text::phrases::quoted;

const OWN_KEYS: [&str; 5] = ["ask", "tool", "search", "arguments", "answer"];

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

/// Whether the item shows that its list is in our form.
pub fn is_marked(item: &Value) -> bool {
    item.as_object()
        .is_some_and(|record| record.contains_key("ask") && is_meant(record))
}

/// Whether a record of such a list is meant as one of our tasks.
pub fn is_meant(record: &Map<String, Value>) -> bool {
    match (record.contains_key("ask"), record.contains_key("tool")) {
        (true, true) => true,
        (true, false) => !record.keys().any(|key| Key::new(key).is_expected()),
        (false, has_a_tool) => has_a_tool && requests_of(record).is_empty(),
    }
}

/// `None` for a task that expects no tool.
pub fn read(members: &Map<String, Value>, is_listed: IsListed) -> Result<Option<Task>, Mistake> {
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
    let names = texts_of("tool")?;
    let tools: Vec<_> = names
        .iter()
        .filter_map(|name| tool_named(name, is_listed))
        .collect();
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
