//! What several clients make of one list.

use std::collections::BTreeSet;

use strum::IntoEnumIterator;

use super::{Client, Effect, Figures, Listing, Problem};
use crate::base::words::{quoted, series};

/// The clients that a user cares about. By default, that is all of them.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct ClientSet(pub BTreeSet<Client>);

impl Default for ClientSet {
    fn default() -> Self {
        Self(Client::iter().collect())
    }
}

#[derive(Clone)]
pub struct Assessment {
    pub client: Client,
    /// `None` for a client that is not counted.
    pub figures: Option<Figures>,
    /// The gravest first.
    pub problems: Vec<Problem>,
}

impl ClientSet {
    /// Those that have a ranked search.
    pub fn searching(&self) -> impl Iterator<Item = Client> {
        let clients = self.0.iter().copied();
        clients.filter(|client| client.search_rules().is_some())
    }

    /// Their ids, for a message.
    pub fn searching_ids(&self) -> String {
        series(
            self.searching().map(|client| quoted(client.id())),
            usize::MAX,
        )
    }

    pub fn assess(&self, listing: &Listing) -> Vec<Assessment> {
        self.0.iter().map(|client| client.assess(listing)).collect()
    }
}

impl Client {
    pub fn assess(self, listing: &Listing) -> Assessment {
        let view = self.view(listing);
        let figures = self.figures(listing, &view);
        let is_lost = view.is_lost();
        let mut problems = view.problems;
        // What would become of the tools means nothing while the client has none of them.
        if is_lost {
            problems.retain(|problem| problem.effect == Effect::ServerLost);
        }
        problems.sort_by_key(|problem| problem.effect);
        Assessment {
            client: self,
            figures,
            problems,
        }
    }
}
