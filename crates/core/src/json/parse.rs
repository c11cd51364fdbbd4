//! `JSON.parse`. `serde_json` judges the syntax; this builds the value from text known to be valid.

use serde::de::IgnoredAny;

use super::{Json, Object, Spelling, Text};
use crate::size_limits;
use crate::size_limits::Exceeded;

/// A list sits this many levels down at most: in a batch, a response and its result.
const ENVELOPE_LEVELS: usize = 3;

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("is not valid JSON: {0}")]
    Syntax(#[from] serde_json::Error),
    #[error(transparent)]
    Exceeded(#[from] Exceeded),
}

impl Json {
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        if let Err(error) = serde_json::from_str::<IgnoredAny>(text) {
            let start = text.trim_start();
            let opened = start.len() - start.trim_start_matches('[').len();
            return Err(if opened > size_limits::NESTING {
                Exceeded::Nesting.into()
            } else {
                error.into()
            });
        }
        Ok(Builder {
            rest: text,
            values: 0,
        }
        .value(0)?)
    }
}

struct Builder<'a> {
    rest: &'a str,
    values: usize,
}

impl<'a> Builder<'a> {
    /// The first byte of the next token. Separators carry no meaning in valid text.
    fn peek(&mut self) -> u8 {
        let separators = [' ', '\t', '\r', '\n', ',', ':'];
        self.rest = self.rest.trim_start_matches(separators);
        self.rest.bytes().next().unwrap_or(b']')
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(bytes);
        self.rest = rest;
        token
    }

    fn value(&mut self, depth: usize) -> Result<Json, Exceeded> {
        self.values += 1;
        if self.values > size_limits::JSON_VALUES {
            return Err(Exceeded::Values);
        }
        match self.peek() {
            b'[' | b'{' if depth >= size_limits::NESTING + ENVELOPE_LEVELS => {
                Err(Exceeded::Nesting)
            }
            b'[' => self.array(depth + 1),
            b'{' => self.object(depth + 1),
            b'"' => Ok(Json::String(self.string())),
            _ => Ok(self.scalar()),
        }
    }

    fn array(&mut self, depth: usize) -> Result<Json, Exceeded> {
        let mut items = Vec::new();
        self.advance(1);
        while self.peek() != b']' {
            items.push(self.value(depth)?);
        }
        self.advance(1);
        Ok(Json::Array(items))
    }

    fn object(&mut self, depth: usize) -> Result<Json, Exceeded> {
        let mut members = Object::default();
        self.advance(1);
        while self.peek() != b'}' {
            let key = self.string();
            members.insert(key, self.value(depth)?);
        }
        self.advance(1);
        if members.keys().any(|key| array_index(key).is_some()) {
            members.sort_by_cached_key(|key, _| array_index(key).unwrap_or(u32::MAX));
        }
        Ok(members.into())
    }

    fn scalar(&mut self) -> Json {
        let end = self.rest.find([',', ']', '}', ' ', '\t', '\r', '\n']);
        match self.advance(end.unwrap_or(self.rest.len())) {
            "true" => Json::Bool(true),
            "false" => Json::Bool(false),
            // JavaScript writes an infinite number as null.
            token => match token.parse::<f64>() {
                Ok(number) if number.is_finite() => Json::Number(number, spelling(token, number)),
                _ => Json::Null,
            },
        }
    }

    fn string(&mut self) -> Text {
        let bytes = self.rest.as_bytes();
        let mut end = 1;
        let mut escaped = false;
        while bytes[end] != b'"' {
            escaped |= bytes[end] == b'\\';
            end += if bytes[end] == b'\\' { 2 } else { 1 };
        }
        let literal = self.advance(end + 1);
        if !escaped {
            return Text::Plain(literal[1..end].into());
        }
        match serde_json::from_str::<String>(literal) {
            Ok(text) => text.as_str().into(),
            Err(_) => Text::from_utf16(code_units(&literal[1..end])),
        }
    }
}

fn spelling(token: &str, number: f64) -> Spelling {
    let mut buffer = ryu_js::Buffer::new();
    let in_javascript = buffer.format(number);
    if token == in_javascript {
        return Spelling::default();
    }
    let in_rust = token.parse::<serde_json::Number>().ok();
    Spelling(
        in_rust
            .filter(|number| number.to_string() != in_javascript)
            .map(Box::new),
    )
}

/// The UTF-16 of a string's inside that `serde_json` refuses for its lone surrogate.
fn code_units(mut rest: &str) -> Vec<u16> {
    let mut units = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (unit, length) = match escape.as_bytes()[0] {
            b'u' => (u16::from_str_radix(&escape[1..5], 16).unwrap_or(0xFFFD), 5),
            b'b' => (0x08, 1),
            b't' => (0x09, 1),
            b'n' => (0x0A, 1),
            b'f' => (0x0C, 1),
            b'r' => (0x0D, 1),
            literal => (literal.into(), 1),
        };
        units.push(unit);
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    units
}

/// JavaScript lists these keys first, in ascending order.
fn array_index(key: &Text) -> Option<u32> {
    let key = key.as_str();
    let index: u32 = key.parse().ok()?;
    (index != u32::MAX && index.to_string() == key).then_some(index)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> String {
        Json::parse(text).unwrap().canonical()
    }

    #[test]
    fn follows_javascript() {
        assert_eq!(
            canonical(r#" {"b":1.0,"10":1e999,"9":-0,"b":1E21,"+1":[]} "#),
            r#"{"9":0,"10":null,"b":1e+21,"+1":[]}"#
        );
        assert_eq!(
            canonical(r#"{"\uD83D":"a\n\udc00\/🚀","\uD83E":2}"#),
            r#"{"\ud83d":"a\n\udc00/🚀","\ud83e":2}"#
        );
    }

    #[test]
    fn a_number_keeps_its_spelling_beside_the_canonical_form() {
        let mut value = Json::parse("[1.0, 1.50, 1e2, 18446744073709551615, 7]").unwrap();
        assert_eq!(value.as_written(), "[1.0,1.5,100.0,18446744073709551615,7]");
        assert_eq!(value, Json::parse(&value.canonical()).unwrap());
        value.forget_spellings();
        assert_eq!(value.as_written(), "[1,1.5,100,18446744073709552000,7]");
    }

    #[test]
    fn refuses_what_is_too_deep_or_too_many() {
        let refusal = |text: &str| Json::parse(text).unwrap_err().to_string();
        assert!(refusal(&("[".repeat(100_000) + &"]".repeat(100_000))).contains("120 levels"));
        assert!(refusal(&"[".repeat(100_000)).contains("120 levels"));
        assert!(
            refusal(&format!("[{}0]", "0,".repeat(size_limits::JSON_VALUES))).contains("2,000,000")
        );
        assert!(refusal("[1,]").contains("not valid JSON"));
    }
}
