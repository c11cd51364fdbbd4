//! The log that `--verbose` turns on. The code that starts a program or sends a request writes to
//! it with `log::debug!`, and masks its own server's secrets first.

use std::io::Write;
use std::time::Instant;

use mcp_cost_core::render::escape;
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::text::phrases::shorten;

/// Enough to tell a message by. A whole list is what `measure --json` prints.
const LONGEST_LINE: usize = 1000;

/// `secrets` are those of our own environment.
pub fn start(secrets: Secrets) {
    let started = Instant::now();
    env_logger::Builder::new()
        // The crates that we use know nothing of what is secret.
        .filter_module("mcp_cost", log::LevelFilter::Debug)
        .format(move |out, record| {
            let text = secrets.scrub_log(&record.args().to_string());
            let seconds = started.elapsed().as_secs_f64();
            writeln!(
                out,
                "[{seconds:7.3}s] {}",
                escape::line(&shorten(&text, LONGEST_LINE))
            )
        })
        .init();
}
