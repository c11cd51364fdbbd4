//! A commit's files in a private folder, with an environment of its own beside them.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::SystemTime;

use mcp_cost_core::tokens::hashes;
use mcp_cost_io::git::{Commits, GitError};
use mcp_cost_io::platform::VENV_PROGRAMS;
use mcp_cost_io::private::TemporaryFolder;
use mcp_cost_io::{console, git, platform, private, programs};

use super::kept::{BIRTH_MARK, KeptFolder};
use crate::run::Builds;
use crate::settings::Launch;
use crate::settings::environment::{self, Inheritance};
use crate::settings::relocation::{Move, Overlay};

const PYTHON_PROJECTS: [&str; 4] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
];

pub struct Checkout {
    pub commit: String,
    pub moved: Move,
    pub builds: Builds,
    /// `None` for a checkout that goes when this run ends.
    pub kept: Option<KeptFolder>,
    /// An earlier run made it.
    pub is_reused: bool,
    /// The working tree's ignored files of variables that this checkout is given, from the top.
    env_files: Vec<PathBuf>,
    opened_at: SystemTime,
    folder: PathBuf,
    _temporary: Option<TemporaryFolder>,
}

impl Checkout {
    pub fn open(
        commits: &Commits,
        commit: &str,
        top: &Path,
        may_be_kept: bool,
    ) -> Result<Self, GitError> {
        let no_folder = |error: std::io::Error| GitError::NoFolder(error.to_string());
        // These two decide which Python a virtual environment stands in for.
        let programs = ["PATH", "VIRTUAL_ENV"].map(std::env::var_os);
        let mut env_files = git::ignored_env_files(top);
        env_files.retain(|file| commits.text_at(commit, &top.join(file), top).is_none());
        let key = hashes::sha256(&format!("{commit} {top:?} {programs:?} {env_files:?}"));
        let kept = may_be_kept.then(|| KeptFolder::open(top, key)).flatten();
        let installs = kept.as_ref().and_then(KeptFolder::installs);
        let kept = kept.filter(|kept| installs.is_some() || kept.empty().is_ok());
        let mut temporary = None;
        let folder = match &kept {
            Some(kept) => &kept.path,
            None => {
                &temporary
                    .insert(TemporaryFolder::new().map_err(no_folder)?)
                    .path
            }
        }
        .clone();
        let mut checkout = Self {
            commit: commit.to_owned(),
            moved: Move {
                from: top.to_owned(),
                to: folder.join("checkout"),
                programs: folder.join("programs"),
                overlay: None,
            },
            builds: Builds::default(),
            kept,
            is_reused: installs.is_some(),
            env_files,
            opened_at: SystemTime::now(),
            folder,
            _temporary: temporary,
        };
        let commit_in_short = &commit[..7];
        if let Some(installs) = installs {
            console::note(&format!(
                "Measuring commit {commit_in_short} in the checkout that was kept. To install afresh, give `--cache=false`."
            ));
            checkout.builds.installs = installs;
        } else {
            console::note(&format!(
                "Measuring commit {commit_in_short} in a new checkout."
            ));
            for link in commits.check_out(commit, &checkout.moved.to, top)? {
                checkout.turn_inwards(&link).map_err(no_folder)?;
            }
            checkout.mark_as_prepared().map_err(no_folder)?;
        }
        git::match_line_endings(&checkout.moved.to, top).map_err(no_folder)?;
        Ok(checkout)
    }

    /// A link that leads into the working tree would hide every change behind it.
    fn turn_inwards(&self, link: &Path) -> std::io::Result<()> {
        let Move { from, to, .. } = &self.moved;
        // Where git writes no links, this is a plain file.
        let Ok(written) = link.read_link() else {
            return Ok(());
        };
        let target = if written.starts_with(from) {
            written
        } else {
            dunce::canonicalize(link).unwrap_or(written)
        };
        match target.strip_prefix(from) {
            Ok(within) if !target.starts_with(to) => {
                std::fs::remove_file(link)?;
                platform::link(link, &to.join(within))
            }
            _ => Ok(()),
        }
    }

