//! One server's settings, checked and ready to use.

use std::path::PathBuf;

use mcp_cost_core::error::UsageError;
use mcp_cost_core::formats::measurement::Provenance;
use mcp_cost_core::secrets::{Secrets, harmless};
use mcp_cost_core::tasks::TaskFile;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::mcp::{Connection, Container, Invocation, Options, Target};

use super::{Launch, ServerSettings, environment, tasks, values};

const NODE_IMAGE: &str = "docker.io/library/node:24-slim";
const UV_IMAGE: &str = "ghcr.io/astral-sh/uv:python3.13-trixie-slim";
pub const NODE_IMAGE_WITH_GIT: &str = "docker.io/library/node:24";
pub const UV_IMAGE_WITH_GIT: &str = "ghcr.io/astral-sh/uv:python3.13-trixie";

pub struct Server {
    pub settings: ServerSettings,
    pub source: Source,
    pub baseline: Option<BaselineSource>,
    pub secrets: Secrets,
    /// `None` until `with_tasks`, since most commands have no use for them.
    pub tasks: Option<TaskFile>,
    /// The parts of the command that are known to be harmless.
    shown_command: String,
}

pub enum Source {
    Live(Box<Target>),
    Saved(PathBuf),
}

pub enum BaselineSource {
    /// With the words that name it in a report.
    List(Source, String),
    Ref(String),
}

impl Server {
    pub fn new(settings: ServerSettings) -> Result<Self, UsageError> {
        let launch = &settings.launch;
        check_variables(launch)?;
        let mut secrets = secrets_of(&settings);
        let is_file = |word: &str| launch.folder().join(word).exists();
        let [shown_command, shown_baseline_command] = [&launch.command, &settings.baseline_command]
            .map(|words| shell_words::join(harmless::command(words, is_file, &mut secrets)));
        Ok(Self {
            source: source(&settings, &secrets)?,
            baseline: baseline(&settings, shown_baseline_command, &secrets)?,
            settings,
            secrets,
            tasks: None,
            shown_command,
        })
    }

    pub fn with_tasks(mut self) -> Result<Self, UsageError> {
        self.tasks = tasks::read_for_server(&self.settings)?;
        Ok(self)
    }

    pub fn launch(&self) -> &Launch {
        &self.settings.launch
    }

    pub fn is_remote(&self) -> bool {
        self.settings.launch.url.is_some()
    }

    pub fn provenance(&self, name: &str, measured_at: String) -> Provenance {
        let names =
            |pairs: &[(String, String)]| pairs.iter().map(|(name, _)| name.clone()).collect();
        let mut provenance = Provenance {
            name: name.to_owned(),
            measured_at,
            auth_scope: self.settings.auth_scope.clone(),
            remote: self.is_remote(),
            ..Provenance::default()
        };
        let Source::Live(target) = &self.source else {
            return provenance;
        };
        let (invocation, url) = match &target.connection {
            Connection::Stdio(invocation) => (Some(invocation), None),
            Connection::Http {
                url,
                launch: invocation,
            } => (invocation.as_ref(), Some(url)),
        };
        provenance.launch_command = if invocation.is_some() {
            Some(self.shown_command.clone())
        } else {
            url.map(harmless::url)
        };
        provenance.env_names = names(&self.settings.launch.env);
        provenance.header_names = names(&self.settings.launch.headers);
        provenance.docker_image = invocation
            .and_then(|invocation| invocation.container.as_ref())
            .map(|container| container.image.clone());
        provenance.timeout_ms = target.options.timeout.as_millis() as u64;
        provenance.client = Some(
            serde_json::json!({"name": target.options.client_name, "capabilities": harmless::shape(&target.options.client_capabilities)}),
        );
        provenance
    }
}

