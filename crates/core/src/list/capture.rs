//! What a server listed: the evidence from which every figure is derived.

use crate::json::{Json, canonical_array};
use crate::size_limits;
use crate::size_limits::Exceeded;

pub const UNNAMED: &str = "(unnamed)";

#[derive(Clone, Debug, PartialEq)]
pub struct Capture {
    tools: Vec<Json>,
    canonical: String,
    /// Empty if the server has none; `None` if the source does not say, as a bare list cannot.
    instructions: Option<String>,
}

impl Capture {
    /// Accepts a list only if it is within the limits, so that counting it cannot fail.
    pub fn new(tools: Vec<Json>, instructions: Option<String>) -> Result<Self, Exceeded> {
        if tools.len() > size_limits::TOOLS {
            return Err(Exceeded::Tools);
        }
        if tools.iter().map(Json::depth).max() >= Some(size_limits::NESTING) {
            return Err(Exceeded::Nesting);
        }
        let canonical = canonical_array(&tools);
        if canonical.len() + instructions.as_ref().map_or(0, String::len) > size_limits::INPUT_BYTES
        {
            return Err(Exceeded::Bytes);
        }
        // Strings are also counted outside JSON, where line breaks are not escaped and so can form
        // a long run of whitespace.
        let bare_run = |value: &Json| value.as_str().is_some_and(has_long_run);
        if has_long_run(&canonical)
            || tools.iter().any(|tool| tool.any(&bare_run))
            || instructions.as_deref().is_some_and(has_long_run)
        {
            return Err(Exceeded::Run);
        }
        Ok(Self {
            tools,
            canonical,
            instructions,
        })
    }

    /// The same list without the tools of these names.
    pub fn without(mut self, names: &[String]) -> Self {
        let names: std::collections::HashSet<_> = names.iter().map(String::as_str).collect();
        self.tools.retain(|tool| !names.contains(tool_name(tool)));
        self.canonical = canonical_array(&self.tools);
        self
    }

    pub fn tools(&self) -> &[Json] {
        &self.tools
    }

    pub fn canonical(&self) -> &str {
        &self.canonical
    }

    /// Some clients read `1.0` otherwise than `1`, so what is stored keeps the difference.
    pub fn as_written(&self) -> String {
        Json::Array(self.tools.clone()).as_written()
    }

    /// How many of its numbers are written otherwise than in the canonical form.
    pub fn spelled_numbers(&self) -> usize {
        fn count(value: &Json) -> usize {
            usize::from(value.has_own_spelling()) + value.children().map(count).sum::<usize>()
        }
        self.tools.iter().map(count).sum()
    }

    pub fn instructions(&self) -> Option<&str> {
        self.instructions.as_deref()
    }

    /// Whether working out what clients make of it would take several times as long as all the rest.
    pub fn is_huge(&self) -> bool {
        self.tools.len() > size_limits::TOOLS_FOR_CLIENTS
            || self.canonical.len() > size_limits::BYTES_FOR_CLIENTS
    }

    /// The file kept under `captures/`, which is itself a saved list.
    pub fn stored(&self) -> String {
        let instructions = self
            .instructions()
            .map(|text| format!(r#""instructions":{},"#, Json::from(text).canonical()));
        format!(
            "{{\"formatVersion\":1,{}\"tools\":{}}}\n",
            instructions.unwrap_or_default(),
            self.as_written()
        )
    }
}

pub fn tool_name(tool: &Json) -> &str {
    tool.text("name").unwrap_or(UNNAMED)
}

/// Whether the server offers the tool to an app's interface, and not to the model.
pub fn is_app_only(tool: &Json) -> bool {
    let visibility = tool.at("/_meta/ui/visibility").and_then(Json::as_array);
    visibility.is_some_and(|readers| !readers.contains(&"model".into()))
}

/// Claude Code sends such a tool in every request.
pub fn is_always_loaded(tool: &Json) -> bool {
    tool.at("/_meta/anthropic~1alwaysLoad") == Some(&Json::Bool(true))
}

pub fn is_read_only(tool: &Json) -> bool {
    tool.at("/annotations/readOnlyHint") == Some(&Json::Bool(true))
}

pub fn description(value: &Json) -> &str {
    value.text("description").unwrap_or_default()
}

/// The rest of a path after `/tools/N`.
pub fn within_tool(path: &str) -> &str {
    path.match_indices('/')
        .nth(2)
        .map_or("", |(index, _)| &path[index..])
}

/// Whether the tokenizer would meet a longer run than it can take.
pub fn has_long_run(text: &str) -> bool {
    // Such a run would fill one of these blocks, and no run has both a letter and punctuation.
    let mut blocks = text.as_bytes().chunks_exact(size_limits::UNBROKEN_RUN / 2);
    let is_mixed = |block: &[u8]| {
        block.iter().any(u8::is_ascii_alphabetic) && block.iter().any(u8::is_ascii_punctuation)
    };
    if blocks.all(is_mixed) {
        return false;
    }
    let mut spaces = 0;
    let mut letters = 0;
    let mut symbols = 0;
    text.chars().any(|character| {
        let space = character.is_whitespace();
        // A non-ASCII character may be a letter or a symbol to the tokenizer, so it extends both
        // runs.
        let either = !character.is_ascii() && !space;
        let extend = |run: usize, continues: bool| if continues { run + 1 } else { 0 };
        spaces = extend(spaces, space);
        letters = extend(letters, either || character.is_ascii_alphabetic());
        symbols = extend(
            symbols,
            !character.is_ascii_alphanumeric() && (!space || matches!(character, '\r' | '\n')),
        );
        spaces.max(letters).max(symbols) > size_limits::UNBROKEN_RUN
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_long_run_is_refused() {
        let described = |text: String| {
            Capture::new(
                vec![Json::object([("description", text.as_str().into())])],
                None,
            )
        };
        for unit in [" ", "\n", "a", "!", "語", "\u{301}"] {
            assert_eq!(
                described(unit.repeat(size_limits::UNBROKEN_RUN + 1)),
                Err(Exceeded::Run),
                "{unit:?}"
            );
        }
        assert!(described(" ".repeat(size_limits::UNBROKEN_RUN)).is_ok());
        assert!(described("word ".repeat(size_limits::UNBROKEN_RUN)).is_ok());
        assert_eq!(
            Capture::new(vec![], Some(" ".repeat(1_000_000))),
            Err(Exceeded::Run)
        );
    }

    #[test]
    fn the_limits_on_nesting_and_tools_are_exact() {
        let nested =
            |levels: usize| Json::parse(&("[".repeat(levels) + &"]".repeat(levels))).unwrap();
        assert!(Capture::new(vec![nested(119)], None).is_ok());
        assert_eq!(
            Capture::new(vec![nested(120)], None),
            Err(Exceeded::Nesting)
        );
        assert!(Capture::new(vec![Json::Null; 20_000], None).is_ok());
        assert_eq!(
            Capture::new(vec![Json::Null; 20_001], None),
            Err(Exceeded::Tools)
        );
    }
}
