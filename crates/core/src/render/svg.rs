//! Pictures that need no other service: the badge for private repositories, and the trend.

use super::escape;
use crate::formats::badge::Badge;
use crate::gate::history::Entry;
use crate::text::phrases;
use crate::text::phrases::{plural, thousands};

const FONT: &str = "Verdana,DejaVu Sans,sans-serif";
pub const MOST_POINTS: usize = 100;

pub fn badge(badge: &Badge) -> String {
    let colour = match badge.color {
        "brightgreen" => "#4c1",
        "green" => "#97ca00",
        "yellow" => "#dfb317",
        "orange" => "#fe7d37",
        "red" => "#e05d44",
        _ => "#9f9f9f",
    };
    // The text is fitted to this width, so a rough one will do.
    let glyph_width = |glyph: char| match glyph {
        _ if " ,.:iljtfr".contains(glyph) => 4,
        _ if glyph.is_ascii() => 7,
        _ => 11,
    };
    let width = |text: &str| text.chars().map(glyph_width).sum::<usize>();
    let label_width = width(&badge.label);
    let message_width = width(&badge.message);
    let left = label_width + 12;
    let right = message_width + 12;
    let label = escape::html(&badge.label);
    let message = escape::html(&badge.message);
    let total = left + right;
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{total}" height="20" role="img" aria-label="{label}: {message}">
<clipPath id="round"><rect width="{total}" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)"><rect width="{left}" height="20" fill="#555"/><rect x="{left}" width="{right}" height="20" fill="{colour}"/></g>
<g fill="#fff" font-family="{FONT}" font-size="11"><text x="6" y="14" textLength="{label_width}">{label}</text><text x="{}" y="14" textLength="{message_width}">{message}</text></g>
</svg>
"##,
        left + 6
    )
}

pub struct Point<'a> {
    pub date: &'a str,
    pub total_tokens: i64,
    pub published: bool,
}

pub fn trend(entries: &[&Entry]) -> String {
    let points = entries.iter().map(|entry| Point {
        date: &entry.date,
        total_tokens: entry.total_tokens,
        published: entry.published,
    });
    chart(&points.collect::<Vec<_>>())
}

/// A line through the published entries, and a red ring for each that was not. Its colours suit
/// light and dark pages alike.
pub fn chart(entries: &[Point]) -> String {
    const LEFT: f64 = 90.0;
    const RIGHT: f64 = 620.0;
    const TOP: f64 = 16.0;
    const BOTTOM: f64 = 170.0;
    let entries = &entries[entries.len().saturating_sub(MOST_POINTS)..];
    let totals = entries.iter().map(|entry| entry.total_tokens);
    let most = totals.fold(10, i64::max) as f64;
    let step = 10f64.powf(most.log10().floor());
    let ceiling = (most / step).ceil() * step;
    let y = |tokens: f64| BOTTOM - (BOTTOM - TOP) * tokens / ceiling;
    let x = |index: usize| {
        if entries.len() < 2 {
            (LEFT + RIGHT) / 2.0
        } else {
            LEFT + 10.0 + (RIGHT - LEFT - 20.0) * index as f64 / (entries.len() - 1) as f64
        }
    };
    let day = |entry: &Point| escape::html(&phrases::day(entry.date));

    let mut parts = Vec::new();
    for tokens in [0.0, ceiling / 2.0, ceiling] {
        parts.push(format!(
            r##"<path d="M{LEFT} {:.1}H{RIGHT}" stroke="#8b949e" stroke-opacity=".35"/>"##,
            y(tokens)
        ));
        parts.push(format!(
            r#"<text x="{}" y="{:.1}" text-anchor="end">{}</text>"#,
            LEFT - 8.0,
            y(tokens) + 4.0,
            thousands(tokens as i64)
        ));
    }
    let points = entries
        .iter()
        .enumerate()
        .map(|(index, entry)| (x(index), y(entry.total_tokens as f64), entry));
    let line: Vec<_> = points
        .clone()
        .filter(|(.., entry)| entry.published)
        .map(|(x, y, _)| format!("{x:.1},{y:.1}"))
        .collect();
    parts.push(format!(
        r##"<polyline points="{}" fill="none" stroke="#2f81f7" stroke-width="2"/>"##,
        line.join(" ")
    ));
    for (x, y, entry) in points {
        let paint = if entry.published {
            r##"fill="#2f81f7""##
        } else {
            r##"fill="none" stroke="#e5534b" stroke-width="2""##
        };
        parts.push(format!(
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.5" {paint}><title>{}: {}</title></circle>"#,
            day(entry),
            plural(entry.total_tokens, "token")
        ));
    }
    match entries {
        [] => {}
        [only] => {
            parts.push(format!(r#"<text x="{}" y="192" text-anchor="middle">{}</text>"#, x(0), day(only)))
        }
        [first, .., last] => parts.push(format!(
            r#"<text x="{LEFT}" y="192">{}</text><text x="{RIGHT}" y="192" text-anchor="end">{}</text>"#,
            day(first),
            day(last)
        )),
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 640 200\" width=\"640\" role=\"img\" aria-label=\"Tokens over time\" font-family=\"{FONT}\" font-size=\"12\" fill=\"#7d8590\">\n{}\n</svg>\n",
        parts.join("\n")
    )
}
