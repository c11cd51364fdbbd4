//! A server that was tried and works, as it goes into the config and the workflow.

use std::time::Duration;

use indexmap::IndexMap;
use mcp_cost_core::list::observation::Observation;

use super::project::Project;
use super::scripts::{PackageScript, without_credentials};
use super::yaml_text::scalar;
use crate::settings::{Launch, Settings};

pub struct Setup {
    pub name: String,
    pub found: FoundServer,
    /// The settings that the user gave, and the variables among them.
    pub given: Launch,
    pub variables: Vec<ServerVariable>,
    /// The programs that its command needs. The last one serves.
    pub programs: Vec<String>,
}

impl Setup {
    /// The user's own `install` and `build`, as they may be committed.
    pub fn given_scripts(&self) -> IndexMap<&'static str, PackageScript> {
        let given = [
            ("install", &self.given.install),
            ("build", &self.given.build),
        ];
        given
            .into_iter()
            .filter_map(|(setting, script)| {
                Some((setting, without_credentials(setting, script.as_ref()?)))
            })
            .collect()
    }
}

/// A server that has listed its tools.
pub struct FoundServer {
    /// What goes into the config, but for the variables.
    pub settings: Settings,
    /// As it was measured.
    pub launch: Launch,
    pub dummies: Vec<(String, String)>,
    pub observation: Observation,
    pub took: Duration,
    pub project: Option<Project>,
    pub notes: Vec<String>,
}

pub struct ServerVariable {
    /// `env` or `headers`.
    pub setting: &'static str,
    pub name: String,
    /// The variable, and the repository secret, that it is taken from.
    pub source: String,
    pub kept_value: Option<String>,
    /// Its value where `source` is not set.
    pub stand_in: String,
    /// The server needs its real value. Otherwise a pull request's code is not handed a secret.
    pub is_needed: bool,
}

impl ServerVariable {
    pub fn written(&self) -> String {
        self.kept_value.as_deref().map_or_else(
            || format!("${{{}:-{}}}", self.source, self.stand_in),
            scalar,
        )
    }
}
