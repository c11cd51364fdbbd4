//! The program that is given the tasks: a client that we know, or any other.

use std::sync::LazyLock;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use mcp_cost_core::clients::Client;
use mcp_cost_core::error::{RunError, UsageError};
use mcp_cost_core::secrets::Secrets;
use mcp_cost_io::mcp::asks_for_credentials;
use mcp_cost_io::private::TemporaryFolder;
use regex::Regex;
use serde_json::Value;

use super::clients::{HOME_FOLDER, PROGRAMS, Program, RunSetup, Start, Transcript, as_plain_text};
use super::process::AgentProcess;
use crate::client_configs;
use crate::client_configs::Login;
use crate::run::exit::Error;
use crate::settings::environment;
use crate::settings::values::command_words;

const VERSION_WAIT: Duration = Duration::from_secs(30);

static VERSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\d+\.\d+\S*").expect("the pattern is valid"));
/// `@path` mentions that can reach a real file from the agent's empty folder: `/`, `~` or `../`.
static FILE_MENTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\B@["']?(?:[~/]|\S*\.\./)"#).expect("the pattern is valid"));
static LOGGED_OUT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)not logged in|/login|auth method|\b401\b").expect("the pattern is valid")
});

#[derive(clap::Args)]
pub struct AgentChoice {
    /// The installed client to run, with the login that it has
    #[arg(long, value_name = "ID", value_parser = runnable_client(), required_unless_present = "agent")]
    client: Option<Client>,
    /// The model for the client to use [default: the client's own choice]
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Any other program to run. `{config}` in it becomes the path of an `mcpServers` file, and `{ask}` the request
    #[arg(long, value_name = "COMMAND", conflicts_with = "client")]
    agent: Option<String>,
}

fn runnable_client() -> impl TypedValueParser<Value = Client> {
    PossibleValuesParser::new(PROGRAMS.into_iter().map(|(client, _)| client.id()))
        .try_map(|id| Client::find(&id).ok_or("it is no client"))
}

pub struct Agent {
    kind: AgentKind,
    model: Option<String>,
    /// The name by which a program that we do not know has introduced itself.
    pub own_name: Option<String>,
    pub version: Option<String>,
    pub secrets: Secrets,
}

enum AgentKind {
    Known {
        client: Client,
        program: &'static Program,
        login: Login,
    },
    Other {
        command: String,
        arguments: Vec<String>,
    },
}

impl Agent {
    /// Refuses what cannot run before any server is built.
    pub async fn new(choice: &AgentChoice) -> Result<Self, Error> {
        let kind = match PROGRAMS
            .into_iter()
            .find(|(client, _)| Some(*client) == choice.client)
        {
            Some((client, program)) => AgentKind::Known {
                client,
                program,
                login: client_configs::login_of(client, program.login_keys)?,
            },
            None => other(choice.agent.as_deref().unwrap_or_default())?,
        };
        let mut agent = Self {
            kind,
            model: choice.model.clone(),
            own_name: None,
            version: None,
            secrets: environment::secrets(),
        };
        let command = agent.command();
        if !mcp_cost_io::programs::is_installed(command) {
            let program = agent.secrets.quote(command);
            return Err(RunError::new(format!(
                "{program} was not found. Install it, or add its folder to `PATH`."
            ))
            .into());
        }
        if let AgentKind::Known {
            client,
            program,
            login,
        } = &agent.kind
        {
            if !program.names_its_model && agent.model().is_none() {
                return Err(UsageError::new(format!(
                    "{} does not say which model it takes, and your settings name none. Give `--model PROVIDER/MODEL`.",
                    client.title()
                ))
                .into());
            }
            add_credentials(&login.settings, &mut agent.secrets);
            agent.version = version_of(program.command).await;
            if let Some(version) = &agent.version {
                check_major_version(*client, version)?;
            }
        }
        Ok(agent)
    }

    pub fn client(&self) -> Option<Client> {
        match self.kind {
            AgentKind::Known { client, .. } => Some(client),
            AgentKind::Other { .. } => None,
        }
    }

    pub fn command(&self) -> &str {
        match &self.kind {
            AgentKind::Known { program, .. } => program.command,
            AgentKind::Other { command, .. } => command,
        }
    }

    pub fn name(&self) -> &str {
        let program = self.command().rsplit('/').next().unwrap_or_default();
        let other = self.own_name.as_deref().unwrap_or(program);
        self.client().map_or(other, |client| client.id())
    }

    pub fn title(&self) -> String {
        self.client().map_or_else(
            || self.secrets.quote(self.name()),
            |client| client.title().to_owned(),
        )
    }

    /// The model that was asked for, by the flag or in the user's settings.
    pub fn model(&self) -> Option<String> {
        let usual = self.login()["model"].as_str().map(str::to_owned);
        self.model.clone().or(usual)
    }

    pub fn chosen_model(&self) -> Option<&str> {
        self.model.as_deref()
    }