    /// The current folder as text, from the top. A name that is not UTF-8 gets a link that is.
    pub fn name_for(&self, prefix: &Path) -> String {
        let Some(text) = prefix.to_str() else {
            let _ = platform::link(&self.moved.to.join(".mcp-cost-here"), prefix);
            return ".mcp-cost-here".to_owned();
        };
        text.to_owned()
    }

    /// Copies the ignored `.env` files into the checkout, since they can affect the tool list.
    pub fn copy_env_files(&self) -> std::io::Result<()> {
        for file in &self.env_files {
            let copy = self.moved.to.join(file);
            if copy.parent().is_some_and(Path::is_dir) {
                // Remove it first, or the copy would write through a symlink.
                let _ = std::fs::remove_file(&copy);
                std::fs::copy(self.moved.from.join(file), copy)?;
            }
        }
        Ok(())
    }

    fn mark_as_prepared(&self) -> std::io::Result<()> {
        private::write(&self.folder.join(BIRTH_MARK), &self.commit)
    }

    /// Whether `install` or `build` wrote this file. Outside our own folder that is known only for this run.
    pub fn has_written(&self, path: &Path) -> bool {
        let modified = |path: &Path| {
            path.symlink_metadata()
                .and_then(|file| file.modified())
                .ok()
        };
        let start = if path.starts_with(&self.folder) {
            modified(&self.folder.join(BIRTH_MARK))
        } else {
            Some(self.opened_at)
        };
        start.is_some() && modified(path) > start
    }

    /// Gives a Python project a virtual environment that stands in for the user's.
    pub fn prepare_for(&mut self, launch: &Launch, prefix: &str) {
        let start = self
            .moved
            .to
            .join(prefix)
            .join(self.moved.applied_to(&launch.working_directory));
        let mut folders = start
            .ancestors()
            .take_while(|folder| folder.starts_with(&self.moved.to));
        let is_python = folders.any(|folder| {
            PYTHON_PROJECTS
                .iter()
                .any(|file| folder.join(file).exists())
        }) || words_of(launch)
            .any(|word| word.contains("python") || word.contains("pip"));
        let named = words_of(launch).find_map(|word| environment_of(word, &self.moved.from));
        let overlay = Overlay {
            folder: self
                .folder
                .join(&hashes::sha256(&format!("{named:?}"))[..8]),
            replaces: named,
        };
        let is_ready = is_python && (overlay.folder.exists() || self.make(&overlay));
        self.moved.overlay = is_ready.then_some(overlay);
    }

    fn make(&self, Overlay { folder, replaces }: &Overlay) -> bool {
        let python = match replaces {
            Some(named) => named.join(VENV_PROGRAMS).join("python"),
            None => "python3".into(),
        };
        log::debug!("making an environment over {}", python.display());
        let here = Path::new(".");
        let variables = environment::inherited(here, &Inheritance::Whole);
        let script = ["-c", include_str!("overlay.py")];
        let made =
            programs::command_with_only(&variables, &python.to_string_lossy(), &script, here)
                .args([folder, &self.moved.from, &self.moved.to])
                .stdin(Stdio::null())
                .output();
        made.is_ok_and(|output| output.status.success())
            && folder.exists()
            && self.mark_as_prepared().is_ok()
    }
}

fn words_of(launch: &Launch) -> impl Iterator<Item = &str> {
    let scripts = launch.install.iter().chain(&launch.build);
    let in_scripts = scripts.flat_map(|script| script.split_whitespace());
    launch.command.iter().map(String::as_str).chain(in_scripts)
}

/// The Python environment outside the clone that the word is a program of, if it is one.
fn environment_of(word: &str, top: &Path) -> Option<PathBuf> {
    let programs = Path::new(word.trim_matches(['"', '\''])).parent()?;
    let folder = programs
        .parent()
        .filter(|_| programs.ends_with(VENV_PROGRAMS))?;
    let is_one = folder.join("pyvenv.cfg").exists() || folder.join("conda-meta").exists();
    (is_one && folder.is_absolute() && !folder.starts_with(top)).then(|| folder.to_owned())
}
