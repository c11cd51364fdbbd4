//! An output that goes into the field `result`, or comes out of it.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use itertools::Itertools;

use crate::json::Json;
use crate::list::outline::{fields_within, outline_schema};
use crate::text::phrases::{quoted, series};

const FIELDS_NAMED: usize = 8;

/// Python's SDKs put a result that is no object under this key.
pub fn is_a_wrapper(output: &Json) -> bool {
    output
        .members("properties")
        .map(|(name, _)| name)
        .eq(["result"])
        && output.items("required").len() == 1
}

/// A caller who only adds or drops the step to `result` must learn what else differs.
pub fn describe_wrapping(old: &Json, new: &Json) -> String {
    let (state, old_place, new_place) = if is_a_wrapper(new) {
        ("now", "", "result")
    } else {
        ("no longer", "result", "")
    };
    let (old_types, old_fields) = types_and_fields(old, old_place);
    let (new_types, new_fields) = types_and_fields(new, new_place);
    let [was, is] =
        [&old_types, &new_types].map(|types| types.iter().copied().map(quoted).join(" or "));
    let lost = series(old_fields.difference(&new_fields).cloned(), FIELDS_NAMED);
    let more = if was != is && !was.is_empty() && !is.is_empty() {
        format!(", and is {is} in place of {was}")
    } else if !lost.is_empty() {
        format!(", and no longer lists {lost}")
    } else {
        String::new()
    };
    format!("the output is {state} wrapped in `result`{more}")
}

/// Of the value at `place` in the outline. The fields' names are quoted, and do not include the place.
fn types_and_fields<'a>(schema: &'a Json, place: &str) -> (BTreeSet<&'a str>, IndexSet<String>) {
    let outline = outline_schema(schema).unwrap_or_default();
    let types = outline.get(place).map(|value| value.types.clone());
    let own_name = |name: &str| quoted(name[place.len()..].trim_start_matches('.'));
    let fields = fields_within(&outline, place).into_iter().map(own_name);
    (types.unwrap_or_default(), fields.collect())
}
