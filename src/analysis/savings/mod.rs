//! Edits that would shrink a list, each priced by counting the edited text or schema again.

mod judgement_calls;
mod safe;

use std::collections::HashSet;

use super::{Schema, located};
use crate::base::json::{Json, pointer};
use crate::list::capture::within_tool;
use crate::list::count::Tokenizer;

#[derive(Clone, Debug)]
pub struct Suggestion {
    pub kind: String,
    pub tool: String,
    pub path: String,
    /// It changes neither what a schema accepts nor what it tells the model.
    pub safe: bool,
    /// Savings overlap, so a total comes only from applying them together.
    pub saved_tokens: i64,
    pub message: String,
}

impl Suggestion {
    pub fn reaches_the_model(&self) -> bool {
        ["/description", "/inputSchema"]
            .iter()
            .any(|field| pointer::is_within(within_tool(&self.path), field))
    }
}

pub struct SavingRule {
    pub id: &'static str,
    pub safe: bool,
    /// What to do, and what to change in the source where an SDK makes the waste.
    pub advice: &'static str,
    find: fn(&Tool) -> Vec<Cut>,
}

pub const RULES: &[SavingRule] = &[
    SavingRule {
        id: "unused-defs",
        safe: true,
        advice: "Drop the definitions that nothing refers to. A generator that copies all of an API's schemas into each tool should copy only those that it uses.",
        find: safe::unused_definitions,
    },
    SavingRule {
        id: "generated-title",
        safe: true,
        advice: "Drop each `title` that only repeats a name. In pydantic, subclass `GenerateJsonSchema` and return false from `field_title_should_be_set`.",
        find: safe::generated_titles,
    },
    SavingRule {
        id: "redundant-schema-keyword",
        safe: true,
        advice: "Drop keywords that state the default: `$schema` for 2020-12, an empty `required` or `description`, `additionalProperties: true`.",
        find: safe::redundant_keywords,
    },
    SavingRule {
        id: "needless-dialect",
        safe: true,
        advice: "Drop `$schema`: this schema means the same without it. zod's converter adds it, so delete the key from the schemas that `tools/list` returns.",
        find: safe::needless_dialect,
    },
    SavingRule {
        id: "docstring-indent",
        safe: true,
        advice: "Remove the source code's indentation from descriptions. In Python, pass the docstring through `inspect.cleandoc`.",
        find: safe::docstring_indents,
    },
    SavingRule {
        id: "inline-icon",
        safe: false,
        advice: "Replace `data:` icons by URLs. This shrinks only the wire view.",
        find: judgement_calls::inline_icons,
    },
    SavingRule {
        id: "description-repeats-parameters",
        safe: false,
        advice: "Drop the lines that restate parameters which the schema already describes.",
        find: judgement_calls::repeated_parameters,
    },
    SavingRule {
        id: "large-enum",
        safe: false,
        advice: "Drop the enum and describe the form of its values; validation is lost.",
        find: judgement_calls::large_enums,
    },
    SavingRule {
        id: "long-description",
        safe: false,
        advice: "Keep the first paragraph or sentence, if a model can do without the rest.",
        find: judgement_calls::long_descriptions,
    },
    SavingRule {
        id: "duplicate-description",
        safe: false,
        advice: "This text stands earlier in the list. Say it once, or shorten the copies.",
        find: judgement_calls::duplicate_descriptions,
    },
    SavingRule {
        id: "deep-nesting",
        safe: false,
        advice: "This part lies more than 4 schemas deep. The figure is its whole size; flatter parameters may cost less.",
        find: judgement_calls::deep_nesting,
    },
];

/// What a kind of saving looks at.
struct Tool<'a> {
    json: &'a Json,
    schemas: Vec<Schema<'a>>,
    tokenizer: Tokenizer,
    /// The paths of its descriptions that also stand earlier in the list.
    repeated: Vec<String>,
}

/// Replaces, or removes, the value at a pointer within a tool.
type Edit = (String, Option<Json>);

/// Edits that are made and priced together.
struct Cut {
    /// The value that holds them all, which is what gets recounted.
    scope: String,
    edits: Vec<Edit>,
}

