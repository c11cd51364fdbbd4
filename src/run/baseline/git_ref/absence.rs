//! Telling a server that is new from one that has moved, where a commit lacks its files.

use std::path::{Component, Path, PathBuf};

use mcp_cost_core::list::observation::{ErrorKind, Failure};
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::git;
use mcp_cost_io::git::Commits;

use crate::settings::Launch;

/// The package that the server starts in or from, if `checkout` does not have it. A folder that git
/// ignores is left to the build.
pub fn missing_package(launch: &Launch, checkout: &Path) -> Option<PathBuf> {
    let start = launch.folder();
    let mut folders = vec![start.to_owned()];
    for word in &launch.command {
        let path = start.join(word);
        let package = path
            .ancestors()
            .find(|folder| folder.join("package.json").is_file());
        folders.extend(package.map(Path::to_owned));
    }
    folders.into_iter().find(|folder| {
        let is_within = folder
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        is_within
            && !checkout.join(folder).exists()
            && git::files_under(folder).is_some_and(|files| !files.is_empty())
    })
}

/// Refuses a folder or a file that may only have moved since the commit. As a first measurement, it
/// would pass with any growth.
pub fn check_is_new(
    path: &Path,
    commits: &Commits,
    commit: &str,
    top: &Path,
) -> Result<(), Failure> {
    let invalid = |message| Failure::new(ErrorKind::InvalidInput, message);
    let gone = commits.files_gone_since(commit, top);
    let gone = gone.map_err(|cause| invalid(format!("The commit cannot be read: {cause}")))?;
    let within = git::files_under(path).unwrap_or_default();
    let may_have_moved = |old: &&PathBuf| {
        if path.is_dir() {
            within.iter().any(|file| old.ends_with(file))
        } else {
            old.extension() == path.extension()
        }
    };
    match gone.iter().find(may_have_moved) {
        None => Ok(()),
        Some(old) => Err(invalid(format!(
            "The commit does not have {}, but it has {}, which is now gone, so the server seems to have moved. Name its place in the config and not in a flag or an input, so that each commit says its own.",
            quoted(&path.to_string_lossy()),
            quoted(&old.to_string_lossy())
        ))),
    }
}
