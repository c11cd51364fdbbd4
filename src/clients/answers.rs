//! What clients send to a model of a tool's answer, and where they cut it.

use super::Client;
use super::view::utf16_length;
use crate::base::json::Json;

/// The result of one `tools/call`.
pub struct Answer<'a> {
    /// The text blocks of `content`.
    pub texts: Vec<&'a str>,
    /// `structuredContent`, as compact JSON.
    pub structured: Option<&'a str>,
    /// The tool's definition.
    pub tool: &'a Json,
}

/// What one client does with an answer.
pub(super) struct AnswerRules {
    pub structured: Structured,
    /// Whether it cuts these texts of this tool's answer, or puts them in a file.
    pub cuts: fn(&[&str], &Json) -> bool,
}

/// When a client sends `structuredContent` in place of the text blocks.
pub(super) enum Structured {
    Always,
    IfThereIsNoText,
    Never,
}

impl AnswerRules {
    /// For a program that passes answers on as they are.
    pub const UNCUT: Self = Self {
        structured: Structured::IfThereIsNoText,
        cuts: |_, _| false,
    };
}

impl<'a> Answer<'a> {
    /// The texts that the client would send, before any cut.
    pub fn sent_by(&self, client: Client) -> Vec<&'a str> {
        let prefers_structured = match client.description().answers.structured {
            Structured::Always => true,
            Structured::IfThereIsNoText => self.texts.is_empty(),
            Structured::Never => false,
        };
        match self.structured {
            Some(structured) if prefers_structured => vec![structured],
            _ => self.texts.clone(),
        }
    }

    /// Whether the client would cut the answer, or put it in a file in place of the request.
    pub fn is_cut_by(&self, client: Client) -> bool {
        (client.description().answers.cuts)(&self.sent_by(client), self.tool)
    }
}

pub(super) fn bytes(texts: &[&str]) -> usize {
    texts.iter().map(|text| text.len()).sum()
}

pub(super) fn characters(texts: &[&str]) -> usize {
    texts.iter().map(|text| utf16_length(text)).sum()
}
