//! Changes to the hints by which a client decides whether to ask the user before a call.

use itertools::Itertools;

use super::Caution;
use super::pairing::Pairing;
use crate::json::Json;
use crate::list::capture::{is_read_only, tool_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effects {
    ReadOnly,
    Writes,
    Destructive,
    /// MCP takes such a tool to be destructive.
    Unmarked,
}

impl Effects {
    /// Follows "is" or "are".
    fn describe_change_to(self, after: Self) -> &'static str {
        match (self, after) {
            (_, Self::ReadOnly) => "now marked read-only, so clients may skip confirmation",
            (Self::ReadOnly, Self::Destructive) => "now marked destructive instead of read-only",
            (Self::ReadOnly, _) => {
                "no longer marked read-only, so clients may ask before each call"
            }
            (Self::Destructive, _) => {
                "no longer marked destructive, so clients may skip confirmation"
            }
            (_, Self::Writes) => "now marked as not destructive, so clients may skip confirmation",
            (_, Self::Destructive) => "now marked destructive",
            (_, Self::Unmarked) => {
                "no longer marked as not destructive, so clients may ask before each call"
            }
        }
    }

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
        let change = (after < before, before.describe_change_to(after));
        is_news.then(|| (change, tool_name(&new[to]).to_owned()))
    });
    let groups = changes.into_group_map().into_iter().sorted();
    let mut cautions: Vec<_> = groups
        .map(|((_, change), tools)| Caution::EffectsChanged { tools, change })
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
