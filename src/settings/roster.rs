//! The list that `sweep` reads: mcp-context-cost's `servers.yaml`.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use serde::Deserialize;

use super::server::{NODE_IMAGE_WITH_GIT, UV_IMAGE_WITH_GIT, is_python};
use super::value::{self, Value, ValueType};
use super::{Key, Layer, Server, ServerSettings, Source};
use crate::base::numbers;
use crate::base::words::{quoted, slug};
use crate::io::mcp::Connection;

#[derive(Deserialize)]
struct Roster {
    servers: Vec<Listed>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listed {
    pub name: String,
    command: Option<String>,
    url: Option<String>,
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

/// An error completes a sentence that starts with the file's name.
pub fn read(text: &str) -> Result<Vec<Listed>, String> {
    let Roster { servers } = super::yaml::read(text, std::marker::PhantomData)?;
    let mut slugs = HashSet::new();
    for server in &servers {
        let is_new = slugs.insert(slug(&server.name).to_lowercase());
        if !is_new {
            return Err(format!(
                "has two servers that would share the files of {}. Rename one",
                quoted(&server.name)
            ));
        }
    }
    Ok(servers)
}

impl Listed {
    /// The list may come from strangers, so the server gets `PATH` and `home` and nothing else of
    /// ours.
    pub fn server(
        &self,
        flags: &Layer,
        home: &Path,
        allow_private: bool,
    ) -> Result<Server, String> {
        let settings = ServerSettings::from(&flags.under(&self.layer(flags)?));
        let mut server = Server::new(settings).map_err(|error| error.to_string())?;
        if let Source::Live(target) = &mut server.source {
            target.options.public_only = !allow_private;
            if let Connection::Stdio(launch) = &mut target.connection
                && launch.container.is_none()
            {
                launch.environment.retain(|(name, _)| name == "PATH");
                launch.environment.push(("HOME".into(), home.into()));
                launch.environment.extend(
                    server
                        .settings
                        .launch
                        .env
                        .iter()
                        .map(|(name, value)| (name.into(), value.into())),
                );
            }
        }
        Ok(server)
    }

    fn layer(&self, flags: &Layer) -> Result<Layer, String> {
        let mut layer = Layer::of(Key::Name, Value::Text(self.name.clone()));
        if let Some(seconds @ 1..) = self.timeout_seconds {
            layer.set(
                Key::Timeout,
                Value::Duration(Duration::from_secs(seconds.into())),
            );
        }
        let command_as_url = if self.remote {
            self.command.as_ref()
        } else {
            None
        };
        if let Some(url) = self.url.as_ref().or(command_as_url) {
            layer.set(
                Key::Url,
                ValueType::Url
                    .parse(url)
                    .map_err(|problem| format!("Its address {problem}."))?,
            );
            return Ok(layer);
        }
        let command = self
            .command
            .as_deref()
            .ok_or("Its entry has neither `command` nor `url`.")?;
        let words =
            value::command(command).map_err(|problem| format!("Its `command` {problem}."))?;
        if flags.switch(Key::Docker) == Some(true) && flags.text(Key::DockerImage).is_none() {
            let with_git = self.needs_git.then(|| {
                if is_python(&words[0]) {
                    UV_IMAGE_WITH_GIT
                } else {
                    NODE_IMAGE_WITH_GIT
                }
                .to_owned()
            });
            if let Some(image) = self.docker_image.clone().or(with_git) {
                layer.set(Key::DockerImage, Value::Text(image));
            }
        }
        let mut variables: IndexMap<_, _> = self
            .env
            .iter()
            .flatten()
            .map(|name| (name.clone(), crate::base::secrets::STAND_IN.to_owned()))
            .collect();
        variables.extend(self.env_values.clone().unwrap_or_default());
        layer.set(
            Key::Env,
            ValueType::Variables
                .parse_pairs(variables.into_iter().collect())
                .map_err(|problem| format!("Its `env` {problem}."))?,
        );
        layer.set(Key::Command, Value::List(words));
        Ok(layer)
    }
}
