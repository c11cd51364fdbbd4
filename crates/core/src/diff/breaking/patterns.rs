//! Finds the shortest string that matches some patterns and fails others.
//!
//! Each pattern becomes an automaton, and a breadth-first search runs all of them at once. So two
//! patterns are compared by what they match, and not by how they are written.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::start;
use regex_automata::{Anchored, MatchKind};

use super::work::Work;

const AUTOMATON_BYTES: usize = 1 << 20;
/// Building this many bytes of an automaton is one step of work.
const BYTES_IN_A_STEP: usize = 4;
const STEPS_TO_COMPILE: usize = 1000;
/// Characters are tried in this order, so that an example is easy to read.
const ALPHABET: &str = "abcdefghijklmnopqrstuvwxyz1234567890ABCDEFGHIJKLMNOPQRSTUVWXYZ-_. !\"#$%&'()*+,/:;<=>?@[\\]^`{|}~é\n";

/// The pattern has a look-around or a back-reference, or the work has run out.
pub struct TooComplex;

/// Compiles each pattern once.
pub struct Patterns<'w> {
    compiled: RefCell<HashMap<String, Result<Rc<Automaton>, usize>>>,
    pub work: &'w Work,
}

struct Automaton {
    dfa: DFA,
    cache: RefCell<Cache>,
}

impl Automaton {
    /// The error is the steps that the attempt took.
    fn new(pattern: &str) -> Result<Self, usize> {
        let unseen = steps_to_build_unseen(pattern);
        let translated = jsonschema_regex::to_rust_regex(pattern).map_err(|_| unseen)?;
        let limits = thompson::Config::new()
            .nfa_size_limit(Some(AUTOMATON_BYTES))
            .which_captures(thompson::WhichCaptures::None);
        let nfa = thompson::Compiler::new()
            .configure(limits)
            // A JSON Schema pattern may match anywhere in the string.
            .build(&format!("(?s:.*)(?:{translated})(?s:.*)$"))
            .map_err(|error| unseen + error.size_limit().unwrap_or(0) / BYTES_IN_A_STEP)?;
        // Clearing the cache would change the meaning of the states that a search holds.
        let config = DFA::config()
            .match_kind(MatchKind::All)
            .cache_capacity(32 * AUTOMATON_BYTES)
            .minimum_cache_clear_count(Some(0));
        let dfa = DFA::builder()
            .configure(config)
            .build_from_nfa(nfa)
            .map_err(|_| unseen)?;
        Ok(Self {
            cache: RefCell::new(dfa.create_cache()),
            dfa,
        })
    }

    fn start(&self) -> Result<LazyStateID, TooComplex> {
        let config = start::Config::new().anchored(Anchored::Yes);
        self.dfa
            .start_state(&mut self.cache.borrow_mut(), &config)
            .map_err(|_| TooComplex)
    }

    fn after(
        &self,
        mut state: LazyStateID,
        text: &str,
        work: &Work,
    ) -> Result<LazyStateID, TooComplex> {
        let mut cache = self.cache.borrow_mut();
        for byte in text.bytes() {
            let size = cache.memory_usage();
            let next = self.dfa.next_state(&mut cache, state, byte);
            let built = cache.memory_usage().saturating_sub(size);
            if next.is_err() {
                work.give_up();
            }
            state = next
                .ok()
                .filter(|_| work.spend(1 + built / BYTES_IN_A_STEP))
                .ok_or(TooComplex)?;
        }
        Ok(state)
    }

    fn steps_to_build(&self) -> usize {
        STEPS_TO_COMPILE + self.dfa.get_nfa().memory_usage() / BYTES_IN_A_STEP
    }

    fn accepts(&self, state: LazyStateID) -> Result<bool, TooComplex> {
        let end = self
            .dfa
            .next_eoi_state(&mut self.cache.borrow_mut(), state)
            .map_err(|_| TooComplex)?;
        Ok(end.is_match())
    }
}

impl<'w> Patterns<'w> {
    pub fn new(work: &'w Work) -> Self {
        Self {
            compiled: RefCell::default(),
            work,
        }
    }

    fn automaton(&self, pattern: &str) -> Result<Rc<Automaton>, TooComplex> {
        if !self.work.spend(1 + pattern.len() / 32) {
            return Err(TooComplex);
        }
        let mut compiled = self.compiled.borrow_mut();
        let automaton = compiled.entry(pattern.to_owned()).or_insert_with(|| {
            let automaton = Automaton::new(pattern);
            self.work.spend(
                automaton
                    .as_ref()
                    .map_or_else(|steps| *steps, Automaton::steps_to_build),
            );
            automaton.map(Rc::new)
        });
        automaton.clone().map_err(|_| TooComplex)
    }

    /// The steps that the validator takes to match `texts`, or to compile the pattern if that is
    /// `None`.
    pub fn steps_to_validate(&self, pattern: &str, texts: Option<&[&str]>) -> usize {
        match (self.automaton(pattern), texts) {
            (Ok(automaton), None) => 2 * automaton.steps_to_build(),
            (Err(_), None) => match self.compiled.borrow().get(pattern) {
                Some(Err(steps)) => *steps,
                _ => steps_to_build_unseen(pattern),
            },
            (Ok(automaton), Some(texts)) => {
                let states = automaton.dfa.get_nfa().states().len();
                texts.iter().map(|text| 1 + text.len() * states / 16).sum()
            }
            // It may backtrack, up to its limit.
            (Err(_), Some(texts)) => texts.iter().map(|text| 1 << text.len().min(16)).sum(),
        }
    }