    pub fn login(&self) -> &Value {
        match &self.kind {
            AgentKind::Known { login, .. } => &login.settings,
            AgentKind::Other { .. } => &Value::Null,
        }
    }

    /// A program that we do not know may send the file that a request names, as several clients do.
    pub fn check_request(&self, ask: &str) -> Result<(), UsageError> {
        if self.client().is_some() || !FILE_MENTION.is_match(ask) {
            return Ok(());
        }
        Err(UsageError::new(format!(
            "The task {} names a file after `@`, which the agent might read and send. Take the `@` out, or use `--client`.",
            self.secrets.quote(ask)
        )))
    }

    /// How to start it, and the text for its standard input.
    pub fn start(&self, setup: &RunSetup) -> (Start, String) {
        let ask = as_plain_text(setup.ask);
        let words = match &self.kind {
            AgentKind::Known { program, login, .. } => {
                let mut start = (program.start)(setup);
                for file in program.login_files {
                    start.links.push((
                        format!("{HOME_FOLDER}/{file}"),
                        login.folder.join(file).display().to_string(),
                    ));
                }
                return (start, ask);
            }
            AgentKind::Other { arguments, .. } => arguments,
        };
        let mut start = Start::default();
        let config = start.write("mcp.json", setup.mcp_servers(), setup);
        // The request goes in last, since it may hold `{config}` itself.
        let filled = |word: &String| word.replace("{config}", &config).replace("{ask}", &ask);
        start.arguments = words.iter().map(filled).collect();
        let has_the_ask = words.iter().any(|word| word.contains("{ask}"));
        (start, if has_the_ask { String::new() } else { ask })
    }

    pub fn read(&self, [output, log]: &[String; 2]) -> Transcript {
        match &self.kind {
            AgentKind::Known { program, .. } => (program.read)(output, log),
            AgentKind::Other { .. } => Transcript::default(),
        }
    }

    /// The error to end with, if this cause of a failed run is the login.
    pub fn logged_out(&self, cause: &str) -> Option<RunError> {
        let AgentKind::Known { program, .. } = &self.kind else {
            return None;
        };
        (asks_for_credentials(cause) || LOGGED_OUT.is_match(cause)).then(|| {
            RunError::new(format!(
                "{} has no working login: {}. {}",
                self.title(),
                self.secrets.quote(cause),
                program.how_to_log_in
            ))
        })
    }

    pub fn no_result(&self, cause: &str) -> RunError {
        RunError::new(format!(
            "The trial has no result, because {} failed too often. The last cause was {}. Check that it runs by itself.",
            self.title(),
            self.secrets.quote(cause)
        ))
    }
}

/// Both lines of OpenCode have the same command.
fn check_major_version(asked: Client, version: &str) -> Result<(), UsageError> {
    let installed = match (asked, version.split('.').next()) {
        (Client::Opencode, Some("2")) => Client::Opencode2,
        (Client::Opencode2, Some("1")) => Client::Opencode,
        _ => return Ok(()),
    };
    Err(UsageError::new(format!(
        "The `opencode` on `PATH` is version {version}, and `--client {}` is for another major version. Give `--client {}`.",
        asked.id(),
        installed.id()
    )))
}

fn other(line: &str) -> Result<AgentKind, UsageError> {
    let words = command_words::split(line).map_err(|problem| {
        UsageError::new(format!("`--agent` cannot be split into words: {problem}."))
    })?;
    // It starts in an empty folder, from where a script's relative path would lead nowhere.
    let anchored = |word: &String| match std::path::absolute(word) {
        Ok(path) if path.is_file() => path.to_string_lossy().into_owned(),
        _ => word.clone(),
    };
    match words.split_first() {
        Some((command, arguments)) if arguments.iter().any(|word| word.contains("{config}")) => {
            Ok(AgentKind::Other {
                command: if command.contains(['/', '\\']) {
                    anchored(command)
                } else {
                    command.clone()
                },
                arguments: arguments.iter().map(anchored).collect(),
            })
        }
        _ => Err(UsageError::new(
            "`--agent` needs `{config}` among its words, or the program cannot find the server. An example is `--agent 'python3 agent.py {config} {ask}'`.",
        )),
    }
}

/// A client may repeat a key of the user's settings in an error.
fn add_credentials(settings: &Value, secrets: &mut Secrets) {
    for (name, value) in settings.as_object().into_iter().flatten() {
        match value.as_str() {
            Some(text) => secrets.add(name, text),
            None => add_credentials(value, secrets),
        }
    }
}

async fn version_of(command: &str) -> Option<String> {
    let folder = TemporaryFolder::new().ok()?;
    let start = Start {
        arguments: vec!["--version".to_owned()],
        ..Start::default()
    };
    let mut process = AgentProcess::start(command, &start, "", &folder.path).ok()?;
    process.end_within(VERSION_WAIT).await;
    let [output, _] = process.output();
    Some(VERSION.find(&output)?.as_str().to_owned())
}
