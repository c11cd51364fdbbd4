//! Building a candidate, and finding the command and the variables with which it lists its tools.

use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use mcp_cost_core::list::observation::{ErrorKind, Failure, Observation};
use mcp_cost_core::text::phrases::{plural, quoted, series};
use mcp_cost_io::mcp::{Connection, FirstSign};
use mcp_cost_io::{console, mcp, shell};
use regex::Regex;

use super::installs::{Installer, make_server};
use super::plan::FoundServer;
use super::plan::declarations::{Declarations, variables_in};
use super::plan::dummies::{Dummies, missing_flags, variables_for_flags};
use super::plan::evidence::chooses_a_mode;
use super::plan::project::{self, Project, ServerCandidate, words};
use super::plan::tree::{self, Tree};
use crate::run::Measured;
use crate::settings::environment::{self, Inheritance};
use crate::settings::values::{CommandLine, FilePath, Script, Time, WebUrl};
use crate::settings::{Launch, Settings, Source};

/// These may install or compile before the server starts, which the usual timeout is too short for.
const BUILD_ON_START: [&str; 5] = ["uv", "uvx", "npx", "cargo", "go"];
const BUILD_TIMEOUT: Duration = Duration::from_secs(300);
/// All starts of one candidate share this time. With the wait for the last log, it is under a minute.
const GUESSING_TIME: Duration = Duration::from_secs(45);
const SHORTEST_START: Duration = Duration::from_secs(5);
const MOST_TRIES_WITH_DUMMIES: usize = 8;
const USUAL_PATHS: [&str; 4] = ["/mcp", "/api/mcp", "/sse", "/"];
/// Each is tried if the program's own usage text shows it.
const STDIO_ARGUMENTS: [&str; 6] = [
    "--transport stdio",
    "--transport=stdio",
    "--stdio",
    "stdio",
    "serve",
    "mcp",
];

/// How a usage text asks for a folder to serve.
static FOLDER_OPERAND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?im)(?:usage:.*|^\W*(?:error:)?\s*)<[\w-]*(?:dir|folder|path|root)[\w-]*>")
        .expect("the pattern is valid")
});

pub struct Starter<'a> {
    candidate: &'a ServerCandidate,
    given: &'a Settings,
    declared: Declarations,
    home: &'a Path,
    /// The names in the developer's own `.env` files.
    blanked: Vec<String>,
}

/// Why a candidate is not set up.
pub enum FailedStart {
    /// Its install or its build failed, so it was never started.
    Unprepared(Failure),
    NoTools(Failure),
}

/// A start that gave tools.
struct Started {
    /// Of a server that turned out to serve HTTP.
    url: Option<String>,
    observation: Observation,
    took: Duration,
}

/// A start that gave no tools.
struct StartRefusal {
    failure: Failure,
    /// All that the program wrote. It is not masked, so it is only searched.
    output: String,
}

impl From<Failure> for StartRefusal {
    fn from(failure: Failure) -> Self {
        Self {
            output: failure.stderr.clone(),
            failure,
        }
    }
}

async fn list(launch: &Launch) -> Result<Observation, Failure> {
    let observation = Measured::take(make_server(launch)?, None).await.outcome?;
    if observation.counted.tools.is_empty() {
        return Err(Failure::new(
            ErrorKind::Protocol,
            "The server lists no tools, so there is nothing to set a budget by. Check its command, or give it a key with `--env KEY=dummy`.",
        ));
    }
    Ok(observation)
}

/// The minor version of the Python that runs the server here.
async fn python_of(project: &Project, launch: &Launch) -> Option<u64> {
    let environment = environment::inherited(launch.folder(), &launch.inheritance);
    let command = &project.python.as_ref()?.version_command;
    let answer = shell::answer_of(command, launch.folder(), environment).await?;
    let version = answer.split_whitespace().last()?;
    version.strip_prefix("3.")?.split('.').next()?.parse().ok()
}

/// Without `--`, cargo would take the arguments for its own.
fn with_arguments(command: &[String], arguments: Vec<String>) -> Vec<String> {
    let needs_a_separator = command[0] == "cargo" && !command.iter().any(|word| word == "--");
    let separator = needs_a_separator.then(|| "--".to_owned());
    command
        .iter()
        .cloned()
        .chain(separator)
        .chain(arguments)
        .collect()
}

