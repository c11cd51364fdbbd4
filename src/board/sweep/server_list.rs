//! The list that `sweep` reads: mcp-context-cost's `servers.yaml`.

use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use itertools::Itertools;
use mcp_cost_core::error::UsageError;
use mcp_cost_core::numbers;
use mcp_cost_core::secrets::STAND_IN;
use mcp_cost_core::text::phrases::{quoted, slug};
use mcp_cost_io::mcp::Connection;
use mcp_cost_io::platform;
use serde::Deserialize;

use crate::settings::environment;
use crate::settings::raw_value::Value;
use crate::settings::server::{NODE_IMAGE_WITH_GIT, UV_IMAGE_WITH_GIT, is_python};
use crate::settings::values::{CommandLine, Time, Variables, WebUrl};
use crate::settings::yaml::YamlError;
use crate::settings::{Server, ServerSettings, Settings, Source, yaml};

#[derive(Deserialize)]
struct Roster {
    servers: Vec<ListedServer>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedServer {
    pub name: String,
    command: Option<String>,
    url: Option<String>,
    /// The folder in which the command starts, from the list's own folder.
    pub cwd: Option<String>,
    /// The command is an address.
    #[serde(default)]
    remote: bool,
    /// Names, each set to `dummy` unless `env_values` has it.
    env: Option<Vec<String>>,
    env_values: Option<IndexMap<String, String>>,
    #[serde(default, deserialize_with = "numbers::read_optional")]
    timeout_seconds: Option<u32>,
    #[serde(default)]
    needs_git: bool,
    docker_image: Option<String>,
    #[serde(flatten)]
    pub metadata: serde_json::Map<String, serde_json::Value>,
}

/// Completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum ServerListError {
    #[error(transparent)]
    Yaml(#[from] YamlError),
    #[error("has two servers that would share the files of {}. Rename one", quoted(.0))]
    SharedName(String),
}

pub fn read(text: &str) -> Result<Vec<ListedServer>, ServerListError> {
    let Roster { servers } = yaml::read(text, std::marker::PhantomData)?;
    let file_name = |server: &&ListedServer| slug(&server.name).to_lowercase();
    if let Some(server) = servers.iter().duplicates_by(file_name).next() {
        return Err(ServerListError::SharedName(server.name.clone()));
    }
    Ok(servers)
}

impl ListedServer {
    /// The list may come from strangers, so the server gets `PATH` and `home` and nothing else of
    /// ours.
    pub fn server(
        &self,
        flags: &Settings,
        home: &Path,
        working_folder: &Path,
        allow_private: bool,
    ) -> Result<Server, UsageError> {
        // A server's entry in the list overrides the flags, which only give defaults.
        let mut settings = ServerSettings::from(&flags.overridden_by(&self.settings(flags)?));
        settings.launch.working_directory = working_folder.display().to_string();
        let mut server = Server::new(settings)?;
        if let Source::Live(target) = &mut server.source {
            target.options.public_only = !allow_private;
            if let Connection::Stdio(invocation) = &mut target.connection
                && invocation.container.is_none()
            {
                invocation
                    .environment
                    .retain(|(name, _)| environment::is_needed_to_start(&name.to_string_lossy()));
                invocation
                    .environment
                    .extend(platform::home_variables(home));
                for (name, value) in &server.settings.launch.env {
                    invocation.environment.push((name.into(), value.into()));
                }
            }
        }
        Ok(server)
    }

    fn settings(&self, flags: &Settings) -> Result<Settings, UsageError> {
        let mut settings = Settings {
            name: self.name.clone().into(),
            ..Settings::default()
        };
        if let Some(seconds @ 1..) = self.timeout_seconds {
            settings.timeout = Time(Duration::from_secs(seconds.into())).into();
        }
        let command_as_url = self.command.as_ref().filter(|_| self.remote);
        if let Some(url) = self.url.as_ref().or(command_as_url) {
            let url = WebUrl::from_text(url.trim())
                .map_err(|problem| problem.into_error_about("Its address"))?;
            settings.url = url.into();
            return Ok(settings);
        }
        let Some(command) = &self.command else {
            return Err(UsageError::new(
                "Its entry has neither `command` nor `url`.",
            ));
        };
        let words = CommandLine::from_text(command)
            .map_err(|problem| problem.into_error_about("Its `command`"))?;
        if *flags.docker == Some(true) && flags.docker_image.text().is_none() {
            settings.docker_image.0 = self.image_for(&words.0[0]);
        }
        let mut variables = IndexMap::new();
        for name in self.env.iter().flatten() {
            variables.insert(name.clone(), STAND_IN.to_owned());
        }
        variables.extend(self.env_values.clone().unwrap_or_default());
        let variables = Variables::checked(variables)
            .map_err(|problem| problem.into_error_about("Its `env`"))?;
        settings.env = variables.into();
        settings.command = words.into();
        Ok(settings)
    }

    /// `None` if the usual image will do.
    fn image_for(&self, program: &str) -> Option<String> {
        match &self.docker_image {
            Some(image) => Some(image.clone()),
            None if !self.needs_git => None,
            None if is_python(program) => Some(UV_IMAGE_WITH_GIT.to_owned()),
            None => Some(NODE_IMAGE_WITH_GIT.to_owned()),
        }
    }
}
