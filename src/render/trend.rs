//! A server's figure over time.

use super::document::{Block, bar, list, table};
use super::report::causes;
use crate::base::words::{plural, quoted, signed, signed_percent, thousands};
use crate::formats::trend::{Point, Trend};

pub fn document(trend: &Trend) -> Vec<Block> {
    let figures: Vec<_> = trend
        .entries
        .iter()
        .filter_map(|point| point.total_tokens)
        .collect();
    let span = match figures[..] {
        [] => "nothing could be measured".to_owned(),
        [only] => plural(only, "token"),
        [first, .., last] => format!(
            "{} → {} ({})",
            thousands(first),
            plural(last, "token"),
            signed_percent(100.0 * (last - first) as f64 / first.max(1) as f64)
        ),
    };
    let largest = figures.iter().copied().max().unwrap_or(1);
    let mut blocks = vec![Block::Heading(
        format!("History of {}: {span}", quoted(&trend.name)),
        None,
    )];
    let header = ["Date", "At", ">Tokens", "", ">Change", "Main cause"];
    blocks.extend(table(
        header,
        trend.entries.iter().map(|point| row(point, largest)),
    ));
    let gap = |point: &Point| Some(format!("{}: {}", place(point), point.error.as_ref()?));
    blocks.extend(list(trend.entries.iter().filter_map(gap)));
    blocks
}

fn place(point: &Point) -> String {
    let commit = point
        .commit
        .iter()
        .map(|commit| commit.chars().take(7).collect());
    let parts: Vec<String> = point
        .reference
        .as_deref()
        .map(quoted)
        .into_iter()
        .chain(commit)
        .collect();
    parts.join(" ")
}

fn row(point: &Point, largest: i64) -> [String; 6] {
    let mut cause = match (&point.cause, point.delta) {
        (Some(cause), Some(delta)) if cause.delta == delta => causes::describe(cause),
        (Some(cause), _) => format!("{} ({})", causes::describe(cause), signed(cause.delta)),
        (None, _) if point.error.is_some() => "Not measured".to_owned(),
        (None, _) => String::new(),
    };
    if point.failed {
        cause = format!("{cause} (failed the gate)").trim_start().to_owned();
    }
    [
        point.date.chars().take(10).collect(),
        place(point),
        point.total_tokens.map_or("unknown".to_owned(), thousands),
        point
            .total_tokens
            .map(|tokens| bar(tokens as f64 / largest as f64))
            .unwrap_or_default(),
        point.delta.map(signed).unwrap_or_default(),
        cause,
    ]
}
