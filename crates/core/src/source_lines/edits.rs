//! Where an edit to a text was made, found by the words around it.
//!
//! A description can be joined from several files, or made from a data file, so the line on which it
//! starts need not be the one that changed.

use aho_corasick::AhoCorasick;
use itertools::Itertools;

use super::Location;
use super::paths::FileKind;
use super::words::SourceWords;

const WORDS_ON_EACH_SIDE: usize = 4;
const MOST_ADDED_WORDS: usize = 12;
/// Fewer words than these can stand in a file by chance.
const FEWEST_WORDS: usize = 4;

struct Phrase {
    edit: usize,
    /// Its words, with a space between them and at each end.
    text: String,
    /// The number of words before the first that changed.
    lead: usize,
    copies: Vec<(FileKind, Location)>,
}

pub struct EditSearch {
    /// Those of one edit stand together, the most telling first.
    phrases: Vec<Phrase>,
    matcher: AhoCorasick,
}

fn words_of(text: &str) -> Vec<&str> {
    SourceWords::new(text, 0).map(|word| &text[word]).collect()
}

/// The phrases to search for: the added words with context on both sides, on one side, and on none.
fn phrases(edit: usize, texts: &[String; 3]) -> Vec<Phrase> {
    let [before, mut added, mut after] = texts.each_ref().map(|text| words_of(text));
    if added.len() > MOST_ADDED_WORDS {
        added.truncate(MOST_ADDED_WORDS);
        after.clear();
    }
    let before = &before[before.len().saturating_sub(WORDS_ON_EACH_SIDE)..];
    after.truncate(WORDS_ON_EACH_SIDE);
    let mut sides = vec![(before, &after[..])];
    // A pure removal needs context on both sides, since one side alone also matches unedited
    // copies.
    if !added.is_empty() {
        sides.extend([(before, &[][..]), (&[], &after), (&[], &[])]);
    }
    let phrase = |(before, after): (&[&str], &[&str])| {
        let words = [before, &added, after].concat();
        (words.len() >= FEWEST_WORDS).then(|| Phrase {
            edit,
            text: format!(" {} ", words.join(" ")),
            lead: before.len().min(words.len() - 1),
            copies: Vec::new(),
        })
    };
    sides.into_iter().filter_map(phrase).collect()
}

impl EditSearch {
    /// Each edit is the text before it, what it adds, and the text after it. `None` if there is
    /// nothing to look for.
    pub fn new(edits: &[[String; 3]]) -> Option<Self> {
        let each = edits.iter().enumerate();
        let phrases: Vec<_> = each
            .flat_map(|(index, edit)| phrases(index, edit))
            .collect();
        let matcher = AhoCorasick::new(phrases.iter().map(|phrase| &phrase.text)).ok()?;
        (!phrases.is_empty()).then_some(Self { phrases, matcher })
    }

    pub fn read(&mut self, path: &str, kind: FileKind, source: &str) {
        let mut text = String::from(" ");
        // Where each word starts, in `text` and in the source.
        let mut starts = Vec::new();
        for word in SourceWords::new(source, 0) {
            starts.push((text.len(), word.start));
            text.extend([&source[word], " "]);
        }
        for found in self.matcher.find_overlapping_iter(&text) {
            let phrase = &mut self.phrases[found.pattern().as_usize()];
            // Two matches in one kind of file already make the phrase ambiguous, so keep no more.
            if phrase
                .copies
                .iter()
                .filter(|(known, _)| *known == kind)
                .count()
                < 2
            {
                let word =
                    starts.partition_point(|(start, _)| *start <= found.start()) + phrase.lead;
                let line = source[..starts[word].1].matches('\n').count() + 1;
                phrase.copies.push((
                    kind,
                    Location {
                        file: path.to_owned(),
                        line,
                    },
                ));
            }
        }
    }

    /// The index and the place of each edit that stands in one place.
    pub fn finish(self) -> Vec<(usize, Location)> {
        let found = self
            .phrases
            .into_iter()
            .filter(|phrase| !phrase.copies.is_empty());
        let only_copy = |phrase: Phrase| {
            let best = phrase.copies.into_iter().max_set_by_key(|(kind, _)| *kind);
            Some((phrase.edit, best.into_iter().exactly_one().ok()?.1))
        };
        found
            .unique_by(|phrase| phrase.edit)
            .filter_map(only_copy)
            .collect()
    }
}
