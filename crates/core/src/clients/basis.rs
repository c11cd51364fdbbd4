//! The view in which budgets and changes are counted.

use serde::{Deserialize, Serialize};

use super::{Client, Listing};
use crate::json::Json;
use crate::secrets::Verbatim;
use crate::tokens::{Counted, count_tokens, views};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Verbatim", into = "Verbatim")]
pub enum Basis {
    /// A stored file that names no basis has this one. The setting's default is `Model`.
    #[default]
    Wire,
    Model,
    /// One whose requests we can count.
    Client(Client),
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
    pub fn all() -> impl Iterator<Item = Self> {
        let of_clients = Client::counted().map(Self::Client);
        [Self::Wire, Self::Model].into_iter().chain(of_clients)
    }

    pub fn client(self) -> Option<Client> {
        match self {
            Self::Wire | Self::Model => None,
            Self::Client(client) => Some(client),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Wire => "wire",
            Self::Model => "model",
            Self::Client(client) => client.id(),
        }
    }

    pub fn for_server(self, server: &str) -> Meter<'_> {
        Meter {
            basis: self,
            server,
        }
    }
}

impl From<Basis> for Verbatim {
    fn from(basis: Basis) -> Self {
        basis.name().into()
    }
}

#[derive(Debug, thiserror::Error)]
#[error("this release has no basis named `{0}`")]
pub struct UnknownBasis(String);

impl TryFrom<Verbatim> for Basis {
    type Error = UnknownBasis;

    fn try_from(name: Verbatim) -> Result<Self, UnknownBasis> {
        let known = Self::all().find(|basis| basis.name() == &*name);
        known.ok_or_else(|| UnknownBasis(name.to_string()))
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
        let listing = Listing::from_tools(self.server, list.capture.tools());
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
        let size = |value: &Json| count_tokens(&value.canonical());
        let Some(client) = self.basis.client() else {
            let in_model_view = |tool| views::model_tool(tool).as_ref().map_or(0, size);
            return if self.basis == Basis::Wire {
                tools.iter().map(size).collect()
            } else {
                tools.iter().map(in_model_view).collect()
            };
        };
        let listing = Listing::from_tools(self.server, tools);
        let mut sizes = vec![0; tools.len()];
        for tool in &client.view(&listing).tools {
            sizes[tool.listed.index] = client
                .definition(tool)
                .map_or(0, |sent| count_tokens(&sent.as_written()))
                + tool.placeholder_correction;
        }
        sizes
    }
}
