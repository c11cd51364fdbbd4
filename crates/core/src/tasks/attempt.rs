//! One client's search for the tool of one task.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::{Miss, Task};
use crate::clients::{Client, Hit, Listing, Search};
use crate::secrets::Secrets;

/// A search over one list, in which each tool goes by the name that it has today.
pub struct Searcher {
    pub search: Search,
    /// For each candidate.
    names: Vec<String>,
    candidates: HashMap<String, usize>,
    listed: HashSet<String>,
}

pub struct Attempt {
    /// The best of all the task's queries. 0 is a tool that is loaded without a search.
    pub rank: Option<usize>,
    /// The query that gave the rank, or else the first.
    pub query: String,
    pub first_hits: Vec<Hit>,
}

/// The words of a query as they were typed, by whether they earn one tool any points.
pub struct QueryWords {
    pub matching: Vec<String>,
    pub missing: Vec<String>,
}

impl Attempt {
    /// The query with secrets masked. Reports show it word by word, and a secret that was split
    /// into words could no longer be recognized.
    pub fn shown_query(&self, task: &Task, searcher: &Searcher, secrets: &Secrets) -> String {
        if task.searches.is_empty() {
            (searcher.search.rules.query_for)(&secrets.scrub(&task.ask))
        } else {
            secrets.scrub(&self.query)
        }
    }
}

impl Searcher {
    /// `client` must have a search.
    pub fn new(client: Client, listing: &Listing, new_names: &HashMap<&str, &str>) -> Self {
        let todays = |name: &str| new_names.get(name).copied().unwrap_or(name).to_owned();
        let search = client
            .search(listing)
            .expect("only a client that searches is asked");
        let names: Vec<_> = search
            .candidates()
            .iter()
            .map(|tool| todays(&tool.name))
            .collect();
        Self {
            candidates: names.iter().cloned().zip(0..).collect(),
            listed: listing.names().map(todays).collect(),
            names,
            search,
        }
    }

    pub fn name(&self, hit: Hit) -> &str {
        &self.names[hit.candidate]
    }

    /// The candidates that would serve the task.
    fn wanted(&self, task: &Task) -> Vec<usize> {
        task.tools
            .iter()
            .filter_map(|tool| self.candidates.get(tool).copied())
            .collect()
    }

    /// The first of the task's tools that the client has.
    pub fn tool_of(&self, task: &Task) -> Option<&str> {
        Some(&self.names[*self.wanted(task).first()?])
    }

    pub fn hits(&self, task: &Task, query: &str) -> Vec<Hit> {
        self.search.hits(query, &self.wanted(task))
    }

    pub fn attempt(&self, task: &Task) -> Attempt {
        let wanted = self.wanted(task);
        let rank_among = |hits: &[Hit]| {
            Some(
                hits.iter()
                    .position(|hit| wanted.contains(&hit.candidate))?
                    + 1,
            )
        };
        let query = match task.searches.first() {
            Some(query) => query.clone(),
            None => (self.search.rules.query_for)(&task.ask),
        };
        let first_hits = self.search.hits(&query, &wanted);
        let mut best = Attempt {
            rank: rank_among(&first_hits),
            query,
            first_hits,
        };
        for query in task.searches.iter().skip(1) {
            if let Some(rank) = rank_among(&self.search.hits(query, &wanted))
                && best.rank.is_none_or(|best| rank < best)
            {
                best.rank = Some(rank);
                best.query.clone_from(query);
            }
        }
        if wanted
            .iter()
            .any(|tool| self.search.candidates()[*tool].is_always_loaded)
        {
            best.rank = Some(0);
        }
        best
    }

    /// Why the task is not found, if it is not.
    pub fn miss(&self, task: &Task) -> Miss {
        if self.tool_of(task).is_some() {
            Miss::NotReturned
        } else if task.tools.iter().any(|tool| self.listed.contains(tool)) {
            Miss::NotLoaded
        } else {
            Miss::NotListed
        }
    }

    pub fn words_for(&self, tool: &str, query: &str) -> QueryWords {
        let candidate = self.candidates.get(tool);
        let mut words = QueryWords {
            matching: Vec::new(),
            missing: Vec::new(),
        };
        for word in self
            .search
            .words(query)
            .into_iter()
            .unique_by(|word| word.typed.to_lowercase())
        {
            if candidate.is_some_and(|candidate| self.search.points(&word, *candidate) > 0.0) {
                words.matching.push(word.typed);
            } else {
                words.missing.push(word.typed);
            }
        }
        words
    }

    /// The words of the query that earn `rival` more than `tool`, the widest gap first.
    pub fn words_in_favour(&self, rival: Hit, tool: &str, query: &str) -> Vec<String> {
        let mut gaps = Vec::new();
        for word in self.search.words(query) {
            let own = self
                .candidates
                .get(tool)
                .map_or(0.0, |own| self.search.points(&word, *own));
            gaps.push((self.search.points(&word, rival.candidate) - own, word.typed));
        }
        gaps.retain(|(gap, _)| *gap > 0.0);
        gaps.sort_by(|one, other| other.0.total_cmp(&one.0));
        gaps.into_iter().map(|(_, word)| word).unique().collect()
    }
}
