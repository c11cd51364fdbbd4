//! New and edited text as runs of words, with long unchanged stretches cut short.

use std::iter::zip;

use similar::{ChangeTag, TextDiff};

use super::WordRun;
use crate::text::phrases::shorten;

const CONTEXT_WORDS: usize = 6;
/// Diffing is quadratic at worst; a longer change is shown as one replacement.
const MOST_DIFFED_BYTES: usize = 10_000;
const MOST_ALIGNED_BYTES: usize = 100_000;
const MOST_ALIGNED_LINES: usize = 2000;
const LONGEST_RUN: usize = 10_000;
const MOST_RUNS: usize = 150;

/// The start that two texts share, what each has next, and the end that they share.
pub fn split_at_the_changes(before: &str, after: &str) -> [String; 4] {
    let before: Vec<_> = words(before).collect();
    let after: Vec<_> = words(after).collect();
    let is_same = |(one, other): &(&&str, &&str)| one == other;
    let head = zip(&before, &after).take_while(is_same).count();
    let from_the_end = zip(before[head..].iter().rev(), after[head..].iter().rev());
    let tail = from_the_end.take_while(is_same).count();
    [
        &before[..head],
        &before[head..before.len() - tail],
        &after[head..after.len() - tail],
        &before[before.len() - tail..],
    ]
    .map(<[_]>::concat)
}

pub fn between(before: &str, after: &str) -> Vec<WordRun> {
    let [start, removed, added, ending] = split_at_the_changes(before, after);
    let mut runs = vec![(ChangeTag::Equal, start)];
    let mut pending_removed = String::new();
    let mut pending_added = String::new();
    let mut flush = |removed: &mut String, added: &mut String, same: &str| {
        let run = [
            (ChangeTag::Delete, std::mem::take(removed)),
            (ChangeTag::Insert, std::mem::take(added)),
            (ChangeTag::Equal, same.to_owned()),
        ];
        for (tag, text) in run.into_iter().filter(|(_, text)| !text.is_empty()) {
            match runs.last_mut().filter(|last| last.0 == tag) {
                Some(last) => last.1.push_str(&text),
                None => runs.push((tag, text)),
            }
        }
    };
    for (old, new) in aligned(&removed, &added) {
        // A lone space between two changed words would chop one rewrite into many.
        let is_within_a_change = !pending_removed.is_empty() || !pending_added.is_empty();
        let is_only_space = old.trim().is_empty() && new.trim().is_empty();
        if (old == new && !is_only_space) || (is_only_space && !is_within_a_change) {
            flush(&mut pending_removed, &mut pending_added, &new);
        } else {
            pending_removed.push_str(&old);
            pending_added.push_str(&new);
        }
    }
    flush(&mut pending_removed, &mut pending_added, &ending);
    abridged(runs)
}

/// The two texts as pairs of stretches, each either equal or changed. Long texts are first aligned by line.
fn aligned(before: &str, after: &str) -> Vec<(String, String)> {
    let by_word = |(old, new): (String, String)| {
        if old == new || old.len() + new.len() > MOST_DIFFED_BYTES {
            return vec![(old, new)];
        }
        stretches(&TextDiff::from_words(old.as_str(), new.as_str()))
    };
    let bytes = before.len() + after.len();
    let lines = before.lines().count() + after.lines().count();
    if (MOST_DIFFED_BYTES..MOST_ALIGNED_BYTES).contains(&bytes) && lines <= MOST_ALIGNED_LINES {
        return stretches(&TextDiff::from_lines(before, after))
            .into_iter()
            .flat_map(by_word)
            .collect();
    }
    by_word((before.to_owned(), after.to_owned()))
}

fn stretches(diff: &TextDiff<str>) -> Vec<(String, String)> {
    let side = |op, skipped| {
        diff.iter_changes(op)
            .filter(|word| word.tag() != skipped)
            .map(|word| word.value())
            .collect()
    };
    diff.ops()
        .iter()
        .map(|op| (side(op, ChangeTag::Insert), side(op, ChangeTag::Delete)))
        .collect()
}

/// Words and single whitespace characters.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(char::is_whitespace)
        .flat_map(|word| <[_; 2]>::from(word.split_at(word.trim_end().len())))
        .flat_map(|word| word.split_inclusive(is_kana_or_han))
}

/// Chinese and Japanese put no space between words, so each such letter ends one.
pub fn is_kana_or_han(letter: char) -> bool {
    ('\u{3000}'..='\u{9FFF}').contains(&letter)
}

fn abridged(mut runs: Vec<(ChangeTag, String)>) -> Vec<WordRun> {
    runs.retain(|(_, text)| !text.is_empty());
    let last = runs.len().saturating_sub(1);
    let abridge = |(index, (tag, text)): (usize, (ChangeTag, String))| match tag {
        _ if index == MOST_RUNS => WordRun::Same(" …".to_owned()),
        ChangeTag::Delete => WordRun::Removed(shorten(&text, LONGEST_RUN)),
        ChangeTag::Insert => WordRun::Added(shorten(&text, LONGEST_RUN)),
        ChangeTag::Equal => WordRun::Same(shorten(
            &context(&text, index > 0, index < last),
            LONGEST_RUN,
        )),
    };
    runs.into_iter()
        .enumerate()
        .take(MOST_RUNS + 1)
        .map(abridge)
        .collect()
}

/// The words of an unchanged stretch that stand next to a change.
fn context(text: &str, follows_change: bool, precedes_change: bool) -> String {
    let words: Vec<_> = text.split_inclusive(' ').collect();
    let start = usize::from(follows_change) * CONTEXT_WORDS;
    let end = usize::from(precedes_change) * CONTEXT_WORDS;
    if words.len() <= start + end + 2 {
        return text.to_owned();
    }
    let ending = words[words.len() - end..].concat();
    format!("{}… {ending}", words[..start].concat())
}

pub fn differ_only_in_whitespace(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}