fn names_of(pairs: &[(String, String)]) -> String {
    series(pairs.iter().map(|(name, _)| quoted(name)), 10)
}

impl<'a> Starter<'a> {
    pub fn new(
        tree: &Tree,
        candidate: &'a ServerCandidate,
        given: &'a Settings,
        home: &'a Path,
    ) -> Self {
        let mut blanked = Vec::new();
        for folder in tree::upwards(&candidate.folder) {
            for file in [".env", ".env.local"]
                .into_iter()
                .filter(|file| !mcp_cost_io::git::tracks(&tree::join(&folder, file)))
            {
                blanked.extend(
                    variables_in(tree, &folder, file)
                        .into_iter()
                        .map(|(name, _)| name),
                );
            }
        }
        Self {
            candidate,
            given,
            declared: Declarations::read(tree, candidate),
            home,
            blanked,
        }
    }

    pub async fn run(&self, installer: &mut Installer) -> Result<FoundServer, FailedStart> {
        let mut project = self.candidate.project.clone();
        let mut with_scripts = true;
        let mut failures = Vec::new();
        let mut notes = match self.prepare(installer, &mut project).await {
            Ok(notes) => notes,
            // A server that was named may be built already, in a way that we do not know.
            Err(failure)
                if self.given.names_a_server() && Launch::from(self.given).build.is_none() =>
            {
                with_scripts = false;
                failures.push(failure);
                vec!["The project's own build failed here, so the config has no `build`. Check the build steps of the workflow.".to_owned()]
            }
            Err(failure) => return Err(FailedStart::Unprepared(failure)),
        };
        let deadline = Instant::now() + GUESSING_TIME;
        let mut commands = IndexSet::from([self.first_command()]);
        let mut tried = 0;
        while let Some(command) = commands.get_index(tried).cloned() {
            if Instant::now() > deadline {
                break;
            }
            tried += 1;
            if !self.given.names_a_server() {
                console::note(&format!(
                    "Trying {} in {}.",
                    quoted(&shell_words::join(&command)),
                    quoted(&self.candidate.folder)
                ));
            }
            match self
                .with_dummies(
                    self.settings(&command, project.as_ref().filter(|_| with_scripts)),
                    deadline,
                )
                .await
            {
                Ok(mut found) => {
                    if let Some(project) = &mut project {
                        let python = python_of(project, &found.launch).await;
                        notes.extend(project.settle(&command, &self.candidate.folder, python));
                    }
                    notes.append(&mut found.notes);
                    return Ok(FoundServer {
                        notes,
                        project,
                        ..found
                    });
                }
                Err(StartRefusal { failure, output }) => {
                    if tried == 1 && !self.given.names_a_server() {
                        let others = self.other_arguments(&output).into_iter();
                        commands.extend(
                            others.map(|arguments| {
                                with_arguments(&self.candidate.command, arguments)
                            }),
                        );
                    }
                    failures.push(failure);
                }
            }
        }
        Err(FailedStart::NoTools(failures.swap_remove(0)))
    }

    /// The lines that tell the user what `run` would run.
    pub fn announcement(&self) -> Vec<String> {
        let command = self.first_command();
        let launch = Launch::from(&self.settings(&command, self.candidate.project.as_ref()));
        let ahead =
            project::work_before_the_start(&command).filter(|_| !self.given.names_a_server());
        let start = (!command.is_empty()).then(|| shell_words::join(&command));
        let scripts = [launch.install, launch.build, ahead, start]
            .into_iter()
            .flatten();
        let secrets = environment::secrets();
        let mut lines = Vec::new();
        for script in scripts {
            lines.extend(
                script
                    .lines()
                    .map(|line| format!("    {}", secrets.scrub_log(line))),
            );
        }
        if !lines.is_empty() {
            lines.insert(0, format!("  In {}:", quoted(&self.candidate.folder)));
        }
        lines
    }

