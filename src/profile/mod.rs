//! `mcp-cost profile`.

mod applying;
mod client_config;
pub mod detail_wording;
mod json;
pub mod overview;
pub mod overview_wording;
mod parameter_sizes;
mod passages;
mod tool_wording;
mod unprobed;

use std::path::PathBuf;

use json::{Brief, ToolProfile};
use mcp_cost_core::error::UsageError;
use mcp_cost_core::formats::profile::Profile;
use mcp_cost_core::render;
use mcp_cost_core::render::document::Block;
use mcp_cost_core::rules::cuts;
use mcp_cost_core::text::phrases::{nearest, quoted};
use mcp_cost_core::tokens::Tokenizer;
use mcp_cost_io::console;
use overview::Overview;
use passages::RankedPassages;

use crate::client_configs::measure_entry;
use crate::run;
use crate::run::Builds;
use crate::run::calls::tally::CalledServer;
use crate::run::calls::{self, Calls};
use crate::run::exit::{Error, Exit};
use crate::run::output_paths::RunFiles;
use crate::run::printing::Output;
use crate::settings::{Resolved, Settings, tasks};

const ROWS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// Write the list, with the cuts that lose nothing applied, to this file
    #[arg(long, value_name = "FILE")]
    slim: Option<PathBuf>,
    /// Make these kinds of cuts as well as the safe ones, and say what they save together
    #[arg(long, value_name = "KINDS", value_delimiter = ',', value_parser = kind_of_cut)]
    apply: Vec<String>,
    /// Show one tool, by parameter
    #[arg(long, value_name = "NAME", conflicts_with_all = ["brief", "calls"])]
    tool: Option<String>,
    /// Rank the passages of all descriptions, and say what needs each
    #[arg(long, conflicts_with_all = ["tool", "brief", "calls"])]
    passages: bool,
    /// Print only what there is to do, as short JSON
    #[arg(long, conflicts_with_all = ["format", "calls"])]
    brief: bool,
    /// The tokenizer to count with
    #[arg(long, value_name = "NAME", default_value = "o200k_base", value_parser = ["o200k_base", "cl100k_base"])]
    tokenizer: String,
    /// Also show every tool, cut and lint finding, what each client sends, and the prices
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    calls: Calls,
    #[command(flatten)]
    output: Output,
}

impl Arguments {
    fn rows(&self) -> usize {
        if self.all { usize::MAX } else { ROWS_SHOWN }
    }
}

fn kind_of_cut(kind: &str) -> Result<String, UsageError> {
    let kinds = cuts::RULES.iter().map(|rule| rule.about.id);
    match nearest(kind.trim(), kinds).unwrap_or_default() {
        known if known == kind.trim() => Ok(known.to_owned()),
        meant => Err(UsageError::new(format!(
            "it is no kind of cut; the nearest is `{meant}`"
        ))),
    }
}

pub async fn run(arguments: Arguments, given: &Settings) -> Result<Exit, Error> {
    let mut resolved = Resolved::load(given)?;
    if arguments.tool.is_some() || arguments.brief || arguments.passages {
        resolved = resolved.without_sizing_probes();
    }
    let mut run_files = RunFiles::check_for_servers(&resolved, &arguments.calls.calls)?;
    if let Some(path) = &arguments.slim {
        run_files.add_output("--slim", path)?;
    }
    let prices = resolved.run.prices()?;
    let accounts = resolved.run.accounts()?;
    let settings = resolved.only_settings()?;
    let task_file = settings.tasks.as_deref().map(tasks::read).transpose()?;
    let mut measured = match client_config::entry_chosen_by(settings)? {
        Some(entry) => measure_entry(entry, settings).await?.0,
        None => {
            Builds::default()
                .measure(resolved.only_server()?, None)
                .await
        }
    };
    measured.server.tasks = task_file;
    let measured = measured.with_provider_counts(&accounts).await;
    let observation = measured.observation()?;
    let server = &measured.server;
    let tokenizer = if arguments.tokenizer == Tokenizer::Cl100k.name() {
        Tokenizer::Cl100k
    } else {
        Tokenizer::O200k
    };
    let tasks = measured.tasks();
    if let Some(tasks) = &tasks {
        tasks.check_names_a_tool()?;
    }
    let limits = &server.settings.limits;
    let whole_profile =
        || measured.profile(tasks.as_ref(), tokenizer, resolved.run.context, &prices);
    let listed = CalledServer {
        name: &measured.name,
        observation,
        disabled: &[],
    };
    let usage = arguments
        .calls
        .usage([listed], None, &server.secrets)?
        .pop();
    if let Some(name) = &arguments.tool {
        let profile = whole_profile()?;
        let index = position_of(name, &profile)?;
        let sizes = parameter_sizes::measure_parameters(
            &observation.counted.capture.tools()[index],
            tokenizer,
        );
        let tool = ToolProfile::new(&profile, index, &sizes, measured.sources(), &server.secrets);
        arguments.output.print(&tool, usize::MAX, || {
            let meter = limits.basis.for_server(&measured.name);
            tool_wording::document(
                &tool,
                limits.basis,
                meter.each_tool(&observation.counted)[index],
            )
        })?;
    } else if arguments.passages {
        let ranked = RankedPassages::new(&measured, tasks.as_ref())?;
        arguments
            .output
            .print(&ranked, usize::MAX, || ranked.document(arguments.rows()))?;
    } else if arguments.brief {
        console::print(&render::json(&Brief::new(&whole_profile()?)))?;
    } else if arguments.output.is_json() {
        let mut profile = whole_profile()?;
        profile.usage = usage;
        console::print(&render::json(&profile))?;
    } else {
        let overview = Overview::new(
            &measured.name,
            observation,
            &server.settings,
            tasks.as_ref(),
            &server.secrets,
        );
        let mut blocks = overview_wording::document(&overview);
        blocks.extend(overview_wording::answers(&overview, arguments.all));
        if let Some(calls) = &usage {
            blocks.push(Block::Subheading("Calls".to_owned(), None));
            blocks.extend(calls::wording::blocks(calls, arguments.rows()));
            blocks.extend(calls::wording::leftovers(calls));
        }
        // Only the details have another tokenizer's figures and a provider's count.
        if arguments.all || tokenizer != Tokenizer::O200k || !accounts.is_empty() {
            blocks.extend(detail_wording::document(&whole_profile()?));
        }
        arguments.output.print(&overview, usize::MAX, || blocks)?;
    }
    if arguments.slim.is_some() || !arguments.apply.is_empty() {
        applying::apply_cuts(&arguments, &measured, tasks.as_ref())?;
    }
    for warning in measured.warnings() {
        console::warn(&warning);
    }
    run::sarif::save(&resolved, std::slice::from_ref(&measured), &[])?;
    Ok(Exit::Passed)
}

fn position_of(name: &str, profile: &Profile) -> Result<usize, UsageError> {
    let names = profile.tools.iter().map(|tool| tool.name.as_str());
    names
        .clone()
        .position(|known| known == name)
        .ok_or_else(|| {
            let meant =
                nearest(name, names).map(|meant| format!("; the nearest is {}", quoted(meant)));
            UsageError::new(format!(
                "The server has no tool named {}{}.",
                quoted(name),
                meant.unwrap_or_default()
            ))
        })
}
