//! Building a candidate, and finding the command and the variables with which it lists its tools.

use std::time::{Duration, Instant};

use indexmap::IndexSet;

use super::plan::Found;
use super::plan::declarations::{Declarations, variables_in};
use super::plan::dummies::{Dummies, variables_for_flags};
use super::plan::project::{self, Candidate, words};
use super::plan::tree::{self, Tree};
use crate::base::words::{quoted, series};
use crate::commands::steps::{Builds, Measured};
use crate::io::console;
use crate::io::mcp::{self, Connection, FirstSign};
use crate::list::observation::{ErrorKind, Failure, Observation};
use crate::settings::environment::Inheritance;
use crate::settings::values::{Script, Time, WebUrl, Words};
use crate::settings::{Launch, Server, ServerSettings, Settings, Source};

/// These may install or compile before the server starts, which the usual timeout is too short for.
const BUILD_ON_START: [&str; 5] = ["uv", "uvx", "npx", "cargo", "go"];
const BUILD_TIMEOUT: Duration = Duration::from_secs(300);
const MOST_TRIES_WITH_DUMMIES: usize = 8;
const USUAL_PATHS: [&str; 4] = ["/mcp", "/api/mcp", "/sse", "/"];
/// Each is tried if the program's usage or its README shows it.
const STDIO_ARGUMENTS: [&str; 6] = [
    "--transport stdio",
    "--transport=stdio",
    "--stdio",
    "stdio",
    "serve",
    "mcp",
];

pub struct Trial<'a> {
    tree: &'a Tree,
    candidate: &'a Candidate,
    given: &'a Settings,
    declared: Declarations,
    /// The names in the developer's own `.env` files.
    blanked: Vec<String>,
}

/// A start that gave no tools.
struct Refusal {
    failure: Failure,
    /// All that the program wrote. It is not masked, so it is only searched.
    output: String,
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self {
            output: failure.stderr.clone(),
            failure,
        }
    }
}

fn server_of(launch: &Launch) -> Result<Server, Failure> {
    Server::new(ServerSettings::of(launch.clone()))
        .map_err(|error| Failure::new(ErrorKind::InvalidInput, error.to_string()))
}

async fn list(launch: &Launch) -> Result<Observation, Failure> {
    let observation = Measured::take(server_of(launch)?, None).await.outcome?;
    if observation.counted.tools.is_empty() {
        return Err(Failure::new(
            ErrorKind::Protocol,
            "The server lists no tools, so there is nothing to set a budget by. Check its command, or give it a key with `--env KEY=dummy`.",
        ));
    }
    Ok(observation)
}

impl<'a> Trial<'a> {
    pub fn new(tree: &'a Tree, candidate: &'a Candidate, given: &'a Settings) -> Self {
        let mut blanked = Vec::new();
        for folder in tree::upwards(&candidate.folder) {
            for file in [".env", ".env.local"]
                .into_iter()
                .filter(|file| !crate::io::git::tracks(&tree::join(&folder, file)))
            {
                blanked.extend(
                    variables_in(tree, &folder, file)
                        .into_iter()
                        .map(|(name, _)| name),
                );
            }
        }
        Self {
            tree,
            candidate,
            given,
            declared: Declarations::of(tree, candidate),
            blanked,
        }
    }

    pub async fn run(&self, builds: &mut Builds) -> Result<Found, Failure> {
        let mut notes = Vec::new();
        let mut with_scripts = true;
        let mut failures = Vec::new();
        if let Err(failure) = self.prepare(builds, &mut notes).await {
            // A server that was named may be built already, in a way that we do not know.
            if !self.given.names_a_server() || Launch::from(self.given).build.is_some() {
                return Err(failure);
            }
            notes = vec!["The project's own build failed here, so the config has no `build`. Check the build steps of the workflow.".to_owned()];
            with_scripts = false;
            failures.push(failure);
        }
        let mut commands: IndexSet<_> = self.candidate.commands.iter().cloned().collect();
        let mut tried = 0;
        while let Some(command) = commands.get_index(tried).cloned() {
            tried += 1;
            if !self.given.names_a_server() {
                console::note(&format!(
                    "Trying {} in {}.",
                    quoted(&shell_words::join(&command)),
                    quoted(&self.candidate.folder)
                ));
            }
            match self
                .with_dummies(self.settings(&command, with_scripts))
                .await
            {
                Ok(found) => return Ok(Found { notes, ..found }),
                Err(Refusal { failure, output }) => {
                    if self.candidate.commands[0] == command && !self.given.names_a_server() {
                        for (offset, arguments) in
                            self.other_arguments(&output).into_iter().enumerate()
                        {
                            commands.shift_insert(
                                tried + offset,
                                [command.clone(), arguments].concat(),
                            );
                        }
                    }
                    failures.push(failure);
                }
            }
        }
        Err(failures.swap_remove(0))
    }

