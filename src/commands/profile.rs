//! `mcp-cost profile`.

use std::path::PathBuf;

use super::Output;
use crate::analysis::profile::{Options, Profile};
use crate::analysis::savings;
use crate::base::json::Json;
use crate::commands::exit::{Error, Exit};
use crate::commands::steps::Builds;
use crate::io::{console, files};
use crate::list::count::Tokenizer;
use crate::settings::{Layer, Resolved};
use crate::{formats, render};

const TOOLS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write the list, with the safe edits applied, to this file
    #[arg(long, value_name = "FILE")]
    slim: Option<PathBuf>,
    /// The encoding to count with
    #[arg(long, value_name = "NAME", default_value = "o200k_base", value_parser = ["o200k_base", "cl100k_base"])]
    tokenizer: String,
    /// List every tool, saving and finding
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    output: Output,
}

pub async fn run(arguments: Arguments, given: &Layer) -> Result<Exit, Error> {
    let resolved = Resolved::load(given)?;
    let prices = resolved.run.prices()?;
    let accounts = resolved.run.accounts()?;
    let measured = Builds::default()
        .measure(resolved.only_server()?, None)
        .await
        .with_provider_counts(&accounts)
        .await;
    let observation = measured.observation()?;
    let server = &measured.server;
    let options = Options {
        name: &measured.name,
        tokenizer: if arguments.tokenizer == Tokenizer::Cl100k.name() {
            Tokenizer::Cl100k
        } else {
            Tokenizer::O200k
        },
        clients: &server.settings.limits.clients,
        ignore: &server.settings.limits.ignore,
        context: resolved.run.context,
        prices: &prices,
        provider_counts: &measured.provider_counts,
        remote: server.is_remote(),
    };
    let profile = Profile::of(observation, &options);
    let profile =
        formats::profile::Profile::new(&profile, &server.secrets).located(measured.sources());
    if let Some(path) = &arguments.slim {
        let tools = Json::Array(
            observation
                .counted
                .capture
                .tools()
                .iter()
                .map(|tool| savings::slim(tool, options.ignore))
                .collect(),
        );
        files::write(path, &(tools.indented(0) + "\n"))?;
        console::note(&format!("Wrote {}.", path.display()));
    }
    let rows = if arguments.all {
        usize::MAX
    } else {
        TOOLS_SHOWN
    };
    arguments
        .output
        .print(&profile, rows, || render::profile::document(&profile, rows))?;
    for warning in measured.warnings() {
        console::warn(&warning);
    }
    Ok(Exit::Passed)
}
