//! The ranked searches by which clients load tools. In each, a tool earns points for every word of
//! the query, and the tools with the most points are returned.

use std::rc::Rc;

use itertools::Itertools;

use super::{Listing, View};

pub struct SearchRules {
    /// The client, with the model where only some models search.
    pub title: &'static str,
    /// How many tools it returns.
    pub limit: usize,
    pub has_random_ties: bool,
    /// Where it reads a tool's words. Completes "add them to".
    pub place_for_words: &'static str,
    /// What helps a tool that has every word of the query, and is still behind others.
    pub against_rivals: &'static str,
    /// Whether `issue` finds `create_issue`.
    pub splits_names: bool,
    /// The query that stands in for what a model would make of a user's request.
    pub query_for: fn(&str) -> String,
    pub(super) index: fn(&Listing, &View) -> Box<dyn Index>,
}

/// A tool that a search can return.
pub struct SearchCandidate {
    /// As the server lists it. A client's own tool is `builtin:NAME`.
    pub name: String,
    /// The model has it without a search, so only its full name returns it.
    pub is_always_loaded: bool,
}

impl SearchCandidate {
    pub(super) fn listed(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            is_always_loaded: false,
        }
    }

    pub(super) fn builtin(name: &str) -> Self {
        Self::listed(&format!("builtin:{name}"))
    }
}

/// One word of a query.
pub struct Word {
    pub typed: String,
    /// As it is looked up.
    pub(super) term: String,
    /// A tool that earns nothing for it is not returned.
    pub(super) is_required: bool,
}

/// Each candidate that earns something for a term, by its position and in that order.
pub(super) type Points = Rc<[(usize, f32)]>;

pub(super) trait Index {
    /// In the order in which the client breaks ties.
    fn candidates(&self) -> &[SearchCandidate];
    fn words(&self, query: &str) -> Vec<Word>;
    fn points(&self, term: &str) -> Points;
    /// Why the candidate earns its points for the term.
    fn reason(&self, term: &str, candidate: usize) -> String;
    /// The candidates that the query asks for by name, if it does.
    fn named(&self, _query: &str) -> Option<Vec<usize>> {
        None
    }
}

/// One client's search over one list.
pub struct Search {
    pub rules: &'static SearchRules,
    pub(super) index: Box<dyn Index>,
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub candidate: usize,
    /// `None` if the query named the tool.
    pub score: Option<f32>,
}

impl Search {
    pub fn candidates(&self) -> &[SearchCandidate] {
        self.index.candidates()
    }

    pub fn name(&self, hit: Hit) -> &str {
        &self.candidates()[hit.candidate].name
    }

    /// What the search returns, best first. Where ties fall at random, they fall against the
    /// `wanted` candidates, so that one of those is here only if it is sure to be returned.
    pub fn hits(&self, query: &str, wanted: &[usize]) -> Vec<Hit> {
        if let Some(named) = self.index.named(query) {
            let unscored = |candidate| Hit {
                candidate,
                score: None,
            };
            return named.into_iter().map(unscored).collect();
        }
        let tie_break = |candidate: usize| {
            let is_unlucky = self.rules.has_random_ties && wanted.contains(&candidate);
            (is_unlucky, candidate)
        };
        self.scores(query)
            .into_iter()
            .enumerate()
            .filter(|(_, score)| *score > 0.0)
            .k_smallest_by(self.rules.limit, |one, other| {
                let by_score = other.1.total_cmp(&one.1);
                by_score.then_with(|| tie_break(one.0).cmp(&tie_break(other.0)))
            })
            .map(|(candidate, score)| Hit {
                candidate,
                score: Some(score),
            })
            .collect()
    }

    /// The candidates beyond these hits that may be returned in place of the last ones.
    pub fn tied_with_the_last(&self, query: &str, hits: &[Hit]) -> Vec<&str> {
        let Some(last) = hits.last().filter(|_| self.rules.has_random_ties) else {
            return Vec::new();
        };
        let mut tied = Vec::new();
        for (candidate, score) in self.scores(query).into_iter().enumerate() {
            if candidate > last.candidate && Some(score) == last.score {
                tied.push(self.candidates()[candidate].name.as_str());
            }
        }
        tied
    }

    fn scores(&self, query: &str) -> Vec<f32> {
        let mut scores = vec![0.0; self.candidates().len()];
        let words = self.index.words(query);
        for word in &words {
            for &(candidate, points) in self.index.points(&word.term).iter() {
                scores[candidate] += points;
            }
        }
        for word in words.iter().filter(|word| word.is_required) {
            for (candidate, score) in scores.iter_mut().enumerate() {
                if self.points(word, candidate) == 0.0 {
                    *score = 0.0;
                }
            }
        }
        scores
    }

    /// The words of the query that count, with their repeats.
    pub fn words(&self, query: &str) -> Vec<Word> {
        self.index.words(query)
    }

    pub fn points(&self, word: &Word, candidate: usize) -> f32 {
        let points = self.index.points(&word.term);
        let found = points.binary_search_by_key(&candidate, |(candidate, _)| *candidate);
        found.map_or(0.0, |position| points[position].1)
    }

    pub fn reason(&self, word: &Word, candidate: usize) -> String {
        self.index.reason(&word.term, candidate)
    }
}
