//! Everything that can decide which tools a server lists.
//!
//! Whoever needs to know whether two launches are alike asks here. Each answer starts from the whole
//! struct, so a new field counts until someone decides that it does not.

use std::path::{Path, PathBuf};
use std::time::Duration;

use mcp_cost_core::tokens::hashes;
use mcp_cost_io::mcp::{Protocol, USUAL_SETTLE};
use mcp_cost_io::programs;

use super::Settings;
use super::environment::{Inheritance, inherited};
use super::relocation::Move;

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    /// Empty if there is none.
    pub command: Vec<String>,
    pub url: Option<String>,
    pub from: Option<String>,
    pub env: Vec<(String, String)>,
    pub headers: Vec<(String, String)>,
    pub working_directory: String,
    pub install: Option<String>,
    pub build: Option<String>,
    /// No setting gives this. It depends on why the server is started.
    pub inheritance: Inheritance,
    pub docker: bool,
    pub docker_image: Option<String>,
    pub timeout: Duration,
    pub protocol: Protocol,
    pub launches: i64,
    pub settle: Option<Duration>,
    pub client_name: String,
    pub client_capabilities: serde_json::Value,
}

impl From<&Settings> for Launch {
    fn from(given: &Settings) -> Self {
        let docker_image = given.docker_image.text();
        let capabilities = given.client_capabilities.text_or("{}");
        Self {
            command: given.command.or_default().0,
            url: given.url.text(),
            from: given.from.text(),
            env: given.env.or_default().0,
            headers: given.headers.or_default().0,
            working_directory: given.working_directory.text_or("."),
            install: given.install.text(),
            build: given.build.text(),
            inheritance: Inheritance::Whole,
            docker: given.docker.unwrap_or(docker_image.is_some()),
            docker_image,
            timeout: given.timeout.map_or(Duration::from_secs(60), |time| time.0),
            protocol: given.protocol.or_default(),
            launches: given.launches.map_or(2, |count| count.0),
            settle: given.settle.map(|time| time.0),
            client_name: given.client_name.text_or("mcp-cost"),
            client_capabilities: serde_json::from_str(&capabilities).unwrap_or_default(),
        }
    }
}

impl Launch {
    pub fn folder(&self) -> &Path {
        Path::new(&self.working_directory)
    }

    /// Whether it has a command, an address or a saved list.
    pub fn names_a_server(&self) -> bool {
        !self.command.is_empty() || self.url.is_some() || self.from.is_some()
    }

    /// The program's file, and then each file that an argument names.
    pub fn files_named(&self) -> Vec<PathBuf> {
        let Some((program, arguments)) = self.command.split_first() else {
            return Vec::new();
        };
        let folders = std::env::join_paths(search_path("PATH", self)).ok();
        let program = programs::find(program, self.folder(), folders.as_deref());
        let arguments = arguments.iter().map(|word| self.folder().join(word));
        program
            .into_iter()
            .chain(arguments.filter(|file| file.is_file()))
            .collect()
    }

    /// A name for a stored result of this launch. It is a hash, since `env` may hold secrets.
    pub fn fingerprint(&self) -> String {
        hashes::sha256(&format!("{} {self:?}", env!("CARGO_PKG_VERSION")))
    }

    /// Whether both are one configuration of one server, however it is built and waited for.
    pub fn is_the_same_server_as(&self, other: &Self) -> bool {
        self.configuration() == other.configuration()
    }

    pub(super) fn longest_settle(&self) -> Duration {
        self.settle.unwrap_or(USUAL_SETTLE)
    }

    pub(super) fn configuration(&self) -> Self {
        let folder = Path::new(".").join(self.folder());
        let folder: PathBuf = folder.components().collect();
        let mut configuration = Self {
            working_directory: folder.display().to_string(),
            install: None,
            build: None,
            timeout: Duration::ZERO,
            launches: 0,
            settle: None,
            ..self.clone()
        };
        configuration.env.sort();
        configuration.headers.sort();
        configuration
    }

    /// Whether the two could get in each other's way, if they ran at the same time.
    pub fn may_disturb(&self, other: &Self) -> bool {
        let listens = self.url.is_some() && !self.command.is_empty();
        listens || (self.folder() == other.folder() && self.command == other.command)
    }

    /// The same launch in another checkout. `prefix` is the current folder, from the top.
    pub fn moved(&self, moved: &Move, prefix: &str) -> Self {
        let path = |path: &String| moved.path_in_the_checkout(path, prefix);
        let text = |text: &String| moved.applied_to(text);
        let variable = |(name, value): &(String, String)| (name.clone(), text(value));
        Self {
            command: self.command.iter().map(text).collect(),
            from: self.from.as_ref().map(path),
            working_directory: path(&self.working_directory),
            install: self
                .install
                .as_deref()
                .map(|script| moved.applied_to_script(script)),
            build: self
                .build
                .as_deref()
                .map(|script| moved.applied_to_script(script)),
            env: self.env.iter().map(variable).collect(),
            inheritance: Inheritance::Moved(moved.clone()),
            ..self.clone()
        }
    }
}

/// The folders of a variable such as `PATH`, as this launch is given it.
pub fn search_path(name: &str, launch: &Launch) -> Vec<PathBuf> {
    let mut variables = inherited(launch.folder(), &launch.inheritance);
    variables.extend(
        launch
            .env
            .iter()
            .map(|(name, value)| (name.into(), value.into())),
    );
    let value = variables.iter().rfind(|(other, _)| other == name);
    value
        .map(|(_, value)| std::env::split_paths(value).collect())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::config;

    fn launch(settings: &str) -> Launch {
        Launch::from(
            &config::read(&format!("command: node .\n{settings}"))
                .unwrap()
                .top,
        )
    }

    #[test]
    fn a_server_is_the_same_however_it_is_built_or_spelt() {
        let server = launch("working-directory: api\nenv: {A: 1, B: 2}");
        let again =
            launch("working-directory: ./api/\nenv: {B: 2, A: 1}\nbuild: make\ntimeout: 5m");
        assert!(server.is_the_same_server_as(&again));
        assert_ne!(server.fingerprint(), again.fingerprint());
    }

    #[test]
    fn whatever_can_change_the_list_makes_another_server() {
        let server = launch("env: {MODE: full}");
        for other in [
            "env: {MODE: lite}",
            "env: {TOOLSET: full}",
            "env: {MODE: full}\nheaders: {X-Toolset: all}",
            "env: {MODE: full}\nclient-name: cursor",
            "env: {MODE: full}\nworking-directory: api",
        ] {
            assert!(!server.is_the_same_server_as(&launch(other)), "{other}");
        }
    }
}
