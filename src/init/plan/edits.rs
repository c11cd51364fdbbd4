//! The files that `init` writes, and what is then left for the user to do.

use mcp_cost_core::text::phrases::quoted;

use super::own_ci::WORKFLOW;
use super::tree::Tree;
use super::workflow::Workflow;
use super::yaml_text::scalar;
use super::{Setup, adding, config, renewing};
use crate::init::remote::Remote;
use crate::settings::{DEFAULT_PUBLISH_BRANCH, RunSettings, ServerSettings};

/// Stands for the owner until the project has a repository of its own.
const UNKNOWN_OWNER: &str = "org";

pub struct Repository {
    pub tree: Tree,
    pub remote: Option<Remote>,
    pub default_branch: String,
    pub config_path: &'static str,
    pub existing: Option<Existing>,
    /// The existing config's, or else those that were given.
    pub run: RunSettings,
}

/// A config that is there already.
pub struct Existing {
    pub text: String,
    pub servers: Vec<ServerSettings>,
    /// It lists its servers under `servers`.
    pub has_entries: bool,
    /// With `--force`, the settings that were given as flags, by name.
    pub forced: Option<serde_json::Value>,
}

impl Existing {
    /// The config with these servers. `None` if its layout cannot be edited safely.
    fn with(&self, servers: &[Setup], default_name: &str) -> Option<String> {
        let mut text = self.text.clone();
        let mut new = Vec::new();
        for server in servers {
            let is_the_only_one = servers.len() == 1 && !self.has_entries;
            let position = adding::position_among(server, &self.servers);
            match &self.forced {
                Some(given) if is_the_only_one || position.is_some() => {
                    let entry = position.filter(|_| self.has_entries);
                    text = renewing::with_server(&text, entry, server, given)?;
                }
                _ => new.push(server),
            }
        }
        if new.is_empty() {
            return Some(text);
        }
        adding::with_servers(&text, &new, default_name)
    }
}

#[derive(Default)]
pub struct Edits {
    /// Each path with its new text.
    pub files: Vec<(String, String)>,
    pub next_steps: Vec<String>,
}

/// The config cannot be edited safely, so the user has to add these lines.
pub struct LinesToAdd(pub String);

/// `home` is the action's repository.
pub fn plan_edits(
    repository: &Repository,
    servers: &[Setup],
    home: &str,
) -> Result<Edits, LinesToAdd> {
    let Repository {
        tree, config_path, ..
    } = repository;
    let mut others = tree.workflows().filter(|path| *path != WORKFLOW);
    let workflow = Workflow {
        servers,
        home,
        branch: &repository.default_branch,
        publish_branch: &repository.run.publish_branch,
        takes_anchors: repository
            .remote
            .as_ref()
            .is_none_or(|remote| remote.host == "https://github.com"),
        has_a_merge_queue: others.any(|path| tree.text(".", path).contains("merge_group")),
    };
    let mut edits = Edits::default();
    if let Some(existing) = &repository.existing {
        let config = existing.with(servers, default_name(repository.remote.as_ref()));
        let config = config.ok_or_else(|| lines_to_add(servers))?;
        edits.files.push((config_path.to_string(), config));
    } else {
        let branch = &repository.run.publish_branch;
        let mut config = config::text(servers);
        if branch != DEFAULT_PUBLISH_BRANCH {
            config += &format!(
                "\n# The branch that holds the badge and the history.\npublish-branch: {}\n",
                scalar(branch)
            );
        }
        edits.files.push((config_path.to_string(), config));
    }
    let with_the_action = tree
        .workflows()
        .find_map(|path| Some((path, workflow.added_to(&tree.text(".", path))?)));
    let is_set_up = repository.existing.is_some() || tree.has(".", WORKFLOW);
    if let Some((path, edited)) = with_the_action.filter(|_| is_set_up) {
        edits.files.push((path.clone(), edited));
        edits.next_steps.push(format!(
            "{} was there already, and now has the steps that build the server. Take out any that it no longer needs.",
            quoted(path)
        ));
    } else if repository
        .existing
        .as_ref()
        .is_some_and(|existing| existing.forced.is_none())
    {
        edits.next_steps.push("The server was added to the config. No step that uses the action was found, so add the steps that build the server to your workflow.".to_owned());
    } else {
        edits.files.push((WORKFLOW.to_owned(), workflow.text()));
        if home.split('/').next() == Some(UNKNOWN_OWNER) {
            edits.next_steps.push(format!("In the workflow, replace `{UNKNOWN_OWNER}` in `{home}` by the owner of the action's repository."));
        }
    }
    edits.next_steps.extend(last_steps(repository));
    Ok(edits)
}

/// The name that the action gives to a server without one.
pub fn default_name(remote: Option<&Remote>) -> &str {
    remote.map_or("server", Remote::name)
}

fn lines_to_add(servers: &[Setup]) -> LinesToAdd {
    let lines = servers.iter().flat_map(|server| config::entry(server, &[]));
    LinesToAdd(lines.map(|line| line + "\n").collect())
}

fn last_steps(repository: &Repository) -> Vec<String> {
    let Repository {
        remote,
        default_branch: branch,
        config_path,
        run,
        ..
    } = repository;
    let mut steps = Vec::new();
    if let Some(remote) = remote
        .as_ref()
        .filter(|remote| !remote.host.contains("github"))
    {
        steps.push(format!("The remote is at {}. The workflow needs GitHub; in another CI system, run `mcp-cost check`.", quoted(&remote.host)));
    }
    steps.push(format!("Commit `{config_path}` and the workflow in `.github/workflows`. The first push to {} publishes the badge to the branch {}.", quoted(branch), quoted(&run.publish_branch)));
    if repository.existing.is_none() {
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
    steps
}
