//! `mcp-cost record`: a server's command, with a line in a file for each call.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, sync_channel};

use mcp_cost_core::error::RunError;
use mcp_cost_core::formats::masking::masked;
use mcp_cost_core::framing::Overheard;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_core::tokens::Tokenizer;
use mcp_cost_io::relay::Heard;
use mcp_cost_io::{console, programs, relay};

use crate::run::calls::exchange::Exchange;
use crate::run::calls::file;
use crate::run::calls::line::CallLine;
use crate::run::exit::{Error, Exit};
use crate::run::output_paths::RunFiles;
use crate::settings::environment;

/// How many pieces of up to 64 KiB may wait to be counted.
const BACKLOG: usize = 1024;

#[derive(clap::Args)]
pub struct Arguments {
    /// The file to which a line is added for each call
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The server's name in those lines [default: the name that the server gives itself]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
    /// The command that starts the server
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

/// Returns only if the server cannot be started.
pub fn run(arguments: Arguments) -> Result<Exit, Error> {
    let Arguments { out, name, command } = arguments;
    // A client starts us without a shell, so we expand `~` ourselves.
    let out = match (out.strip_prefix("~"), std::env::home_dir()) {
        (Ok(within), Some(home)) => home.join(within),
        _ => out,
    };
    RunFiles(
        command
            .iter()
            .map(PathBuf::from)
            .filter(|path| path.is_file())
            .collect(),
    )
    .add_output("--out", &out)?;
    let (listener, heard) = sync_channel(BACKLOG);
    // Counting has a thread of its own, so that no message waits for it.
    let writer = std::thread::spawn(move || write_calls(&heard, &out, name.as_deref()));
    let program = command[0].to_string_lossy();
    let mut server = programs::command(&program, &command[1..], Path::new("."));
    let status = relay::through(&mut server, listener).map_err(|error| {
        let program = environment::secrets().quote(&program);
        RunError::new(format!(
            "{program} cannot be started: {error}. Check the command after `--`."
        ))
    })?;
    let _ = writer.join();
    relay::end_as(status)
}

/// The same relay, to a trial's stand-in in place of a server. The stand-in stays in the trial's own
/// process, so that the real server's keys are in no file that an agent is given.
pub fn stand_in(socket: &Path) -> Result<Exit, Error> {
    relay::to_socket(socket).map_err(|error| {
        RunError::new(format!(
            "The trial that this server belongs to cannot be reached: {error}."
        ))
    })?;
    Ok(Exit::Passed)
}

fn write_calls(heard: &Receiver<Heard>, out: &Path, name: Option<&str>) {
    // A client may kill us right after its first answer, and that call must be in the file by then.
    Tokenizer::O200k.count("warm up");
    let secrets = environment::secrets();
    let mut exchange = Exchange::default();
    let (mut requests, mut answers) = (Overheard::default(), Overheard::default());
    let mut has_warned = false;
    for piece in heard {
        let calls: Vec<_> = match &piece {
            Heard::FromClient(bytes, now) => {
                let messages = requests.push(bytes).into_iter();
                messages
                    .filter_map(|message| exchange.client_said(&message, *now))
                    .collect()
            }
            Heard::FromServer(bytes, now) => {
                let messages = answers.push(bytes).into_iter();
                messages
                    .filter_map(|message| exchange.server_said(&message, *now))
                    .collect()
            }
            Heard::End(now) => exchange.end(*now),
        };
        for call in calls {
            let line = CallLine::new(
                call,
                exchange.client.as_deref(),
                name.or(exchange.server.as_deref()),
            );
            if let Err(error) = file::append(out, &masked(line, &secrets))
                && !std::mem::replace(&mut has_warned, true)
            {
                console::warn(&format!(
                    "mcp-cost cannot record calls in {}: {error}. The server goes on. Check `--out`.",
                    quoted(&out.to_string_lossy())
                ));
            }
        }
        if matches!(piece, Heard::End(_)) {
            return;
        }
    }
}
