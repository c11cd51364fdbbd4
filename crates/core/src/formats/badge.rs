//! The shields endpoint and the README snippet that shows it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use crate::text::phrases::plural;

pub const DEFAULT_LABEL: &str = "context cost";
/// What a part of a URL cannot hold as it is.
pub const URL_PART: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// Shields refuses any other key.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Badge {
    schema_version: u8,
    pub label: String,
    pub message: String,
    pub color: &'static str,
    cache_seconds: u32,
}

impl Badge {
    /// `tokens` is `None` for a server that could not be measured.
    pub fn new(label: &str, tokens: Option<i64>) -> Self {
        Self {
            schema_version: 1,
            label: label.to_owned(),
            message: tokens.map_or("unknown".to_owned(), |tokens| plural(tokens, "token")),
            color: match tokens {
                None => "lightgrey",
                Some(..1_000) => "brightgreen",
                Some(..5_000) => "green",
                Some(..15_000) => "yellow",
                Some(..30_000) => "orange",
                Some(_) => "red",
            },
            cache_seconds: 3600,
        }
    }

    /// Compact JSON and a newline.
    pub fn json(&self) -> String {
        format!("{}\n", serde_json::json!(self))
    }
}

pub fn shields_url(endpoint: &str) -> String {
    format!(
        "https://img.shields.io/endpoint?url={}",
        utf8_percent_encode(endpoint, URL_PART)
    )
}

/// The image inside a Markdown link, because shields' own `link` does nothing on GitHub.
pub fn snippet(image: &str, page: &str) -> String {
    format!("[![{DEFAULT_LABEL}]({image})]({page})")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_and_bands() {
        assert_eq!(
            Badge::new(DEFAULT_LABEL, Some(2823)).json(),
            "{\"schemaVersion\":1,\"label\":\"context cost\",\"message\":\"2,823 tokens\",\"color\":\"green\",\"cacheSeconds\":3600}\n"
        );
        let colors = [999, 1000, 4999, 5000, 14_999, 15_000, 29_999, 30_000]
            .map(|n| Badge::new("", Some(n)).color);
        assert_eq!(
            colors,
            [
                "brightgreen",
                "green",
                "green",
                "yellow",
                "yellow",
                "orange",
                "orange",
                "red"
            ]
        );
    }
}
