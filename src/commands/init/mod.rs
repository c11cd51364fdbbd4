//! `mcp-cost init`: from a repository to a config, a workflow and a badge.

mod adding;
mod compiled;
mod config;
mod declarations;
mod dummies;
mod node;
mod project;
mod python;
mod remote;
mod search;
mod selection;
mod summary;
mod tree;
mod trial;
mod variables;
mod workflow;

use std::path::Path;

use crate::base::error::UsageError;
use crate::base::secrets::{Secrets, harmless};
use crate::base::words::{quoted, series};
use crate::commands::exit::{Error, Exit};
use crate::io::files::FileError;
use crate::io::{console, files, git};
use crate::render::document::list;
use crate::render::terminal;
use crate::settings::{self, CONFIG_FILES, Launch, RunSettings, ServerSettings, Settings};
use remote::Remote;
use tree::Tree;
use trial::Found;
use variables::Variable;
use workflow::Workflow;

const WORKFLOW: &str = ".github/workflows/mcp-cost.yml";
/// Stands for the owner in a build that was not made by the release workflow.
const UNKNOWN_HOME: &str = "org/mcp-cost-action";
const HOME: &str = match option_env!("MCP_COST_REPOSITORY") {
    Some(repository) => repository,
    None => UNKNOWN_HOME,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// Replace a config or a workflow that is already there
    #[arg(long)]
    force: bool,
    /// The repository of the action, for the workflow's `uses:`
    #[arg(long, value_name = "OWNER/REPO", default_value = HOME)]
    action_repository: String,
}

/// A server as it goes into the config.
struct Setup {
    name: String,
    found: Found,
    /// The settings that the user gave, and the variables among them.
    given: Launch,
    variables: Vec<Variable>,
}

/// A config that has servers already, to which the user names another.
struct Existing {
    text: String,
    servers: Vec<ServerSettings>,
    run: RunSettings,
}

pub async fn run(arguments: Arguments, given: &Settings) -> Result<Exit, Error> {
    require_the_top()?;
    let settings = Launch::from(given);
    refuse_credentials(&settings)?;
    let remote = Remote::of_origin();
    let repository_name = remote.as_ref().map(Remote::name);
    let default_name = repository_name.unwrap_or("server");
    let config_path = CONFIG_FILES
        .into_iter()
        .find(|path| Path::new(path).exists())
        .unwrap_or(CONFIG_FILES[0]);
    let existing = if arguments.force {
        None
    } else {
        config_to_add_to(config_path, given, default_name)?
    };
    let tree = Tree::read(&settings.working_directory);
    let name_if_alone = if existing.is_some() {
        None
    } else {
        repository_name
    };
    let (mut servers, notes) = selection::servers(&tree, given, name_if_alone).await?;
    if let Some(existing) = &existing {
        servers.retain(|server| !adding::is_among(server, &existing.servers));
        if servers.is_empty() {
            return Err(UsageError::new(format!("{} has this server already, or one of its name, so nothing was written. Give `--name` to add it under another name, or `--force` to start afresh.", quoted(config_path))).into());
        }
    }
    let branch = git::default_branch().unwrap_or_else(|| "main".to_owned());
    let workflow = Workflow {
        servers: &servers,
        home: &arguments.action_repository,
        branch: &branch,
        has_a_merge_queue: tree
            .workflows()
            .any(|path| path != WORKFLOW && tree::text(".", path).contains("merge_group")),
    };
    let mut steps = Vec::new();
    match &existing {
        None => {
            files::write(config_path.as_ref(), &config::text(&servers))?;
            files::write(WORKFLOW.as_ref(), &workflow.text())?;
        }
        Some(existing) => {
            let Some(config) = adding::with_servers(&existing.text, &servers, default_name) else {
                let entries = servers
                    .iter()
                    .flat_map(|server| config::entry(server, &["basis: model".to_owned()]));
                console::print(&entries.map(|line| line + "\n").collect::<String>())?;
                return Err(FileError::new(config_path, "is laid out in a way that `init` cannot extend, so nothing was written. Add the lines above under `servers`").into());
            };
            files::write(config_path.as_ref(), &config)?;
            steps.push(add_to_a_workflow(&tree, &workflow)?);
        }
    }

    if existing.is_none() && arguments.action_repository == UNKNOWN_HOME {
        steps.push(format!("In the workflow, replace `org` in `{UNKNOWN_HOME}` by the owner of the action's repository."));
    }
    if let Some(remote) = remote
        .as_ref()
        .filter(|remote| !remote.host.contains("github"))
    {
        steps.push(format!("The remote is at {}. The workflow needs GitHub; in another CI system, run `mcp-cost check`.", quoted(&remote.host)));
    }
    steps.push(format!("Commit `{config_path}` and the workflow in `.github/workflows`. The first push to {} publishes the badge.", quoted(&branch)));
    let is_new = existing.is_none();
    let run = existing.map_or_else(|| RunSettings::from(given), |existing| existing.run);
    if is_new {
        steps.push(format!(
            "Create the label that accepts growth in a pull request: `gh label create '{}'`.",
            run.accept_label
        ));
    }
    steps.push(format!(
        "After an edit, see what it does with {}.",
        quoted(&format!("mcp-cost check --against {branch}"))
    ));
    steps.push(format!(
        "Add the badge to the README{}:",
        if remote.is_some() {
            ""
        } else {
            ", with your own `OWNER/REPO`"
        }
    ));
    let mut blocks = summary::figures(&servers);
    blocks.extend(list(notes));
    blocks.extend(summary::next_steps(steps));
    console::print(
        &(terminal::render(&blocks, usize::MAX)
            + &summary::badges(&servers, remote.as_ref(), &run)),
    )?;
    Ok(Exit::Passed)
}

