//! The lists of earlier commits, kept so that a second run builds only the working tree.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::commands::steps::read_saved;
use crate::io::mcp::Probe;
use crate::io::{console, files, private};
use crate::list::count::hashes;
use crate::list::observation::Observation;
use crate::settings::{Launch, environment};

/// An install without a lock file may bring other packages tomorrow.
const LIFETIME: Duration = Duration::from_hours(24);
/// A shell or git changes these between two commands that are otherwise the same.
const PASSING_VARIABLES: [&str; 5] = ["_", "OLDPWD", "SHLVL", "GIT_AUTHOR_DATE", "GIT_INDEX_FILE"];

pub struct CachedList(PathBuf);

impl CachedList {
    /// It is named after all that can decide the list: the commit, each launch that may be tried, the probes,
    /// the variables that it inherits, and the programs and packages outside the repository.
    /// `None` if there is no folder for caches.
    pub fn of(commit: &str, launches: &[Launch], probes: &[Probe], top: &Path) -> Option<Self> {
        let caches = environment::variable("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
        let mut key = format!("{commit} {probes:?} {:?}", std::env::current_dir().ok()?);
        for launch in launches {
            let mut variables = environment::inherited(launch.folder(), &launch.inheritance);
            variables.retain(|(name, _)| !PASSING_VARIABLES.iter().any(|passing| name == passing));
            variables.sort();
            key += &format!("{} {variables:?}", launch.fingerprint());
            for path in outside_files(launch, top) {
                key += &format!("{path:?} {:?}", modified(&path));
            }
        }
        Some(Self(
            caches.join("mcp-cost").join(hashes::sha256(&key) + ".json"),
        ))
    }

    pub fn read(&self, commit: &str) -> Option<Observation> {
        let age = modified(&self.0)?
            .elapsed()
            .ok()
            .filter(|age| *age < LIFETIME)?;
        let list = read_saved(&self.0).ok()?;
        console::note(&format!(
            "Using the list of commit {} that was cached {} ago. To measure it again, give `--cache=false`.",
            &commit[..7],
            humantime::format_duration(Duration::from_secs(age.as_secs().max(1)))
        ));
        Some(list)
    }

    /// Without the cache the next run is slower, and no less right.
    pub fn write(&self, measurement: &str) {
        let _ = private::write(&self.0, measurement);
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

/// The launch's own files outside the repository, and the folders that get a new entry whenever a
/// package is installed.
fn outside_files(launch: &Launch, top: &Path) -> Vec<PathBuf> {
    let mut paths = launch.files_named();
    let prefix = paths
        .first()
        .and_then(|program| program.parent()?.parent())
        .map(Path::to_owned);
    paths.retain(|path| path.is_absolute() && !path.starts_with(top));
    let environments = prefix
        .into_iter()
        .chain(environment::variable("VIRTUAL_ENV").map(PathBuf::from));
    for library in environments.map(|folder| folder.join("lib")) {
        let versions = files::folders_in(&library).unwrap_or_default().into_iter();
        paths.extend(
            versions
                .filter(|name| name.starts_with("python"))
                .map(|name| library.join(name).join("site-packages")),
        );
    }
    paths.extend(environment::search_path("NODE_PATH", launch));
    paths
}
