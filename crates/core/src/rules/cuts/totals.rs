//! What each kind of cut saves when all its edits are made together.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;

use super::Suggestion;
use super::evidence::CutEvidence;
use crate::clients::{Basis, Meter};
use crate::json::{Json, canonical_array};
use crate::rules::ignore::IgnoreList;
use crate::tasks::{EffectOnTasks, TaskReview};
use crate::tokens::{Counted, Tokenizer};

#[derive(Clone, Debug)]
pub struct Saving {
    pub kind: String,
    pub safe: bool,
    pub advice: String,
    /// The tools that it edits, the largest saving first.
    pub tools: Vec<String>,
    /// In each view that was asked for, in that order.
    pub saved_tokens: Vec<(Basis, i64)>,
    /// `None` if it removes no words.
    pub evidence: Option<CutEvidence>,
}

impl Saving {
    pub fn effect(&self) -> Option<&EffectOnTasks> {
        match &self.evidence {
            Some(CutEvidence::Searched { effect, .. }) => Some(effect),
            _ => None,
        }
    }
}

/// What all the safe cuts save together. `None` for a list that is too large to try them on.
pub fn safe_saving(list: &Counted, meter: Meter, ignore: &IgnoreList) -> Option<i64> {
    if list.capture.is_huge() {
        return None;
    }
    meter.saving(
        list,
        &super::edited(list.capture.tools(), &[], ignore, None),
    )
}

/// The safe kinds first, and then by what they save in the first of the `views`. A kind that saves
/// nothing there is left out.
pub fn by_kind(
    tools: &[Json],
    suggestions: &[Suggestion],
    views: &[Meter],
    tokenizer: Tokenizer,
    tasks: Option<&TaskReview>,
) -> Vec<Saving> {
    let mut kinds: IndexMap<&str, Vec<&Suggestion>> = IndexMap::new();
    for suggestion in suggestions {
        kinds.entry(&suggestion.kind).or_default().push(suggestion);
    }
    // Many kinds edit the same tool.
    let mut sizes_before = HashMap::new();
    let mut savings = Vec::new();
    for cuts in kinds.values() {
        let mut edited = BTreeMap::new();
        let mut by_tool: IndexMap<&str, i64> = IndexMap::new();
        for suggestion in cuts {
            let index = suggestion.tool_index;
            let tool = edited.entry(index).or_insert_with(|| tools[index].clone());
            suggestion.cut.apply(tool, "");
            *by_tool.entry(&suggestion.tool).or_default() += suggestion.saved_tokens;
        }
        by_tool.sort_by_key(|_, saved| -saved);
        let mut saved_in = |view: Meter| {
            if view.basis == Basis::Wire {
                let before = canonical_array(edited.keys().map(|index| &tools[*index]));
                return tokenizer.count(&before)
                    - tokenizer.count(&canonical_array(edited.values()));
            }
            let mut saved = 0;
            for (index, after) in &edited {
                let before = sizes_before.entry((view.basis, *index));
                saved += *before.or_insert_with(|| view.tool(&tools[*index])) - view.tool(after);
            }
            saved
        };
        savings.push(Saving {
            kind: cuts[0].kind.clone(),
            safe: cuts[0].safe,
            advice: cuts[0].message.clone(),
            tools: by_tool.into_keys().map(str::to_owned).collect(),
            saved_tokens: views
                .iter()
                .map(|view| (view.basis, saved_in(*view)))
                .collect(),
            evidence: CutEvidence::gather(cuts, tools, tasks),
        });
    }
    savings.retain(|saving| saving.saved_tokens[0].1 > 0);
    savings.sort_by_key(|saving| (!saving.safe, -saving.saved_tokens[0].1));
    savings
}
