//! Edited text as runs of words, with long unchanged stretches cut short.

use std::iter::zip;

use similar::{ChangeTag, TextDiff};

use super::WordRun;
use crate::text::phrases::shorten;

const CONTEXT_WORDS: usize = 6;
/// Diffing is quadratic at worst; a longer change is shown as one replacement.
const MOST_DIFFED_BYTES: usize = 10_000;
const LONGEST_RUN: usize = 1500;
const MOST_RUNS: usize = 60;

pub fn between(before: &str, after: &str) -> Vec<WordRun> {
    let before: Vec<_> = words(before).collect();
    let after: Vec<_> = words(after).collect();
    let is_same = |(one, other): &(&&str, &&str)| one == other;
    let head = zip(&before, &after).take_while(is_same).count();
    let from_the_end = zip(before[head..].iter().rev(), after[head..].iter().rev());
    let tail = from_the_end.take_while(is_same).count();
    let removed = before[head..before.len() - tail].concat();
    let added = after[head..after.len() - tail].concat();

    let mut runs = vec![(ChangeTag::Equal, before[..head].concat())];
    let is_worth_diffing = !removed.is_empty()
        && !added.is_empty()
        && removed.len() + added.len() <= MOST_DIFFED_BYTES;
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
    if is_worth_diffing {
        let diff = TextDiff::from_words(removed.as_str(), added.as_str());
        for op in diff.ops() {
            let side = |skipped| {
                diff.iter_changes(op)
                    .filter(|word| word.tag() != skipped)
                    .map(|word| word.value())
                    .collect::<String>()
            };
            let old = side(ChangeTag::Insert);
            let new = side(ChangeTag::Delete);
            // A lone space between two changed words would chop one rewrite into many.
            if old == new && !old.trim().is_empty() {
                flush(&mut pending_removed, &mut pending_added, &old);
            } else {
                pending_removed.push_str(&old);
                pending_added.push_str(&new);
            }
        }
    } else {
        pending_removed = removed;
        pending_added = added;
    }
    let ending = before[before.len() - tail..].concat();
    flush(&mut pending_removed, &mut pending_added, &ending);
    abridged(runs)
}

/// Words and single whitespace characters.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(char::is_whitespace)
        .flat_map(|word| <[_; 2]>::from(word.split_at(word.trim_end().len())))
        .filter(|word| !word.is_empty())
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
