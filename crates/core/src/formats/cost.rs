//! What a list costs, as profiles and stack reports publish it.

use serde::{Deserialize, Serialize};

use super::estimate::{Certainty, Estimates};
use crate::clients::{Client, Counter};
use crate::pricing::loading;
use crate::pricing::loading::Loading;
use crate::pricing::prices::{Maker, Price, Prices};
use crate::text::phrases::round;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub context: i64,
    pub prices_as_of: String,
    /// Release 1 did not write this, nor the other optional keys below.
    pub up_front: Option<Mode>,
    pub full_load: Mode,
    pub tool_search: Mode,
    pub code_mode: Mode,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mode {
    /// The client whose request `tokens` counts, in `o200k_base`.
    pub client: Option<Client>,
    pub tokens: i64,
    /// For a range: its low end, where `tokens` is the high one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_tokens: Option<i64>,
    pub kind: Certainty,
    pub window_percent: f64,
    pub dollars: Vec<Dollars>,
}

/// For 1,000 requests.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Dollars {
    pub model: String,
    pub client: Option<Client>,
    /// What that client sends, in the model's own count as far as we know it.
    pub tokens: Option<i64>,
    pub window_percent: Option<f64>,
    pub cold: f64,
    pub cached: f64,
    /// False below the model's minimum, where both figures are the plain input price.
    pub caches: bool,
    pub kind: Certainty,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Load {
    pub full: i64,
    pub mean_tool: i64,
    pub tools: i64,
}

/// Its figures are those of Claude Code.
impl From<&loading::Load> for Load {
    fn from(load: &loading::Load) -> Self {
        let full = load.figures[&(Client::ClaudeCode, Counter::O200k)].loaded;
        Self {
            full,
            mean_tool: full / load.tools.max(1),
            tools: load.tools,
        }
    }
}

impl Cost {
    /// `whole` is of all the servers together, and `each` of them alone.
    pub fn new(
        whole: &loading::Load,
        each: &[loading::Load],
        context: i64,
        prices: &Prices,
        estimates: &Estimates,
    ) -> Self {
        let mode = |loading| Mode::new(loading, whole, each, context, prices, estimates);
        Self {
            context,
            prices_as_of: prices.as_of.clone(),
            up_front: Some(mode(Loading::UpFront)),
            full_load: mode(Loading::FullLoad),
            tool_search: mode(Loading::ToolSearch),
            code_mode: mode(Loading::CodeMode),
        }
    }
}

impl Mode {
    fn new(
        loading: Loading,
        whole: &loading::Load,
        each: &[loading::Load],
        context: i64,
        prices: &Prices,
        estimates: &Estimates,
    ) -> Self {
        // `end` is 0 for the fewest tokens and 1 for the most.
        let sum = |usual, counter, end: usize| -> i64 {
            let key = (loading.client(usual), counter);
            match loading {
                Loading::UpFront => whole.figures[&key].up_front,
                Loading::FullLoad => whole.figures[&key].loaded,
                Loading::ToolSearch | Loading::CodeMode => each
                    .iter()
                    .map(|load| loading::after_a_search(load.figures[&key], load.tools)[end])
                    .sum(),
            }
        };
        let mut dollars = Vec::new();
        for price in &prices.models {
            let most = |counter| sum(price.client(), counter, 1);
            let tokens = match (price.maker(), estimates.gemini_ratio()) {
                (Maker::Anthropic, _) => most(Counter::Claude),
                (Maker::Google, Some(ratio)) => {
                    (most(Counter::O200k) as f64 * ratio).round() as i64
                }
                _ => most(Counter::O200k),
            };
            dollars.push(Dollars::new(
                price,
                loading.client(price.client()),
                tokens,
                context,
            ));
        }
        let is_range = matches!(loading, Loading::ToolSearch | Loading::CodeMode);
        let tokens = sum(Client::ClaudeCode, Counter::O200k, 1);
        Self {
            client: Some(loading.client(Client::ClaudeCode)),
            tokens,
            min_tokens: is_range.then(|| sum(Client::ClaudeCode, Counter::O200k, 0)),
            kind: if is_range {
                Certainty::Modeled
            } else {
                Certainty::Measured
            },
            window_percent: window_percent(tokens, context),
            dollars,
        }
    }
}

impl Dollars {
    fn new(price: &Price, client: Client, tokens: i64, context: i64) -> Self {
        let caches = tokens >= price.minimum;
        let [cold, cached] = if caches {
            [price.write, price.read]
        } else {
            [1.0; 2]
        };
        let at = |multiple: f64| round(tokens as f64 * price.input * multiple / 1000.0, 4);
        Self {
            model: price.name.clone(),
            client: Some(client),
            tokens: Some(tokens),
            window_percent: Some(window_percent(tokens, context)),
            cold: at(cold),
            cached: at(cached),
            caches,
            kind: Certainty::Modeled,
        }
    }
}

fn window_percent(tokens: i64, context: i64) -> f64 {
    round(100.0 * tokens as f64 / context as f64, 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clients::Figures;

    /// Each client sends a hundredth of its full load up front. Codex sends half of what others do,
    /// and Claude counts twice as many tokens.
    fn load(tools: i64, loaded: i64) -> loading::Load {
        let mut figures = std::collections::BTreeMap::new();
        for client in Client::counted() {
            let loaded = if client == Client::Codex {
                loaded / 2
            } else {
                loaded
            };
            for (counter, loaded) in [(Counter::O200k, loaded), (Counter::Claude, 2 * loaded)] {
                figures.insert(
                    (client, counter),
                    Figures {
                        up_front: loaded / 100,
                        loaded,
                    },
                );
            }
        }
        loading::Load { figures, tools }
    }

    #[test]
    fn each_model_is_priced_on_its_own_client_and_count() {
        let cost = Cost::new(
            &load(12, 10_000),
            &[load(10, 8000), load(2, 2000)],
            100_000,
            &Prices::default(),
            &Estimates::offline(9000, 18_000),
        );
        assert_eq!(
            (
                cost.up_front.as_ref().unwrap().tokens,
                cost.full_load.tokens,
                cost.full_load.window_percent
            ),
            (100, 10_000, 10.0)
        );
        assert_eq!(
            (cost.tool_search.min_tokens, cost.tool_search.tokens),
            (Some(100 + 2400 + 2000), 100 + 4000 + 2000)
        );
        assert_eq!(cost.code_mode.tokens, 50 + 2000 + 1000);
        let rows: Vec<_> = cost
            .full_load
            .dollars
            .iter()
            .map(|row| (row.tokens.unwrap(), row.cold, row.cached))
            .collect();
        assert_eq!(
            rows,
            [(20_000, 100.0, 4.0), (5000, 50.0, 2.0), (10_000, 20.0, 2.0)]
        );
        assert!(!cost.up_front.unwrap().dollars[0].caches);
    }
}
