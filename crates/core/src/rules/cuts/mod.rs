//! Edits that would shrink a list, each priced by counting the edited text or schema again.

mod cut;
mod evidence;
mod judgement_calls;
mod library_constraints;
mod parameter_text;
mod passages;
mod repeated_sentences;
mod repeats;
mod rules;
mod safe;
mod steering;
mod totals;

use std::cell::LazyCell;

use hashbrown::HashSet;

use cut::Cut;
use parameter_text::ParameterText;
pub use passages::{Passage, find_passages, find_spare_passages};
use repeats::Repeats;
pub use rules::{CutRule, REPEATED_SENTENCE, RULES, UNNEEDED_PASSAGE, rule_named};
pub use steering::Guidance;
pub use totals::{Saving, by_kind, safe_saving};

use super::Schema;
use super::ignore::IgnoreList;
use crate::json::Json;
use crate::list::capture::tool_name;
use crate::tasks::TaskReview;
use crate::text::prose;
use crate::tokens::Tokenizer;

/// Each cut costs a recount of its tool. In a tool with more, only the edited value is recounted.
const MOST_CUTS_PRICED_EXACTLY: usize = 24;

#[derive(Clone, Debug)]
pub struct Suggestion {
    pub kind: String,
    pub tool: String,
    pub path: String,
    /// It changes neither what a schema accepts nor what any client tells the model.
    pub safe: bool,
    /// In the `wire` view. Savings overlap, so a total comes only from applying them together.
    pub saved_tokens: i64,
    pub message: String,
    /// The text that would be cut or shortened, where the cut is about one.
    pub text: Option<String>,
    /// The sentences that it removes and that steer a model.
    pub guidance: Vec<Guidance>,
    pub removes_words: bool,
    tool_index: usize,
    cut: Cut,
}

/// A tool and its walked schemas, as each cut's function gets them.
struct ExaminedTool<'a> {
    json: &'a Json,
    schemas: Vec<Schema<'a>>,
    tokenizer: Tokenizer,
    parameter_text: ParameterText<'a>,
    /// These three depend on the rest of the list.
    repeats: Repeats,
    repeated_sentences: Vec<Cut>,
    unneeded_passages: Vec<Cut>,
}

impl<'a> ExaminedTool<'a> {
    fn new(json: &'a Json, tokenizer: Tokenizer) -> Self {
        Self {
            json,
            schemas: Schema::walk_both(json),
            tokenizer,
            parameter_text: ParameterText::new(json),
            repeats: Repeats::default(),
            repeated_sentences: Vec::new(),
            unneeded_passages: Vec::new(),
        }
    }

    /// Of the description at `path`, this keeps the first sentence, the first `kept_bytes`, and
    /// all that a model needs to pass an argument.
    fn shortened(&self, path: &str, kept_bytes: usize) -> Option<Cut> {
        let text = self.json.at(path)?.as_str()?;
        let rest = self.parameter_text.passages(path, text).into_iter().skip(1);
        let spare = rest.filter(|(span, is_needed)| !is_needed && span.start >= kept_bytes);
        let spans: Vec<_> = spare.map(|(span, _)| span).collect();
        (!spans.is_empty()).then(|| Cut::rewrite(path.to_owned(), &prose::without(text, &spans)))
    }

    /// The tool's own description, then those in its schemas, with their paths.
    fn descriptions(&self) -> Vec<(String, &'a str)> {
        self.descriptions_with(&self.schemas)
    }

    /// Those in the output schema have a rule of their own.
    fn descriptions_for_the_model(&self) -> Vec<(String, &'a str)> {
        self.descriptions_with(self.schemas.iter().filter(|schema| schema.is_input()))
    }

    fn descriptions_with<'s>(
        &'s self,
        schemas: impl IntoIterator<Item = &'s Schema<'a>>,
    ) -> Vec<(String, &'a str)> {
        let own = self
            .json
            .text("description")
            .map(|text| ("/description".to_owned(), text));
        let within = schemas.into_iter().flat_map(|schema| {
            schema.nodes.iter().filter_map(move |node| {
                node.schema
                    .text("description")
                    .map(|text| (schema.path(node, "description"), text))
            })
        });
        own.into_iter().chain(within).collect()
    }

    /// One cut for each schema, removing the members at the paths that `find` gives.
    fn removals(&self, find: impl Fn(&Schema) -> Vec<String>) -> Vec<Cut> {
        let cut = |schema: &Schema| {
            let edits = find(schema).into_iter().map(|path| (path, None));
            Cut::from_edits(format!("/{}", schema.field), edits.collect())
        };
        self.schemas.iter().filter_map(cut).collect()
    }
}

