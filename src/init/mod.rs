//! `mcp-cost init`: from a repository to a config, a workflow and a badge.
//!
//! It reads the repository, tries the servers that `plan` proposes, and writes what `plan` makes of
//! those that work.

mod data_branch;
mod disk;
mod home;
mod installs;
mod plan;
mod remote;
mod selection;
mod starting;
mod tracked_files;
mod variables;

use std::path::Path;

use mcp_cost_core::error::UsageError;
use mcp_cost_core::render::document::list;
use mcp_cost_core::render::terminal;
use mcp_cost_core::secrets::{Secrets, harmless};
use mcp_cost_core::text::phrases::{quoted, series};
use mcp_cost_io::files::FileError;
use mcp_cost_io::{console, files, git};
use plan::edits::{Existing, LinesToAdd, Repository};
use plan::own_ci::WORKFLOW;
use plan::{adding, edits, summary};
use remote::Remote;
use tracked_files::TrackedFiles;

use crate::run::exit::{Error, Exit};
use crate::settings::{self, CONFIG_FILES, DEFAULT_PUBLISH_BRANCH, Launch, RunSettings, Settings};

/// `scripts/release.sh adopt` sets the address in `Cargo.toml`.
const ACTION_REPOSITORY: &str = env!("CARGO_PKG_REPOSITORY")
    .split_at("https://github.com/".len())
    .1;

#[derive(clap::Args)]
pub struct Arguments {
    /// Find out again how the servers start, and update a config that is there. Its other settings stay
    #[arg(long)]
    force: bool,
    /// The repository for the workflow's `uses:`, if it is a fork of this program's
    #[arg(long, value_name = "OWNER/REPO", default_value = ACTION_REPOSITORY, hide_default_value = true)]
    action_repository: String,
}

pub async fn run(arguments: Arguments, given: &Settings) -> Result<Exit, Error> {
    require_the_top()?;
    refuse_credentials(&Launch::from(given))?;
    if let Some(path) = given.tasks.text() {
        settings::tasks::read(&path)?;
    }
    let repository = read(given, arguments.force)?;
    let Repository {
        tree,
        remote,
        config_path,
        existing,
        run,
        ..
    } = &repository;

    let is_adding = existing
        .as_ref()
        .is_some_and(|existing| existing.forced.is_none() || existing.has_entries);
    let name_if_alone = remote.as_ref().filter(|_| !is_adding).map(Remote::name);
    let given = &kept_settings(&repository)?.overridden_by(given);
    let tracked_files = TrackedFiles::now();
    let outcome = selection::servers(tree, given, name_if_alone).await;
    for note in tracked_files.restore() {
        console::warn(&note);
    }
    let (mut servers, notes) = outcome?;
    if let Some(existing) = existing
        .as_ref()
        .filter(|existing| existing.forced.is_none())
    {
        servers.retain(|server| adding::position_among(server, &existing.servers).is_none());
        if servers.is_empty() {
            return Err(UsageError::new(format!("{} has this server already, or one of its name, so nothing was written. Give `--name` to add it under another name, or `--force` to update it.", quoted(config_path))).into());
        }
    }

    let edits = match edits::plan_edits(&repository, &servers, &arguments.action_repository) {
        Ok(edits) => edits,
        Err(LinesToAdd(lines)) => {
            console::print(&lines)?;
            return Err(FileError::new(config_path, "is laid out in a way that `init` cannot extend, so nothing was written. Add the lines above under `servers`").into());
        }
    };
    for (path, text) in &edits.files {
        files::write_edited(path.as_ref(), text)?;
    }

    let mut blocks = summary::figures(&servers);
    blocks.extend(list(notes));
    blocks.extend(summary::next_steps(edits.next_steps));
    let badges = summary::badges(&servers, remote.as_ref(), run);
    console::print(&(terminal::render(&blocks, usize::MAX) + &badges))?;
    Ok(Exit::Passed)
}

