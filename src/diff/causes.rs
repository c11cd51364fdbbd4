//! Folding edits into the few causes that a person wants to read. They add up to the delta.

use indexmap::IndexMap;
use itertools::Itertools;

use super::edits::{self, Edit};
use super::ideas::{Idea, differ_only_in_whitespace};
use super::pairing::Pairing;
use super::{Cause, Change, TextEdit, ToolChange, Words, word_diff};
use crate::base::json::Json;
use crate::base::secrets::Secrets;
use crate::clients::Meter;
use crate::list::count::{Counted, tokens};

/// More causes than this at one place, such as added tools or rewritten descriptions, become one.
const TOOLS_NAMED_APART: usize = 5;
const MOST_TEXT_EDITS: usize = 200;
const EXAMPLES_OF_AN_IDEA: usize = 8;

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

/// The edits of each changed tool, with its position in the new list.
type Edits<'a> = Vec<(usize, Edit<'a>)>;

pub fn explain(
    sides: &Sides,
    pairing: &Pairing,
    tool_changes: &[ToolChange],
    delta: i64,
) -> Explanation {
    let mut edits = Edits::new();
    let [old, new] = [sides.old, sides.new].map(|side| side.capture.tools());
    for &(from, to) in &pairing.changed {
        let priced = edits::priced(&old[from], &new[to], sides.meter);
        edits.extend(priced.into_iter().map(|edit| (to, edit)));
    }
    let shared = Idea::shared_by(edits.iter().map(|(_, edit)| edit));
    let mut by_idea: IndexMap<Idea, Edits> = IndexMap::new();
    let mut others = Edits::new();
    for (tool, edit) in edits {
        match Idea::of(&edit).filter(|idea| shared.contains(idea)) {
            Some(idea) => by_idea.entry(idea).or_default().push((tool, edit)),
            None => others.push((tool, edit)),
        }
    }
    let mut text_edits = Vec::new();
    let mut causes = of_places(sides, &others, tool_changes, &mut text_edits);
    for (idea, edits) in by_idea {
        if idea != Idea::Whitespace {
            let examples = &edits[..edits.len().min(EXAMPLES_OF_AN_IDEA)];
            of_places(sides, examples, &[], &mut text_edits);
        }
        causes.push(of_idea(sides, idea, &edits));
    }
    causes.extend(of_instructions(sides, &mut text_edits));
    // An edit that costs nothing explains nothing; it still shows among the edited values.
    causes.retain(|cause| cause.delta != 0);
    causes.sort_by_key(|cause| -cause.delta.abs());
    let left_over = delta - causes.iter().map(|cause| cause.delta).sum::<i64>();
    if left_over != 0 {
        let other = Cause::new(Cause::OTHER, Change::Modified, Vec::new(), left_over);
        causes.push(other);
    }
    text_edits.sort_by_key(|(delta, _)| -delta.abs());
    let text_edits = text_edits.into_iter().take(MOST_TEXT_EDITS);
    Explanation {
        causes,
        text_edits: text_edits.map(|(_, edit)| edit).collect(),
    }
}

/// One cause for each place that was edited, and for each tool that came or went.
fn of_places(
    sides: &Sides,
    edits: &[(usize, Edit)],
    tool_changes: &[ToolChange],
    text_edits: &mut Vec<(i64, TextEdit)>,
) -> Vec<Cause> {
    let mut causes = Vec::new();
    let mut single: IndexMap<(usize, String), Cause> = IndexMap::new();
    for ((path, change, _), fold) in fold(sides, edits) {
        let tools = sides.names(&fold.tools);
        let cause = Cause::new(&path, change, tools.clone(), fold.delta);
        if let Some(words) = fold.words {
            text_edits.push((fold.delta, TextEdit { tools, path, words }));
        }
        match fold.tools[..] {
            [tool] if change != Change::Renamed => merge(&mut single, tool, cause),
            _ => causes.push(cause),
        }
    }
    causes.extend(single.into_values());
    for change in [Change::Added, Change::Removed] {
        let rows = tool_changes.iter().filter(|row| row.change == change);
        causes.extend(rows.map(|row| Cause::new("", change, vec![row.name.clone()], row.delta)));
    }
    let mut alike: IndexMap<_, Vec<Cause>> = IndexMap::new();
    for cause in causes {
        let place = (cause.path.clone(), cause.change);
        alike.entry(place).or_default().push(cause);
    }
    alike.into_values().flat_map(few_or_folded).collect()
}

