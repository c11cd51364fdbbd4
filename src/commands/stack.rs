//! `mcp-cost stack`.

use super::Output;
use crate::base::error::UsageError;
use crate::commands::exit::{Error, Exit};
use crate::commands::steps::group::{Group, discover, exit_of, name_of};
use crate::gate::Acceptance;
use crate::io::files;
use crate::list::saved;
use crate::render;
use crate::settings::{Layer, Resolved, RunSettings};

#[derive(clap::Args)]
pub struct Arguments {
    /// Measurements, saved lists, or a client's MCP config
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Find the configs of the clients on this machine, and total each apart
    #[arg(long, conflicts_with_all = ["files", "baseline", "output"])]
    discover: bool,
    #[command(flatten)]
    printing: Output,
}

pub async fn run(arguments: Arguments, given: &Layer) -> Result<Exit, Error> {
    let layer = Resolved::for_stack(given)?;
    let settings = RunSettings::from(&layer);
    let groups = match (
        arguments.discover,
        if arguments.files.is_empty() { &settings.stack[..] } else { &arguments.files },
    ) {
        (true, _) => discover()?,
        (false, []) => {
            return Err(UsageError::new(
                "Give measurements or a client's MCP config, or `--discover` to look for the configs.",
            )
            .into());
        }
        (false, files) => vec![Group::read(name_of(files), files)?],
    };
    let mut stacks = Vec::new();
    for group in groups {
        let mut stack = group.judge(&layer).await?;
        if settings.accept && stack.needs_acceptance() {
            stack.accept(Acceptance::Setting);
        }
        stacks.push(stack);
    }
    let json = if arguments.discover {
        serde_json::json!({"formatVersion": saved::FORMAT_VERSION, "clients": stacks})
    } else {
        serde_json::json!(stacks[0])
    };
    if let Some(path) = settings.output.as_deref() {
        files::write(path.as_ref(), &render::json(&json))?;
    }
    arguments.printing.print(&json, usize::MAX, || {
        stacks.iter().flat_map(|stack| render::stack::document(stack, "give `--accept`")).collect()
    });
    Ok(stacks.iter().map(|stack| exit_of(stack, &layer)).max().unwrap_or(Exit::Passed))
}
