//! The edits that turn one version of a tool into another, each priced by recounting.

pub mod bulk;

use std::collections::HashSet;

use bulk::BulkEdit;
use indexmap::IndexMap;
use itertools::Itertools;

use super::Change;
use super::edit_wording::Versions;
use crate::clients::Meter;
use crate::json::schema::{DEFINITIONS, TOOL_SCHEMAS, UNIONS};
use crate::json::{Json, Text, pointer};
use crate::list::outline;
use crate::list::place::Place;
use crate::size_limits::POINTER_BYTES;
use crate::text::phrases::quoted;

/// Each edit costs a recount of its tool, so a tool with more is described more coarsely.
const MOST_EDITS: usize = 64;
/// The recounts of one comparison share this many bytes. After that, each tool gets only a few.
pub const BYTES_TO_RECOUNT: usize = 8_000_000;
const FEW_EDITS: usize = 4;

pub struct Edit<'a> {
    pub path: String,
    /// The edits of one part are told in one row.
    pub part: String,
    pub before: Option<&'a Json>,
    pub after: Option<&'a Json>,
    pub delta: i64,
    pub bulk_edit: Option<BulkEdit>,
    /// For a new member: its key, and the one that it follows.
    placement: Option<(&'a Text, Option<&'a Text>)>,
}

pub fn priced<'a>(versions: &Versions<'a>, meter: Meter, bytes_left: &mut usize) -> Vec<Edit<'a>> {
    let Versions { old, new, .. } = *versions;
    let bytes = old.canonical().len().max(new.canonical().len());
    let most_edits = (*bytes_left / bytes).clamp(FEW_EDITS, MOST_EDITS);
    let to_depth = |depth| {
        let mut edits = Vec::new();
        collect(String::new(), old, new, depth, &mut edits);
        for edit in &mut edits {
            edit.bulk_edit = BulkEdit::classify(edit, versions);
        }
        join_parts_that_share_definitions(&mut edits);
        let batches = batches(&edits);
        (batches.len() <= most_edits).then_some((edits, batches))
    };
    let (mut edits, batches) = [usize::MAX, 3, 1, 0]
        .into_iter()
        .find_map(to_depth)
        .unwrap_or_default();
    *bytes_left = bytes_left.saturating_sub(bytes * batches.len());
    // The edits are applied one after the other, so that their prices add up even where they touch.
    let mut tool = old.clone();
    let mut size = meter.tool(&tool);
    for batch in batches {
        for &index in &batch {
            edits[index].apply(&mut tool);
        }
        let before = std::mem::replace(&mut size, meter.tool(&tool));
        edits[batch[0]].delta = size - before;
    }
    edits
}

/// What a definition means is told of the parameters that use it, so no price can be put on one alone.
fn join_parts_that_share_definitions(edits: &mut [Edit]) {
    let is_of_a_definition = |edit: &Edit| {
        let keyword = edit.part.strip_prefix("/inputSchema/");
        keyword.is_some_and(|keyword| DEFINITIONS.contains(&keyword))
            && edit.bulk_edit.as_ref().is_none_or(BulkEdit::has_clauses)
    };
    if edits.iter().any(is_of_a_definition) {
        for edit in edits
            .iter_mut()
            .filter(|edit| edit.part.starts_with("/inputSchema/"))
        {
            edit.part = "/inputSchema".to_owned();
        }
    }
}

/// The positions of the edits that are priced together, because they will be told as one.
fn batches(edits: &[Edit]) -> Vec<Vec<usize>> {
    if edits.len() == 1 {
        return vec![vec![0]];
    }
    let shared = BulkEdit::shared_by(edits.iter());
    let own_rows = parts_with_a_row(edits, &shared);
    let mut batches: IndexMap<Result<_, usize>, Vec<usize>> = IndexMap::new();
    for (index, edit) in edits.iter().enumerate() {
        let row = edit.joins_a_row(&own_rows).then_some(&edit.part);
        let key = edit.among(&shared).map(|bulk_edit| (bulk_edit, row));
        batches.entry(key.ok_or(index)).or_default().push(index);
    }
    batches.into_values().collect()
}

/// The parts with an edit that is in no `shared` bulk edit.
pub fn parts_with_a_row<'a>(edits: &'a [Edit], shared: &HashSet<BulkEdit>) -> HashSet<&'a str> {
    let own = edits.iter().filter(|edit| edit.among(shared).is_none());
    own.map(|edit| edit.part.as_str()).collect()
}

