//! The folder in which the last checkout is kept, so that a second run need not install again.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use mcp_cost_io::{files, platform, private};

use crate::run::builds::Installs;
use crate::settings::environment;

/// An install without a lock file may bring other packages tomorrow.
const LIFETIME: Duration = Duration::from_hours(24);
/// It is written once, before anything is installed.
pub const BIRTH_MARK: &str = "prepared";
const RECORD: &str = "kept.json";

pub struct KeptFolder {
    pub path: PathBuf,
    /// Names all that the checkout was made from.
    key: String,
    _lock: File,
}

impl KeptFolder {
    /// `None` if there is no safe place for it, or another run is using it.
    pub fn open(top: &Path, key: String) -> Option<Self> {
        let caches = environment::variable("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
        // From within the working tree, a build that looks upwards would find today's packages.
        if caches.starts_with(top) {
            return None;
        }
        let ours = caches.join("mcp-cost");
        let lock = private::open(&ours.join("lock"), File::options().write(true)).ok()?;
        lock.try_lock().ok()?;
        Some(Self {
            path: dunce::canonicalize(&ours).ok()?.join("last"),
            key,
            _lock: lock,
        })
    }

    /// What is installed there, if it holds this very checkout and is young enough.
    pub fn installs(&self) -> Option<Installs> {
        let born = self
            .path
            .join(BIRTH_MARK)
            .metadata()
            .ok()?
            .modified()
            .ok()?;
        let record = files::read(&self.path.join(RECORD)).ok()?;
        let (key, installs): (String, Installs) = serde_json::from_str(&record).ok()?;
        (key == self.key && born.elapsed().ok()? < LIFETIME).then_some(installs)
    }

    pub fn empty(&self) -> std::io::Result<()> {
        if self.path.exists() {
            platform::remove_folder(&self.path)?;
        }
        private::create_folder(&self.path)
    }

    /// Until `remember` is called, no later run uses the checkout, which may be half built.
    pub fn forget(&self) {
        let _ = std::fs::remove_file(self.path.join(RECORD));
    }

    /// If this fails, the next run is slower and no less right.
    pub fn remember(&self, installs: &Installs) {
        if let Ok(record) = serde_json::to_string(&(&self.key, installs)) {
            let _ = private::write(&self.path.join(RECORD), &record);
        }
    }
}
