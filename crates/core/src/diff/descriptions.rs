//! Descriptions that are gone, or that now stand on another tool.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::Caution;
use super::pairing::Pairing;
use crate::json::Json;
use crate::list::capture::{description, tool_name};
use crate::list::described::{Described, describe_parameters, subjects_of};
use crate::text::sentences::sentences;
use crate::text::similarity::fragments;

/// So that "filter" is found in "filtering".
const STEM_LETTERS: usize = 5;

pub fn cautions(old: &[Json], new: &[Json], pairing: &Pairing) -> Vec<Caution> {
    let earlier_texts: HashSet<_> = pairing
        .changed
        .iter()
        .map(|(from, _)| description(&old[*from]))
        .collect();
    let mut undescribed = Vec::new();
    let mut swapped = Vec::new();
    let mut parameters = Vec::new();
    let mut some_are_mentioned = false;
    for &(from, to) in &pairing.changed {
        let name = tool_name(&new[to]).to_owned();
        let (before, after) = (description(&old[from]), description(&new[to]));
        if after.trim().is_empty() && !before.trim().is_empty() {
            undescribed.push(name.clone());
        } else if after != before && !after.trim().is_empty() && earlier_texts.contains(after) {
            swapped.push(name.clone());
        }
        for (parameter, now) in undescribed_parameters(&old[from], &new[to]) {
            // The description of an object may speak of its fields in any words.
            some_are_mentioned |= now == Described::Mentioned || parameter.contains('.');
            parameters.push((name.clone(), parameter));
        }
    }
    let mut cautions = Vec::new();
    if !undescribed.is_empty() {
        cautions.push(Caution::ToolsUndescribed(undescribed));
    }
    if !swapped.is_empty() {
        cautions.push(Caution::DescriptionsSwapped(swapped));
    }
    if !parameters.is_empty() {
        cautions.push(Caution::ParametersUndescribed(
            parameters,
            some_are_mentioned,
        ));
    }
    cautions
}

/// The parameters that are still there, and have lost their description.
fn undescribed_parameters(old: &Json, new: &Json) -> IndexMap<String, Described> {
    let before = describe_parameters(old);
    let mut after = describe_parameters(new);
    // Wrapping a text anew can move `tags: …` from the start of a line to its middle.
    let subjects: HashSet<_> = sentences(description(new)).flat_map(subjects_of).collect();
    let earlier_lines = LazyCell::new(|| first_line_about_each(description(old)));
    let stems_now = LazyCell::new(|| stems(description(new)));
    let became_prose = |name: &str| {
        earlier_lines
            .get(name)
            .is_some_and(|line| is_mostly_among(line, &stems_now))
    };
    after.retain(|name, now| {
        *now < Described::Fully
            && before.get(name) == Some(&Described::Fully)
            && !subjects.contains(own_name(name))
            && !became_prose(own_name(name))
    });
    after
}

fn first_line_about_each(text: &str) -> HashMap<&str, &str> {
    let mut lines = HashMap::new();
    for line in text.lines() {
        for subject in subjects_of(line) {
            lines.entry(subject).or_insert(line);
        }
    }
    lines
}

/// Whether three quarters of the line's words are among these.
fn is_mostly_among(line: &str, others: &HashSet<String>) -> bool {
    let said = stems(line);
    4 * said.intersection(others).count() >= 3 * said.len()
}

fn stems(text: &str) -> HashSet<String> {
    let stem = |word: &str| String::from_iter(word.to_lowercase().chars().take(STEM_LETTERS));
    fragments(text).into_iter().map(stem).collect()
}

fn own_name(parameter: &str) -> &str {
    parameter.rsplit('.').next().unwrap_or(parameter)
}
