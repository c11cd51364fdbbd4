//! Why the number moved, in words.

use super::locations;
use crate::diff::{self, Change};
use crate::formats::changes::{Cause, Gist};
use crate::json::pointer;
use crate::json::schema::DEFINITIONS;
use crate::list::place::Place;
use crate::render::document::{Block, table};
use crate::text::phrases::{capitalised, plural, quoted, series, signed};

const TOOLS_NAMED: usize = 8;
pub(super) const REMAINDER: &str = "the text between the tools, and their order";

/// A token can reach across the comma between two tools. What that leaves over explains nothing,
/// so it goes to the largest cause.
pub(super) fn without_rounding(causes: &[Cause]) -> Vec<Cause> {
    let rounding = 2 * causes
        .iter()
        .map(|cause| cause.tools.len() as u64)
        .sum::<u64>();
    let mut causes = causes.to_vec();
    let is_rounding = |cause: &mut Cause| {
        cause.path == diff::Cause::OTHER && cause.delta.unsigned_abs() <= rounding
    };
    if causes.len() > 1
        && let Some(rest) = causes.pop_if(is_rounding)
    {
        causes[0].delta = causes[0].delta.saturating_add(rest.delta);
    }
    causes
}

/// A row for each cause, with all that is known of it.
pub fn each(causes: &[Cause]) -> Option<Block> {
    let row = |cause: &Cause| [with_location(cause), signed(cause.delta)];
    table(
        ["Change", ">Tokens"],
        without_rounding(causes).iter().map(row),
    )
}

/// What happened, without the tools' names.
pub(super) fn gists(cause: &Cause) -> Vec<Gist> {
    let change = cause.change.name();
    let phrase = match cause.keyword.as_deref() {
        _ if !cause.gists.is_empty() => return cause.gists.clone(),
        _ if cause.path == diff::Cause::OTHER => REMAINDER.to_owned(),
        _ if cause.is_only_whitespace => "whitespace in the text changed".to_owned(),
        _ if !cause.details.is_empty() => return cause.details.iter().map(Gist::whole).collect(),
        _ if !cause.path.starts_with('/') || cause.change == Change::Renamed => change.to_owned(),
        Some(keyword) => format!("{} {change}", many_places(&cause.path, keyword)),
        None => format!("{} {change}", place(&cause.path)),
    };
    vec![Gist::whole(phrase)]
}

fn with_location(cause: &Cause) -> String {
    let others = cause.tools.iter().skip(1).map(|name| quoted(name));
    let is_abridged = cause.tools.len() > TOOLS_NAMED && !cause.path.is_empty();
    let others =
        is_abridged.then(|| format!(". The others are {}", series(others, 8 * TOOLS_NAMED)));
    describe(cause) + &locations::at(cause.source.as_ref()) + &others.unwrap_or_default()
}

pub fn describe(cause: &Cause) -> String {
    let remark = cause.remark.as_ref().map(|remark| format!(" ({remark})"));
    capitalised(&wording(cause)) + &remark.unwrap_or_default()
}

/// Without quotes and values, for a narrow column.
pub fn in_brief(cause: &Cause) -> String {
    let is_of_one_place = cause.path.matches('/').count() > 1 || !cause.path.ends_with("Schema");
    describe(&Cause {
        details: if is_of_one_place {
            Vec::new()
        } else {
            cause.details.clone()
        },
        remark: None,
        ..cause.clone()
    })
}

fn wording(cause: &Cause) -> String {
    let change = cause.change.name();
    let count = plural(cause.tools.len(), "tool");
    // Each tool that came or went is news of its own.
    let most_named = if cause.path.is_empty() {
        8 * TOOLS_NAMED
    } else {
        TOOLS_NAMED
    };
    let names = series(cause.tools.iter().map(|name| quoted(name)), most_named);
    // A name tells apart two causes that edit the same place in different tools.
    let tools = match &cause.tools[..] {
        [first, ..] if cause.tools.len() > TOOLS_NAMED => {
            format!("{count}, such as {}", quoted(first))
        }
        _ => names.clone(),
    };
    let is_whole = cause.path.is_empty() || cause.change == Change::Renamed;
    let what = match cause.keyword.as_deref() {
        Some(keyword) => many_places(&cause.path, keyword),
        None => place(&cause.path),
    };
    match (cause.path.as_str(), cause.tools.len(), cause.change) {
        (diff::Cause::OTHER, ..) => REMAINDER.to_owned(),
        (diff::Cause::INSTRUCTIONS, ..) if cause.is_only_whitespace => {
            "Only whitespace changed in the instructions".to_owned()
        }
        _ if cause.is_only_whitespace => format!("Whitespace changed in the text of {tools}"),
        (_, 0, _) if !cause.details.is_empty() => {
            format!("Instructions: {}", cause.details.join("; "))
        }
        _ if !cause.details.is_empty() => format!("{tools}: {}", cause.details.join("; ")),
        (diff::Cause::INSTRUCTIONS, ..) => format!("Instructions {change}"),
        (_, 1, Change::Renamed) => format!("Tool renamed to {names}"),
        (_, 1, _) if is_whole => format!("Tool {names} {change}"),
        _ if is_whole => format!("{count} {change}: {names}"),
        (_, 1, _) => format!("{names}: {what} {change}"),
        (.., Change::Added) => format!("{what} added to {tools}"),
        (.., Change::Removed) => format!("{what} removed from {tools}"),
        _ => format!("{what} changed in {tools}"),
    }
}

fn many_places(schema: &str, keyword: &str) -> String {
    let owners = if schema == "/outputSchema" {
        "output fields"
    } else {
        "parameters"
    };
    match keyword {
        "description" => format!("descriptions of {owners}"),
        // A default with a value is told for each parameter.
        "default" if schema == "/inputSchema" => "`default: null` of parameters".to_owned(),
        // The schema itself has one too, which may have stayed.
        "title" => format!("one or more titles within the {}", place(schema)),
        _ => format!("{} of {owners}", quoted(keyword)),
    }
}

/// A pointer within a tool, as a maintainer would say it.
pub fn place(path: &str) -> String {
    let Place {
        field,
        parameter,
        rest,
    } = Place::parse(path);
    let rest = rest.join(".");
    let name = quoted(&parameter);
    let is_a_definition = pointer::keys(path)
        .nth(1)
        .is_some_and(|table| DEFINITIONS.contains(&table.as_str()));
    let owner = if field == "outputSchema" {
        format!("output field {name}")
    } else {
        name.clone()
    };
    match (field.as_str(), parameter.is_empty(), rest.as_str()) {
        ("", ..) => path.to_owned(),
        ("description", _, "") => "description".to_owned(),
        ("inputSchema", true, "") => "input schema".to_owned(),
        ("outputSchema", true, "") => "output schema".to_owned(),
        ("inputSchema", true, "required") => "required parameters".to_owned(),
        ("inputSchema", true, table) if DEFINITIONS.contains(&table) => {
            format!("the parameters' types in {}", quoted(table))
        }
        (_, true, "") => quoted(&field),
        (_, true, _) => quoted(&format!("{field}.{rest}")),
        (_, false, "") if is_a_definition && !parameter.contains('.') => {
            format!("definition {name}")
        }
        ("inputSchema", false, "") => format!("parameter {name}"),
        (_, false, "") => owner,
        (_, false, "description") => format!("description of {owner}"),
        (_, false, _) => format!("{} of {owner}", quoted(&rest)),
    }
}
