//! A reworded text in a few words. The words themselves are in its word diff.

use itertools::Itertools;

use super::word_diff::{self, differ_only_in_whitespace};
use super::{Sides, WordRun};
use crate::secrets::Secrets;
use crate::text::phrases::{plural, quoted, shorten};
use crate::text::prose;
use crate::text::sentences::{sentences, word_count};

const LONGEST_QUOTE: usize = 230;
/// An edit of no more words than this is quoted.
const FEW_WORDS: usize = 6;
/// Shorter lines, such as "Default: false.", stand twice for good reasons.
const WORDS_OF_A_PASSAGE: usize = 12;

/// More are counted in words.
const MOST_SENTENCES_COUNTED: usize = 20;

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
            let [new, old] = [new, old].map(|text| text.trim_end_matches([',', ';', ')']));
            (new != old).then(|| format!("says {} in place of {}", quote(new), quote(old)))
        }
        _ => None,
    }
}

fn count_the_edits(before: &str, after: &str) -> String {
    let [removed, added] = surplus([before, after].map(|text| text.split_whitespace().collect()))
        .map(|words| words.len());
    // A sentence gets a full stop when another is put after it.
    let [old, new] = [before, after].map(|text| {
        let spans = prose::statements(text, |_| false).into_iter();
        spans
            .map(|span| {
                text[span]
                    .trim_end_matches('.')
                    .split_whitespace()
                    .join(" ")
            })
            .collect_vec()
    });
    let [gone, come] = surplus([&old, &new].map(|all| all.iter().map(String::as_str).collect()));
    // The lines of a list or of an example are no sentences.
    let are_sentences = |parts: &[&str], text: &str| {
        let text = text.split_whitespace().join(" ");
        parts.len() <= MOST_SENTENCES_COUNTED
            && parts.iter().all(|part| {
                part.starts_with(char::is_uppercase) && text.contains(&format!("{part}."))
            })
    };
    match (&gone[..], &come[..], removed, added) {
        (.., 0, 0) => "is reordered".to_owned(),
        ([], [_, ..], ..) if are_sentences(&come, after) => {
            format!("gains {}", plural(come.len(), "sentence"))
        }
        ([_, ..], [], ..) if are_sentences(&gone, before) => {
            format!("loses {}", plural(gone.len(), "sentence"))
        }
        (.., 0, added) => format!("gains {}", plural(added, "word")),
        (.., removed, 0) => format!("loses {}", plural(removed, "word")),
        _ if 2 * removed > word_count(before) => format!("rewritten (+{added}/-{removed} words)"),
        _ => format!("edited (+{added}/-{removed} words)"),
    }
}

/// The items that only the first list has, and those that only the second has.
fn surplus(lists: [Vec<&str>; 2]) -> [Vec<&str>; 2] {
    let [old, new] = lists.map(|items| items.into_iter().counts());
    [(&old, &new), (&new, &old)].map(|(own, other)| {
        let beyond = |(item, count): (&&'_ str, &usize)| {
            count.saturating_sub(other.get(item).copied().unwrap_or(0))
        };
        own.iter()
            .flat_map(|entry| std::iter::repeat_n(*entry.0, beyond(entry)))
            .collect()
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
