//! Measures, gates and shrinks the context cost of MCP servers.
//!
//! A run flows one way: settings, capture, count, compare, judge, report, render, publish.
#![cfg_attr(fuzzing, no_main)]

// The core, which touches no file, network, process, environment, clock or terminal.
mod analysis;
mod budget;
mod capture;
mod count;
mod diff;
mod framing;
mod history;
mod json;
mod layout;
mod leaderboard;
mod limits;
mod lookalike;
mod measurement;
mod observation;
mod report;
mod saved;
mod secrets;
mod stack;
mod text;
mod verify;
mod words;

// Renderers, which lay out a finished report.
mod badge;
mod render;

// Edges, which touch the outside world.
mod console;
mod git;
mod github;
mod mcp;
mod net;
mod platform;
mod providers;
mod store;

// Wiring.
mod cli;
mod commands;
mod exit;
mod gate;
mod settings;

#[cfg(test)]
mod contract;
#[cfg(any(test, fuzzing))]
mod fuzz;
#[cfg(test)]
mod testing;

use exit::{Exit, Stop};

fn main() -> std::process::ExitCode {
    let exit = run().unwrap_or_else(|stop| {
        console::error(&stop.message, &stop.log);
        stop.exit
    });
    platform::end_all();
    (exit as u8).into()
}

fn run() -> Result<Exit, Stop> {
    let (command, settings) = cli::parse()?;
    let cannot_start =
        |error: std::io::Error| Stop::new(Exit::Error, format!("mcp-cost cannot start: {error}."));
    // Commands run on this thread. The worker drains pipes and hears signals while they count.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
        .map_err(cannot_start)?;
    let exit = runtime.block_on(async {
        platform::supervise().map_err(cannot_start)?;
        command.run(settings).await
    });
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    exit
}
