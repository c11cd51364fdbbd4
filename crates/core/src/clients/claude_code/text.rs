//! How Claude Code cleans and cuts a server's text.

use std::sync::Arc;

use icu_normalizer::ComposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

use super::unions::{OPENINGS, UnionNote};
use crate::clients::listing::ListedTool;
use crate::clients::view::{ClientText, utf16_length};
use crate::clients::{ClientRule, Effect, Problem, SentTool};
use crate::json::{Json, Text, schema};
use crate::text::phrases::{plural, quoted, thousands};

/// In UTF-16 units, for the instructions and for a description that is loaded up front.
pub const LONGEST_TEXT: usize = 4096;
pub const LONGEST_AFTER_A_SEARCH: usize = 16_384;
const LAST_WORDS_SHOWN: usize = 40;
pub const CUT_MARK: ClientText = ClientText {
    placeholder: "… Placeholder for the mark of a cut.",
    words: " truncated",
    tokens: 5,
    length: 13,
};

/// In NFKC, and without format, private-use and unassigned characters.
pub fn normalized(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let is_removed = |character: char| {
        let category = CodePointMapData::<GeneralCategory>::new().get(character);
        matches!(
            category,
            GeneralCategory::Format | GeneralCategory::PrivateUse | GeneralCategory::Unassigned
        )
    };
    let nfkc = ComposingNormalizerBorrowed::new_nfkc();
    // Removing a character can bring two together that then compose.
    nfkc.normalize(&nfkc.normalize(text).replace(is_removed, ""))
        .into_owned()
}

/// Like `normalized`, but also drops lone surrogates.
fn normalized_text(text: &Text) -> String {
    normalized(&text.without_lone_surrogates())
}

/// Normalizes each string and key. The copy that this makes in JavaScript has no key `__proto__`.
pub fn normalize_strings(value: &mut Json) {
    // Most schemas are plain ASCII, and then they stay shared with the list.
    if value.any(&|part| is_beyond_ascii(part) || part.get("__proto__").is_some()) {
        normalize_within(value);
    }
}

fn is_beyond_ascii(value: &Json) -> bool {
    value.as_str().is_some_and(|text| !text.is_ascii())
        || value.entries().any(|(key, _)| !key.is_ascii())
}

fn normalize_within(value: &mut Json) {
    match value {
        Json::String(text) => *text = normalized_text(text).as_str().into(),
        Json::Object(members) => {
            let kept = members
                .iter()
                .filter(|(key, _)| key.as_str() != "__proto__");
            let renamed =
                kept.map(|(key, value)| (normalized_text(key).as_str().into(), value.clone()));
            *members = Arc::new(renamed.collect());
        }
        _ => {}
    }
    for child in value.children_mut() {
        normalize_within(child);
    }
}

/// The keys and allowed values that a model is shown in another form than the server expects.
pub fn changed_values(tool: &ListedTool) -> Vec<Problem> {
    if !tool.schema().any(&is_beyond_ascii) {
        return Vec::new();
    }
    let is_changed = |text: &&str| normalized(text) != *text;
    let mut problems = Vec::new();
    for node in schema::walk(tool.schema()) {
        let values = node
            .schema
            .items("enum")
            .iter()
            .chain(node.schema.get("const"));
        let key = if node.is_property() { node.name } else { None };
        if let Some(text) = key
            .into_iter()
            .chain(values.filter_map(Json::as_str))
            .find(is_changed)
        {
            let message = format!(
                "{} reaches the model as {}.",
                quoted(text),
                quoted(&normalized(text))
            );
            let within = format!("/inputSchema{}", node.path);
            problems.push(tool.problem(
                ClientRule::NormalizedValue,
                Effect::TextLost,
                &within,
                message,
            ));
        }
    }
    problems
}

pub struct Truncation<'a> {
    pub kept: &'a str,
    /// In UTF-16 units.
    pub lost: usize,
}

impl Truncation<'_> {
    pub fn sentence(&self) -> String {
        let start = self
            .kept
            .char_indices()
            .nth_back(LAST_WORDS_SHOWN - 1)
            .map_or(0, |(index, _)| index);
        let last_words = &self.kept[start..];
        format!(
            "Claude Code drops the last {}, all that follows {}.",
            plural(self.lost, "character"),
            quoted(
                last_words
                    .split_once(' ')
                    .map_or(last_words, |(_, whole_words)| whole_words)
            )
        )
    }
}

/// Where the text is cut, if it is. `taken` units of the limit are used by what stands before it.
pub fn cut(text: &str, taken: usize) -> Option<Truncation<'_>> {
    let mut length = taken;
    for (index, character) in text.char_indices() {
        length += character.len_utf16();
        if length > LONGEST_TEXT {
            return Some(Truncation {
                kept: &text[..index],
                lost: utf16_length(&text[index..]),
            });
        }
    }
    None
}

/// Says that a text is too long. Where it is cut depends on what the client puts before it, so
/// only the client's own problem says that.
pub fn describe_excess(text: &str) -> Option<String> {
    let length = utf16_length(text);
    (length > LONGEST_TEXT).then(|| {
        let [length, most] = [length, LONGEST_TEXT].map(|count| thousands(count as i64));
        format!("It has {length} characters, and Claude Code can cut a text of more than {most}.")
    })
}

/// Gives `tool` the description that is sent. If that is cut, says so, and how much is lost.
pub fn describe(tool: &mut SentTool, note: Option<UnionNote>) -> Option<(String, usize)> {
    let mut text = match tool.listed.json.get("description") {
        Some(Json::String(text)) => normalized_text(text),
        _ => String::new(),
    };
    let mut opening = "";
    let mut taken = 0;
    if let Some(UnionNote {
        opening: sentence,
        rest,
    }) = note
    {
        text = if text.is_empty() {
            rest
        } else {
            format!("{rest}\n\n{text}")
        };
        opening = sentence.placeholder;
        taken = sentence.length;
        tool.placeholder_correction += sentence.correction();
    }
    let Some(cut) = cut(&text, taken) else {
        tool.description = format!("{opening}{text}");
        return None;
    };
    tool.description = format!("{opening}{}{}", cut.kept, CUT_MARK.placeholder);
    tool.placeholder_correction += CUT_MARK.correction();
    Some((cut.sentence(), cut.lost))
}

/// A description as it is searched, with the client's words in place of our placeholders.
pub fn with_the_clients_words(description: &str) -> String {
    let mut text = description.to_owned();
    for sentence in OPENINGS.iter().chain([&CUT_MARK]) {
        text = text.replace(sentence.placeholder, sentence.words);
    }
    text
}
