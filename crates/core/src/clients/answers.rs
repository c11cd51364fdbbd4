//! What clients send to a model of a tool's answer, and where they cut it.

use std::borrow::Cow;
use std::collections::HashSet;

use super::view::utf16_length;
use super::{Client, images};
use crate::json::Json;
use crate::list::capture::has_long_run;
use crate::size_limits::Exceeded;
use crate::tokens::count_tokens;

const CONTENT_KEYS: [&str; 4] = ["content", "structuredContent", "contents", "messages"];

/// The result of a call of a tool, or of a request for a resource or a prompt.
pub struct Answer<'a> {
    /// The text blocks of `content`.
    texts: Vec<&'a str>,
    /// The blocks of type `resource_link`.
    links: Vec<&'a Json>,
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
    /// What it sends for a `resource_link`.
    pub link: fn(&Json) -> Option<String>,
    /// Whether it cuts these texts of this tool's answer, or puts them in a file.
    pub truncates: fn(&[&str], &Json) -> bool,
}

/// When a client sends `structuredContent`. Except for `AfterTheText`, it replaces the text blocks.
pub(super) enum Structured {
    Always,
    IfThereIsNoText,
    /// Beside the text, unless that is the same.
    AfterTheText,
    Never,
}

impl AnswerRules {
    /// For a program that passes answers on as they are.
    pub const UNCUT: Self = Self {
        structured: Structured::IfThereIsNoText,
        link: whole_link,
        truncates: |_, _| false,
    };
}

impl Client {
    /// The text and `structuredContent`.
    pub fn sends_both_forms_of_an_answer(self) -> bool {
        matches!(self.spec().answers.structured, Structured::AfterTheText)
    }
}

impl<'a> Answer<'a> {
    /// `None` for a result that has no content.
    pub fn from_result(result: &'a Json) -> Option<Self> {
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
            links: Vec::new(),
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
                (None, None) if block.text("type") == Some("resource_link") => {
                    answer.links.push(block)
                }
                (None, None) => {}
            }
        }
        result.has_any(&CONTENT_KEYS).then_some(answer)
    }

    /// The texts that the client would send, before any cut.
    fn sent_by(&self, client: Client) -> Vec<Cow<'_, str>> {
        let rules = &client.spec().answers;
        let links = self.links.iter().filter_map(|link| (rules.link)(link));
        let mut texts: Vec<_> = self
            .texts
            .iter()
            .copied()
            .map(Cow::from)
            .chain(links.map(Cow::from))
            .collect();
        let Some(structured) = self.structured.as_deref() else {
            return texts;
        };
        match rules.structured {
            Structured::Always => texts = vec![structured.into()],
            Structured::IfThereIsNoText if self.texts.is_empty() => texts = vec![structured.into()],
            Structured::AfterTheText if self.texts != [structured] => texts.push(structured.into()),
            _ => {}
        }
        texts
    }

    /// The most that any of the clients would send, with the images.
    pub fn tokens(&self, clients: impl IntoIterator<Item = Client>) -> Result<i64, Exceeded> {
        let forms: HashSet<_> = clients
            .into_iter()
            .map(|client| self.sent_by(client))
            .collect();
        if forms.iter().flatten().any(|text| has_long_run(text)) {
            return Err(Exceeded::Run);
        }
        let sizes = forms
            .iter()
            .map(|texts| texts.iter().map(|text| count_tokens(text)).sum::<i64>());
        Ok(sizes.max().unwrap_or(0) + self.image_tokens)
    }

    /// Whether the client would cut this answer of the tool, or put it in a file in place of the request.
    pub fn is_cut_by(&self, client: Client, tool: &Json) -> bool {
        let sent = self.sent_by(client);
        let texts: Vec<_> = sent.iter().map(Cow::as_ref).collect();
        (client.spec().answers.truncates)(&texts, tool)
    }
}

pub(super) fn whole_link(link: &Json) -> Option<String> {
    Some(link.canonical())
}

pub(super) fn bytes(texts: &[&str]) -> usize {
    texts.iter().map(|text| text.len()).sum()
}

pub(super) fn characters(texts: &[&str]) -> usize {
    texts.iter().map(|text| utf16_length(text)).sum()
}
