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

use commands::cli;
use io::platform;

/// Comparing large schemas spends half of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    let outcome = cli::parse().and_then(|(command, settings)| command.run(settings));
    let exit = outcome.unwrap_or_else(|error| {
        error.print();
        error.exit()
    });
    platform::end_all();
    (exit as u8).into()
}
