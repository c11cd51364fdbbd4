//! `mcp-cost profile`.

mod json;
mod parameter_sizes;
mod tool_wording;
pub mod wording;

use std::path::PathBuf;

use json::{Brief, ToolProfile};
use mcp_cost_core::error::UsageError;
use mcp_cost_core::formats::advice::Saving;
use mcp_cost_core::formats::profile::Profile;
use mcp_cost_core::json::{Json, canonical_array};
use mcp_cost_core::render;
use mcp_cost_core::render::document::omission;
use mcp_cost_core::rules::cuts;
use mcp_cost_core::rules::ignore::IgnoreList;
use mcp_cost_core::tasks::TaskReview;
use mcp_cost_core::text::phrases::{nearest, quoted, thousands};
use mcp_cost_core::tokens::{Tokenizer, views};
use mcp_cost_io::{console, files};

use crate::run;
use crate::run::Builds;
use crate::run::calls::Calls;
use crate::run::calls::tally::CalledServer;
use crate::run::exit::{Error, Exit};
use crate::run::output_paths::RunFiles;
use crate::run::printing::Output;
use crate::settings::{Resolved, Settings, tasks};

const TOOLS_SHOWN: usize = 10;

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
    /// Print only what there is to do, as short JSON
    #[arg(long, conflicts_with_all = ["format", "calls"])]
    brief: bool,
    /// The tokenizer to count with
    #[arg(long, value_name = "NAME", default_value = "o200k_base", value_parser = ["o200k_base", "cl100k_base"])]
    tokenizer: String,
    /// List every tool, cut and lint finding
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    calls: Calls,
    #[command(flatten)]
    output: Output,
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
    if arguments.tool.is_some() || arguments.brief {
        resolved = resolved.without_sizing_probes();
    }
    let mut run_files = RunFiles::check_for_servers(&resolved, &arguments.calls.calls)?;
    if let Some(path) = &arguments.slim {
        run_files.add_output("--slim", path)?;
    }
    let prices = resolved.run.prices()?;
    let accounts = resolved.run.accounts()?;
    let mut server = resolved.only_server()?;
    server.tasks = server
        .settings
        .tasks
        .as_deref()
        .map(tasks::read)
        .transpose()?;
    let measured = Builds::default()
        .measure(server, None)
        .await
        .with_provider_counts(&accounts)
        .await;
    let observation = measured.observation()?;
    let server = &measured.server;
    let tokenizer = if arguments.tokenizer == Tokenizer::Cl100k.name() {
        Tokenizer::Cl100k
    } else {
        Tokenizer::O200k
    };
    let tasks = measured.tasks();
    let mut profile = measured.profile(tasks.as_ref(), tokenizer, resolved.run.context, &prices)?;
    let listed = CalledServer {
        name: &measured.name,
        observation,
        disabled: &[],
    };
    profile.usage = arguments
        .calls
        .usage([listed], None, &server.secrets)?
        .pop();
    let tools = observation.counted.capture.tools();
    let meter = server.settings.limits.basis.for_server(&measured.name);
    if let Some(name) = &arguments.tool {
        let index = position_of(name, &profile)?;
        let sizes = parameter_sizes::measure_parameters(&tools[index], tokenizer);
        let tool = ToolProfile::new(&profile, index, &sizes, measured.sources(), &server.secrets);
        arguments.output.print(&tool, usize::MAX, || {
            let blocks = tool_wording::document(&tool);
            let tokens = meter.each_tool(&observation.counted)[index];
            wording::with_basis(blocks, meter.basis, tokens)
        })?;
    } else if arguments.brief {
        console::print(&render::json(&Brief::new(&profile)))?;
    } else {
        let rows = if arguments.all {
            usize::MAX
        } else {
            TOOLS_SHOWN
        };
        arguments.output.print(&profile, rows, || {
            let blocks = wording::document(&profile, rows);
            wording::with_basis(blocks, meter.basis, meter.total(&observation.counted))
        })?;
    }
    if arguments.slim.is_some() || !arguments.apply.is_empty() {
        apply_cuts(
            &arguments,
            tools,
            tokenizer,
            &server.settings.limits.ignore,
            &profile,
            tasks.as_ref(),
        )?;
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

fn apply_cuts(
    arguments: &Arguments,
    tools: &[Json],
    tokenizer: Tokenizer,
    ignore: &IgnoreList,
    profile: &Profile,
    tasks: Option<&TaskReview>,
) -> Result<(), Error> {
    let before = &profile.views;
    let warnings = mcp_cost_core::report::cuts::warnings(&profile.suggestions, &arguments.apply);
    let shown = if arguments.all {
        usize::MAX
    } else {
        TOOLS_SHOWN
    };
    for warning in warnings.iter().take(shown) {
        console::warn(warning);
    }
    if let Some(rest) = omission(warnings.len(), shown) {
        console::warn(&format!("{rest} `--all` shows each such sentence."));
    }
    let edited = cuts::edited(tools, &arguments.apply, ignore);
    if !arguments.apply.is_empty() {
        let wire = tokenizer.count(&canonical_array(&edited));
        let model = tokenizer.count(&views::model(&edited));
        let [wire_before, wire, model_before, model] =
            [before.wire, wire, before.model, model].map(thousands);
        console::note(&format!(
            "With these cuts and the safe ones, the list goes from {wire_before} to {wire} tokens, and the part that a model is sent from {model_before} to {model}."
        ));
    }
    let is_applied = |saving: &&Saving| arguments.apply.iter().any(|kind| *kind == *saving.kind);
    let changes_words = profile
        .savings
        .iter()
        .filter(is_applied)
        .any(|saving| saving.evidence.is_some());
    match tasks
        .filter(|tasks| !tasks.clients.is_empty())
        .map(|tasks| tasks.effect_of(&edited))
    {
        Some(effect) if !effect.lost.is_empty() => {
            console::warn(&format!("The edited list {effect}."))
        }
        Some(effect) => console::note(&format!("The edited list {effect}.")),
        None if changes_words => console::warn(
            "These cuts change words, and are unchecked. Set `tasks` to see whether a search still finds each tool.",
        ),
        None => {}
    }
    if let Some(path) = &arguments.slim {
        files::write(path, &(Json::Array(edited).indented(0) + "\n"))?;
        console::note(&format!("Wrote {}.", path.display()));
    }
    Ok(())
}
