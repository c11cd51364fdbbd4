//! Checking out other commits, without changing anything in the user's clone.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use base64::Engine;
use itertools::Itertools;
use mcp_cost_core::text::encoding;
use mcp_cost_core::text::phrases::quoted;

use super::{GitError, output_of, path_of};
use crate::console;
use crate::private::TemporaryFolder;

/// Git sets these for a hook. In another folder they would still lead to the user's clone.
pub const LOCATING_VARIABLES: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
];
/// With these, writing a tree to another folder writes all of it, and runs none of the user's hooks.
const PLAIN_CHECKOUT: [&str; 6] = [
    "core.bare=false",
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "submodule.recurse=false",
];

/// The commits of a repository.
pub struct Commits {
    git_folder: PathBuf,
    /// The commit on which the working tree builds.
    head: String,
    /// They give git a token, which in an argument would show in the list of processes.
    credentials: Vec<(&'static str, String)>,
    _copy: Option<TemporaryFolder>,
}

pub struct Tag {
    pub name: String,
    pub commit: String,
    /// Of its commit.
    pub date: SystemTime,
}

/// A file, a link or a submodule of a commit.
struct TreeEntry {
    mode: String,
    object: String,
    path: PathBuf,
}

const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub(super) fn git() -> Command {
    let mut git = Command::new("git");
    for variable in LOCATING_VARIABLES {
        git.env_remove(variable);
    }
    git.env("GIT_TERMINAL_PROMPT", "0");
    git
}

impl Commits {
    /// `None` outside a repository, and before its first commit.
    pub fn open_clone() -> Option<Self> {
        Some(Self {
            git_folder: super::path(&["rev-parse", "--absolute-git-dir"])?,
            head: super::commit_of("HEAD")?,
            credentials: Vec::new(),
            _copy: None,
        })
    }

    /// The commits of `origin`, for a job whose checkout has only one. Files are fetched when they
    /// are needed. The token is sent to `server_url` alone.
    pub fn fetch_from_origin(
        &self,
        server_url: &str,
        token: Option<&str>,
    ) -> Result<Self, GitError> {
        let origin = super::origin_url().ok_or(GitError::NoOrigin)?;
        let copy = TemporaryFolder::new().map_err(|error| GitError::NoFolder(error.to_string()))?;
        let mut credentials = Vec::new();
        if let Some(token) = token {
            let encoded =
                base64::engine::general_purpose::STANDARD.encode(format!("x-access-token:{token}"));
            credentials = vec![
                ("GIT_CONFIG_COUNT", "1".to_owned()),
                (
                    "GIT_CONFIG_KEY_0",
                    format!("http.{server_url}/.extraheader"),
                ),
                (
                    "GIT_CONFIG_VALUE_0",
                    format!("Authorization: Basic {encoded}"),
                ),
            ];
        }
        let clone = [
            "clone",
            "--quiet",
            "--bare",
            "--filter=tree:0",
            "--",
            &origin,
        ];
        output_of(git().envs(credentials.clone()).args(clone).arg(&copy.path))?;
        let commits = Self {
            git_folder: copy.path.clone(),
            head: self.head.clone(),
            credentials,
            _copy: Some(copy),
        };
        // A pull request's test merge is on no branch.
        commits.text(&["fetch", "--quiet", "origin", &commits.head])?;
        Ok(commits)
    }

    fn git(&self) -> Command {
        let mut git = git();
        git.envs(self.credentials.clone())
            .arg("--git-dir")
            .arg(&self.git_folder);
        git
    }

    fn text(&self, arguments: &[&str]) -> Result<String, GitError> {
        let output = output_of(self.git().args(arguments))?;
        Ok(String::from_utf8_lossy(&output).trim().to_owned())
    }

    fn commit_of(&self, revision: &str) -> Option<String> {
        self.text(&[
            "rev-parse",
            "--quiet",
            "--verify",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ])
        .ok()
    }

    /// The commit that a ref names. For a branch, it is the last commit that the working tree
    /// shares with it. That is looked for in the remotes' copies too, since the local one may be stale.
    pub fn to_compare_with(&self, reference: &str) -> Option<String> {
        let branch = reference
            .trim_start_matches("refs/heads/")
            .trim_start_matches("refs/remotes/");
        let branch = if branch == "@" { "HEAD" } else { branch };
        if branch == "HEAD" || branch.starts_with("HEAD~") || branch.starts_with("HEAD^") {
            return self.commit_of(&branch.replacen("HEAD", &self.head, 1));
        }
        let mut copies = Vec::new();
        // `main~2` names a commit, although it opens with a branch.
        if !branch.contains(['~', '^']) && !branch.contains("@{") {
            for place in ["heads", "remotes", "remotes/origin", "remotes/upstream"] {
                copies.extend(self.commit_of(&format!("refs/{place}/{branch}")));
            }
        }
        if copies.is_empty() {
            return self.commit_of(reference);
        }
        let mut arguments = vec!["merge-base", &self.head];
        arguments.extend(copies.iter().map(String::as_str));
        self.text(&arguments).ok()
    }

