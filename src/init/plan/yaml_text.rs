//! Where things stand in the text of a YAML file, so that an edit leaves all else as it is.

use std::ops::Range;

use serde_json::Value;
use yamlpath::{Document, Route};

pub struct YamlText {
    document: Document,
    pub value: Value,
}

impl YamlText {
    pub fn new(text: &str) -> Option<Self> {
        let value = crate::settings::yaml::read(text, std::marker::PhantomData).ok()?;
        Some(Self {
            document: Document::new(text).ok()?,
            value,
        })
    }

    pub fn span_of_value(&self, route: &Route) -> Option<Range<usize>> {
        let (start, end) = self.document.query_exact(route).ok()??.location.byte_span;
        Some(start..end)
    }

    /// From the start of a key to the end of its value.
    pub fn span_of_pair(&self, route: &Route) -> Option<Range<usize>> {
        let start = self.start_of_key(route)?;
        let (_, end) = self.document.query_pretty(route).ok()?.location.byte_span;
        Some(start..start + self.document.source()[start..end].trim_end().len())
    }

    pub fn text_of_pair(&self, route: &Route) -> Option<&str> {
        self.document.source().get(self.span_of_pair(route)?)
    }

    /// Where the key starts.
    pub fn start_of_key(&self, route: &Route) -> Option<usize> {
        Some(
            self.document
                .query_key_only(route)
                .ok()?
                .location
                .byte_span
                .0,
        )
    }

    /// The same, with the key's column.
    pub fn place_of_key(&self, route: &Route) -> Option<(usize, usize)> {
        let start = self.start_of_key(route)?;
        Some((
            start,
            self.document.source()[..start].rsplit('\n').next()?.len(),
        ))
    }

    /// Where the line of a top-level key starts, or the first of the comments and empty lines
    /// above it.
    pub fn start_of_entry(&self, route: &Route) -> Option<usize> {
        Some(self.start_of_block(self.start_of_key(route)?, 0))
    }

    /// The same for an item of a list, with the spaces before its dash. `None` for an item that
    /// does not open a line with a dash.
    pub fn start_of_item(&self, route: &Route) -> Option<(usize, &str)> {
        let item = self.document.query_pretty(route).ok()?;
        let text = self.document.source();
        let dash = text[..=item.location.byte_span.0].rfind('-')?;
        let indentation = text[..dash].rsplit('\n').next()?;
        let start = self.start_of_block(dash, indentation.len());
        indentation
            .trim()
            .is_empty()
            .then_some((start, indentation))
    }

    fn start_of_block(&self, offset: usize, column: usize) -> usize {
        let above = &self.document.source()[..offset];
        let mut start = above.rfind('\n').map_or(0, |end| end + 1);
        for line in above[..start].split_inclusive('\n').rev() {
            let is_a_comment = line.starts_with(&format!("{:column$}#", ""));
            if !is_a_comment && !line.trim().is_empty() {
                break;
            }
            start -= line.len();
        }
        start
    }

    /// New lines, with the line ends that the file has.
    pub fn with_its_line_ends(&self, lines: &str) -> String {
        if self.document.source().contains("\r\n") {
            lines.replace('\n', "\r\n")
        } else {
            lines.to_owned()
        }
    }
}

/// A text as one line of YAML.
pub fn scalar(text: &str) -> String {
    let plain = serde_yaml::to_string(text).unwrap_or_default();
    if plain.trim_end().contains('\n') {
        serde_json::json!(text).to_string()
    } else {
        plain.trim_end().to_owned()
    }
}
