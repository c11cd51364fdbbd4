//! JSON as JavaScript holds it, which is what the canonical form is defined by.
//!
//! `serde_json::Value` will not do: it cannot hold half a surrogate pair, keeps 64-bit integers
//! exact, and leaves integer-like keys where they were.

mod parse;
pub mod pointer;
pub mod schema;
mod write;

use std::borrow::{Borrow, Cow};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexMap;
pub use parse::ParseError;
use smol_str::SmolStr;
pub use write::canonical_array;

/// Most schemas have only a few keywords, and looking at each is quicker than hashing.
const MEMBERS_TO_SCAN: usize = 8;

/// Members in canonical order. Two objects are equal whatever their order.
pub type Object = IndexMap<Text, Json, hashbrown::DefaultHashBuilder>;

#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64, Spelling),
    String(Text),
    Array(Vec<Json>),
    /// Shared until it is changed, since each client makes its own copy of every schema.
    Object(Arc<Object>),
}

/// How a client that is written in Rust holds a number, where JavaScript holds it otherwise: `1.0`
/// stays a float, and a large integer stays exact. It has no part in the canonical form or in equality.
#[derive(Clone, Debug, Default)]
pub struct Spelling(Option<Box<serde_json::Number>>);

impl PartialEq for Spelling {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// A JavaScript string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Text {
    /// JSON needs no escape for it. A short text, such as a keyword, is held in place, so a walk
    /// over a schema follows few pointers.
    Plain(SmolStr),
    Escaped(Arc<EscapedText>),
}

/// A list is written many times over, so each text's escapes are worked out once.
#[derive(Debug, PartialEq, Eq)]
pub struct EscapedText {
    readable: String,
    /// What stands between the quotes.
    literal: String,
    /// The UTF-16 of a string with a lone surrogate, as left by cutting an emoji in half.
    broken_units: Option<Vec<u16>>,
}

impl Text {
    /// The text, with U+FFFD for each lone surrogate.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Plain(text) => text,
            Self::Escaped(text) => &text.readable,
        }
    }

    fn broken_units(&self) -> Option<&[u16]> {
        match self {
            Self::Plain(_) => None,
            Self::Escaped(text) => text.broken_units.as_deref(),
        }
    }

    pub fn has_a_lone_surrogate(&self) -> bool {
        self.broken_units().is_some()
    }

    pub fn without_lone_surrogates(&self) -> Cow<'_, str> {
        match self.broken_units() {
            None => Cow::Borrowed(self.as_str()),
            Some(units) => char::decode_utf16(units.iter().copied())
                .flatten()
                .collect(),
        }
    }

    fn from_utf16(units: Vec<u16>) -> Self {
        match String::from_utf16(&units) {
            Ok(text) => text.as_str().into(),
            Err(_) => Self::Escaped(Arc::new(EscapedText {
                readable: String::from_utf16_lossy(&units),
                literal: write::escape_units(&units),
                broken_units: Some(units),
            })),
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        match write::escape(text) {
            None => Self::Plain(text.into()),
            Some(literal) => Self::Escaped(Arc::new(EscapedText {
                readable: text.to_owned(),
                literal,
                broken_units: None,
            })),
        }
    }
}

impl Borrow<str> for Text {
    fn borrow(&self) -> &str {
        self.as_str()
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl From<&str> for Json {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl From<f64> for Json {
    fn from(number: f64) -> Self {
        Self::Number(number, Spelling::default())
    }
}

impl From<Object> for Json {
    fn from(members: Object) -> Self {
        Self::Object(Arc::new(members))
    }
}

impl Json {
    pub fn object<'a>(members: impl IntoIterator<Item = (&'a str, Json)>) -> Self {
        members
            .into_iter()
            .map(|(key, value)| (key.into(), value))
            .collect::<Object>()
            .into()
    }

    pub fn get(&self, key: &str) -> Option<&Json> {
        let members = self.as_object()?;
        if members.len() > MEMBERS_TO_SCAN {
            return members.get(key);
        }
        let found = members.iter().find(|(name, _)| name.as_str() == key);
        found.map(|(_, value)| value)
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.get(key).is_some())
    }

