//! A server's totals over time, from our history and from that of mcp-context-cost.

use std::collections::HashSet;

use mcp_cost_core::gate::history::History;
use mcp_cost_core::list::resolved::Package;
use mcp_cost_core::render::svg;
use mcp_cost_core::render::svg::{MOST_POINTS, Point};
use mcp_cost_core::text::phrases::{day, signed};
use serde::Serialize;

use crate::board::site::result_tables::DailyTotals;

#[derive(Serialize)]
pub struct Trend {
    chart: String,
    /// The same points as the chart, the newest first.
    rows: Vec<TrendRow>,
    /// How many points are too old to be shown.
    left_out: usize,
    has_failed_runs: bool,
    /// Some points come from a container and some from the host, which can itself change the total.
    mixes_isolations: bool,
}

#[derive(Serialize)]
struct TrendRow {
    day: String,
    tokens: i64,
    /// Against the last point that passed. Empty for the first.
    change: String,
    passed: bool,
    isolation: Option<String>,
    #[serde(skip)]
    sdk: Option<Package>,
    /// Against the same point as `change`, if the total changed too.
    sdk_change: Option<String>,
}

impl Trend {
    /// `None` if nothing is on record. Where both sources have a day, our history wins.
    pub fn from_history(history: &History, daily: Option<&DailyTotals>) -> Option<Self> {
        let branch = history.entries.first().map(|entry| &entry.branch);
        let mut rows: Vec<_> = history
            .entries
            .iter()
            .filter(|entry| Some(&entry.branch) == branch)
            .map(|entry| TrendRow {
                sdk: entry.sdk.clone(),
                ..TrendRow::new(&entry.date, entry.total_tokens, entry.published, None)
            })
            .collect();
        let our_days: HashSet<_> = rows.iter().map(|row| row.day.clone()).collect();
        for (day, total) in daily.into_iter().flatten() {
            if !our_days.contains(day) {
                let place = rows.partition_point(|row| row.day < *day);
                let row = TrendRow::new(day, total.tokens, true, total.isolation.clone());
                rows.insert(place, row);
            }
        }
        if rows.is_empty() {
            return None;
        }
        fill_in_changes(&mut rows);
        let left_out = rows.len().saturating_sub(MOST_POINTS);
        rows.drain(..left_out);

        let points: Vec<_> = rows.iter().map(TrendRow::point).collect();
        let isolations: HashSet<_> = rows.iter().flat_map(|row| &row.isolation).collect();
        Some(Self {
            chart: svg::chart(&points),
            left_out,
            has_failed_runs: rows.iter().any(|row| !row.passed),
            mixes_isolations: isolations.len() > 1,
            rows: rows.into_iter().rev().collect(),
        })
    }
}

fn fill_in_changes(rows: &mut [TrendRow]) {
    let mut earlier: Option<&TrendRow> = None;
    for row in rows {
        if let Some(earlier) = earlier {
            row.change = signed(row.tokens.saturating_sub(earlier.tokens));
            if row.tokens != earlier.tokens {
                row.sdk_change = Package::change(earlier.sdk.as_ref(), row.sdk.as_ref());
            }
        }
        if row.passed {
            earlier = Some(row);
        }
    }
}

impl TrendRow {
    fn new(date: &str, tokens: i64, passed: bool, isolation: Option<String>) -> Self {
        Self {
            day: day(date),
            tokens,
            change: String::new(),
            passed,
            isolation,
            sdk: None,
            sdk_change: None,
        }
    }

    fn point(&self) -> Point<'_> {
        Point {
            date: &self.day,
            total_tokens: self.tokens,
            published: self.passed,
        }
    }
}
