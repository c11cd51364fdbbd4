//! Edits of JSON as text. Nothing is parsed and written again, so large numbers and repeated keys stay as they are.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::IgnoredAny;

/// A pair of surrogates, one code unit, or any other escape, which must be passed over as a whole.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\.",
    )
    .expect("the pattern is valid")
});

/// Whether all of the text is one object or array.
pub(super) fn is_json(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

pub fn without_indentation(json: &str) -> String {
    let (mut in_a_string, mut is_escaped) = (false, false);
    let mut compact = json.to_owned();
    compact.retain(|character| {
        in_a_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        in_a_string || !character.is_ascii_whitespace()
    });
    compact
}

pub fn without_escapes(json: &str) -> String {
    let unescaped = |escape: &Captures| {
        let character = Some(&escape[0])
            .filter(|escape| escape.starts_with("\\u"))
            .and_then(|escape| serde_json::from_str::<char>(&format!("\"{escape}\"")).ok());
        character
            .filter(|character| is_ordinary(*character))
            .map_or_else(|| escape[0].to_owned(), String::from)
    };
    ESCAPE.replace_all(json, unescaped).into_owned()
}

/// A character that cannot be seen is better left as an escape.
fn is_ordinary(character: char) -> bool {
    let is_invisible = matches!(character, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}');
    !character.is_control()
        && !character.is_whitespace()
        && !is_invisible
        && !"\"\\".contains(character)
}
