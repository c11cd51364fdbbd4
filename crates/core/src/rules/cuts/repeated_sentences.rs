//! Sentences that stand in many descriptions, or twice in one.

use std::borrow::Cow;
use std::cell::LazyCell;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::{Cut, ExaminedTool};
use crate::text::prose::{self, Span};
use crate::text::sentences::word_count;

const DESCRIPTIONS_SHARING_A_SENTENCE: usize = 3;
const SHORTEST_SENTENCE_WORDS: usize = 5;
/// A shorter one may rightly stand under two headings of one description.
const SHORTEST_PASTED_WORDS: usize = 8;

/// A description, split into sentences.
struct Description<'a> {
    tool_index: usize,
    path: String,
    text: &'a str,
    /// Each with its words, however they are spaced.
    sentences: Vec<(Span, Cow<'a, str>)>,
}

/// For each tool, the cuts that leave only the list's first copy of each sentence.
pub(super) fn in_each(tools: &[ExaminedTool]) -> Vec<Vec<Cut>> {
    let mut descriptions = Vec::new();
    for (tool_index, tool) in tools.iter().enumerate() {
        for (path, text) in tool.descriptions_for_the_model() {
            let spans = prose::statements(text, |line| tool.parameter_text.opens_an_item(line));
            let with_words = |span: Span| (span.clone(), plainly_spaced(&text[span]));
            descriptions.push(Description {
                tool_index,
                path,
                text,
                sentences: spans.into_iter().map(with_words).collect(),
            });
        }
    }
    let mut places = HashMap::new();
    for description in &descriptions {
        let sentences = description.sentences.iter().map(|(_, words)| &**words);
        for words in sentences.collect::<HashSet<_>>() {
            *places.entry(words).or_default() += 1;
        }
    }
    let mut seen = HashSet::new();
    let mut cuts = vec![Vec::new(); tools.len()];
    for description in &descriptions {
        let copies = copies_in(
            description,
            &tools[description.tool_index],
            &places,
            &mut seen,
        );
        if !copies.is_empty() {
            cuts[description.tool_index].push(Cut::rewrite(
                description.path.clone(),
                &prose::without(description.text, &copies),
            ));
        }
    }
    cuts
}

/// Without a bullet, and with one space between its words.
fn plainly_spaced(sentence: &str) -> Cow<'_, str> {
    let words = sentence.trim_start_matches(['-', '*', '•']).trim();
    let is_plain = words.bytes().all(|byte| (b' '..=b'~').contains(&byte)) && !words.contains("  ");
    if is_plain {
        words.into()
    } else {
        words.split_whitespace().join(" ").into()
    }
}

fn copies_in<'a>(
    description: &'a Description,
    tool: &ExaminedTool,
    places: &HashMap<&str, usize>,
    seen: &mut HashSet<&'a str>,
) -> Vec<Span> {
    let mut copies = Vec::new();
    let mut seen_here = HashSet::new();
    let names_a_parameter = |span: &Span| {
        let sentence = &description.text[span.clone()];
        description.path == "/description" && tool.parameter_text.is_the_last_description(sentence)
    };
    let with_values = LazyCell::new(|| {
        tool.parameter_text
            .statements_of_values(&description.path, description.text)
    });
    let states_values = |span: &Span| {
        let next = with_values.partition_point(|part| part.end <= span.start);
        with_values
            .get(next)
            .is_some_and(|part| part.start < span.end)
    };
    for (position, (span, words)) in description.sentences.iter().enumerate() {
        let sentence = &description.text[span.clone()];
        let is_shared =
            !seen.insert(&**words) && places[&**words] >= DESCRIPTIONS_SHARING_A_SENTENCE;
        let is_pasted = !seen_here.insert(words)
            && sentence.starts_with(char::is_alphabetic)
            && word_count(words) >= SHORTEST_PASTED_WORDS;
        if position > 0 && (is_shared || is_pasted) && is_a_sentence(words) {
            // In some styles, a parameter's description stands on the line below its name.
            let (previous, its_words) = &description.sentences[position - 1];
            let follows_a_bare_name =
                word_count(its_words) < SHORTEST_SENTENCE_WORDS && names_a_parameter(previous);
            if names_a_parameter(span) || follows_a_bare_name {
                copies.extend(
                    after_the_first_clause(sentence)
                        .map(|rest| span.start + rest.start..span.start + rest.end),
                );
            } else if is_pasted || !states_values(span) {
                copies.push(span.clone());
            }
        }
    }
    copies
}

/// A heading goes only with all that is under it, and a line of code not at all.
fn is_a_sentence(words: &str) -> bool {
    word_count(words) >= SHORTEST_SENTENCE_WORDS
        && !words.ends_with([':', ',', ';', '{', '}', '[', ']', '('])
        && !words.starts_with(['"', '#', '|'])
}

/// A copy that alone describes a parameter keeps its first clause. `None` if the rest may be values.
fn after_the_first_clause(sentence: &str) -> Option<Span> {
    let (clause, rest) = sentence.split_once(", ")?;
    let is_whole = word_count(clause) > SHORTEST_SENTENCE_WORDS
        && clause.matches('(').count() == clause.matches(')').count();
    let goes_on_in_words = word_count(rest) >= SHORTEST_SENTENCE_WORDS
        && !rest.contains([',', '"', '\'', '`'])
        && !rest.contains(char::is_numeric);
    (is_whole && goes_on_in_words).then(|| clause.len()..sentence.trim_end_matches('.').len())
}
