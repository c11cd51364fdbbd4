//! Changes that break a tool's callers.

mod inputs;
mod moves;
mod narrowing;
mod objects;
mod outputs;
mod patterns;
mod samples;
mod scalars;
mod shape;
mod suspicion;
mod unchanged;
mod validation;
pub mod values;
mod work;
mod wrapping;

use std::collections::HashSet;

pub use moves::REMOVED;
use wrapping::{describe_wrapping, is_a_wrapper};

use super::Breaking;
use super::pairing::Pairing;
use crate::json::{Json, pointer};
use crate::list::capture::{is_app_only, tool_name};
use crate::text::phrases::quoted;

#[derive(Default)]
pub struct Findings {
    pub breaking: Vec<Breaking>,
    /// Narrowings for which no example was found, and flipped defaults. They do not fail the gate.
    pub may_break: Vec<Breaking>,
    /// The schemas whose comparison a limit on work stopped before it found a break.
    pub unfinished: Vec<Breaking>,
}

/// A tool that `is_exempt` promises no stability, so no work is spent on it.
pub fn find(
    old: &[Json],
    new: &[Json],
    pairing: &Pairing,
    is_exempt: &dyn Fn(&str) -> bool,
) -> Findings {
    let mut findings = Findings::default();
    // A removed tool is no break if another tool still has its name.
    let listed: HashSet<_> = new.iter().map(tool_name).collect();
    let fate = if pairing.may_replace_tools(old, new) {
        "removed or replaced"
    } else {
        "removed"
    };
    for tool in pairing.removed.iter().map(|&from| tool_name(&old[from])) {
        if !is_exempt(tool) && !listed.contains(tool) {
            findings.breaking.push(Breaking::new(tool, "", fate));
        }
    }
    let mut flipped = Vec::new();
    let work = work::Work::new();
    let new_tools = moves::NewTools::new(pairing.added.iter().map(|to| &new[*to]));
    for &(from, to) in &pairing.changed {
        let before = &old[from];
        let after = &new[to];
        let tool = tool_name(before);
        if is_exempt(tool) {
            continue;
        }
        findings.breaking.extend(changes_in_reach(before, after));
        let [old_input, new_input] =
            [before, after].map(|tool| tool.get("inputSchema").unwrap_or(&Json::Null));
        let known = findings.breaking.len();
        inputs::compare(tool, old_input, new_input, &work, &mut findings);
        flipped.extend(flipped_defaults(tool, old_input, new_input));
        moves::explain_removals(&mut findings.breaking[known..], before, after, &new_tools);
        match [before, after].map(|tool| tool.given("outputSchema")) {
            [Some(old), Some(new)]
                if is_a_wrapper(old) != is_a_wrapper(new)
                    && [old, new]
                        .iter()
                        .any(|schema| schema.at("/properties/result").is_none()) =>
            {
                let message = describe_wrapping(old, new);
                findings
                    .breaking
                    .push(Breaking::new(tool, "/outputSchema", &message));
            }
            [Some(old), Some(new)] => outputs::compare(tool, old, new, &work, &mut findings),
            [Some(_), None] => findings.breaking.push(Breaking::new(
                tool,
                "/outputSchema",
                "the output schema was removed",
            )),
            [None, _] => {}
        }
    }
    findings.may_break.splice(..0, flipped);
    findings
}

/// A call that leaves such a switch out is still accepted, and now does the opposite.
fn flipped_defaults(tool: &str, old: &Json, new: &Json) -> Vec<Breaking> {
    let flip = |(name, parameter): (&str, &Json)| {
        let before = old.get("properties")?.get(name)?.get("default")?;
        let (Json::Bool(was), Json::Bool(is)) = (before, parameter.get("default")?) else {
            return None;
        };
        let claim = format!("is now `{is}` by default, not `{was}`");
        let path = pointer::child("/inputSchema/properties", name);
        let message = format!("parameter {} {claim}", quoted(name));
        (was != is).then(|| Breaking {
            claim: Some(claim),
            ..Breaking::new(tool, &path, &message)
        })
    };
    new.members("properties").filter_map(flip).collect()
}

/// Changes after which a caller cannot reach the tool as it did.
fn changes_in_reach(before: &Json, after: &Json) -> Vec<Breaking> {
    let tool = tool_name(before);
    let needs_a_task =
        |tool: &Json| tool.at("/execution/taskSupport").and_then(Json::as_str) == Some("required");
    let mut changes = Vec::new();
    if tool != tool_name(after) {
        changes.push(Breaking::new(
            tool,
            "/name",
            &format!("renamed to {}", quoted(tool_name(after))),
        ));
    }
    if is_app_only(after) && !is_app_only(before) {
        changes.push(Breaking::new(
            tool,
            "/_meta/ui/visibility",
            "is now only for apps, so a model cannot call it",
        ));
    }
    if needs_a_task(after) && !needs_a_task(before) {
        changes.push(Breaking::new(
            tool,
            "/execution/taskSupport",
            "must now be called as a task",
        ));
    }
    changes
}

#[cfg(test)]
mod tests;
