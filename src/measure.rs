//! `mcp-cost measure`.

use std::path::PathBuf;

use mcp_cost_core::error::UsageError;
use mcp_cost_core::formats::layout::Layout;
use mcp_cost_core::render;
use mcp_cost_core::report::measurement;
use mcp_cost_core::tokens::side_by_side;
use mcp_cost_io::{console, files};

use crate::run::exit::{Error, Exit};
use crate::run::output_paths::RunFiles;
use crate::run::printing::Output;
use crate::run::{Builds, results};
use crate::settings::{Resolved, Settings};

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder in which to write `results/` and `badges/`
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    #[command(flatten)]
    output: Output,
}

pub async fn run(arguments: Arguments, given: &Settings) -> Result<Exit, Error> {
    if arguments.out.extension() == Some("json".as_ref()) {
        let message =
            "`--out` takes a folder. For the measurement as one file, use `--json > FILE`.";
        return Err(UsageError::new(message).into());
    }
    let mut exit = Exit::Passed;
    let mut builds = Builds::default();
    let resolved = Resolved::load(given)?;
    for server in resolved.servers()? {
        let mut run_files = RunFiles(Vec::from_iter(
            server.launch().from.iter().map(PathBuf::from),
        ));
        let measured = builds.measure(server, None).await;
        let observation = match measured.observation() {
            Ok(observation) => observation,
            Err(error) => {
                error.print();
                if arguments.output.is_json() {
                    console::print(&render::json(&measured.measurement()))?;
                }
                exit = exit.max(error.exit());
                continue;
            }
        };
        let write_evidence = || {
            observation.counted.model();
            let measurement = measured.measurement();
            (render::json(&measurement), measurement)
        };
        // The summary shows two more counts. Claude's takes about as long as all the rest.
        let ((evidence, measurement), _) =
            side_by_side(write_evidence, || observation.counted.claude());
        let changes = results::badge_and_evidence(&measured.name, &measured.badge(), evidence);
        for change in &changes {
            run_files.add_output("--out", &arguments.out.join(&change.path))?;
        }
        files::apply(&arguments.out, &changes)?;
        arguments.output.print(&measurement, 0, || {
            measurement::document(&measured.name, observation, &measured.server.secrets)
        })?;
        for warning in measured.warnings() {
            console::warn(&warning);
        }
        if observation.counted.tools.is_empty() {
            console::warn("The server lists no tools.");
        }
        let layout = Layout::for_server(&measured.name);
        let [evidence, badge] =
            [layout.measurement(), layout.badge_json()].map(|path| arguments.out.join(path));
        console::note(&format!(
            "Wrote {} and {}.",
            evidence.display(),
            badge.display()
        ));
    }
    Ok(exit)
}
