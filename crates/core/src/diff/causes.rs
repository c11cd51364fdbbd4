//! Folding edits into the few causes that a person wants to read. They add up to the delta.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::edit_wording::{Clause, ClauseKind, Versions};
use super::edits::bulk::BulkEdit;
use super::edits::{self, Edit};
use super::pairing::Pairing;
use super::{Cause, Change, Gist, Sides, TextEdit, ToolChange, rewording, text_edits, whole_tools};
use crate::list::place::Place;
use crate::secrets::Secrets;
use crate::text::phrases::{quoted, series};

/// More causes than this at one place, such as added tools or rewritten descriptions, become one.
const MOST_CAUSES_AT_ONE_PLACE: usize = 60;
pub(super) const PARAMETERS_NAMED: usize = 20;
const CLAUSES_SHOWN: usize = 25;
const REQUIRED: &str = "/inputSchema/required";
pub(super) const LONGEST_VALUE: usize = 120;

pub struct ExplainedChange {
    pub causes: Vec<Cause>,
    pub text_edits: Vec<TextEdit>,
}

pub fn explain(
    sides: &Sides,
    pairing: &Pairing,
    tool_changes: &[ToolChange],
    delta: i64,
) -> ExplainedChange {
    let [old, new] = [sides.old, sides.new].map(|side| side.capture.tools());
    let mut bytes_left = edits::BYTES_TO_RECOUNT;
    let mut tools = Vec::new();
    for &(from, to) in &pairing.changed {
        let versions = Versions::new(&old[from], &new[to]);
        let name = sides.new.tools[to].name.as_str();
        tools.push((
            name,
            edits::priced(&versions, sides.meter, &mut bytes_left),
            versions.clauses(sides),
        ));
    }
    let all_edits = || {
        tools
            .iter()
            .flat_map(|(name, edits, _)| edits.iter().map(|edit| (*name, edit)))
    };
    let mut text_edits = text_edits::find_text_edits(sides, all_edits());
    text_edits.extend(text_edits::find_new_texts(sides, tool_changes));
    let shared = BulkEdit::shared_by(all_edits().map(|(_, edit)| edit));
    let mut by_bulk_edit: IndexMap<&BulkEdit, Vec<(&str, &Edit)>> = IndexMap::new();
    let mut causes = Vec::new();
    for (name, edits, clauses) in &tools {
        let mut own = Vec::new();
        let own_rows = edits::parts_with_a_row(edits, &shared);
        for edit in edits {
            match edit.among(&shared).filter(|_| !edit.joins_a_row(&own_rows)) {
                Some(bulk_edit) => by_bulk_edit
                    .entry(bulk_edit)
                    .or_default()
                    .push((name, edit)),
                None => own.push(edit),
            }
        }
        causes.extend(explain_tool(name, &own, clauses, sides.secrets));
    }
    causes.extend(whole_tools::explain(sides, tool_changes));
    let mut causes = folded(causes);
    causes.extend(
        by_bulk_edit
            .into_iter()
            .map(|(bulk_edit, edits)| explain_bulk_edit(bulk_edit, &edits)),
    );
    causes.extend(explain_instructions(sides));
    causes.retain(|cause| cause.delta != 0 || !cause.details.is_empty() || !cause.tools.is_empty());
    causes.sort_by_key(|cause| -cause.delta.abs());
    let left_over = delta - causes.iter().map(|cause| cause.delta).sum::<i64>();
    if left_over != 0 {
        causes.push(Cause::new(
            Cause::OTHER,
            Change::Modified,
            Vec::new(),
            left_over,
        ));
    }
    ExplainedChange { causes, text_edits }
}