/// The parameter, the keyword of the input schema or the field that the pointer leads into.
fn part_of(path: &str) -> String {
    let keys = if path.starts_with("/inputSchema/properties/") {
        3
    } else if path.starts_with("/inputSchema/") {
        2
    } else {
        1
    };
    path.split('/').take(keys + 1).join("/")
}

fn collect<'a>(
    path: String,
    old: &'a Json,
    new: &'a Json,
    depth: usize,
    edits: &mut Vec<Edit<'a>>,
) {
    let edit = |path: String, before, after, placement| Edit {
        part: part_of(&path),
        path,
        before,
        after,
        delta: 0,
        bulk_edit: None,
        placement,
    };
    let all_objects = |items: &[Json]| items.iter().all(|item| item.as_object().is_some());
    match (old, new) {
        _ if old == new => {}
        _ if path.len() > POINTER_BYTES => edits.push(edit(path, Some(old), Some(new), None)),
        (Json::Object(before), Json::Object(after)) if depth > 0 => {
            let mut previous = None;
            for (key, value) in after.iter() {
                let path = pointer::child(&path, key.as_str());
                match before.get(key) {
                    Some(was) => collect(path, was, value, depth - 1, edits),
                    None => edits.push(edit(path, None, Some(value), Some((key, previous)))),
                }
                previous = Some(key);
            }
            let removed = before.iter().filter(|(key, _)| !after.contains_key(*key));
            edits.extend(removed.map(|(key, was)| {
                edit(pointer::child(&path, key.as_str()), Some(was), None, None)
            }));
        }
        (Json::Array(before), Json::Array(after))
            if depth > 0 && before.len() == after.len() && all_objects(after) =>
        {
            for (index, (was, value)) in before.iter().zip(after).enumerate() {
                collect(format!("{path}/{index}"), was, value, depth - 1, edits);
            }
        }
        _ => edits.push(edit(path, Some(old), Some(new), None)),
    }
}

impl Edit<'_> {
    /// Its bulk edit, if that is one of these.
    pub fn among(&self, shared: &HashSet<BulkEdit>) -> Option<&BulkEdit> {
        self.bulk_edit
            .as_ref()
            .filter(|bulk_edit| shared.contains(bulk_edit))
    }

    /// A part's row has all its clauses, so it must also have the tokens of a bulk edit that they tell.
    pub fn joins_a_row(&self, own_rows: &HashSet<&str>) -> bool {
        self.bulk_edit.as_ref().is_some_and(BulkEdit::has_clauses)
            && own_rows.contains(self.part.as_str())
    }

    pub fn change(&self) -> Change {
        match (self.before, self.after) {
            _ if self.path == "/name" => Change::Renamed,
            (None, _) => Change::Added,
            (_, None) => Change::Removed,
            _ => Change::Modified,
        }
    }

    /// Names an edit of a schema that shows in no outline, and so gets no clause.
    pub fn beyond_the_outline(&self) -> Option<String> {
        let place = Place::parse(&self.path);
        let keyword = place
            .rest
            .first()
            .filter(|_| TOOL_SCHEMAS.contains(&place.field.as_str()))?;
        let is_at_the_root = pointer::keys(&self.path).count() == 2;
        let is_shown = match self.after.or(self.before) {
            // An outline merges the branches of a union, and clients look at the root alone.
            _ if keyword == "type" || UNIONS.contains(&keyword.as_str()) => !is_at_the_root,
            Some(value) if place.rest.len() == 1 => outline::shows(keyword, value),
            _ => outline::shows(keyword, &Json::object([])),
        };
        let owner = match (place.parameter.as_str(), place.field.as_str()) {
            ("", "inputSchema") => "the input schema".to_owned(),
            ("", _) => "the output schema".to_owned(),
            (name, _) => quoted(name),
        };
        let change = if place.rest.len() == 1 {
            self.change()
        } else {
            Change::Modified
        };
        (!is_shown).then(|| format!("{} of {owner} {}", quoted(keyword), change.name()))
    }

    fn apply(&self, tool: &mut Json) -> Option<()> {
        match (self.after, self.placement) {
            (None, _) => tool.remove_at(&self.path),
            (Some(value), None) => *tool.at_mut(&self.path)? = value.clone(),
            (Some(value), Some((key, previous))) => {
                let (parent, _) = self.path.rsplit_once('/')?;
                let members = tool.at_mut(parent)?.as_object_mut()?;
                let position = previous
                    .and_then(|previous| members.get_index_of(previous))
                    .map_or(0, |index| index + 1);
                members.insert_before(position, key.clone(), value.clone());
            }
        }
        Some(())
    }
}
