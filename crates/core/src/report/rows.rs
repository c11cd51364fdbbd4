//! The table on the first screen. Its rows add up to the change in the heading.

use std::collections::{HashMap, HashSet};

use indexmap::map::Entry;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::causes;
use crate::diff::{self, Change};
use crate::formats::changes::{Cause, Gist};
use crate::render::document::{Block, table};
use crate::render::screen::CELL_CHARACTERS;
use crate::text::phrases::{capitalised, plural, quoted, series, signed};

const INSTRUCTIONS: &str = "The server's instructions";
/// More tools than this that came, went or were renamed share one row.
const MOST_APART: usize = 3;
/// After this many of the largest rows come those that change what a caller gets.
const LARGEST_FIRST: usize = 3;

/// All that happened to one tool, or to each of several tools alike.
#[derive(Clone, Default)]
struct Row {
    /// Empty for the instructions.
    tools: Vec<String>,
    gists: IndexSet<Gist>,
    delta: i64,
    is_notable: bool,
    /// Whole tools were added or removed.
    whole: Option<Change>,
}

pub struct Rows(Vec<Row>);

impl Rows {
    pub fn new(causes: &[Cause]) -> Self {
        let mut causes = causes::without_rounding(causes);
        // A row may be cut short, and what it still says must account for its tokens.
        let mut largest: HashMap<_, u64> = HashMap::new();
        for cause in &causes {
            let size = largest.entry(cause.tools.clone()).or_default();
            *size = cause.delta.unsigned_abs().max(*size);
        }
        causes.sort_by_key(|cause| {
            let is_the_largest =
                cause.delta != 0 && cause.delta.unsigned_abs() == largest[&cause.tools];
            (
                cause.change != Change::Renamed,
                !is_the_largest,
                !cause.is_notable,
            )
        });
        let mut rows: IndexMap<_, Row> = IndexMap::new();
        for cause in &causes {
            let is_whole = cause.path.is_empty()
                && cause.details.is_empty()
                && cause.change != Change::Modified;
            let whole = is_whole.then_some(cause.change);
            let row = rows
                .entry((&cause.tools, whole, cause.path == diff::Cause::OTHER))
                .or_default();
            row.tools.clone_from(&cause.tools);
            row.delta = row.delta.saturating_add(cause.delta);
            row.is_notable |= cause.is_notable && cause.path != "/annotations";
            row.whole = whole;
            row.gists.extend(causes::gists(cause));
        }
        let mut rows = merge_free_edits(rows.into_values());
        for change in [Change::Added, Change::Removed] {
            merge_whole_tools(&mut rows, change);
        }
        rows.sort_by_key(|row| std::cmp::Reverse((row.delta.unsigned_abs(), row.tools.len())));
        if let Some(smaller) = rows.get_mut(LARGEST_FIRST..) {
            smaller.sort_by_key(|row| !row.is_notable && row.whole.is_none());
        }
        Self(rows)
    }

    /// With at most this many rows, of which the last may stand for all the others.
    pub fn table(&self, most: usize) -> Option<Block> {
        let apart = if self.0.len() > most {
            most.saturating_sub(1)
        } else {
            self.0.len()
        };
        let (shown, rest) = self.0.split_at(apart);
        // A row must not pass for all that happened to its tool.
        let abridged = shown.iter().filter(|row| row.tools.len() > MOST_APART);
        let unnamed: HashSet<_> = abridged
            .chain(rest)
            .filter(|row| row.delta != 0)
            .flat_map(|row| &row.tools)
            .collect();
        let cells =
            |row: &Row| row.cells(matches!(&row.tools[..], [only] if unnamed.contains(only)));
        let rest = (!rest.is_empty()).then(|| sum_up(rest, shown));
        table(
            ["Tool", "Change", ">Tokens"],
            shown.iter().map(cells).chain(rest),
        )
    }
}

/// Rows that read the same and cost nothing become one.
fn merge_free_edits(rows: impl Iterator<Item = Row>) -> Vec<Row> {
    let mut merged: IndexMap<_, Row> = IndexMap::new();
    for (position, row) in rows.enumerate() {
        let apart = (row.delta != 0 || row.whole.is_some()).then_some(position);
        match merged.entry((apart, Vec::from_iter(row.gists.clone()))) {
            Entry::Occupied(alike) => alike.into_mut().tools.extend(row.tools),
            Entry::Vacant(place) => {
                place.insert(row);
            }
        }
    }
    merged.into_values().collect()
}

fn merge_whole_tools(rows: &mut Vec<Row>, change: Change) {
    if rows.iter().filter(|row| row.whole == Some(change)).count() <= MOST_APART {
        return;
    }
    let mut apart = rows
        .extract_if(.., |row| row.whole == Some(change))
        .collect_vec();
    apart.sort_by_key(|row| std::cmp::Reverse(row.delta.unsigned_abs()));
    let tools = apart.iter().flat_map(|row| row.tools.clone()).collect_vec();
    let largest = format!(
        "the largest is {} ({})",
        quoted(&tools[0]),
        signed(apart[0].delta)
    );
    rows.push(Row {
        gists: [
            format!("{} {}", plural(tools.len(), "tool"), change.name()),
            largest,
        ]
        .map(Gist::whole)
        .into(),
        delta: total(&apart),
        tools,
        is_notable: false,
        whole: Some(change),
    });
}

