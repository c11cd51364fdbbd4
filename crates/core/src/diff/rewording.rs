//! A reworded text in a few words. The words themselves are in its word diff.

use itertools::Itertools;

use super::word_diff::{self, differ_only_in_whitespace};
use super::{Gist, Sides, WordRun};
use crate::secrets::Secrets;
use crate::text::phrases::{plural, quoted, shorten, signed};
use crate::text::prose;
use crate::text::sentences::{sentences, word_count};

pub const DEPRECATION: &str = "changed to say deprecated";
pub const LONGEST_QUOTE: usize = 230;
/// An edit of no more words than this is quoted.
const FEW_WORDS: usize = 7;
const FEW_CHARACTERS: usize = 45;
const CHARACTERS_OF_TWO_QUOTES: usize = 64;
/// A shorter run of a larger edit says nothing by itself.
const FEWEST_TELLING_CHARACTERS: usize = 14;
/// A part that has this many words in a row in common with the other text was only edited.
const SHARED_WORDS_OF_AN_EDIT: usize = 3;
/// As in "This tool is deprecated".
const WORDS_BEFORE_A_DEPRECATION: usize = 3;
const MOST_SENTENCES_SEARCHED: usize = 100;
/// Shorter lines, such as "Default: false.", stand twice for good reasons.
const WORDS_OF_A_PASSAGE: usize = 12;

/// More are counted in words.
const MOST_SENTENCES_COUNTED: usize = 20;

pub struct Rewording {
    /// Such as "gains 2 sentences".
    pub summary: String,
    /// The summary, with the first words that came or went.
    pub with_excerpt: String,
    /// All that was removed and added. Two texts that were edited alike have the same.
    pub edited_words: String,
    pub is_newly_deprecated: bool,
}

impl Rewording {
    pub fn gist(&self, subject: &str) -> Gist {
        let change = if self.is_newly_deprecated {
            DEPRECATION
        } else {
            &self.summary
        };
        Gist::whole(format!("{subject} {change}"))
            .or_longer(format!("{subject} {}", self.with_excerpt))
    }
}

