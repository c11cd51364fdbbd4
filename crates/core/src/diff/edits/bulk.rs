//! Edits in many places that come from one decision, such as dropping every output description.

use std::collections::{HashMap, HashSet};

use super::Edit;
use crate::diff::Change;
use crate::diff::edit_wording::Versions;
use crate::diff::word_diff::differ_only_in_whitespace;
use crate::json::schema::DEFINITIONS;
use crate::json::{Json, pointer, schema};
use crate::list::place::Place;

/// The same kind of edit in more places than this is told as one.
const PLACES_NAMED_APART: usize = 5;
/// A higher limit for reworded parameters, since each rewording tells a model something else.
const REWORDINGS_NAMED_APART: usize = 20;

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
        if let Some(what) = idle(edit, &place, tool) {
            let field = place.field;
            return Some(Self::Idle {
                field,
                what,
                change,
            });
        }
        let keyword = place.keyword()?.to_owned();
        // Each default and each listed value changes what a model sends, so those are told one by one.
        let has_a_value = edit
            .before
            .into_iter()
            .chain(edit.after)
            .any(|value| *value != Json::Null);
        let is_told_apart = place.field == "inputSchema"
            && ["default", "enum"].contains(&keyword.as_str())
            && has_a_value;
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

    fn places_named_apart(&self) -> usize {
        match self {
            Self::Keyword {
                field,
                keyword,
                change: Change::Modified,
            } if field == "inputSchema" && keyword == "description" => REWORDINGS_NAMED_APART,
            Self::Keyword { .. } => PLACES_NAMED_APART,
            Self::Whitespace | Self::Idle { .. } => 0,
        }
    }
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
        return Some("keywords that only restate a default");
    }
    let text = value.as_str().filter(|_| keyword == "description")?;
    let parameter = tool.outlines(&place.field)?[other_side].get(&place.parameter)?;
    parameter
        .descriptions
        .contains(text)
        .then_some("second copies of descriptions")
}
