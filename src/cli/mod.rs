//! The command line. The flags that are settings come from their declaration.

mod help;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use mcp_cost_core::error::{RunError, UsageError};
use mcp_cost_core::render;
use mcp_cost_core::text::phrases::{quoted, series};
use mcp_cost_io::{console, platform, verbose};

use crate::board::{site, sweep};
use crate::run::exit::{Error, Exit};
use crate::settings::{Settings, catalog, environment, flags};
use crate::{
    action, check, diff, explain, history, init, measure, profile, record, stack, tighten, trial,
    verify, view,
};

const CLOSING_HELP: &str = "To start, run `mcp-cost init` at the top of your server's repository.
After a command, `-h` shows its common flags and `--help` shows all.

Exit codes:
  0  It passed.
  1  A limit is broken, `trial` found harm, or `verify` found a mismatch.
  2  The flags, the config or an input file are wrong.
  3  The server or the baseline could not be read, or a commit failed.";

/// Count the tokens of an MCP server's tools, and keep them in check
#[derive(Parser)]
#[command(name = "mcp-cost", version, after_help = CLOSING_HELP, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log each launch, message and request to standard error
    #[arg(long, global = true, display_order = usize::MAX)]
    verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Count a server's tokens, and write the result and a badge
    Measure(measure::Arguments),
    /// Compare a server with its baseline, and fail on a broken limit
    Check(check::Arguments),
    /// Explain what changed between two saved tool lists
    Diff(diff::Arguments),
    /// Show where the tokens go, what to cut, and what the list costs
    Profile(profile::Arguments),
    /// Print the tools as one client sends them to a model
    View(view::Arguments),
    /// Give the tasks to a real agent, before and after a change
    Trial(trial::Arguments),
    /// Run a server for a client, and note each call in a file
    Record(record::Arguments),
    /// Say what a rule finds and why it matters, with an example
    Explain(explain::Arguments),
    /// Show how the token count changed over time or over releases
    History(history::Arguments),
    /// Lower the config's budgets to about 10% above today's figures
    Tighten(tighten::Arguments),
    /// Check a saved measurement by counting its tool list again
    Verify(verify::Arguments),
    /// Find this repository's server, and write a config and a workflow
    Init(init::Arguments),
    /// Show what several servers cost together
    Stack(stack::Arguments),
    /// Measure every server that a YAML file lists
    Sweep(sweep::Arguments),
    /// Build a web site that ranks the servers in a folder of results
    Site(site::Arguments),
    /// Run as the GitHub action
    Action,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of the config
    Schema,
    /// The server that `trial` gives to an agent
    #[command(hide = true)]
    StandIn { socket: std::path::PathBuf },
}

pub fn definition() -> clap::Command {
    help::arrange(Cli::command().mut_subcommands(flags::add_to))
}

/// Building the flags of all commands would be a large part of a quick run.
fn definition_for_this_run() -> clap::Command {
    let with_flags_if_typed = |command: clap::Command| {
        if std::env::args_os().any(|word| word == command.get_name()) {
            flags::add_to(command)
        } else {
            command
        }
    };
    help::arrange(Cli::command().mut_subcommands(with_flags_if_typed))
}

/// The command, and the settings that were given as flags.
pub fn parse() -> Result<(Command, Settings), Error> {
    let matches = definition_for_this_run()
        .try_get_matches()
        .map_err(|error| UsageError::new(misplaced(&error).unwrap_or_else(|| error.exit())))?;
    let given = matches
        .subcommand()
        .map(|(name, matches)| flags::given(name, matches))
        .transpose()?;
    let Cli { command, verbose } =
        Cli::from_arg_matches(&matches).map_err(|error| UsageError::new(error.to_string()))?;
    // The runner sets this when a job is run again with debug logging.
    let runner_debugs = environment::variable("RUNNER_DEBUG").is_some_and(|value| value == "1");
    if verbose || (runner_debugs && matches!(command, Command::Action)) {
        verbose::start(environment::secrets());
    }
    Ok((command, given.unwrap_or_default()))
}

/// A better message than the parser's, for an argument that belongs elsewhere.
fn misplaced(error: &clap::Error) -> Option<String> {
    if error.kind() != ErrorKind::UnknownArgument {
        return None;
    }
    let typed = error.get(ContextKind::InvalidArg)?.to_string();
    let mut words = std::env::args_os()
        .skip(1)
        .flat_map(|word| word.into_string());
    let command = words.find(|word| !word.starts_with('-'))?;
    if let Some(setting) = typed.strip_prefix("--").and_then(catalog::find) {
        let owners = series(setting.commands.iter().map(|command| quoted(command)), 10);
        let place = if owners.is_empty() {
            format!("never a flag. {}", setting.help())
        } else {
            format!("a flag of {owners}, not of `{command}`.")
        };
        return Some(format!("{} is {place}", quoted(&typed)));
    }
    (flags::takes_a_server(&command) && !typed.starts_with('-')).then(|| {
        format!("{} was not expected. Put a server's command after `--`, or give a saved list as `--from FILE`, or an address as `--url URL`.", quoted(typed.split('?').next().unwrap_or_default()))
    })
}

impl Command {
    pub fn run(self, given: Settings) -> Result<Exit, Error> {
        match self {
            // A relay leaves signals and child processes to the client, so it is not supervised.
            Self::Record(arguments) => record::run(arguments),
            Self::StandIn { socket } => record::stand_in(&socket),
            Self::Trial(arguments) => supervised(trial::run(arguments, &given)),
            Self::Measure(arguments) => supervised(measure::run(arguments, &given)),
            Self::Check(arguments) => supervised(check::run(arguments, &given)),
            Self::Diff(arguments) => supervised(async { diff::run(&arguments, &given) }),
            Self::Profile(arguments) => supervised(profile::run(arguments, &given)),
            Self::View(arguments) => supervised(view::run(arguments, &given)),
            Self::Explain(arguments) => supervised(async { explain::run(&arguments) }),
            Self::History(arguments) => supervised(history::run(arguments, &given)),
            Self::Tighten(arguments) => supervised(tighten::run(arguments, &given)),
            Self::Verify(arguments) => supervised(verify::run(arguments)),
            Self::Init(arguments) => supervised(init::run(arguments, &given)),
            Self::Stack(arguments) => supervised(stack::run(arguments, &given)),
            Self::Sweep(arguments) => supervised(sweep::run(arguments, &given)),
            Self::Site(arguments) => supervised(async { site::run(&arguments, &given) }),
            Self::Action => supervised(action::run(&given)),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut definition(), "mcp-cost", &mut script);
                console::print(&String::from_utf8_lossy(&script))?;
                Ok(Exit::Passed)
            }
            Self::Schema => {
                console::print(&render::json(&catalog::config_schema()))?;
                Ok(Exit::Passed)
            }
        }
    }
}

/// Runs a command so that a signal ends whatever it has started.
fn supervised(command: impl Future<Output = Result<Exit, Error>>) -> Result<Exit, Error> {
    let cannot_start =
        |error: std::io::Error| RunError::new(format!("mcp-cost cannot start: {error}."));
    // Commands run on this thread. The worker drains pipes and hears signals while they count.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(cannot_start)?;
    let exit = runtime.block_on(async {
        platform::supervise().map_err(cannot_start)?;
        command.await
    });
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    exit
}
