//! The clients and the models that the calculator offers.

use mcp_cost_core::clients::{Client, copilot_cli};
use mcp_cost_core::formats::estimate::Estimates;
use mcp_cost_core::formats::profile::Profile;
use mcp_cost_core::pricing::prices::Prices;
use serde_json::{Value, json};

use super::refusals;

pub fn clients() -> Vec<Value> {
    let described = |client: Client| json!({"id": client.id(), "title": client.title(), "version": client.spec().version, "captured_with": refusals::captured_with(client)});
    Client::counted().map(described).collect()
}

pub fn models(prices: &Prices) -> Vec<Value> {
    let mut models = Vec::new();
    for price in &prices.models {
        models.push(json!({
            "price": price,
            "client": price.client().id(),
            "client_title": price.client().title(),
            "maker": price.maker(),
            "api": refusals::api(price.maker()).map_or("", Client::title),
        }));
    }
    models
}

/// When Copilot CLI holds back the tools of all servers, and what it then adds once.
pub fn holding_back() -> Value {
    json!({"most_tools": copilot_cli::MOST_TOOLS_UP_FRONT, "search_tokens": copilot_cli::SEARCH_TOKENS})
}

pub fn gemini_ratio(profile: &Profile) -> Option<f64> {
    let estimates = Estimates {
        by_provider: profile.estimates.clone(),
        model_view: profile.views.model,
    };
    estimates.gemini_ratio()
}
