//! The changes that break callers, those that may, and those that a reviewer must see.

use crate::base::words::{plural, quoted, series};
use crate::formats::changes::Breaking;
use crate::render::document::{Block, led};
use crate::render::locations;

pub fn blocks(
    breaking: &[Breaking],
    may_break: &[Breaking],
    cautions: &[String],
    rows: usize,
) -> Vec<Block> {
    let doubts = format!(
        "{} that may break callers, though no failing call was found",
        plural(may_break.len(), "change")
    );
    let mut blocks = section(
        plural(breaking.len(), "breaking change"),
        by_tool(breaking),
        rows,
    );
    blocks.extend(section(doubts, by_tool(may_break), rows));
    blocks.extend(section(
        format!("{} to look at", plural(cautions.len(), "other change")),
        cautions.to_vec(),
        rows,
    ));
    blocks
}

/// A change with an example has a line of its own. A tool's other changes share one.
fn by_tool(changes: &[Breaking]) -> Vec<String> {
    let mut items = Vec::new();
    for changes in changes.chunk_by(|one, other| one.tool == other.tool) {
        let tool = quoted(&changes[0].tool);
        let mut others = Vec::new();
        for change in changes {
            match &change.example {
                Some(example) => items.push(format!(
                    "{tool}{}: {}. This call now fails: {}",
                    locations::at(change.source.as_ref()),
                    change.message,
                    quoted(&example.to_string())
                )),
                None => others.push(change.message.clone()),
            }
        }
        if !others.is_empty() {
            items.push(format!("{tool}: {}", series(others, 6)));
        }
    }
    items
}

/// Many items are folded under their title.
fn section(title: String, items: Vec<String>, rows: usize) -> Vec<Block> {
    match items.len() {
        0 => Vec::new(),
        count if count <= rows => vec![led(&format!("{title}:"), ""), Block::List(items)],
        _ => vec![Block::Folded(title, vec![Block::List(items)])],
    }
}
