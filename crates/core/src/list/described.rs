//! Which of a tool's parameters are described, in its schema or in a line of its description.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::capture::description;
use super::outline::outline_schema;
use crate::json::Json;
use crate::text::similarity::terms;

/// From the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Described {
    Nowhere,
    /// The tool's description names it in passing.
    Mentioned,
    /// It has a `description`, or a line of the tool's description is about it.
    Fully,
}

/// By names such as `comments[].notify`. Empty for a schema that is too large to outline.
pub fn describe_parameters(tool: &Json) -> IndexMap<String, Described> {
    let Some(outline) = tool.given("inputSchema").and_then(outline_schema) else {
        return IndexMap::new();
    };
    let text = description(tool);
    let subjects: HashSet<_> = text.lines().flat_map(subjects_of).collect();
    let mentioned: HashSet<_> = names_in(text).collect();
    // "Filters by bucket" mentions `bucket_name`.
    let words: HashSet<_> = terms(text).into_iter().collect();
    let is_spelt_out =
        |name: &str| matches!(&terms(name)[..], [first, ..] if words.contains(first));
    let mut parameters = IndexMap::new();
    for (name, parameter) in &outline {
        if name.is_empty() || name.ends_with([']', '*']) {
            continue;
        }
        let own_name = name.rsplit('.').next().unwrap_or(name);
        let items = outline.get(&format!("{name}[]"));
        let mut texts = items
            .into_iter()
            .chain([parameter])
            .flat_map(|part| &part.descriptions);
        // A line about `query` is about the parameter, and not about a field of the same name.
        let has_a_line =
            subjects.contains(own_name) && (name == own_name || !outline.contains_key(own_name));
        let described = if texts.any(|text| !text.trim().is_empty()) || has_a_line {
            Described::Fully
        } else if mentioned.contains(own_name) || is_spelt_out(own_name) {
            Described::Mentioned
        } else {
            Described::Nowhere
        };
        parameters.insert(name.clone(), described);
    }
    parameters
}

/// The names that a line may be about, in the styles of Google, NumPy, Sphinx, JSDoc and Markdown.
pub fn subjects_of(line: &str) -> Vec<&str> {
    let line = line.trim_start_matches([' ', '\t', '-', '*', '•', '|']);
    if let Some(rest) = line.strip_prefix(":param ") {
        // A type may stand before the name.
        let before_the_colon = rest.split(':').next().unwrap_or_default();
        return Vec::from_iter(before_the_colon.split_whitespace().last());
    }
    if let Some(rest) = line.strip_prefix("@param ") {
        let after_the_type = rest.split_once('}').map_or(rest, |(_, rest)| rest);
        let mut words = after_the_type.split(|character| !is_in_a_name(character));
        return Vec::from_iter(words.find(|word| !word.is_empty()));
    }
    // As in "detail 'full' gives all".
    if let Some((name, rest)) = line.split_once(' ')
        && rest.starts_with(['\'', '"'])
        && name.chars().all(is_in_a_name)
    {
        return vec![name];
    }
    let is_in_a_list_of_names =
        |character| is_in_a_name(character) || "`*'\",/ .".contains(character);
    let head_length = [
        line.find(" - "),
        line.find(|character| !is_in_a_list_of_names(character)),
    ];
    let Some((head, rest)) = head_length
        .into_iter()
        .flatten()
        .min()
        .map(|end| line.split_at(end))
    else {
        return Vec::new();
    };
    let names = head.split([',', '/']).map(|name| {
        let after_the_number = name.rsplit(". ").next().unwrap_or(name);
        let name = after_the_number.trim_matches([' ', '`', '*', '\'', '"']);
        name.rsplit('.').next().unwrap_or(name)
    });
    let names: Vec<_> = names.collect();
    let opens_with_names = names
        .iter()
        .all(|name| !name.is_empty() && name.chars().all(is_in_a_name));
    let says_more = rest
        .trim_start()
        .starts_with([':', '(', '[', '|', '-', '–', '—']);
    if opens_with_names && says_more {
        names
    } else {
        Vec::new()
    }
}

fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || "_-".contains(character)
}

/// The words that can only be names. A plain word, such as "search", counts where it is quoted, called or assigned.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let is_in_a_path = |character: char| is_in_a_name(character) || "./".contains(character);
    text.split_inclusive(move |character| !is_in_a_path(character))
        .filter_map(move |piece| {
            let name =
                piece.trim_end_matches(|character| !is_in_a_path(character) || character == '.');
            let is_plain = name.chars().skip(1).all(char::is_lowercase);
            (!is_plain || piece.ends_with(['`', '(', '\'', '='])).then_some(name)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_usual_style_names_its_parameter() {
        for line in [
            "    side: Either B or S.",
            "side (str, optional): Either B or S.",
            "side : str",
            ":param side: Either B or S.",
            ":param str side: Either B or S.",
            " * @param {string} [side] Either B or S.",
            "- `side` - either B or S",
            "* **side** – either B or S",
            "2. side: either B or S",
            "| side | string | either B or S |",
            "- order.side: either B or S",
        ] {
            assert_eq!(subjects_of(line), ["side"], "{line}");
        }
        assert_eq!(subjects_of("start, end: ISO dates."), ["start", "end"]);
        for line in ["side", "The side is: B or S.", "side of the order"] {
            assert_eq!(subjects_of(line), [""; 0], "{line}");
        }
    }
}
