//! Edits that would shrink a tool's answer, each priced by counting the edited answer again.

mod json_text;
mod json_values;
mod rules;

pub use json_text::{without_escapes, without_indentation};
use rules::Edit;
pub use rules::{AnswerCut, RULES, rule_named};

use crate::clients::{Answer, Client};
use crate::json::Json;

#[derive(Clone, Debug, PartialEq)]
pub struct AnswerSaving {
    pub kind: &'static str,
    pub saved_tokens: i64,
}

/// What each cut saves of the most that one of these clients sends, the largest saving first.
pub fn price(result: &Json, clients: &[Client]) -> Vec<AnswerSaving> {
    let size = |result: &Json, clients: &[Client]| {
        Answer::from_result(result)?
            .tokens(clients.iter().copied())
            .ok()
    };
    let whole = size(result, clients);
    // A cut of values is priced in compact JSON, so that it takes no credit for the indentation.
    let compact = with_values_edited(result, |_| {});
    let compact_size = std::cell::LazyCell::new(|| size(&compact, clients));
    let saved_by = |rule: &AnswerCut| match rule.edit {
        Edit::Text(edit) => {
            let edited =
                with_texts_edited(result, |text| json_text::is_json(text).then(|| edit(text)));
            Some(whole? - size(Some(&edited).filter(|edited| *edited != result)?, clients)?)
        }
        Edit::Values(edit) => {
            let edited = with_values_edited(&compact, edit);
            let after = size(Some(&edited).filter(|edited| **edited != compact)?, clients)?;
            Some((*compact_size)? - after)
        }
        Edit::DropTheCopy => {
            let send_both = Vec::from_iter(
                clients
                    .iter()
                    .copied()
                    .filter(|client| client.sends_both_forms_of_an_answer()),
            );
            let edited = without_the_copy(result).filter(|_| !send_both.is_empty())?;
            Some(size(result, &send_both)? - size(&edited, &send_both)?)
        }
    };
    let saving = |rule: &AnswerCut| {
        let saved_tokens = saved_by(rule).filter(|saved| *saved > 0)?;
        Some(AnswerSaving {
            kind: rule.about.id,
            saved_tokens,
        })
    };
    let mut savings: Vec<_> = RULES.iter().filter_map(saving).collect();
    savings.sort_by_key(|saving| -saving.saved_tokens);
    savings
}

/// SDKs often wrap the text in `structuredContent` as it is, so that copy changes with it.
fn with_texts_edited(result: &Json, edit: impl Fn(&str) -> Option<String>) -> Json {
    let mut edited = result.clone();
    let mut replacements = std::collections::HashMap::new();
    for (key, place) in [
        ("content", "/text"),
        ("content", "/resource/text"),
        ("contents", "/text"),
        ("messages", "/content/text"),
    ] {
        let blocks = edited
            .at_mut(&format!("/{key}"))
            .map(Json::children_mut)
            .unwrap_or_default();
        for (block, original) in blocks.into_iter().zip(result.items(key)) {
            if let Some(text) = original.at(place).and_then(Json::as_str)
                && let (Some(target), Some(new)) = (block.at_mut(place), edit(text))
            {
                *target = new.as_str().into();
                replacements.insert(text, target.clone());
            }
        }
    }
    for member in edited
        .at_mut("/structuredContent")
        .map(Json::children_mut)
        .unwrap_or_default()
    {
        if let Some(new) = member.as_str().and_then(|text| replacements.get(text)) {
            *member = new.clone();
        }
    }
    edited
}

fn with_values_edited(result: &Json, edit: fn(&mut Json)) -> Json {
    let mut edited = with_texts_edited(result, |text| {
        let mut value = Json::parse(text)
            .ok()
            .filter(|value| value.children().next().is_some())?;
        edit(&mut value);
        Some(value.canonical())
    });
    if let Some(structured) = edited.at_mut("/structuredContent") {
        edit(structured);
    }
    edited
}

/// `None` if no block of text repeats `structuredContent`.
fn without_the_copy(result: &Json) -> Option<Json> {
    let structured = result.given("structuredContent")?;
    let wrapped = Some(structured)
        .filter(|wrapper| wrapper.entries().count() == 1)
        .and_then(|wrapper| wrapper.children().next());
    let forms: Vec<_> = wrapped
        .into_iter()
        .chain([structured])
        .map(Json::sorted)
        .collect();
    let is_a_copy = |text: &str| {
        wrapped.and_then(Json::as_str) == Some(text)
            || Json::parse(text).is_ok_and(|value| forms.contains(&value.sorted()))
    };
    let mut blocks = result.items("content").to_vec();
    blocks.retain(|block| !block.text("text").is_some_and(is_a_copy));
    let mut edited =
        Some(result.clone()).filter(|_| blocks.len() < result.items("content").len())?;
    *edited.at_mut("/content")? = Json::Array(blocks);
    Some(edited)
}

#[cfg(test)]
mod tests;
