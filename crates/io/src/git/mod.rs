//! The local clone, read through `git`.

mod commits;
mod line_endings;

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub use commits::{Commits, LOCATING_VARIABLES};
pub use line_endings::match_line_endings;
use mcp_cost_core::gate::history::{Commit, Window};
use mcp_cost_core::secrets::harmless;

use crate::platform;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GitError {
    #[error("`git` cannot be run: {0}")]
    CannotRun(String),
    /// With what `git` complained of.
    #[error("{0}")]
    Failed(String),
    #[error("the checkout has no remote named `origin`")]
    NoOrigin,
    #[error("no temporary folder can be made: {0}")]
    NoFolder(String),
}

fn run(arguments: &[&str]) -> Result<Vec<u8>, GitError> {
    output_of(Command::new("git").args(arguments))
}

fn output_of(git: &mut Command) -> Result<Vec<u8>, GitError> {
    let started = Instant::now();
    let output = git
        .stdin(Stdio::null())
        .output()
        .map_err(|error| GitError::CannotRun(error.to_string()))?;
    log::debug!(
        "git {}: {} in {:.0?}",
        shown_arguments(git),
        output.status,
        started.elapsed()
    );
    if output.status.success() {
        Ok(output.stdout)
    } else {
        let complaint = String::from_utf8_lossy(&output.stderr);
        Err(GitError::Failed(complaint.trim().to_owned()))
    }
}

/// A remote's address may hold a token.
fn shown_arguments(git: &Command) -> String {
    let shown = git.get_args().map(|word| match word.to_string_lossy() {
        address if address.contains("://") => harmless::resource(&address),
        word => word.into_owned(),
    });
    shell_words::join(shown)
}

fn line(arguments: &[&str]) -> Option<String> {
    Some(
        String::from_utf8_lossy(&run(arguments).ok()?)
            .trim()
            .to_owned(),
    )
    .filter(|line| !line.is_empty())
}

pub fn commit_of(revision: &str) -> Option<String> {
    line(&[
        "rev-parse",
        "--quiet",
        "--verify",
        "--end-of-options",
        &format!("{revision}^{{commit}}"),
    ])
}

/// Whether the index has this file, or any file in this folder.
pub fn tracks(path: &str) -> bool {
    let listed = run(&["ls-files", "--recurse-submodules", "--", path]);
    listed.is_ok_and(|files| !files.is_empty())
}

/// The files under the current folder that are committed or may be. `None` outside a repository.
pub fn files() -> Option<Vec<String>> {
    files_under(Path::new("."))
}

/// The ignored files of variables, such as `.env` and `.env.local`, as paths from the top.
pub fn ignored_env_files(top: &Path) -> Vec<PathBuf> {
    let mut git = Command::new("git");
    git.current_dir(top)
        .args(["ls-files", "-z", "--others", "--ignored"]);
    let listed = output_of(git.args(["--exclude-standard", "--directory"])).unwrap_or_default();
    let holds_variables = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_named_so =
            name.ends_with(".env") || name.starts_with(".env.") || name == ".dev.vars";
        is_named_so && top.join(path).is_file()
    };
    let paths = listed.split(|byte| *byte == 0).map(path_of);
    paths.filter(holds_variables).collect()
}

fn path_of(bytes: &[u8]) -> PathBuf {
    platform::path_from_bytes(bytes.strip_suffix(b"\n").unwrap_or(bytes))
}

/// A relative path as git and GitHub write it on every system.
pub fn with_slashes(path: &Path) -> OsString {
    let names: Vec<_> = path.components().map(|name| name.as_os_str()).collect();
    names.join(OsStr::new("/"))
}

/// The tracked files that differ from the index, as paths from the top.
pub fn edited_files() -> Vec<String> {
    let listed = run(&["diff", "--name-only", "-z"]).unwrap_or_default();
    let listed = String::from_utf8_lossy(&listed);
    listed.split_terminator('\0').map(str::to_owned).collect()
}

/// The top of the repository that holds this folder.
pub fn top_level_of(folder: &Path) -> Option<PathBuf> {
    path(&["-C", folder.to_str()?, "rev-parse", "--show-toplevel"])
}

