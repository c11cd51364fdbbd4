//! Measuring a server as it was at an earlier commit.

mod absence;
mod checkout;
mod kept;
mod provenance;

use std::path::{Path, PathBuf};
use std::time::Instant;

use checkout::Checkout;
use mcp_cost_core::error::UsageError;
use mcp_cost_core::list::observation::{ErrorKind, Failure, Observation};
use mcp_cost_io::git;
use mcp_cost_io::git::Commits;

use crate::run::Measured;
use crate::settings::config::{self, Config};
use crate::settings::relocation::Move;
use crate::settings::{Launch, Resolved, Server, ServerSettings, environment};

pub struct EarlierLists<'a> {
    pub commits: Commits,
    resolved: &'a Resolved,
    top: PathBuf,
    /// The current folder, from the top.
    prefix: PathBuf,
    /// The commit that was checked out last. Several servers share it.
    checkout: Option<Checkout>,
}

impl<'a> EarlierLists<'a> {
    /// `feature` names what needs the repository.
    pub fn new(feature: &str, resolved: &'a Resolved) -> Result<Self, UsageError> {
        let (Some(commits), Some(top)) = (Commits::open_clone(), git::top_level()) else {
            return Err(UsageError::new(format!(
                "`{feature}` needs a git repository with a commit. Run it in one, or compare with a saved list by `--baseline FILE`."
            )));
        };
        Ok(Self {
            commits,
            resolved,
            top,
            prefix: git::prefix(),
            checkout: None,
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

    fn config_at(&self, commit: &str) -> Option<Config> {
        let here = self.top.join(&self.prefix);
        let mut places = self.resolved.config_places().into_iter();
        let text =
            places.find_map(|path| self.commits.text_at(commit, &here.join(path), &self.top));
        config::read(&text?).ok()
    }

    /// The ways to start the server at the commit: as its own config says, and then as today's does.
    fn launches(&self, commit: &str, settings: &ServerSettings) -> Vec<Launch> {
        let config = self.config_at(commit);
        let own = config.and_then(|config| self.resolved.earlier_launch(settings, &config));
        let own =
            own.filter(|own| *own != settings.launch && Self::check_is_local(own, "").is_ok());
        own.into_iter().chain([settings.launch.clone()]).collect()
    }

    /// Checks the commit out and installs its dependencies, which can go on while today's server
    /// runs. Errors are ignored here, since `at` hits them again and reports them.
    pub async fn install_early(&mut self, commit: &str, settings: &ServerSettings) {
        let launch = self.launches(commit, settings).remove(0);
        let _ = self.install(commit, settings, &launch).await;
    }

    /// The server's list at the commit. `None` if the commit does not have the server yet.
    pub async fn at(
        &mut self,
        commit: &str,
        settings: &ServerSettings,
    ) -> Result<Option<Observation>, Failure> {
        let mut outcome = Ok(None);
        for launch in self.launches(commit, settings) {
            outcome = self.measure(commit, settings, &launch).await;
            // A reused checkout may be broken, so retry once with a fresh one.
            if outcome.is_err() && self.checkout.take_if(|kept| kept.is_reused).is_some() {
                outcome = self.measure(commit, settings, &launch).await;
            }
            if let Ok(Some(_)) = outcome {
                return outcome;
            }
        }
        let config = self.config_at(commit);
        if config.is_some_and(|config| self.resolved.is_newer_than(&config, settings)) {
            return Ok(None);
        }
        outcome
    }

    /// Gives the checkout, and the server as it starts there. `None` if its package is not there.
    async fn install(
        &mut self,
        commit: &str,
        settings: &ServerSettings,
        launch: &Launch,
    ) -> Result<Option<(&mut Checkout, Server)>, Failure> {
        self.checkout.take_if(|checkout| checkout.commit != commit);
        // A CI runner is discarded after the job, so keeping the checkout there gains nothing.
        let may_be_kept =
            self.resolved.run.uses_the_cache && environment::variable("GITHUB_ACTIONS").is_none();
        let checkout = match &mut self.checkout {
            Some(checkout) => checkout,
            none => none.insert(
                Checkout::open(&self.commits, commit, &self.top, may_be_kept).map_err(|cause| {
                    invalid(format!("The commit cannot be checked out: {cause}"))
                })?,
            ),
        };
        let prefix = checkout.name_for(&self.prefix);
        if let Some(package) = absence::missing_package(launch, &checkout.moved.to.join(&prefix)) {
            return absence::check_is_new(&package, &self.commits, commit, &self.top)
                .map(|()| None);
        }
        if let Some(kept) = &checkout.kept {
            kept.forget();
        }
        checkout.prepare_for(launch, &prefix);
        let mut moved = ServerSettings {
            launch: launch.moved(&checkout.moved, &prefix),
            ..settings.clone()
        };
        for fixture in moved.probes.iter_mut().flat_map(|probe| &mut probe.from) {
            *fixture = checkout.moved.path_in_the_checkout(fixture, &prefix);
        }
        let server = Server::new(moved.into_baseline()).map_err(invalid)?;
        let not_copied =
            |error| invalid(format!("An ignored `.env` file cannot be copied: {error}."));
        checkout.copy_env_files().map_err(not_copied)?;
        checkout.builds.install(&server).await?;
        // Copy again, since an install often overwrites `.env` with `.env.example`.
        checkout.copy_env_files().map_err(not_copied)?;
        Ok(Some((checkout, server)))
    }

    /// A kept checkout is built again, as the working tree is, since a build can read anything.
    async fn measure(
        &mut self,
        commit: &str,
        settings: &ServerSettings,
        launch: &Launch,
    ) -> Result<Option<Observation>, Failure> {
        let Some((checkout, server)) = self.install(commit, settings, launch).await? else {
            return Ok(None);
        };
        checkout.builds.build(&server).await?;
        if let (Some(file), Some(moved)) = (&launch.from, &server.launch().from)
            && !Path::new(moved).exists()
        {
            // If git tracks the file today, it was added or moved since. If not, no commit has it.
            if git::tracks(file) {
                let is_new = absence::check_is_new(file.as_ref(), &self.commits, commit, &self.top);
                return is_new.map(|()| None);
            }
            return Err(invalid(
                "The `from` file is not committed. Commit it, or give `--build` the command that writes it.",
            ));
        }
        let started = Instant::now();
        let measured = Measured::take(server, None).await;
        let list = measured
            .outcome
            .map_err(|failure| explained(failure, launch, &checkout.moved))?;
        provenance::check(
            checkout,
            &measured.server.settings,
            &list,
            started.elapsed(),
        )
        .await
        .map_err(invalid)?;
        if let Some(kept) = &checkout.kept {
            kept.remember(&checkout.builds.installs);
        }
        Ok(Some(list))
    }
}

fn invalid(cause: impl ToString) -> Failure {
    Failure::new(ErrorKind::InvalidInput, cause.to_string())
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
