//! A server's figure over time.

use mcp_cost_core::render::document::{Block, bar, list, table};
use mcp_cost_core::report::causes;
use mcp_cost_core::text::phrases::{day, plural, quoted, signed, signed_percent, thousands};

use super::json::{Point, Trend};

pub fn document(trend: &Trend) -> Vec<Block> {
    let points = || trend.entries.iter();
    let figures: Vec<_> = points().filter_map(|point| point.total_tokens).collect();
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
    let heading = format!("History of {}: {span}", quoted(&trend.name));
    let mut blocks = vec![Block::Heading(heading, None)];
    let header = ["Date", "At", ">Tokens", "", ">Change", "Main cause"];
    blocks.extend(table(header, points().map(|point| row(point, largest))));
    let gap = |point: &Point| Some(format!("{}: {}", place(point), point.error.as_ref()?));
    blocks.extend(list(points().filter_map(gap)));
    blocks
}

fn place(point: &Point) -> String {
    let mut parts = Vec::from_iter(point.reference.as_deref().map(quoted));
    parts.extend(point.commit.iter().map(|commit| format!("{commit:.7}")));
    parts.join(" ")
}

fn row(point: &Point, largest: i64) -> [String; 6] {
    let mut cause = match (&point.cause, point.delta) {
        (Some(cause), Some(delta)) if cause.delta == delta => causes::in_brief(cause),
        (Some(cause), _) => format!("{} ({})", causes::in_brief(cause), signed(cause.delta)),
        (None, _) if point.error.is_some() => "Not measured".to_owned(),
        (None, _) => String::new(),
    };
    if point.failed {
        cause = format!("{cause} (failed the gate)").trim_start().to_owned();
    }
    let share = point
        .total_tokens
        .map(|tokens| tokens as f64 / largest as f64);
    [
        day(&point.date),
        place(point),
        point.total_tokens.map_or("unknown".to_owned(), thousands),
        share.map(bar).unwrap_or_default(),
        point.delta.map(signed).unwrap_or_default(),
        cause,
    ]
}
