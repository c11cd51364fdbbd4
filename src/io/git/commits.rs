//! Checking out other commits, without changing anything in the user's clone.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use base64::Engine;

use super::{GitError, output_of};
use crate::base::text;
use crate::base::words::quoted;
use crate::io::console;
use crate::io::private::TemporaryFolder;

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

fn git() -> Command {
    let mut git = Command::new("git");
    for variable in LOCATING_VARIABLES {
        git.env_remove(variable);
    }
    git.env("GIT_TERMINAL_PROMPT", "0");
    git
}

impl Commits {
    /// `None` outside a repository, and before its first commit.
    pub fn of_the_clone() -> Option<Self> {
        Some(Self {
            git_folder: super::line(&["rev-parse", "--absolute-git-dir"])?.into(),
            head: super::commit_of("HEAD")?,
            credentials: Vec::new(),
            _copy: None,
        })
    }

    /// The commits of `origin`, for a job whose checkout has only one. Files are fetched when they
    /// are needed. The token is sent to `server_url` alone.
    pub fn of_its_origin(&self, server_url: &str, token: Option<&str>) -> Result<Self, GitError> {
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
        let within: PathBuf = path.strip_prefix(top).ok()?.components().collect();
        let bytes = output_of(self.git().args([
            "cat-file",
            "blob",
            &format!("{commit}:{}", within.display()),
        ]));
        text::decode(&bytes.ok()?).ok()
    }

    /// Whether a merge has begun and is not yet committed.
    pub fn is_merging(&self) -> bool {
        self.git_folder.join("MERGE_HEAD").exists()
    }

    /// Writes the commit's files to `folder`. That becomes a repository of its own, because builds ask
    /// git for versions and install hooks. Submodules are taken from the working tree at `top`.
    pub fn check_out(&self, commit: &str, folder: &Path, top: &Path) -> Result<(), GitError> {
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
        for line in self
            .text(&["ls-tree", "-r", "-z", "--full-tree", commit])?
            .split('\0')
        {
            if let Some((pinned, path)) = line
                .strip_prefix("160000 commit ")
                .and_then(|rest| rest.split_once('\t'))
            {
                Self::check_out_submodule(pinned, &folder.join(path), &top.join(path));
            }
        }
        Ok(())
    }

    /// One that the clone has never fetched stays empty, as it is in the working tree.
    fn check_out_submodule(commit: &str, folder: &Path, top: &Path) {
        let Ok(git_folder) = output_of(
            git()
                .args(["rev-parse", "--resolve-git-dir"])
                .arg(top.join(".git")),
        ) else {
            return;
        };
        let commits = Self {
            git_folder: String::from_utf8_lossy(&git_folder).trim().into(),
            head: commit.to_owned(),
            credentials: Vec::new(),
            _copy: None,
        };
        if commits.check_out(commit, folder, top).is_err() {
            console::warn(&format!(
                "The submodule {} lacks the commit {}, so the checkout is without it. Run `git fetch` in it.",
                quoted(&top.to_string_lossy()),
                &commit[..7]
            ));
        }
    }
}
