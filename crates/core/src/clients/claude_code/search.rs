//! Claude Code's `ToolSearch`, which gives fixed points for a word in a tool's name, hint or
//! description.

use std::cell::RefCell;
use std::sync::LazyLock;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::{is_always_loaded, text};
use crate::clients::search::{Index, Points, SearchCandidate, SearchRules, Word};
use crate::clients::{Listing, SentTool, View};
use crate::text::phrases::series;
use crate::text::similarity::fragments;

pub const RULES: SearchRules = SearchRules {
    title: "Claude Code",
    limit: 5,
    has_random_ties: false,
    place_for_words: "its description, or to the search hint `_meta[\"anthropic/searchHint\"]`, where they count double",
    against_rivals: "Put the telling words into its name or its search hint, `_meta[\"anthropic/searchHint\"]`, which count for more than a description.",
    splits_names: true,
    query_for,
    index: |listing, view| Box::new(Tools::new(listing, view)),
};

/// The client's own tools that the model has from the start.
const LOADED_BUILTINS: [&str; 11] = [
    "Agent",
    "Bash",
    "Edit",
    "ListAgents",
    "Read",
    "ReportFindings",
    "ScheduleWakeup",
    "Skill",
    "ToolSearch",
    "Workflow",
    "Write",
];

/// The words of a built-in tool's texts, in alphabetical order.
#[derive(Default, Deserialize)]
struct BuiltinWords {
    hint: String,
    description: String,
}

static DEFERRED_BUILTINS: LazyLock<IndexMap<String, BuiltinWords>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("builtin_words.json")).expect("the file is valid")
});

/// Drops stop words and punctuation, as a model would. Otherwise `a` and `in` would match inside
/// most names, and `rain?` would match nothing.
fn query_for(request: &str) -> String {
    static STOP_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let words = stop_words::get(stop_words::LANGUAGE::English);
        words.iter().copied().collect()
    });
    request
        .split_whitespace()
        .map(|word| word.trim_matches(|character| ".,;:!?\"'“”‘’()[]{}`".contains(character)))
        .map(|word| word.trim_start_matches('+'))
        .filter(|word| !word.is_empty() && !STOP_WORDS.contains(word.to_lowercase().as_str()))
        .join(" ")
}

/// One tool's texts. Those that keywords are looked for in are in lower case.
struct Texts {
    /// The full name, and then the others that `select:` takes.
    names: Vec<String>,
    is_builtin: bool,
    /// The server's name and the tool's.
    wholes: Vec<String>,
    parts: Vec<String>,
    hint: String,
    description: String,
}

struct Tools {
    candidates: Vec<SearchCandidate>,
    texts: Vec<Texts>,
    /// For each run of word characters, the tools whose hint or description holds it.
    holders: FxHashMap<String, Vec<usize>>,
    by_full_name: FxHashMap<String, usize>,
    known_points: RefCell<FxHashMap<String, Points>>,
}

impl Texts {
    fn builtin(name: &str, words: &BuiltinWords) -> Self {
        Self {
            names: vec![name.to_owned()],
            is_builtin: true,
            wholes: vec![name.to_lowercase()],
            parts: fragments(name).into_iter().map(str::to_lowercase).collect(),
            hint: words.hint.clone(),
            description: words.description.clone(),
        }
    }

    fn listed(server: &str, tool: &SentTool) -> Self {
        let own_name = text::normalized(tool.listed.name());
        let wholes = vec![server.to_lowercase(), own_name.to_lowercase()];
        let is_separator = |character: char| "_.".contains(character) || character.is_whitespace();
        let parts = wholes.iter().flat_map(|whole| whole.split(is_separator));
        let rewritten = &tool.name[super::prefix(server).len()..];
        let meta = tool.listed.json.get("_meta");
        let hint = meta.and_then(|meta| meta.text("anthropic/searchHint"));
        Self {
            names: vec![tool.name.clone(), rewritten.to_owned(), own_name],
            is_builtin: false,
            parts: parts.map(str::to_owned).collect(),
            wholes,
            hint: text::normalized(hint.unwrap_or_default()).to_lowercase(),
            description: text::with_the_clients_words(&tool.description).to_lowercase(),
        }
    }

    fn name_points(&self, term: &str) -> u8 {
        let points = |texts: &[String], if_equal, if_within| {
            if texts.iter().any(|text| text == term) {
                if_equal
            } else if texts.iter().any(|text| text.contains(term)) {
                if_within
            } else {
                0
            }
        };
        if !self.wholes.iter().any(|whole| whole.contains(term)) {
            0
        } else if self.is_builtin {
            points(&self.parts, 10, 5) + points(&self.wholes, 10, 3)
        } else {
            points(&self.parts, 12, 6) + points(&self.wholes, 12, 4)
        }
    }

    fn text_points(&self, term: &str) -> [(&'static str, u8); 2] {
        let points = |text, points| if holds_word(text, term) { points } else { 0 };
        [
            ("the search hint", points(&self.hint, 4)),
            ("the description", points(&self.description, 2)),
        ]
    }
}

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|character| !is_word_character(character));
    runs.filter(|run| !run.is_empty())
}

