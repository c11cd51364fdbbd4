//! Running the shell commands of `install` and `build`.

use std::ffi::OsString;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use mcp_cost_core::secrets::Secrets;

use crate::platform::ProcessGroup;
use crate::{platform, programs};

const LONGEST_RUN: Duration = Duration::from_secs(30 * 60);
/// More is read than shown, so that a secret is masked before the cut can split it.
const OUTPUT_READ_BYTES: u64 = 32 * 1024;
const OUTPUT_SHOWN_LINES: usize = 30;

#[derive(Clone)]
pub struct ScriptFailure {
    /// Completes a sentence that starts with the script's name.
    pub problem: String,
    /// The end of what the script wrote, masked.
    pub output: String,
}

/// Runs the lines of `script` until one fails. Their output is kept for a failure alone.
pub async fn run(
    script: &str,
    directory: &Path,
    environment: Vec<(OsString, OsString)>,
    secrets: &Secrets,
) -> Result<(), ScriptFailure> {
    log::debug!(
        "script in {}: {}",
        directory.display(),
        secrets.scrub_log(script)
    );
    let ran = async { outcome(shell_command(script, directory, &environment)?).await };
    let (status, output) = ran.await.map_err(|error| ScriptFailure {
        problem: format!("cannot be started: {error}"),
        output: String::new(),
    })?;
    log::debug!("script ended");
    let problem = match status {
        Some(status) if status.success() => return Ok(()),
        Some(status) => platform::describe_exit(status),
        None => format!(
            "did not end within {}",
            humantime::format_duration(LONGEST_RUN)
        ),
    };
    let output = secrets.scrub_log(&output);
    let lines: Vec<_> = output.trim_end().lines().collect();
    Err(ScriptFailure {
        problem,
        output: lines[lines.len().saturating_sub(OUTPUT_SHOWN_LINES)..].join("\n"),
    })
}

fn shell_command(
    script: &str,
    directory: &Path,
    environment: &[(OsString, OsString)],
) -> std::io::Result<Command> {
    let mut script = programs::with_venv_layout(script, platform::VENV_PROGRAMS).into_owned();
    if cfg!(windows) {
        // Windows has a `python3` that only opens its store.
        script.insert_str(0, "python3() { python \"$@\"; }; ");
    }
    let mut command = Command::new(platform::shell()?);
    command
        .args(["-e", "-c", &script])
        .current_dir(directory)
        .env_clear()
        .envs(environment.iter().cloned());
    Ok(command)
}

/// The status is `None` if the time ran out.
async fn outcome(command: Command) -> std::io::Result<(Option<ExitStatus>, String)> {
    let mut log = tempfile::tempfile()?;
    let mut command = tokio::process::Command::from(command);
    command
        .stdin(Stdio::null())
        .stdout(log.try_clone()?)
        .stderr(log.try_clone()?);
    let mut group = ProcessGroup::spawn(&mut command, Vec::new())?;
    let status = tokio::time::timeout(LONGEST_RUN, group.child.wait())
        .await
        .ok()
        .transpose()?;
    drop(group);
    let mut end = Vec::new();
    log.seek(SeekFrom::Start(
        log.metadata()?.len().saturating_sub(OUTPUT_READ_BYTES),
    ))?;
    log.read_to_end(&mut end)?;
    Ok((status, String::from_utf8_lossy(&end).into_owned()))
}

/// What a quick command prints. `None` if it fails.
pub async fn answer_of(
    command: &[String],
    directory: &Path,
    environment: Vec<(OsString, OsString)>,
) -> Option<String> {
    let (program, arguments) = command.split_first()?;
    let command = programs::command_with_only(&environment, program, arguments, directory);
    let (status, output) = outcome(command).await.ok()?;
    status?.success().then_some(output)
}
