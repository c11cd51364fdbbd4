//! Finding an install command that works in a fresh checkout, as the workflow's must.

use std::path::Path;

use mcp_cost_core::list::observation::{ErrorKind, Failure};
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::private::TemporaryFolder;
use mcp_cost_io::{console, git};

use super::plan::project::{self, Project};
use crate::run::Builds;
use crate::settings::{Launch, Server, ServerSettings};

#[derive(Default)]
pub struct Installer {
    pub builds: Builds,
    /// A fresh copy of the repository, shared by all its packages.
    clean_copy: Option<TemporaryFolder>,
}

fn clean_copy() -> std::io::Result<TemporaryFolder> {
    let copy = TemporaryFolder::new()?;
    let files = git::files().ok_or(std::io::Error::other("this is no repository"))?;
    for file in files.iter().filter(|file| Path::new(file).is_file()) {
        let path = copy.path.join(file);
        std::fs::create_dir_all(path.parent().unwrap_or(&copy.path))?;
        std::fs::copy(file, path)?;
    }
    // Install scripts ask git for versions, and set up hooks.
    git::make_repository(&copy.path).map_err(std::io::Error::other)?;
    Ok(copy)
}

impl Installer {
    /// Leaves the command that works in `project`, and says what the user should know. It fails only
    /// if the project cannot be started here for want of its dependencies.
    pub async fn install(
        &mut self,
        launch: &Launch,
        project: &mut Project,
        is_given: bool,
    ) -> Result<Vec<String>, Failure> {
        let Some(first) = launch.install.clone() else {
            return Ok(Vec::new());
        };
        let mut launch = launch.clone();
        let folder = launch.working_directory.clone();
        let mut notes = Vec::new();
        let mut outcome = Ok(());
        if !project.is_installed {
            if !self.builds.has_installed(&launch) {
                console::note(
                    "The project is not built yet, so its dependencies are installed first.",
                );
                notes.push("The project's dependencies were installed here.".to_owned());
            }
        } else {
            outcome = self.move_to_the_clean_copy(&mut launch);
        }
        if outcome.is_ok() {
            outcome = self.builds.install(&make_server(&launch)?).await;
            let others = if is_given {
                Vec::new()
            } else {
                project.other_installs.clone()
            };
            for step in others {
                if outcome.is_ok() {
                    break;
                }
                launch.install = project::script(std::slice::from_ref(&step), &folder);
                if self.builds.install(&make_server(&launch)?).await.is_ok() {
                    notes.insert(0, format!("{} fails in a fresh checkout, so the workflow has {}. The usual cause is a lock file that is out of date, or peer dependencies that conflict.", quoted(&project.install[0].command), quoted(&step.command)));
                    project.install = vec![step];
                    outcome = Ok(());
                }
            }
        }
        match outcome {
            Err(failure) if project.is_installed => {
                console::error(&failure.message, &failure.stderr);
                Ok(vec![format!(
                    "The install step of the workflow, {}, did not pass in a clean copy of the repository. Correct it there and in the config before you commit them.",
                    quoted(&first)
                )])
            }
            outcome => outcome.map(|()| notes),
        }
    }

    fn move_to_the_clean_copy(&mut self, launch: &mut Launch) -> Result<(), Failure> {
        let copy = match &mut self.clean_copy {
            Some(copy) => copy,
            empty => {
                console::note(
                    "The workflow will install the dependencies afresh, so that is tried in a clean copy.",
                );
                let unmade = |error| {
                    Failure::new(
                        ErrorKind::Unreachable,
                        format!("No clean copy can be made: {error}."),
                    )
                };
                empty.insert(clean_copy().map_err(unmade)?)
            }
        };
        launch.working_directory = copy.path.join(launch.folder()).display().to_string();
        Ok(())
    }
}

pub fn make_server(launch: &Launch) -> Result<Server, Failure> {
    Server::new(ServerSettings::from_launch(launch.clone()))
        .map_err(|error| Failure::new(ErrorKind::InvalidInput, error.to_string()))
}
