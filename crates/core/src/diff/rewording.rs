//! A reworded text in one clause: the sentences that it lost, gained and changed.

use std::collections::HashSet;

use itertools::Itertools;

use super::word_diff::differ_only_in_whitespace;
use super::{WordRun, word_diff};
use crate::secrets::Secrets;
use crate::text::phrases::{plural, quoted, series, shorten};

const LONGEST_QUOTE: usize = 230;
const EDITS_SHOWN: usize = 6;
const SENTENCES_SHOWN: usize = 6;
const RULE_WORDS: [&str; 10] = [
    "must", "required", "requires", "only", "never", "not", "either", "instead", "first", "before",
];
const SHORTEST_WRAPPED_LINE: usize = 50;
/// Edits with no more words than this between them are one.
const FEW_WORDS: usize = 3;
/// Two sentences that share this much of their words are one sentence, reworded.
const ALIKE: f32 = 0.5;
/// Pairing sentences is quadratic.
const MOST_PAIRS: usize = 900;

#[derive(Default)]
struct SentenceEdit {
    lost: String,
    gained: String,
    /// The unchanged text on each side.
    before: String,
    after: String,
}

/// `None` if only whitespace changed.
pub fn describe(subject: &str, before: &str, after: &str, secrets: &Secrets) -> Option<String> {
    if differ_only_in_whitespace(before, after) {
        return None;
    }
    let [before, after] = [before, after].map(|text| secrets.scrub(text));
    if after.trim().is_empty() {
        return Some(format!("{subject} removed"));
    }
    let [old, new] = [&before, &after].map(|text| sentences(text));
    let [mut lost, gained] = [(&old, &new), (&new, &old)].map(|(own, other)| {
        // A sentence gets a full stop when another is put after it.
        let bare = |sentence: &'_ String| {
            if old.len() == new.len() {
                sentence.clone()
            } else {
                sentence.trim_end_matches('.').to_owned()
            }
        };
        let kept: HashSet<_> = other.iter().map(bare).collect();
        Vec::from_iter(
            own.iter()
                .filter(|sentence| !kept.contains(&bare(sentence))),
        )
    });
    let mut parts = Vec::new();
    let mut added = Vec::new();
    let may_pair = lost.len() * gained.len() <= MOST_PAIRS;
    let is_one_for_one = lost.len() == 1 && gained.len() == 1;
    for sentence in gained {
        let likeness = |old: &&String| likeness(old, sentence);
        let nearest = lost
            .iter()
            .take_while(|_| may_pair)
            .position_max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
        match nearest.filter(|position| is_one_for_one || likeness(&lost[*position]) >= ALIKE) {
            Some(position) => parts.extend(reworded(lost.remove(position), sentence)),
            None => added.push(sentence),
        }
    }
    let whole = [("drops", lost), ("adds", added)]
        .into_iter()
        .filter(|(_, sentences)| !sentences.is_empty());
    let mut parts: Vec<_> = whole
        .map(|(verb, sentences)| format!("{verb} {}", passage(&sentences)))
        .chain(copies("drops", &old, &new))
        .chain(copies("adds", &new, &old))
        .chain(parts)
        .unique()
        .collect();
    if parts.len() > EDITS_SHOWN {
        let rest = parts.split_off(EDITS_SHOWN - 1);
        parts.push(plural(rest.len(), "more edit"));
    }
    if parts.is_empty() {
        parts.push("its sentences are in another order, or repeated".to_owned());
    }
    Some(format!("{subject} changed ({})", parts.join("; ")))
}

/// Sentences that both texts have, and `own` more often. Only its place tells what a copy is about.
fn copies(verb: &str, own: &[String], other: &[String]) -> Vec<String> {
    let [own_counts, other_counts] = [own, other].map(|text| text.iter().counts());
    let is_a_copy = |sentence: &String| {
        other_counts
            .get(sentence)
            .is_some_and(|count| *count < own_counts[sentence])
    };
    let old_places: HashSet<_> = other.windows(2).collect();
    own.windows(2)
        .filter(|pair| is_a_copy(&pair[1]) && !old_places.contains(pair))
        .filter(|pair| words(&pair[1]).len() > 1)
        .map(|pair| format!("{verb} {} after {}", quote(&pair[1]), quote(&pair[0])))
        .collect()
}

/// The opening of a text, to say what its owner is for.
pub fn first_sentence(text: &str, secrets: &Secrets) -> Option<String> {
    Some(quote(sentences(&secrets.scrub(text)).first()?))
}

/// As much of a text as one quote holds.
pub fn opening(text: &str, secrets: &Secrets) -> Option<String> {
    let text = words(&secrets.scrub(text)).join(" ");
    (!text.is_empty()).then(|| quote(&text))
}