    /// Without its subcommand, a program may do something other than serve.
    fn first_command(&self) -> Vec<String> {
        let command = &self.candidate.command;
        let modes = self
            .declared
            .arguments
            .iter()
            .take_while(|word| chooses_a_mode(word));
        let mut modes: Vec<_> = modes.cloned().collect();
        modes.pop_if(|last| last == "--transport");
        if self.given.names_a_server() || modes.iter().all(|word| command.contains(word)) {
            return command.clone();
        }
        with_arguments(command, modes)
    }

    fn settings(&self, command: &[String], project: Option<&Project>) -> Settings {
        let folder = &self.candidate.folder;
        let mut settings = Settings::default();
        if let Some(project) = project {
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
            settings.command = CommandLine(command.to_vec()).into();
        }
        if folder != "." {
            settings.working_directory = FilePath(folder.clone()).into();
        }
        settings
    }

    /// Installs and builds, and gives what the user should know.
    async fn prepare(
        &self,
        installer: &mut Installer,
        project: &mut Option<Project>,
    ) -> Result<Vec<String>, Failure> {
        let launch = |project: Option<&Project>| {
            Launch::from(&self.settings(&self.candidate.command, project))
        };
        let is_given = self.given.install.is_some();
        let notes = installer
            .install(
                &launch(project.as_ref()),
                project.as_mut().unwrap_or(&mut Project::default()),
                is_given,
            )
            .await?;
        installer
            .builds
            .build(&make_server(&launch(project.as_ref()))?)
            .await?;
        // Otherwise this work would count against the time for guessing.
        if !self.given.names_a_server() {
            let ahead = Launch {
                build: project::work_before_the_start(&self.candidate.command),
                ..launch(project.as_ref())
            };
            installer.builds.build(&make_server(&ahead)?).await?;
        }
        Ok(notes)
    }

    /// The arguments that may make the program serve on stdio.
    fn other_arguments(&self, usage: &str) -> Vec<Vec<String>> {
        let is_shown = |arguments: &&str| {
            usage.lines().any(|line| {
                line.trim_start().starts_with(&format!("{arguments} "))
                    || line.trim_end().ends_with(&format!(" {arguments}"))
            })
        };
        let shown = STDIO_ARGUMENTS.into_iter().filter(is_shown).map(words);
        let dummies = Dummies::new(&self.declared, &[], self.package());
        let to_fill_in = [&self.declared.configured_arguments, &missing_flags(usage)];
        let all: IndexSet<_> = [self.declared.arguments.clone()]
            .into_iter()
            .chain(shown)
            .chain(FOLDER_OPERAND.is_match(usage).then(|| words(".")))
            .chain(to_fill_in.map(|arguments| dummies.fill_in(arguments)))
            .filter(|arguments| !arguments.is_empty())
            .collect();
        all.into_iter().collect()
    }

    fn package(&self) -> &str {
        self.candidate.name.as_deref().unwrap_or_default()
    }

    fn launch(&self, settings: &Settings, dummies: &Dummies) -> Launch {
        let mut launch = Launch::from(settings);
        launch.env.extend(dummies.pairs());
        launch.inheritance = Inheritance::AsInAJob {
            home: self.home.to_owned(),
            blanked: self.blanked.clone(),
        };
        launch
    }

