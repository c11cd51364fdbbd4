//! Edits in many places that come from one decision, such as dropping every output description.

use std::collections::{HashMap, HashSet};

use super::Change;
use super::edits::Edit;
use crate::base::json::Json;
use crate::list::place::Place;

/// The same kind of edit in more places than this is told as one.
const PLACES_NAMED_APART: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Idea {
    Whitespace,
    /// One keyword, in any schema under this member of a tool.
    Keyword {
        field: String,
        keyword: String,
        change: Change,
    },
}

impl Idea {
    pub fn of(edit: &Edit) -> Option<Self> {
        if let (Some(Json::String(before)), Some(Json::String(after))) = (edit.before, edit.after)
            && differ_only_in_whitespace(before.as_str(), after.as_str())
            && edit.path.ends_with("/description")
        {
            return Some(Self::Whitespace);
        }
        let place = Place::of(&edit.path);
        Some(Self::Keyword {
            keyword: place.keyword()?.to_owned(),
            field: place.field,
            change: edit.change(),
        })
    }

    /// The ideas that these edits share widely enough.
    pub fn shared_by<'a>(edits: impl Iterator<Item = &'a Edit<'a>>) -> HashSet<Self> {
        let mut places: HashMap<Self, HashSet<&str>> = HashMap::new();
        for edit in edits {
            if let Some(idea) = Self::of(edit) {
                places.entry(idea).or_default().insert(&edit.path);
            }
        }
        places.retain(|idea, paths| *idea == Self::Whitespace || paths.len() > PLACES_NAMED_APART);
        places.into_keys().collect()
    }
}

pub fn differ_only_in_whitespace(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}
