//! Whether a search finds each tool by its own words: loadline's method 0.3, with BM25.

use indexmap::{IndexMap, IndexSet};

use crate::json::Json;
use crate::list::capture::description;
use crate::rules::descriptor;
use crate::text::phrases::round;
use crate::text::similarity::{content_words, terms};

const K1: f64 = 1.2;
const B: f64 = 0.75;
/// Where thousands of tools share a few words, each query meets most tools, and the work is quadratic.
const MOST_STEPS: usize = 100_000_000;
/// Scoring a tool for one word takes about as long as this many steps through a word's list.
const STEPS_TO_SCORE: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct Retrievability {
    pub top3_fraction: f64,
    pub mrr: f64,
}

/// Term numbers, in the order of the words.
type Query = Vec<usize>;

/// `None` for a list with no tools, or one whose search would take more than `MOST_STEPS`.
pub fn score_inlined(tools: &[Json]) -> Option<Retrievability> {
    tools.first()?;
    // The method breaks ties by name. The tools are sorted by name, so their positions can be
    // compared instead.
    let mut tools: Vec<_> = tools.iter().collect();
    tools.sort_by_key(|tool| tool.text("name"));
    let index = Index::new(&tools);
    // Tools that are written alike ask the same queries, and each is run once.
    let mut askers: IndexMap<Query, Vec<usize>> = IndexMap::new();
    for (position, tool) in tools.iter().enumerate() {
        for query in index.queries(tool) {
            askers.entry(query).or_default().push(position);
        }
    }
    let mut in_top_three = vec![false; tools.len()];
    let mut reciprocal_ranks = 0.0;
    let mut asked = 0.0;
    let mut scores = vec![0.0; tools.len()];
    let mut steps = 0;
    for (query, askers) in &askers {
        if steps > MOST_STEPS {
            return None;
        }
        let ranks = index.ranks(query, askers, &mut scores, &mut steps);
        for (tool, rank) in askers.iter().zip(ranks) {
            in_top_three[*tool] |= rank <= 3;
            reciprocal_ranks += 1.0 / rank as f64;
            asked += 1.0;
        }
    }
    let found = in_top_three.iter().filter(|found| **found).count();
    Some(Retrievability {
        top3_fraction: round(found as f64 / tools.len() as f64, 4),
        mrr: round(reciprocal_ranks / f64::max(asked, 1.0), 4),
    })
}

struct Index {
    terms: IndexMap<String, Term>,
}

#[derive(Default)]
struct Term {
    idf: f64,
    /// The tools that have it, in order, and what it adds to the score of each.
    weights: Vec<(usize, f64)>,
    heaviest: f64,
}

impl Term {
    fn weight(&self, tool: usize) -> f64 {
        self.weights
            .binary_search_by_key(&tool, |(holder, _)| *holder)
            .map_or(0.0, |index| self.weights[index].1)
    }
}

impl Index {
    fn new(tools: &[&Json]) -> Self {
        let mut index: IndexMap<String, Term> = IndexMap::new();
        let mut lengths = Vec::new();
        for (position, tool) in tools.iter().enumerate() {
            let words = terms(&descriptor(tool));
            lengths.push(words.len() as f64);
            for word in words {
                let frequencies = &mut index.entry(word).or_default().weights;
                match frequencies.last_mut() {
                    Some((holder, frequency)) if *holder == position => *frequency += 1.0,
                    _ => frequencies.push((position, 1.0)),
                }
            }
        }
        let count = tools.len() as f64;
        let mean_length = lengths.iter().sum::<f64>() / count;
        for term in index.values_mut() {
            let holders = term.weights.len() as f64;
            term.idf = (1.0 + (count - holders + 0.5) / (holders + 0.5)).ln();
            for (tool, weight) in &mut term.weights {
                *weight = term.idf * *weight * (K1 + 1.0)
                    / (*weight + K1 * (1.0 - B + B * lengths[*tool] / mean_length));
                term.heaviest = term.heaviest.max(*weight);
            }
        }
        Self { terms: index }
    }

