//! Why the number moved, in words.

use super::locations;
use crate::diff::{self, Change};
use crate::formats::changes::Cause;
use crate::json::pointer;
use crate::json::schema::DEFINITIONS;
use crate::list::place::Place;
use crate::render::document::{Block, led, table};
use crate::text::phrases::{plural, quoted, series, signed, thousands};

const TOOLS_NAMED: usize = 8;

/// The largest causes and those that a reviewer must see, with one row for the rest. A lone cause is
/// a sentence, since the heading has its figure already.
pub fn summary(causes: &[Cause], rows: usize) -> Option<Block> {
    let real: Vec<_> = causes
        .iter()
        .filter(|cause| cause.path != diff::Cause::OTHER)
        .collect();
    if let [only] = real[..] {
        let lead = if only.delta == 0 { "Changed:" } else { "Why:" };
        return Some(led(lead, format!("{}.", with_location(only))));
    }
    let (shown, rest) = shown_and_rest(causes, rows);
    let sum = rest
        .iter()
        .fold(0i64, |sum, cause| sum.saturating_add(cause.delta));
    let rest = (!rest.is_empty()).then(|| [plural(rest.len(), "smaller cause"), signed(sum)]);
    table(
        ["Why it changed", ">Tokens"],
        shown.into_iter().map(row).chain(rest),
    )
}

/// The causes that the summary's last row stands for.
pub fn smaller(causes: &[Cause], rows: usize) -> Option<Block> {
    let (_, rest) = shown_and_rest(causes, rows);
    let title = format!("Smaller causes ({})", thousands(rest.len() as i64));
    Some(Block::Rest(
        title,
        vec![table(
            ["Why it changed", ">Tokens"],
            rest.into_iter().map(row),
        )?],
    ))
}

fn shown_and_rest(causes: &[Cause], rows: usize) -> (Vec<&Cause>, Vec<&Cause>) {
    // A token can reach across the comma between two tools, so a remainder this small explains nothing.
    let rounding = 2 * causes
        .iter()
        .map(|cause| cause.tools.len() as u64)
        .sum::<u64>()
        .min(10);
    let is_worth_a_row =
        |cause: &&Cause| cause.path != diff::Cause::OTHER || cause.delta.unsigned_abs() > rounding;
    let causes: Vec<_> = causes.iter().filter(is_worth_a_row).collect();
    let mut notable_left = rows;
    let mut largest_left = rows;
    causes.into_iter().partition(|cause| {
        let left = if largest_left == 0 && cause.is_notable {
            &mut notable_left
        } else {
            &mut largest_left
        };
        let is_shown = *left > 0;
        *left = left.saturating_sub(1);
        is_shown
    })
}

fn row(cause: &Cause) -> [String; 2] {
    [with_location(cause), signed(cause.delta)]
}

fn with_location(cause: &Cause) -> String {
    describe(cause) + &locations::at(cause.source.as_ref())
}

fn capitalised(text: &str) -> String {
    text.split_at_checked(1)
        .map_or(text.to_owned(), |(first, rest)| first.to_uppercase() + rest)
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
        2 * TOOLS_NAMED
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
        (diff::Cause::OTHER, ..) => "Token boundaries and order".to_owned(),
        (diff::Cause::INSTRUCTIONS, ..) if cause.is_only_whitespace => {
            "Only whitespace changed in the instructions".to_owned()
        }
        _ if cause.is_only_whitespace => format!("Only whitespace changed in {tools}"),
        (_, 0, _) if !cause.details.is_empty() => cause.details.join("; "),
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
    if keyword == "description" {
        format!("descriptions of {owners}")
    } else {
        format!("{} of {owners}", quoted(keyword))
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
