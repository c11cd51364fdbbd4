//! The tools that came or went, each with what it is for and what it takes.

use std::collections::{HashMap, HashSet};

use super::causes::{LONGEST_VALUE, PARAMETERS_NAMED};
use super::effects::Effects;
use super::{Cause, Change, Gist, Sides, ToolChange, rewording};
use crate::json::Json;
use crate::list::capture::{description, tool_name};
use crate::list::outline::{Outline, Parameter, fields_within, outline_input};
use crate::secrets::Secrets;
use crate::text::phrases::{plural, quoted, series, shorten};

pub fn explain(sides: &Sides, tool_changes: &[ToolChange]) -> Vec<Cause> {
    let mut causes = Vec::new();
    for (change, side, other_side) in [
        (Change::Added, sides.new, sides.old),
        (Change::Removed, sides.old, sides.new),
    ] {
        let verb = change.name();
        let tools = side.capture.tools().iter();
        let listed: HashMap<_, _> = tools.map(|tool| (tool_name(tool), tool)).collect();
        let also_listed: HashSet<_> = other_side.tools.iter().map(|tool| &tool.name).collect();
        for row in tool_changes.iter().filter(|row| row.change == change) {
            let mut cause = Cause::new("", change, vec![row.name.clone()], row.delta);
            let tool = listed[row.name.as_str()];
            if also_listed.contains(&row.name) {
                cause
                    .details
                    .push(format!("a second definition under the same name {verb}"));
            } else if change == Change::Added {
                let outline = outline_input(tool);
                cause.remark = purpose_of(tool, &outline, sides.secrets);
                cause.gists.push(introduce(tool, &outline));
            } else {
                cause.remark = rewording::opening(description(tool), sides.secrets);
            }
            causes.push(cause);
        }
    }
    causes
}

fn introduce(tool: &Json, outline: &Outline) -> Gist {
    let effects = match Effects::stated_by(tool) {
        Effects::ReadOnly => " and read-only",
        Effects::Destructive => " and destructive",
        Effects::Writes | Effects::Unmarked => "",
    };
    let wrapper = wrapper_in(outline);
    Gist::whole(
        match (wrapper, fields_within(outline, wrapper.unwrap_or("")).len()) {
            (_, 0) => format!("new{effects}"),
            (Some(wrapper), count) => format!(
                "new{effects}, with {} in {}",
                plural(count, "field"),
                quoted(wrapper)
            ),
            (None, count) => format!("new{effects}, with {}", plural(count, "parameter")),
        },
    )
}

/// A tool's only parameter, if the real ones are its fields.
fn wrapper_in<'a>(outline: &'a Outline) -> Option<&'a str> {
    match fields_within(outline, "")[..] {
        [only] if !fields_within(outline, only).is_empty() => Some(only),
        _ => None,
    }
}

/// What the tool says that it does, what it says of its effects, and what it takes.
fn purpose_of(tool: &Json, outline: &Outline, secrets: &Secrets) -> Option<String> {
    let hint = |name: &str| tool.get("annotations")?.get(name);
    let effects = match (hint("readOnlyHint"), hint("destructiveHint")) {
        (Some(Json::Bool(true)), _) => Some("read-only"),
        (_, Some(Json::Bool(false))) if hint("idempotentHint") == Some(&Json::Bool(true)) => {
            Some("marked as idempotent and not destructive")
        }
        (_, Some(Json::Bool(false))) => Some("marked as not destructive"),
        (_, Some(Json::Bool(true))) => Some("destructive"),
        (Some(Json::Bool(false)), _) => Some("marked as not read-only"),
        _ => None,
    };
    let parent = wrapper_in(outline).filter(|wrapper| outline[*wrapper].is_always_required);
    let (required, optional): (Vec<_>, Vec<_>) = fields_within(outline, parent.unwrap_or(""))
        .into_iter()
        .partition(|name| outline[*name].is_always_required);
    let [names, optional] = [required, optional].map(|names| {
        let names = names
            .iter()
            .map(|name| with_values(name, &outline[*name], secrets));
        series(names, PARAMETERS_NAMED)
    });
    let parts = [
        rewording::opening(description(tool), secrets),
        effects.map(str::to_owned),
        tool.at("/_meta/ui/resourceUri")
            .and_then(Json::as_str)
            .map(|page| {
                format!(
                    "shows the app {}",
                    quoted(&shorten(&secrets.scrub(page), LONGEST_VALUE))
                )
            }),
        (!names.is_empty()).then(|| format!("needs {names}")),
        (!optional.is_empty()).then(|| format!("may take {optional}")),
    ];
    parts
        .into_iter()
        .flatten()
        .reduce(|one, other| format!("{one}; {other}"))
}

/// The values of a parameter such as `method` say what its tool can do.
fn with_values(name: &str, parameter: &Parameter, secrets: &Secrets) -> String {
    if parameter.values.is_empty() || parameter.has_open_branch {
        return quoted(name);
    }
    let shown = |value: &String| quoted(&shorten(&secrets.scrub(value), LONGEST_VALUE));
    let values = series(parameter.values.iter().map(shown), PARAMETERS_NAMED);
    format!("{} (one of {values})", quoted(name))
}