    /// The first three words, the most telling adjacent pair, and the first twelve distinct words.
    fn queries(&self, tool: &Json) -> IndexSet<Query> {
        let text = if description(tool).trim().is_empty() {
            tool.text("title").unwrap_or_default()
        } else {
            description(tool)
        };
        let name = terms(tool.text("name").unwrap_or_default());
        let words: Query = content_words(text)
            .iter()
            .filter(|word| !name.contains(word))
            .filter_map(|word| self.terms.get_index_of(word))
            .collect();
        let idf = |pair: &[usize]| self.terms[pair[0]].idf + self.terms[pair[1]].idf;
        let pair = words
            .windows(2)
            .reduce(|best, pair| if idf(pair) > idf(best) { pair } else { best })
            .unwrap_or_default();
        let distinct: IndexSet<_> = words.iter().copied().collect();
        let queries = [
            words.iter().copied().take(3).collect(),
            pair.to_vec(),
            distinct.into_iter().take(12).collect(),
        ];
        queries
            .into_iter()
            .filter(|query: &Query| !query.is_empty())
            .collect()
    }

    fn score(&self, query: &Query, tool: usize) -> f64 {
        query
            .iter()
            .map(|term| self.terms[*term].weight(tool))
            .sum()
    }

    /// The rank of each tool in `askers`. The query is made of their words, so each has a score.
    /// `partial` is a scratch buffer, all zeros before and after the call.
    fn ranks(
        &self,
        query: &Query,
        askers: &[usize],
        partial: &mut [f64],
        steps: &mut usize,
    ) -> Vec<usize> {
        const SLACK: f64 = 1e-9;
        let scores: Vec<_> = askers.iter().map(|tool| self.score(query, *tool)).collect();
        let to_beat = scores.iter().copied().fold(f64::INFINITY, f64::min) - SLACK;
        // A tool that has only the commonest words cannot reach that score, so the long lists of
        // those words are skipped.
        let mut by_weight: Vec<_> = query.iter().map(|term| &self.terms[*term]).collect();
        by_weight.sort_by(|a, b| a.heaviest.total_cmp(&b.heaviest));
        let mut unwalked = 0.0;
        let mut rivals = Vec::new();
        for term in by_weight {
            if unwalked + term.heaviest < to_beat {
                unwalked += term.heaviest;
                continue;
            }
            *steps += term.weights.len();
            for (tool, weight) in &term.weights {
                if partial[*tool] == 0.0 {
                    rivals.push(*tool);
                }
                partial[*tool] += weight;
            }
        }
        let mut within_reach = Vec::new();
        for tool in rivals {
            if partial[tool] + unwalked >= to_beat {
                within_reach.push(tool);
            }
            partial[tool] = 0.0;
        }
        *steps += within_reach.len() * query.len() * STEPS_TO_SCORE;
        let order = |a: &(f64, usize), b: &(f64, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        let mut ranking: Vec<_> = within_reach
            .into_iter()
            .map(|tool| (self.score(query, tool), tool))
            .filter(|(score, _)| *score >= to_beat)
            .collect();
        ranking.sort_unstable_by(order);
        askers
            .iter()
            .zip(scores)
            .map(|(tool, score)| {
                1 + ranking.partition_point(|rival| order(rival, &(score, *tool)).is_lt())
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn pruning_gives_the_ranks_of_scoring_every_tool(tools in crate::testing::tool_list()) {
            let tools: Vec<_> = tools.iter().collect();
            let index = Index::new(&tools);
            for (position, tool) in tools.iter().enumerate() {
                for query in index.queries(tool) {
                    let own = index.score(&query, position);
                    let ahead = (0..tools.len()).filter(|other| (index.score(&query, *other), position) > (own, *other)).count();
                    prop_assert_eq!(index.ranks(&query, &[position], &mut vec![0.0; tools.len()], &mut 0), [ahead + 1]);
                }
            }
        }
    }
}
