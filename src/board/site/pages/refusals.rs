//! Whose APIs refuse the tools that a client sends.

use mcp_cost_core::clients::{Client, ClientRule, Effect, Listing, Problem, View};
use mcp_cost_core::json::Json;
use mcp_cost_core::pricing::prices::Maker;

pub fn api(maker: Maker) -> Option<Client> {
    match maker {
        Maker::Anthropic => Some(Client::AnthropicApi),
        Maker::OpenAi => Some(Client::OpenaiApi),
        Maker::Google => Some(Client::GeminiApi),
        Maker::Other => None,
    }
}

/// Whose model the client had when its requests were captured. For another's, it may rewrite the
/// tools in ways that we do not know.
pub fn captured_with(client: Client) -> Maker {
    match client {
        Client::Codex => Maker::OpenAi,
        Client::GeminiCli => Maker::Google,
        _ => Maker::Anthropic,
    }
}

/// A tool that the model calls from a script is only text to the API, and is left out.
pub fn definitions(view: &View) -> Vec<Json> {
    let defined = view.sent_tools().iter().filter(|tool| tool.text.is_none());
    defined.map(|tool| tool.definition("inputSchema")).collect()
}

/// The number of tools does not count here, since its limit is for all servers together.
pub fn refusing_makers(client: Client, view: &View, definitions: &[Json]) -> Vec<Maker> {
    let is_refusal = |problem: &Problem| {
        problem.effect == Effect::RequestFails && problem.rule != ClientRule::TooManyTools
    };
    let sent = Listing::from_tools("", definitions);
    let refuses = |maker: &Maker| {
        if *maker == captured_with(client) {
            view.problems.iter().any(is_refusal)
        } else {
            api(*maker).is_some_and(|api| api.view(&sent).problems.iter().any(is_refusal))
        }
    };
    let makers = [Maker::Anthropic, Maker::OpenAi, Maker::Google];
    makers.into_iter().filter(refuses).collect()
}
