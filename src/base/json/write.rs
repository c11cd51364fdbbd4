//! `JSON.stringify`, and the sorted form that hashes use.

use std::fmt::Write;

use super::{Json, Spelling, Text};

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Canonical,
    /// Canonical, but for the spelling of numbers.
    AsWritten,
    /// Keys by UTF-16 code unit, and lone surrogates as U+FFFD.
    Sorted,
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

    /// Indented, for a value that stands `level` levels into a document.
    pub fn indented(&self, level: usize) -> String {
        self.written(Style::Indented(level))
    }

    fn written(&self, style: Style) -> String {
        let mut out = String::new();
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
            let mut members: Vec<_> = members.iter().collect();
            if style == Style::Sorted {
                members
                    .sort_by(|a, b| a.0.as_str().encode_utf16().cmp(b.0.as_str().encode_utf16()));
            }
            enclose(['{', '}'], members, style, out, |(key, value), out| {
                write_text(key, style, out);
                let is_indented = matches!(style, Style::Indented(_));
                out.push_str(if is_indented { ": " } else { ":" });
                write(value, style.deeper(), out);
            });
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
            out.push(',');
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
        Text::Broken(broken) if style != Style::Sorted => {
            for unit in char::decode_utf16(broken.units.iter().copied()) {
                match unit {
                    Ok(character) => write_character(character, out),
                    Err(lone) => write_unit(lone.unpaired_surrogate(), out),
                }
            }
        }
        _ if !needs_an_escape(text.as_str()) => out.push_str(text.as_str()),
        _ => text
            .as_str()
            .chars()
            .for_each(|character| write_character(character, out)),
    }
    out.push('"');
}

/// It does not stop at the first hit, which lets the compiler look at many bytes at once.
fn needs_an_escape(text: &str) -> bool {
    text.bytes().fold(false, |found, byte| {
        found | (byte < b' ') | (byte == b'"') | (byte == b'\\')
    })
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
