//! Building a server before it is measured.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Measured;
use crate::base::words::{quoted, shorten};
use crate::io::console;
use crate::io::shell::{self, ScriptFailure};
use crate::list::observation::{ErrorKind, Failure};
use crate::settings::{Key, Server, environment};

/// Remembers what has run, since the servers of one workspace often share their commands.
#[derive(Default)]
pub struct Builds(HashMap<(PathBuf, String), Result<(), ScriptFailure>>);

impl Builds {
    /// Builds the server and lists it. A build that fails is a failed measurement.
    pub async fn measure(&mut self, server: Server, default_name: Option<&str>) -> Measured {
        match self.build(&server).await {
            Ok(()) => Measured::take(server, default_name).await,
            Err(failure) => Measured::new(server, default_name, Err(failure)),
        }
    }

    pub async fn install(&mut self, server: &Server) -> Result<(), Failure> {
        self.run(Key::Install, server.settings.install.as_deref(), server)
            .await
    }

    pub fn has_installed(&self, server: &Server) -> bool {
        let folder = Path::new(&server.settings.working_directory);
        let script = server.settings.install.as_deref();
        script.is_some_and(|script| {
            self.0
                .get(&identity(folder, script))
                .is_some_and(Result::is_ok)
        })
    }

    pub async fn build(&mut self, server: &Server) -> Result<(), Failure> {
        self.run(Key::Build, server.settings.build.as_deref(), server)
            .await
    }

    async fn run(
        &mut self,
        setting: Key,
        script: Option<&str>,
        server: &Server,
    ) -> Result<(), Failure> {
        let Some(script) = script else { return Ok(()) };
        let folder = Path::new(&server.settings.working_directory);
        if !folder.is_dir() {
            let message = format!(
                "The folder {} does not exist. Check `--working-directory`.",
                quoted(&server.settings.working_directory)
            );
            return Err(Failure::new(ErrorKind::Unreachable, message));
        }
        let key = identity(folder, script);
        if !self.0.contains_key(&key) {
            let shown = server.secrets.scrub_log(script).replace('\n', "; ");
            let name = server.settings.name.as_deref();
            let for_whom = name.map(|name| format!(" for {}", quoted(name)));
            console::note(&format!(
                "Running `{}`{}: {}",
                setting.name(),
                for_whom.unwrap_or_default(),
                shorten(&shown, 200)
            ));
            let environment = environment::inherited(folder, &server.settings.inheritance);
            self.0.insert(
                key.clone(),
                shell::run(script, folder, environment, &server.secrets).await,
            );
        }
        self.0[&key].clone().map_err(|failure| {
            let next_step = match (setting, &server.settings.install) {
                (Key::Build, None) => "Check it, or give `--install` the command that installs its dependencies, such as `npm ci`",
                (Key::Build, Some(_)) => "Its output says why. If a dependency is missing, install it; if the command is wrong, correct `--build`",
                _ => "Check it, or correct `--install`",
            };
            let message = format!("The `{}` command {}. {next_step}.", setting.name(), failure.problem);
            Failure { stderr: failure.output, ..Failure::new(ErrorKind::Unreachable, message) }
        })
    }
}

/// Where a script runs and what it does there, so that `cd ../.. && npm ci` is the same in each
/// package of a workspace.
fn identity(folder: &Path, script: &str) -> (PathBuf, String) {
    if let Some((target, rest)) = script
        .strip_prefix("cd ")
        .and_then(|rest| rest.split_once(" && "))
        && let Ok(target) = folder.join(target).canonicalize()
    {
        return (target, rest.to_owned());
    }
    (
        folder.canonicalize().unwrap_or_else(|_| folder.to_owned()),
        script.to_owned(),
    )
}
