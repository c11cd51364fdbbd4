//! The `tool_search` that Codex gives to `gpt-5.5`, which ranks tools by BM25.
//!
//! The terms come from the crate that Codex uses. Its scorer reads each document again for each
//! word, so the same sum is taken here from an index.

use std::cell::RefCell;
use std::sync::LazyLock;

use bm25::{DefaultTokenizer, Language, Tokenizer};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::clients::search::{Index, Points, SearchCandidate, SearchRules, Word};
use crate::clients::{Listing, SentTool, View};
use crate::text::phrases::{plural, quoted};

pub const RULES: SearchRules = SearchRules {
    title: "Codex with gpt-5.5",
    limit: 8,
    has_random_ties: true,
    place_for_words: "its description",
    against_rivals: "Shorten its description, since a word counts for more in a short text, or take the telling words out of the tools that do not need them.",
    splits_names: false,
    query_for: str::to_owned,
    index: |listing, view| Box::new(Documents::new(listing, view)),
};

/// How little a term's repeats add, and how much a long text is marked down.
const K1: f32 = 1.2;
const B: f32 = 0.75;

type Counts = FxHashMap<String, usize>;

static BUILTINS: LazyLock<IndexMap<String, Counts>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("builtin_terms.json")).expect("the file is valid")
});

fn terms(text: &str) -> Vec<String> {
    static TOKENIZER: LazyLock<DefaultTokenizer> =
        LazyLock::new(|| DefaultTokenizer::new(Language::English));
    Tokenizer::tokenize(&*TOKENIZER, text)
}

/// From the first such character on, the tokenizer deletes line breaks, which joins the words
/// around them.
fn is_beyond_ascii(text: &str) -> bool {
    text.contains(|character| character > '~')
}

/// The terms of a text that follows such a character.
fn terms_beyond_ascii(text: &str) -> Vec<String> {
    terms(&format!("— {text}"))
}

/// Whether the search reads the same words in both descriptions, after a tool's `names`.
pub fn reads_alike(names: &str, one: &str, other: &str) -> bool {
    let read = |description: &str| terms(&format!("{names} {}", description.trim()));
    let is_plain = ![names, one, other].into_iter().any(is_beyond_ascii);
    // Stemming is slow, and in ASCII each kind of space parts words in the same way.
    (is_plain
        && one
            .split_ascii_whitespace()
            .eq(other.split_ascii_whitespace()))
        || read(one) == read(other)
}

#[derive(Default)]
struct Documents {
    candidates: Vec<SearchCandidate>,
    /// In terms.
    lengths: Vec<usize>,
    mean_length: f32,
    /// For each term, the documents that hold it in their own text, and how often.
    holders: FxHashMap<String, Vec<(usize, usize)>>,
    /// The instructions are a part of each tool's document. They are counted once for each of the
    /// two ways in which they are read.
    instructions: [SharedText; 2],
    known_points: RefCell<FxHashMap<String, Points>>,
    /// The terms of each word that a query has held, to show a term as it was typed.
    spellings: RefCell<FxHashMap<String, Vec<String>>>,
}

#[derive(Default)]
struct SharedText {
    counts: Counts,
    length: usize,
    documents: Vec<usize>,
}

fn is_within_a_word(character: char) -> bool {
    character.is_alphanumeric() || "_.'’".contains(character)
}

fn counted(terms: Vec<String>) -> Counts {
    let mut counts = Counts::default();
    for term in terms {
        *counts.entry(term).or_default() += 1;
    }
    counts
}

/// What stands before the instructions in a tool's document.
fn opening(listing: &Listing, tool: &SentTool) -> String {
    let title = tool.listed.json.text("title").unwrap_or_default();
    [
        &(super::namespace(listing) + &tool.name),
        &tool.name,
        tool.listed.name(),
        super::server_name(listing),
        title.trim(),
        tool.description.trim(),
    ]
    .join(" ")
}

