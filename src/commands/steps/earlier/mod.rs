//! Measuring a server as it was at an earlier commit.

mod cache;
mod checkout;
mod provenance;

use std::path::{Component, Path, PathBuf};
use std::time::Instant;

use super::{Builds, Measured};
use crate::base::error::UsageError;
use crate::io::console;
use crate::io::git::{self, Commits};
use crate::list::observation::{ErrorKind, Failure, Observation};
use crate::list::warning::ListWarning;
use crate::render;
use crate::settings::moving::Move;
use crate::settings::{Launch, Resolved, Server, ServerSettings};
use cache::CachedList;
use checkout::Checkout;

pub struct EarlierLists<'a> {
    pub commits: Commits,
    resolved: &'a Resolved,
    top: PathBuf,
    /// The current folder, from the top.
    prefix: String,
    /// The commit that was checked out last. Several servers share it.
    checkout: Option<Checkout>,
    builds: Builds,
}

impl<'a> EarlierLists<'a> {
    /// `feature` names what needs the repository.
    pub fn new(feature: &str, resolved: &'a Resolved) -> Result<Self, UsageError> {
        let (Some(commits), Some(top)) = (Commits::of_the_clone(), git::top_level()) else {
            return Err(UsageError::new(format!(
                "`{feature}` needs a git repository with a commit. Run it in one, or compare with a saved list by `--baseline FILE`."
            )));
        };
        Ok(Self {
            commits,
            resolved,
            top: top.into(),
            prefix: git::prefix(),
            checkout: None,
            builds: Builds::default(),
        })
    }

    /// Refuses a server that is the same whichever commit is checked out.
    pub fn check_is_local(launch: &Launch, feature: &str) -> Result<(), UsageError> {
        let reason = if launch.command.is_empty() && launch.url.is_some() {
            "`url` alone names a server that is already running. Add the `--command` that starts it"
        } else if launch.from.as_deref() == Some("-") {
            "standard input is in no commit. Give `--from` a committed file"
        } else if launch.docker && launch.build.is_none() {
            "`docker` runs an image, and not the checkout. Give `--build` the command that builds the image"
        } else {
            return Ok(());
        };
        Err(UsageError::new(format!(
            "`{feature}` measures the server at another commit, but {reason}."
        )))
    }

    /// The ways to start the server at the commit: as its own config says, and then as today's does.
    fn launches(&self, commit: &str, settings: &ServerSettings) -> Vec<Launch> {
        let read = |path: &str| {
            self.commits
                .text_at(commit, &self.top.join(&self.prefix).join(path), &self.top)
        };
        let own = self.resolved.earlier_launch(settings, read);
        let own =
            own.filter(|own| *own != settings.launch && Self::check_is_local(own, "").is_ok());
        own.into_iter().chain([settings.launch.clone()]).collect()
    }

    fn cache(&self, commit: &str, settings: &ServerSettings) -> Option<CachedList> {
        CachedList::of(
            commit,
            &self.launches(commit, settings),
            &settings.probes,
            &self.top,
        )
    }

    pub fn cached(&self, commit: &str, settings: &ServerSettings) -> Option<Observation> {
        self.cache(commit, settings)
            .filter(|_| self.resolved.run.uses_the_cache)?
            .read(commit)
    }

    /// The server's list at the commit. `None` if the commit does not have the server yet.
    pub async fn at(
        &mut self,
        commit: &str,
        settings: &ServerSettings,
    ) -> Result<Option<Observation>, Failure> {
        if let Some(list) = self.cached(commit, settings) {
            return Ok(Some(list));
        }
        let cache = self.cache(commit, settings);
        let mut outcome = Ok(None);
        for launch in self.launches(commit, settings) {
            let earlier = ServerSettings {
                launch,
                ..settings.clone()
            };
            outcome = self.measure(commit, earlier.into_baseline()).await;
            if let Ok(Some(_)) = outcome {
                break;
            }
        }
        let Some((list, measurement)) = outcome? else {
            return Ok(None);
        };
        if let Some(cache) =
            cache.filter(|_| !list.facts.warnings.contains(&ListWarning::HoldsASecret))
        {
            cache.write(&measurement);
        }
        Ok(Some(list))
    }

    /// Gives the list, and the text of its measurement.
    async fn measure(
        &mut self,
        commit: &str,
        settings: ServerSettings,
    ) -> Result<Option<(Observation, String)>, Failure> {
        let invalid =
            |error: &dyn ToString| Failure::new(ErrorKind::InvalidInput, error.to_string());
        let launch = &settings.launch;
        self.checkout.take_if(|checkout| checkout.commit != commit);
        let checkout =
            match &mut self.checkout {
                Some(checkout) => checkout,
                none => {
                    console::note(&format!(
                        "Measuring commit {} in a temporary checkout.",
                        &commit[..7]
                    ));
                    self.builds = Builds::default();
                    none.insert(Checkout::new(&self.commits, commit, &self.top).map_err(
                        |cause| invalid(&format!("The commit cannot be checked out: {cause}")),
                    )?)
                }
            };
        if lacks_the_package(launch, &checkout.moved, &self.prefix) {
            return Ok(None);
        }
        checkout.prepare_for(launch, &self.prefix);
        let moved = ServerSettings {
            launch: launch.moved(&checkout.moved, &self.prefix),
            ..settings.clone()
        };
        let server = Server::new(moved.clone()).map_err(|error| invalid(&error))?;
        self.builds.install(&server).await?;
        self.builds.build(&server).await?;
        if let Some(file) = &launch.from
            && !moved
                .launch
                .from
                .iter()
                .any(|file| Path::new(file).exists())
        {
            // A committed file that the commit lacks is new. One that is not committed is in no commit.
            let advice = "The `from` file is not committed. Commit it, or give `--build` the command that writes it.";
            return if git::tracks(file) {
                Ok(None)
            } else {
                Err(invalid(&advice))
            };
        }
        let started = Instant::now();
        let measured = Measured::take(server, None).await;
        let measurement = render::json(&measured.measurement());
        let list = measured
            .outcome
            .map_err(|failure| explained(failure, launch, &checkout.moved))?;
        provenance::check(checkout, &moved, &list, started.elapsed())
            .await
            .map_err(|cause| invalid(&cause))?;
        Ok(Some((list, measurement)))
    }
}

fn explained(mut failure: Failure, launch: &Launch, moved: &Move) -> Failure {
    failure.message = failure
        .message
        .replace(&format!("{}/", moved.to.display()), "");
    if launch.from.is_none() && (launch.install.is_none() || launch.build.is_none()) {
        failure.message += " A fresh checkout has only the committed files, so give `--install` and `--build` the commands that make the rest.";
    }
    failure
}

/// Whether the server starts in, or from, a committed package that the checkout does not have.
fn lacks_the_package(launch: &Launch, moved: &Move, prefix: &str) -> bool {
    let start = Path::new(&launch.working_directory);
    let mut folders = vec![start.to_owned()];
    for word in &launch.command {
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
            && !moved.to.join(prefix).join(folder).exists()
            && git::tracks(&folder.to_string_lossy())
    })
}