    async fn with_dummies(
        &self,
        mut settings: Settings,
        deadline: Instant,
    ) -> Result<FoundServer, StartRefusal> {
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
            self.package(),
        );
        let mut refused = Vec::new();
        let mut first_log = None;
        let listed = loop {
            let mut launch = self.launch(&settings, &dummies);
            // The user may know that a start takes long, as the first one of `uvx` does.
            let is_patient =
                refused.is_empty() && (self.given.timeout.is_some() || self.given.names_a_server());
            if !is_patient {
                let left = deadline.saturating_duration_since(Instant::now());
                launch.timeout = launch.timeout.min(left.max(SHORTEST_START));
            }
            let mut refusal = match self.find_transport(launch).await {
                Ok(listed) => break listed,
                Err(refusal) => refusal,
            };
            let first_log = first_log.get_or_insert(refusal.failure.stderr.clone());
            let tried = dummies.pairs();
            refused.push(tried.clone());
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
                || refused.len() >= MOST_TRIES_WITH_DUMMIES
                || Instant::now() > deadline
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
                // Also show the first start's log, which our dummy values did not affect.
                if *first_log != refusal.failure.stderr && !first_log.is_empty() {
                    console::error("At its first start, the server said:", first_log);
                }
                return Err(refusal);
            }
            let names = names_of(&dummies.pairs());
            let article = if names == names_of(&tried) {
                "another"
            } else {
                "a"
            };
            console::note(&format!(
                "It listed no tools. Starting it again, with {article} dummy value for {names}."
            ));
        };
        if let Some(url) = &listed.url {
            settings.url = WebUrl(url.clone()).into();
        }
        Ok(self.refine(settings, dummies, listed, &refused).await)
    }

    /// Adds the keys that bring more tools, and then drops each dummy that makes no difference. The
    /// server has listed no tools with any of the sets in `refused`.
    async fn refine(
        &self,
        settings: Settings,
        mut dummies: Dummies<'_>,
        Started {
            mut observation,
            took,
            ..
        }: Started,
        refused: &[Vec<(String, String)>],
    ) -> FoundServer {
        let mut known: Vec<(_, Option<Observation>)> =
            refused.iter().map(|pairs| (pairs.clone(), None)).collect();
        known.push((dummies.pairs(), Some(observation.clone())));
        let mut list_with = async |dummies: &Dummies<'_>, how: String| {
            if let Some((_, outcome)) = known.iter().find(|(pairs, _)| *pairs == dummies.pairs()) {
                return outcome.clone();
            }
            console::note(&format!("Checking what it lists {how}."));
            let once = Launch {
                launches: 1,
                timeout: took * 2 + Duration::from_secs(5),
                ..self.launch(&settings, dummies)
            };
            let outcome = list(&once).await.ok();
            known.push((dummies.pairs(), outcome.clone()));
            outcome
        };
        let mut with_keys = dummies.clone();
        let has_new_keys = with_keys.add_declared_credentials();
        if (with_keys.add_addresses_of_the_keys() || has_new_keys)
            && let Some(longer) = list_with(&with_keys, "with dummy keys".to_owned()).await
            && longer.counted.tools.len() > observation.counted.tools.len()
        {
            dummies = with_keys;
            observation = longer;
        }
        let mut needed = Vec::new();
        let mut notes = Vec::new();
        for (name, value) in dummies.pairs() {
            let fewer = dummies.without(&name);
            match list_with(&fewer, format!("without {}", quoted(&name))).await {
                Some(same) if same.counted.sorted_hash() == observation.counted.sorted_hash() => dummies = fewer,
                Some(other) => notes.push(format!(
                    "The config gives a dummy value to {}, on which the list depends. The server lists {} without it, and {} with it.",
                    quoted(&name),
                    plural(other.counted.tools.len() as i64, "tool"),
                    observation.counted.tools.len()
                )),
                None => needed.push((name, value)),
            }
        }
        if !needed.is_empty() {
            notes.insert(0, format!("The config gives a dummy value to {}, which the server needs to list its tools.", names_of(&needed)));
        }
        FoundServer {
            launch: self.launch(&settings, &dummies),
            settings,
            dummies: dummies.pairs(),
            observation,
            took,
            project: None,
            notes,
        }
    }

    /// Finds out whether the server is on stdio or serves HTTP, and lists its tools there.
    async fn find_transport(&self, mut launch: Launch) -> Result<Started, StartRefusal> {
        let timed = async |launch: &Launch, url| {
            let started = Instant::now();
            let observation = list(launch).await?;
            Ok::<_, Failure>(Started {
                url,
                observation,
                took: started.elapsed(),
            })
        };
        let sign = match make_server(&launch)?.source {
            Source::Live(target) => match &target.connection {
                Connection::Stdio(invocation)
                    if invocation.container.is_none() && invocation.program != "docker" =>
                {
                    mcp::first_sign(invocation, launch.timeout).await.ok()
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
                    match timed(&launch, launch.url.clone()).await {
                        Ok(listed) => return Ok(listed),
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
                launch.timeout = launch.timeout.min(SHORTEST_START);
                output = written;
            }
            Some(FirstSign::Ends(written)) => output = written,
            Some(FirstSign::AnswersOnStdio) | None => {}
        }
        timed(&launch, None).await.map_err(|failure| StartRefusal {
            output: output + &failure.stderr,
            failure,
        })
    }
}
