//! How much of a server a request carries, for each client and each way of loading.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::clients::{Assessment, Client, Figures, Listing};

pub const DEFAULT_CONTEXT: i64 = 200_000;
/// How many of a server's tools a search is taken to load, at least and at most.
pub const SEARCH_LOADS: [i64; 2] = [3, 5];

/// How much of a server a request carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::EnumIter)]
#[serde(rename_all = "camelCase")]
pub enum Loading {
    /// What a client sends with its default settings, before the model asks for anything.
    UpFront,
    FullLoad,
    /// Claude Code, once the model has searched for a few tools.
    ToolSearch,
    /// Codex, once a script has looked up a few tools.
    CodeMode,
}

impl Loading {
    /// The client whose request is counted, for a model whose own client is `usual`.
    pub fn client(self, usual: Client) -> Client {
        match self {
            Self::UpFront | Self::FullLoad => usual,
            Self::ToolSearch => Client::ClaudeCode,
            Self::CodeMode => Client::Codex,
        }
    }
}

/// What each counted client sends for one server.
#[derive(Clone, Debug, Default)]
pub struct Load {
    pub figures: BTreeMap<Client, Figures>,
    pub tools: i64,
}

impl Load {
    /// `known` spares counting again for the clients that were assessed already.
    pub fn measure(listing: &Listing, tools: usize, known: &[&Assessment]) -> Self {
        let figures = |client: Client| {
            let assessed = known.iter().find(|assessment| assessment.client == client);
            assessed.map_or_else(
                || client.assess(listing).figures,
                |assessment| assessment.figures,
            )
        };
        let counted = Client::counted().filter_map(|client| Some((client, figures(client)?)));
        Self {
            figures: counted.collect(),
            tools: tools as i64,
        }
    }

    pub fn mean_tool(&self, client: Client) -> i64 {
        self.figures[&client].loaded / self.tools.max(1)
    }

    /// The fewest and the most tokens, which differ where a search decides what is loaded.
    pub fn tokens(&self, loading: Loading, usual: Client) -> [i64; 2] {
        let client = loading.client(usual);
        let Figures { up_front, loaded } = self.figures[&client];
        match loading {
            Loading::UpFront => [up_front; 2],
            Loading::FullLoad => [loaded; 2],
            Loading::ToolSearch | Loading::CodeMode => self.after_a_search(client),
        }
    }

    /// The fewest and the most tokens once a search has loaded a few tools.
    pub fn after_a_search(&self, client: Client) -> [i64; 2] {
        let Figures { up_front, loaded } = self.figures[&client];
        if up_front == loaded {
            return [loaded; 2];
        }
        SEARCH_LOADS.map(|found| up_front + found.min(self.tools) * self.mean_tool(client))
    }
}
