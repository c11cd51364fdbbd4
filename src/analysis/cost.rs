//! What the tools cost in the context window and in money, from what each client sends.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::estimate::Estimates;
use super::prices::{Price, Prices};
use crate::base::words::round;
use crate::clients::{Assessment, Client, Figures, Listing};

pub const DEFAULT_CONTEXT: i64 = 200_000;
/// How many of a server's tools a search is taken to load, at least and at most.
pub const SEARCH_LOADS: [i64; 2] = [3, 5];

/// How much of a server a request carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::EnumIter)]
#[serde(rename_all = "camelCase")]
pub enum Loading {
    /// What a client sends with its default settings, before the model asks for anything.
    UpFront,
    FullLoad,
    /// Claude Code, once the model has searched for a few tools.
    ToolSearch,
    /// Codex, once a script has looked up a few tools.
    CodeMode,
}

impl Loading {
    /// The client whose request is counted, for a model whose own client is `usual`.
    pub fn client(self, usual: Client) -> Client {
        match self {
            Self::UpFront | Self::FullLoad => usual,
            Self::ToolSearch => Client::ClaudeCode,
            Self::CodeMode => Client::Codex,
        }
    }
}

/// What each counted client sends for one server.
#[derive(Clone, Debug)]
pub struct Load {
    figures: BTreeMap<Client, Figures>,
    pub tools: i64,
}

impl Load {
    /// `known` spares counting again for the clients that were assessed already.
    pub fn of(listing: &Listing, tools: usize, known: &[&Assessment]) -> Self {
        let figures = |client: Client| {
            let assessed = known.iter().find(|assessment| assessment.client == client);
            assessed.map_or_else(
                || client.assess(listing).figures,
                |assessment| assessment.figures,
            )
        };
        let counted = Client::counted().filter_map(|client| Some((client, figures(client)?)));
        Self {
            figures: counted.collect(),
            tools: tools as i64,
        }
    }

    pub fn mean_tool(&self, client: Client) -> i64 {
        self.figures[&client].loaded / self.tools.max(1)
    }

    /// The fewest and the most tokens, which differ where a search decides what is loaded.
    pub fn tokens(&self, loading: Loading, usual: Client) -> [i64; 2] {
        let client = loading.client(usual);
        let Figures { up_front, loaded } = self.figures[&client];
        match loading {
            Loading::UpFront => [up_front; 2],
            Loading::FullLoad => [loaded; 2],
            Loading::ToolSearch | Loading::CodeMode => {
                SEARCH_LOADS.map(|found| up_front + found.min(self.tools) * self.mean_tool(client))
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    Measured,
    Modeled,
}

pub struct Cost {
    pub context: i64,
    pub prices_as_of: String,
    pub up_front: Mode,
    pub full_load: Mode,
    pub tool_search: Mode,
    pub code_mode: Mode,
}

/// The cost of one way of loading.
pub struct Mode {
    /// The client whose request `tokens` counts, in `o200k_base`.
    pub client: Client,
    pub tokens: i64,
    /// For a range: its low end, where `tokens` is the high one.
    pub min_tokens: Option<i64>,
    pub certainty: Certainty,
    pub window_percent: f64,
    pub dollars: Vec<Dollars>,
}

/// What one model charges for 1,000 requests.
pub struct Dollars {
    pub model: String,
    pub client: Client,
    /// What that client sends, in the model's own count as far as we know it.
    pub tokens: i64,
    pub window_percent: f64,
    pub cold: f64,
    pub cached: f64,
    /// False below the model's minimum, where both figures are the plain input price.
    pub caches: bool,
}

impl Cost {
    pub fn of(loads: &[Load], context: i64, prices: &Prices, estimates: &Estimates) -> Self {
        let mode = |loading: Loading| {
            let sum = |usual, end: usize| {
                loads
                    .iter()
                    .map(|load| load.tokens(loading, usual)[end])
                    .sum::<i64>()
            };
            let is_range = matches!(loading, Loading::ToolSearch | Loading::CodeMode);
            let priced = |price: &Price| {
                let sent = sum(price.client(), 1);
                let tokens = (sent as f64 * estimates.ratio(price.maker())).round() as i64;
                Dollars::new(price, loading.client(price.client()), tokens, context)
            };
            let tokens = sum(Client::ClaudeCode, 1);
            Mode {
                client: loading.client(Client::ClaudeCode),
                tokens,
                min_tokens: is_range.then(|| sum(Client::ClaudeCode, 0)),
                certainty: if is_range {
                    Certainty::Modeled
                } else {
                    Certainty::Measured
                },
                window_percent: window_percent(tokens, context),
                dollars: prices.models.iter().map(priced).collect(),
            }
        };
        Self {
            context,
            prices_as_of: prices.as_of.clone(),
            up_front: mode(Loading::UpFront),
            full_load: mode(Loading::FullLoad),
            tool_search: mode(Loading::ToolSearch),
            code_mode: mode(Loading::CodeMode),
        }
    }
}

impl Dollars {
    fn new(price: &Price, client: Client, tokens: i64, context: i64) -> Self {
        let caches = tokens >= price.minimum;
        let at = |multiple: f64| {
            round(
                tokens as f64 * price.input * if caches { multiple } else { 1.0 } / 1000.0,
                4,
            )
        };
        Self {
            model: price.name.clone(),
            client,
            tokens,
            window_percent: window_percent(tokens, context),
            cold: at(price.write),
            cached: at(price.read),
            caches,
        }
    }
}

fn window_percent(tokens: i64, context: i64) -> f64 {
    round(100.0 * tokens as f64 / context as f64, 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each client sends a hundredth of its full load up front. Codex sends half of what others do.
    fn load(tools: i64, loaded: i64) -> Load {
        let figures = |client| {
            let loaded = if client == Client::Codex {
                loaded / 2
            } else {
                loaded
            };
            (
                client,
                Figures {
                    up_front: loaded / 100,
                    loaded,
                },
            )
        };
        Load {
            figures: Client::counted().map(figures).collect(),
            tools,
        }
    }

    #[test]
    fn each_model_is_priced_on_its_own_client_and_count() {
        let cost = Cost::of(
            &[load(10, 8000), load(2, 2000)],
            100_000,
            &Prices::default(),
            &Estimates::modeled(9000),
        );
        assert_eq!(
            (
                cost.up_front.tokens,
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
            .map(|row| (row.tokens, row.cold, row.cached))
            .collect();
        assert_eq!(
            rows,
            [(17_200, 86.0, 3.44), (5000, 50.0, 2.0), (10_000, 20.0, 2.0)]
        );
        assert!(!cost.up_front.dollars[0].caches);
    }
}
