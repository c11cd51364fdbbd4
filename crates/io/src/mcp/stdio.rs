//! The stdio transport: one message to a line, on a child process's input and output.

use std::collections::VecDeque;
use std::time::Duration;

use mcp_cost_core::framing::{Lines, messages_in};
use mcp_cost_core::json::Json;
use mcp_cost_core::list::observation::{ErrorKind, Failure};
use mcp_cost_core::list::resolved::PackageVersions;
use mcp_cost_core::secrets::Secrets;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;

use super::Options;
use super::process::{Invocation, PIPE_GRACE, Process};
use super::session::{ClosingOutput, Incoming, Outgoing, PENDING, Transport};

/// How long a server has to end by itself once its input is closed.
const EXIT_GRACE: Duration = Duration::from_millis(500);

/// A server that sends a header may still end its message with a line break, which clients accept.
const LINE_BREAK_GRACE: Duration = Duration::from_millis(500);

pub struct Stdio<'a> {
    process: Process,
    input: Option<ChildStdin>,
    output: ChildStdout,
    buffer: Vec<u8>,
    lines: Lines,
    messages: VecDeque<Json>,
    /// The first line that was no message, such as a banner.
    noise: Option<String>,
    /// A `Content-Length` header has come since the last message.
    has_a_header: bool,
    /// Whether to read the server's last messages while it exits. False with `settle: 0s`.
    awaits_its_end: bool,
    secrets: &'a Secrets,
}

impl<'a> Stdio<'a> {
    pub fn start(launch: &Invocation, options: &'a Options) -> Result<Self, Failure> {
        let mut process = Process::start(launch, None, options)?;
        let input = process.group.child.stdin.take();
        let Some(output) = process.group.child.stdout.take() else {
            let message = "The server's output could not be opened.";
            return Err(Failure::new(ErrorKind::Unreachable, message));
        };
        Ok(Self {
            process,
            input,
            output,
            buffer: vec![0; 64 * 1024],
            lines: Lines::default(),
            messages: VecDeque::new(),
            noise: None,
            has_a_header: false,
            awaits_its_end: options.settle != Some(Duration::ZERO),
            secrets: &options.secrets,
        })
    }

    /// Reads once. False when nothing more will come.
    async fn fill(&mut self) -> Result<bool, Failure> {
        let read = tokio::select! {
            biased;
            read = self.output.read(&mut self.buffer) => read,
            _ = self.process.group.child.wait() => timeout(PIPE_GRACE, self.output.read(&mut self.buffer)).await.unwrap_or(Ok(0)),
        };
        let length = read.unwrap_or(0);
        let lines = if length == 0 {
            vec![self.lines.finish()]
        } else {
            self.lines.push(&self.buffer[..length])?
        };
        for line in lines.iter().filter(|line| !line.trim().is_empty()) {
            let messages = messages_in(line)?;
            if messages.is_empty() && self.noise.is_none() {
                self.noise = Some(self.secrets.quote(line));
            }
            self.has_a_header = messages.is_empty() && (self.has_a_header || is_a_header(line));
            self.messages.extend(messages);
        }
        Ok(length > 0)
    }

    fn framing_failure(&mut self) -> Failure {
        // Neither the header nor its message is a stray log line.
        self.noise = None;
        self.lines.finish();
        let message = "The server frames its messages with `Content-Length` headers, as a language server does. MCP's stdio has none, so write each message as one line that ends with a line break.";
        Failure::new(ErrorKind::Protocol, message)
    }
}

fn is_a_header(line: &str) -> bool {
    line.split_once(':')
        .is_some_and(|(name, _)| name.eq_ignore_ascii_case("Content-Length"))
}

impl Transport for Stdio<'_> {
    const NAME: &'static str = "stdio";

    async fn send(&mut self, message: &Outgoing) -> Result<(), Failure> {
        if let Some(input) = &mut self.input {
            // If the server has gone, reading tells how.
            let _ = input
                .write_all(format!("{}\n", message.body).as_bytes())
                .await;
        }
        Ok(())
    }

    async fn receive(&mut self) -> Result<Incoming, Failure> {
        loop {
            if let Some(message) = self.messages.pop_front() {
                return Ok(Incoming::Message(message));
            }
            let has_more = if self.has_a_header && self.is_mid_message() {
                let filled = timeout(LINE_BREAK_GRACE, self.fill()).await;
                filled.map_err(|_| self.framing_failure())??
            } else {
                self.fill().await?
            };
            if !has_more && self.messages.is_empty() {
                let when = format!("before it answered `{PENDING}`");
                return Err(self.process.ended(&when, self.secrets).await);
            }
        }
    }

    fn is_mid_message(&self) -> bool {
        self.lines.unfinished().starts_with(b"{")
    }

    fn resolved(&self) -> PackageVersions {
        self.process.resolved()
    }

    async fn close(mut self) -> ClosingOutput {
        self.input = None;
        // A server with tools still to register often announces them before it ends.
        if self.awaits_its_end {
            let last_words = async {
                while self.messages.len() < 100 && self.fill().await.unwrap_or(false) {}
                self.process.group.child.wait().await
            };
            let _ = timeout(EXIT_GRACE, last_words).await;
        }
        let unfinished = self.lines.finish();
        if self.noise.is_none() && !unfinished.trim().is_empty() {
            self.noise = Some(self.secrets.quote(&unfinished));
        }
        ClosingOutput {
            messages: self.messages.into(),
            stderr: self.process.stop(self.secrets).await,
            noise: self.noise,
        }
    }
}
