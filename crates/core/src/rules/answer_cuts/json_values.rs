//! Edits that change what a JSON answer holds.

use indexmap::IndexSet;

use crate::json::Json;

const ROWS_OF_A_TABLE: usize = 3;

pub fn drop_empty_fields(value: &mut Json) {
    value.children_mut().into_iter().for_each(drop_empty_fields);
    let is_empty = |field: &Json| match field {
        Json::Null => true,
        Json::String(text) => text.as_str().is_empty(),
        Json::Array(_) | Json::Object(_) => field.children().next().is_none(),
        _ => false,
    };
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !is_empty(field));
    }
}

/// Each list of like objects becomes its keys, once, and a row of values for each object.
pub fn make_tables(value: &mut Json) {
    value.children_mut().into_iter().for_each(make_tables);
    let Some(items) = value.as_array().filter(|items| {
        items.len() >= ROWS_OF_A_TABLE && items.iter().all(|item| item.as_object().is_some())
    }) else {
        return;
    };
    let keys = items.iter().flat_map(Json::entries).map(|(key, _)| key);
    let filled_cells: usize = items.iter().map(|item| item.entries().count()).sum();
    let columns: IndexSet<_> = keys.collect();
    // Objects that are unlike would make a table of mostly nulls.
    if columns.is_empty() || 3 * filled_cells < 2 * columns.len() * items.len() {
        return;
    }
    let row = |item: &Json| {
        Json::Array(
            columns
                .iter()
                .map(|key| item.get(key).cloned().unwrap_or(Json::Null))
                .collect(),
        )
    };
    let header = Json::Array(columns.iter().map(|key| (*key).into()).collect());
    *value = Json::object([
        ("columns", header),
        ("rows", Json::Array(items.iter().map(row).collect())),
    ]);
}
