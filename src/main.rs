//! Measures, gates and shrinks the context cost of MCP servers.
//!
//! A run flows one way: settings, capture, count, compare, judge, report, render, publish.
#![cfg_attr(fuzzing, no_main)]

mod action;
mod board;
mod check;
mod cli;
mod client_configs;
mod diff;
mod explain;
mod history;
mod init;
mod measure;
mod profile;
mod record;
mod run;
mod settings;
mod stack;
mod tighten;
mod trial;
mod verify;
mod view;

#[cfg(any(test, fuzzing))]
mod fuzz;
#[cfg(test)]
mod tests;

use std::process::ExitCode;

use mcp_cost_io::platform;

/// Comparing large schemas spends half of its time in the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The limits on nesting are made for this stack, and Windows gives its main thread far less.
const STACK_BYTES: usize = 8 << 20;

fn main() -> std::io::Result<ExitCode> {
    let thread = std::thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(run_the_command)?;
    Ok(thread
        .join()
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

fn run_the_command() -> ExitCode {
    let outcome = cli::parse().and_then(|(command, settings)| command.run(settings));
    let exit = outcome.unwrap_or_else(|error| {
        error.print();
        error.exit()
    });
    platform::end_all();
    (exit as u8).into()
}
