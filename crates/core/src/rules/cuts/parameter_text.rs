//! Which parts of a tool's descriptions a model needs in order to pass its arguments.

use std::cell::OnceCell;
use std::sync::LazyLock;

use hashbrown::HashSet;
use regex::Regex;

use crate::json::schema::UNIONS;
use crate::json::{Json, schema};
use crate::list::capture::description;
use crate::list::described::{names_in, subjects_of};
use crate::text::prose::{self, Span};

/// What looks like a value: a quotation, or a word with a digit or in capitals.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"`([^`\n]+)`|"([^"\n]+)"|\B'([^'\n]+)'\B|\b(\w*\d\w*|[A-Z][A-Z_]+)\b"#)
        .expect("the pattern is valid")
});
/// Words that introduce values, which may themselves be plain words.
static INTRODUCES_VALUES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:one of|either|(?:valid|allowed|possible|supported|available) \w+|values|options|format|separated)\b").expect("the pattern is valid")
});

/// Most descriptions raise no question, so each set is gathered on first use.
pub struct ParameterText<'a> {
    tool: &'a Json,
    names: OnceCell<Names<'a>>,
    words_of_the_schema: OnceCell<HashSet<String>>,
}

#[derive(Default)]
struct Names<'a> {
    all: HashSet<&'a str>,
    /// Those of the parameters that have no `description`.
    bare: HashSet<&'a str>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

fn has_a_value_beyond(passage: &str, is_known: impl Fn(&str) -> bool) -> bool {
    VALUE
        .find_iter(passage)
        .flat_map(|value| words(value.as_str()))
        .any(|word| !is_known(word))
}

impl<'a> Names<'a> {
    fn gather(&mut self, schema: &'a Json) {
        for (keyword, name, child) in schema::children(schema) {
            if let ("properties", Some(name)) = (keyword, name) {
                self.all.insert(name);
                self.bare.extend((!has_its_own_text(child)).then_some(name));
            }
            self.gather(child);
        }
    }
}

/// The text behind a `$ref` is about a type, and not about this parameter.
fn has_its_own_text(parameter: &Json) -> bool {
    let branches = UNIONS.into_iter().flat_map(|union| parameter.items(union));
    !description(parameter).trim().is_empty()
        || branches.chain(parameter.get("items")).any(has_its_own_text)
}

impl<'a> ParameterText<'a> {
    pub fn new(tool: &'a Json) -> Self {
        Self {
            tool,
            names: OnceCell::new(),
            words_of_the_schema: OnceCell::new(),
        }
    }

