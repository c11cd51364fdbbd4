//! The changes that break callers, those that may, and those that a reviewer must see.

use super::locations;
use crate::formats::changes::Breaking;
use crate::render::document::{Block, led, omission, paragraph};
use crate::text::phrases::{plural, quoted, series};

/// With `is_unchecked`, a gate has let the breaking changes pass because it was not asked to fail on them.
pub fn blocks(
    breaking: &[Breaking],
    may_break: &[Breaking],
    cautions: &[String],
    is_unchecked: bool,
    rows: usize,
) -> Vec<Block> {
    let doubts = format!(
        "{} that may break callers, though no failing call was found",
        plural(may_break.len(), "change")
    );
    let mut blocks = section(
        plural(breaking.len(), "breaking change"),
        if is_unchecked {
            "(allowed, since `fail-on-breaking` is off)"
        } else {
            ""
        },
        by_tool(breaking),
        rows,
    );
    blocks.extend(section(doubts, "", by_tool(may_break), rows));
    blocks.extend(section(
        format!("{} to look at", plural(cautions.len(), "change")),
        "",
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
                    "{tool}{}: {}. The schema now refuses this call: {}",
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

/// Of many items only the first few stay in view.
fn section(title: String, remark: &str, items: Vec<String>, rows: usize) -> Vec<Block> {
    if items.is_empty() {
        return Vec::new();
    }
    let shown = if items.len() <= rows {
        rows
    } else {
        rows.div_ceil(3)
    };
    let ending = if remark.is_empty() { ":" } else { "" };
    let mut blocks = vec![
        led(&format!("{title}{ending}"), remark),
        Block::List(items.iter().take(shown).cloned().collect()),
    ];
    if let Some(rest) = omission(items.len(), shown) {
        blocks.push(paragraph(rest));
        blocks.push(Block::Folded(
            format!("The rest of the {title}"),
            vec![Block::List(items[shown..].to_vec())],
        ));
    }
    blocks
}
