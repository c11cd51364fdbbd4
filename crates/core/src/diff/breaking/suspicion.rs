//! A place at which a new input schema seems to accept less than the old one.

use std::collections::HashMap;

use crate::json::{Json, pointer};
use crate::text::phrases::quoted;

const MOST_CANDIDATES: usize = 24;
const MOST_WAYS: usize = 3;

/// What a suspicion amounts to when no example is found for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strength {
    /// A parameter is gone. That breaks callers even if the new schema ignores it.
    Removal,
    /// A type or a listed value is gone, or a parameter is newly required.
    Certain,
    /// A limit is tighter. It may break, unless the validator accepts the candidates.
    Likely,
    /// A keyword that we cannot compare has changed. It may break, whatever the candidates show.
    Opaque,
    /// Another branch of a union may accept the value, so only an example counts.
    Faint,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Property(String),
    Item,
    /// The value under a key that the schema does not name.
    Other,
}

#[derive(Clone, Debug)]
pub struct Suspicion {
    /// From the root of the arguments.
    pub steps: Vec<Step>,
    /// It completes a sentence that starts with the parameter's name.
    pub claim: String,
    pub strength: Strength,
    /// Values that may prove the narrowing. Each is a value for the schema at which `steps` start.
    pub candidates: Vec<Json>,
    /// An id that suspicions share when they reach the same change through different references.
    pub origin: Option<usize>,
}

impl Suspicion {
    pub fn new(
        claim: impl Into<String>,
        strength: Strength,
        candidates: impl IntoIterator<Item = Json>,
    ) -> Self {
        Self {
            steps: Vec::new(),
            origin: None,
            claim: claim.into(),
            strength,
            candidates: candidates.into_iter().take(MOST_CANDIDATES).collect(),
        }
    }

    /// Lifts the suspicion to the enclosing array or object. `wrap` embeds each candidate in one.
    pub fn within(mut self, step: Step, wrap: impl Fn(Json) -> Option<Json>) -> Self {
        self.steps.insert(0, step);
        self.candidates = self.candidates.into_iter().filter_map(wrap).collect();
        self
    }

    pub fn at(self, name: &str) -> Self {
        self.within(Step::Property(name.to_owned()), Some)
    }

    /// For a keyword that we do not take apart.
    pub fn claim_about(keyword: &str) -> String {
        format!("has a new or changed {}", quoted(keyword))
    }

    /// Whether these keys of a value lead to its place.
    pub fn is_at(&self, keys: &[String]) -> bool {
        let follows =
            |(step, key): (&Step, &String)| !matches!(step, Step::Property(name) if name != key);
        self.steps.len() == keys.len() && self.steps.iter().zip(keys).all(follows)
    }

    pub fn message(&self) -> String {
        if self.steps.is_empty() {
            format!("the input {}", self.claim)
        } else {
            format!("parameter {} {}", name_of(&self.steps), self.claim)
        }
    }
}

/// Adds a suspicion, or its candidates if the same one is there.
pub fn add(suspicions: &mut Vec<Suspicion>, new: Suspicion) {
    match suspicions
        .iter_mut()
        .find(|known| known.steps == new.steps && known.claim == new.claim)
    {
        Some(known) => {
            known.candidates.extend(new.candidates);
            known.candidates.truncate(2 * MOST_CANDIDATES);
        }
        None => suspicions.push(new),
    }
}

/// Keeps only the shortest paths to each change. Schemas that refer to one another have very many.
pub fn keep_the_shortest_ways(suspicions: &mut Vec<Suspicion>) {
    let mut ways: HashMap<_, Vec<_>> = HashMap::new();
    for (index, suspicion) in suspicions.iter().enumerate() {
        ways.entry(suspicion.origin)
            .or_default()
            .push((suspicion.steps.len(), index));
    }
    for ways in ways.values_mut() {
        ways.sort_unstable();
        ways.truncate(MOST_WAYS);
    }
    let mut index = 0..;
    suspicions.retain(|suspicion| {
        let index = index.next();
        ways[&suspicion.origin]
            .iter()
            .any(|(_, kept)| Some(*kept) == index)
    });
}

/// As a maintainer would write it, such as `comments[].notify`.
pub fn name_of(steps: &[Step]) -> String {
    let mut name = String::new();
    for step in steps {
        match step {
            Step::Property(key) => name.extend([".", key]),
            Step::Item => name += "[]",
            Step::Other => name += ".*",
        }
    }
    quoted(name.strip_prefix('.').unwrap_or(&name))
}

/// The pointer that the place would have if the schema had no references or unions.
pub fn pointer_to(root: &str, steps: &[Step]) -> String {
    let mut path = root.to_owned();
    for step in steps {
        path = match step {
            Step::Property(key) => {
                pointer::short_child(&format!("{path}/properties"), key).unwrap_or(path)
            }
            Step::Item => path + "/items",
            Step::Other => path + "/additionalProperties",
        };
    }
    path
}
