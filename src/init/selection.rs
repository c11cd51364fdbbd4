//! Choosing the servers to set up, among those that work, and naming them.

use std::path::{MAIN_SEPARATOR, Path};

use mcp_cost_core::error::{RunError, UsageError};
use mcp_cost_core::list::observation::{ErrorKind, Failure};
use mcp_cost_core::text::phrases::{plural, quoted};
use mcp_cost_io::{console, mcp, programs};

use super::installs::Installer;
use super::plan::project::{Rank, ServerCandidate};
use super::plan::tree::{self, Tree};
use super::plan::{FoundServer, Setup, other_toolchains, search, summary, tasks};
use super::starting::{FailedStart, Starter};
use super::{home, variables};
use crate::run::exit::Error;
use crate::run::name_of_file;
use crate::settings::values::{CommandLine, FilePath};
use crate::settings::{Launch, Server, ServerSettings, Settings};

/// The servers, and what the user should know of them. One that is alone is given `name_if_alone`.
pub async fn servers(
    tree: &Tree,
    given: &Settings,
    name_if_alone: Option<&str>,
) -> Result<(Vec<Setup>, Vec<String>), Error> {
    let ServerSettings {
        name: given_name,
        launch,
        ..
    } = ServerSettings::from(given);
    let home = home::temporary()
        .map_err(|error| RunError::new(format!("No temporary folder can be made: {error}.")))?;
    let mut notes = Vec::new();
    let found = if launch.names_a_server() {
        Server::new(ServerSettings::from(given))?;
        vec![(None, the_given_one(tree, given, &launch, &home.path).await?)]
    } else {
        working_ones(tree, given, &home.path, &mut notes).await?
    };
    let packages: Vec<_> = found.iter().map(|(package, _)| package.clone()).collect();
    let mut servers = Vec::new();
    for (package, mut found) in found {
        let chosen = given_name
            .as_deref()
            .or(name_if_alone)
            .filter(|_| packages.len() == 1);
        let own = found
            .observation
            .facts
            .server_name
            .clone()
            .or(launch.from.as_ref().map(|file| name_of_file(file.as_ref())));
        let mut name = chosen
            .map(str::to_owned)
            .or(package.as_deref().map(short_name))
            .or(own)
            .unwrap_or_else(|| "server".to_owned());
        if packages
            .iter()
            .flatten()
            .filter(|other| short_name(other) == name)
            .count()
            > 1
        {
            name = format!(
                "{name}-{}",
                mcp_cost_core::text::phrases::slug(&found.launch.working_directory)
            );
        }
        let (variables, advice) = variables::choose(&found).await;
        found.notes.extend(advice);
        add_tasks(&mut found, tree, given);
        let written = Launch::from(&found.settings);
        let server = Setup {
            programs: search::programs_of(tree, &written.command, &written.working_directory),
            name,
            found,
            given: launch.clone(),
            variables,
        };
        for note in summary::notes(&server) {
            notes.push(if packages.len() == 1 {
                note
            } else {
                format!("{}: {note}", quoted(&server.name))
            });
        }
        servers.push(server);
    }
    Ok((servers, notes))
}

/// Takes the file of tasks that was given, or else the one that the repository has.
fn add_tasks(found: &mut FoundServer, tree: &Tree, given: &Settings) {
    if let Some(path) = given.tasks.text() {
        found.settings.tasks.0 = Some(FilePath(within_the_repository(&path, ".")));
    } else if let Some((path, count)) = tasks::best_file(tree, &found.observation.counted) {
        found.notes.push(format!(
            "{} has {} for these tools, so each report says whether a search still finds them. To fail on a lost task, add `fail-on-task: true` to the config.",
            quoted(&path),
            plural(count, "task")
        ));
        found.settings.tasks.0 = Some(FilePath(path));
    }
}

/// A package's name without its address, and without its scope unless that is all that tells it apart.
fn short_name(package: &str) -> String {
    let own = package.rsplit('/').next().unwrap_or(package).trim();
    match package.strip_prefix('@') {
        Some(scoped) if ["mcp", "mcp-server", "server"].contains(&own) => scoped.replace('/', "-"),
        _ => own.to_owned(),
    }
}

