//! `mcp-cost view`.

mod json;
mod search_json;
mod wording;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use mcp_cost_core::clients::{Client, ClientSet, Listing};
use mcp_cost_core::error::UsageError;
use mcp_cost_core::render;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::console;

use crate::run::Builds;
use crate::run::exit::{Error, Exit};
use crate::run::printing::Output;
use crate::settings::{Resolved, Settings};

#[derive(clap::Args)]
pub struct Arguments {
    /// The client whose request to show
    #[arg(long, value_name = "ID", value_parser = counted_client())]
    client: Client,
    /// Show the tools that the client's search returns for these words, and why
    #[arg(long, value_name = "QUERY", allow_hyphen_values = true)]
    search: Option<String>,
    #[command(flatten)]
    output: Output,
}

fn counted_client() -> impl TypedValueParser<Value = Client> {
    PossibleValuesParser::new(Client::counted().map(Client::id))
        .try_map(|id| Client::find(&id).ok_or("it is no client"))
}

pub async fn run(arguments: Arguments, given: &Settings) -> Result<Exit, Error> {
    let Arguments {
        client,
        search: query,
        output,
    } = arguments;
    if query.is_some() && client.search_rules().is_none() {
        return Err(UsageError::new(format!(
            "{} has no ranked search. For `--search`, give `--client` one of {}.",
            client.title(),
            ClientSet::default().searching_ids()
        ))
        .into());
    }
    let resolved = Resolved::load(given)?.without_sizing_probes();
    let measured = Builds::default()
        .measure(resolved.only_server()?, None)
        .await;
    let observation = measured.observation()?;
    for note in observation.facts.saved_notes() {
        console::warn(
            &measured
                .server
                .secrets
                .scrub(&format!("The saved list {note}")),
        );
    }
    let secrets = &measured.server.secrets;
    let listing = Listing::observed(&measured.name, observation);
    let view = client.view(&listing);
    if let Some(query) = &query
        && let Some(search) = client.search(&listing)
    {
        let found = search_json::Found::new(client, &search, query, secrets);
        output.print(&found, usize::MAX, || wording::search(&found))?;
        let for_a_task = (search.rules.query_for)(&found.query);
        if for_a_task != found.query {
            console::note(&format!(
                "These words were searched as they are. For a task that asks this, the query is {}, without common words and punctuation.",
                quoted(&for_a_task)
            ));
        }
    } else {
        output.print_either(
            || render::escape::json(&json::json(client, &view, secrets)),
            || wording::document(client, &listing, &view, secrets),
            usize::MAX,
        )?;
    }
    if view
        .problems
        .iter()
        .any(|problem| problem.effect.is_grave())
    {
        console::warn(&format!(
            "{} loses tools of this server, or has its requests refused. `mcp-cost profile` says why.",
            client.title()
        ));
    }
    Ok(Exit::Passed)
}