fn require_the_top() -> Result<(), UsageError> {
    match git::top_level() {
        Some(top) if !git::prefix().is_empty() => Err(UsageError::new(format!(
            "Run `init` at the top of the repository, {}, and give the server's folder as `--working-directory`.",
            quoted(&top)
        ))),
        _ => Ok(()),
    }
}

/// `None` if there is neither a config nor a workflow yet.
fn config_to_add_to(
    path: &str,
    given: &Settings,
    default_name: &str,
) -> Result<Option<Existing>, Error> {
    let in_the_way: Vec<_> = [path, WORKFLOW]
        .into_iter()
        .filter(|path| Path::new(path).exists())
        .collect();
    if in_the_way.is_empty() {
        return Ok(None);
    }
    let names_another = given.names_a_server() || given.working_directory.is_some();
    if names_another && in_the_way[0] == path {
        let text = files::read_config(path.as_ref())?;
        let config =
            settings::config::read(&text).map_err(|problem| FileError::new(path, problem))?;
        let servers = adding::servers_in(&config, default_name);
        if !servers.is_empty() {
            return Ok(Some(Existing {
                text,
                servers,
                run: RunSettings::from(&config.top),
            }));
        }
    }
    Err(UsageError::new(format!(
        "{} would be overwritten, so nothing was written. Give `--force` to go ahead. To add another server to a config, give its command or its `--working-directory`.",
        series(in_the_way.into_iter().map(quoted), 2)
    )).into())
}

/// Says what was done.
fn add_to_a_workflow(tree: &Tree, workflow: &Workflow) -> Result<String, FileError> {
    for path in tree.workflows() {
        if let Some(edited) = workflow.added_to(&tree::text(".", path)) {
            files::write(path.as_ref(), &edited)?;
            return Ok(format!(
                "The server was added to the config, and {} has the steps that build it.",
                quoted(path)
            ));
        }
    }
    Ok("The server was added to the config. No step that opens with `- uses:` and names the action was found, so add the steps that build the server to your workflow.".to_owned())
}

/// The command and the address go into a file that is committed.
fn refuse_credentials(settings: &Launch) -> Result<(), UsageError> {
    let mut secrets = Secrets::default();
    harmless::command(
        &settings.command,
        |word| Path::new(&settings.working_directory).join(word).exists(),
        &mut secrets,
    );
    secrets.add_text(settings.url.as_deref().unwrap_or_default());
    if secrets.appear_in(
        &[
            settings.command.join(" "),
            settings.url.as_deref().unwrap_or_default().to_owned(),
        ]
        .concat(),
    ) {
        return Err(UsageError::new(
            "The command or the address seems to hold a credential, which would be committed. Pass it with `--env` or `--header` instead.",
        ));
    }
    Ok(())
}
