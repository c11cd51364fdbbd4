//! Changes to the hints by which a client decides whether to ask the user before a call.

use itertools::Itertools;

use super::Caution;
use super::pairing::Pairing;
use crate::json::Json;
use crate::list::capture::{is_read_only, tool_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::Display)]
pub enum Effects {
    #[strum(to_string = "read-only")]
    ReadOnly,
    #[strum(to_string = "writing but not destructive")]
    Writes,
    #[strum(to_string = "destructive")]
    Destructive,
    /// MCP takes such a tool to be destructive.
    #[strum(to_string = "unmarked, which clients take as destructive")]
    Unmarked,
}

impl Effects {
    pub fn stated_by(tool: &Json) -> Self {
        match tool.at("/annotations/destructiveHint") {
            _ if is_read_only(tool) => Self::ReadOnly,
            Some(Json::Bool(false)) => Self::Writes,
            Some(Json::Bool(true)) => Self::Destructive,
            _ => Self::Unmarked,
        }
    }
}

/// One caution for each kind of change, with the tools that became more dangerous first.
pub fn cautions(old: &[Json], new: &[Json], pairing: &Pairing) -> Vec<Caution> {
    let changes = pairing.changed.iter().filter_map(|&(from, to)| {
        let [before, after] = [&old[from], &new[to]].map(Effects::stated_by);
        let is_news = before.min(Effects::Destructive) != after.min(Effects::Destructive);
        is_news.then(|| {
            (
                (after < before, before, after),
                tool_name(&new[to]).to_owned(),
            )
        })
    });
    let groups = changes.into_group_map().into_iter().sorted();
    let mut cautions: Vec<_> = groups
        .map(|((_, before, after), tools)| Caution::EffectsChanged {
            tools,
            before,
            after,
        })
        .collect();
    let added = pairing.added.iter().map(|to| &new[*to]);
    let destructive: Vec<_> = added
        .filter(|tool| Effects::stated_by(tool) == Effects::Destructive)
        .map(|tool| tool_name(tool).to_owned())
        .collect();
    cautions
        .extend((!destructive.is_empty()).then_some(Caution::DestructiveToolsAdded(destructive)));
    cautions
}
