//! The words of a text, the same whether it is read from a server or from a string in source code.

use std::ops::Range;

/// Quotes, line breaks, escapes and the operators that join strings all stand between words.
pub struct SourceWords<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> SourceWords<'a> {
    pub fn new(text: &'a str, position: usize) -> Self {
        Self { text, position }
    }

    /// The length of the letter or digit at this position, or 0.
    fn letter_at(&self, position: usize) -> usize {
        match self.text.as_bytes().get(position) {
            Some(byte) if byte.is_ascii() => usize::from(byte.is_ascii_alphanumeric()),
            _ => {
                let character = self
                    .text
                    .get(position..)
                    .and_then(|rest| rest.chars().next());
                character
                    .filter(|character| character.is_alphanumeric())
                    .map_or(0, char::len_utf8)
            }
        }
    }

    /// The length of what stands between words here. It takes in the `n` of `\n`, and the `f` of
    /// Python's `f"`.
    fn gap_at(&self, position: usize) -> usize {
        match self.text.as_bytes()[position..] {
            [b'\\', b'n' | b't' | b'r', ..] => 2,
            [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => 6,
            [b' ' | b'(' | b'=', b'f' | b'r', b'"' | b'\'', ..] => 2,
            _ if self.letter_at(position) > 0 => 0,
            _ => 1,
        }
    }
}

impl Iterator for SourceWords<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        loop {
            if self.position >= self.text.len() {
                return None;
            }
            match self.gap_at(self.position) {
                0 => break,
                length => self.position += length,
            }
        }
        let start = self.position;
        while let length @ 1.. = self.letter_at(self.position) {
            self.position += length;
        }
        Some(start..self.position)
    }
}
