//! Linux and macOS: process groups, signals, file modes and sockets.

use std::ffi::{OsStr, OsString};
use std::fs::{DirBuilder, File, OpenOptions, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use nix::sys::signal::{Signal, killpg};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use tokio::net::{UnixListener, UnixStream};
use tokio::process::{Child, Command};
use tokio::signal::unix::{SignalKind, signal};

/// The folder of a Python virtual environment that holds its programs.
pub const VENV_PROGRAMS: &str = "bin";

/// A process group.
pub(super) struct ProcessTree {
    leader: Pid,
}

impl ProcessTree {
    pub fn spawn(command: &mut Command) -> std::io::Result<(Child, Self)> {
        let child = command.process_group(0).spawn()?;
        let leader = Pid::from_raw(child.id().ok_or(std::io::ErrorKind::NotFound)? as i32);
        Ok((child, Self { leader }))
    }

    pub fn contains(&self, process: u32) -> bool {
        nix::unistd::getpgid(Some(Pid::from_raw(process as i32))) == Ok(self.leader)
    }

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

    pub fn kill(&self) {
        let _ = killpg(self.leader, Signal::SIGKILL);
    }

    pub fn terminate(&self) {
        let _ = killpg(self.leader, Signal::SIGTERM);
    }

    /// As their reaper, we would otherwise collect a zombie for each orphan of a long sweep.
    pub fn reap(&self) {
        reap(Pid::from_raw(-self.leader.as_raw()));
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

/// Listens for the signals that end us. As process 1 of a container, we would otherwise ignore them.
pub fn supervise() -> std::io::Result<()> {
    // A shell that became us by `exec` may have left us its own children. Those are not ours to
    // end, and could not be told from a server's.
    #[cfg(target_os = "linux")]
    let _ = nix::sys::prctl::set_child_subreaper(!reap(Pid::from_raw(-1)));
    let hangup = (!ignores_hangups()).then(SignalKind::hangup);
    let others = [
        SignalKind::interrupt(),
        SignalKind::terminate(),
        SignalKind::quit(),
    ];
    for kind in others.into_iter().chain(hangup) {
        let mut signals = signal(kind)?;
        super::end_on(128 + kind.as_raw_value(), move |context| {
            signals.poll_recv(context)
        });
    }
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

/// Ends the daemons that left their group, which Linux has made our children.
#[cfg(target_os = "linux")]
pub(super) fn end_adopted() {
    if nix::sys::prctl::get_child_subreaper() != Ok(true) {
        return;
    }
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
        std::thread::sleep(std::time::Duration::from_millis(2));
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

/// Our environment.
pub fn variables() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os()
}

/// The variables that tell a program where its user's files are.
pub fn home_variables(home: &Path) -> Vec<(OsString, OsString)> {
    vec![("HOME".into(), home.into())]
}

/// The POSIX shell.
pub fn shell() -> std::io::Result<PathBuf> {
    Ok("sh".into())
}

/// The system itself starts a script with the program that its first line names.
pub fn interpreter_of(_script: &Path) -> Vec<String> {
    Vec::new()
}

/// A path need not be UTF-8.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

pub fn set_folder_mode(builder: &mut DirBuilder, mode: u32) {
    builder.mode(mode);
}

/// A pipe that nobody reads then gives an error, and does not hold us up.
pub fn set_file_mode(options: &mut OpenOptions, mode: u32) {
    options.mode(mode).custom_flags(nix::libc::O_NONBLOCK);
}

pub fn set_temporary_mode(builder: &mut tempfile::Builder, mode: u32) {
    builder.permissions(Permissions::from_mode(mode));
}

pub fn link(path: &Path, target: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

pub fn remove_folder(folder: &Path) -> std::io::Result<()> {
    std::fs::remove_dir_all(folder)
}

/// What runs lock to take turns in this folder.
pub fn open_lock_of(folder: &Path) -> std::io::Result<File> {
    File::open(folder)
}

/// False if another program is appending. We may write all the same.
pub fn lock_for_appending(file: &File) -> bool {
    file.try_lock().is_ok()
}

/// Takes connections from the programs of this machine that know its path.
pub struct LocalListener(UnixListener);

impl LocalListener {
    pub fn bind(path: &Path) -> std::io::Result<Self> {
        UnixListener::bind(path).map(Self)
    }

    pub async fn accept(&mut self) -> std::io::Result<UnixStream> {
        Ok(self.0.accept().await?.0)
    }
}