    /// The tags that match the glob and name a commit, the oldest first.
    pub fn tags(&self, glob: &str) -> Result<Vec<Tag>, GitError> {
        let mut tags = Vec::new();
        for name in self
            .text(&[
                "tag",
                "--list",
                "--no-column",
                "--sort=version:refname",
                "--",
                glob,
            ])?
            .lines()
        {
            let Some(commit) = self.commit_of(&format!("refs/tags/{name}")) else {
                continue;
            };
            let seconds = self.text(&[
                "show",
                "--no-patch",
                "--no-show-signature",
                "--format=%ct",
                &commit,
            ])?;
            let date =
                SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.parse().unwrap_or_default());
            tags.push(Tag {
                name: name.to_owned(),
                commit,
                date,
            });
        }
        tags.sort_by_key(|tag| tag.date);
        Ok(tags)
    }

    /// The text of a file at the commit. `path` is where it lies under `top`.
    pub fn text_at(&self, commit: &str, path: &Path, top: &Path) -> Option<String> {
        // Git would give the text of a link, and not of the file that it leads to.
        let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut object = OsString::from(format!("{commit}:"));
        object.push(super::with_slashes(path.strip_prefix(top).ok()?));
        let bytes = output_of(self.git().args(["cat-file", "blob"]).arg(object));
        encoding::decode(&bytes.ok()?).ok()
    }

    fn tree(&self, commit: &str) -> Result<Vec<TreeEntry>, GitError> {
        let listed = output_of(
            self.git()
                .args(["ls-tree", "-r", "-z", "--full-tree", commit]),
        )?;
        let entry = |line: &[u8]| {
            let tab = line.iter().position(|byte| *byte == b'\t')?;
            let (mode, _, object) = str::from_utf8(&line[..tab])
                .ok()?
                .split(' ')
                .collect_tuple()?;
            Some(TreeEntry {
                mode: mode.to_owned(),
                object: object.to_owned(),
                path: path_of(&line[tab + 1..]),
            })
        };
        Ok(listed.split(|byte| *byte == 0).filter_map(entry).collect())
    }

    /// The commit's files that the working tree at `top` no longer has.
    pub fn files_gone_since(&self, commit: &str, top: &Path) -> Result<Vec<PathBuf>, GitError> {
        let paths = self.tree(commit)?.into_iter().map(|entry| entry.path);
        Ok(paths
            .filter(|path| top.join(path).symlink_metadata().is_err())
            .collect())
    }

    /// Whether a merge has begun and is not yet committed.
    pub fn is_merging(&self) -> bool {
        self.git_folder.join("MERGE_HEAD").exists()
    }

    /// Writes the commit's files to `folder`. That becomes a repository of its own, because builds ask
    /// git for versions and install hooks. Submodules are taken from the working tree at `top`.
    /// Gives the symbolic links that it wrote.
    pub fn check_out(
        &self,
        commit: &str,
        folder: &Path,
        top: &Path,
    ) -> Result<Vec<PathBuf>, GitError> {
        output_of(
            git()
                .args(["clone", "--quiet", "--shared", "--no-checkout", "--"])
                .arg(&self.git_folder)
                .arg(folder),
        )?;
        let mut write_files = self.git();
        for setting in PLAIN_CHECKOUT {
            write_files.args(["-c", setting]);
        }
        write_files
            .current_dir(folder)
            .env("GIT_WORK_TREE", folder)
            .env("GIT_INDEX_FILE", folder.join(".git/index"));
        output_of(write_files.args(["read-tree", "-u", "--reset", commit]))?;
        // The copy of a shallow clone may lack the commit, and most builds do without it.
        let _ =
            output_of(
                git()
                    .current_dir(folder)
                    .args(["update-ref", "--no-deref", "HEAD", commit]),
            );
        let mut links = Vec::new();
        for TreeEntry { mode, object, path } in self.tree(commit)? {
            if mode == LINK_MODE {
                links.push(folder.join(path));
            } else if mode == SUBMODULE_MODE
                && let Some(submodule) = self.submodule(&path, folder, top)
            {
                match submodule.check_out(&object, &folder.join(&path), &top.join(&path)) {
                    Ok(inner) => links.extend(inner),
                    Err(_) => console::warn(&format!(
                        "The submodule {} lacks the commit {}, so the checkout is without it. Run `git fetch` in it.",
                        quoted(&path.to_string_lossy()),
                        &object[..7]
                    )),
                }
            }
        }
        Ok(links)
    }

    /// The one at `path` in the checkout `folder`. `None` if the clone has never fetched it.
    fn submodule(&self, path: &Path, folder: &Path, top: &Path) -> Option<Self> {
        let resolved = |place: PathBuf| {
            let printed = output_of(git().args(["rev-parse", "--resolve-git-dir"]).arg(place));
            Some(path_of(&printed.ok()?))
        };
        // A submodule that has moved since then keeps its name.
        let by_name = || {
            let mut keys = git();
            keys.args(["config", "--file"])
                .arg(folder.join(".gitmodules"));
            keys.args(["--name-only", "--fixed-value", "--get-regexp", r"\.path$"]);
            let key = String::from_utf8(output_of(keys.arg(path)).ok()?).ok()?;
            let name = key
                .trim()
                .strip_prefix("submodule.")?
                .strip_suffix(".path")?;
            resolved(self.git_folder.join("modules").join(name))
        };
        Some(Self {
            git_folder: resolved(top.join(path).join(".git")).or_else(by_name)?,
            head: String::new(),
            credentials: Vec::new(),
            _copy: None,
        })
    }
}
