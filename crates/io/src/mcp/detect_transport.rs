//! Starting a command once, to see whether it serves on stdio, listens on a port or ends.

use std::io::Read;
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use mcp_cost_core::framing::messages_in;
use regex::Regex;
use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, sleep};

use super::Invocation;
use super::session::LEGACY_VERSION;
use crate::platform::ProcessGroup;

/// A server on stdio may open a port too, so its answer is awaited for a little longer.
const STDIO_GRACE: Duration = Duration::from_secs(2);
const OUTPUT_READ_BYTES: u64 = 256 * 1024;
/// Node's inspector takes these.
const DEBUGGER_PORTS: [u16; 2] = [9229, 9230];
/// The system hands out the ports from here on, and another one at the next start.
const FIRST_PASSING_PORT: u16 = 32768;

static ANNOUNCED_PORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]|\bon ):|\bport\W{1,4})(\d{4,5})\b(/[\w/-]*)?").expect("the pattern is valid")
});

pub enum FirstSign {
    AnswersOnStdio,
    /// With the paths that it printed beside the port.
    Listens {
        port: u16,
        paths: Vec<String>,
    },
    /// With all that it wrote, which is not masked.
    Ends(String),
    Nothing(String),
}

pub async fn first_sign(launch: &Invocation, timeout: Duration) -> std::io::Result<FirstSign> {
    launch.log();
    let log = tempfile::NamedTempFile::new()?;
    let mut command = launch.command();
    command
        .stdin(Stdio::piped())
        .stdout(log.as_file().try_clone()?)
        .stderr(log.as_file().try_clone()?);
    let mut group = ProcessGroup::spawn(&mut command, Vec::new())?;
    let mut input = group.child.stdin.take();
    let client = serde_json::json!({"name": "mcp-cost", "version": env!("CARGO_PKG_VERSION")});
    let opening = serde_json::json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": LEGACY_VERSION, "capabilities": {}, "clientInfo": client}});
    if let Some(input) = &mut input {
        let _ = input.write_all(format!("{opening}\n").as_bytes()).await;
    }
    let mut deadline = Instant::now() + timeout;
    loop {
        let has_ended = group.child.try_wait()?.is_some();
        let output = text_of(&log)?;
        if output
            .lines()
            .any(|line| messages_in(line).is_ok_and(|messages| !messages.is_empty()))
        {
            return Ok(FirstSign::AnswersOnStdio);
        }
        if has_ended {
            return Ok(FirstSign::Ends(output));
        }
        let listening = listening(&output, &group.ports());
        if Instant::now() >= deadline {
            return Ok(listening.unwrap_or(FirstSign::Nothing(output)));
        }
        if listening.is_some() {
            deadline = deadline.min(Instant::now() + STDIO_GRACE);
        }
        sleep(Duration::from_millis(80)).await;
    }
}

/// Opens the file again, because the offset of the first opening is the one that the server writes at.
fn text_of(log: &tempfile::NamedTempFile) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(log)?
        .take(OUTPUT_READ_BYTES)
        .read_to_end(&mut bytes)?;
    Ok(anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string())
}

/// `own_ports` are those on which the server's processes listen. It may print another service's too.
fn listening(output: &str, own_ports: &[u16]) -> Option<FirstSign> {
    let announced: Vec<_> = ANNOUNCED_PORT.captures_iter(output).collect();
    let ports = announced.iter().filter_map(|found| found[1].parse().ok());
    let is_for_clients = |port: &u16| !DEBUGGER_PORTS.contains(port);
    let unannounced = own_ports
        .iter()
        .copied()
        .filter(|port| *port < FIRST_PASSING_PORT);
    let port = ports
        .chain(unannounced)
        .filter(is_for_clients)
        .find(|port| own_ports.contains(port))?;
    let paths = announced
        .iter()
        .filter_map(|found| Some(found.get(2)?.as_str().to_owned()));
    Some(FirstSign::Listens {
        port,
        paths: paths.collect(),
    })
}