/// Whether the text holds the word, with a regular expression's `\b` at both ends.
fn holds_word(text: &str, word: &str) -> bool {
    let is_boundary = |at: usize| {
        text[..at].ends_with(is_word_character) != text[at..].starts_with(is_word_character)
    };
    text.match_indices(word)
        .any(|(start, _)| is_boundary(start) && is_boundary(start + word.len()))
}

impl Tools {
    fn new(listing: &Listing, view: &View) -> Self {
        let mut candidates = Vec::new();
        let mut texts = Vec::new();
        for (name, words) in DEFERRED_BUILTINS.iter() {
            candidates.push(SearchCandidate::builtin(name));
            texts.push(Texts::builtin(name, words));
        }
        for name in LOADED_BUILTINS {
            candidates.push(SearchCandidate {
                is_always_loaded: true,
                ..SearchCandidate::builtin(name)
            });
            texts.push(Texts::builtin(name, &BuiltinWords::default()));
        }
        for tool in view.sent_tools() {
            candidates.push(SearchCandidate {
                is_always_loaded: is_always_loaded(tool),
                ..SearchCandidate::listed(tool.listed.name())
            });
            texts.push(Texts::listed(listing.server, tool));
        }
        let mut holders: FxHashMap<String, Vec<usize>> = FxHashMap::default();
        let mut by_full_name = FxHashMap::default();
        for (position, tool) in texts.iter().enumerate() {
            let distinct: FxHashSet<_> = runs(&tool.hint).chain(runs(&tool.description)).collect();
            for run in distinct {
                holders.entry(run.to_owned()).or_default().push(position);
            }
            let full_name = tool.names[0].to_lowercase();
            by_full_name.entry(full_name).or_insert(position);
        }
        Self {
            candidates,
            texts,
            holders,
            by_full_name,
            known_points: RefCell::default(),
        }
    }

    fn deferred(&self) -> impl Iterator<Item = (usize, &Texts)> {
        let tools = self.texts.iter().enumerate();
        tools.filter(|(position, _)| !self.candidates[*position].is_always_loaded)
    }

    /// Reading every description for every word would take most of the time.
    fn may_hold(&self, term: &str) -> impl Fn(usize) -> bool {
        let first_run = runs(term).next();
        let holders = first_run.map(|run| self.holders.get(run).map_or(&[][..], Vec::as_slice));
        move |position| holders.is_none_or(|holders| holders.binary_search(&position).is_ok())
    }

    fn points_of_each(&self, term: &str) -> Points {
        let may_hold = self.may_hold(term);
        let mut earners = Vec::new();
        for (position, tool) in self.deferred() {
            let mut points = tool.name_points(term);
            if may_hold(position) {
                let [(_, in_hint), (_, in_description)] = tool.text_points(term);
                points += in_hint + in_description;
            }
            if points > 0 {
                earners.push((position, f32::from(points)));
            }
        }
        earners.into()
    }

    fn selected(&self, name: &str) -> Option<usize> {
        let mut tools = self.texts.iter();
        let by_full_name = tools.clone().position(|tool| tool.names[0] == name);
        by_full_name.or_else(|| tools.position(|tool| tool.names.iter().any(|own| own == name)))
    }
}

impl Index for Tools {
    fn candidates(&self) -> &[SearchCandidate] {
        &self.candidates
    }

    fn words(&self, query: &str) -> Vec<Word> {
        let word = |typed: &str| {
            let required = typed.strip_prefix('+').filter(|rest| !rest.is_empty());
            let typed = required.unwrap_or(typed);
            Word {
                typed: typed.to_owned(),
                term: typed.to_lowercase(),
                is_required: required.is_some(),
            }
        };
        query.split_whitespace().map(word).collect()
    }

    fn points(&self, term: &str) -> Points {
        let mut known = self.known_points.borrow_mut();
        let points = known.entry(term.to_owned());
        points.or_insert_with(|| self.points_of_each(term)).clone()
    }

    fn reason(&self, term: &str, candidate: usize) -> String {
        let tool = &self.texts[candidate];
        let places = [("the name", tool.name_points(term))]
            .into_iter()
            .chain(tool.text_points(term))
            .filter(|(_, points)| *points > 0)
            .map(|(place, _)| place.to_owned());
        format!("in {}", series(places, 3))
    }

    fn named(&self, query: &str) -> Option<Vec<usize>> {
        if let Some((prefix, names)) = query.split_once(':')
            && prefix.eq_ignore_ascii_case("select")
            && !names.is_empty()
        {
            let selected = names.split(',').flat_map(|name| self.selected(name.trim()));
            return Some(selected.unique().collect());
        }
        let query = query.trim().to_lowercase();
        if let Some(position) = self.by_full_name.get(&query) {
            return Some(vec![*position]);
        }
        query
            .strip_prefix("mcp__")
            .filter(|rest| !rest.is_empty())?;
        let starting_so: Vec<_> = self
            .deferred()
            .filter(|(_, tool)| tool.names[0].to_lowercase().starts_with(&query))
            .map(|(position, _)| position)
            .take(RULES.limit)
            .collect();
        (!starting_so.is_empty()).then_some(starting_so)
    }
}
