//! The figures that the calculator's script adds up.

use serde_json::{Value, json};

use crate::analysis::cost::Loading;
use crate::analysis::prices::Prices;
use crate::clients::{Client, Effect};
use crate::formats::estimate::Estimates;
use crate::formats::profile::Profile;

/// `None` for a client that has no search, and so sends every tool.
fn search_of(client: Client) -> Option<Loading> {
    [Loading::ToolSearch, Loading::CodeMode]
        .into_iter()
        .find(|search| search.client(client) == client)
}

pub fn clients() -> Vec<Value> {
    let described = |client: Client| {
        json!({
            "id": client.id(),
            "title": client.title(),
            "version": client.description().version,
            "searches": search_of(client).is_some(),
        })
    };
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
            "ratio": estimates.ratio(price.maker()),
        }));
    }
    models
}

/// For each client, the fewest and the most tokens of one server in each way of loading.
pub fn sent(profile: &Profile) -> String {
    let load = &profile.load;
    let of_client = |client: Client| {
        let figures = json!({
            "fullLoad": load.tokens(Loading::FullLoad, client),
            "upFront": load.tokens(Loading::UpFront, client),
            "search": load.tokens(search_of(client).unwrap_or(Loading::FullLoad), client),
            "problem": gravest_problem(profile, client),
        });
        (client.id(), figures)
    };
    Value::from_iter(Client::counted().map(of_client)).to_string()
}

/// The words between the client's name and the server's. Without them, a client that loses tools
/// would only look cheap.
fn gravest_problem(profile: &Profile, client: Client) -> Option<&'static str> {
    let report = profile.clients.iter().find(|report| report.id == client)?;
    match report.problems.iter().map(|problem| problem.effect).min()? {
        Effect::RequestFails => Some("has its requests refused because of"),
        Effect::ServerLost => Some("loads none of the tools of"),
        Effect::CallsFail => Some("cannot call at least one tool of"),
        Effect::ToolDropped => Some("drops at least one tool of"),
        Effect::TextLost | Effect::Renamed => None,
    }
}
