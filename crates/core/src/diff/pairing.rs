//! Which tool of the new list is which of the old: by name, then by likeness.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::Hash;

use itertools::Itertools;

use crate::json::Json;
use crate::list::capture::{description, tool_name};
use crate::text::sentences::{sentences, word_count};
use crate::text::similarity::{Sets, content_words, terms};

/// Bounds the work when thousands of tools are written alike.
const CANDIDATES_TRIED: usize = 64;
const COMMON_VERBS: [&str; 7] = ["get", "list", "set", "add", "create", "update", "delete"];
const WORDS_OF_A_TELLING_OPENING: usize = 4;

/// Positions in the two lists. Tools that stayed the same are in none of these.
#[derive(Clone, Default)]
pub struct Pairing {
    pub changed: Vec<(usize, usize)>,
    pub removed: Vec<usize>,
    pub added: Vec<usize>,
}

pub fn pair(old: &[Json], new: &[Json]) -> Pairing {
    let mut pairing = Pairing {
        changed: Vec::new(),
        removed: (0..old.len()).collect(),
        added: (0..new.len()).collect(),
    };
    // Identical tools are paired first, so that two tools with one name are not paired crosswise.
    pairing.take_equal(old, new, |tool| Some(tool.sorted()));
    pairing.changed = pairing.take_equal(old, new, |tool| Some(tool_name(tool)));
    let renamed = pairing.take_equal(old, new, |tool| {
        if description(tool).is_empty() {
            return None;
        }
        let mut body = tool.clone();
        body.take("name");
        Some(body.sorted())
    });
    pairing.changed.extend(renamed);
    pairing.take_with_a_prefix(old, new);
    let reworded = pairing.take_equal(old, new, words_and_requirements);
    pairing.changed.extend(reworded);
    pairing.take_alike(old, new);
    pairing.take_with_the_same_opening(old, new);
    pairing.changed.sort_by_key(|(_, to)| *to);
    pairing
}

impl Pairing {
    /// Whether an added tool and a removed one are named after the same thing. Then one may take
    /// the other's place, although they are too unlike to be paired.
    pub fn may_replace_tools(&self, old: &[Json], new: &[Json]) -> bool {
        let things = |tools: &[Json], positions: &[usize]| -> HashSet<_> {
            let words = positions.iter().flat_map(|&at| singular_words(&tools[at]));
            words
                .filter(|word| !COMMON_VERBS.contains(&word.as_str()))
                .collect()
        };
        !things(old, &self.removed).is_disjoint(&things(new, &self.added))
    }

    /// Pairs off the unpaired tools that have the same key.
    fn take_equal<'a, K: Hash + Eq>(
        &mut self,
        old: &'a [Json],
        new: &'a [Json],
        key: impl Fn(&'a Json) -> Option<K>,
    ) -> Vec<(usize, usize)> {
        self.take_by_keys(|from| key(&old[from]), |to| key(&new[to]))
    }