pub fn files_under(folder: &Path) -> Option<Vec<String>> {
    let listed = run(&[
        "-C",
        folder.to_str()?,
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
        "--deduplicate",
    ])
    .ok()?;
    Some(
        String::from_utf8_lossy(&listed)
            .split_terminator('\0')
            .map(str::to_owned)
            .collect(),
    )
}

pub fn top_level() -> Option<PathBuf> {
    path(&["rev-parse", "--show-toplevel"])
}

fn path(arguments: &[&str]) -> Option<PathBuf> {
    run(arguments).ok().map(|printed| path_of(&printed))
}

/// The current folder as a path from the top.
pub fn prefix() -> PathBuf {
    path(&["rev-parse", "--show-prefix"]).unwrap_or_default()
}

pub fn current_branch() -> Option<String> {
    line(&["symbolic-ref", "--quiet", "--short", "HEAD"])
}

/// The remote's, or a guess in a clone that does not know it.
pub fn default_branch() -> Option<String> {
    let remote_head = line(&["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"]);
    let known = remote_head
        .as_deref()
        .and_then(|head| head.strip_prefix("refs/remotes/origin/"));
    let usual = || {
        ["main", "master"]
            .into_iter()
            .find(|branch| copy_of(branch).is_some())
    };
    known
        .or_else(usual)
        .map(str::to_owned)
        .or_else(current_branch)
}

pub fn origin_url() -> Option<String> {
    line(&["remote", "get-url", "origin"])
}

/// The names of the local branches, and of those that the clone knows `origin` to have.
pub fn branches() -> Vec<String> {
    let listed = line(&[
        "for-each-ref",
        "--format=%(refname)",
        "refs/heads",
        "refs/remotes/origin",
    ])
    .unwrap_or_default();
    let name = |reference: &str| {
        let name = reference
            .strip_prefix("refs/heads/")
            .or(reference.strip_prefix("refs/remotes/origin/"));
        name.map(str::to_owned)
    };
    listed.lines().filter_map(name).collect()
}

pub fn make_repository(folder: &Path) -> Result<(), GitError> {
    let mut git = Command::new("git");
    for name in LOCATING_VARIABLES {
        git.env_remove(name);
    }
    output_of(git.args(["init", "--quiet"]).arg(folder)).map(drop)
}

/// The clone's copy of a branch; the remote's is the fresher one.
pub fn copy_of(branch: &str) -> Option<String> {
    ["remotes/upstream", "remotes/origin", "heads"]
        .iter()
        .find_map(|place| commit_of(&format!("refs/{place}/{branch}")))
}

pub fn window(revision: &str) -> Result<Window, GitError> {
    let listed = run(&[
        "rev-list",
        "--parents",
        "--date-order",
        &format!("--max-count={}", Window::SIZE),
        revision,
        "--",
    ])?;
    let commit = |line: &str| {
        let mut shas = line.split(' ').map(str::to_owned);
        Commit {
            sha: shas.next().unwrap_or_default(),
            parents: shas.collect(),
        }
    };
    Ok(Window(
        String::from_utf8_lossy(&listed)
            .lines()
            .map(commit)
            .collect(),
    ))
}

pub fn is_ancestor(older: &str, newer: &str) -> bool {
    run(&[
        "merge-base",
        "--is-ancestor",
        "--end-of-options",
        older,
        newer,
    ])
    .is_ok()
}

/// The names in a folder of a commit; none if there is no such folder.
pub fn list(commit: &str, folder: &str) -> Result<Vec<String>, GitError> {
    let listed = run(&[
        "ls-tree",
        "--full-tree",
        "--name-only",
        "-z",
        commit,
        "--",
        &format!("{folder}/"),
    ])?;
    let paths = String::from_utf8_lossy(&listed);
    Ok(paths
        .split_terminator('\0')
        .filter_map(|path| path.rsplit('/').next())
        .map(str::to_owned)
        .collect())
}

pub fn read(commit: &str, path: &str) -> Result<Option<Vec<u8>>, GitError> {
    // Existence is checked first, so that a damaged object is an error and is not taken for an
    // absent file.
    let exists = !run(&["ls-tree", "--full-tree", commit, "--", path])?.is_empty();
    exists
        .then(|| run(&["cat-file", "blob", &format!("{commit}:{path}")]))
        .transpose()
}