/// Without a terminal there is nobody to ask, and `init` goes on.
fn ask_first(mut commands: Vec<String>) -> Result<(), UsageError> {
    if commands.is_empty() {
        return Ok(());
    }
    commands.insert(0, "`init` will run these commands:".to_owned());
    commands.push("A server gets a temporary home folder, and may be started again with dummy keys, with the arguments that its usage text or README asks for, or with version 1 of the Python package `mcp`.".to_owned());
    if console::confirm(&commands, "Go on?") == Some(false) {
        return Err(UsageError::new(
            "Nothing was run or written. To choose the commands yourself, give `--install`, `--build`, and the server's command after `--`.",
        ));
    }
    Ok(())
}

fn as_error(failure: Failure) -> Error {
    match failure.kind {
        ErrorKind::InvalidInput => UsageError::new(failure.message).into(),
        _ => Error::Server(failure),
    }
}

async fn the_given_one(
    tree: &Tree,
    given: &Settings,
    launch: &Launch,
    home: &Path,
) -> Result<FoundServer, Error> {
    let folder = tree::join(".", &within_the_repository(&launch.working_directory, "."));
    let command: Vec<_> = launch
        .command
        .iter()
        .map(|word| within_the_repository(word, &folder))
        .collect();
    // A job has no program at this machine's path. It has the one that its steps put on `PATH`.
    let mut portable = command.clone();
    if let Some(program) = portable
        .first_mut()
        .filter(|program| Path::new(program).is_absolute())
    {
        let name = short_name(program);
        *program = if name.starts_with("python") {
            "python3".to_owned()
        } else {
            name
        };
    }
    let candidate = ServerCandidate {
        rank: Rank::Sure,
        name: None,
        project: search::project_of(tree, &portable, &folder),
        folder,
        command: command.clone(),
    };
    let trial = Starter::new(tree, &candidate, given, home);
    ask_first(trial.announcement())?;
    let mut found = trial.run(&mut Installer::default()).await.map_err(
        |(FailedStart::Unprepared(failure) | FailedStart::NoTools(failure))| as_error(failure),
    )?;
    if let Some(file) = &launch.from {
        found.settings.from = FilePath(within_the_repository(file, ".")).into();
    }
    if portable != command {
        found.notes.push(format!("The config has {} in place of a path that only this machine has. Put that program on `PATH` before you run `mcp-cost`.", quoted(&portable[0])));
        found.settings.command = CommandLine(portable).into();
    }
    Ok(found)
}

/// The word, with a path into this checkout written as the way from `folder`.
fn within_the_repository(word: &str, folder: &str) -> String {
    let top = std::env::current_dir().unwrap_or_default();
    // The workflow runs on Linux, so paths are written its way.
    let with_slashes = |path: &str| path.replace(MAIN_SEPARATOR, "/");
    let top = with_slashes(&top.to_string_lossy());
    let is_a_path = Path::new(folder).join(word).exists() || Path::new(word).is_absolute();
    let word = if is_a_path {
        with_slashes(word)
    } else {
        word.to_owned()
    };
    let word = programs::with_venv_layout(&word, "bin");
    let way_up = tree::relative(folder, ".");
    if word == top {
        return way_up;
    }
    word.replace(&format!("{top}/{folder}/"), "./")
        .replace(&format!("{top}/"), &format!("{way_up}/"))
}

/// Many Python servers set no upper bound on `mcp`, and so work only where it was installed long ago.
async fn start(
    tree: &Tree,
    candidate: &ServerCandidate,
    given: &Settings,
    home: &Path,
    installer: &mut Installer,
) -> Result<FoundServer, FailedStart> {
    let outcome = Starter::new(tree, candidate, given, home)
        .run(installer)
        .await;
    if let Err(FailedStart::NoTools(failure)) = &outcome
        && mcp::needs_the_older_python_sdk(&failure.stderr)
        && let Some(pinned) = candidate.with_the_older_python_sdk()
    {
        let mut outcome = Starter::new(tree, &pinned, given, home)
            .run(installer)
            .await;
        if let Err(FailedStart::NoTools(failure)) = &mut outcome {
            failure.message += " That was with `mcp<2`, which this server also needs.";
        }
        let mut found = outcome?;
        found.notes.insert(0, "This server does not start after a fresh install: it gets version 2 of the package `mcp`, and is written for version 1. The config asks for `mcp<2`. Add that bound to your dependencies, and then run `mcp-cost init --force`.".to_owned());
        return Ok(found);
    }
    outcome
}

