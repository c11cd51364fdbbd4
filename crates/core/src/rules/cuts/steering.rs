//! The sentences that a cut removes, and those among them that a model may rely on.

use std::sync::LazyLock;

use hashbrown::HashSet;
use regex::Regex;

use super::Cut;
use crate::json::{Json, schema};
use crate::text::sentences::sentences;

// A word boundary of Unicode would make each search in a text beyond ASCII many times slower.
static PROHIBITION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)(?-u:\b)(?:do not|don['’]t|never|(?:must|should)(?: not|n['’]t)|avoid|not for|instead of|rather than|only use|use only)(?-u:\b)",
    )
    .expect("the pattern is valid")
});

static DIRECTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)(?-u:\b)(?:always|must|prefer|(?:make|be) sure|(?:use|call) (?:this|it)(?: tool)? (?:when|whenever|if|to|for|before|after|first|only)|before (?:calling|using)|(?:ask|tell) the user|(?:call|run|use) it|confirm|cannot be undone|irreversible|permanently|warning|caution|careful\w*|danger\w*|security|full access|costs?|money|paid|billed|credits?|overwrit\w+|important|workflow|only works|the only tool|requires|(?:throws?|raises?) an error)(?-u:\b)")
        .expect("the pattern is valid")
});

/// A sentence that steers a model, and that a cut would remove.
#[derive(Clone, Debug, PartialEq)]
pub struct Guidance {
    pub sentence: String,
    /// `None` if it names no other tool.
    pub other_tool: Option<String>,
}

/// A text itself, or the descriptions within a schema.
fn texts(value: &Json) -> Vec<&str> {
    match value.as_str() {
        Some(text) => vec![text],
        None => schema::walk(value)
            .iter()
            .filter_map(|node| node.schema.text("description"))
            .collect(),
    }
}

pub fn removed_sentences<'a>(cut: &Cut, tool: &'a Json) -> Vec<&'a str> {
    let Some(before) = tool.at(&cut.scope) else {
        return Vec::new();
    };
    if before.as_str().is_some() && !cut.scope.ends_with("/description") {
        return Vec::new();
    }
    let after = cut.applied_at(before, &cut.scope);
    let mut seen: HashSet<_> = after.iter().flat_map(texts).flat_map(sentences).collect();
    let all = texts(before).into_iter().flat_map(sentences);
    all.filter(|sentence| seen.insert(sentence)).collect()
}

/// `tools` are the names in the list, and `own` is that of the tool that has the sentence.
pub fn guidance(sentence: &str, own: &str, tools: &HashSet<&str>) -> Option<Guidance> {
    // A name such as `search` is a plain word too, so it counts only where it is marked as a name.
    let is_marked = |name: &str| {
        let marks = [
            format!("`{name}`"),
            format!("'{name}'"),
            format!("{name}("),
            format!("{name} tool"),
            format!("use {name}"),
            format!("call {name}"),
        ];
        name.contains(['_', '-', '.'])
            || name.chars().skip(1).any(char::is_uppercase)
            || marks.iter().any(|marked| sentence.contains(marked))
    };
    let other_tool = sentence
        .split(|character: char| !character.is_alphanumeric() && !"_-.".contains(character))
        .map(|word| word.trim_matches(['.', '-']))
        .find(|word| *word != own && tools.contains(word) && is_marked(word));
    (other_tool.is_some()
        || DIRECTION.is_match(sentence)
        || PROHIBITION.is_match(&sentence.replace("you don't", "").replace("you do not", "")))
    .then(|| Guidance {
        sentence: sentence.to_owned(),
        other_tool: other_tool.map(str::to_owned),
    })
}

/// Whether the text tells a model what to do or not to do, or sends it to another tool.
pub fn steers(text: &str, own: &str, tools: &HashSet<&str>) -> bool {
    guidance(text, own, tools).is_some()
}