/// One cause for each of the tool's parameters that was edited, and for each other field.
fn explain_tool(name: &str, edits: &[&Edit], clauses: &[Clause], secrets: &Secrets) -> Vec<Cause> {
    let mut parts: IndexMap<String, Cause> = IndexMap::new();
    let cause = |path: &str, change| Cause::new(path, change, vec![name.to_owned()], 0);
    for edit in edits {
        let part = edit.part.clone();
        let merged = parts.entry(part.clone());
        merged
            .and_modify(|merged| (merged.path, merged.change) = (part, Change::Modified))
            .or_insert_with(|| cause(&edit.path, edit.change()))
            .delta += edit.delta;
    }
    // A clause whose parameter has no edit of its own is attached to an edit of `required`, or of
    // an enclosing schema.
    let wholes = ["/inputSchema/properties", "/inputSchema", ""];
    for clause in clauses {
        let is_notable = clause.kind == ClauseKind::Behaviour;
        let required = (clause.kind == ClauseKind::Requirement).then_some(REQUIRED);
        let homes = required.into_iter().chain(wholes);
        let is_input = clause.part.starts_with("/inputSchema");
        let mut homes = [clause.part.as_str()]
            .into_iter()
            .chain(homes.filter(|_| is_input));
        let home = match homes.find(|part| parts.contains_key(*part)) {
            Some(part) => &mut parts[part],
            None if is_notable => parts
                .entry(clause.part.clone())
                .or_insert(cause(&clause.part, Change::Modified)),
            None => continue,
        };
        home.is_notable |= is_notable;
        home.is_a_rewording |= clause.kind == ClauseKind::Description;
        let position = if is_notable { 0 } else { home.details.len() };
        home.details.insert(position, clause.text.clone());
        let position = if is_notable { 0 } else { home.gists.len() };
        home.gists
            .splice(position..position, clause.gists.iter().cloned());
        home.edited_words += &clause.edited_words;
    }
    // Where a part has words, they must account for all of its edits.
    for edit in edits {
        let home = &mut parts[&edit.part];
        if let Some(text) = edit
            .beyond_the_outline()
            .filter(|_| !home.details.is_empty())
        {
            home.gists.push(Gist::whole(&text));
            home.details.push(text);
        }
    }
    // If the parameters' causes already describe the change of `required`, add its tokens to the
    // first that does instead of listing it.
    let tells_it = |(_, cause): &(&String, &Cause)| {
        let is_of_it = |text: &String| text.contains("required") || text.contains("optional");
        cause.path.starts_with("/inputSchema/properties/")
            && cause
                .gists
                .iter()
                .any(|gist| is_of_it(&gist.noun) || is_of_it(&gist.change))
    };
    if parts
        .get(REQUIRED)
        .is_some_and(|required| required.details.is_empty())
        && let Some(owner) = parts.iter().find(tells_it).map(|(part, _)| part.clone())
        && let Some(required) = parts.shift_remove(REQUIRED)
    {
        parts[&owner].delta += required.delta;
    }
    let mut causes: Vec<_> = parts.into_values().collect();
    for cause in &mut causes {
        cause.details = cause.details.drain(..).unique().collect();
    }
    // A short value says more than the name of its keyword.
    let values: HashMap<_, _> = edits
        .iter()
        .filter_map(|edit| Some((&edit.path, edit.after?)))
        .collect();
    for cause in causes
        .iter_mut()
        .filter(|cause| cause.details.is_empty() && Place::parse(&cause.path).keyword().is_some())
    {
        let value = values
            .get(&cause.path)
            .map(|value| secrets.scrub(&value.canonical()));
        cause.remark = value
            .filter(|value| value.len() <= LONGEST_VALUE)
            .map(|value| format!("as {}", quoted(&value)));
    }
    for cause in causes
        .iter_mut()
        .filter(|cause| cause.details.len() > CLAUSES_SHOWN)
    {
        let rest = cause.details.split_off(CLAUSES_SHOWN - 1);
        cause.details.push(format!("and {} more", rest.len()));
    }
    causes
}

