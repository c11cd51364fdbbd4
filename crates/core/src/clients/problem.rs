//! What can go wrong between a server's list and a client's request.

use serde::{Deserialize, Serialize};

use super::{Client, ClientRule};

/// From the gravest to the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Effect {
    RequestFails,
    ServerLost,
    CallsFail,
    ToolDropped,
    TextLost,
    Renamed,
}

impl Effect {
    /// Whether `fail-on-client` fails on it.
    pub fn is_grave(self) -> bool {
        self <= Self::ToolDropped
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub rule: ClientRule,
    pub effect: Effect,
    /// `None` for a problem of the whole server.
    pub tool: Option<String>,
    pub(super) tool_index: Option<usize>,
    /// A JSON pointer that starts at the server's answer, such as `/tools/0/name`.
    pub path: String,
    pub message: String,
    /// How much is lost, for a problem that a change can make worse. Its unit depends on the rule.
    pub extent: usize,
    /// The provider that refuses it, where that is not the client's own doing.
    pub(super) provider: Option<Client>,
}

impl Problem {
    pub(super) fn new(
        rule: ClientRule,
        effect: Effect,
        path: &str,
        message: impl Into<String>,
    ) -> Self {
        Self {
            rule,
            effect,
            tool: None,
            tool_index: None,
            path: path.to_owned(),
            message: message.into(),
            extent: 0,
            provider: None,
        }
    }

    pub(super) fn with_extent(self, extent: usize) -> Self {
        Self { extent, ..self }
    }

    /// Whose evidence and version hold for this problem of `client`.
    pub fn known_from(&self, client: Client) -> Client {
        self.provider.unwrap_or(client)
    }
}

/// Marks the problems as refusals of the provider.
pub(super) fn refused_by(provider: Client, mut problems: Vec<Problem>) -> Vec<Problem> {
    for problem in &mut problems {
        problem.provider = Some(provider);
    }
    problems
}
