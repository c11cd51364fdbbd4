//! Measures, gates and shrinks the context cost of MCP servers.
//!
//! A run flows one way: settings, capture, count, compare, judge, report, render, publish.
#![cfg_attr(fuzzing, no_main)]

mod analysis;
mod base;
mod clients;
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

use base::error::RunError;
use commands::cli;
use commands::exit::{Error, Exit};
use io::platform;

/// Comparing large schemas spends half of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let exit = run().unwrap_or_else(|error| {
        error.print();
        error.exit()
    });
    platform::end_all();
    (exit as u8).into()
}

fn run() -> Result<Exit, Error> {
    let (command, settings) = cli::parse()?;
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
        command.run(settings).await
    });
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    exit
}
