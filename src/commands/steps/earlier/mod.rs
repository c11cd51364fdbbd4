//! Measuring a server as it was at an earlier commit.

use std::path::{Component, Path, PathBuf};

use super::{Builds, Measured, read_saved};
use crate::base::error::UsageError;
use crate::io::git::{self, Commits};
use crate::io::platform::TemporaryFolder;
use crate::io::{console, files};
use crate::list::count::hashes;
use crate::list::observation::{ErrorKind, Failure, Observation};
use crate::list::warning::ListWarning;
use crate::render;
use crate::settings::environment::{self, Move};
use crate::settings::{Server, ServerSettings};

pub struct EarlierLists {
    pub commits: Commits,
    top: PathBuf,
    /// The current folder, from the top.
    prefix: String,
    /// The commit that was checked out last. Several servers share it.
    checkout: Option<(String, TemporaryFolder)>,
    builds: Builds,
}

impl EarlierLists {
    /// `feature` names what needs the repository.
    pub fn new(feature: &str) -> Result<Self, UsageError> {
        let (Some(commits), Some(top)) = (Commits::of_the_clone(), git::top_level()) else {
            return Err(UsageError::new(format!(
                "`{feature}` needs a git repository with a commit. Run it in one, or compare with a saved list by `--baseline FILE`."
            )));
        };
        Ok(Self {
            commits,
            top: top.into(),
            prefix: git::prefix(),
            checkout: None,
            builds: Builds::default(),
        })
    }

    /// Refuses a server that is the same whichever commit is checked out.
    pub fn check_is_local(settings: &ServerSettings, feature: &str) -> Result<(), UsageError> {
        let reason = if settings.launch.command.is_empty() && settings.launch.url.is_some() {
            "`url` alone names a server that is already running. Add the `--command` that starts it"
        } else if settings.launch.from.as_deref() == Some("-") {
            "standard input is in no commit. Give `--from` a committed file"
        } else if settings.launch.docker && settings.launch.build.is_none() {
            "`docker` runs an image, and not the checkout. Give `--build` the command that builds the image"
        } else {
            return Ok(());
        };
        Err(UsageError::new(format!(
            "`{feature}` measures the server at another commit, but {reason}."
        )))
    }

    /// The server's list at the commit, with today's settings. `None` if the commit does not have
    /// the server yet.
    pub async fn at(
        &mut self,
        commit: &str,
        settings: &ServerSettings,
    ) -> Result<Option<Observation>, Failure> {
        let cached = self.cache_file(commit, settings);
        if let Some(Ok(observation)) = cached.as_deref().map(read_saved) {
            return Ok(Some(observation));
        }
        let moved = Move {
            from: self.top.clone(),
            to: self.check_out(commit)?,
        };
        let earlier = ServerSettings {
            launch: settings.launch.moved(&moved, &self.prefix),
            probes: Vec::new(),
            ..settings.clone()
        };
        if self.lacks_the_package(settings, &moved) {
            return Ok(None);
        }
        let server = Server::new(earlier)
            .map_err(|error| Failure::new(ErrorKind::InvalidInput, error.to_string()))?;
        self.builds.install(&server).await?;
        self.builds.build(&server).await?;
        if server
            .settings
            .launch
            .from
            .as_ref()
            .is_some_and(|file| !Path::new(file).exists())
        {
            return self.explain_missing_file(settings);
        }
        let measured = Measured::take(server, None).await;
        let measurement = render::json(&measured.measurement());
        let observation = measured.outcome.map_err(|mut failure| {
            failure.message = failure.message.replace(&format!("{}/", moved.to.display()), "");
            if settings.launch.from.is_none() && (settings.launch.install.is_none() || settings.launch.build.is_none()) {
                failure.message += " A fresh checkout has only the committed files, so give `--install` and `--build` the commands that make the rest.";
            }
            failure
        })?;
        if let Some(path) = cached
            && !observation
                .facts
                .warnings
                .contains(&ListWarning::HoldsASecret)
        {
            // Without the cache the next run is slower, and no less right.
            let _ = files::write(&path, &measurement);
        }
        Ok(Some(observation))
    }

    /// A committed file that the commit lacks is new. One that is not committed is in no commit.
    fn explain_missing_file(
        &self,
        settings: &ServerSettings,
    ) -> Result<Option<Observation>, Failure> {
        if settings.launch.from.as_deref().is_some_and(git::tracks) {
            return Ok(None);
        }
        Err(Failure::new(
            ErrorKind::InvalidInput,
            "The `from` file is not committed. Commit it, or give `--build` the command that writes it.",
        ))
    }

    fn check_out(&mut self, commit: &str) -> Result<PathBuf, Failure> {
        if let Some((checked_out, folder)) = &self.checkout
            && checked_out == commit
        {
            return Ok(folder.path.clone());
        }
        self.checkout = None;
        console::note(&format!(
            "Measuring commit {} in a temporary checkout.",
            &commit[..7]
        ));
        let folder = self.commits.check_out(commit).map_err(|cause| {
            Failure::new(
                ErrorKind::Unreachable,
                format!("The commit cannot be checked out: {cause}"),
            )
        })?;
        Ok(self
            .checkout
            .insert((commit.to_owned(), folder))
            .1
            .path
            .clone())
    }

    /// Whether the server starts in, or from, a committed package that the checkout does not have.
    fn lacks_the_package(&self, settings: &ServerSettings, moved: &Move) -> bool {
        let start = Path::new(&settings.launch.working_directory);
        let mut folders = vec![start.to_owned()];
        for word in &settings.launch.command {
            let path = start.join(word);
            let package = path
                .ancestors()
                .find(|folder| folder.join("package.json").is_file());
            folders.extend(package.map(Path::to_owned));
        }
        folders.iter().any(|folder| {
            let is_within = folder
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            is_within
                && !moved.to.join(&self.prefix).join(folder).exists()
                && git::tracks(&folder.to_string_lossy())
        })
    }

    /// It is named after all that decides the list. `None` if there is no folder for caches.
    fn cache_file(&self, commit: &str, settings: &ServerSettings) -> Option<PathBuf> {
        let caches = environment::variable("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
        let key = format!("{commit} {} {}", self.prefix, settings.launch.fingerprint());
        Some(caches.join("mcp-cost").join(hashes::sha256(&key) + ".json"))
    }
}
