//! What the edits of one tool mean to a model and a caller, in words.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use itertools::Itertools;

use super::rewording::{self, Rewording};
use super::{Gist, Sides};
use crate::json::schema::TOOL_SCHEMAS;
use crate::json::{Json, pointer, schema};
use crate::list::capture::tool_name;
use crate::list::outline::{self, Outline, Parameter};
use crate::list::unstable::are_reordered;
use crate::text::phrases::{plural, quoted, series, shorten};

/// What MCP takes each hint to be where a tool does not give it.
const USUAL_HINTS: [(&str, bool); 4] = [
    ("readOnlyHint", false),
    ("destructiveHint", true),
    ("idempotentHint", false),
    ("openWorldHint", true),
];
const LONGEST_VALUE: usize = 80;
const NAMES_SHOWN: usize = 20;
const MOST_MEMBERS_OF_A_WRAPPER: usize = 3;
/// The fields of a tool that have clauses of their own.
const KNOWN_FIELDS: [&str; 6] = [
    "name",
    "title",
    "description",
    "annotations",
    "inputSchema",
    "outputSchema",
];
const DEEPEST_FIELD: usize = 3;

/// One tool, before and after.
pub struct Versions<'a> {
    pub old: &'a Json,
    pub new: &'a Json,
    /// For each of `TOOL_SCHEMAS`.
    outlines: [OnceCell<Option<[Outline<'a>; 2]>>; 2],
    used_definitions: [OnceCell<HashSet<String>>; 2],
}

/// One thing to say of a tool. It follows the tool's name and a colon.
pub struct Clause {
    /// The pointer of the parameter or the field that it is about.
    pub part: String,
    pub text: String,
    pub gists: Vec<Gist>,
    /// For a rewording: what was removed and added.
    pub edited_words: String,
    pub kind: ClauseKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ClauseKind {
    /// A hint, or the values that an input takes. A reviewer must see it, however few tokens it takes.
    Behaviour,
    /// A parameter became required or optional.
    Requirement,
    Description,
    Other,
}

impl<'a> Versions<'a> {
    pub fn new(old: &'a Json, new: &'a Json) -> Self {
        Self {
            old,
            new,
            outlines: Default::default(),
            used_definitions: Default::default(),
        }
    }

    pub fn outlines(&self, field: &str) -> Option<&[Outline<'a>; 2]> {
        let both = || {
            Some([
                outline::outline_schema(self.old.given(field)?)?,
                outline::outline_schema(self.new.given(field)?)?,
            ])
        };
        self.outlines[TOOL_SCHEMAS.iter().position(|known| *known == field)?]
            .get_or_init(both)
            .as_ref()
    }

    /// The pointers, within the schema, of the definitions that either version refers to.
    pub fn used_definitions(&self, field: &str) -> Option<&HashSet<String>> {
        let roots = [self.old, self.new]
            .into_iter()
            .filter_map(|tool| tool.get(field));
        let used = &self.used_definitions[TOOL_SCHEMAS.iter().position(|known| *known == field)?];
        Some(used.get_or_init(|| roots.flat_map(schema::reached_definitions).collect()))
    }

    pub fn clauses(&self, sides: &Sides) -> Vec<Clause> {
        let mut said = Wording {
            sides,
            part: String::new(),
            clauses: Vec::new(),
        };
        let [old_name, new_name] = [self.old, self.new].map(tool_name);
        if old_name != new_name {
            said.part = "/name".to_owned();
            said.add(
                format!("renamed from {}", quoted(old_name)),
                ClauseKind::Other,
            );
        }
        for (field, kind) in [
            ("description", ClauseKind::Description),
            ("title", ClauseKind::Other),
        ] {
            said.part = format!("/{field}");
            if let (Some(before), Some(after)) = (self.old.text(field), self.new.text(field)) {
                said.rewording(field, before, after, kind);
            }
        }
        said.part = "/annotations".to_owned();
        said.annotations(self.old, self.new);
        let fields = self
            .new
            .entries()
            .chain(self.old.entries())
            .map(|(field, _)| field);
        for field in fields
            .unique()
            .filter(|field| !KNOWN_FIELDS.contains(field))
        {
            said.part = pointer::child("", field);
            said.other_field(field, self.old.get(field), self.new.get(field), 0);
        }
        for field in TOOL_SCHEMAS {
            let [before, after] = [self.old, self.new].map(|tool| tool.get(field));
            said.part = format!("/{field}");
            match (
                before,
                after,
                (before != after).then(|| self.outlines(field)),
            ) {
                (_, _, None) => {}
                (_, _, Some(Some([old, new]))) => said.schema(field, old, new),
                (None, Some(added), _) if added.members("properties").next().is_some() => {
                    let kind = if field == "inputSchema" {
                        "input"
                    } else {
                        "output"
                    };
                    let names = said.shape(added);
                    let gist = format!("{kind} schema added");
                    said.add(format!("{gist}, with {names}"), ClauseKind::Other)
                        .gists = vec![Gist::whole(&gist)];
                }
                (Some(Json::Null), ..) | (_, Some(Json::Null), _) => {
                    said.other_field(field, before, after, DEEPEST_FIELD)
                }
                _ => {}
            }
        }
        // Where there is no room for all, a rewording is the first to go.
        said.clauses
            .sort_by_key(|clause| clause.kind == ClauseKind::Description);
        said.clauses
            .into_iter()
            .unique_by(|clause| (clause.part.clone(), clause.text.clone()))
            .collect()
    }
}

struct Wording<'a> {
    sides: &'a Sides<'a>,
    /// Of the clauses that are added next.
    part: String,
    clauses: Vec<Clause>,
}

impl Wording<'_> {
    /// The text is also its gist, unless the caller gives it a shorter one.
    fn add(&mut self, text: String, kind: ClauseKind) -> &mut Clause {
        self.clauses.push_mut(Clause {
            part: self.part.clone(),
            gists: vec![Gist::whole(&text)],
            edited_words: String::new(),
            text,
            kind,
        })
    }

    fn rewording(&mut self, subject: &str, before: &str, after: &str, kind: ClauseKind) {
        if let Some(rewording) = rewording::describe(before, after, self.sides) {
            let kind = if rewording.is_newly_deprecated {
                ClauseKind::Behaviour
            } else {
                kind
            };
            self.add_rewording(subject, rewording.gist(subject), rewording, kind);
        }
    }

    fn add_rewording(&mut self, subject: &str, gist: Gist, rewording: Rewording, kind: ClauseKind) {
        let clause = self.add(format!("{subject} {}", rewording.summary), kind);
        clause.gists = vec![gist];
        clause.edited_words = rewording.edited_words;
    }

    /// A secret is masked before it can be cut in half.
    fn shown(&self, text: &str) -> String {
        let text = if text.is_empty() { r#""""# } else { text };
        quoted(&shorten(&self.sides.secrets.scrub(text), LONGEST_VALUE))
    }

    fn each<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> String {
        series(texts.into_iter().map(|text| self.shown(text)), NAMES_SHOWN)
    }

    /// The members of a new schema. Where they are few, they only wrap what is within them.
    fn shape(&self, schema: &Json) -> String {
        let are_few = schema.members("properties").count() <= MOST_MEMBERS_OF_A_WRAPPER;
        let members = schema.members("properties").map(|(name, member)| {
            let inner = member.get("items").unwrap_or(member).members("properties");
            match self.each(inner.map(|(name, _)| name)) {
                inner if are_few && !inner.is_empty() => {
                    format!("{} (which holds {inner})", self.shown(name))
                }
                _ => self.shown(name),
            }
        });
        series(members, NAMES_SHOWN)
    }

    /// We do not know what such a field means, so its values must speak.
    fn other_field(
        &mut self,
        name: &str,
        before: Option<&Json>,
        after: Option<&Json>,
        depth: usize,
    ) {
        let subject = self.shown(name);
        let is_an_object =
            |value: Option<&Json>| value.is_none_or(|value| value.as_object().is_some());
        let text = match (before, after) {
            _ if before == after => return,
            _ if is_an_object(before) && is_an_object(after) && depth < DEEPEST_FIELD => {
                let members = after.into_iter().chain(before).flat_map(Json::entries);
                for key in members.map(|(key, _)| key).unique() {
                    let [was, is] = [before, after].map(|object| object?.get(key));
                    self.other_field(
                        &format!("{}.{key}", shorten(name, LONGEST_VALUE)),
                        was,
                        is,
                        depth + 1,
                    );
                }
                return;
            }
            (Some(Json::Array(was)), Some(Json::Array(is)))
                if was.len() == is.len()
                    && is.iter().all(|item| item.as_object().is_some())
                    && depth < DEEPEST_FIELD =>
            {
                for (before, after) in was.iter().zip(is) {
                    self.other_field(&format!("{name}[]"), Some(before), Some(after), depth + 1);
                }
                return;
            }
            (Some(Json::Array(was)), Some(Json::Array(is))) => {
                let [was, is] = [was, is]
                    .map(|items| items.iter().map(Json::unquoted).collect::<IndexSet<_>>());
                let moves = [
                    ("gains", is.difference(&was)),
                    ("loses", was.difference(&is)),
                ];
                let moves = moves.map(|(verb, items)| (verb, self.each(items.map(String::as_str))));
                let moves = moves
                    .iter()
                    .filter(|(_, items)| !items.is_empty())
                    .map(|(verb, items)| format!("{verb} {items}"));
                format!(
                    "{subject} {}",
                    moves
                        .reduce(|one, other| format!("{one}, and {other}"))
                        .unwrap_or("is in another order".to_owned())
                )
            }
            (Some(was), Some(is)) => format!(
                "{subject} is now {}, not {}",
                self.shown(&is.unquoted()),
                self.shown(&was.unquoted())
            ),
            (None, Some(is)) => format!("{subject} added, as {}", self.shown(&is.unquoted())),
            (_, None) => format!("{subject} removed"),
        };
        self.add(text, ClauseKind::Other);
    }

    fn annotations(&mut self, old: &Json, new: &Json) {
        let mut restated = Vec::new();
        let mut unstated = Vec::new();
        for (hint, usual) in USUAL_HINTS {
            let [before, after] = [old, new].map(|tool| tool.get("annotations")?.given(hint));
            let holds = |given: Option<&Json>| given.map_or(usual.to_string(), Json::canonical);
            if holds(before) != holds(after) {
                let verb = if after.is_some() {
                    "is now"
                } else {
                    "is gone, and so counts as"
                };
                let text = format!("`{hint}` {verb} {}", self.shown(&holds(after)));
                self.add(text, ClauseKind::Behaviour);
            } else if before != after {
                let list = if after.is_some() {
                    &mut restated
                } else {
                    &mut unstated
                };
                list.push(format!("`{hint}: {usual}`"));
            }
        }
        for (hints, verb) in [(restated, "now states"), (unstated, "no longer states")] {
            let defaults = if hints.len() == 1 {
                "restates MCP's default"
            } else {
                "restate MCP's defaults"
            };
            if !hints.is_empty() {
                let named = series(hints.clone(), 2);
                self.add(
                    format!(
                        "{verb} {}, which only {defaults}",
                        series(hints, NAMES_SHOWN)
                    ),
                    ClauseKind::Other,
                )
                .gists = vec![Gist::whole(format!("{verb} default hints ({named})"))];
            }
        }
        match [old, new].map(|tool| tool.at("/annotations/title").and_then(Json::as_str)) {
            [Some(before), Some(after)] => {
                self.rewording("`annotations.title`", before, after, ClauseKind::Other);
            }
            [None, Some(after)] => {
                let text = format!("`annotations.title` is now {}", self.shown(after));
                self.add(text, ClauseKind::Other).gists = vec![Gist::whole("title added")];
            }
            [Some(_), None] => {
                self.add("`annotations.title` removed".to_owned(), ClauseKind::Other);
            }
            _ => {}
        }
    }

    fn schema(&mut self, field: &str, old: &Outline, new: &Outline) {
        let is_input = field == "inputSchema";
        let part_of = |parameter: &Parameter| match parameter.top {
            Some(top) if is_input => pointer::child("/inputSchema/properties", top),
            _ => format!("/{field}"),
        };
        let moved = if is_input {
            outline::find_moves(old, new)
        } else {
            HashMap::new()
        };
        let mut undescribed_outputs = Vec::new();
        for (name, after) in new {
            let earlier_name = moved.get(name.as_str()).copied().unwrap_or(name);
            let Some(before) = old.get(earlier_name) else {
                continue;
            };
            let subject = match (name.is_empty(), is_input) {
                (true, true) => "the input".to_owned(),
                (true, false) => "the output".to_owned(),
                (false, true) => self.shown(name),
                (false, false) => format!("output field {}", self.shown(name)),
            };
            self.part = part_of(after);
            // Where one value became a list of them, or the other way round, its items have the `enum`.
            match (
                old.get(&format!("{earlier_name}[]")),
                new.get(&format!("{name}[]")),
            ) {
                (None, Some(items)) if after.values.is_empty() && !before.values.is_empty() => {
                    self.values(&subject, before, &after.with_the_values_of(items), is_input)
                }
                (Some(items), None) if before.values.is_empty() && !after.values.is_empty() => {
                    self.values(&subject, &before.with_the_values_of(items), after, is_input)
                }
                _ => self.values(&subject, before, after, is_input),
            }
            self.types(&subject, before, after);
            self.rules(&subject, before, after);
            let [was, is] =
                [before, after].map(|parameter| parameter.descriptions.iter().join(" "));
            // These come by the hundred, from one decision.
            if !is_input && !name.is_empty() && is.is_empty() && !was.is_empty() {
                undescribed_outputs.push(name.as_str());
                continue;
            }
            let Some(rewording) = rewording::describe(&was, &is, self.sides) else {
                continue;
            };
            let change = match (was.is_empty(), is.is_empty()) {
                _ if rewording.is_newly_deprecated => rewording::DEPRECATION,
                (true, _) => "added",
                (_, true) => "removed",
                _ => "edited",
            };
            // The root's own text cannot be told from those of its union's branches.
            let has_several = before.descriptions.len().max(after.descriptions.len()) > 1;
            let whose = if name.is_empty() && has_several {
                format!("text within {subject}")
            } else {
                format!("description of {subject}")
            };
            let gist = match (name.is_empty(), is_input) {
                (false, true) => Gist::about("description of", &subject, change)
                    .or_longer(rewording.with_excerpt.clone()),
                (false, false) => Gist::whole(format!("output descriptions {change}")),
                (true, _) => Gist::whole(format!("{whose} {change}")),
            };
            let kind = if is_input && rewording.is_newly_deprecated {
                ClauseKind::Behaviour
            } else {
                ClauseKind::Description
            };
            self.add_rewording(&whose, gist, rewording, kind);
        }
        if !undescribed_outputs.is_empty() {
            let gist = format!(
                "descriptions removed from {}",
                plural(undescribed_outputs.len(), "output field")
            );
            let text = format!("{gist} ({})", self.each(undescribed_outputs));
            self.add(text, ClauseKind::Description).gists = vec![Gist::whole(gist)];
        }
        self.members(old, new, &moved, is_input, part_of);
    }

    /// What a new parameter takes and is for, in brackets.
    fn introduction(&self, name: &str, outline: &Outline, is_called_required: bool) -> String {
        let parameter = &outline[name];
        let items_name = format!("{name}[]");
        let is_a_field = |(inner_name, inner): &(&String, &Parameter)| {
            (inner.parent == name || inner.parent == items_name)
                && !inner_name.ends_with([']', '*'])
        };
        // What lies within a parameter follows it.
        let later = outline
            .iter()
            .skip(outline.get_index_of(name).unwrap_or(0) + 1);
        let fields = later
            .take_while(|(inner, _)| inner.starts_with(name))
            .filter(is_a_field);
        let fields =
            self.each(fields.filter_map(|(name, field)| name.get(field.parent.len() + 1..)));
        let types = parameter
            .types
            .iter()
            .filter(|name| schema::TYPES.contains(name))
            .join(" or ");
        let listing = outline.get(&items_name).unwrap_or(parameter);
        let values = self.each(listing.values.iter().map(String::as_str));
        let rule = |keyword: &str| {
            let value = listing.rules.get(keyword)?;
            Some(format!(
                "with the {keyword} {}",
                self.shown(&value.unquoted())
            ))
        };
        let parts = [
            Some(types).filter(|types| !types.is_empty()),
            (!fields.is_empty()).then(|| format!("holds {fields}")),
            rule("format"),
            rule("pattern"),
            (parameter.is_required && !is_called_required)
                .then(|| "required in a form that has it".to_owned()),
            (!values.is_empty() && !listing.has_open_branch).then(|| format!("one of {values}")),
            parameter
                .default
                .map(|value| format!("by default {}", self.shown(&value.canonical()))),
            parameter
                .descriptions
                .first()
                .and_then(|text| rewording::opening(text, self.sides.secrets)),
        ];
        let text = parts.into_iter().flatten().join("; ");
        if text.is_empty() {
            text
        } else {
            format!(" ({text})")
        }
    }

    /// The parameters or output fields that came and went.
    fn members(
        &mut self,
        old: &Outline,
        new: &Outline,
        moved: &HashMap<&str, &str>,
        is_input: bool,
        part_of: impl Fn(&Parameter) -> String,
    ) {
        for (own, other, verb) in [(new, old, "added"), (old, new, "removed")] {
            // The items of a new list, and all within a new parameter, go without saying.
            let is_news = |(name, parameter): &(&String, &Parameter)| {
                !other.contains_key(*name)
                    && other.contains_key(&parameter.parent)
                    && !name.ends_with([']', '*'])
            };
            // Within a form that the parent did not have before, nothing is asked of the old calls.
            let binds_old_calls = |parameter: &Parameter| {
                let types = &other[&parameter.parent].types;
                is_input
                    && verb == "added"
                    && parameter.is_always_required
                    && (types.is_empty() || types.contains("object"))
            };
            let groups = own.iter().filter(is_news).chunk_by(|(_, parameter)| {
                let was_required = is_input && verb == "removed" && parameter.is_always_required;
                (
                    part_of(parameter),
                    was_required || binds_old_calls(parameter),
                )
            });
            for ((part, is_required), group) in &groups {
                let names: Vec<_> = group.map(|(name, _)| name.as_str()).collect();
                let noun = match (is_input, is_required) {
                    (false, _) => "output field",
                    (true, false) => "parameter",
                    (true, true) => "required parameter",
                };
                self.part = part;
                if is_input && verb == "added" && names.len() <= NAMES_SHOWN {
                    for name in names {
                        let (verb, introduction) = if moved.contains_key(name) {
                            ("moved to the top level", String::new())
                        } else {
                            (verb, self.introduction(name, own, is_required))
                        };
                        let name = self.shown(name);
                        let text = format!("{noun} {name} {verb}{introduction}");
                        self.add(text, ClauseKind::Other).gists =
                            vec![Gist::about(noun, &name, verb)];
                    }
                } else {
                    let ending = if names.len() == 1 { "" } else { "s" };
                    let gists = names
                        .iter()
                        .map(|name| Gist::about(noun, &self.shown(name), verb))
                        .collect();
                    let text = format!("{noun}{ending} {} {verb}", self.each(names));
                    self.add(text, ClauseKind::Other).gists = gists;
                }
            }
        }
    }

    fn values(&mut self, subject: &str, before: &Parameter, after: &Parameter, is_input: bool) {
        let kind = if is_input {
            ClauseKind::Behaviour
        } else {
            ClauseKind::Other
        };
        let defaults = [before, after].map(|parameter| {
            parameter
                .default
                .map(|value| self.shown(&value.canonical()))
        });
        let is_reordered = before
            .default
            .zip(after.default)
            .is_some_and(|(was, is)| are_reordered(was, is));
        let text = match defaults {
            _ if before.default == after.default => None,
            _ if is_reordered => Some(format!(
                "the default of {subject} has the same items in another order"
            )),
            [Some(was), Some(is)] => Some(format!("{subject} now defaults to {is}, not {was}")),
            // The server may have had this default all along, and may keep one that it no longer states.
            [None, Some(is)] => Some(format!("{subject} now states the default {is}")),
            [was, None] => Some(format!(
                "{subject} no longer states the default {}",
                was.unwrap_or_default()
            )),
        };
        if let Some(text) = text {
            self.add(
                text,
                if is_reordered {
                    ClauseKind::Other
                } else {
                    kind
                },
            );
        }
        let gained: Vec<_> = after
            .values
            .difference(&before.values)
            .map(String::as_str)
            .collect();
        let lost: Vec<_> = before
            .values
            .difference(&after.values)
            .map(String::as_str)
            .collect();
        if before.values.is_empty() && !gained.is_empty() && !after.has_open_branch {
            self.add(
                format!("{subject} now lists its values: {}", self.each(gained)),
                kind,
            );
        } else if before.values.is_empty() && !gained.is_empty() {
            // The parameter may have taken these before, without naming them.
            self.add(
                format!("{subject} now names {} among its values", self.each(gained)),
                kind,
            );
        } else if after.has_open_branch && !before.has_open_branch && !after.values.is_empty() {
            self.add(
                format!("{subject} now also takes values that it does not list"),
                kind,
            );
        } else if after.values.is_empty() && !lost.is_empty() && !before.has_open_branch {
            self.add(format!("{subject} no longer has an `enum`"), kind);
        } else {
            for (values, verb) in [(gained, "gains"), (lost, "loses")] {
                if values.is_empty() {
                    continue;
                }
                let noun = if values.len() == 1 { "value" } else { "values" };
                let counted = format!("{subject} {verb} {}", plural(values.len(), "value"));
                let text = format!("{subject} {verb} the {noun} {}", self.each(values));
                let clause = self.add(text.clone(), kind);
                // So many names would leave no room in a row for the tool's other edits.
                if text.len() > LONGEST_VALUE {
                    clause.gists = vec![Gist::whole(counted).or_longer(text)];
                }
            }
        }
    }

    fn types(&mut self, subject: &str, before: &Parameter, after: &Parameter) {
        if before.is_required != after.is_required {
            let state = if after.is_required {
                "required"
            } else {
                "optional"
            };
            self.add(format!("{subject} is now {state}"), ClauseKind::Requirement);
        }
        let gained = self.each(after.types.difference(&before.types).copied());
        let lost = self.each(before.types.difference(&after.types).copied());
        let text = match (gained.is_empty(), lost.is_empty()) {
            (true, true) => return,
            _ if before.types.is_empty() => format!("{subject} now has the type {gained}"),
            _ if after.types.is_empty() => format!("{subject} no longer has a type"),
            (false, true) => format!("{subject} can now also be {gained}"),
            (true, false) => format!("{subject} can no longer be {lost}"),
            (false, false)
                if before
                    .types
                    .intersection(&after.types)
                    .all(|name| *name == "null") =>
            {
                format!("{subject} is now {gained}, not {lost}")
            }
            (false, false) => format!("{subject} can now also be {gained}, and no longer {lost}"),
        };
        self.add(text, ClauseKind::Other);
    }

    fn rules(&mut self, subject: &str, before: &Parameter, after: &Parameter) {
        let part = self.part.clone();
        for keyword in before.rules.keys().chain(after.rules.keys()).unique() {
            let [was, is] = [before, after].map(|parameter| parameter.rules.get(keyword));
            if was == is {
                continue;
            }
            if part == "/inputSchema" {
                self.part = pointer::child(&part, keyword);
            }
            let name = self.shown(keyword);
            let text = match (
                *keyword,
                [was, is].map(|value| value.map(|value| self.shown(&value.unquoted()))),
            ) {
                ("additionalProperties", [_, None]) => {
                    format!("{subject} no longer forbids unknown keys")
                }
                ("additionalProperties", [None, _]) => {
                    format!("{subject} now forbids unknown keys")
                }
                // Two long values may differ only where they are cut short.
                (_, [Some(was), Some(is)]) if was == is => format!("{name} of {subject} changed"),
                (_, [Some(was), Some(is)]) => format!("{name} of {subject} is now {is}, not {was}"),
                (_, [None, Some(is)]) => format!("{subject} now has {name} set to {is}"),
                (_, [_, None]) => format!("{subject} no longer has {name}"),
            };
            let is_one_form = is.is_some() && after.has_open_branch && !after.values.is_empty();
            let exception = if is_one_form {
                ", apart from its listed values"
            } else {
                ""
            };
            self.add(text + exception, ClauseKind::Other);
        }
        self.part = part;
    }
}