impl Documents {
    fn new(listing: &Listing, view: &View) -> Self {
        let instructions = super::instructions(listing);
        let mut documents = Self {
            instructions: [terms, terms_beyond_ascii].map(|read| {
                let terms = read(instructions);
                SharedText {
                    length: terms.len(),
                    counts: counted(terms),
                    documents: Vec::new(),
                }
            }),
            ..Self::default()
        };
        for (name, counts) in BUILTINS.iter() {
            documents.add(SearchCandidate::builtin(name), counts.clone(), 0);
        }
        for tool in view.sent_tools() {
            let opening = opening(listing, tool);
            let shared = &mut documents.instructions[usize::from(is_beyond_ascii(&opening))];
            shared.documents.push(documents.candidates.len());
            let shared_length = shared.length;
            let parameters = tool.listed.schema().members("properties");
            let keys = parameters.map(|(key, _)| key).sorted().join(" ");
            let own = counted(terms(&format!("{opening} {keys}")));
            documents.add(
                SearchCandidate::listed(tool.listed.name()),
                own,
                shared_length,
            );
        }
        let total: usize = documents.lengths.iter().sum();
        documents.mean_length = (total as f64 / documents.lengths.len() as f64) as f32;
        documents
    }

    fn add(&mut self, candidate: SearchCandidate, own: Counts, shared_length: usize) {
        let position = self.candidates.len();
        self.candidates.push(candidate);
        self.lengths
            .push(own.values().sum::<usize>() + shared_length);
        for (term, count) in own {
            self.holders
                .entry(term)
                .or_default()
                .push((position, count));
        }
    }

    /// Each document that holds the term, and how often.
    fn frequencies(&self, term: &str) -> Vec<(usize, usize)> {
        let mut found = self.holders.get(term).cloned().unwrap_or_default();
        for shared in &self.instructions {
            if let Some(&count) = shared.counts.get(term) {
                found.extend(shared.documents.iter().map(|&document| (document, count)));
            }
        }
        found.sort();
        found
            .chunk_by(|one, other| one.0 == other.0)
            .map(|parts| (parts[0].0, parts.iter().map(|(_, count)| count).sum()))
            .collect()
    }

    fn points_of_each(&self, term: &str) -> Points {
        let frequencies = self.frequencies(term);
        let holding = frequencies.len() as f32;
        let rarity = (1.0 + (self.lengths.len() as f32 - holding + 0.5) / (holding + 0.5)).ln();
        let points = |(document, count): (usize, usize)| {
            let count = count as f32;
            let length = self.lengths[document] as f32 / self.mean_length;
            let weight = count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * length));
            (document, rarity * weight)
        };
        frequencies.into_iter().map(points).collect()
    }
}

impl Index for Documents {
    fn candidates(&self) -> &[SearchCandidate] {
        &self.candidates
    }

    fn words(&self, query: &str) -> Vec<Word> {
        let mut spellings = self.spellings.borrow_mut();
        let mut typed_as = FxHashMap::default();
        for piece in query.split(|character| !is_within_a_word(character)) {
            let typed = piece.trim_matches(['.', '\'', '’']);
            let own_terms = spellings.entry(typed.to_owned());
            for term in own_terms.or_insert_with(|| terms(typed)) {
                typed_as.entry(term.clone()).or_insert(typed);
            }
        }
        let word = |term: String| Word {
            typed: typed_as
                .get(&term)
                .map_or(term.as_str(), |typed| typed)
                .to_owned(),
            term,
            is_required: false,
        };
        terms(query).into_iter().map(word).collect()
    }

    fn points(&self, term: &str) -> Points {
        let mut known = self.known_points.borrow_mut();
        let points = known.entry(term.to_owned());
        points.or_insert_with(|| self.points_of_each(term)).clone()
    }

    fn reason(&self, term: &str, candidate: usize) -> String {
        let frequencies = self.frequencies(term);
        let own = frequencies
            .iter()
            .find(|(document, _)| *document == candidate);
        format!(
            "as {}, {} in {}, and in {} of {}",
            quoted(term),
            plural(own.map_or(0, |(_, count)| *count), "time"),
            plural(self.lengths[candidate], "term"),
            frequencies.len(),
            plural(self.lengths.len(), "tool")
        )
    }
}
