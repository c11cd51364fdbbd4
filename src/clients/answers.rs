//! What clients send to a model of a tool's answer, and where they cut it.

use std::collections::HashSet;

use super::view::utf16_length;
use super::{Client, images};
use crate::base::json::Json;
use crate::base::size_limits::Exceeded;
use crate::list::capture::has_long_run;
use crate::list::count::tokens;

const CONTENT_KEYS: [&str; 4] = ["content", "structuredContent", "contents", "messages"];

/// The result of a call of a tool, or of a request for a resource or a prompt.
pub struct Answer<'a> {
    /// The text blocks of `content`.
    texts: Vec<&'a str>,
    /// `structuredContent`, as compact JSON.
    structured: Option<String>,
    /// An estimate.
    pub image_tokens: i64,
    /// Audio and other binary content, whose cost we do not know.
    pub uncounted_blocks: usize,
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
    /// `None` for a result that has no content.
    pub fn of(result: &'a Json) -> Option<Self> {
        let in_messages = result
            .items("messages")
            .iter()
            .filter_map(|message| message.get("content"));
        let blocks = result
            .items("content")
            .iter()
            .chain(result.items("contents"))
            .chain(in_messages);
        let mut answer = Self {
            texts: Vec::new(),
            structured: result.given("structuredContent").map(Json::canonical),
            image_tokens: 0,
            uncounted_blocks: 0,
        };
        for block in blocks.map(|block| block.get("resource").unwrap_or(block)) {
            let is_image = block.text("type") == Some("image")
                || block
                    .text("mimeType")
                    .is_some_and(|kind| kind.starts_with("image/"));
            match (
                block.text("text"),
                block.text("data").or(block.text("blob")),
            ) {
                (Some(text), _) => answer.texts.push(text),
                (None, Some(data)) if is_image => answer.image_tokens += images::tokens(data),
                (None, Some(_)) => answer.uncounted_blocks += 1,
                (None, None) => {}
            }
        }
        result.has_any(&CONTENT_KEYS).then_some(answer)
    }

    /// The texts that the client would send, before any cut.
    fn sent_by(&self, client: Client) -> Vec<&str> {
        let prefers_structured = match client.description().answers.structured {
            Structured::Always => true,
            Structured::IfThereIsNoText => self.texts.is_empty(),
            Structured::Never => false,
        };
        match &self.structured {
            Some(structured) if prefers_structured => vec![structured],
            _ => self.texts.clone(),
        }
    }

    /// The most that any of the clients would send, with the images.
    pub fn tokens(&self, clients: impl IntoIterator<Item = Client>) -> Result<i64, Exceeded> {
        let mut texts = self.texts.iter().copied().chain(self.structured.as_deref());
        if texts.any(has_long_run) {
            return Err(Exceeded::Run);
        }
        let forms: HashSet<_> = clients
            .into_iter()
            .map(|client| self.sent_by(client))
            .collect();
        let sizes = forms
            .into_iter()
            .map(|texts| texts.into_iter().map(tokens).sum::<i64>());
        Ok(sizes.max().unwrap_or(0) + self.image_tokens)
    }

    /// Whether the client would cut this answer of the tool, or put it in a file in place of the request.
    pub fn is_cut_by(&self, client: Client, tool: &Json) -> bool {
        (client.description().answers.cuts)(&self.sent_by(client), tool)
    }
}

pub(super) fn bytes(texts: &[&str]) -> usize {
    texts.iter().map(|text| text.len()).sum()
}

pub(super) fn characters(texts: &[&str]) -> usize {
    texts.iter().map(|text| utf16_length(text)).sum()
}
