//! Finding where some texts stand in files, by their first words.

use std::hash::{Hash, Hasher};

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHasher};

use super::paths::FileKind;
use super::words::SourceWords;

const KEY_WORDS: usize = 8;
/// A text with more copies than this has no one place.
const MOST_COPIES: usize = 1000;
const QUOTES: [char; 3] = ['"', '\'', '`'];

pub struct TextSearch<'a> {
    texts: IndexSet<&'a str>,
    /// The texts by the hash of their first words. Shorter prefixes have an entry too, possibly
    /// empty, so that a lookup can stop at the first unknown prefix.
    by_start: FxHashMap<u64, Vec<usize>>,
    /// Only those that hold a copy.
    pub files: Vec<File>,
    copies: Vec<Vec<Occurrence>>,
}

pub struct File {
    pub path: String,
    pub kind: FileKind,
    pub lines: Vec<String>,
    /// For each line: it goes on with a text that started above, so its indentation says nothing.
    pub is_within_a_text: Vec<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Occurrence {
    pub file: usize,
    /// Both count from 0.
    pub line: usize,
    pub last_line: usize,
    /// It is a string, and not a comment or a line of a docstring.
    pub is_quoted: bool,
    pub fit: Fit,
}

/// From worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fit {
    pub words: usize,
    /// All the text's words match, and a closing quote or a line break follows them.
    pub is_whole: bool,
    /// Even the punctuation is the same.
    pub is_exact: bool,
}

impl<'a> TextSearch<'a> {
    pub fn new(texts: IndexSet<&'a str>) -> Self {
        let mut by_start: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (index, text) in texts.iter().enumerate() {
            let mut hasher = FxHasher::default();
            for word in SourceWords::new(text, 0).take(KEY_WORDS) {
                text[word].hash(&mut hasher);
                by_start.entry(hasher.finish()).or_default();
            }
            by_start.entry(hasher.finish()).or_default().push(index);
        }
        Self {
            copies: vec![Vec::new(); texts.len()],
            texts,
            by_start,
            files: Vec::new(),
        }
    }

    pub fn copies_of(&self, text: &str) -> &[Occurrence] {
        match self.texts.get_index_of(text) {
            Some(index) if self.copies[index].len() < MOST_COPIES => &self.copies[index],
            _ => &[],
        }
    }

    pub fn read(&mut self, path: &str, kind: FileKind, source: &str) {
        let mut found = Vec::new();
        let mut gap_start = 0;
        for word in SourceWords::new(source, 0) {
            let gap = &source[gap_start..word.start];
            gap_start = word.end;
            let quote = gap.bytes().rfind(|byte| b"\"'`".contains(byte));
            let opens_a_text = quote.is_some() || gap.bytes().any(|byte| b":=/*#".contains(&byte));
            if opens_a_text {
                for (text, fit, end) in self.best_fits(source, word.start, quote) {
                    found.push((text, fit, word.start..end, quote.is_some()));
                }
            }
        }
        if found.is_empty() {
            return;
        }
        let breaks: Vec<_> = source
            .match_indices('\n')
            .map(|(position, _)| position)
            .collect();
        let line_of = |position| breaks.partition_point(|end| *end < position);
        let mut is_within_a_text = vec![false; breaks.len() + 1];
        for (text, fit, span, is_quoted) in found {
            let copy = Occurrence {
                file: self.files.len(),
                line: line_of(span.start),
                last_line: line_of(span.end),
                is_quoted,
                fit,
            };
            is_within_a_text[copy.line + 1..=copy.last_line].fill(true);
            self.copies[text].push(copy);
        }
        self.files.push(File {
            path: path.to_owned(),
            kind,
            lines: source.split('\n').map(str::to_owned).collect(),
            is_within_a_text,
        });
    }

    /// The texts that fit best at this word, each with the end of what it matches.
    fn best_fits(&self, source: &str, start: usize, quote: Option<u8>) -> Vec<(usize, Fit, usize)> {
        let mut fits = Vec::new();
        let mut hasher = FxHasher::default();
        for word in SourceWords::new(source, start).take(KEY_WORDS) {
            source[word].hash(&mut hasher);
            let Some(texts) = self.by_start.get(&hasher.finish()) else {
                break;
            };
            // A template gives many texts with one start, and comparing each with each would take long.
            for &text in texts.iter().take(MOST_COPIES) {
                if self.copies[text].len() < MOST_COPIES
                    && let Some((fit, end)) = fit(self.texts[text], source, start, quote)
                {
                    fits.push((text, fit, end));
                }
            }
        }
        let best = fits.iter().map(|(_, fit, _)| *fit).max();
        fits.retain(|(_, fit, _)| Some(*fit) == best);
        fits
    }
}

/// `None` if too little of the text stands there.
fn fit(text: &str, source: &str, start: usize, quote: Option<u8>) -> Option<(Fit, usize)> {
    let mut written = SourceWords::new(source, start);
    let mut words = 0;
    let mut end = start;
    let mut has_all_words = true;
    for word in SourceWords::new(text, 0) {
        match written.next() {
            Some(found) if source[found.clone()] == text[word] => end = found.end,
            _ => {
                has_all_words = false;
                break;
            }
        }
        words += 1;
    }
    let next_word = SourceWords::new(source, end).next();
    let after = &source[end..next_word.map_or(source.len(), |word| word.start)];
    let is_closed = after.contains('\n')
        || match quote {
            Some(quote) => after.contains(char::from(quote)),
            None => after.contains(QUOTES),
        };
    let from_first_word = text.trim_start_matches(|character: char| !character.is_alphanumeric());
    let fit = Fit {
        words,
        is_whole: has_all_words && is_closed,
        is_exact: source[start..]
            .strip_prefix(from_first_word)
            .is_some_and(|rest| rest.starts_with(QUOTES)),
    };
    (fit.is_whole || words >= KEY_WORDS).then_some((fit, end))
}