fn of_idea(sides: &Sides, idea: Idea, edits: &Edits) -> Cause {
    let tools: Vec<_> = edits.iter().map(|(tool, _)| *tool).dedup().collect();
    let tools = sides.names(&tools);
    let delta = edits.iter().map(|(_, edit)| edit.delta).sum();
    match idea {
        Idea::Whitespace => Cause {
            is_only_whitespace: true,
            ..Cause::new(&edits[0].1.path, Change::Modified, tools, delta)
        },
        Idea::Keyword {
            field,
            keyword,
            change,
        } => Cause {
            keyword: Some(keyword),
            ..Cause::new(&format!("/{field}"), change, tools, delta)
        },
    }
}

fn of_instructions(sides: &Sides, text_edits: &mut Vec<(i64, TextEdit)>) -> Option<Cause> {
    let before = sides.old.capture.instructions()?;
    let after = sides.new.capture.instructions()?;
    if before == after {
        return None;
    }
    let delta = tokens(after) - tokens(before);
    let is_only_whitespace = differ_only_in_whitespace(before, after);
    let words = if is_only_whitespace {
        Vec::new()
    } else {
        sides.word_diff(before, after)
    };
    let edit = TextEdit {
        tools: Vec::new(),
        path: Cause::INSTRUCTIONS.to_owned(),
        words,
    };
    text_edits.push((delta, edit));
    let change = match (before, after) {
        ("", _) => Change::Added,
        (_, "") => Change::Removed,
        _ => Change::Modified,
    };
    Some(Cause {
        is_only_whitespace,
        ..Cause::new(Cause::INSTRUCTIONS, change, Vec::new(), delta)
    })
}

/// Groups edits by path, kind and, for a changed value, by what changed in it.
fn fold(sides: &Sides, edits: &[(usize, Edit)]) -> IndexMap<(String, Change, String), Fold> {
    let mut folds: IndexMap<_, Fold> = IndexMap::new();
    for (tool, edit) in edits {
        let change = edit.change();
        let texts = match (change, edit.before, edit.after) {
            (Change::Modified, Some(before), Some(after)) => as_text(before).zip(as_text(after)),
            _ => None,
        };
        let words = texts.map(|(before, after)| sides.word_diff(&before, &after));
        let substance = match (&words, edit.before.zip(edit.after)) {
            (Some(words), _) => {
                let changed = words.iter().filter(|run| !matches!(run, Words::Same(_)));
                format!("{:?}", changed.collect::<Vec<_>>())
            }
            (None, Some((before, after))) => format!("{} {}", before.sorted(), after.sorted()),
            (None, None) => String::new(),
        };
        let fold = folds
            .entry((edit.path.clone(), change, substance))
            .or_insert(Fold {
                tools: Vec::new(),
                delta: 0,
                words,
            });
        fold.tools.push(*tool);
        fold.delta += edit.delta;
    }
    folds
}

impl Sides<'_> {
    fn names(&self, tools: &[usize]) -> Vec<String> {
        tools
            .iter()
            .map(|&index| self.new.tools[index].name.clone())
            .collect()
    }

    fn word_diff(&self, before: &str, after: &str) -> Vec<Words> {
        word_diff::between(&self.secrets.scrub(before), &self.secrets.scrub(after))
    }
}

/// A value that can be shown as edited text.
fn as_text(value: &Json) -> Option<String> {
    (value.depth() == 0).then(|| value.unquoted())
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
    let part = cause.path.split('/').take(keys + 1).join("/");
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