/// `None` if only whitespace changed.
pub fn describe(before: &str, after: &str, sides: &Sides) -> Option<Rewording> {
    if differ_only_in_whitespace(before, after) {
        return None;
    }
    let [before, after] = [before, after].map(|text| sides.secrets.scrub(text));
    let mut runs = word_diff::between(&before, &after);
    let told_in_full = if after.trim().is_empty() {
        Some("removed".to_owned())
    } else if before.trim().is_empty() {
        Some("added".to_owned())
    } else {
        pasted_twice(&before, &after, sides).or_else(|| quote_a_small_edit(&before, &after))
    };
    let (summary, with_excerpt) = match told_in_full {
        Some(summary) => (summary.clone(), summary),
        None => {
            let summary = count_the_edits(&before, &after, &runs);
            let lead = if summary.ends_with(" 1 sentence") {
                ":"
            } else {
                ", such as"
            };
            // A quote from one side of a larger rewording would pass for the whole of it.
            let quote = match summary.split(' ').next() {
                Some("gains") => excerpt(&after, &before).map(|words| format!("{lead} {words}")),
                Some("loses") => excerpt(&before, &after).map(|words| format!("{lead} {words}")),
                _ if says_deprecated(&after) && !says_deprecated(&before) => {
                    excerpt(&after, &before).map(|words| format!(", and now says {words}"))
                }
                _ => quote_the_first_of_a_few_edits(&runs).map(|edit| format!(", and {edit}")),
            };
            let with_excerpt = summary.clone() + &quote.unwrap_or_default();
            (summary, with_excerpt)
        }
    };
    runs.retain(|run| !matches!(run, WordRun::Same(_)));
    Some(Rewording {
        summary,
        with_excerpt,
        edited_words: format!("{runs:?}"),
        is_newly_deprecated: is_deprecated(&after) && !is_deprecated(&before),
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

/// All from the first changed word to the last, if that is short.
fn quote_a_small_edit(before: &str, after: &str) -> Option<String> {
    let [before, after] = [before, after].map(|text| text.split_whitespace().join(" "));
    let [_, old, new, _] = word_diff::split_at_the_changes(&before, &after);
    match (old.trim(), new.trim()) {
        ("", new) if is_short(new) => Some(format!("gains {}", quote(new))),
        (old, "") if is_short(old) => Some(format!("loses {}", quote(old))),
        (old, new) => quote_a_replacement(old, new),
    }
}

fn is_short(text: &str) -> bool {
    (1..=FEW_WORDS).contains(&word_count(text)) && text.chars().count() <= FEW_CHARACTERS
}

fn quote_a_replacement(old: &str, new: &str) -> Option<String> {
    let [new, old] = [new, old].map(|text| text.trim().trim_end_matches([',', ';']));
    let fits = old.chars().count() + new.chars().count() <= CHARACTERS_OF_TWO_QUOTES;
    (is_short(old) && is_short(new) && fits && new != old)
        .then(|| format!("says {} in place of {}", quote(new), quote(old)))
}

fn quote_the_first_of_a_few_edits(runs: &[WordRun]) -> Option<String> {
    let edited = |run: &WordRun| match run {
        WordRun::Added(text) | WordRun::Removed(text) => word_count(text),
        WordRun::Same(_) => 0,
    };
    if runs.iter().map(edited).sum::<usize>() > FEW_WORDS + 1 {
        return None;
    }
    runs.windows(2).find_map(|pair| match pair {
        [WordRun::Removed(old), WordRun::Added(new)] => quote_a_replacement(old, new),
        _ => None,
    })
}

/// The opening of the first sentence that `text` has and `other_side` lacks. Text that only moved is none.
fn excerpt(text: &str, other_side: &str) -> Option<String> {
    let other_side = other_side.split_whitespace().join(" ");
    let is_telling = |part: &&str| {
        let opening = first_words(part);
        let words = opening
            .trim_end_matches(['.', '…'])
            .split(' ')
            .collect_vec();
        let mut stretches = words.windows(SHARED_WORDS_OF_AN_EDIT.min(words.len()));
        opening.chars().count() >= FEWEST_TELLING_CHARACTERS
            && !stretches.any(|stretch| other_side.contains(&stretch.join(" ")))
    };
    let parts = first_sentences(text).into_iter().filter(is_telling);
    let part = parts.min_by_key(|part| !says_deprecated(part))?;
    Some(quote(&first_words(part)))
}

fn first_sentences(text: &str) -> Vec<&str> {
    let spans = prose::statements(text, |_| false).into_iter();
    spans
        .take(MOST_SENTENCES_SEARCHED)
        .map(|span| &text[span])
        .collect()
}

fn first_words(text: &str) -> String {
    let words = text.split_whitespace().take(FEW_WORDS + 1).collect_vec();
    let mut counts = (1..=words.len().min(FEW_WORDS)).rev();
    match counts.find(|count| is_short(&words[..*count].join(" "))) {
        Some(count) if count < words.len() => words[..count].join(" ") + "…",
        _ => shorten(&words.join(" "), FEW_CHARACTERS),
    }
}

/// Later in a text, the word is as likely to be about one value, or about another tool.
fn is_deprecated(text: &str) -> bool {
    let opening = text.split_whitespace().take(WORDS_BEFORE_A_DEPRECATION + 1);
    says_deprecated(&opening.collect::<String>())
}

fn says_deprecated(text: &str) -> bool {
    text.to_lowercase().contains("deprecated")
}

fn count_the_edits(before: &str, after: &str, runs: &[WordRun]) -> String {
    let (unit, units) = if is_without_spaces(before) || is_without_spaces(after) {
        (
            "character",
            [before, after].map(|text| {
                text.matches(|letter: char| !letter.is_whitespace())
                    .collect_vec()
            }),
        )
    } else {
        (
            "word",
            [before, after].map(|text| text.split_whitespace().map(bare).collect_vec()),
        )
    };
    let [removed, added] = surplus(units).map(|units| units.len());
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
    // A word that went from one place may be new in another, which hides it from the counts.
    let stretches = runs.split(|run| matches!(run, WordRun::Same(_)));
    let sides = stretches.map(|stretch| match stretch {
        [WordRun::Removed(old), WordRun::Added(new)] => (old.as_str(), new.as_str()),
        [WordRun::Removed(old)] => (old.as_str(), ""),
        [WordRun::Added(new)] => ("", new.as_str()),
        _ => ("", ""),
    });
    let only_adds = sides.clone().all(|(old, new)| new.contains(bare(old)));
    let only_removes = sides.clone().all(|(old, new)| old.contains(bare(new)));
    match (&gone[..], &come[..], removed, added) {
        (.., 0, 0) => "changes in order or punctuation".to_owned(),
        ([], [_, ..], ..) if are_sentences(&come, after) => {
            format!("gains {}", plural(come.len(), "sentence"))
        }
        ([_, ..], [], ..) if are_sentences(&gone, before) => {
            format!("loses {}", plural(gone.len(), "sentence"))
        }
        (.., 0, added) if !only_adds => {
            format!("edited (+{})", plural(added, unit))
        }
        (.., removed, 0) if !only_removes => {
            format!("edited (-{})", plural(removed, unit))
        }
        (.., 0, added) => format!("gains {}", plural(added, unit)),
        (.., removed, 0) => format!("loses {}", plural(removed, unit)),
        // Most characters that go are also among those that come, so only the balance is true.
        _ if unit == "character" => format!(
            "edited ({} characters)",
            signed(added as i64 - removed as i64)
        ),
        _ => format!("edited (+{added}/-{removed} words)"),
    }
}

/// A word is the same when its sentence goes on after it.
fn bare(word: &str) -> &str {
    word.trim().trim_end_matches(['.', ',', ';', ':'])
}

fn is_without_spaces(text: &str) -> bool {
    text.matches(word_diff::is_kana_or_han).count() > word_count(text)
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
