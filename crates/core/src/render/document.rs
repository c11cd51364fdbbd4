//! The shape that text and Markdown share, so that each report is worded once.
//!
//! In any text here, what stands between backticks is shown as code. All else is escaped.

use std::collections::HashMap;

use crate::formats::changes::WordRun;

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    Passed,
    /// It passed, but needs a look.
    Warning,
    Failed,
}

impl Tone {
    /// With the space after it.
    pub fn icon(tone: Option<Self>) -> &'static str {
        match tone {
            Some(Self::Passed) => "✅ ",
            Some(Self::Warning) => "⚠️ ",
            Some(Self::Failed) => "❌ ",
            None => "",
        }
    }
}

pub enum Block {
    Heading(String, Option<Tone>),
    Subheading(String, Option<Tone>),
    Paragraph(Vec<Span>),
    List(Vec<String>),
    /// A list whose items may have words in bold.
    Points(Vec<Vec<Span>>),
    Table(Table),
    /// Lines that are shown as they are.
    Code(String),
    /// Lines to copy into a file, so nothing stands before them.
    Snippet(String),
    /// A server's stderr. Markdown leaves it out, because Markdown gets posted, and GitHub masks
    /// secrets only in a job's log.
    ServerLog(String),
    /// Word diffs, each under its title.
    Edits(Vec<(String, Vec<WordRun>)>),
    /// Details, which are the first to go when space is short.
    Folded(String, Vec<Block>),
    /// Shows nothing. In Markdown, code that reads as one of these keys links to its address.
    LinkTargets(LinkTargets),
}

pub type LinkTargets = HashMap<String, LinkTarget>;

pub struct LinkTarget {
    /// What is shown in place of the key.
    pub text: String,
    pub address: String,
}

#[derive(Clone, PartialEq)]
pub enum Span {
    Plain(String),
    Strong(String),
    PullRequest(u64),
    /// The address must be our own, and never from a server or a saved report.
    Link {
        text: &'static str,
        address: String,
    },
}

pub struct Table {
    /// A title that opens with `>` is of a column that is set to the right.
    header: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn columns(&self) -> impl Iterator<Item = (&'static str, bool)> {
        self.header
            .iter()
            .map(|title| (title.trim_start_matches('>'), title.starts_with('>')))
    }
}

pub fn paragraph(text: impl Into<String>) -> Block {
    Block::Paragraph(vec![Span::Plain(text.into())])
}

/// A paragraph that opens with a few words in bold.
pub fn led(lead: &str, text: impl std::fmt::Display) -> Block {
    Block::Paragraph(vec![
        Span::Strong(lead.to_owned()),
        Span::Plain(format!(" {text}")),
    ])
}

/// `None` if there are no rows.
pub fn table<const N: usize>(
    header: [&'static str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Option<Block> {
    let rows: Vec<_> = rows.into_iter().map(Vec::from).collect();
    (!rows.is_empty()).then(|| {
        Block::Table(Table {
            header: header.to_vec(),
            rows,
        })
    })
}

/// `None` if there are no items.
pub fn list(items: impl IntoIterator<Item = String>) -> Option<Block> {
    let items = Vec::from_iter(items);
    if items.is_empty() {
        None
    } else {
        Some(Block::List(items))
    }
}

/// A share from 0 to 1, as a bar.
pub fn bar(share: f64) -> String {
    const WIDTH: f64 = 16.0;
    let eighths = ((share.clamp(0.0, 1.0) * WIDTH * 8.0).round() as usize).max(1);
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// Says how many rows were cut, if any were.
pub fn omission(rows: usize, shown: usize) -> Option<String> {
    (rows > shown).then(|| {
        format!(
            "… and {} more.",
            crate::text::phrases::thousands((rows - shown) as i64)
        )
    })
}
