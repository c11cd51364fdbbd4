//! The steps that clients share in making a tool's name fit an API.

use indexmap::IndexMap;

use super::listing::ListedTool;
use super::{ClientRule, Effect, Problem, SentTool};
use crate::text::phrases::quoted;

/// ASCII letters and digits are always allowed.
pub fn is_allowed(character: char, punctuation: &str) -> bool {
    character.is_ascii_alphanumeric() || punctuation.contains(character)
}

/// Replaces each other character as JavaScript does, with one `_` for each UTF-16 unit.
pub fn replace_disallowed_characters(name: &str, punctuation: &str) -> String {
    let mut replaced = String::new();
    for character in name.chars() {
        if is_allowed(character, punctuation) {
            replaced.push(character);
        } else {
            replaced.push_str(&"_".repeat(character.len_utf16()));
        }
    }
    replaced
}

/// The problem with `name`, if it has a character that is not allowed.
pub fn foreign_character(
    tool: &ListedTool,
    name: &str,
    punctuation: &str,
    effect: Effect,
) -> Option<Problem> {
    let foreign = name
        .chars()
        .find(|&character| !is_allowed(character, punctuation))?;
    let message = format!("The name holds {}.", quoted(&foreign.to_string()));
    Some(tool.problem(ClientRule::NameCharacters, effect, "/name", message))
}

/// The problem with `sent`, a name with the client's prefix, if it is longer than `limit`.
pub fn too_long(tool: &ListedTool, sent: &str, limit: usize, effect: Effect) -> Option<Problem> {
    let length = sent.chars().count();
    let prefixed = if sent == tool.name() {
        "The"
    } else {
        "With the server's name, the"
    };
    let message = || format!("{prefixed} name has {length} characters, and the limit is {limit}.");
    (length > limit).then(|| tool.problem(ClientRule::LongName, effect, "/name", message()))
}

pub fn collision(tool: &ListedTool, other: &ListedTool, effect: Effect) -> Problem {
    let message = if tool.name() == other.name() {
        "Another tool has the same name.".to_owned()
    } else {
        format!(
            "Once it is rewritten, the name is the same as that of {}.",
            quoted(other.name())
        )
    };
    tool.problem(ClientRule::NameCollision, effect, "/name", message)
}

#[derive(Clone, Copy, PartialEq)]
pub enum Winner {
    First,
    /// It takes the first one's place in the order.
    Last,
}

/// Keeps one tool of each name, and records the others as dropped.
pub fn one_of_each_name<'a>(
    tools: Vec<SentTool<'a>>,
    winner: Winner,
    problems: &mut Vec<Problem>,
) -> Vec<SentTool<'a>> {
    let mut by_name: IndexMap<String, SentTool> = IndexMap::new();
    for mut tool in tools {
        let Some(kept) = by_name.get_mut(&tool.name) else {
            by_name.insert(tool.name.clone(), tool);
            continue;
        };
        if winner == Winner::Last {
            std::mem::swap(kept, &mut tool);
        }
        problems.push(collision(tool.listed, kept.listed, Effect::ToolDropped));
    }
    by_name.into_values().collect()
}

/// Sorts as JavaScript's `localeCompare` does, for names of ASCII letters, digits, `_` and `-`.
pub fn sort_as_javascript(tools: &mut [SentTool]) {
    let rank = |byte: u8| {
        if byte == b'_' {
            0
        } else {
            byte.to_ascii_lowercase()
        }
    };
    tools.sort_by_cached_key(|tool| {
        let letters: Vec<_> = tool.name.bytes().map(rank).collect();
        let capitals: Vec<_> = tool
            .name
            .bytes()
            .map(|byte| byte.is_ascii_uppercase())
            .collect();
        (letters, capitals)
    });
}

/// What an API refuses in the names of these tools.
pub fn refusals(tools: &[SentTool], punctuation: &str, limit: usize) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut first_of_name = IndexMap::new();
    for SentTool { listed, name, .. } in tools {
        if listed.json.text("name").is_none_or(str::is_empty) {
            problems.push(listed.problem(
                ClientRule::MalformedTool,
                Effect::RequestFails,
                "/name",
                "The tool has no name.",
            ));
            continue;
        }
        problems.extend(foreign_character(
            listed,
            name,
            punctuation,
            Effect::RequestFails,
        ));
        problems.extend(too_long(listed, name, limit, Effect::RequestFails));
        let first = *first_of_name.entry(name).or_insert(*listed);
        if first.index != listed.index {
            problems.push(collision(listed, first, Effect::RequestFails));
        }
    }
    problems
}
