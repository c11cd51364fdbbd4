//! An output that goes into the field `result`, or comes out of it.

use indexmap::IndexSet;
use itertools::Itertools;

use crate::json::Json;
use crate::list::outline::outline_schema;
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
    let (state, places) = if is_a_wrapper(new) {
        ("now", ["", "result"])
    } else {
        ("no longer", ["result", ""])
    };
    let [(old_types, old_fields), (new_types, new_fields)] = [(old, places[0]), (new, places[1])]
        .map(|(schema, place)| {
            let outline = outline_schema(schema).unwrap_or_default();
            let types = outline.get(place).map(|value| value.types.clone());
            let fields = outline.iter().filter(|(name, field)| {
                field.parent == place && !name.is_empty() && !name.ends_with([']', '*'])
            });
            let names = fields.map(|(name, _)| name[place.len()..].trim_start_matches('.'));
            (
                types.unwrap_or_default(),
                IndexSet::<_>::from_iter(names.map(quoted)),
            )
        });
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
