//! A server's tools as one client sends them.

use std::fmt;
use std::rc::Rc;

use super::listing::ListedTool;
use super::{Effect, Listing, Problem};
use crate::json::{Json, Object};
use crate::tokens::count_tokens;

#[derive(Default)]
pub struct View<'a> {
    /// In the client's order. If the server is lost, these are what it would send otherwise.
    pub(super) tools: Vec<SentTool<'a>>,
    pub problems: Vec<Problem>,
}

pub struct SentTool<'a> {
    pub listed: &'a ListedTool<'a>,
    pub name: String,
    pub description: String,
    pub schema: Json,
    /// What a model that calls tools from a script reads, in place of the definition.
    pub text: Option<Entry>,
    /// The tokens of the client's real sentences minus those of our placeholders for them.
    pub(super) placeholder_correction: i64,
}

/// A text in three parts, since a copy of the middle one for each tool could fill the memory.
#[derive(Default)]
pub struct Entry {
    pub(super) start: String,
    /// The same for each tool of a server. It is empty, or stands between blank lines.
    pub(super) shared: Rc<str>,
    pub(super) end: String,
}

impl From<String> for Entry {
    fn from(start: String) -> Self {
        Self {
            start,
            ..Self::default()
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}{}", self.start, self.shared, self.end)
    }
}

/// Tokens in the text of a request.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figures {
    /// What every request carries, with the client's default settings.
    pub up_front: i64,
    /// With every tool loaded, and with the instructions.
    pub loaded: i64,
}

impl std::iter::Sum for Figures {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |sum, part| Self {
            up_front: sum.up_front + part.up_front,
            loaded: sum.loaded + part.loaded,
        })
    }
}

/// A sentence that a client adds to a definition. We keep its size, and show words of our own.
pub(super) struct ClientText {
    pub placeholder: &'static str,
    /// Its words in alphabetical order, for a search to find. Empty where there is no search.
    pub words: &'static str,
    pub tokens: i64,
    /// In UTF-16 units, as JavaScript counts.
    pub length: usize,
}

impl ClientText {
    pub fn correction(&self) -> i64 {
        self.tokens - count_tokens(self.placeholder)
    }
}

impl<'a> View<'a> {
    /// The view of a program that passes the tools on as they are.
    pub(super) fn unchanged(listing: &'a Listing<'a>) -> Self {
        let tools = listing
            .tools
            .iter()
            .map(|tool| SentTool::new(tool, tool.name().to_owned(), tool.schema().clone()));
        Self {
            tools: tools.collect(),
            problems: Vec::new(),
        }
    }

    pub fn is_lost(&self) -> bool {
        self.problems
            .iter()
            .any(|problem| problem.effect == Effect::ServerLost)
    }

    pub fn sent_tools(&self) -> &[SentTool<'a>] {
        if self.is_lost() { &[] } else { &self.tools }
    }
}

impl<'a> SentTool<'a> {
    pub(super) fn new(listed: &'a ListedTool<'a>, name: String, schema: Json) -> Self {
        Self {
            listed,
            name,
            description: listed.description().to_owned(),
            schema,
            text: None,
            placeholder_correction: 0,
        }
    }

    /// The tool as most APIs take it, with its schema under `schema_key`.
    pub fn definition(&self, schema_key: &str) -> Json {
        // Reuse the listed value if unchanged: it may hold a lone surrogate, which a `String`
        // cannot.
        let listed = self.listed.json.get("description");
        let unchanged = listed.filter(|listed| listed.as_str() == Some(&self.description));
        Json::object([
            ("name", self.name.as_str().into()),
            (
                "description",
                unchanged
                    .cloned()
                    .unwrap_or_else(|| self.description.as_str().into()),
            ),
            (schema_key, self.schema.clone()),
        ])
    }
}

/// A schema's members as the clients that are written in TypeScript hold them: their parser puts
/// the three keys that it knows first, and cannot hold a parameter named `__proto__`.
pub(super) fn known_keys_first(schema: &Json) -> Object {
    let mut schema = schema.clone();
    schema.forget_spellings();
    if schema.at("/properties/__proto__").is_some() {
        schema.remove_at("/properties/__proto__");
    }
    let mut members = schema.as_object().cloned().unwrap_or_default();
    let known = ["type", "properties", "required"];
    members.sort_by_key(|key, _| {
        known
            .iter()
            .position(|known| *known == key.as_str())
            .unwrap_or(known.len())
    });
    members
}

pub(super) fn utf16_length(text: &str) -> usize {
    text.encode_utf16().count()
}
