//! `mcp-cost init`: from a server to a config, a workflow and a README snippet.

mod config;
mod project;
mod variables;
mod workflow;

use std::path::Path;
use std::time::{Duration, Instant};

use crate::base::error::{RunError, UsageError};
use crate::base::secrets::{Secrets, harmless};
use crate::base::words::{plural, quoted, series};
use crate::commands::exit::{Error, Exit};
use crate::commands::steps::Measured;
use crate::io::{console, files, git};
use crate::render::document::{Block, list, paragraph};
use crate::render::page::Links;
use crate::render::terminal;
use crate::settings::value::Value;
use crate::settings::{CONFIG_FILES, Key, Layer, RunSettings, Server, ServerSettings};
use project::Project;
use workflow::Workflow;

const WORKFLOW: &str = ".github/workflows/mcp-cost.yml";
/// Stands for the owner in a build that was not made by the release workflow.
const UNKNOWN_HOME: &str = "org/mcp-cost-action";
const HOME: &str = match option_env!("MCP_COST_REPOSITORY") {
    Some(repository) => repository,
    None => UNKNOWN_HOME,
};
/// These may install or compile before the server starts, which the usual timeout is too short for.
const BUILD_ON_START: [&str; 5] = ["uv", "uvx", "npx", "cargo", "go"];
const BUILD_TIMEOUT: Duration = Duration::from_secs(300);
#[derive(clap::Args)]
pub struct Arguments {
    /// Replace a config or a workflow that is already there
    #[arg(long)]
    force: bool,
    /// The repository of the action, for the workflow's `uses:`
    #[arg(long, value_name = "OWNER/REPO", default_value = HOME)]
    action_repository: String,
}

pub async fn run(arguments: Arguments, given: &Layer) -> Result<Exit, Error> {
    let here = std::env::current_dir()
        .and_then(std::fs::canonicalize)
        .unwrap_or_default();
    if let Some(top) =
        git::top_level().filter(|top| Path::new(top).canonicalize().is_ok_and(|top| top != here))
    {
        return Err(UsageError::new(format!("Run `init` at the top of the repository, {}, and give the server's folder as `--working-directory`.", quoted(&top))).into());
    }
    let config_path = CONFIG_FILES
        .into_iter()
        .find(|path| Path::new(path).exists())
        .unwrap_or(CONFIG_FILES[0]);
    let existing: Vec<_> = [config_path, WORKFLOW]
        .into_iter()
        .filter(|path| Path::new(path).exists())
        .map(quoted)
        .collect();
    if !existing.is_empty() && !arguments.force {
        return Err(UsageError::new(format!(
            "{} would be overwritten, so nothing was written. Give `--force` to go ahead.",
            series(existing, 2)
        ))
        .into());
    }
    let project = Project::at(&ServerSettings::from(given).working_directory);
    let layer = with_a_command(given, &project);
    let settings = ServerSettings::from(&layer);
    refuse_credentials(&settings)?;
    let remote = git::origin_url().and_then(|url| remote_of(&url));
    let started = Instant::now();
    let measured = Measured::take(
        Server::new(settings.clone())?,
        remote
            .as_ref()
            .and_then(|(_, repository)| repository.rsplit('/').next()),
    )
    .await;
    let observation = measured.observation()?;
    let counted = &observation.counted;
    if counted.tools.is_empty() {
        return Err(RunError::new(
            "The server lists no tools, so there is nothing to set a budget by. Check its command and `env`.",
        )
        .into());
    }
    let (variables, advice) = variables::choose(&settings, counted, started.elapsed()).await;
    let project = project.or_that_of(&settings.command);
    let branch = git::default_branch().unwrap_or_else(|| "main".to_owned());
    let workflow = Workflow {
        project: &project,
        settings: &settings,
        home: &arguments.action_repository,
        branch: &branch,
        variables: &variables,
    };
    files::write(
        config_path.as_ref(),
        &config::text(&measured.name, &layer, observation, &variables, &here),
    )?;
    files::write(WORKFLOW.as_ref(), &workflow.text())?;

    let mut steps = Vec::new();
    if arguments.action_repository == UNKNOWN_HOME {
        steps.push(format!(
            "In the workflow, replace `org` in `{UNKNOWN_HOME}` by the owner of the action's repository."
        ));
    }
    steps.extend(advice);
    let known_problems = config::known_problems(&measured.name, observation).len();
    if known_problems > 0 {
        steps.push(format!("The config ignores {} that some client has with this server. Run `mcp-cost profile --ignore=` to read about them.", plural(known_problems, "problem")));
    }
    if workflow.lacks_a_build() {
        steps.push(
            "No project files were recognised, so add the steps that build the server to the workflow."
                .to_owned(),
        );
    }
    if let Some((host, _)) = remote.as_ref().filter(|(host, _)| !host.contains("github")) {
        steps.push(format!(
            "The remote is at {}. The workflow needs GitHub; in another CI system, run `mcp-cost check`.",
            quoted(host)
        ));
    }
    steps.push(format!(
        "Commit `{config_path}` and `{WORKFLOW}`. The first push to {} publishes the badge.",
        quoted(&branch)
    ));
    steps.push(format!(
        "Create the label that accepts growth in a pull request: `gh label create '{}'`.",
        RunSettings::from(&layer).accept_label
    ));
    steps.push(format!(
        "Add the badge to the README{}:",
        if remote.is_some() {
            ""
        } else {
            ", with your own `OWNER/REPO`"
        }
    ));
    let (host, repository) =
        remote.unwrap_or_else(|| ("https://github.com".to_owned(), "OWNER/REPO".to_owned()));
    let heading = format!(
        "Set up {}: {} in {}",
        quoted(&measured.name),
        plural(counted.wire, "token"),
        plural(counted.tools.len(), "tool")
    );
    let blocks = [
        Block::Heading(heading, None),
        paragraph("The budgets leave about 10% of headroom. Next:"),
    ]
    .into_iter()
    .chain(list(steps));
    console::print(&terminal::render(&blocks.collect::<Vec<_>>(), 0))?;
    console::print(&format!(
        "\n{}\n",
        Links::new(
            &host,
            &repository,
            &RunSettings::from(&layer).publish_branch,
            false
        )
        .snippet(&measured.name)
    ))?;
    Ok(Exit::Passed)
}