/// What the config that is being renewed says of its one server's needs, for trying that server.
fn kept_settings(repository: &Repository) -> Result<Settings, UsageError> {
    let existing = repository.existing.as_ref();
    if !existing.is_some_and(|existing| existing.forced.is_some() && !existing.has_entries) {
        return Ok(Settings::default());
    }
    let config = settings::read_config(&Settings::default())?.top;
    Ok(Settings {
        name: config.name,
        env: config.env,
        install: config.install,
        build: config.build,
        timeout: config.timeout,
        tasks: config.tasks,
        ..Settings::default()
    })
}

fn read(given: &Settings, force: bool) -> Result<Repository, Error> {
    let mut present = CONFIG_FILES
        .into_iter()
        .filter(|path| Path::new(path).exists());
    let mut repository = Repository {
        tree: disk::tree(&Launch::from(given).working_directory),
        remote: Remote::read_origin(),
        default_branch: git::default_branch().unwrap_or_else(|| "main".to_owned()),
        config_path: present.next().unwrap_or(CONFIG_FILES[0]),
        existing: None,
        run: RunSettings::from(given),
    };
    read_existing_config(&mut repository, given, force)?;
    if repository.existing.is_none() && given.publish_branch.is_none() {
        repository.run.publish_branch = data_branch::free_name(DEFAULT_PUBLISH_BRANCH);
    }
    Ok(repository)
}

fn require_the_top() -> Result<(), UsageError> {
    match git::top_level() {
        Some(top) if git::prefix() != Path::new("") => Err(UsageError::new(format!(
            "Run `init` at the top of the repository, {}, and give the server's folder as `--working-directory`.",
            quoted(&top.to_string_lossy())
        ))),
        _ => Ok(()),
    }
}

/// Takes up the config that is being renewed, or to which a server is being added, with its
/// settings for the run. Without `force`, any other config or workflow that is there is an error.
fn read_existing_config(
    repository: &mut Repository,
    given: &Settings,
    force: bool,
) -> Result<(), Error> {
    let path = repository.config_path;
    let in_the_way: Vec<_> = [path, WORKFLOW]
        .into_iter()
        .filter(|path| Path::new(path).exists())
        .collect();
    let names_another = given.names_a_server() || given.working_directory.is_some();
    if (force || names_another) && in_the_way.contains(&path) {
        let text = files::read_config(path.as_ref())?;
        let config =
            settings::config::read(&text).map_err(|problem| FileError::new(path, problem))?;
        let servers = adding::servers_in(&config, edits::default_name(repository.remote.as_ref()));
        if !servers.is_empty() || (force && !text.trim().is_empty()) {
            repository.existing = Some(Existing {
                text,
                servers,
                has_entries: !config.servers.is_empty(),
                forced: force.then(|| given.by_name()),
            });
            repository.run = RunSettings::from(&config.top);
            return Ok(());
        }
    }
    if force || in_the_way.is_empty() {
        return Ok(());
    }
    Err(UsageError::new(format!(
        "{} would be changed, so nothing was written. Give `--force` to update how the server is started. To add another server to a config, give its command or its `--working-directory`.",
        series(in_the_way.into_iter().map(quoted), 2)
    )).into())
}

/// The command and the address go into a file that is committed.
fn refuse_credentials(launch: &Launch) -> Result<(), UsageError> {
    let mut secrets = Secrets::default();
    harmless::command(
        &launch.command,
        |word| Path::new(&launch.working_directory).join(word).exists(),
        &mut secrets,
    );
    secrets.add_text(launch.url.as_deref().unwrap_or_default());
    if secrets.appear_in(
        &[
            launch.command.join(" "),
            launch.url.as_deref().unwrap_or_default().to_owned(),
        ]
        .concat(),
    ) {
        return Err(UsageError::new(
            "The command or the address seems to hold a credential, which would be committed. Pass it with `--env` or `--header` instead.",
        ));
    }
    Ok(())
}
