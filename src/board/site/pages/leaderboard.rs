//! What a site says of each server, and of all of them.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use mcp_cost_core::formats::profile::Profile;
use mcp_cost_core::json::Json;
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::quality::hygiene::Grade;
use mcp_cost_core::text::phrases::{day, shorten, slug};
use serde::Serialize;

use super::calculator;
use super::sent::{self, Sent};

const LONGEST_STATUS: usize = 40;

/// One server. The figures are `None` if it could not be measured.
#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub slug: String,
    /// From the costliest.
    pub rank: Option<usize>,
    /// As text, because mcp-context-cost has statuses that we never write, such as `not-applicable`.
    pub status: String,
    pub tokens: Option<i64>,
    pub model_tokens: Option<i64>,
    pub tools: Option<usize>,
    pub heaviest_tool: Option<String>,
    pub safe_saving: Option<i64>,
    pub grade: Option<Grade>,
    pub sent: IndexMap<&'static str, Sent>,
    /// If so, what the clients send is a lower bound.
    pub lacks_instructions: bool,
    pub gemini_ratio: Option<f64>,
    pub reason: Option<String>,
    pub category: Option<String>,
    pub version: Option<String>,
    pub command: Option<String>,
    pub day: String,
}

impl Row {
    pub fn new(
        name: &str,
        stored: &Json,
        status: &str,
        measured: Option<(&Observation, &Profile)>,
    ) -> Self {
        let profile = measured.map(|(_, profile)| profile);
        let text = |pointer| stored.at(pointer).and_then(Json::as_str).map(str::to_owned);
        Self {
            name: name.to_owned(),
            slug: slug(name),
            rank: None,
            status: shorten(status, LONGEST_STATUS),
            tokens: profile.map(|profile| profile.views.wire),
            model_tokens: profile.map(|profile| profile.views.model),
            tools: profile.map(|profile| profile.tools.len()),
            heaviest_tool: profile
                .and_then(|profile| Some(profile.heaviest().first()?.name.clone())),
            safe_saving: profile.map(|profile| profile.safe_saved_tokens),
            grade: profile.and_then(|profile| Some(profile.hygiene.as_ref()?.grade)),
            sent: measured
                .map(|(list, profile)| sent::by_client(list, profile))
                .unwrap_or_default(),
            lacks_instructions: profile.is_some_and(|profile| profile.instruction_tokens.is_none()),
            gemini_ratio: profile.and_then(calculator::gemini_ratio),
            reason: profile
                .is_none()
                .then(|| text("/notes").unwrap_or_else(|| "No reason was recorded.".to_owned())),
            category: text("/metadata/category").filter(|category| !category.trim().is_empty()),
            version: text("/serverVersion"),
            command: text("/launchCommand"),
            day: day(&text("/measuredAt").unwrap_or_default()),
        }
    }
}

#[derive(Serialize)]
pub struct Leaderboard {
    /// The costliest first, then those that failed.
    pub rows: Vec<Row>,
    pub measured: usize,
    /// How many servers each category has.
    pub categories: BTreeMap<String, usize>,
    /// `None` if no server was measured.
    pub spread: Option<Spread>,
}

/// Of the measured servers' totals. Percentiles are by nearest rank.
#[derive(Serialize)]
pub struct Spread {
    pub median: i64,
    pub mean: i64,
    pub p25: i64,
    pub p75: i64,
    pub p90: i64,
    pub most: i64,
}

impl Leaderboard {
    pub fn new(mut rows: Vec<Row>) -> Self {
        rows.sort_by_key(|row| std::cmp::Reverse(row.tokens));
        for (row, rank) in rows.iter_mut().zip(1..) {
            row.rank = row.tokens.map(|_| rank);
        }
        let totals: Vec<_> = rows.iter().rev().filter_map(|row| row.tokens).collect();
        let count = totals.len();
        let percentile = |percent: usize| totals[(count * percent).div_ceil(100) - 1];
        let spread = totals.last().map(|most| Spread {
            median: (totals[(count - 1) / 2] + totals[count / 2] + 1) / 2,
            mean: (totals.iter().sum::<i64>() as f64 / count as f64).round() as i64,
            p25: percentile(25),
            p75: percentile(75),
            p90: percentile(90),
            most: *most,
        });
        let mut categories = BTreeMap::new();
        for category in rows.iter().flat_map(|row| &row.category) {
            *categories.entry(category.clone()).or_default() += 1;
        }
        Self {
            rows,
            categories,
            measured: count,
            spread,
        }
    }
}