/// What was given, with the project's own command if no server was named.
fn with_a_command(given: &Layer, project: &Project) -> Layer {
    let mut layer = given.clone();
    if !given.names_a_server()
        && let Some(command) = project.likely_command()
    {
        console::note(&format!(
            "Trying {}. To choose, give the command after `--`.",
            quoted(&shell_words::join(&command))
        ));
        layer = layer.under(&Layer::of(Key::Command, Value::List(command)));
    }
    let command = ServerSettings::from(&layer).command;
    if command
        .first()
        .is_some_and(|program| BUILD_ON_START.contains(&program.as_str()))
    {
        layer = Layer::of(Key::Timeout, Value::Duration(BUILD_TIMEOUT)).under(&layer);
    }
    layer
}

/// The command and the address go into a file that is committed.
fn refuse_credentials(settings: &ServerSettings) -> Result<(), UsageError> {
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

/// The web address of a remote's host, and its `owner/name`.
fn remote_of(url: &str) -> Option<(String, String)> {
    let url = url::Url::parse(url)
        .ok()
        .filter(url::Url::has_host)
        .or_else(|| url::Url::parse(&format!("ssh://{}", url.replacen(':', "/", 1))).ok())?;
    let host = if url.scheme().starts_with("http") {
        url.origin().ascii_serialization()
    } else {
        format!("https://{}", url.host_str()?)
    };
    let repository = url.path().trim_matches('/').trim_end_matches(".git");
    (repository.split('/').count() == 2).then(|| (host, repository.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remotes_in_each_spelling() {
        for url in [
            "git@github.com:acme/weather.git",
            "https://me:token@github.com/acme/weather/",
            "ssh://git@github.com:22/acme/weather.git",
        ] {
            assert_eq!(
                remote_of(url),
                Some(("https://github.com".to_owned(), "acme/weather".to_owned())),
                "{url}"
            );
        }
        assert_eq!(remote_of("/srv/git/weather.git"), None);
    }
}