    fn settings(&self, command: &[String], with_scripts: bool) -> Settings {
        let Candidate {
            folder, project, ..
        } = self.candidate;
        let mut settings = Settings::default();
        if let Some(project) = project.as_ref().filter(|_| with_scripts) {
            settings.install.0 = project::script(&project.install, folder).map(Script);
            settings.build.0 = project::script(&project.build, folder).map(Script);
        }
        if command
            .first()
            .is_some_and(|program| BUILD_ON_START.contains(&program.as_str()))
        {
            settings.timeout = Time(BUILD_TIMEOUT).into();
        }
        settings = settings.overridden_by(self.given);
        if !command.is_empty() {
            settings.command = Words(command.to_vec()).into();
        }
        if folder != "." {
            settings.working_directory = folder.clone().into();
        }
        settings
    }

    async fn prepare(&self, builds: &mut Builds, notes: &mut Vec<String>) -> Result<(), Failure> {
        let server = server_of(&Launch::from(
            &self.settings(&self.candidate.commands[0], true),
        ))?;
        let is_installed = self
            .candidate
            .project
            .as_ref()
            .is_some_and(|project| project.is_installed);
        if !is_installed
            && server.launch().install.is_some()
            && !builds.has_installed(server.launch())
        {
            console::note("The project is not built yet, so its dependencies are installed first.");
            builds.install(&server).await?;
            notes.push("The project's dependencies were installed here.".to_owned());
        }
        builds.build(&server).await
    }

    /// The arguments that may make the program serve on stdio.
    fn other_arguments(&self, usage: &str) -> Vec<Vec<String>> {
        let readme = self
            .tree
            .nearest(&self.candidate.folder, &["README.md"])
            .map(|file| self.tree.text(".", &file))
            .unwrap_or_default();
        let is_shown = |arguments: &&str| {
            let as_json = format!("\"{}\"", arguments.replace(' ', "\", \""));
            let in_usage = usage.lines().any(|line| {
                line.trim_start().starts_with(&format!("{arguments} "))
                    || line.trim_end().ends_with(&format!(" {arguments}"))
            });
            in_usage
                || readme.contains(&format!("{as_json}]"))
                || readme.contains(&format!("{as_json},"))
                || readme.contains(&format!(" {arguments}\n"))
        };
        let shown = STDIO_ARGUMENTS.into_iter().filter(is_shown).map(words);
        let all: IndexSet<_> = [self.declared.arguments.clone()]
            .into_iter()
            .chain(shown)
            .filter(|arguments| !arguments.is_empty())
            .collect();
        all.into_iter().collect()
    }

    fn launch(&self, settings: &Settings, dummies: &Dummies) -> Launch {
        let mut launch = Launch::from(settings);
        launch.env.extend(dummies.pairs());
        launch.inheritance = Inheritance::AsInAJob {
            blanked: self.blanked.clone(),
        };
        launch
    }

