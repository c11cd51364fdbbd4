//! A reworded text in a few words. The words themselves are in its word diff.

use itertools::Itertools;

use super::word_diff::{self, differ_only_in_whitespace};
use super::{Sides, WordRun};
use crate::secrets::Secrets;
use crate::text::phrases::{plural, quoted, shorten};
use crate::text::sentences::{sentences, word_count};

const LONGEST_QUOTE: usize = 230;
/// An edit of no more words than this is quoted.
const FEW_WORDS: usize = 6;
/// Shorter lines, such as "Default: false.", stand twice for good reasons.
const WORDS_OF_A_PASSAGE: usize = 12;

pub struct Rewording {
    /// Such as "2 sentences added".
    pub summary: String,
    /// All that was removed and added. Two texts that were edited alike have the same.
    pub edited_words: String,
}

/// `None` if only whitespace changed.
pub fn describe(before: &str, after: &str, sides: &Sides) -> Option<Rewording> {
    if differ_only_in_whitespace(before, after) {
        return None;
    }
    let [before, after] = [before, after].map(|text| sides.secrets.scrub(text));
    let mut runs = word_diff::between(&before, &after);
    runs.retain(|run| !matches!(run, WordRun::Same(_)));
    let summary = if after.trim().is_empty() {
        "removed".to_owned()
    } else if before.trim().is_empty() {
        "added".to_owned()
    } else {
        (pasted_twice(&before, &after, sides))
            .or_else(|| quote_a_small_edit(&runs))
            .unwrap_or_else(|| count_the_edits(&before, &after))
    };
    Some(Rewording {
        summary,
        edited_words: format!("{runs:?}"),
    })
}

fn pasted_twice(before: &str, after: &str, sides: &Sides) -> Option<String> {
    let [old, new] = [before, after].map(|text| sentences(text).counts());
    let is_doubled =
        |sentence: &str| new[sentence] > old.get(sentence).copied().unwrap_or(0).max(1);
    let all: Vec<_> = sentences(after).collect();
    let passages = all.chunk_by(|one, other| is_doubled(one) == is_doubled(other));
    let copy = passages
        .filter(|passage| is_doubled(passage[0]))
        .map(|passage| passage.iter().unique().join(" "))
        .max_by_key(String::len)
        .filter(|copy| word_count(copy) >= WORDS_OF_A_PASSAGE)?;
    let cost = plural(sides.meter.text(&copy), "token");
    Some(format!(
        "has a passage that now appears twice, which costs {cost}"
    ))
}

fn quote_a_small_edit(runs: &[WordRun]) -> Option<String> {
    let is_short = |text: &str| (1..=FEW_WORDS).contains(&word_count(text)) && text.len() <= 45;
    match runs {
        [WordRun::Added(new)] if is_short(new) => Some(format!("gains {}", quote(new))),
        [WordRun::Removed(old)] if is_short(old) => Some(format!("loses {}", quote(old))),
        [WordRun::Removed(old), WordRun::Added(new)]
            if is_short(&format!("{old} {new}")) && is_short(old) && is_short(new) =>
        {
            Some(format!("says {} in place of {}", quote(new), quote(old)))
        }
        _ => None,
    }
}

fn count_the_edits(before: &str, after: &str) -> String {
    // A sentence gets a full stop when another is put after it.
    let in_sentences = |text| {
        sentences(text)
            .map(|sentence| sentence.trim_end_matches('.'))
            .collect()
    };
    let in_words = |text| str::split_whitespace(text).collect();
    match [
        surplus(in_sentences(before), in_sentences(after)),
        surplus(in_words(before), in_words(after)),
    ] {
        [[0, 0], _] | [_, [0, 0]] => "is reordered or repunctuated".to_owned(),
        [[0, added], _] => format!("gains {}", plural(added, "sentence")),
        [[removed, 0], _] => format!("loses {}", plural(removed, "sentence")),
        [_, [0, added]] => format!("gains {}", plural(added, "word")),
        [_, [removed, 0]] => format!("loses {}", plural(removed, "word")),
        [_, [removed, added]] => {
            let verb = if 2 * removed > word_count(before) {
                "rewritten"
            } else {
                "edited"
            };
            format!("{verb} (+{added}/-{removed} words)")
        }
    }
}

/// How many items only the first list has, and how many only the second.
fn surplus(old: Vec<&str>, new: Vec<&str>) -> [usize; 2] {
    let [old, new] = [old, new].map(|items| items.into_iter().counts());
    [(&old, &new), (&new, &old)].map(|(own, other)| {
        let beyond = |(item, count): (&&str, &usize)| {
            count.saturating_sub(other.get(item).copied().unwrap_or(0))
        };
        own.iter().map(beyond).sum()
    })
}

/// As much of a text as one quote holds, to say what its owner is for.
pub fn opening(text: &str, secrets: &Secrets) -> Option<String> {
    (!text.trim().is_empty()).then(|| quote(&secrets.scrub(text)))
}

fn quote(text: &str) -> String {
    // A backtick cannot stand in the quote, and an apostrophe would make a text of `null`.
    let line = text.replace('`', "").split_whitespace().join(" ");
    quoted(&shorten(&line, LONGEST_QUOTE))
}
