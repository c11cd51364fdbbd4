//! An agent's process in a trial, and the socket on which it reaches our stand-in.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use mcp_cost_core::framing::Overheard;
use mcp_cost_core::json::Json;
use mcp_cost_core::size_limits;
use mcp_cost_io::platform::{LocalListener, ProcessGroup};
use mcp_cost_io::{private, programs};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::process::Command;

use super::clients::{Start, WORKING_FOLDER};

const STREAMS: [&str; 2] = ["stdout", "stderr"];
/// A client may be saving a renewed login, so it is asked to end before it is killed.
const TERMINATE_GRACE: Duration = Duration::from_secs(2);

pub struct AgentProcess<'a> {
    group: ProcessGroup,
    folder: &'a Path,
}

impl<'a> AgentProcess<'a> {
    /// It gets all of our variables, since its login may be among them. `folder` must be empty.
    pub fn start(
        program: &str,
        start: &Start,
        input: &str,
        folder: &'a Path,
    ) -> std::io::Result<Self> {
        let working_folder = folder.join(WORKING_FOLDER);
        private::create_folder(&working_folder)?;
        for (file, text) in &start.files {
            private::write(&folder.join(file), text)?;
        }
        for (link, target) in &start.links {
            private::link(&folder.join(link), target.as_ref())?;
        }
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let [stdout, stderr] =
            STREAMS.map(|stream| private::open(&folder.join(stream), File::options().write(true)));
        let mut command = Command::from(programs::command(
            program,
            &start.arguments,
            &working_folder,
        ));
        command
            .env("PWD", &working_folder)
            .envs(start.variables.iter().cloned());
        command.stdin(stdin).stdout(stdout?).stderr(stderr?);
        log::debug!("start {program}");
        let group = ProcessGroup::spawn(&mut command, Vec::new())?;
        Ok(Self { group, folder })
    }

    /// `None` if it is still running after `wait`.
    pub async fn end_within(&mut self, wait: Duration) -> Option<ExitStatus> {
        tokio::time::timeout(wait, self.group.child.wait())
            .await
            .ok()?
            .ok()
    }

    pub async fn stop(&mut self) {
        self.group.terminate();
        self.end_within(TERMINATE_GRACE).await;
    }

    pub fn kill(&self) {
        self.group.kill();
    }

    /// Completes once it has written more than we would read.
    pub async fn floods(folder: &Path) {
        let is_full = |stream: &&str| {
            let file = folder.join(stream).metadata();
            file.is_ok_and(|file| file.len() > size_limits::INPUT_BYTES as u64)
        };
        while !STREAMS.iter().any(is_full) {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    /// Its standard output and its standard error so far.
    pub fn output(&self) -> [String; 2] {
        STREAMS.map(|stream| {
            let mut bytes = Vec::new();
            if let Ok(file) = File::open(self.folder.join(stream)) {
                let _ = file
                    .take(size_limits::INPUT_BYTES as u64)
                    .read_to_end(&mut bytes);
            }
            String::from_utf8_lossy(&bytes).into_owned()
        })
    }
}

/// Answers the messages of each connection, and never returns. A client may start its server twice.
pub async fn serve(
    mut listener: LocalListener,
    answer: impl AsyncFn(Json) -> Option<String>,
) -> std::convert::Infallible {
    let mut connections = FuturesUnordered::new();
    loop {
        tokio::select! {
            accepted = listener.accept() => connections.extend(accepted.map(|stream| converse(stream, &answer))),
            Some(_) = connections.next() => {}
        }
    }
}

async fn converse(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    answer: &impl AsyncFn(Json) -> Option<String>,
) -> std::io::Result<()> {
    let mut messages = Overheard::default();
    let mut buffer = vec![0; 64 * 1024];
    while let length @ 1.. = stream.read(&mut buffer).await? {
        for message in messages.push(&buffer[..length]) {
            if let Some(line) = answer(message).await {
                stream.write_all(format!("{line}\n").as_bytes()).await?;
            }
        }
    }
    Ok(())
}
