//! Edits in many places that come from one decision, such as dropping every output description.

use std::collections::{HashMap, HashSet};

use super::Edit;
use crate::diff::Change;
use crate::diff::edit_wording::Versions;
use crate::diff::word_diff::differ_only_in_whitespace;
use crate::json::schema::{DEFINITIONS, UNIONS};
use crate::json::{Json, pointer, schema};
use crate::list::place::Place;

/// The same kind of edit in more places than this is told as one.
const PLACES_NAMED_APART: usize = 5;
/// A higher limit for reworded parameters, since each rewording tells a model something else.
const REWORDINGS_NAMED_APART: usize = 20;

/// Each edit is compared with all of its schema's parameters.
const MOST_PARAMETERS_COMPARED: usize = 500;
const STRUCTURE: [&str; 6] = ["type", "items", "anyOf", "oneOf", "allOf", "$ref"];
const LARGEST_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
const BOUNDED: &str = "integers gain zod's bounds of ±9007199254740991";
const RESPELT: &str = "parts of the schema are written another way";

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum BulkEdit {
    Whitespace,
    /// An addition or removal that makes no difference to a model or a caller.
    Idle {
        field: String,
        /// Its name in the plural.
        what: &'static str,
        change: Change,
    },
    /// Edits of a schema's structure, told by what they mean.
    Restructured {
        field: String,
        meaning: &'static str,
    },
    /// One keyword, in any schema under this member of a tool.
    Keyword {
        field: String,
        keyword: String,
        change: Change,
    },
}

impl BulkEdit {
    pub fn classify(edit: &Edit, tool: &Versions) -> Option<Self> {
        if let (Some(Json::String(before)), Some(Json::String(after))) = (edit.before, edit.after)
            && differ_only_in_whitespace(before.as_str(), after.as_str())
            && edit.path.ends_with("/description")
        {
            return Some(Self::Whitespace);
        }
        let place = Place::parse(&edit.path);
        let change = edit.change();
        let what = idle(edit, &place, tool);
        if what.is_none()
            && let Some(meaning) = meaning_of_a_new_structure(&place, edit, tool)
        {
            return Some(Self::Restructured {
                field: place.field,
                meaning,
            });
        }
        if let Some(what) = what {
            let field = place.field;
            return Some(Self::Idle {
                field,
                what,
                change,
            });
        }
        let keyword = place.keyword()?.to_owned();
        // There the keyword may only have moved, as into a branch of a new union.
        if keyword != "title" && is_in_a_rebuilt_schema(edit, tool) {
            return None;
        }
        if let Some(meaning) = meaning_of_a_keyword(&keyword, edit) {
            let field = place.field;
            return Some(Self::Restructured { field, meaning });
        }
        // Each default and each listed value changes what a model sends, so those are told one by one.
        let has_a_value = edit
            .before
            .into_iter()
            .chain(edit.after)
            .any(|value| *value != Json::Null);
        let is_told_apart = place.field == "inputSchema"
            && ["default", "enum"].contains(&keyword.as_str())
            && has_a_value;
        // The name of a keyword that builds a type would not say what happened to the type.
        let is_told_apart =
            is_told_apart || (STRUCTURE.contains(&keyword.as_str()) && keyword != "type");
        (!is_told_apart).then_some(Self::Keyword {
            field: place.field,
            keyword,
            change,
        })
    }

    /// The bulk edits that these edits share widely enough.
    pub fn shared_by<'a>(edits: impl Iterator<Item = &'a Edit<'a>>) -> HashSet<Self> {
        let mut places: HashMap<&Self, HashSet<&str>> = HashMap::new();
        for edit in edits {
            if let Some(bulk_edit) = &edit.bulk_edit {
                places.entry(bulk_edit).or_default().insert(&edit.path);
            }
        }
        places.retain(|bulk_edit, paths| paths.len() > bulk_edit.places_named_apart());
        places.into_keys().cloned().collect()
    }

    /// Whether the clauses about a tool tell such an edit too.
    pub fn has_clauses(&self) -> bool {
        match self {
            Self::Whitespace | Self::Idle { .. } => false,
            Self::Restructured { meaning, .. } => *meaning != RESPELT,
            Self::Keyword { keyword, .. } => keyword != "title",
        }
    }

    fn places_named_apart(&self) -> usize {
        match self {
            Self::Keyword {
                field,
                keyword,
                change: Change::Modified,
            } if field == "inputSchema" && keyword == "description" => REWORDINGS_NAMED_APART,
            Self::Keyword { keyword, .. } if keyword == "title" => 0,
            Self::Restructured { meaning, .. } if *meaning == RESPELT => 0,
            Self::Restructured { meaning, .. } if *meaning == BOUNDED => 0,
            Self::Keyword { .. } | Self::Restructured { .. } => PLACES_NAMED_APART,
            Self::Whitespace | Self::Idle { .. } => 0,
        }
    }
}

