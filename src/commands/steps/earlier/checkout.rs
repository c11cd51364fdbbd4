//! A commit's files in a temporary folder, with an environment of its own beside them.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::SystemTime;

use crate::io::git::{Commits, GitError};
use crate::io::private::TemporaryFolder;
use crate::list::count::hashes;
use crate::settings::Launch;
use crate::settings::environment::{self, Inheritance};
use crate::settings::moving::{Move, Overlay};

const PYTHON_PROJECTS: [&str; 4] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
];

pub struct Checkout {
    pub commit: String,
    pub moved: Move,
    /// What is newer than this was written by `install` or `build`.
    pub prepared_at: SystemTime,
    folder: TemporaryFolder,
}

impl Checkout {
    pub fn new(commits: &Commits, commit: &str, top: &Path) -> Result<Self, GitError> {
        let folder =
            TemporaryFolder::new().map_err(|error| GitError::NoFolder(error.to_string()))?;
        let moved = Move {
            from: top.to_owned(),
            to: folder.path.join("checkout"),
            programs: folder.path.join("programs"),
            overlay: None,
        };
        commits.check_out(commit, &moved.to, top)?;
        Ok(Self {
            commit: commit.to_owned(),
            moved,
            prepared_at: SystemTime::now(),
            folder,
        })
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
                .path
                .join(&hashes::sha256(&format!("{named:?}"))[..8]),
            replaces: named,
        };
        let is_ready = is_python && (overlay.folder.exists() || self.make(&overlay));
        self.moved.overlay = is_ready.then_some(overlay);
    }

    fn make(&mut self, Overlay { folder, replaces }: &Overlay) -> bool {
        let python = replaces
            .as_ref()
            .map_or("python3".into(), |named| named.join("bin/python"));
        log::debug!("making an environment over {}", python.display());
        let made = Command::new(python)
            .args(["-c", include_str!("overlay.py")])
            .args([folder, &self.moved.from, &self.moved.to])
            .env_clear()
            .envs(environment::inherited(Path::new("."), &Inheritance::Whole))
            .stdin(Stdio::null())
            .output();
        self.prepared_at = SystemTime::now();
        made.is_ok_and(|output| output.status.success()) && folder.exists()
    }
}

fn words_of(launch: &Launch) -> impl Iterator<Item = &str> {
    let scripts = launch.install.iter().chain(&launch.build);
    let in_scripts = scripts.flat_map(|script| script.split_whitespace());
    launch.command.iter().map(String::as_str).chain(in_scripts)
}

/// The Python environment outside the clone that the word is a program of, if it is one.
fn environment_of(word: &str, top: &Path) -> Option<PathBuf> {
    let folder = Path::new(word.trim_matches(['"', '\'']).rsplit_once("/bin/")?.0);
    let is_one = folder.join("pyvenv.cfg").exists() || folder.join("conda-meta").exists();
    (is_one && folder.is_absolute() && !folder.starts_with(top)).then(|| folder.to_owned())
}
