//! Folding edits into the few causes that a person wants to read. They add up to the delta.

use indexmap::IndexMap;

use super::edits::{self, Edit};
use super::pairing::Pairing;
use super::{Cause, Change, TextEdit, ToolChange, Words, word_diff};
use crate::base::json::Json;
use crate::base::secrets::Secrets;
use crate::clients::Meter;
use crate::list::count::{Counted, tokens};

/// More causes than this at one place, such as added tools or rewritten descriptions, become one.
const TOOLS_NAMED_APART: usize = 5;
const MOST_TEXT_EDITS: usize = 200;

pub struct Sides<'a> {
    pub old: &'a Counted,
    pub new: &'a Counted,
    pub meter: Meter<'a>,
    pub secrets: &'a Secrets,
}

pub struct Explanation {
    pub causes: Vec<Cause>,
    pub text_edits: Vec<TextEdit>,
}

/// One edit, and each tool (by its position in the new list) that has it.
struct Fold {
    tools: Vec<usize>,
    delta: i64,
    words: Option<Vec<Words>>,
}

pub fn explain(
    sides: &Sides,
    pairing: &Pairing,
    tool_changes: &[ToolChange],
    delta: i64,
) -> Explanation {
    let names = |tools: &[usize]| {
        tools
            .iter()
            .map(|&index| sides.new.tools[index].name.clone())
            .collect::<Vec<_>>()
    };
    let mut causes = Vec::new();
    let mut text_edits = Vec::new();
    let mut single: IndexMap<(usize, String), Cause> = IndexMap::new();
    for ((path, change, _), fold) in fold(sides, pairing) {
        if let Some(words) = fold.words {
            text_edits.push((
                fold.delta,
                TextEdit {
                    tools: names(&fold.tools),
                    path: path.clone(),
                    words,
                },
            ));
        }
        let cause = Cause {
            path,
            change,
            tools: names(&fold.tools),
            delta: fold.delta,
        };
        match fold.tools[..] {
            [tool] if change != Change::Renamed => merge(&mut single, tool, cause),
            _ => causes.push(cause),
        }
    }
    causes.extend(single.into_values());
    for change in [Change::Added, Change::Removed] {
        let whole = |row: &ToolChange| Cause {
            path: String::new(),
            change,
            tools: vec![row.name.clone()],
            delta: row.delta,
        };
        causes.extend(
            tool_changes
                .iter()
                .filter(|row| row.change == change)
                .map(whole),
        );
    }
    let mut alike: IndexMap<_, Vec<Cause>> = IndexMap::new();
    for cause in causes {
        alike
            .entry((cause.path.clone(), cause.change))
            .or_default()
            .push(cause);
    }
    let mut causes: Vec<_> = alike.into_values().flat_map(few_or_folded).collect();
    if let (Some(before), Some(after)) = (
        sides.old.capture.instructions(),
        sides.new.capture.instructions(),
    ) && before != after
    {
        let path = Cause::INSTRUCTIONS.to_owned();
        let delta = tokens(after) - tokens(before);
        let change = change_of(!before.is_empty(), !after.is_empty());
        text_edits.push((
            delta,
            TextEdit {
                tools: Vec::new(),
                path: path.clone(),
                words: sides.word_diff(before, after),
            },
        ));
        causes.push(Cause {
            path,
            change,
            tools: Vec::new(),
            delta,
        });
    }
    // An edit that costs nothing explains nothing; it still shows among the edited values.
    causes.retain(|cause| cause.delta != 0);
    causes.sort_by_key(|cause| -cause.delta.abs());
    let left_over = delta - causes.iter().map(|cause| cause.delta).sum::<i64>();
    if left_over != 0 {
        causes.push(Cause {
            path: Cause::OTHER.to_owned(),
            change: Change::Modified,
            tools: Vec::new(),
            delta: left_over,
        });
    }
    text_edits.sort_by_key(|(delta, _)| -delta.abs());
    Explanation {
        causes,
        text_edits: text_edits
            .into_iter()
            .take(MOST_TEXT_EDITS)
            .map(|(_, edit)| edit)
            .collect(),
    }
}

/// Groups edits by path, kind and, for a changed value, by what changed in it.
fn fold(sides: &Sides, pairing: &Pairing) -> IndexMap<(String, Change, String), Fold> {
    let mut folds: IndexMap<_, Fold> = IndexMap::new();
    for &(from, to) in &pairing.changed {
        let old = &sides.old.capture.tools()[from];
        let new = &sides.new.capture.tools()[to];
        for Edit {
            path,
            before,
            after,
            delta,
            ..
        } in edits::priced(old, new, sides.meter)
        {
            let change = if path == "/name" {
                Change::Renamed
            } else {
                change_of(before.is_some(), after.is_some())
            };
            let texts = if change == Change::Modified {
                before.and_then(as_text).zip(after.and_then(as_text))
            } else {
                None
            };
            let words = texts.map(|(before, after)| sides.word_diff(&before, &after));
            let substance = match (&words, before.zip(after)) {
                (Some(words), _) => format!(
                    "{:?}",
                    words
                        .iter()
                        .filter(|run| !matches!(run, Words::Same(_)))
                        .collect::<Vec<_>>()
                ),
                (None, Some((before, after))) => format!("{} {}", before.sorted(), after.sorted()),
                (None, None) => String::new(),
            };
            let fold = folds.entry((path, change, substance)).or_insert(Fold {
                tools: Vec::new(),
                delta: 0,
                words,
            });
            fold.tools.push(to);
            fold.delta += delta;
        }
    }
    folds
}

impl Sides<'_> {
    fn word_diff(&self, before: &str, after: &str) -> Vec<Words> {
        word_diff::between(&self.secrets.scrub(before), &self.secrets.scrub(after))
    }
}

/// A value that can be shown as edited text.
fn as_text(value: &Json) -> Option<String> {
    (value.depth() == 0).then(|| {
        value
            .as_str()
            .map_or_else(|| value.canonical(), str::to_owned)
    })
}

fn change_of(before: bool, after: bool) -> Change {
    match (before, after) {
        (false, _) => Change::Added,
        (_, false) => Change::Removed,
        _ => Change::Modified,
    }
}

/// Edits that only one tool has are one cause for each of its parameters and each other field.
fn merge(single: &mut IndexMap<(usize, String), Cause>, tool: usize, cause: Cause) {
    let keys = if cause.path.starts_with("/inputSchema/properties/") {
        3
    } else if cause.path.starts_with("/inputSchema/") {
        2
    } else {
        1
    };
    let part = cause
        .path
        .split('/')
        .take(keys + 1)
        .collect::<Vec<_>>()
        .join("/");
    match single.get_mut(&(tool, part.clone())) {
        Some(merged) => {
            *merged = Cause {
                path: part,
                change: Change::Modified,
                delta: merged.delta + cause.delta,
                ..cause
            }
        }
        None => {
            single.insert((tool, part), cause);
        }
    }
}

fn few_or_folded(causes: Vec<Cause>) -> Vec<Cause> {
    if causes.len() <= TOOLS_NAMED_APART {
        return causes;
    }
    let absorb = |mut all: Cause, one: Cause| {
        all.tools.extend(one.tools);
        all.delta += one.delta;
        all
    };
    causes.into_iter().reduce(absorb).into_iter().collect()
}
