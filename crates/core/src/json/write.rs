//! `JSON.stringify`, and the sorted form that hashes use.

use std::fmt::Write;

use itertools::Itertools;

use super::{Json, Spelling, Text};

/// Starting with this much room saves growing the text several times for a small schema.
const USUAL_BYTES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Canonical,
    /// Canonical, but for the spelling of numbers.
    AsWritten,
    /// Keys by UTF-16 code unit, and lone surrogates as U+FFFD.
    Sorted,
    /// Sorted, with a space after each comma and colon.
    SortedAndSpaced,
    /// As written, two spaces to a level, starting at this level.
    Indented(usize),
}

impl Style {
    fn deeper(self) -> Self {
        match self {
            Self::Indented(level) => Self::Indented(level + 1),
            _ => self,
        }
    }

    fn is_sorted(self) -> bool {
        matches!(self, Self::Sorted | Self::SortedAndSpaced)
    }

    fn break_line(self, out: &mut String) {
        if let Self::Indented(level) = self {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", level));
        }
    }
}

impl Json {
    pub fn canonical(&self) -> String {
        self.written(Style::Canonical)
    }

    /// The canonical form, but with each number in its own spelling.
    pub fn as_written(&self) -> String {
        self.written(Style::AsWritten)
    }

    /// The same text for the same content, whatever the order of its keys.
    pub fn sorted(&self) -> String {
        self.written(Style::Sorted)
    }

    pub fn sorted_and_spaced(&self) -> String {
        self.written(Style::SortedAndSpaced)
    }

    /// Indented, for a value that stands `level` levels into a document.
    pub fn indented(&self, level: usize) -> String {
        self.written(Style::Indented(level))
    }

    fn written(&self, style: Style) -> String {
        let mut out = String::with_capacity(USUAL_BYTES);
        write(self, style, &mut out);
        out
    }
}

/// The canonical form of an array of these items.
pub fn canonical_array(items: impl IntoIterator<Item = impl std::borrow::Borrow<Json>>) -> String {
    let mut out = String::new();
    let style = Style::Canonical;
    enclose(['[', ']'], items, style, &mut out, |item, out| {
        write(item.borrow(), style, out)
    });
    out
}

fn write(value: &Json, style: Style, out: &mut String) {
    match value {
        Json::Null => out.push_str("null"),
        Json::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Json::Number(_, Spelling(Some(written)))
            if matches!(style, Style::AsWritten | Style::Indented(_)) =>
        {
            out.push_str(&written.to_string())
        }
        Json::Number(number, _) => out.push_str(ryu_js::Buffer::new().format(*number)),
        Json::String(text) => write_text(text, style, out),
        Json::Array(items) => enclose(['[', ']'], items, style, out, |item, out| {
            write(item, style.deeper(), out)
        }),
        Json::Object(members) => {
            let write_member = |(key, value), out: &mut String| {
                write_text(key, style, out);
                let is_spaced = matches!(style, Style::Indented(_) | Style::SortedAndSpaced);
                out.push_str(if is_spaced { ": " } else { ":" });
                write(value, style.deeper(), out);
            };
            if style.is_sorted() {
                let sorted = members
                    .iter()
                    .sorted_by(|a, b| a.0.as_str().encode_utf16().cmp(b.0.as_str().encode_utf16()));
                enclose(['{', '}'], sorted, style, out, write_member);
            } else {
                enclose(['{', '}'], members.iter(), style, out, write_member);
            }
        }
    }
}

fn enclose<T>(
    [open, close]: [char; 2],
    items: impl IntoIterator<Item = T>,
    style: Style,
    out: &mut String,
    write_item: impl Fn(T, &mut String),
) {
    out.push(open);
    let mut empty = true;
    for item in items {
        if !std::mem::take(&mut empty) {
            out.push_str(if style == Style::SortedAndSpaced {
                ", "
            } else {
                ","
            });
        }
        style.deeper().break_line(out);
        write_item(item, out);
    }
    if !empty {
        style.break_line(out);
    }
    out.push(close);
}

fn write_text(text: &Text, style: Style, out: &mut String) {
    out.push('"');
    match text {
        Text::Plain(text) => out.push_str(text),
        _ if style.is_sorted() && text.has_a_lone_surrogate() => {
            out.push_str(escape(text.as_str()).as_deref().unwrap_or(text.as_str()));
        }
        Text::Escaped(text) => out.push_str(&text.literal),
    }
    out.push('"');
}

/// `None` if it needs no escape.
pub(super) fn escape(mut text: &str) -> Option<String> {
    let mut out = String::new();
    while let Some(index) = first_escape(text.as_bytes()) {
        out.push_str(&text[..index]);
        write_character(text.as_bytes()[index].into(), &mut out);
        text = &text[index + 1..];
    }
    (!out.is_empty()).then(|| out + text)
}

pub(super) fn escape_units(units: &[u16]) -> String {
    let mut out = String::new();
    for unit in char::decode_utf16(units.iter().copied()) {
        match unit {
            Ok(character) => write_character(character, &mut out),
            Err(lone) => write_unit(lone.unpaired_surrogate(), &mut out),
        }
    }
    out
}

fn first_escape(bytes: &[u8]) -> Option<usize> {
    const BLOCK: usize = 16;
    let is_escaped = |byte: &u8| (*byte < b' ') | (*byte == b'"') | (*byte == b'\\');
    // A fold does not stop at the first hit, which lets the compiler look at a whole block at once.
    let is_plain = |block: &&[u8; BLOCK]| {
        !block
            .iter()
            .fold(false, |found, byte| found | is_escaped(byte))
    };
    let skipped = BLOCK * bytes.as_chunks().0.iter().take_while(is_plain).count();
    Some(skipped + bytes[skipped..].iter().position(is_escaped)?)
}

fn write_character(character: char, out: &mut String) {
    match character {
        '"' => out.push_str("\\\""),
        '\\' => out.push_str("\\\\"),
        '\u{8}' => out.push_str("\\b"),
        '\t' => out.push_str("\\t"),
        '\n' => out.push_str("\\n"),
        '\u{c}' => out.push_str("\\f"),
        '\r' => out.push_str("\\r"),
        ..' ' => write_unit(character as u16, out),
        _ => out.push(character),
    }
}

fn write_unit(unit: u16, out: &mut String) {
    let _ = write!(out, "\\u{unit:04x}");
}
