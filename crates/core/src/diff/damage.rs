//! Signs that a smaller list is a broken one.

use super::Damage;
use super::pairing::Pairing;
use crate::json::{Json, schema};
use crate::list::capture::tool_name;

const TOOLS_OF_A_NEW_DESIGN: usize = 5;

pub fn signs(old: &[Json], new: &[Json], pairing: &Pairing) -> Vec<Damage> {
    let mut signs = Vec::new();
    let lost = pairing.removed.len().saturating_sub(pairing.added.len());
    // A server with two tools may well retire one.
    let are_all_gone = lost > 0 && new.is_empty();
    // A broken server may offer a tool or two to set it up, but it does not invent a whole new set.
    let were_merged = pairing.added.len() >= TOOLS_OF_A_NEW_DESIGN.max(pairing.removed.len() / 10);
    if are_all_gone || (lost > 1 && 2 * lost >= old.len() && !were_merged) {
        signs.push(Damage::ToolsGone {
            lost: pairing.removed.len(),
            before: old.len(),
        });
    }
    let has_parameters = |tool: &Json| {
        tool.get("inputSchema")
            .is_some_and(|root| schema::walk(root).iter().any(schema::Node::is_property))
    };
    let mut emptied = Vec::new();
    for &(from, to) in &pairing.changed {
        if has_parameters(&old[from]) && !has_parameters(&new[to]) {
            emptied.push(&new[to]);
        }
    }
    // A tool that drops its last parameter on purpose keeps `type: object`. One that loses the type
    // too is broken.
    let shapeless = emptied
        .iter()
        .any(|tool| tool.at("/inputSchema/type").is_none());
    if shapeless
        || (!emptied.is_empty()
            && 2 * emptied.len() >= old.iter().filter(|tool| has_parameters(tool)).count())
    {
        let tools = emptied
            .iter()
            .map(|tool| tool_name(tool).to_owned())
            .collect();
        signs.push(Damage::SchemasEmptied { tools });
    }
    signs
}
