//! A server's process: starting it, keeping the end of its log, and leaving nothing of it behind.

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use mcp_cost_core::list::observation::{ErrorKind, Failure};
use mcp_cost_core::list::resolved::PackageVersions;
use mcp_cost_core::secrets::{Secrets, harmless};
use mcp_cost_core::text::phrases::quoted;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use url::Url;

use super::Options;
use super::endpoint::Endpoint;
use super::opening::asks_for_credentials;
use crate::platform::ProcessGroup;
use crate::{platform, programs};

/// More is kept than shown, so that a secret is masked before the cut can split it.
const LOG_KEPT_BYTES: usize = 32 * 1024;
const LOG_SHOWN_BYTES: usize = 3000;
const LOG_SHOWN_LINES: usize = 30;
const TERMINATE_GRACE: Duration = Duration::from_secs(2);
/// A descendant may hold a pipe open, so its end is not waited for without limit.
pub const PIPE_GRACE: Duration = Duration::from_millis(200);
const CONTAINER_CAPS: [&str; 4] = [
    "--memory=1g",
    "--pids-limit=512",
    "--cap-drop=ALL",
    "--security-opt=no-new-privileges",
];

/// A program, with all that it is started with.
pub struct Invocation {
    pub program: String,
    pub arguments: Vec<String>,
    pub directory: PathBuf,
    /// The whole environment of the process that we start.
    pub environment: Vec<(OsString, OsString)>,
    pub container: Option<Container>,
}

impl Invocation {
    pub(super) fn command(&self) -> Command {
        programs::command_with_only(
            &self.environment,
            &self.program,
            &self.arguments,
            &self.directory,
        )
        .into()
    }

    pub(super) fn log(&self) {
        let words = [std::slice::from_ref(&self.program), &self.arguments].concat();
        let is_file = |word: &str| self.directory.join(word).exists();
        log::debug!(
            "launch in {}: {}",
            self.directory.display(),
            harmless::command(&words, is_file, &mut Secrets::default()).join(" ")
        );
    }
}

/// Whether a log shows a server for version 1 of the Python package `mcp` that got version 2.
pub fn needs_the_older_python_sdk(log: &str) -> bool {
    const SIGNS: [&str; 4] = [
        "No module named 'mcp.server.fastmcp'",
        "'Server' object has no attribute 'list_",
        "cannot import name 'FastMCP' from 'mcp",
        "cannot import name 'McpError' from 'mcp",
    ];
    SIGNS.iter().any(|sign| log.contains(sign))
}

pub struct Container {
    pub image: String,
    /// All that the server is given in there.
    pub environment: Vec<(String, String)>,
}

pub struct Process {
    pub group: ProcessGroup,
    log: Arc<Mutex<Vec<u8>>>,
    readers: JoinSet<()>,
    _environment_file: Option<tempfile::NamedTempFile>,
}

impl Process {
    /// With a `url`, its output is a log too; without one, its input and output are left to the
    /// caller.
    pub fn start(
        launch: &Invocation,
        url: Option<&Url>,
        options: &Options,
    ) -> Result<Self, Failure> {
        launch.log();
        let cannot_start = |error| cannot_start(launch, error, options);
        let mut cleanup = Vec::new();
        let mut environment_file = None;
        let mut command = match &launch.container {
            None => launch.command(),
            Some(container) => {
                let name = format!("mcp-cost-{:016x}", fastrand::u64(..));
                // The variables go in a file, so that their values reach neither the process list
                // nor the Docker client's own settings.
                let file =
                    environment_file.insert(write_environment(container).map_err(cannot_start)?);
                let docker = |arguments: &[&str]| {
                    programs::command_with_only(
                        &launch.environment,
                        "docker",
                        arguments,
                        &launch.directory,
                    )
                };
                // The container outlives a killed client. Without `kill`, podman's `rm` waits ten seconds.
                cleanup = vec![docker(&["kill", &name]), docker(&["rm", "--force", &name])];
                let mut command =
                    docker(&["run", "--rm", "--interactive", "--init", "--name", &name]);
                let port = url.and_then(Url::port_or_known_default);
                command
                    .args(CONTAINER_CAPS)
                    .arg("--env-file")
                    .arg(file.path())
                    .args(port.map(|port| format!("--publish=127.0.0.1:{port}:{port}")))
                    .args(["--entrypoint", &launch.program, "--", &container.image])
                    .args(&launch.arguments);
                command.into()
            }
        };
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let group = ProcessGroup::spawn(&mut command, cleanup).map_err(cannot_start)?;
        let mut process = Self {
            group,
            log: Arc::default(),
            readers: JoinSet::new(),
            _environment_file: environment_file,
        };
        let stderr = process.group.child.stderr.take();
        let stdout = process.group.child.stdout.take_if(|_| url.is_some());
        process.drain(stderr);
        process.drain(stdout);
        Ok(process)
    }

