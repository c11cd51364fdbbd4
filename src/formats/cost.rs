//! What a list costs, as profiles and stack reports publish it.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::converted;
use crate::analysis::cost;
use crate::analysis::cost::{Certainty, Loading};
use crate::analysis::estimate::Estimates;
use crate::clients::Client;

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
    pub tokens: Option<i64>,
    pub window_percent: Option<f64>,
    pub cold: f64,
    pub cached: f64,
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

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Estimate {
    pub model: String,
    /// Both are `None` if the count could not be had.
    pub tokens: Option<i64>,
    pub kind: Option<Certainty>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inlined_text_tokens: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unavailable: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rewritten: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
}

impl From<&cost::Cost> for Cost {
    fn from(cost: &cost::Cost) -> Self {
        Self {
            context: cost.context,
            prices_as_of: cost.prices_as_of.clone(),
            up_front: Some(Mode::from(&cost.up_front)),
            full_load: Mode::from(&cost.full_load),
            tool_search: Mode::from(&cost.tool_search),
            code_mode: Mode::from(&cost.code_mode),
        }
    }
}

impl From<&cost::Mode> for Mode {
    fn from(mode: &cost::Mode) -> Self {
        Self {
            client: Some(mode.client),
            tokens: mode.tokens,
            min_tokens: mode.min_tokens,
            kind: mode.certainty,
            window_percent: mode.window_percent,
            dollars: converted(&mode.dollars),
        }
    }
}

impl From<&cost::Dollars> for Dollars {
    fn from(dollars: &cost::Dollars) -> Self {
        Self {
            model: dollars.model.clone(),
            client: Some(dollars.client),
            tokens: Some(dollars.tokens),
            window_percent: Some(dollars.window_percent),
            cold: dollars.cold,
            cached: dollars.cached,
            caches: dollars.caches,
            kind: Certainty::Modeled,
        }
    }
}

/// Its figures are those of Claude Code.
impl From<&cost::Load> for Load {
    fn from(load: &cost::Load) -> Self {
        let [full, _] = load.tokens(Loading::FullLoad, Client::ClaudeCode);
        Self {
            full,
            mean_tool: load.mean_tool(Client::ClaudeCode),
            tools: load.tools,
        }
    }
}

/// Each provider's estimate, under the provider's name.
pub fn by_provider(estimates: &Estimates) -> IndexMap<String, Estimate> {
    let mut published = IndexMap::new();
    for (provider, estimate) in &estimates.by_provider {
        let estimate = Estimate {
            model: estimate.model.clone(),
            tokens: estimate.tokens,
            kind: estimate.certainty,
            inlined_text_tokens: estimate.inlined_text_tokens,
            unavailable: estimate.unavailable.clone(),
            rewritten: estimate.rewritten.clone(),
            left_out: estimate.left_out.clone(),
        };
        published.insert(provider.clone(), estimate);
    }
    published
}
