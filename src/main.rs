//! Measures, gates and shrinks the context cost of MCP servers.
//!
//! A run flows one way: settings, capture, count, compare, judge, report, render, publish.
#![cfg_attr(fuzzing, no_main)]

mod analysis;
mod base;
mod commands;
mod diff;
mod formats;
mod gate;
mod io;
mod list;
mod render;
mod settings;

#[cfg(any(test, fuzzing))]
mod fuzz;
#[cfg(test)]
mod testing;

use commands::cli;
use commands::exit::{Exit, Stop};
use io::{console, platform};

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
