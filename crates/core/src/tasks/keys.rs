//! What a key of somebody else's test case holds, going by the words in its name.

use crate::text::similarity::fragments;

/// The best first, for a record that has several.
const REQUEST: &str = "ask query prompt input question utterance request message user q task \
    instruction goal intent text content";
/// The keys that may hold a request of one word. Under the others, that is a label.
const ONLY_A_REQUEST: &str = "ask query prompt input question utterance";
const ABOUT_A_REQUEST: &str =
    "system assistant template id name type kind category description note file path";
const CONVERSATION: &str = "conversation messages turns steps history";
const EXPECTED: &str = "expect expected expectation require required must should assert assertion \
    correct gold golden truth target want ideal";
const TOOL: &str = "tool toolname call called function";
const CHOICE: &str = "any one either accept accepted acceptable alt alternate alternative";
const UNWANTED: &str = "not no non never forbid forbidden avoid exclude excluded disallowed denied \
    banned prohibited unexpected wrong distractor allowed optional available actual mock \
    context prior previous result";
const ARGUMENTS: &str = "arg argument param parameter";
/// These may follow `tool` in a key that holds a tool's name, as in `tools_used`.
const BESIDE_A_TOOL: &str = "name of in order sequence chain used triggered include";

/// The words of a key, or of several keys that lead to a value.
#[derive(Clone, Default)]
pub struct Key(Vec<String>);

fn is_among(word: &str, words: &str) -> bool {
    let singular = word
        .strip_suffix("ies")
        .map(|stem| format!("{stem}y"))
        .or_else(|| word.strip_suffix('s').map(str::to_owned));
    words
        .split_whitespace()
        .any(|known| known == word || Some(known) == singular.as_deref())
}

impl Key {
    pub fn new(key: &str) -> Self {
        Self(fragments(key).into_iter().map(str::to_lowercase).collect())
    }

    pub fn followed_by(&self, inner: &Self) -> Self {
        Self([&self.0[..], &inner.0[..]].concat())
    }

    fn has(&self, words: &str) -> bool {
        self.0.iter().any(|word| is_among(word, words))
    }

    /// How likely it is to hold the request, where 0 is best. `None` if it holds something else.
    pub fn rank_as_request(&self) -> Option<(usize, usize)> {
        if self.has(ABOUT_A_REQUEST) || self.is_about_the_outcome() || self.is_passed_over() {
            return None;
        }
        let rank = REQUEST.split_whitespace().position(|word| self.has(word))?;
        Some((rank, self.0.len()))
    }

    pub fn is_only_a_request(&self) -> bool {
        let last = self.0.last();
        last.is_some_and(|word| is_among(word, ONLY_A_REQUEST))
    }

    pub fn is_a_conversation(&self) -> bool {
        self.has(CONVERSATION)
    }

    pub fn is_expected(&self) -> bool {
        self.has(EXPECTED)
    }

    pub fn is_about_the_outcome(&self) -> bool {
        self.is_expected() || self.is_a_choice() || self.has(TOOL)
    }

    /// Plain `tools` are as often those that the model is offered as those that it should call.
    pub fn may_be_an_offer(&self) -> bool {
        let is_plural = self.0.last().is_some_and(|word| word == "tools");
        is_plural && !self.is_expected() && !self.is_a_choice()
    }

    /// Any one of its values will do.
    pub fn is_a_choice(&self) -> bool {
        self.has(CHOICE)
    }

    /// Neither the request nor the expected tool is in there.
    pub fn is_passed_over(&self) -> bool {
        self.has(UNWANTED) || self.has(ARGUMENTS)
    }

    /// Its value is a tool's name, whether or not the server lists that tool.
    pub fn holds_a_tool(&self) -> bool {
        let only_qualifies = |word: &&String| {
            [EXPECTED, CHOICE, BESIDE_A_TOOL]
                .iter()
                .any(|words| is_among(word, words))
        };
        let subject = self.0.iter().rfind(|word| !only_qualifies(word));
        subject.is_some_and(|word| is_among(word, TOOL))
    }
}