fn total(rows: &[Row]) -> i64 {
    rows.iter()
        .fold(0, |sum, row| sum.saturating_add(row.delta))
}

fn sum_up(rest: &[Row], shown: &[Row]) -> [String; 3] {
    let named: HashSet<_> = shown.iter().flat_map(|row| &row.tools).collect();
    let tools: HashSet<_> = rest.iter().flat_map(|row| &row.tools).collect();
    let mut owners = match tools.len() {
        0 => INSTRUCTIONS.to_owned(),
        count if named.is_empty() => plural(count, "tool"),
        count if tools.is_disjoint(&named) => plural(count, "other tool"),
        _ if tools.is_subset(&named) => "The tools above".to_owned(),
        _ => format!(
            "Those above and {}",
            plural(tools.difference(&named).count(), "other tool")
        ),
    };
    if !tools.is_empty() && rest.iter().any(Row::is_of_the_instructions) {
        owners += ", and the instructions";
    }
    [
        owners,
        "See “All changes” below".to_owned(),
        signed(total(rest)),
    ]
}

impl Row {
    fn is_of_the_instructions(&self) -> bool {
        self.tools.is_empty()
            && self
                .gists
                .first()
                .is_some_and(|gist| gist.change != causes::REMAINDER)
    }

    fn cells(&self, has_more: bool) -> [String; 3] {
        let owners = match &self.tools[..] {
            [] if self.is_of_the_instructions() => INSTRUCTIONS.to_owned(),
            [] => "The list".to_owned(),
            tools => {
                let most = if self.whole.is_some() { 8 } else { MOST_APART };
                longest_that_fits(
                    (1..=most)
                        .rev()
                        .map(|most| series(tools.iter().map(|name| quoted(name)), most)),
                )
            }
        };
        let owners = if has_more {
            owners + ", in part"
        } else {
            owners
        };
        [owners, capitalised(&tell(&self.gists)), signed(self.delta)]
    }
}

/// The first that fits in a cell, or else the last.
fn longest_that_fits(texts: impl Iterator<Item = String>) -> String {
    texts
        .find_or_last(|text| text.chars().count() <= CELL_CHARACTERS)
        .unwrap_or_default()
}

/// One phrase for the gists that differ only in their names. The first few are told at length.
fn phrases(gists: &IndexSet<Gist>, at_length: usize, most_names: usize) -> Vec<String> {
    let mut alike: IndexMap<_, Vec<String>> = IndexMap::new();
    for (position, gist) in gists.iter().enumerate() {
        let change = if position < at_length && !gist.longer_change.is_empty() {
            &gist.longer_change
        } else {
            &gist.change
        };
        // A longer change has a verb in the singular, so it never stands for several names.
        let apart = (*change != gist.change).then_some(position);
        let names = alike
            .entry((gist.noun.as_str(), change, apart))
            .or_default();
        names.push(gist.name.clone());
    }
    let phrase = |((noun, change, _), names): ((&str, &String, _), Vec<String>)| {
        let nouns = match noun.split_once(" of") {
            Some((first, _)) => format!("{first}s of"),
            None => format!("{noun}s"),
        };
        match &names[..] {
            _ if noun.is_empty() => change.clone(),
            [name] => format!("{noun} {name} {change}"),
            _ => format!("{nouns} {} {change}", series(names, most_names)),
        }
    };
    alike.into_iter().map(phrase).collect()
}

fn tell(gists: &IndexSet<Gist>) -> String {
    let whole = [(gists.len(), 6), (1, 6), (0, 6), (0, 4), (0, 2)]
        .into_iter()
        .map(|(at_length, most_names)| phrases(gists, at_length, most_names).join("; "));
    // Where not all fit, the largest stays first, and an edit of the schema says more than a count of words.
    let without_the_count =
        |phrase: String| phrase.split(" (+").next().unwrap_or_default().to_owned();
    let shortened = [2, 1].map(|most_names| {
        let mut short = phrases(gists, 0, most_names)
            .into_iter()
            .map(without_the_count)
            .collect_vec();
        if let Some(others) = short.get_mut(1..) {
            others.sort_by_key(|phrase| {
                phrase.starts_with("description") || phrase.starts_with("title")
            });
        }
        short
    });
    let partly = (1..=shortened[0].len().min(6))
        .rev()
        .cartesian_product(&shortened)
        .map(|(shown, short)| match short.len() - shown {
            0 => short.join("; "),
            // No number would be true: a phrase can hold several edits, and other rows hold more.
            _ => format!("{}; and other edits", short[..shown].join("; ")),
        });
    longest_that_fits(whole.chain(partly))
}
