//! The view in which budgets and changes are counted.

use serde::{Deserialize, Serialize};

use super::{Client, Listing};
use crate::base::json::Json;
use crate::list::count::{Counted, tokens, views};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    #[default]
    Wire,
    Model,
    ClaudeCode,
    Codex,
    GeminiCli,
    Opencode,
}

/// Counts the tools of one server in one view. A client puts the server's name before each tool's.
///
/// In a client's view, the tools are counted as if all of them had arrived, so that losing the
/// server or a page is never a saving.
#[derive(Clone, Copy)]
pub struct Meter<'a> {
    pub basis: Basis,
    server: &'a str,
}

impl Basis {
    pub const OF_CLIENTS: [Self; 4] = [
        Self::ClaudeCode,
        Self::Codex,
        Self::GeminiCli,
        Self::Opencode,
    ];

    pub fn client(self) -> Option<Client> {
        match self {
            Self::Wire | Self::Model => None,
            Self::ClaudeCode => Some(Client::ClaudeCode),
            Self::Codex => Some(Client::Codex),
            Self::GeminiCli => Some(Client::GeminiCli),
            Self::Opencode => Some(Client::Opencode),
        }
    }

    pub fn name(self) -> &'static str {
        match self.client() {
            Some(client) => client.id(),
            None if self == Self::Wire => "wire",
            None => "model",
        }
    }

    pub fn for_server(self, server: &str) -> Meter<'_> {
        Meter {
            basis: self,
            server,
        }
    }
}

impl Meter<'_> {
    /// The tools together, without the instructions.
    pub fn total(self, list: &Counted) -> i64 {
        let Some(client) = self.basis.client() else {
            return if self.basis == Basis::Wire {
                list.wire
            } else {
                list.model()
            };
        };
        let listing = Listing::of_tools(self.server, list.capture.tools());
        let mut view = client.view(&listing);
        view.problems.clear();
        client.figures(&listing, &view).unwrap_or_default().loaded
    }

    /// Each tool, in the list's order.
    pub fn each_tool(self, list: &Counted) -> Vec<i64> {
        if self.basis == Basis::Wire {
            return list.tools.iter().map(|tool| tool.wire).collect();
        }
        self.sizes(list.capture.tools())
    }

    /// One tool, as if it were the only one.
    pub fn tool(self, tool: &Json) -> i64 {
        self.sizes(std::slice::from_ref(tool))[0]
    }

    /// A tool that is not sent counts as nothing.
    pub fn sizes(self, tools: &[Json]) -> Vec<i64> {
        let size = |value: &Json| tokens(&value.canonical());
        let Some(client) = self.basis.client() else {
            let in_model_view = |tool| views::model_tool(tool).as_ref().map_or(0, size);
            return if self.basis == Basis::Wire {
                tools.iter().map(size).collect()
            } else {
                tools.iter().map(in_model_view).collect()
            };
        };
        let listing = Listing::of_tools(self.server, tools);
        let mut sizes = vec![0; tools.len()];
        for tool in &client.view(&listing).tools {
            sizes[tool.listed.index] =
                client.definition(tool).as_ref().map_or(0, size) + tool.placeholder_correction;
        }
        sizes
    }
}
