//! What several clients make of one list.

use std::collections::BTreeSet;

use strum::IntoEnumIterator;

use super::{Client, ClientRule, Counter, Effect, Figures, Listing, Problem, View, claude_code};
use crate::text::phrases::{quoted, series};

/// The clients that a user cares about. By default, that is all of them.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct ClientSet {
    pub members: BTreeSet<Client>,
    names_claude_desktop: bool,
}

impl Default for ClientSet {
    fn default() -> Self {
        Self::from_iter([]).with_all_others()
    }
}

impl FromIterator<Client> for ClientSet {
    fn from_iter<T: IntoIterator<Item = Client>>(named: T) -> Self {
        let members = BTreeSet::from_iter(named);
        Self {
            names_claude_desktop: members.contains(&Client::ClaudeDesktop),
            members,
        }
    }
}

#[derive(Clone)]
pub struct Assessment {
    pub client: Client,
    /// `None` for a client that is not counted.
    pub figures: Option<Figures>,
    /// The same as Claude counts them. Only for Claude Code, which has no other models.
    pub claude_figures: Option<Figures>,
    /// The gravest first.
    pub problems: Vec<Problem>,
}

impl ClientSet {
    pub fn with_all_others(self) -> Self {
        Self {
            members: Client::iter().collect(),
            ..self
        }
    }

    /// `output-dialect` can fail only if `clients` names Claude Desktop. Users last reported it in
    /// September 2026, and the TypeScript SDK writes that dialect for every server.
    pub fn can_fail_on(&self, problem: &Problem) -> bool {
        problem.effect.is_grave()
            && (problem.rule != ClientRule::OutputDialect || self.names_claude_desktop)
    }

    /// Those that have a ranked search.
    pub fn searching(&self) -> impl Iterator<Item = Client> {
        let clients = self.members.iter().copied();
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
        self.members
            .iter()
            .map(|client| client.assess(listing))
            .collect()
    }

    /// Every client's problems, and the one figure that a first screen shows: what Claude Code sends up front.
    pub fn assess_briefly(&self, listing: &Listing) -> (Vec<Assessment>, Option<i64>) {
        let (mut assessments, mut up_front) = (Vec::new(), None);
        for client in &self.members {
            let view = client.view(listing);
            if *client == Client::ClaudeCode {
                let count = || claude_code::up_front_tokens(listing, &view, Counter::O200k);
                up_front = Some(if view.is_lost() { 0 } else { count() });
            }
            assessments.push(client.assess_without_figures(listing, view));
        }
        (assessments, up_front)
    }
}

impl Client {
    pub fn assess(self, listing: &Listing) -> Assessment {
        let view = self.view(listing);
        let count = |counter| self.figures(&[(listing, &view)], counter);
        Assessment {
            figures: count(Counter::O200k),
            claude_figures: (self == Self::ClaudeCode)
                .then(|| count(Counter::Claude))
                .flatten(),
            ..self.assess_without_figures(listing, view)
        }
    }

    fn assess_without_figures(self, listing: &Listing, view: View) -> Assessment {
        let is_lost = view.is_lost();
        let mut problems = view.problems;
        // What would become of the tools means nothing while the client has none of them.
        if is_lost {
            problems.retain(|problem| problem.effect == Effect::ServerLost);
        }
        problems.retain(|problem| {
            let tool = problem.tool.as_deref().unwrap_or_default();
            problem.rule != ClientRule::NameCollision || !listing.has_variants_of(tool)
        });
        problems.sort_by_key(|problem| problem.effect);
        Assessment {
            client: self,
            figures: None,
            claude_figures: None,
            problems,
        }
    }
}
