//! One server's settings, checked and ready to use.

use std::path::{Path, PathBuf};

use super::{ServerSettings, environment, value};
use crate::base::error::UsageError;
use crate::base::secrets::{Secrets, harmless};
use crate::base::words::quoted;
use crate::formats::measurement::Provenance;
use crate::io::mcp::{Connection, Container, Launch, Options, Target};

const NODE_IMAGE: &str = "docker.io/library/node:24-slim";
const UV_IMAGE: &str = "ghcr.io/astral-sh/uv:python3.13-trixie-slim";
pub const NODE_IMAGE_WITH_GIT: &str = "docker.io/library/node:24";
pub const UV_IMAGE_WITH_GIT: &str = "ghcr.io/astral-sh/uv:python3.13-trixie";

pub struct Server {
    pub settings: ServerSettings,
    pub source: Source,
    pub baseline: Option<BaselineSource>,
    pub secrets: Secrets,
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
        let mut secrets = environment::secrets();
        for (name, value) in settings.env.iter().chain(&settings.headers) {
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
            secrets.add(name, value);
        }
        let command = &settings.command;
        let url = settings.url.as_deref();
        let is_file = |word: &str| Path::new(&settings.working_directory).join(word).exists();
        let shown_command = shell_words::join(harmless::command(command, is_file, &mut secrets));
        let shown_baseline_command = shell_words::join(harmless::command(
            &settings.baseline_command,
            is_file,
            &mut secrets,
        ));
        if let Some(Ok(address)) = url.map(value::web_url) {
            harmless::add_url(&address, &mut secrets);
        }
        for script in settings.install.iter().chain(&settings.build) {
            secrets.add_text(script);
        }
        secrets.add_text(&settings.client_capabilities.to_string());
        for probe in &settings.probes {
            secrets.add_text(&format!("{} {}", probe.target, probe.arguments));
        }
        let live = |command: &[String], url: Option<&str>| {
            target(&settings, command, url, &secrets).map(|target| Source::Live(Box::new(target)))
        };
        let source = match (&settings.from, command.is_empty() && url.is_none()) {
            (Some(path), true) => Source::Saved(path.into()),
            (Some(_), false) => {
                return Err(UsageError::new(
                    "`from` stands in place of `command` and `url`. Give one or the other.",
                ));
            }
            (None, false) => live(command, url)?,
            (None, true) => {
                return Err(match &settings.name {
                    Some(name) => UsageError::new(format!(
                        "No server is given for {}. Set `command`, `url` or `from`.",
                        quoted(name)
                    )),
                    None => UsageError::new(
                        "No server is given, and no `.mcp-cost.yml` in this folder names one. Set `command`, `url` or `from`, \
                        as in `--command \"node dist/index.js\"`, or run this at the top of the repository.",
                    ),
                });
            }
        };
        let baseline = match (
            &settings.baseline,
            &settings.baseline_command[..],
            &settings.against,
        ) {
            (None, [], None) => None,
            (None, [], Some(reference)) => Some(BaselineSource::Ref(reference.clone())),
            (Some(path), [], None) => Some(BaselineSource::List(
                Source::Saved(path.into()),
                path.to_owned(),
            )),
            (None, words, None) => {
                let mut target = target(&settings, words, None, &secrets)?;
                target.options.probes.clear();
                Some(BaselineSource::List(
                    Source::Live(Box::new(target)),
                    shown_baseline_command,
                ))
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
        Ok(Self {
            settings,
            source,
            baseline,
            secrets,
            shown_command,
        })
    }

    pub fn is_remote(&self) -> bool {
        self.settings.url.is_some()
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
        let (launch, url) = match &target.connection {
            Connection::Stdio(launch) => (Some(launch), None),
            Connection::Http { url, launch } => (launch.as_ref(), Some(url)),
        };
        provenance.launch_command = if launch.is_some() {
            Some(self.shown_command.clone())
        } else {
            url.map(harmless::url)
        };
        provenance.env_names = names(&self.settings.env);
        provenance.header_names = names(&self.settings.headers);
        provenance.docker_image = launch
            .and_then(|launch| launch.container.as_ref())
            .map(|container| container.image.clone());
        provenance.timeout_ms = target.options.timeout.as_millis() as u64;
        provenance.client = Some(
            serde_json::json!({"name": target.options.client_name, "capabilities": harmless::shape(&target.options.client_capabilities)}),
        );
        provenance
    }
}

fn target(
    settings: &ServerSettings,
    command: &[String],
    url: Option<&str>,
    secrets: &Secrets,
) -> Result<Target, UsageError> {
    let launch = command
        .split_first()
        .map(|(program, arguments)| launch(settings, program, arguments));
    if url.is_some()
        && launch
            .as_ref()
            .is_some_and(|launch| launch.container.is_some())
        && environment::in_container()
    {
        return Err(UsageError::new(
            "`docker` with `url` cannot work in the container action, which cannot reach the ports of the runner. Use the `runner/` action.",
        ));
    }
    let connection = match (url, launch) {
        (Some(url), launch) => Connection::Http {
            url: value::web_url(url)
                .map_err(|problem| UsageError::new(format!("`url` {problem}.")))?,
            launch,
        },
        (None, launch) => Connection::Stdio(launch.ok_or(UsageError::new("`command` is empty."))?),
    };
    let options = Options {
        timeout: settings.timeout,
        protocol: settings.protocol,
        launches: settings.launches,
        settle: settings.settle,
        headers: settings.headers.clone(),
        public_only: false,
        client_name: settings.client_name.clone(),
        client_capabilities: settings.client_capabilities.clone(),
        probes: settings.probes.clone(),
        clients: settings.limits.clients.clone(),
        secrets: secrets.clone(),
        in_container: environment::in_container(),
    };
    Ok(Target {
        connection,
        options,
    })
}

fn launch(settings: &ServerSettings, program: &str, arguments: &[String]) -> Launch {
    let directory = Path::new(&settings.working_directory);
    let mut environment = environment::inherited(directory, &settings.inheritance);
    let mut container = None;
    // A command that is itself `docker run` has its container already.
    if settings.docker && program != "docker" {
        let usual_image = if is_python(program) {
            UV_IMAGE
        } else {
            NODE_IMAGE
        };
        let image = settings
            .docker_image
            .as_deref()
            .unwrap_or(usual_image)
            .to_owned();
        container = Some(Container {
            image,
            environment: settings.env.clone(),
        });
    } else {
        environment.extend(
            settings
                .env
                .iter()
                .map(|(name, value)| (name.into(), value.into())),
        );
    }
    Launch {
        program: program.to_owned(),
        arguments: arguments.to_vec(),
        directory: directory.to_owned(),
        environment,
        container,
    }
}

pub fn is_python(program: &str) -> bool {
    ["uv", "uvx", "python", "python3"].contains(&program)
}
