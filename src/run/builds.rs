//! Building a server before it is measured.

use std::collections::HashMap;
use std::path::PathBuf;

use mcp_cost_core::list::observation::{ErrorKind, Failure};
use mcp_cost_core::text::phrases::{quoted, shorten};
use mcp_cost_io::shell::ScriptFailure;
use mcp_cost_io::{console, shell};

use super::Measured;
use crate::settings::{Launch, Server, environment};

/// Remembers what has run, since the servers of one workspace often share their commands.
#[derive(Default)]
pub struct Builds {
    pub installs: Installs,
    /// Only the last build counts as done, because any build may overwrite another's output.
    last_build: Option<BuildStep>,
    failures: HashMap<BuildStep, ScriptFailure>,
}

/// The last install in each folder.
pub type Installs = HashMap<PathBuf, BuildStep>;

/// Where a script runs and what it does there.
#[derive(Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub struct BuildStep {
    folder: PathBuf,
    text: String,
}

impl BuildStep {
    pub fn to_build(launch: &Launch) -> Option<Self> {
        Some(Self::new(launch, launch.build.as_ref()?))
    }

    fn to_install(launch: &Launch) -> Option<Self> {
        Some(Self::new(launch, launch.install.as_ref()?))
    }

    /// A leading `cd` is followed, so that `cd ../.. && npm ci` is one script in all the packages
    /// of a workspace.
    fn new(launch: &Launch, text: &str) -> Self {
        let folder = launch.folder();
        if let Some((target, rest)) = text
            .strip_prefix("cd ")
            .and_then(|rest| rest.split_once(" && "))
            && let Ok(target) = dunce::canonicalize(folder.join(target))
        {
            return Self {
                folder: target,
                text: rest.to_owned(),
            };
        }
        Self {
            folder: dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned()),
            text: text.to_owned(),
        }
    }
}

impl Builds {
    /// Builds the server and lists it. A build that fails is a failed measurement.
    pub async fn measure(&mut self, server: Server, default_name: Option<&str>) -> Measured {
        match self.build(&server).await {
            Ok(()) => Measured::take(server, default_name).await.in_its_plugin(),
            Err(failure) => Measured::new(server, default_name, Err(failure)),
        }
    }

    pub fn has_installed(&self, launch: &Launch) -> bool {
        BuildStep::to_install(launch)
            .is_some_and(|script| self.installs.get(&script.folder) == Some(&script))
    }

    pub async fn install(&mut self, server: &Server) -> Result<(), Failure> {
        let launch = server.launch();
        if let Some(text) = &launch.install
            && !self.has_installed(launch)
        {
            let script = BuildStep::new(launch, text);
            self.installs.remove(&script.folder);
            self.run(
                "install",
                text,
                server,
                "Check it, or give another with `--install`",
            )
            .await?;
            self.installs.insert(script.folder.clone(), script);
        }
        Ok(())
    }

    pub async fn build(&mut self, server: &Server) -> Result<(), Failure> {
        let launch = server.launch();
        if let Some(text) = &launch.build
            && self.last_build != BuildStep::to_build(launch)
        {
            let next_step = if launch.install.is_some() {
                "Its output says why. If a dependency is missing, install it; if the command is wrong, give another with `--build`"
            } else {
                "Check it, or give `--install` the command that installs its dependencies, such as `npm ci`"
            };
            self.run("build", text, server, next_step).await?;
            self.last_build = BuildStep::to_build(launch);
        }
        Ok(())
    }

    /// A script that has failed is not run again.
    async fn run(
        &mut self,
        setting: &str,
        text: &str,
        server: &Server,
        next_step: &str,
    ) -> Result<(), Failure> {
        let launch = server.launch();
        if !launch.folder().is_dir() {
            let message = format!(
                "The folder {} does not exist. Check `--working-directory`.",
                quoted(&launch.working_directory)
            );
            return Err(Failure::new(ErrorKind::Unreachable, message));
        }
        let script = BuildStep::new(launch, text);
        if !self.failures.contains_key(&script) {
            self.last_build = None;
            announce(setting, text, server);
            let environment = environment::inherited(launch.folder(), &launch.inheritance);
            match shell::run(text, launch.folder(), environment, &server.secrets).await {
                Ok(()) => return Ok(()),
                Err(failure) => self.failures.insert(script.clone(), failure),
            };
        }
        let ScriptFailure { problem, output } = &self.failures[&script];
        let message = format!("The `{setting}` command {problem}. {next_step}.");
        Err(Failure {
            stderr: output.clone(),
            ..Failure::new(ErrorKind::Unreachable, message)
        })
    }
}

fn announce(setting: &str, script: &str, server: &Server) {
    let shown = server.secrets.scrub_log(script).replace('\n', "; ");
    let name = server.settings.name.as_deref();
    let for_whom = name.map(|name| format!(" for {}", quoted(name)));
    console::note(&format!(
        "Running `{setting}`{}: {}",
        for_whom.unwrap_or_default(),
        shorten(&shown, 200)
    ));
}
