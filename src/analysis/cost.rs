//! What a list costs by client, by model and in money. All but the full load is modeled.

use serde::{Deserialize, Serialize};

use crate::base::json::{Json, canonical_array};
use crate::base::words::round;
use crate::list::count::{inline, tokens};

pub const DEFAULT_CONTEXT: i64 = 200_000;
/// The model that [`claude_estimate`] was fitted to.
pub const ESTIMATED_MODEL: &str = "claude-opus-5";
/// The search tool that a client loads in place of the definitions.
pub const SEARCH_OVERHEAD: i64 = 500;
/// How many tools a search loads, at least and at most.
pub const SEARCH_LOADS: [i64; 2] = [3, 5];
pub const CODE_MODE_TOKENS: i64 = 1_000;

/// Fitted to 20 counts from Anthropic's API, all within 12%.
pub fn claude_estimate(model_view: i64) -> i64 {
    (300.0 + 1.72 * model_view as f64).round() as i64
}

/// What one server brings to the client modes.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// The `inlined` view.
    pub full: i64,
    pub mean_tool: i64,
    pub tools: i64,
}

impl Load {
    pub fn new(full: i64, per_tool: &[i64]) -> Self {
        let tools = per_tool.len() as i64;
        Self {
            full,
            mean_tool: per_tool.iter().sum::<i64>() / tools.max(1),
            tools,
        }
    }

    pub fn of(tools: &[Json]) -> Self {
        let inlined: Vec<_> = tools.iter().filter_map(inline::tool).collect();
        Self::new(
            tokens(&canonical_array(&inlined)),
            &inlined
                .iter()
                .map(|tool| tokens(&tool.canonical()))
                .collect::<Vec<_>>(),
        )
    }

    /// The fewest and the most tokens that a search loads from this server.
    pub fn searched(&self) -> [i64; 2] {
        SEARCH_LOADS.map(|loaded| loaded.min(self.tools) * self.mean_tool)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    Measured,
    Modeled,
}

#[derive(Clone, Debug)]
pub struct Mode {
    pub tokens: i64,
    /// For a range: its low end, where `tokens` is the high one.
    pub min_tokens: Option<i64>,
    pub certainty: Certainty,
    pub window_percent: f64,
    /// Always modeled: the count is `o200k_base`'s, whatever the model.
    pub dollars: Vec<Dollars>,
}

#[derive(Clone, Debug)]
pub struct Cost {
    pub context: i64,
    pub prices_as_of: String,
    pub full_load: Mode,
    pub tool_search: Mode,
    pub code_mode: Mode,
}

impl Cost {
    /// For several servers the search tool is paid for once.
    pub fn of(loads: &[Load], context: i64, prices: &Prices) -> Self {
        let mode = |tokens, min_tokens, certainty| Mode {
            tokens,
            min_tokens,
            certainty,
            window_percent: round(100.0 * tokens as f64 / context as f64, 2),
            dollars: prices
                .models
                .iter()
                .map(|price| price.dollars(tokens))
                .collect(),
        };
        let full = loads.iter().map(|load| load.full).sum();
        let searched = |end: usize| {
            SEARCH_OVERHEAD + loads.iter().map(|load| load.searched()[end]).sum::<i64>()
        };
        Self {
            context,
            prices_as_of: prices.as_of.clone(),
            full_load: mode(full, None, Certainty::Measured),
            tool_search: mode(searched(1), Some(searched(0)), Certainty::Modeled),
            code_mode: mode(full.min(CODE_MODE_TOKENS), None, Certainty::Modeled),
        }
    }
}

/// For 1,000 requests.
#[derive(Clone, Debug)]
pub struct Dollars {
    pub model: String,
    pub cold: f64,
    pub cached: f64,
    /// False below the model's minimum, where both figures are the plain input price.
    pub caches: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Prices {
    pub as_of: String,
    pub models: Vec<Price>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub name: String,
    /// Dollars for a million input tokens.
    pub input: f64,
    /// Multiples of `input`, for writing the cache and for reading it.
    pub write: f64,
    pub read: f64,
    /// A shorter prompt is not cached.
    pub minimum: i64,
}

impl Price {
    fn dollars(&self, tokens: i64) -> Dollars {
        let caches = tokens >= self.minimum;
        let at = |multiple: f64| {
            round(
                tokens as f64 * self.input * if caches { multiple } else { 1.0 } / 1000.0,
                4,
            )
        };
        Dollars {
            model: self.name.clone(),
            cold: at(self.write),
            cached: at(self.read),
            caches,
        }
    }
}

impl Default for Prices {
    fn default() -> Self {
        let price = |name: &str, input, write, minimum| Price {
            name: name.to_owned(),
            input,
            write,
            read: 0.1,
            minimum,
        };
        Self {
            as_of: "2026-08-18".to_owned(),
            models: vec![
                price("Claude Opus 5", 5.0, 1.25, 512),
                price("GPT-5.6 Sol", 5.0, 1.25, 1024),
                price("Gemini 3.1 Pro Preview", 2.0, 1.0, 4096),
            ],
        }
    }
}

/// Where a `model` view falls in HISTOR's census of 2026-10-19.
#[derive(Clone, Debug)]
pub struct CensusRank {
    pub population: &'static str,
    pub servers: i64,
    pub median: i64,
    pub band: &'static str,
}

impl CensusRank {
    pub fn of(model_view: i64, remote: bool) -> Self {
        let (population, servers, marks) = if remote {
            ("remote", 16_170, [1_328, 7_425, 22_294])
        } else {
            ("packaged", 18_204, [1_272, 8_361, 39_612])
        };
        let bands = [
            "at or below the median",
            "between the median and the 90th percentile",
            "between the 90th and the 99th percentile",
            "above the 99th percentile",
        ];
        Self {
            population,
            servers,
            median: marks[0],
            band: bands[marks.iter().filter(|mark| model_view > **mark).count()],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn modes_of_two_servers() {
        let cost = Cost::of(
            &[Load::new(1500, &[100; 14]), Load::new(500, &[200, 301])],
            100_000,
            &Prices::default(),
        );
        assert_eq!(
            (
                cost.full_load.tokens,
                cost.full_load.window_percent,
                cost.code_mode.tokens
            ),
            (2000, 2.0, 1000)
        );
        assert_eq!(
            (cost.tool_search.min_tokens, cost.tool_search.tokens),
            (Some(500 + 300 + 500), 500 + 500 + 500)
        );
        let pairs: Vec<_> = cost
            .full_load
            .dollars
            .iter()
            .map(|pair| (pair.cold, pair.cached))
            .collect();
        assert_eq!(pairs, [(12.5, 1.0), (12.5, 1.0), (4.0, 4.0)]);
    }

    #[test]
    fn a_census_rank_is_a_band() {
        assert_eq!(CensusRank::of(1272, false).band, "at or below the median");
        assert_eq!(
            CensusRank::of(22_295, true).band,
            "above the 99th percentile"
        );
        assert_eq!(
            CensusRank::of(22_295, false).band,
            "between the 90th and the 99th percentile"
        );
    }
}