/// For the keywords that an SDK writes everywhere, and whose names alone would say little.
fn meaning_of_a_keyword(keyword: &str, edit: &Edit) -> Option<&'static str> {
    let is_the_largest_integer = |bound: &f64| bound.abs() == LARGEST_SAFE_INTEGER;
    match (keyword, edit.before, edit.after) {
        ("additionalProperties", Some(Json::Bool(false)), None) => {
            Some("objects no longer forbid unknown keys")
        }
        ("additionalProperties", None, Some(Json::Bool(false))) => {
            Some("objects now forbid unknown keys")
        }
        ("minimum" | "maximum", None, Some(Json::Number(bound, _)))
            if is_the_largest_integer(bound) =>
        {
            Some(BOUNDED)
        }
        _ => None,
    }
}

/// `None` unless the parameter says the same as before, apart from null.
fn meaning_of_a_new_structure(place: &Place, edit: &Edit, tool: &Versions) -> Option<&'static str> {
    let [old, new] = tool.outlines(&place.field)?;
    let in_definitions = pointer::keys(&edit.path)
        .nth(1)
        .is_some_and(|table| DEFINITIONS.contains(&table.as_str()));
    if in_definitions && edit.change() != Change::Modified && pointer::keys(&edit.path).count() <= 3
    {
        return old
            .keys()
            .all(|name| new.contains_key(name))
            .then_some(RESPELT)
            .filter(|_| old.len() == new.len());
    }
    let keyword = place.rest.first().map(String::as_str);
    let may_only_move = |keyword: &str| {
        STRUCTURE.contains(&keyword)
            || !schema::NOTES.contains(&keyword)
            || ["description", "default"].contains(&keyword)
    };
    if in_definitions || !keyword.is_none_or(may_only_move) {
        return None;
    }
    let is_within = |name: &&String| {
        name.strip_prefix(&place.parameter)
            .is_some_and(|rest| rest.starts_with(['.', '[']))
    };
    let [before, after] = [old, new].map(|outline| outline.get(&place.parameter));
    let (before, mut after) = (before?, after?.clone());
    let nulls = [before, &after].map(|parameter| parameter.types.contains("null"));
    after.types.remove("null");
    after.types.extend(before.types.get("null"));
    if place.parameter.is_empty() || *before != after {
        return None;
    }
    let holds_the_same = || {
        old.keys().filter(is_within).all(|name| {
            new.get(name)
                .is_some_and(|inner| inner.types == old[name].types)
        }) && new
            .keys()
            .filter(is_within)
            .all(|name| old.contains_key(name))
    };
    if old.len() > MOST_PARAMETERS_COMPARED || !holds_the_same() {
        return None;
    }
    let is_input = place.field == "inputSchema";
    match nulls {
        [false, true] if is_input => Some("parameters now also accept `null`"),
        [false, true] => Some("output fields may now be `null`"),
        [true, false] if is_input => Some("parameters no longer accept `null`"),
        [true, false] => Some("output fields are no longer `null`"),
        _ if keyword == Some("default") => None,
        _ if keyword.is_none_or(|keyword| STRUCTURE.contains(&keyword)) => Some(RESPELT),
        // An outline does not show all that a branch asks for, so it cannot vouch for an edit there.
        _ => is_in_a_rebuilt_schema(edit, tool).then_some(RESPELT),
    }
}

/// Whether the schema that holds the edited keyword is now built from other keywords.
fn is_in_a_rebuilt_schema(edit: &Edit, tool: &Versions) -> bool {
    let holder = edit.path.rsplit_once('/').map_or("", |(holder, _)| holder);
    let [before, after] = [tool.old, tool.new]
        .map(|tool| STRUCTURE.map(|keyword| tool.at(&pointer::child(holder, keyword)).is_some()));
    before != after
}

fn idle(edit: &Edit, place: &Place, tool: &Versions) -> Option<&'static str> {
    let keys: Vec<_> = pointer::keys(&edit.path).skip(1).take(2).collect();
    if keys
        .first()
        .is_some_and(|table| DEFINITIONS.contains(&table.as_str()))
    {
        let edited = keys
            .iter()
            .fold(String::new(), |path, key| pointer::child(&path, key));
        let used = tool.used_definitions(&place.field)?;
        let is_used = used.contains(&edited) || (keys.len() == 1 && !used.is_empty());
        if !is_used {
            return Some("definitions that nothing uses");
        }
    }
    let keyword = place.keyword()?;
    let (value, other_side) = match (edit.before, edit.after) {
        (Some(value), None) => (value, 1),
        (None, Some(value)) => (value, 0),
        _ => return None,
    };
    if schema::says_nothing(keyword, value) {
        return Some("keywords without effect");
    }
    let is_in_a_branch = UNIONS
        .iter()
        .any(|union| edit.path.contains(&format!("/{union}/")));
    // A text that a `$ref` gave before has only moved.
    let node = edit.path.trim_end_matches("/description");
    [tool.old, tool.new][other_side]
        .at(node)
        .filter(|schema| schema.get("$ref").is_none())?;
    let text = value
        .as_str()
        .filter(|_| keyword == "description" && is_in_a_branch)?;
    let parameter = tool.outlines(&place.field)?[other_side].get(&place.parameter)?;
    parameter
        .descriptions
        .contains(text)
        .then_some("second copies of descriptions")
}
