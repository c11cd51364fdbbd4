//! What to change so that a search finds a task's tool.

use super::attempt::{Attempt, Searcher};
use super::{Miss, Task};
use crate::secrets::Secrets;
use crate::text::phrases::{quoted, series};
use crate::text::similarity::terms;

const WORDS_SHOWN: usize = 5;

pub fn advise(
    miss: Miss,
    task: &Task,
    attempt: &Attempt,
    searcher: &Searcher,
    secrets: &Secrets,
) -> String {
    let Some(tool) = searcher.tool_of(task) else {
        return match miss {
            Miss::NotListed => "The server lists no such tool. Correct the task, or remove it.",
            _ => "The client drops this tool or hides it, so no search can return it. Fix its problem in that client, if it has one.",
        }
        .to_owned();
    };
    let rules = searcher.search.rules;
    let query = attempt.shown_query(task, searcher, secrets);
    let mut missing = searcher.words_for(tool, &query).missing;
    // A number or a `<placeholder>` is an argument, and does not belong in a description.
    missing.retain(|word| word.starts_with(char::is_alphabetic));
    let name_parts = terms(tool);
    let is_in_the_name = |word: &mut String| {
        let word = word.to_lowercase();
        let is_its_form = |part: &String| part.trim_end_matches('s') == word.trim_end_matches('s');
        !rules.splits_names && name_parts.iter().any(is_its_form)
    };
    let only_in_the_name: Vec<_> = missing.extract_if(.., is_in_the_name).collect();

    let mut sentences = Vec::new();
    if !only_in_the_name.is_empty() {
        sentences.push(format!(
            "This search does not split {} into words, so its description must hold {}.",
            quoted(tool),
            listed(&only_in_the_name)
        ));
    }
    if !missing.is_empty() {
        sentences.push(format!(
            "Nothing in the tool matches {}. Add the words that fit it to {}.",
            listed(&missing),
            rules.place_for_words
        ));
    }
    let has_every_word = sentences.is_empty();
    if let Some(&rival) = attempt.first_hits.first() {
        let name = quoted(searcher.name(rival));
        let words = searcher.words_in_favour(rival, tool, &query);
        sentences.push(match rival.score {
            None => format!("The query is taken for the name of {name}."),
            Some(_) if words.is_empty() => format!("It ties with {name} and others."),
            Some(_) => format!(
                "{name} comes first, because it matches {}.",
                listed(&words[..words.len().min(3)])
            ),
        });
    }
    if has_every_word {
        sentences.push(rules.against_rivals.to_owned());
    }
    sentences.join(" ")
}

fn listed(words: &[String]) -> String {
    series(words.iter().map(|word| quoted(word)), WORDS_SHOWN)
}
