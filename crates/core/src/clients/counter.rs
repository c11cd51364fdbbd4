//! Counts the parts of a request, with our tokenizer or as Claude does.

use super::SentTool;
use crate::json::Json;
use crate::tokens::{claude, count_tokens};

/// The tokenizer for a client's figures. We keep only the `o200k_base` size of the text that a client
/// adds by itself, so that text has the same size with either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Counter {
    O200k,
    Claude,
}

impl Counter {
    pub fn count(self, text: &str) -> i64 {
        match self {
            Self::O200k => count_tokens(text),
            Self::Claude => claude::count_text(text),
        }
    }

    /// For Claude, this leaves out what a request pays for having tools, since a client has its own.
    pub(super) fn count_definitions<'a>(
        self,
        tools: impl IntoIterator<Item = &'a SentTool<'a>>,
        definition: fn(&SentTool) -> Json,
    ) -> i64 {
        let tools: Vec<_> = tools.into_iter().collect();
        if tools.is_empty() {
            return 0;
        }
        let corrections: i64 = tools.iter().map(|tool| tool.placeholder_correction).sum();
        let tools = tools.into_iter();
        let counted = match self {
            Self::O200k => count_tokens(&Json::Array(tools.map(definition).collect()).as_written()),
            Self::Claude => tools
                .map(|tool| claude::count_tool(&tool.definition("input_schema")))
                .sum(),
        };
        counted + corrections
    }

    /// The entries of one server's tools. What they share is counted once and multiplied.
    pub(super) fn count_entries(self, tools: &[SentTool]) -> i64 {
        let entries = || tools.iter().filter_map(|tool| tool.text.as_ref());
        let Some(first) = entries().next() else {
            return 0;
        };
        let own: i64 = entries()
            .map(|entry| self.count(&format!("{}{}", entry.start, entry.end)))
            .sum();
        // A tokenizer may drop the blank line at the end of a text, so the shared part gets a word after it.
        let shared = self.count(&format!("{}exec", first.shared)) - self.count("exec");
        own + shared * entries().count() as i64
    }
}
