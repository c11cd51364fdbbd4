//! The relay on Windows. A server there shares our console, so Ctrl-C reaches it without us.

use std::io::{ErrorKind, Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::time::Duration;

use tokio::net::windows::named_pipe::ClientOptions;

use super::{Heard, now};
use crate::platform;

/// A descendant may hold the server's output open, so after the server's end we wait only this long
/// for more.
const QUIET: Duration = Duration::from_millis(200);
const PIPE_BUSY: i32 = 231;

static SERVER_HAS_SPOKEN_LATELY: AtomicBool = AtomicBool::new(false);

/// Starts the server, and passes on our input and its output until it ends. The `listener` hears
/// each piece before the other side does, so no answer overtakes its call.
pub fn through(command: &mut Command, listener: SyncSender<Heard>) -> std::io::Result<ExitStatus> {
    // A client ends its server by killing it, and that kill now hits us.
    platform::end_children_with_us();
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let to_server = server.stdin.take().ok_or(ErrorKind::BrokenPipe)?;
    let from_server = server.stdout.take().ok_or(ErrorKind::BrokenPipe)?;
    let (of_requests, of_answers) = (listener.clone(), listener.clone());
    let requests = std::thread::spawn(move || {
        pass(std::io::stdin(), to_server, |bytes| {
            let _ = of_requests.send(Heard::FromClient(bytes.to_vec(), now()));
        })
    });
    let answers = std::thread::spawn(move || {
        pass(from_server, std::io::stdout(), |bytes| {
            SERVER_HAS_SPOKEN_LATELY.store(true, Ordering::Relaxed);
            let _ = of_answers.send(Heard::FromServer(bytes.to_vec(), now()));
        })
    });
    let status = server.wait()?;
    while !answers.is_finished() {
        std::thread::sleep(QUIET);
        // A command that succeeds may have been a launcher, which left its server on the pipes.
        let may_still_serve = status.success() && !requests.is_finished();
        if !SERVER_HAS_SPOKEN_LATELY.swap(false, Ordering::Relaxed) && !may_still_serve {
            break;
        }
    }
    let _ = listener.send(Heard::End(now()));
    Ok(status)
}

/// Copies until either end closes.
fn pass(mut from: impl Read, mut to: impl Write, watch: impl Fn(&[u8])) -> std::io::Result<()> {
    let mut buffer = vec![0; 64 * 1024];
    while let length @ 1.. = from.read(&mut buffer)? {
        watch(&buffer[..length]);
        to.write_all(&buffer[..length])?;
        to.flush()?;
    }
    Ok(())
}

/// Passes our input to the pipe that stands for the socket, and what comes back to our output.
pub fn to_socket(path: &Path) -> std::io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(async {
        let pipe = loop {
            match ClientOptions::new().open(platform::pipe_for(path)) {
                Err(error) if error.raw_os_error() == Some(PIPE_BUSY) => {
                    tokio::time::sleep(QUIET).await
                }
                opened => break opened?,
            }
        };
        let (mut answers, mut requests) = tokio::io::split(pipe);
        let (mut input, mut output) = (tokio::io::stdin(), tokio::io::stdout());
        // A named pipe cannot be closed in one direction, so the last answers get a moment to come.
        let asking = async {
            let _ = tokio::io::copy(&mut input, &mut requests).await;
            tokio::time::sleep(QUIET).await;
        };
        tokio::select! {
            () = asking => {}
            _ = tokio::io::copy(&mut answers, &mut output) => {}
        }
        Ok(())
    });
    // A read of our input may still be waiting.
    runtime.shutdown_background();
    outcome
}

/// Ends this process with the same code.
pub fn end_as(status: ExitStatus) -> ! {
    #[expect(clippy::exit, reason = "any code of the server's must be passed on")]
    std::process::exit(status.code().unwrap_or(1))
}