/// Each tool of the list, with what it repeats from those before it.
fn examined<'a>(
    tools: &'a [Json],
    tokenizer: Tokenizer,
    tasks: Option<&TaskReview>,
    is_wanted: impl Fn(&str) -> bool,
) -> Vec<ExaminedTool<'a>> {
    let mut tools: Vec<_> = tools
        .iter()
        .map(|json| ExaminedTool::new(json, tokenizer))
        .collect();
    for (index, repeats) in Repeats::in_each(&tools).into_iter().enumerate() {
        tools[index].repeats = repeats;
    }
    if is_wanted(REPEATED_SENTENCE) {
        for (index, cuts) in repeated_sentences::in_each(&tools).into_iter().enumerate() {
            tools[index].repeated_sentences = cuts;
        }
    }
    if let Some(tasks) = tasks.filter(|_| is_wanted(UNNEEDED_PASSAGE)) {
        for (index, cuts) in passages::unneeded_in_each(&tools, tasks)
            .into_iter()
            .enumerate()
        {
            tools[index].unneeded_passages = cuts;
        }
    }
    tools
}

/// The savings that are `wanted`, by their rule and their tool's name. The largest comes first.
/// Only tasks can show that nothing needs a passage.
pub fn suggest(
    tools: &[Json],
    tokenizer: Tokenizer,
    tasks: Option<&TaskReview>,
    wanted: impl Fn(&CutRule, &str) -> bool,
) -> Vec<Suggestion> {
    let names: HashSet<_> = tools.iter().map(tool_name).collect();
    let mut suggestions = Vec::new();
    let is_wanted_somewhere =
        |id: &str| rule_named(id).is_some_and(|rule| names.iter().any(|name| wanted(rule, name)));
    for (tool_index, tool) in examined(tools, tokenizer, tasks, is_wanted_somewhere)
        .iter()
        .enumerate()
    {
        let name = tool_name(tool.json);
        let mut cuts = Vec::new();
        for rule in RULES.iter().filter(|rule| wanted(rule, name)) {
            cuts.extend((rule.find)(tool).into_iter().map(|cut| (rule, cut)));
        }
        let is_priced_whole = cuts.len() <= MOST_CUTS_PRICED_EXACTLY;
        let whole = LazyCell::new(|| tokenizer.count(&tool.json.canonical()));
        for (rule, cut) in cuts {
            // Only the whole tool gives the exact figure, because a token can reach across the end
            // of a value.
            let saved_tokens = match tool.json.at(&cut.scope) {
                _ if is_priced_whole => *whole - cut.tokens_after(tool.json, "", tokenizer),
                Some(value) => {
                    tokenizer.count(&value.canonical())
                        - cut.tokens_after(value, &cut.scope, tokenizer)
                }
                None => 0,
            };
            if saved_tokens <= 0 {
                continue;
            }
            let text = tool.json.at(&cut.subject).and_then(Json::as_str);
            let removed = if rule.safe {
                Vec::new()
            } else {
                steering::removed_sentences(&cut, tool.json)
            };
            suggestions.push(Suggestion {
                guidance: removed
                    .iter()
                    .filter_map(|sentence| steering::guidance(sentence, name, &names))
                    .collect(),
                removes_words: !removed.is_empty(),
                kind: rule.about.id.to_owned(),
                tool: name.to_owned(),
                path: format!("/tools/{tool_index}{}", cut.subject),
                safe: rule.safe,
                saved_tokens,
                message: rule.about.fix.to_owned(),
                text: text
                    .filter(|_| cut.subject.ends_with("/description"))
                    .map(str::to_owned),
                tool_index,
                cut,
            });
        }
    }
    suggestions.sort_by_key(|suggestion| -suggestion.saved_tokens);
    suggestions
}

/// The tool with every safe cut applied that is not ignored.
pub fn slim(tool: &Json, ignore: &IgnoreList) -> Json {
    let is_wanted =
        |rule: &&CutRule| rule.safe && !ignore.covers(rule.about.id, Some(tool_name(tool)));
    let find_cuts = |tool: &Json| -> Vec<Cut> {
        let seen = ExaminedTool::new(tool, Tokenizer::O200k);
        let rules = RULES.iter().filter(is_wanted);
        rules.flat_map(|rule| (rule.find)(&seen)).collect()
    };
    let mut slim = tool.clone();
    // One edit can make way for another, as when an unused definition was all that needed the
    // dialect.
    loop {
        let mut edited = slim.clone();
        for cut in find_cuts(&slim) {
            cut.apply(&mut edited, "");
        }
        if edited == slim {
            return edited;
        }
        slim = edited;
    }
}

/// The list with the cuts of these kinds applied, and then the safe ones.
pub fn edited(
    tools: &[Json],
    kinds: &[String],
    ignore: &IgnoreList,
    tasks: Option<&TaskReview>,
) -> Vec<Json> {
    let mut tools = tools.to_vec();
    for rule in RULES
        .iter()
        .filter(|rule| kinds.iter().any(|kind| kind == rule.about.id))
    {
        let is_wanted = |other: &CutRule, tool: &str| {
            other.about.id == rule.about.id && !ignore.covers(rule.about.id, Some(tool))
        };
        for suggestion in suggest(&tools, Tokenizer::O200k, tasks, is_wanted) {
            suggestion.cut.apply(&mut tools[suggestion.tool_index], "");
        }
    }
    tools.iter().map(|tool| slim(tool, ignore)).collect()
}

#[cfg(test)]
mod tests;
