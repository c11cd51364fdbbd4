//! The clients and the models that the calculator offers.

use std::collections::BTreeMap;

use mcp_cost_core::clients::Client;
use mcp_cost_core::formats::estimate::Estimates;
use mcp_cost_core::formats::profile::Profile;
use mcp_cost_core::pricing::prices::{Maker, Prices};
use serde_json::{Value, json};

pub fn clients() -> Vec<Value> {
    let described = |client: Client| json!({"id": client.id(), "title": client.title(), "version": client.spec().version});
    Client::counted().map(described).collect()
}

pub fn models(prices: &Prices) -> Vec<Value> {
    let estimates = Estimates::modeled(0);
    let mut models = Vec::new();
    for price in &prices.models {
        models.push(json!({
            "price": price,
            "client": price.client().id(),
            "client_title": price.client().title(),
            "maker": price.maker(),
            "ratio": estimates.ratio(price.maker()),
        }));
    }
    models
}

/// By maker, the ratios of one server's tokens that a provider's own count gives.
pub fn measured_ratios(profile: &Profile) -> Value {
    let estimates = Estimates {
        by_provider: profile.estimates.clone(),
        model_view: profile.views.model,
    };
    let ratios = [Maker::Anthropic, Maker::Google]
        .map(|maker| Some((maker, estimates.measured_ratio(maker)?)));
    json!(BTreeMap::from_iter(ratios.into_iter().flatten()))
}