    fn input(&self) -> &'a Json {
        self.tool.get("inputSchema").unwrap_or(&Json::Null)
    }

    fn schema_described_at(&self, path: &str) -> &Json {
        let schema = path
            .strip_suffix("/description")
            .and_then(|path| self.tool.at(path));
        schema.unwrap_or(&Json::Null)
    }

    fn names(&self) -> &Names<'a> {
        self.names.get_or_init(|| {
            let mut names = Names::default();
            names.gather(self.input());
            names
        })
    }

    fn is_in_the_schema(&self, word: &str) -> bool {
        let gather = || {
            let text = self.input().canonical().replace("\\n", " ");
            words(&text).map(str::to_owned).collect()
        };
        self.words_of_the_schema.get_or_init(gather).contains(word)
    }

    /// Whether the line is about a parameter, as a line of a docstring's `Args:` is.
    pub fn opens_an_item(&self, line: &str) -> bool {
        subjects_of(line)
            .iter()
            .any(|name| self.names().all.contains(*name))
    }

    /// Whether it is about a parameter that the schema does not describe.
    pub fn is_the_last_description(&self, line: &str) -> bool {
        subjects_of(line)
            .iter()
            .any(|name| self.names().bare.contains(*name))
    }

    /// Whether an item is about a parameter that the schema describes, and names no value that the schema lacks.
    pub fn only_restates_the_schema(&self, item: &str) -> bool {
        let is_known = |word: &str| ["and", "or"].contains(&word) || self.is_in_the_schema(word);
        let plain_values = INTRODUCES_VALUES
            .find(item)
            .map_or("", |opening| &item[opening.end()..]);
        !item.lines().any(|line| self.is_the_last_description(line))
            && !has_a_value_beyond(item, is_known)
            && words(plain_values).all(is_known)
    }

    /// The passages of the description at `path`, each with whether a model needs it to pass an
    /// argument. The first is what the description is for, and always stays.
    pub fn passages(&self, path: &str, text: &str) -> Vec<(Span, bool)> {
        let spans = prose::passages(text);
        if let [only] = &spans[..] {
            return vec![(only.clone(), true)];
        }
        if path == "/description" {
            return self.passages_of_the_tool(text, spans);
        }
        let parameter = self.schema_described_at(path);
        let keywords = ["enum", "const", "default", "examples"]
            .into_iter()
            .filter_map(|keyword| parameter.get(keyword));
        let mut elsewhere: String = keywords.map(Json::canonical).collect();
        elsewhere += spans.first().map_or("", |first| &text[first.clone()]);
        let known: HashSet<_> = words(&elsewhere).collect();
        let states_values = |passage: &str| {
            has_a_value_beyond(passage, |word| known.contains(word))
                || (parameter.get("enum").is_none() && INTRODUCES_VALUES.is_match(passage))
        };
        let passage = |(position, span): (usize, Span)| {
            (span.clone(), position == 0 || states_values(&text[span]))
        };
        spans.into_iter().enumerate().map(passage).collect()
    }

    fn passages_of_the_tool(&self, text: &str, spans: Vec<Span>) -> Vec<(Span, bool)> {
        let judged = |span: Span| (span.clone(), self.describes_a_parameter(&text[span]));
        let mut passages: Vec<_> = spans.into_iter().map(judged).collect();
        let bare_names_in = |span: &Span| {
            words(&text[span.clone()]).filter(|word| self.names().bare.contains(*word))
        };
        let mut still_named = HashSet::new();
        for (position, (span, is_needed)) in passages.iter().enumerate() {
            if position == 0 || *is_needed {
                still_named.extend(bare_names_in(span));
            }
        }
        // A name such as `mode` is a plain word, but its mentions may be all that is said of it.
        for (span, is_needed) in &mut passages {
            *is_needed |= bare_names_in(span).any(|name| !still_named.contains(name));
        }
        passages
    }

    /// The parts of the description at `path` that give a parameter values which its schema lacks, in order.
    pub fn statements_of_values(&self, path: &str, text: &str) -> Vec<Span> {
        if path != "/description" {
            if self.schema_described_at(path).has_any(&["enum", "const"]) {
                return Vec::new();
            }
            let later = self.passages(path, text).into_iter().skip(1);
            let needed = later.filter(|(_, is_needed)| *is_needed);
            return needed.map(|(span, _)| span).collect();
        }
        let mut spans = Vec::new();
        for item in prose::items(text, |line| self.opens_an_item(line)) {
            let within = |span: Span| item.start + span.start..item.start + span.end;
            let statements = prose::statements(&text[item.clone()], |_| false);
            spans.extend(statements.into_iter().map(within));
        }
        spans.retain(|span| !self.only_restates_the_schema(&text[span.clone()]));
        spans
    }

    fn describes_a_parameter(&self, passage: &str) -> bool {
        let mut items = prose::items(passage, |line| self.opens_an_item(line)).into_iter();
        // With no description in the schema, a format or an example may be all that says what to pass.
        let shows_a_form = INTRODUCES_VALUES.is_match(passage)
            || ["{\"", "[[", "[\"", "[{"]
                .iter()
                .any(|json| passage.contains(json));
        let is_about_the_result = passage
            .trim_start_matches(['#', '*', ' '])
            .starts_with("Return");
        items.any(|item| !self.only_restates_the_schema(&passage[item]))
            || names_in(passage).any(|name| self.names().bare.contains(name))
            || (shows_a_form && !is_about_the_result && !self.names().bare.is_empty())
    }
}
