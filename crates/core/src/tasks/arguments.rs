//! Whether a tool's definition still states the values that a task passes to it.

use serde_json::Value;

use super::Task;
use crate::json::Json;

/// The values that `before` states and `after` does not, unless the request has them.
pub fn lost_values(task: &Task, before: &Json, after: &Json) -> Vec<String> {
    let mut values = Vec::new();
    task.arguments
        .values()
        .for_each(|value| gather(value, &mut values));
    values.retain(|value| {
        states(before, value) && !states(after, value) && !is_in_the_request(task, value)
    });
    values
}

fn gather(value: &Value, values: &mut Vec<String>) {
    match value {
        Value::String(text) if !text.trim().is_empty() => values.push(text.clone()),
        Value::Number(number) => values.push(number.to_string()),
        Value::Array(items) => items.iter().for_each(|item| gather(item, values)),
        Value::Object(members) => members.values().for_each(|member| gather(member, values)),
        _ => {}
    }
}

fn is_in_the_request(task: &Task, value: &str) -> bool {
    // A request that says "a" does not give the value `A`.
    let is_a_word = value.chars().count() > 2;
    has_word(&task.ask, value)
        || (is_a_word && has_word(&task.ask.to_lowercase(), &value.to_lowercase()))
}

fn states(tool: &Json, value: &str) -> bool {
    let has_it = |part: &Json| match part {
        Json::Array(_) | Json::Object(_) => false,
        Json::String(_) => part.as_str().is_some_and(|text| has_word(text, value)),
        _ => part.canonical() == value,
    };
    ["description", "inputSchema"]
        .iter()
        .filter_map(|field| tool.get(field))
        .any(|field| field.any(&has_it))
}

fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(start, _)| {
        !text[..start].ends_with(char::is_alphanumeric)
            && !text[start + word.len()..].starts_with(char::is_alphanumeric)
    })
}