    /// Reads the pipe from the moment the server starts, because a full pipe would block the
    /// server.
    fn drain(&mut self, pipe: Option<impl AsyncRead + Unpin + Send + 'static>) {
        let Some(mut pipe) = pipe else { return };
        let log = Arc::clone(&self.log);
        self.readers.spawn(async move {
            let mut buffer = vec![0; LOG_KEPT_BYTES];
            while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
                let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
                log.extend_from_slice(&buffer[..length]);
                let excess = log.len().saturating_sub(LOG_KEPT_BYTES);
                log.drain(..excess);
            }
        });
    }

    /// The failure of a server that has ended, or has closed its output, `when` it should not have.
    pub async fn ended(&mut self, when: &str, secrets: &Secrets) -> Failure {
        let status = timeout(Duration::from_secs(1), self.group.child.wait())
            .await
            .ok()
            .and_then(Result::ok);
        let how = status.map_or("closed its output".to_owned(), platform::describe_exit);
        let log = masked_tail(&self.log, &mut self.readers, secrets).await;
        let (kind, next_step) = if log.lines().any(asks_for_credentials) {
            (
                ErrorKind::Auth,
                "It seems to want credentials. Pass them with `env`; a dummy value is often enough for a list.",
            )
        } else if log.contains("GLIBC_") {
            (
                ErrorKind::Unreachable,
                "It was built for a newer C library than it runs on. In a workflow, use the `runner/` action, which runs it where it was built.",
            )
        } else if needs_the_older_python_sdk(&log) {
            (
                ErrorKind::Unreachable,
                "It is written for version 1 of the package `mcp`, and a fresh install gets version 2. Require `mcp<2`.",
            )
        } else if log.contains("ModuleNotFoundError") || log.contains("ImportError") {
            (
                ErrorKind::Unreachable,
                "An import failed. Check that its dependencies are installed, in versions that it works with.",
            )
        } else if log.contains("npx canceled") {
            (
                ErrorKind::Unreachable,
                "Give `npx` the flag `-y`, so that it installs without asking.",
            )
        } else if status.is_some_and(|status| status.success()) {
            (
                ErrorKind::NotMcp,
                "Check that the command starts an MCP server, and keeps it running.",
            )
        } else {
            (
                ErrorKind::Unreachable,
                "Check that it is built, and that the command runs by itself.",
            )
        };
        Failure::new(kind, format!("The server {how} {when}. {next_step}"))
    }

    pub async fn until_it_serves(
        &mut self,
        endpoint: &Endpoint,
        deadline: Instant,
        options: &Options,
    ) -> Result<(), Failure> {
        let wait = async {
            while !endpoint.answers().await {
                // A command that succeeds may have left the server running behind it.
                if self
                    .group
                    .child
                    .try_wait()
                    .is_ok_and(|status| status.is_some_and(|status| !status.success()))
                {
                    return Err(self
                        .ended(
                            &format!("before {} answered", endpoint.shown()),
                            &options.secrets,
                        )
                        .await);
                }
                sleep(Duration::from_millis(25)).await;
            }
            Ok(())
        };
        timeout_at(deadline, wait).await.unwrap_or_else(|_| {
            let limit = humantime::format_duration(options.timeout);
            Err(Failure::new(ErrorKind::Timeout, format!("{} did not answer within {limit} of starting the command. Check the port, or raise `timeout`.", endpoint.shown())))
        })
    }

    pub fn resolved(&self) -> PackageVersions {
        super::packages::identify_processes(&self.group.processes())
    }

    /// Ends the whole group, and gives the end of its log.
    pub async fn stop(mut self, secrets: &Secrets) -> String {
        self.group.terminate();
        let _ = timeout(TERMINATE_GRACE, self.group.child.wait()).await;
        let Self {
            group,
            log,
            mut readers,
            ..
        } = self;
        drop(group);
        masked_tail(&log, &mut readers, secrets).await
    }
}

async fn masked_tail(log: &Mutex<Vec<u8>>, readers: &mut JoinSet<()>, secrets: &Secrets) -> String {
    let _ = timeout(PIPE_GRACE, async {
        while readers.join_next().await.is_some() {}
    })
    .await;
    let log = secrets.scrub_log(&String::from_utf8_lossy(
        &log.lock().unwrap_or_else(PoisonError::into_inner),
    ));
    let lines: Vec<_> = log[log.ceil_char_boundary(log.len().saturating_sub(LOG_SHOWN_BYTES))..]
        .trim_end()
        .lines()
        .collect();
    lines[lines.len().saturating_sub(LOG_SHOWN_LINES)..].join("\n")
}

fn write_environment(container: &Container) -> std::io::Result<tempfile::NamedTempFile> {
    let mut file = tempfile::NamedTempFile::new()?;
    for (name, value) in &container.environment {
        if value.contains('\n') {
            return Err(std::io::Error::other(format!(
                "Docker cannot be given {}, whose value has several lines",
                quoted(name)
            )));
        }
        writeln!(file, "{name}={value}")?;
    }
    Ok(file)
}

fn cannot_start(launch: &Invocation, error: std::io::Error, options: &Options) -> Failure {
    let program = options.secrets.quote(if launch.container.is_some() {
        "docker"
    } else {
        &launch.program
    });
    let message = match error.kind() {
        _ if !launch.directory.is_dir() => format!(
            "The folder {} does not exist. Check `working-directory`.",
            quoted(&launch.directory.to_string_lossy())
        ),
        std::io::ErrorKind::NotFound
            if !cfg!(windows) && harmless::is_a_windows_path(&launch.program) =>
        {
            format!(
                "{program} is a path on Windows, which this machine does not have. Name the program without its folder, or give its path here."
            )
        }
        std::io::ErrorKind::NotFound if options.in_container => format!(
            "{program} was not found. The action's container has Node, Python and uv, and none of the runner's programs. \
             Build the server in an earlier step, or use the `runner/` action."
        ),
        std::io::ErrorKind::NotFound => {
            format!("{program} was not found. Install or build it first, or correct the command.")
        }
        _ => format!("{program} cannot be started: {error}. Check the command."),
    };
    Failure::new(ErrorKind::Unreachable, message)
}