/// A line counts as a sentence too, since lists and examples have no full stops.
fn sentences(text: &str) -> Vec<String> {
    let mut sentences = Vec::new();
    for line in &unwrapped(text) {
        let ends_one = |word: &&str, next: &&str| {
            word.ends_with(['.', '!', '?'])
                && !["e.g.", "i.e.", "(e.g."].contains(word)
                && next.starts_with(|first: char| first.is_uppercase() || "'\"`".contains(first))
        };
        sentences.extend(
            words(line)
                .chunk_by(|word, next| !ends_one(word, next))
                .map(|words| words.join(" ")),
        );
    }
    sentences
}

/// The lines, with those joined that were only wrapped to fit a page.
fn unwrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for line in text.lines().map(str::trim) {
        let first_word = line.split(' ').next().unwrap_or_default();
        let goes_on = line.starts_with(char::is_lowercase) && !first_word.contains(['(', '=', ':']);
        match lines.last_mut() {
            Some(last)
                if goes_on
                    && last.len() >= SHORTEST_WRAPPED_LINE
                    && !last.ends_with(['.', ':']) =>
            {
                last.extend([" ", line])
            }
            _ => lines.push(line.to_owned()),
        }
    }
    lines
}

fn likeness(one: &str, other: &str) -> f32 {
    let [one, other] = [one, other].map(|text| {
        text.split(|character: char| !character.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(200)
            .collect::<HashSet<_>>()
    });
    2.0 * one.intersection(&other).count() as f32 / (one.len() + other.len()).max(1) as f32
}

fn quote(text: &str) -> String {
    // A backtick cannot stand in the quote, and an apostrophe would make a text of `null`.
    quoted(&shorten(&text.trim().replace('`', ""), LONGEST_QUOTE))
}

/// Rules steer a model most, and other prose more than examples and headings, which are left out first.
fn passage(sentences: &[&String]) -> String {
    let is_prose =
        |sentence: &str| words(sentence).len() > FEW_WORDS && !sentence.contains(['=', '{']);
    let is_a_rule = |sentence: &str| {
        sentence
            .split(|character: char| !character.is_alphabetic())
            .any(|word| RULE_WORDS.contains(&word.to_lowercase().as_str()))
    };
    // To say that one line is left out would take nearly as much room as the line.
    let shown = if sentences.len() == SENTENCES_SHOWN + 1 {
        sentences.len()
    } else {
        SENTENCES_SHOWN
    };
    let chosen = (0..sentences.len())
        .sorted_by_key(|position| {
            let sentence = sentences[*position];
            (!is_prose(sentence), !is_a_rule(sentence))
        })
        .take(shown)
        .sorted();
    let mut parts: Vec<_> = chosen
        .map(|position| quote(sentences[position].trim_start_matches("- ")))
        .collect();
    if sentences.len() > shown {
        parts.push(plural(sentences.len() - shown, "more line"));
    }
    series(parts, usize::MAX)
}

fn reworded(old: &str, new: &str) -> Vec<String> {
    let edits = edits(word_diff::between(old, new));
    // Pieces of a sentence would say less than the sentence itself.
    let longest = old.len().max(new.len());
    if longest <= LONGEST_QUOTE / 2 || (edits.len() > 1 && longest <= LONGEST_QUOTE) {
        return vec![format!("{} became {}", quote(old), quote(new))];
    }
    edits.iter().map(SentenceEdit::in_words).collect()
}

/// An edit that is made in several places counts once.
fn edits(runs: Vec<WordRun>) -> Vec<SentenceEdit> {
    let mut edits = vec![SentenceEdit::default()];
    let count = runs.len();
    for (index, run) in runs.into_iter().enumerate() {
        let last = edits.len() - 1;
        let edit = &mut edits[last];
        match run {
            WordRun::Removed(text) => edit.lost += &text,
            WordRun::Added(text) => edit.gained += &text,
            WordRun::Same(text)
                if index > 0 && index + 1 < count && words(&text).len() <= FEW_WORDS =>
            {
                edit.lost += &text;
                edit.gained += &text;
            }
            WordRun::Same(text) => {
                edit.after.clone_from(&text);
                edits.push(SentenceEdit {
                    before: text,
                    ..SentenceEdit::default()
                });
            }
        }
    }
    edits.retain(|edit| edit.lost != edit.gained);
    edits
        .into_iter()
        .unique_by(|edit| (edit.lost.clone(), edit.gained.clone()))
        .collect()
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}

impl SentenceEdit {
    fn in_words(&self) -> String {
        let [lost, gained, before, after] =
            [&self.lost, &self.gained, &self.before, &self.after].map(|text| words(text));
        if lost.is_empty() && gained.len() > FEW_WORDS {
            return format!("adds {}", quote(&self.gained));
        } else if gained.is_empty() && lost.len() > FEW_WORDS {
            return format!("drops {}", quote(&self.lost));
        }
        // A few words mean little without their neighbours.
        let context = if lost.len().min(gained.len()) <= FEW_WORDS {
            FEW_WORDS
        } else {
            0
        };
        let before = &before[before.len().saturating_sub(context)..];
        let in_context = |own: &[&str]| {
            quote(
                &[before, own, &after[..context.min(after.len())]]
                    .concat()
                    .join(" "),
            )
        };
        format!("{} became {}", in_context(&lost), in_context(&gained))
    }
}
