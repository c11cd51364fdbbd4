//! One server of a client's config.

use mcp_cost_core::error::UsageError;
use mcp_cost_core::list::installation::Installation;
use serde_json::Value as Json;

use super::document::texts;
use super::tool_filter::ToolFilter;
use super::variables::{Expansion, VariableSyntax};
use super::written_launch::WrittenLaunch;
use crate::settings::Launch;

pub struct ServerEntry {
    pub name: String,
    pub state: State,
    pub tools: ToolFilter,
    pub launch: Result<Launch, UsageError>,
    pub installation: Installation,
    /// A variable in its `env` has no value here.
    pub was_given_a_dummy: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Enabled,
    Disabled,
    /// It comes from the project, and the client would ask the user before starting it.
    Unapproved,
}

impl ServerEntry {
    /// `written` is the entry in the config. The switches that many clients share are read from it.
    pub(super) fn new(
        name: &str,
        written: &Json,
        launch: &WrittenLaunch,
        variables: &VariableSyntax,
    ) -> Self {
        let mut expansion = Expansion::new(variables, &launch.env);
        let mut entry = Self {
            name: name.to_owned(),
            state: State::Enabled,
            tools: ToolFilter::default(),
            launch: launch.expanded(&mut expansion),
            installation: Installation {
                is_always_loaded: written["alwaysLoad"] == true,
                ..Installation::default()
            },
            was_given_a_dummy: expansion.gave_a_dummy,
        };
        entry.disable_if(written["disabled"] == true || written["enabled"] == false);
        entry.tools.deny(texts(&written["disabledTools"]));
        entry
    }

    /// For an entry that has `command` and `args`, or `url`.
    pub(super) fn plain(name: &str, written: &Json, variables: &VariableSyntax) -> Self {
        Self::new(
            name,
            written,
            &WrittenLaunch::from_entry(written),
            variables,
        )
    }

    pub(super) fn disable_if(&mut self, is_off: bool) {
        if is_off {
            self.state = State::Disabled;
        }
    }

    pub(super) fn await_approval(&mut self) {
        if self.state == State::Enabled {
            self.state = State::Unapproved;
        }
    }
}

/// Adds the servers of a project that the user has not approved, so that they are named. None of
/// them takes the place of a server that does start.
pub fn add_unapproved(entries: &mut Vec<ServerEntry>, unapproved: Vec<ServerEntry>) {
    for mut entry in unapproved {
        if entries.iter().all(|known| known.name != entry.name) {
            entry.await_approval();
            entries.push(entry);
        }
    }
}
