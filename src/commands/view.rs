//! `mcp-cost view`.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::Output;
use super::exit::{Error, Exit};
use super::steps::Builds;
use crate::clients::{Client, Listing};
use crate::io::console;
use crate::settings::{Resolved, Settings};
use crate::{formats, render};

#[derive(clap::Args)]
pub struct Arguments {
    /// The client whose request to show
    #[arg(long, value_name = "ID", value_parser = counted_client())]
    client: Client,
    #[command(flatten)]
    output: Output,
}

fn counted_client() -> impl TypedValueParser<Value = Client> {
    PossibleValuesParser::new(Client::counted().map(Client::id))
        .try_map(|id| Client::find(&id).ok_or("it is no client"))
}

pub async fn run(Arguments { client, output }: Arguments, given: &Settings) -> Result<Exit, Error> {
    let measured = Builds::default()
        .measure(Resolved::load(given)?.only_server()?, None)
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
    let listing = Listing::new(
        &measured.name,
        &observation.counted.capture,
        observation.facts.delivery,
    );
    let view = client.view(&listing);
    output.print_either(
        || render::escape::json(&formats::view::json(client, &view, secrets)),
        || render::view::document(client, &listing, &view, secrets),
        usize::MAX,
    )?;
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