/// Each server of the surest rank that has any that work, with its package's name.
async fn working_ones(
    tree: &Tree,
    given: &Settings,
    home: &Path,
    notes: &mut Vec<String>,
) -> Result<Vec<(Option<String>, FoundServer)>, Error> {
    let mut candidates = search::candidates(tree);
    let wanted = ServerSettings::from(given).name;
    let is_wanted = |candidate: &ServerCandidate| {
        wanted.is_some() && candidate.name.as_deref().map(short_name) == wanted
    };
    if candidates.iter().any(is_wanted) {
        candidates.retain(is_wanted);
    }
    let announcement = |candidate| Starter::new(tree, candidate, given, home).announcement();
    ask_first(candidates.iter().flat_map(announcement).collect())?;
    let mut installer = Installer::default();
    let mut failures = Vec::new();
    let mut found: Vec<(Option<String>, FoundServer)> = Vec::new();
    for rank in candidates.chunk_by(|one, other| one.rank == other.rank) {
        for candidate in rank {
            match start(tree, candidate, given, home, &mut installer).await {
                // Several packages can wrap one server.
                Ok(server)
                    if found.iter().any(|(_, known)| {
                        known.observation.counted.sorted_hash()
                            == server.observation.counted.sorted_hash()
                    }) => {}
                Ok(server) => found.push((
                    candidate
                        .name
                        .clone()
                        .or((candidate.folder != ".").then(|| candidate.folder.clone())),
                    server,
                )),
                Err(failure) => failures.push((candidate, failure)),
            }
        }
        if !found.is_empty() {
            for (candidate, miss) in failures {
                print_failure(candidate, miss);
                notes.push(format!("The package in {} gave no tools, and is left out. If it is a server, add it with {}.", quoted(&candidate.folder), quoted(&format!("mcp-cost init --working-directory {} -- COMMAND", candidate.folder))));
            }
            return Ok(found);
        }
    }
    let advice = other_toolchains::advice(tree);
    let how = advice.as_deref().unwrap_or("Give the command that starts it after `--`, as in `mcp-cost init -- node dist/index.js`, and its folder as `--working-directory`.");
    let mut failures = failures.into_iter();
    let Some((candidate, miss)) = failures.next() else {
        if advice.is_some() {
            return Err(UsageError::new(how).into());
        }
        return Err(UsageError::new(format!(
            "No server is given, and no program in {} is declared as one, is named in a README's client config, or opens an MCP transport. {how}",
            quoted(tree.root())
        ))
        .into());
    };
    let (folder, tried) = (
        quoted(&candidate.folder),
        quoted(&shell_words::join(&candidate.command)),
    );
    for (other, miss) in failures {
        print_failure(other, miss);
    }
    let (message, failure) = match miss {
        FailedStart::Unprepared(failure) => (
            format!(
                "The package in {folder} could not be built, so it was not started. {}",
                failure.message
            ),
            failure,
        ),
        FailedStart::NoTools(failure) => (
            format!(
                "{tried} in {folder} gave no tools. {} Is that not your server? {how}",
                failure.message
            ),
            failure,
        ),
    };
    Err(Error::Server(Failure { message, ..failure }))
}

fn print_failure(candidate: &ServerCandidate, miss: FailedStart) {
    let (FailedStart::Unprepared(failure) | FailedStart::NoTools(failure)) = miss;
    let message = format!("In {}: {}", quoted(&candidate.folder), failure.message);
    console::error(&message, &failure.stderr);
}
