//! What several clients make of one list.

use std::collections::BTreeSet;

use strum::IntoEnumIterator;

use super::{Client, Effect, Figures, Listing, Problem};
use crate::base::words::{quoted, series};

/// The clients that a user cares about. By default, that is all of them.
#[derive(Clone, Debug, serde::Serialize)]
pub struct ClientSet {
    pub shown: BTreeSet<Client>,
    /// Those that can fail a run. A client that was added after the first release is among them
    /// only if the user has named it, so that an upgrade turns no workflow red.
    pub gating: BTreeSet<Client>,
}

impl Default for ClientSet {
    fn default() -> Self {
        Self {
            shown: Client::iter().collect(),
            gating: Client::iter()
                .filter(|client| client.description().gates_unnamed)
                .collect(),
        }
    }
}

impl FromIterator<Client> for ClientSet {
    fn from_iter<T: IntoIterator<Item = Client>>(named: T) -> Self {
        let gating = BTreeSet::from_iter(named);
        Self {
            shown: gating.clone(),
            gating,
        }
    }
}

/// As a limit, a set is its gating clients. Nothing else of it is stored.
impl PartialEq for ClientSet {
    fn eq(&self, other: &Self) -> bool {
        self.gating == other.gating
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
        let clients = self.shown.iter().copied();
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
        self.shown
            .iter()
            .map(|client| client.assess(listing))
            .collect()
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
