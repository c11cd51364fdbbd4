//! How much of a server a request carries, for each client and each way of loading.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::clients::{Assessment, Client, Counter, Figures, Listing};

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

/// What each counted client sends for one server, or for several together.
#[derive(Clone, Debug, Default)]
pub struct Load {
    /// Claude's count is there for the clients by which a Claude model is priced.
    pub figures: BTreeMap<(Client, Counter), Figures>,
    pub tools: i64,
}

fn priced_counts() -> impl Iterator<Item = (Client, Counter)> {
    let in_claude = [Client::ClaudeCode, Client::Codex].map(|client| (client, Counter::Claude));
    Client::counted()
        .map(|client| (client, Counter::O200k))
        .chain(in_claude)
}

impl Load {
    /// `known` spares counting again for the clients that were assessed already.
    pub fn measure(listing: &Listing, known: &[&Assessment]) -> Self {
        let count = |(client, counter): (Client, Counter)| {
            let assessed = known.iter().find(|assessment| assessment.client == client);
            let known = assessed.and_then(|assessment| match counter {
                Counter::O200k => assessment.figures,
                Counter::Claude => assessment.claude_figures,
            });
            let counted = || client.figures(&[(listing, &client.view(listing))], counter);
            Some(((client, counter), known.or_else(counted)?))
        };
        Self {
            figures: priced_counts().filter_map(count).collect(),
            tools: listing.tools().count() as i64,
        }
    }

    /// For servers that one client has at once. `each` is what they cost alone.
    pub fn together(listings: &[Listing], each: &[Self]) -> Self {
        let count = |(client, counter): (Client, Counter)| {
            let figures = if client.has_a_limit_for_all_servers() {
                let views: Vec<_> = listings
                    .iter()
                    .map(|listing| client.view(listing))
                    .collect();
                client.figures(&Vec::from_iter(listings.iter().zip(&views)), counter)?
            } else {
                each.iter()
                    .map(|load| load.figures[&(client, counter)])
                    .sum()
            };
            Some(((client, counter), figures))
        };
        Self {
            figures: priced_counts().filter_map(count).collect(),
            tools: each.iter().map(|load| load.tools).sum(),
        }
    }
}

/// The fewest and the most tokens once a search has loaded a few of a server's tools.
pub fn after_a_search(Figures { up_front, loaded }: Figures, tools: i64) -> [i64; 2] {
    if up_front == loaded {
        return [loaded; 2];
    }
    SEARCH_LOADS.map(|found| up_front + found.min(tools) * (loaded / tools.max(1)))
}