fn check_variables(launch: &Launch) -> Result<(), UsageError> {
    for (name, value) in launch.env.iter().chain(&launch.headers) {
        if value.contains("${{") {
            return Err(UsageError::new(format!(
                "{} holds a workflow's expression, which means nothing here. Set a variable in the step's `env:`, and write `${{NAME}}`.",
                quoted(name)
            )));
        }
        if let Some(missing) = environment::unexpanded(value)
            .filter(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        {
            return Err(UsageError::new(format!(
                "{} needs the variable {}, which is not set or is withheld from servers. Set it, or give a default: `${{NAME:-dummy}}`.",
                quoted(name),
                quoted(missing)
            )));
        }
    }
    Ok(())
}

/// What may be secret in the environment and in the settings, apart from the commands.
fn secrets_of(settings: &ServerSettings) -> Secrets {
    let launch = &settings.launch;
    let mut secrets = environment::secrets();
    for (name, value) in launch.env.iter().chain(&launch.headers) {
        secrets.add(name, value);
    }
    if let Some(Ok(address)) = launch.url.as_deref().map(values::web_url) {
        harmless::add_url(&address, &mut secrets);
    }
    for script in launch.install.iter().chain(&launch.build) {
        secrets.add_text(script);
    }
    secrets.add_text(&launch.client_capabilities.to_string());
    for probe in &settings.probes {
        secrets.add_text(&format!("{} {}", probe.target, probe.arguments));
    }
    secrets
}

fn source(settings: &ServerSettings, secrets: &Secrets) -> Result<Source, UsageError> {
    let launch = &settings.launch;
    let is_live = !launch.command.is_empty() || launch.url.is_some();
    match (&launch.from, is_live, &settings.name) {
        (Some(path), false, _) => Ok(Source::Saved(path.into())),
        (None, true, _) => live(settings, secrets),
        (Some(_), true, _) => Err(UsageError::new(
            "`from` stands in place of `command` and `url`. Give one or the other.",
        )),
        (None, false, Some(name)) => Err(UsageError::new(format!(
            "No server is given for {}. Set `command`, `url` or `from`.",
            quoted(name)
        ))),
        (None, false, None) => Err(UsageError::new(
            "No server is given, and no `.mcp-cost.yml` in this folder names one. Set `command`, `url` or `from`, \
            as in `--command \"node dist/index.js\"`, or run this at the top of the repository.",
        )),
    }
}

fn baseline(
    settings: &ServerSettings,
    shown_command: String,
    secrets: &Secrets,
) -> Result<Option<BaselineSource>, UsageError> {
    let source = match (
        &settings.baseline,
        &settings.baseline_command[..],
        &settings.against,
    ) {
        (None, [], None) => return Ok(None),
        (None, [], Some(reference)) => BaselineSource::Ref(reference.clone()),
        (Some(path), [], None) => BaselineSource::List(Source::Saved(path.into()), path.clone()),
        (None, words, None) => {
            let mut other = settings.clone();
            other.launch.command = words.to_vec();
            other.launch.url = None;
            other = other.into_baseline();
            BaselineSource::List(live(&other, secrets)?, shown_command)
        }
        (Some(_), _, None) => {
            return Err(UsageError::new(
                "`baseline` and `baseline-command` are both set. Keep one.",
            ));
        }
        (_, _, Some(_)) => {
            return Err(UsageError::new(
                "`against` stands in place of `baseline` and `baseline-command`. Keep one.",
            ));
        }
    };
    Ok(Some(source))
}

fn live(settings: &ServerSettings, secrets: &Secrets) -> Result<Source, UsageError> {
    let launch = &settings.launch;
    let folder = dunce::canonicalize(launch.folder()).unwrap_or_default();
    let options = Options {
        timeout: launch.timeout,
        protocol: launch.protocol,
        launches: launch.launches,
        settle: launch.settle.map(|settle| settle.min(launch.timeout)),
        headers: launch.headers.clone(),
        public_only: false,
        client_name: launch.client_name.clone(),
        client_capabilities: launch.client_capabilities.clone(),
        probes: settings
            .probes
            .iter()
            .filter(|probe| probe.from.is_none())
            .map(|probe| probe.in_folder(&folder))
            .collect(),
        clients: settings.limits.clients.clone(),
        secrets: secrets.clone(),
        in_container: environment::in_container(),
    };
    Ok(Source::Live(Box::new(Target {
        connection: connection(launch)?,
        options,
    })))
}

fn connection(launch: &Launch) -> Result<Connection, UsageError> {
    let invocation = invocation(launch);
    let Some(url) = &launch.url else {
        return invocation
            .map(Connection::Stdio)
            .ok_or(UsageError::new("`command` is empty."));
    };
    let is_contained = invocation
        .as_ref()
        .is_some_and(|started| started.container.is_some());
    if is_contained && environment::in_container() {
        return Err(UsageError::new(
            "`docker` with `url` cannot work in the container action, which cannot reach the ports of the runner. Use the `runner/` action.",
        ));
    }
    Ok(Connection::Http {
        url: values::web_url(url).map_err(|problem| problem.into_error_about("`url`"))?,
        launch: invocation,
    })
}

/// `None` if there is no command.
fn invocation(launch: &Launch) -> Option<Invocation> {
    let (program, arguments) = launch.command.split_first()?;
    let mut environment = environment::inherited(launch.folder(), &launch.inheritance);
    let mut container = None;
    // A command that is itself `docker run` has its container already.
    if launch.docker && program != "docker" {
        let usual_image = if is_python(program) {
            UV_IMAGE
        } else {
            NODE_IMAGE
        };
        container = Some(Container {
            image: launch
                .docker_image
                .as_deref()
                .unwrap_or(usual_image)
                .to_owned(),
            environment: launch.env.clone(),
        });
    } else {
        environment.extend(
            launch
                .env
                .iter()
                .map(|(name, value)| (name.into(), value.into())),
        );
    }
    Some(Invocation {
        program: program.clone(),
        arguments: arguments.to_vec(),
        directory: launch.folder().to_owned(),
        environment,
        container,
    })
}

pub fn is_python(program: &str) -> bool {
    ["uv", "uvx", "python", "python3"].contains(&program)
}
