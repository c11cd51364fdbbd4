//! What a project's own install and build do to the files that git sees.

use std::collections::{BTreeSet, HashSet};
use std::time::SystemTime;

use mcp_cost_core::text::phrases::{quoted, series};
use mcp_cost_io::{files, git};

const LOCK_FILES: [&str; 9] = [
    "Cargo.lock",
    "bun.lock",
    "go.sum",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "poetry.lock",
    "uv.lock",
    "yarn.lock",
];

pub struct TrackedFiles {
    /// The path and the text of each lock file.
    locks: Vec<(String, String)>,
    /// The files that the user had edited, each with the time of that.
    edited: Vec<(String, Option<SystemTime>)>,
    /// The files that git does not ignore, and their folders.
    present: HashSet<String>,
}

impl TrackedFiles {
    pub fn now() -> Self {
        let is_a_lock = |path: &String| {
            LOCK_FILES
                .iter()
                .any(|name| path.rsplit('/').next() == Some(name))
        };
        let present = git::files().unwrap_or_default();
        let locks = present.iter().filter(|path| is_a_lock(path));
        Self {
            locks: locks
                .filter_map(|path| Some((path.clone(), files::read(path.as_ref()).ok()?)))
                .collect(),
            edited: edited_files(),
            present: present
                .iter()
                .flat_map(|file| folders_and_file(file))
                .map(str::to_owned)
                .collect(),
        }
    }

    /// Puts the lock files back, and says what changed. Any other change stays, since it may be
    /// the user's own, made while `init` ran.
    pub fn restore(self) -> Vec<String> {
        let mut notes = Vec::new();
        let mut restored = Vec::new();
        for (path, text) in self.locks {
            let has_changed = files::read(path.as_ref()).is_ok_and(|now| now != text);
            if has_changed && files::write_edited(path.as_ref(), &text).is_ok() {
                notes.push(format!(
                    "The install rewrote {}, so it may be out of date. It was put back as it was.",
                    quoted(&path)
                ));
                restored.push(path);
            }
        }
        let mut changed = edited_files();
        changed.retain(|file| !self.edited.contains(file) && !restored.contains(&file.0));
        if !changed.is_empty() {
            notes.push(format!(
                "The project's own commands changed {}. Look at `git diff` before you commit.",
                series(changed.iter().map(|(path, _)| quoted(path)), 20)
            ));
        }
        let mut left = BTreeSet::new();
        for file in git::files().unwrap_or_default() {
            let is_new = |path: &&str| !self.present.contains(*path);
            left.extend(folders_and_file(&file).find(is_new).map(quoted));
        }
        if !left.is_empty() {
            notes.push(format!(
                "The project's own commands left new files that git does not ignore: {}. Commit them only if you mean to.",
                series(left, 10)
            ));
        }
        notes
    }
}

fn edited_files() -> Vec<(String, Option<SystemTime>)> {
    let with_its_time = |path: String| {
        let time = std::fs::metadata(&path).and_then(|file| file.modified());
        (path, time.ok())
    };
    git::edited_files().into_iter().map(with_its_time).collect()
}

/// For `a/b/c`, these are `a/`, `a/b/` and `a/b/c`.
fn folders_and_file(file: &str) -> impl Iterator<Item = &str> {
    let folders = file.match_indices('/').map(|(end, _)| &file[..=end]);
    folders.chain([file])
}
