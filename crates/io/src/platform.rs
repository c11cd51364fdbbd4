//! All that depends on the operating system: process groups, signals and file owners.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::oneshot;

/// The groups that are running, so that a signal can end them from another thread.
static RUNNING: Mutex<Vec<Running>> = Mutex::new(Vec::new());

/// Gets the next signal, which then does not end us.
static LISTENER: Mutex<Option<oneshot::Sender<()>>> = Mutex::new(None);

struct Running {
    leader: Pid,
    /// A command that removes what killing does not, such as a container.
    cleanup: Option<std::process::Command>,
}

/// A daemon that is slow to remove a container must not keep us from ending.
const CLEANUP_WAIT: Duration = Duration::from_secs(4);

/// A terminal signals each process of a job, and launchers such as `npx` pass their copy on. So a
/// signal that comes again this soon is the same one.
const ECHO_TIME: Duration = Duration::from_millis(500);

/// Kills the groups, and waits a little for their cleanups, which run side by side.
fn end(groups: Vec<Running>) {
    let mut cleanups = Vec::new();
    for Running { leader, cleanup } in groups {
        let _ = killpg(leader, Signal::SIGKILL);
        if let Some(mut command) = cleanup {
            command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            cleanups.extend(command.spawn());
        }
    }
    let deadline = Instant::now() + CLEANUP_WAIT;
    for mut cleanup in cleanups {
        while matches!(cleanup.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn running() -> MutexGuard<'static, Vec<Running>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A process and all that it starts. Dropping it kills them.
pub struct ProcessGroup {
    pub child: Child,
    leader: Pid,
}

impl ProcessGroup {
    pub fn spawn(
        command: &mut Command,
        cleanup: Option<std::process::Command>,
    ) -> std::io::Result<Self> {
        // The lock is taken first, so that a signal cannot arrive before the process is recorded.
        let mut running = running();
        let child = command.process_group(0).spawn()?;
        let leader = Pid::from_raw(child.id().ok_or(std::io::ErrorKind::NotFound)? as i32);
        running.push(Running { leader, cleanup });
        Ok(Self { child, leader })
    }

    /// The folders of its processes under `/proc`, each before those that it started.
    pub fn processes(&self) -> Vec<PathBuf> {
        let mut found = vec![PathBuf::from(format!("/proc/{}", self.leader))];
        let mut next = 0;
        while let Some(process) = found.get(next) {
            let threads = std::fs::read_dir(process.join("task"))
                .into_iter()
                .flatten()
                .flatten();
            let children: String = threads
                .filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok())
                .collect();
            found.extend(
                children
                    .split_whitespace()
                    .map(|child| Path::new("/proc").join(child)),
            );
            next += 1;
        }
        found
    }

    /// The TCP ports on which its processes listen, in rising order.
    pub fn ports(&self) -> Vec<u16> {
        let is_its_own = |listener: &listeners::Listener| {
            listener.protocol == listeners::Protocol::TCP
                && listener.state == listeners::SocketState::Listen
                && nix::unistd::getpgid(Some(Pid::from_raw(listener.process.pid as i32)))
                    == Ok(self.leader)
        };
        let own = listeners::get_all()
            .unwrap_or_default()
            .into_iter()
            .filter(is_its_own);
        let mut ports: Vec<_> = own.map(|listener| listener.socket.port()).collect();
        ports.sort();
        ports
    }

    pub fn kill(&self) {
        let _ = killpg(self.leader, Signal::SIGKILL);
    }

    /// Asks the whole group to end.
    pub fn terminate(&self) {
        let _ = killpg(self.leader, Signal::SIGTERM);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // The lock is released before the wait, so that a signal is still heard.
        let own = running()
            .extract_if(.., |group| group.leader == self.leader)
            .collect();
        end(own);
        // As their reaper, we would otherwise collect a zombie for each orphan of a long sweep.
        if self.child.id().is_none() {
            reap(Pid::from_raw(-self.leader.as_raw()));
        }
    }
}

/// Collects the children that have ended; true if some are still running.
fn reap(which: Pid) -> bool {
    loop {
        match waitpid(which, Some(WaitPidFlag::WNOHANG)) {
            Ok(WaitStatus::StillAlive) => return true,
            Ok(_) => {}
            Err(_) => return false,
        }
    }
}

pub fn describe_exit(status: ExitStatus) -> String {
    match (status.code(), status.signal().map(Signal::try_from)) {
        (Some(code), _) => format!("exited with status {code}"),
        (None, Some(Ok(signal))) => format!("was ended by {signal}"),
        (None, _) => "ended".to_owned(),
    }
}

/// Sees to it that a signal ends every server before it ends us. As process 1 of a container, we
/// would otherwise ignore it.
pub fn supervise() -> std::io::Result<()> {
    // A shell that became us by `exec` may have left us its own children. Those are not ours to
    // end, and could not be told from a server's.
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_child_subreaper(!reap(Pid::from_raw(-1)));
    end_on(SignalKind::interrupt())?;
    end_on(SignalKind::terminate())?;
    end_on(SignalKind::quit())?;
    if !ignores_hangups() {
        end_on(SignalKind::hangup())?;
    }
    Ok(())
}

fn end_on(kind: SignalKind) -> std::io::Result<()> {
    let mut signals = signal(kind)?;
    tokio::spawn(async move {
        while signals.recv().await.is_some() && tell_the_listener() {
            let echoes = async { while signals.recv().await.is_some() {} };
            let _ = tokio::time::timeout(ECHO_TIME, echoes).await;
        }
        let _no_more_starts = end_all();
        #[expect(clippy::exit, reason = "the main thread may be blocked in a read")]
        std::process::exit(128 + kind.as_raw_value());
    });
    Ok(())
}

/// Whether we run under `nohup`.
#[cfg(target_os = "linux")]
pub fn ignores_hangups() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    // The lowest bit stands for signal 1, the hangup.
    ignored.is_some_and(|mask| u64::from_str_radix(mask.trim(), 16).is_ok_and(|mask| mask & 1 == 1))
}

/// Whether we run under `nohup`. A child inherits that, so it is asked to hang up on itself.
#[cfg(not(target_os = "linux"))]
pub fn ignores_hangups() -> bool {
    let mut shell = std::process::Command::new("/bin/sh");
    let status = shell.args(["-c", "kill -HUP $$"]).status();
    status.is_ok_and(|status| status.success())
}

/// While the result lives, the next signal completes it and does not end us. A second one does.
pub fn next_signal() -> oneshot::Receiver<()> {
    let (sender, receiver) = oneshot::channel();
    *LISTENER.lock().unwrap_or_else(PoisonError::into_inner) = Some(sender);
    receiver
}

fn tell_the_listener() -> bool {
    let listener = LISTENER
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .take();
    listener.is_some_and(|listener| listener.send(()).is_ok())
}

/// A signal does not end us while the result is held.
pub fn hold_signals() -> impl Sized {
    running()
}

/// Ends every process that a server started, and removes the temporary folders. None can start while the result is held.
pub fn end_all() -> impl Sized {
    let mut running = running();
    end(std::mem::take(&mut running));
    #[cfg(target_os = "linux")]
    if nix::sys::prctl::get_child_subreaper() == Ok(true) {
        end_adopted();
    }
    remove_temporary_folders();
    running
}

/// Ends the daemons that left their group, which Linux has made our children.
#[cfg(target_os = "linux")]
fn end_adopted() {
    let us = std::process::id().to_string();
    let our_child = |entry: std::io::Result<std::fs::DirEntry>| {
        let stat = std::fs::read_to_string(entry.ok()?.path().join("stat")).ok()?;
        let parent = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?;
        (parent == us).then_some(Pid::from_raw(stat.split(' ').next()?.parse().ok()?))
    };
    // When a child dies, its own children become ours, and the next round ends them.
    for _ in 0..200 {
        if !reap(Pid::from_raw(-1)) {
            return;
        }
        let processes = std::fs::read_dir("/proc").into_iter().flatten();
        for child in processes.filter_map(our_child) {
            let _ = nix::sys::signal::kill(child, Signal::SIGKILL);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
}

/// Gives up root for the owner of `workspace`, so that what we and the server write there is
/// theirs.
#[cfg(target_os = "linux")]
pub fn become_owner_of(workspace: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::MetadataExt;

    use nix::unistd::{Gid, Uid, setgid, setgroups, setuid};

    let owner = std::fs::metadata(workspace)?;
    if !Uid::effective().is_root() || owner.uid() == 0 {
        return Ok(());
    }
    let docker = std::fs::metadata("/var/run/docker.sock").map(|socket| socket.gid());
    let groups = docker.into_iter().chain([owner.gid()]);
    setgroups(&groups.map(Gid::from_raw).collect::<Vec<_>>())?;
    setgid(Gid::from_raw(owner.gid()))?;
    Ok(setuid(Uid::from_raw(owner.uid()))?)
}

#[cfg(not(target_os = "linux"))]
pub fn become_owner_of(_workspace: &Path) -> std::io::Result<()> {
    Ok(())
}

/// What a new file gets before the umask. A temporary file would otherwise be private.
pub fn ordinary_permissions() -> std::fs::Permissions {
    std::fs::Permissions::from_mode(0o666)
}

/// The folders that must not outlast us.
static TEMPORARY: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(super) fn temporary_folders() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove_temporary_folders() {
    for folder in temporary_folders().drain(..) {
        let _ = std::fs::remove_dir_all(folder);
    }
}
