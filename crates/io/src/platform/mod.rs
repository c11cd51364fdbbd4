//! All that depends on the operating system. This file has what is the same everywhere: no process
//! and no temporary folder outlasts us. `unix.rs` and `windows.rs` have the same names for the rest.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use system::ProcessTree;
pub use system::*;
use tokio::process::{Child, Command};
use tokio::sync::oneshot;

/// The groups that are running, so that a signal can end them from another thread.
static RUNNING: Mutex<Vec<Running>> = Mutex::new(Vec::new());

/// Gets the next signal, which then does not end us.
static LISTENER: Mutex<Option<oneshot::Sender<()>>> = Mutex::new(None);

struct Running {
    tree: Arc<ProcessTree>,
    /// Commands that remove what killing does not, such as a container.
    cleanup: Vec<std::process::Command>,
}

/// A daemon that is slow to remove a container must not keep us from ending.
const CLEANUP_WAIT: Duration = Duration::from_secs(4);

/// A terminal signals each process of a job, and launchers such as `npx` pass their copy on. So a
/// signal that comes again this soon is the same one.
const ECHO_TIME: Duration = Duration::from_millis(500);

/// Kills the groups, and waits a little for their cleanups, which run side by side.
fn end(groups: Vec<Running>) {
    let mut cleanups = Vec::new();
    for Running { tree, cleanup } in groups {
        tree.kill();
        for mut command in cleanup {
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
    tree: Arc<ProcessTree>,
}

impl ProcessGroup {
    pub fn spawn(
        command: &mut Command,
        cleanup: Vec<std::process::Command>,
    ) -> std::io::Result<Self> {
        // The lock is taken first, so that a signal cannot arrive before the process is recorded.
        let mut running = running();
        let (child, tree) = ProcessTree::spawn(command)?;
        let tree = Arc::new(tree);
        running.push(Running {
            tree: Arc::clone(&tree),
            cleanup,
        });
        Ok(Self { child, tree })
    }

    /// The folders of its processes under `/proc`, each before those that it started. Only Linux
    /// has them.
    pub fn processes(&self) -> Vec<PathBuf> {
        self.tree.processes()
    }

    /// The TCP ports on which its processes listen, in rising order.
    pub fn ports(&self) -> Vec<u16> {
        let is_its_own = |listener: &listeners::Listener| {
            listener.protocol == listeners::Protocol::TCP
                && listener.state == listeners::SocketState::Listen
                && self.tree.contains(listener.process.pid)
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
        self.tree.kill();
    }

    /// Asks the whole group to end.
    pub fn terminate(&self) {
        self.tree.terminate();
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        // The lock is released before the wait, so that a signal is still heard.
        let own = running()
            .extract_if(.., |group| Arc::ptr_eq(&group.tree, &self.tree))
            .collect();
        end(own);
        if self.child.id().is_none() {
            self.tree.reap();
        }
    }
}

/// Sees to it that a signal ends every server before it ends us with `exit_code`.
fn end_on(
    exit_code: i32,
    mut poll_signal: impl FnMut(&mut Context) -> Poll<Option<()>> + Send + 'static,
) {
    tokio::spawn(async move {
        while std::future::poll_fn(&mut poll_signal).await.is_some() && tell_the_listener() {
            let echoes = async { while std::future::poll_fn(&mut poll_signal).await.is_some() {} };
            let _ = tokio::time::timeout(ECHO_TIME, echoes).await;
        }
        let _no_more_starts = end_all();
        #[expect(clippy::exit, reason = "the main thread may be blocked in a read")]
        std::process::exit(exit_code);
    });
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
    end_adopted();
    remove_temporary_folders();
    running
}

/// The folders that must not outlast us.
static TEMPORARY: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub(super) fn temporary_folders() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remove_temporary_folders() {
    for folder in temporary_folders().drain(..) {
        let _ = remove_folder(&folder);
    }
}