impl Cut {
    fn single(scope: &str, path: String, replacement: Option<Json>) -> Self {
        Self {
            scope: scope.to_owned(),
            edits: vec![(path, replacement)],
        }
    }

    fn rewrite(path: String, text: &str) -> Self {
        Self::single(&path.clone(), path, Some(text.into()))
    }

    /// Applies the edits to `value`, which stands at `origin` within the tool.
    fn apply(&self, value: &mut Json, origin: &str) {
        for (path, replacement) in &self.edits {
            let path = &path[origin.len()..];
            match (replacement, value.at_mut(path)) {
                (Some(replacement), Some(target)) => *target = replacement.clone(),
                _ => value.remove_at(path),
            }
        }
    }

    fn saved_tokens(&self, tool: &Tool) -> Option<i64> {
        let size = |value: &Json| {
            value.as_str().map_or_else(
                || tool.tokenizer.count(&value.canonical()),
                |text| tool.tokenizer.count(text),
            )
        };
        let before = tool.json.at(&self.scope)?;
        if self
            .edits
            .iter()
            .any(|(path, replacement)| *path == self.scope && replacement.is_none())
        {
            return Some(size(before));
        }
        let mut after = before.clone();
        self.apply(&mut after, &self.scope);
        Some(size(before) - size(&after))
    }
}

impl<'a> Tool<'a> {
    fn new(json: &'a Json, tokenizer: Tokenizer) -> Self {
        Self {
            json,
            schemas: Schema::of_tool(json),
            tokenizer,
            repeated: Vec::new(),
        }
    }

    /// The tool's own description, then those in its schemas, with their paths.
    fn descriptions(&self) -> Vec<(String, &'a str)> {
        let own = self
            .json
            .text("description")
            .map(|text| ("/description".to_owned(), text));
        let within = self.schemas.iter().flat_map(|schema| {
            schema.nodes.iter().filter_map(move |node| {
                node.schema
                    .text("description")
                    .map(|text| (schema.path(node, "description"), text))
            })
        });
        own.into_iter().chain(within).collect()
    }
}

/// The savings in the tools whose names are `wanted`, the largest first.
pub fn suggest(
    tools: &[Json],
    tokenizer: Tokenizer,
    wanted: impl Fn(&str) -> bool,
) -> Vec<Suggestion> {
    let mut suggestions = Vec::new();
    let mut seen = HashSet::new();
    for (json, name, path) in located(tools) {
        let mut tool = Tool::new(json, tokenizer);
        for (place, text) in tool.descriptions() {
            if seen.contains(text) {
                tool.repeated.push(place);
            }
            seen.insert(text);
        }
        if !wanted(name) {
            continue;
        }
        for kind in RULES {
            for cut in (kind.find)(&tool) {
                let Some(saved_tokens) = cut.saved_tokens(&tool).filter(|saved| *saved > 0) else {
                    continue;
                };
                let within = if let [(only, _)] = &cut.edits[..] {
                    only
                } else {
                    &cut.scope
                };
                suggestions.push(Suggestion {
                    kind: kind.id.to_owned(),
                    tool: name.to_owned(),
                    path: format!("{path}{within}"),
                    safe: kind.safe,
                    saved_tokens,
                    message: kind.advice.to_owned(),
                });
            }
        }
    }
    suggestions.sort_by_key(|suggestion| -suggestion.saved_tokens);
    suggestions
}

/// The tool with every safe edit applied.
pub fn slim(tool: &Json) -> Json {
    let mut slim = tool.clone();
    // One edit can make way for another, as when an unused definition was all that needed the
    // dialect.
    loop {
        let seen = Tool::new(&slim, Tokenizer::O200k);
        let mut edited = slim.clone();
        for cut in RULES
            .iter()
            .filter(|kind| kind.safe)
            .flat_map(|kind| (kind.find)(&seen))
        {
            cut.apply(&mut edited, "");
        }
        if edited == slim {
            return edited;
        }
        slim = edited;
    }
}

#[cfg(test)]
mod tests;
