//! The texts that were reworded, word by word.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::edits::Edit;
use super::edits::bulk::BulkEdit;
use super::word_diff::differ_only_in_whitespace;
use super::{Cause, Change, Sides, TextEdit, ToolChange, WordRun, rewording, word_diff};
use crate::json::Json;
use crate::list::capture::{description, tool_name};
use crate::list::outline::{Parameter, outline_input};
use crate::list::place::Place;
use crate::tokens::count_tokens;

pub const MOST_TEXT_EDITS: usize = 200;
const MOST_NEW_TEXTS: usize = 30;
/// Only these keywords get a word diff. Changes to the others are reported as causes.
const TEXT_KEYWORDS: [&str; 2] = ["description", "pattern"];

impl TextEdit {
    /// The text before its first change, what that adds, and the text after it.
    pub fn first_change(&self) -> [String; 3] {
        let [mut before, mut added, mut after] = [const { String::new() }; 3];
        for (index, run) in self.words.iter().enumerate() {
            match run {
                WordRun::Same(text) if index == 0 => before.clone_from(text),
                WordRun::Same(text) if !text.trim().is_empty() => {
                    after.clone_from(text);
                    break;
                }
                WordRun::Same(text) | WordRun::Added(text) => added += text,
                WordRun::Removed(_) => {}
            }
        }
        [before, added, after]
    }
}

fn is_cut_in_a_row(text: &str) -> bool {
    text.chars().count() > rewording::LONGEST_QUOTE
}

/// What new tools tell a model, beyond the quote in their row.
pub fn find_new_texts(sides: &Sides, tool_changes: &[ToolChange]) -> Vec<TextEdit> {
    let added = tool_changes
        .iter()
        .filter(|row| row.change == Change::Added);
    let added: HashSet<_> = added.map(|row| row.name.as_str()).collect();
    let tools = sides.new.capture.tools().iter();
    let mut texts = Vec::new();
    for tool in tools.filter(|tool| added.contains(tool_name(tool))) {
        let mut add = |path: &str, text: &str| {
            texts.push(TextEdit {
                tools: vec![tool_name(tool).to_owned()],
                path: path.to_owned(),
                words: word_diff::between("", &sides.secrets.scrub(text)),
            });
        };
        if is_cut_in_a_row(description(tool)) {
            add("/description", description(tool));
        }
        let outline = outline_input(tool);
        let introduce =
            |(name, parameter): (&String, &Parameter)| match parameter.descriptions.first() {
                _ if name.is_empty() => None,
                Some(text) => Some(format!("{name}: {text}")),
                // The row names only the outermost parameters.
                None => (!parameter.parent.is_empty() && !name.ends_with([']', '*']))
                    .then(|| name.clone()),
            };
        let described: Vec<_> = outline.iter().filter_map(introduce).collect();
        if !described.is_empty() {
            add("/inputSchema", &described.join(" • "));
        }
    }
    texts.truncate(MOST_NEW_TEXTS);
    texts
}

/// The largest first. Each edit comes with its tool's name.
pub fn find_text_edits<'a>(
    sides: &Sides,
    edits: impl Iterator<Item = (&'a str, &'a Edit<'a>)>,
) -> Vec<TextEdit> {
    let between = |before: &str, after: &str| {
        word_diff::between(&sides.secrets.scrub(before), &sides.secrets.scrub(after))
    };
    let mut folds: IndexMap<_, (i64, TextEdit)> = IndexMap::new();
    for (tool, edit) in edits {
        let place = Place::parse(&edit.path);
        let is_prose = place
            .keyword()
            .is_none_or(|keyword| TEXT_KEYWORDS.contains(&keyword));
        let is_reworded = is_prose
            && (edit.change() == Change::Modified || edit.path.ends_with("/description"))
            && !matches!(
                edit.bulk_edit,
                Some(BulkEdit::Whitespace | BulkEdit::Idle { .. })
            );
        let texts = [edit.before, edit.after].map(|text| text.map_or(Some(""), Json::as_str));
        let (before, after) = match (texts, edit.after.map_or("", description)) {
            ([Some(before), Some(after)], _) if is_reworded => (before, after),
            // A new parameter's row has only the start of a long description.
            (_, text) if edit.before.is_none() && is_cut_in_a_row(text) => ("", text),
            _ => continue,
        };
        let words = between(before, after);
        let changed = words.iter().filter(|run| !matches!(run, WordRun::Same(_)));
        // A parameter's text often stands in a branch of its union too, and is shown once.
        let key = (place, format!("{:?}", Vec::from_iter(changed)));
        // If the same edit was made in different texts, only the context that all have is kept.
        if let Some((_, fold)) = folds.get_mut(&key).filter(|(_, fold)| fold.words != words) {
            for run in fold.words.iter_mut().filter(|run| !words.contains(run)) {
                *run = WordRun::Same(" … ".to_owned());
            }
        }
        let (delta, fold) = folds.entry(key).or_insert_with(|| {
            let path = edit.path.clone();
            (
                0,
                TextEdit {
                    tools: Vec::new(),
                    path,
                    words,
                },
            )
        });
        *delta += edit.delta;
        if fold.tools.last().is_none_or(|last| last != tool) {
            fold.tools.push(tool.to_owned());
        }
    }
    let mut all: Vec<_> = folds.into_values().collect();
    if let [Some(before), Some(after)] =
        [sides.old, sides.new].map(|side| side.capture.instructions())
        && before != after
    {
        let edit = TextEdit {
            tools: Vec::new(),
            path: Cause::INSTRUCTIONS.to_owned(),
            words: if differ_only_in_whitespace(before, after) {
                Vec::new()
            } else {
                between(before, after)
            },
        };
        all.push((count_tokens(after) - count_tokens(before), edit));
    }
    all.sort_by_key(|(delta, _)| -delta.abs());
    all.into_iter()
        .take(MOST_TEXT_EDITS)
        .map(|(_, edit)| edit)
        .collect()
}
