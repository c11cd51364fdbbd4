//! Windows: job objects, console events, junctions and named pipes.

use std::ffi::OsString;
use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use mcp_cost_core::tokens::hashes;
use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use tokio::process::{Child, Command};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
use win32job::{ExtendedLimitInfo, Job};

/// The folder of a Python virtual environment that holds its programs.
pub const VENV_PROGRAMS: &str = "Scripts";

/// Such a process does not get the console's Ctrl-C, so we decide when it ends.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
/// The exit code of a run that Ctrl-C ended, as on the other systems.
const INTERRUPTED: i32 = 130;

/// A job object. Windows ends its processes when it is closed, even if we crash.
pub(super) struct ProcessTree(Mutex<Option<Job>>);

fn new_job() -> std::io::Result<Job> {
    Ok(Job::create_with_limit_info(
        ExtendedLimitInfo::new().limit_kill_on_job_close(),
    )?)
}

impl ProcessTree {
    pub fn spawn(command: &mut Command) -> std::io::Result<(Child, Self)> {
        let job = new_job()?;
        let child = command
            .creation_flags(CREATE_NEW_PROCESS_GROUP)
            .kill_on_drop(true)
            .spawn()?;
        // This fails for a process that has ended already. Any other is still in our own job.
        if let Some(handle) = child.raw_handle() {
            let _ = job.assign_process(handle as isize);
        }
        Ok((child, Self(Mutex::new(Some(job)))))
    }

    fn job(&self) -> MutexGuard<'_, Option<Job>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn contains(&self, process: u32) -> bool {
        let members = self
            .job()
            .as_ref()
            .and_then(|job| job.query_process_id_list().ok());
        members.is_some_and(|members| members.contains(&(process as usize)))
    }

    pub fn processes(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    pub fn kill(&self) {
        self.job().take();
    }

    /// Windows has no gentler way to end a program that has no window.
    pub fn terminate(&self) {
        self.kill();
    }

    pub fn reap(&self) {}
}

pub fn describe_exit(status: ExitStatus) -> String {
    match status.code() {
        // A crash, whose code people look up in hexadecimal.
        Some(code @ ..-1) => format!("exited with status {code:#X}"),
        code => format!("exited with status {}", code.unwrap_or_default()),
    }
}

/// Puts us in a job, so that all that we start ends with us, however we end.
pub fn end_children_with_us() {
    if let Ok(job) = new_job()
        && job.assign_current_process().is_ok()
    {
        job.into_handle();
    }
}

/// Listens for Ctrl-C, Ctrl-Break and the closing of the console.
pub fn supervise() -> std::io::Result<()> {
    end_children_with_us();
    let (mut interrupts, mut breaks, mut closings) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    super::end_on(INTERRUPTED, move |context| interrupts.poll_recv(context));
    super::end_on(INTERRUPTED, move |context| breaks.poll_recv(context));
    super::end_on(INTERRUPTED, move |context| closings.poll_recv(context));
    Ok(())
}

pub fn become_owner_of(_workspace: &Path) -> std::io::Result<()> {
    Ok(())
}

/// Our environment. Windows ignores the case of names and writes `Path`, so they are given in capitals.
pub fn variables() -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os().map(|(name, value)| (name.to_ascii_uppercase(), value))
}

/// The variables that tell a program where its user's files are.
pub fn home_variables(home: &Path) -> Vec<(OsString, OsString)> {
    vec![
        ("HOME".into(), home.into()),
        ("USERPROFILE".into(), home.into()),
        ("APPDATA".into(), home.join(r"AppData\Roaming").into()),
        ("LOCALAPPDATA".into(), home.join(r"AppData\Local").into()),
    ]
}

/// The POSIX shell that comes with Git for Windows, whose installer puts only `git` on the path.
pub fn shell() -> std::io::Result<PathBuf> {
    let git = which::which("git.exe").unwrap_or_default();
    let mut beside_git = git
        .ancestors()
        .skip(1)
        .take(3)
        .map(|folder| folder.join(r"bin\sh.exe"));
    let shell = beside_git
        .find(|shell| shell.is_file())
        .or_else(|| which::which("sh.exe").ok());
    shell.ok_or_else(|| {
        let problem = "`sh` was not found. Install Git for Windows, which brings it";
        std::io::Error::new(ErrorKind::NotFound, problem)
    })
}

/// The program and arguments in a script's first line, such as `#!/usr/bin/env node`. Windows does
/// not read that line itself.
pub fn interpreter_of(script: &Path) -> Vec<String> {
    let mut line = String::new();
    if let Ok(file) = File::open(script) {
        let _ = BufReader::new(file.take(256)).read_line(&mut line);
    }
    let words = line
        .strip_prefix("#!")
        .unwrap_or_default()
        .split_whitespace();
    let names = words.map(|word| word.rsplit('/').next().unwrap_or(word).to_owned());
    names
        .skip_while(|name| name == "env" || name == "-S")
        .collect()
}

pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    Path::new(&*String::from_utf8_lossy(bytes))
        .components()
        .collect()
}

// Files have no modes here. A user's own folders and their temporary one are private already.
pub fn set_folder_mode(_builder: &mut DirBuilder, _mode: u32) {}
pub fn set_file_mode(_options: &mut OpenOptions, _mode: u32) {}
pub fn set_temporary_mode(_builder: &mut tempfile::Builder, _mode: u32) {}

/// Unlike a symbolic link, these two kinds need no special rights.
pub fn link(path: &Path, target: &Path) -> std::io::Result<()> {
    if target.is_dir() {
        junction::create(target, path)
    } else {
        std::fs::hard_link(target, path)
    }
}

/// A process that has been killed keeps its files open for a moment, and those cannot be removed.
pub fn remove_folder(folder: &Path) -> std::io::Result<()> {
    for _ in 0..40 {
        if std::fs::remove_dir_all(folder).is_ok() || !folder.exists() {
            return Ok(());
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    std::fs::remove_dir_all(folder)
}

fn name_for(path: &Path) -> String {
    format!(
        "mcp-cost-{}",
        &hashes::sha256(&path.to_string_lossy())[..32]
    )
}

/// What runs lock to take turns in this folder. A folder itself cannot be locked.
pub fn open_lock_of(folder: &Path) -> std::io::Result<File> {
    let name = name_for(&dunce::canonicalize(folder)?);
    File::create(std::env::temp_dir().join(name).with_extension("lock"))
}

/// It waits, because a write fails while another program has the lock.
pub fn lock_for_appending(file: &File) -> bool {
    file.lock().is_ok()
}

/// The named pipe that stands for a socket's path.
pub(crate) fn pipe_for(path: &Path) -> String {
    format!(r"\\.\pipe\{}", name_for(path))
}

/// Takes connections from the programs of this machine that know its path.
pub struct LocalListener {
    pipe: String,
    waiting: NamedPipeServer,
}

impl LocalListener {
    pub fn bind(path: &Path) -> std::io::Result<Self> {
        let pipe = pipe_for(path);
        let waiting = ServerOptions::new().create(&pipe)?;
        Ok(Self { pipe, waiting })
    }

    pub async fn accept(&mut self) -> std::io::Result<NamedPipeServer> {
        self.waiting.connect().await?;
        let next = ServerOptions::new().create(&self.pipe)?;
        Ok(std::mem::replace(&mut self.waiting, next))
    }
}