    async fn with_dummies(&self, mut settings: Settings) -> Result<Found, Refusal> {
        let given = Launch::from(&settings);
        let nothing = Declarations::default();
        let starts_a_program = !given.command.is_empty();
        let mut dummies = Dummies::new(
            if starts_a_program {
                &self.declared
            } else {
                &nothing
            },
            &given.env,
        );
        let mut tries = 1;
        let url = loop {
            let mut refusal = match self.find_transport(self.launch(&settings, &dummies)).await {
                Ok(url) => break url,
                Err(refusal) => refusal,
            };
            tries += 1;
            let complaint = format!(
                "{}\n{}\n{}",
                refusal.failure.message.replace("KEY=dummy", ""),
                refusal.output,
                variables_for_flags(&refusal.output)
            );
            let named = dummies.named_in(&complaint);
            let is_worth_another_try =
                refusal.failure.kind != ErrorKind::Timeout || !named.is_empty();
            if !starts_a_program
                || tries > MOST_TRIES_WITH_DUMMIES
                || !is_worth_another_try
                || !dummies.answer(&complaint)
            {
                if let Some(name) = named.first() {
                    refusal.failure.message += &format!(
                        " A dummy for {} did not help. Give a value that it accepts, as in `--env {name}=VALUE`.",
                        series(named.iter().map(|name| quoted(name)), 3)
                    );
                } else if refusal.failure.kind == ErrorKind::Auth {
                    refusal.failure.message += if starts_a_program {
                        " Give `--env KEY=dummy`, with the name of its variable."
                    } else {
                        " Give `--header 'Authorization: Bearer TOKEN'`."
                    };
                }
                return Err(refusal);
            }
        };
        if let Some(url) = url {
            settings.url = WebUrl(url).into();
        }
        let started = Instant::now();
        let observation = list(&self.launch(&settings, &dummies)).await?;
        let took = started.elapsed();
        let (dummies, observation) = self.refine(&settings, dummies, observation, took).await;
        Ok(Found {
            launch: self.launch(&settings, &dummies),
            settings,
            dummies: dummies.pairs(),
            observation,
            took,
            project: self.candidate.project.clone(),
            notes: Vec::new(),
        })
    }

    /// Adds the keys that bring more tools, and then drops each guess that makes no difference.
    async fn refine<'d>(
        &self,
        settings: &Settings,
        mut dummies: Dummies<'d>,
        mut observation: Observation,
        took: Duration,
    ) -> (Dummies<'d>, Observation) {
        let once = |dummies: &Dummies| Launch {
            launches: Some(1),
            timeout: took * 2 + Duration::from_secs(5),
            ..self.launch(settings, dummies)
        };
        let mut with_keys = dummies.clone();
        if with_keys.add_declared_credentials()
            && let Ok(longer) = list(&once(&with_keys)).await
            && longer.counted.tools.len() > observation.counted.tools.len()
        {
            dummies = with_keys;
            observation = longer;
        }
        for name in dummies.guessed() {
            let fewer = dummies.without(&name);
            if list(&once(&fewer))
                .await
                .is_ok_and(|same| same.counted.sorted_hash() == observation.counted.sorted_hash())
            {
                dummies = fewer;
            }
        }
        (dummies, observation)
    }

    /// Succeeds if the server lists tools. It gives the address of one that turns out to serve HTTP.
    async fn find_transport(&self, launch: Launch) -> Result<Option<String>, Refusal> {
        let mut launch = Launch {
            launches: Some(1),
            ..launch
        };
        let sign = match server_of(&launch)?.source {
            Source::Live(target) => match &target.connection {
                Connection::Stdio(invocation)
                    if invocation.container.is_none() && invocation.program != "docker" =>
                {
                    mcp::first_sign(invocation, &self.declared.ports, launch.timeout)
                        .await
                        .ok()
                }
                _ => None,
            },
            Source::Saved(_) => None,
        };
        let mut output = String::new();
        match sign {
            Some(FirstSign::Listens { port, paths }) => {
                let mut paths: IndexSet<_> = paths
                    .into_iter()
                    .filter(|path| path.contains("mcp") || path.contains("sse"))
                    .collect();
                paths.extend(USUAL_PATHS.map(str::to_owned));
                let mut refusals = Vec::new();
                for path in paths {
                    launch.url = Some(format!("http://localhost:{port}{path}"));
                    match list(&launch).await {
                        Ok(_) => return Ok(launch.url),
                        Err(failure) => refusals.push(failure),
                    }
                }
                let mut failure = refusals.swap_remove(0);
                failure.message += &format!(
                    " The command listens on port {port}; give the address of its MCP endpoint as `--url`."
                );
                return Err(failure.into());
            }
            Some(FirstSign::Nothing(written)) => {
                // The wait was made once already. A short one is enough to collect the masked log.
                launch.timeout = launch.timeout.min(Duration::from_secs(5));
                output = written;
            }
            Some(FirstSign::Ends(written)) => output = written,
            Some(FirstSign::AnswersOnStdio) | None => {}
        }
        match list(&launch).await {
            Ok(_) => Ok(None),
            Err(failure) => Err(Refusal {
                output: output + &failure.stderr,
                failure,
            }),
        }
    }
}
