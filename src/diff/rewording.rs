//! A reworded text in one clause: what it lost and gained, by its largest edits.

use itertools::Itertools;

use super::ideas::differ_only_in_whitespace;
use super::{Words, word_diff};
use crate::base::secrets::Secrets;
use crate::base::words::{plural, quoted, shorten};

const LONGEST_QUOTE: usize = 200;
const EDITS_SHOWN: usize = 3;
/// Edits with no more words than this between them are one, and a shorter edit is shown in its context.
const FEW_WORDS: usize = 3;

#[derive(Default)]
struct Edit {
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
    let [before, after] =
        [before, after].map(|text| secrets.scrub(text).split_whitespace().join(" "));
    if after.is_empty() {
        return Some(format!("{subject} removed"));
    }
    let edits = edits(word_diff::between(&before, &after));
    // Pieces of a short text would say less than the text itself.
    if edits.len() > 1 && before.len().max(after.len()) <= LONGEST_QUOTE {
        return Some(format!(
            "{subject} changed from {} to {}",
            quoted(&before),
            quoted(&after)
        ));
    }
    let size = |(_, edit): &(usize, &Edit)| edit.lost.len() + edit.gained.len();
    let largest = edits.iter().enumerate().k_largest_by_key(EDITS_SHOWN, size);
    let mut parts: Vec<_> = largest
        .sorted_by_key(|(position, _)| *position)
        .map(|(_, edit)| edit.in_words())
        .collect();
    if edits.len() > EDITS_SHOWN {
        parts.push(plural(edits.len() - EDITS_SHOWN, "smaller edit"));
    }
    (!parts.is_empty()).then(|| format!("{subject} changed ({})", parts.join("; ")))
}

/// An edit that is made in several places counts once.
fn edits(runs: Vec<Words>) -> Vec<Edit> {
    let mut edits = vec![Edit::default()];
    let count = runs.len();
    for (index, run) in runs.into_iter().enumerate() {
        let last = edits.len() - 1;
        let edit = &mut edits[last];
        match run {
            Words::Removed(text) => edit.lost += &text,
            Words::Added(text) => edit.gained += &text,
            Words::Same(text)
                if index > 0 && index + 1 < count && words(&text).len() <= FEW_WORDS =>
            {
                edit.lost += &text;
                edit.gained += &text;
            }
            Words::Same(text) => {
                edit.after.clone_from(&text);
                edits.push(Edit {
                    before: text,
                    ..Edit::default()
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

impl Edit {
    fn in_words(&self) -> String {
        let quote = |text: &str| quoted(&shorten(text.trim(), LONGEST_QUOTE));
        let [lost, gained] = [&self.lost, &self.gained].map(|text| words(text));
        let is_sentence = |words: &[&str]| {
            words.len() > FEW_WORDS
                || words
                    .first()
                    .is_some_and(|word| word.starts_with(char::is_uppercase))
        };
        if lost.is_empty() && is_sentence(&gained) {
            return format!("adds {}", quote(&self.gained));
        } else if gained.is_empty() && is_sentence(&lost) {
            return format!("drops {}", quote(&self.lost));
        }
        let context = if lost.len().min(gained.len()) <= FEW_WORDS {
            2
        } else {
            0
        };
        let (before, after) = (words(&self.before), words(&self.after));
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