/// Causes that read the same become one, and so do many that are at one place.
fn folded(causes: Vec<Cause>) -> Vec<Cause> {
    let absorb = |mut all: Cause, one: Cause| {
        // The same edit can stand in other sentences, and a quotation must be true of every tool.
        for gist in all
            .gists
            .iter_mut()
            .filter(|gist| !one.gists.contains(gist))
        {
            gist.longer_change.clear();
        }
        all.tools.extend(one.tools);
        all.delta += one.delta;
        all
    };
    let mut places: IndexMap<_, IndexMap<_, Vec<Cause>>> = IndexMap::new();
    for cause in causes {
        // A tool that came, went or got another name is a cause of its own.
        let is_a_tool =
            (cause.path.is_empty() && cause.details.is_empty()) || cause.change == Change::Renamed;
        let place = (
            cause.path.clone(),
            cause.change,
            cause.is_notable,
            is_a_tool,
        );
        let words = if is_a_tool {
            cause.tools.clone()
        } else {
            let told = cause.details.iter().chain(&cause.remark);
            told.chain([&cause.edited_words]).cloned().collect()
        };
        places
            .entry(place)
            .or_default()
            .entry(words)
            .or_default()
            .push(cause);
    }
    let mut folded = Vec::new();
    for wordings in places.into_values() {
        let are_few = wordings.len() <= MOST_CAUSES_AT_ONE_PLACE;
        let apart = wordings
            .into_values()
            .filter_map(|alike| alike.into_iter().reduce(absorb));
        if are_few {
            folded.extend(apart);
        } else {
            folded.extend(apart.reduce(absorb).map(|all| {
                // The details describe only the first tool, so they are shown as an example.
                let example = (!all.details.is_empty())
                    .then(|| format!("in {}: {}", quoted(&all.tools[0]), all.details.join("; ")));
                Cause {
                    details: Vec::new(),
                    gists: Vec::new(),
                    remark: example,
                    ..all
                }
            }));
        }
    }
    folded
}

fn explain_bulk_edit(bulk_edit: &BulkEdit, edits: &[(&str, &Edit)]) -> Cause {
    let tools = edits
        .iter()
        .map(|(tool, _)| (*tool).to_owned())
        .dedup()
        .collect();
    let delta = edits.iter().map(|(_, edit)| edit.delta).sum();
    match bulk_edit {
        BulkEdit::Whitespace => Cause {
            is_only_whitespace: true,
            ..Cause::new(&edits[0].1.path, Change::Modified, tools, delta)
        },
        BulkEdit::Idle {
            field,
            what,
            change,
        } => {
            let schema = if field == "outputSchema" {
                " in the output schema"
            } else {
                ""
            };
            Cause {
                details: vec![format!("{what} {}{schema}", change.name())],
                ..Cause::new(&format!("/{field}"), *change, tools, delta)
            }
        }
        BulkEdit::Restructured { field, meaning } => Cause {
            details: vec![(*meaning).to_owned()],
            remark: places_of(edits),
            ..Cause::new(&format!("/{field}"), Change::Modified, tools, delta)
        },
        BulkEdit::Keyword {
            field,
            keyword,
            change,
        } => Cause {
            keyword: Some(keyword.clone()),
            ..Cause::new(&format!("/{field}"), *change, tools, delta)
        },
    }
}

/// Such as "`anyOf` and `enum` of `severity`".
fn places_of(edits: &[(&str, &Edit)]) -> Option<String> {
    let places = edits.iter().map(|(_, edit)| Place::parse(&edit.path));
    let (keywords, parameters): (IndexSet<_>, IndexSet<_>) = places
        .filter(|place| !place.parameter.is_empty())
        .map(|place| (place.rest.into_iter().next(), place.parameter))
        .unzip();
    let keywords = series(
        keywords.iter().flatten().map(|name| quoted(name)),
        PARAMETERS_NAMED,
    );
    let parameters = series(parameters.iter().map(|name| quoted(name)), PARAMETERS_NAMED);
    match (keywords.is_empty(), parameters.is_empty()) {
        (_, true) => None,
        (true, false) => Some(parameters),
        (false, false) => Some(format!("{keywords} of {parameters}")),
    }
}

fn explain_instructions(sides: &Sides) -> Option<Cause> {
    let before = sides.old.capture.instructions()?;
    let after = sides
        .new
        .capture
        .instructions()
        .filter(|after| *after != before)?;
    let change = match (before, after) {
        ("", _) => Change::Added,
        (_, "") => Change::Removed,
        _ => Change::Modified,
    };
    let rewording = rewording::describe(before, after, sides);
    let summary = rewording
        .as_ref()
        .map(|edit| format!("text {}", edit.summary));
    Some(Cause {
        is_only_whitespace: rewording.is_none(),
        details: Vec::from_iter(summary),
        gists: Vec::from_iter(rewording.as_ref().map(|edit| edit.gist("text"))),
        ..Cause::new(
            Cause::INSTRUCTIONS,
            change,
            Vec::new(),
            sides.meter.text(after) - sides.meter.text(before),
        )
    })
}