    pub fn matches(&self, pattern: &str, text: &str) -> Result<bool, TooComplex> {
        let automaton = self.automaton(pattern)?;
        automaton.accepts(automaton.after(automaton.start()?, text, self.work)?)
    }

    /// The shortest string of at least `shortest` characters that matches all of `wanted` and none
    /// of `unwanted`. `None` if there is no such string.
    pub fn find(
        &self,
        wanted: &[&str],
        unwanted: &[&str],
        shortest: usize,
    ) -> Result<Option<String>, TooComplex> {
        if wanted.is_empty() && unwanted.is_empty() {
            self.work.spend(shortest / 8);
            return Ok(Some("a".repeat(shortest)));
        }
        let automata: Vec<_> = wanted
            .iter()
            .chain(unwanted)
            .map(|pattern| self.automaton(pattern))
            .collect::<Result<_, _>>()?;
        self.work.spend(ALPHABET.len() * automata.len());
        let letters = distinct_letters(&automata);
        let start: Vec<_> = automata
            .iter()
            .map(|automaton| automaton.start())
            .collect::<Result<_, _>>()?;
        // Each step holds the step before it and the letter between them, to spell the string at the end.
        let mut steps = vec![(0, "")];
        let mut seen = HashSet::from([(start.clone(), 0)]);
        let mut open = VecDeque::from([(start, 0, 0)]);
        while let Some((states, length, step)) = open.pop_front() {
            let mut is_found = length >= shortest;
            for (index, (automaton, state)) in automata.iter().zip(&states).enumerate() {
                is_found &= automaton.accepts(*state)? == (index < wanted.len());
            }
            if is_found {
                return Ok(Some(spelt(&steps, step)));
            }
            for letter in &letters {
                let next = automata
                    .iter()
                    .zip(&states)
                    .map(|(automaton, state)| automaton.after(*state, letter, self.work));
                let next: Vec<_> = next.collect::<Result<_, _>>()?;
                if next[..wanted.len()].iter().any(|state| state.is_dead()) {
                    continue;
                }
                let is_new = seen.insert((next.clone(), shortest.min(length + 1)));
                if is_new {
                    open.push_back((next, length + 1, steps.len()));
                    steps.push((step, letter));
                }
            }
            if !self.work.spend(8 + 2 * letters.len()) {
                return Err(TooComplex);
            }
        }
        Ok(None)
    }
}

/// Estimates the steps to compile a pattern from its text. Only a repetition such as `{1000}` can
/// make a short pattern expensive.
fn steps_to_build_unseen(pattern: &str) -> usize {
    let counts = pattern.matches('{').count();
    STEPS_TO_COMPILE + 50 * pattern.len() + 20_000 * counts
}

/// One letter for each group that all the automata treat alike.
fn distinct_letters(automata: &[Rc<Automaton>]) -> Vec<&'static str> {
    let mut letters = indexmap::IndexMap::new();
    for letter in ALPHABET.split_inclusive(|_| true) {
        let classes = automata.iter().flat_map(|automaton| {
            letter
                .bytes()
                .map(|byte| automaton.dfa.byte_classes().get(byte))
        });
        letters.entry(classes.collect::<Vec<_>>()).or_insert(letter);
    }
    letters.into_values().collect()
}

fn spelt(steps: &[(usize, &str)], mut step: usize) -> String {
    let mut letters = Vec::new();
    while step > 0 {
        letters.push(steps[step].1);
        step = steps[step].0;
    }
    letters.into_iter().rev().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Json;

    fn search(
        wanted: &[&str],
        unwanted: &[&str],
        shortest: usize,
    ) -> Result<Option<String>, TooComplex> {
        let work = Work::new();
        work.start(&Json::Null, &Json::Null);
        Patterns::new(&work).find(wanted, unwanted, shortest)
    }

    fn find(wanted: &[&str], unwanted: &[&str], shortest: usize) -> Option<String> {
        search(wanted, unwanted, shortest).ok().unwrap()
    }

    #[test]
    fn finds_the_shortest_string_that_tells_two_patterns_apart() {
        assert_eq!(find(&["^[a-z]+$"], &["^[a-m]+$"], 0).unwrap(), "n");
        assert_eq!(find(&[r"^\d{4}-\d\d$"], &[], 0).unwrap(), "1111-11");
        assert_eq!(find(&["b"], &[], 3).unwrap(), "aab");
    }

    #[test]
    fn another_spelling_or_a_wider_pattern_leaves_no_string() {
        assert_eq!(find(&["^[0-9][0-9]*$"], &[r"^\d+$"], 0), None);
        assert_eq!(find(&["^ab$"], &["a"], 0), None);
        assert!(search(&["(?!a)"], &[], 0).is_err());
    }

    #[test]
    fn a_pattern_that_outgrows_the_limit_costs_what_was_built_of_it() {
        let steps = |pattern| Automaton::new(pattern).err().unwrap();
        assert!(steps(r"\p{L}{500}") > AUTOMATON_BYTES / BYTES_IN_A_STEP);
        assert!(steps("(?=a)b") < 2 * STEPS_TO_COMPILE);
    }
}