    fn take_by_keys<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(usize) -> Option<K>,
    ) -> Vec<(usize, usize)> {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for &from in &self.removed {
            if let Some(key) = old_key(from) {
                waiting.entry(key).or_default().push_back(from);
            }
        }
        let found = |&to: &usize| Some((waiting.get_mut(&new_key(to)?)?.pop_front()?, to));
        let pairs: Vec<_> = self.added.iter().filter_map(found).collect();
        self.strike(&pairs);
        pairs
    }

    /// A server that gives its tools' names a prefix, or takes one away, often rewrites their text too.
    fn take_with_a_prefix(&mut self, old: &[Json], new: &[Json]) {
        let gained = self.take_by_keys(
            |from| signature(&old[from]),
            |to| without_prefix(signature(&new[to])?),
        );
        let lost = self.take_by_keys(
            |from| without_prefix(signature(&old[from])?),
            |to| signature(&new[to]),
        );
        self.changed.extend(gained.into_iter().chain(lost));
    }

    /// A first sentence that several tools share, such as a note on access, tells none apart.
    fn take_with_the_same_opening(&mut self, old: &[Json], new: &[Json]) {
        if self.removed.is_empty() || self.added.is_empty() {
            return;
        }
        let [before, after] = [old, new].map(|tools| tools.iter().filter_map(opening).counts());
        let is_unique = |text: &&str| before.get(text) == Some(&1) && after.get(text) == Some(&1);
        let pairs = self.take_equal(old, new, |tool| opening(tool).filter(is_unique));
        self.changed.extend(pairs);
    }

    fn take_alike(&mut self, old: &[Json], new: &[Json]) {
        let removed = self.removed.iter().map(|&from| &old[from]);
        let tools = removed.chain(self.added.iter().map(|&to| &new[to]));
        let offset = self.removed.len();
        let sets = Sets::new(tools.map(traits).collect(), offset);
        let mut matches = Vec::new();
        for added in offset..offset + self.added.len() {
            for removed in sets.candidates(added).take(CANDIDATES_TRIED) {
                if let Some(likeness) = sets.likeness(removed, added) {
                    matches.push((likeness, removed, added));
                }
            }
        }
        matches.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut taken = vec![false; offset + self.added.len()];
        let mut pairs = Vec::new();
        for (_, removed, added) in matches {
            if !taken[removed] && !taken[added] {
                taken[removed] = true;
                taken[added] = true;
                pairs.push((self.removed[removed], self.added[added - offset]));
            }
        }
        self.strike(&pairs);
        self.changed.extend(pairs);
    }

    fn strike(&mut self, pairs: &[(usize, usize)]) {
        let (from, to): (HashSet<_>, HashSet<_>) = pairs.iter().copied().unzip();
        self.removed.retain(|index| !from.contains(index));
        self.added.retain(|index| !to.contains(index));
    }
}

fn opening(tool: &Json) -> Option<&str> {
    let first = sentences(description(tool)).next();
    first.filter(|sentence| word_count(sentence) >= WORDS_OF_A_TELLING_OPENING)
}

/// A tool's name and the names of its parameters.
type Signature<'a> = (&'a str, Vec<&'a str>);

/// `None` for a tool without parameters, whose name alone is too little to go by.
fn signature(tool: &Json) -> Option<Signature<'_>> {
    let parameters = tool.get("inputSchema")?.members("properties");
    let mut names: Vec<_> = parameters.map(|(name, _)| name).collect();
    names.sort();
    (!names.is_empty()).then(|| (tool_name(tool), names))
}

fn without_prefix((name, parameters): Signature<'_>) -> Option<Signature<'_>> {
    Some((name.split_once(['_', '-', '.'])?.1, parameters))
}

/// Those of the tool's name.
fn singular_words(tool: &Json) -> BTreeSet<String> {
    let singular = |word: &String| word.trim_end_matches('s').to_owned();
    terms(tool_name(tool)).iter().map(singular).collect()
}

/// The same for `list_projects` and `project_list`, if they require the same parameters.
fn words_and_requirements(tool: &Json) -> Option<(BTreeSet<String>, BTreeSet<&str>)> {
    let words = singular_words(tool);
    let required = tool.get("inputSchema")?.items("required");
    (words.len() > 1).then(|| (words, required.iter().filter_map(Json::as_str).collect()))
}

/// What is particular to a tool. Schema keywords are left out, since all tools share those.
fn traits(tool: &Json) -> Vec<String> {
    let mut traits = content_words(description(tool));
    for term in terms(tool_name(tool)) {
        traits.push(format!("name:{term}"));
    }
    let schema = tool.get("inputSchema").unwrap_or(&Json::Null);
    for (name, parameter) in schema.members("properties") {
        traits.push(format!("parameter:{name}"));
        traits.extend(content_words(description(parameter)));
    }
    traits
}
