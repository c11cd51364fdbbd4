//! The relay on Linux and macOS, where it also passes on signals.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ChildStdin, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Weak};
use std::time::Duration;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

use super::{Heard, now};
use crate::platform;

/// A descendant may hold the server's output open, so after the server's end we wait only this long
/// for more.
const QUIET_MILLISECONDS: u8 = 200;

static COMMAND_HAS_ENDED: AtomicBool = AtomicBool::new(false);
/// This comes later if the command was a launcher, which left its server running on the pipes.
static SERVER_HAS_ENDED: AtomicBool = AtomicBool::new(false);
static CLIENT_HAS_SPOKEN: AtomicBool = AtomicBool::new(false);
static SERVER_HAS_SPOKEN: AtomicBool = AtomicBool::new(false);

/// Starts the server, and passes on our input, its output and our signals until it ends. The
/// `listener` hears each piece before the other side does, so no answer overtakes its call.
pub fn through(command: &mut Command, listener: SyncSender<Heard>) -> std::io::Result<ExitStatus> {
    let hangup = (!platform::ignores_hangups()).then_some(SIGHUP);
    let mut signals = Signals::new(
        [SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2]
            .into_iter()
            .chain(hangup),
    )?;
    let (input, output) = take_standard_streams()?;
    // It stays in our process group, since some clients end a server by its group.
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let to_server = Arc::new(server.stdin.take().ok_or(ErrorKind::BrokenPipe)?);
    let open_input = Arc::downgrade(&to_server);
    let from_server = server.stdout.take().ok_or(ErrorKind::BrokenPipe)?;
    let id = Pid::from_raw(server.id() as i32);
    std::thread::spawn(move || signals.forever().for_each(|signal| pass_signal(signal, id)));
    let watcher = |heard: fn(Vec<u8>, Duration) -> Heard, has_spoken: &'static AtomicBool| {
        let listener = listener.clone();
        move |bytes: &[u8]| {
            has_spoken.store(true, Ordering::Relaxed);
            drop(listener.send(heard(bytes.to_vec(), now())));
        }
    };
    let on_request = watcher(Heard::FromClient, &CLIENT_HAS_SPOKEN);
    let on_answer = watcher(Heard::FromServer, &SERVER_HAS_SPOKEN);
    std::thread::spawn(move || pass(input, &*to_server, on_request));
    let answers = std::thread::spawn(move || pass(from_server, output, on_answer));
    let status = server.wait();
    COMMAND_HAS_ENDED.store(true, Ordering::Relaxed);
    let was_a_launcher =
        || status.as_ref().is_ok_and(ExitStatus::success) && has_left_a_server(&open_input);
    // A helper that has only just been forked still holds the input, so look again until the client speaks.
    while was_a_launcher() && !CLIENT_HAS_SPOKEN.load(Ordering::Relaxed) && !answers.is_finished() {
        std::thread::sleep(Duration::from_millis(20));
    }
    SERVER_HAS_ENDED.store(!was_a_launcher(), Ordering::Relaxed);
    let _ = answers.join();
    let _ = listener.send(Heard::End(now()));
    status
}

/// Whether another process still reads the command's input. Once the client has closed that, a
/// server is expected only if none has answered yet.
fn has_left_a_server(input: &Weak<ChildStdin>) -> bool {
    let Some(input) = input.upgrade() else {
        return CLIENT_HAS_SPOKEN.load(Ordering::Relaxed)
            && !SERVER_HAS_SPOKEN.load(Ordering::Relaxed);
    };
    let mut pipe = [PollFd::new(input.as_fd(), PollFlags::POLLOUT)];
    let _ = poll(&mut pipe, PollTimeout::ZERO);
    let broken = PollFlags::POLLERR | PollFlags::POLLHUP;
    pipe[0]
        .revents()
        .is_some_and(|events| !events.intersects(broken))
}

/// Passes our input to the socket, and what comes back to our output.
pub fn to_socket(path: &Path) -> std::io::Result<()> {
    let socket = UnixStream::connect(path)?;
    let requests = socket.try_clone()?;
    let (input, output) = take_standard_streams()?;
    std::thread::spawn(move || {
        pass(input, &requests, |_| {});
        requests.shutdown(std::net::Shutdown::Write)
    });
    pass(socket, output, |_| {});
    Ok(())
}

/// Ends this process with the same code, or by the same signal.
pub fn end_as(status: ExitStatus) -> ! {
    if let Some(signal) = status.signal() {
        let _ = emulate_default_handler(signal);
    }
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    #[expect(clippy::exit, reason = "any code of the server's must be passed on")]
    std::process::exit(code.unwrap_or(1))
}

/// Copies until either end closes, and then closes both.
fn pass(mut from: impl Read + AsFd, mut to: impl Write + AsFd, watch: impl Fn(&[u8])) {
    let mut buffer = vec![0; 64 * 1024];
    loop {
        let had_ended = SERVER_HAS_ENDED.load(Ordering::Relaxed);
        match poll(
            &mut [PollFd::new(from.as_fd(), PollFlags::POLLIN)],
            QUIET_MILLISECONDS,
        ) {
            Ok(0) if had_ended => return,
            Ok(0) | Err(nix::Error::EINTR) => continue,
            _ => {}
        }
        let Ok(length @ 1..) = from.read(&mut buffer) else {
            return;
        };
        watch(&buffer[..length]);
        if write_patiently(&mut to, &buffer[..length]).is_err() {
            return;
        }
    }
}

/// A client may give us a pipe that refuses a write while it is full.
fn write_patiently(to: &mut (impl Write + AsFd), mut bytes: &[u8]) -> std::io::Result<()> {
    while !bytes.is_empty() {
        match to.write(bytes) {
            Ok(written) => bytes = &bytes[written..],
            Err(error)
                if [ErrorKind::WouldBlock, ErrorKind::Interrupted].contains(&error.kind()) =>
            {
                let _ = poll(
                    &mut [PollFd::new(to.as_fd(), PollFlags::POLLOUT)],
                    PollTimeout::NONE,
                );
            }
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn pass_signal(number: i32, server: Pid) {
    if COMMAND_HAS_ENDED.load(Ordering::Relaxed) {
        let _ = emulate_default_handler(number);
    } else if let Ok(signal) = Signal::try_from(number) {
        let _ = kill(server, signal);
    }
}

/// Our input and output as files that have no buffer, and that really close when they are dropped.
fn take_standard_streams() -> std::io::Result<(File, File)> {
    let input = std::io::stdin().as_fd().try_clone_to_owned()?;
    let output = std::io::stdout().as_fd().try_clone_to_owned()?;
    let nothing = File::options().read(true).write(true).open("/dev/null")?;
    nix::unistd::dup2_stdin(&nothing)?;
    nix::unistd::dup2_stdout(&nothing)?;
    Ok((input.into(), output.into()))
}