    /// The member `key`, unless it is absent or null.
    pub fn given(&self, key: &str) -> Option<&Json> {
        self.get(key).filter(|value| **value != Json::Null)
    }

    /// The member `key`, if it is a string.
    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// The items of the member `key`; none unless it is an array.
    pub fn items(&self, key: &str) -> &[Json] {
        self.get(key).and_then(Json::as_array).unwrap_or_default()
    }

    /// The members of the member `key`; none unless it is an object.
    pub fn members(&self, key: &str) -> impl Iterator<Item = (&str, &Json)> + use<'_> {
        self.get(key).into_iter().flat_map(Json::entries)
    }

    /// The value's own members; none unless it is an object.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Json)> {
        let members = self.as_object().into_iter().flatten();
        members.map(|(key, value)| (key.as_str(), value))
    }

    pub fn take(&mut self, key: &str) -> Option<Json> {
        self.as_object_mut()?.shift_remove(key)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text.as_str()),
            _ => None,
        }
    }

    /// A string without its quotes, and any other value in its canonical form.
    pub fn unquoted(&self) -> String {
        self.as_str()
            .map_or_else(|| self.canonical(), str::to_owned)
    }

    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Number(number, _) if number.fract() == 0.0 => Some(*number as i64),
            _ => None,
        }
    }

    /// Whether it is a number that was written otherwise than JavaScript writes it.
    pub fn has_own_spelling(&self) -> bool {
        matches!(self, Self::Number(_, Spelling(Some(_))))
    }

    /// Makes each number within it what `JSON.parse` gives.
    pub fn forget_spellings(&mut self) {
        if let Self::Number(_, spelling) = self {
            *spelling = Spelling::default();
        } else if self.any(&Self::has_own_spelling) {
            self.children_mut()
                .into_iter()
                .for_each(Self::forget_spellings);
        }
    }

    pub fn as_array(&self) -> Option<&[Json]> {
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_object(&self) -> Option<&Object> {
        match self {
            Self::Object(members) => Some(members),
            _ => None,
        }
    }

    pub fn as_object_mut(&mut self) -> Option<&mut Object> {
        match self {
            Self::Object(members) => Some(Arc::make_mut(members)),
            _ => None,
        }
    }

    /// The items of an array, or the values of an object.
    pub fn children(&self) -> impl Iterator<Item = &Json> {
        let values = self.as_object().into_iter().flat_map(Object::values);
        self.as_array().unwrap_or_default().iter().chain(values)
    }

    pub fn children_mut(&mut self) -> Vec<&mut Json> {
        match self {
            Self::Array(items) => items.iter_mut().collect(),
            Self::Object(members) => Arc::make_mut(members).values_mut().collect(),
            _ => Vec::new(),
        }
    }

    /// As JSON Schema names it.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(..) => "number",
            Self::String(_) => "string",
            Self::Array(_) => "array",
            Self::Object(_) => "object",
        }
    }

    /// For a library that takes `serde_json`'s values. A lone surrogate becomes U+FFFD.
    pub fn to_value(&self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Number(number, _) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => {
                (*number as i64).into()
            }
            Self::Number(number, _) => (*number).into(),
            Self::String(text) => text.as_str().into(),
            Self::Array(items) => items.iter().map(Self::to_value).collect(),
            Self::Object(members) => members
                .iter()
                .map(|(key, value)| (key.as_str(), value.to_value()))
                .collect(),
        }
    }

    /// Levels of arrays and objects; 0 for a scalar.
    pub fn depth(&self) -> usize {
        match self {
            Self::Array(_) | Self::Object(_) => {
                1 + self.children().map(Json::depth).max().unwrap_or(0)
            }
            _ => 0,
        }
    }

    /// This value and all those within it.
    pub fn value_count(&self) -> usize {
        1 + self.children().map(Json::value_count).sum::<usize>()
    }

    /// Whether `test` holds for this value or any within it.
    pub fn any(&self, test: &impl Fn(&Json) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }
}
