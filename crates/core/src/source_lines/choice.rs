//! Choosing the right one among the copies of a text. Where there is doubt, none is chosen.

use super::blocks::Landmarks;
use super::search::{Occurrence, TextSearch};

const LINES_TO_A_TOOLS_NAME: usize = 25;
const LINES_TO_A_PARAMETERS_NAME: usize = 8;
/// A text of this many words does not stand in a string by chance.
const DISTINCTIVE_WORDS: usize = 4;

pub struct Chooser<'a> {
    pub search: &'a TextSearch<'a>,
    /// In a repository of several servers, a copy under this folder is preferred.
    pub server_folder: &'a str,
}

impl Chooser<'_> {
    pub fn tool(&self, name: &str, description: &str) -> Option<Occurrence> {
        let mut copies = self.best_copies(self.search.copies_of(description).to_vec());
        keep_best(&mut copies, |copy| copy.is_quoted);
        if copies.len() > 1 || copies.iter().any(|copy| copy.fit.words < DISTINCTIVE_WORDS) {
            // A server that is mounted in another gets a prefix that its source does not have.
            let own_name = name.split_once('_').map_or(name, |(_, rest)| rest);
            let is_named = |copy: &Occurrence, name| {
                let above = self.paragraph_above(copy).len().max(LINES_TO_A_TOOLS_NAME);
                self.has_name_near(copy, name, above, LINES_TO_A_TOOLS_NAME)
            };
            let is_declared = |copy: &Occurrence| {
                self.paragraph_above(copy)
                    .iter()
                    .any(|line| line.trim_start().starts_with('@') && line.contains("tool"))
            };
            copies.retain(|copy| {
                is_named(copy, name) || (is_named(copy, own_name) && is_declared(copy))
            });
            keep_best(&mut copies, |copy| {
                (is_declared(copy), self.has_name_near(copy, name, 3, 0))
            });
        }
        only(&copies).or_else(|| self.declaration_of(name))
    }

    /// For a tool whose description is put together at run time: the one line that gives its name.
    fn declaration_of(&self, name: &str) -> Option<Occurrence> {
        let mut copies = self.best_copies(self.search.copies_of(name).to_vec());
        copies.retain(|copy| {
            let lines = &self.search.files[copy.file].lines;
            let before = lines[copy.line].split(name).next().unwrap_or_default();
            let lead = format!("{}{before}", lines[copy.line.saturating_sub(1)]).to_lowercase();
            let lead = lead.trim_end_matches(|character: char| {
                !character.is_alphanumeric() && character != '('
            });
            copy.is_quoted
                && copy.fit.is_exact
                && (lead.ends_with("name") || lead.ends_with("tool("))
        });
        only(&copies)
    }

    pub fn instructions(&self, text: &str) -> Option<Occurrence> {
        only(&self.parameter_copies("", text))
    }

    /// The copies that could be this parameter's description.
    pub fn parameter_copies(&self, name: &str, description: &str) -> Vec<Occurrence> {
        let mut copies = self.search.copies_of(description).to_vec();
        copies.retain(|copy| {
            if copy.is_quoted {
                copy.fit.words >= DISTINCTIVE_WORDS
                    || self.has_name_near(copy, name, LINES_TO_A_PARAMETERS_NAME, 0)
            } else {
                // A docstring has the name in front, and a doc comment has it below.
                self.has_name_near(copy, name, 1, 2)
            }
        });
        self.best_copies(copies)
    }

    /// The one among several copies that stands in the tool's own definition.
    pub fn among(
        &self,
        copies: &[Occurrence],
        name: &str,
        tool: usize,
        landmarks: &Landmarks,
    ) -> Option<Occurrence> {
        let depth =
            |copy: &Occurrence| landmarks.depth_with(tool, &self.search.files[copy.file], copy);
        let is_own =
            |copy: &Occurrence| depth(copy).is_some() || landmarks.is_alone_in(tool, copy.file);
        let mut own: Vec<_> = copies.iter().copied().filter(is_own).collect();
        own.retain(|copy| {
            name.is_empty() || self.has_name_near(copy, name, LINES_TO_A_PARAMETERS_NAME, 2)
        });
        // A docstring often restates what a string beside it gives to the schema.
        keep_best(&mut own, |copy| (copy.is_quoted, depth(copy).is_some()));
        keep_best(&mut own, |copy| self.has_name_near(copy, name, 0, 0));
        only(&own)
    }

    fn best_copies(&self, mut copies: Vec<Occurrence>) -> Vec<Occurrence> {
        keep_best(&mut copies, |copy| {
            let file = &self.search.files[copy.file];
            let is_the_servers = file.path.starts_with(&format!("{}/", self.server_folder));
            (file.kind, copy.fit.is_whole, copy.fit.words, is_the_servers)
        });
        copies
    }

    /// The lines between the copy and the blank line above it.
    fn paragraph_above(&self, copy: &Occurrence) -> &[String] {
        let above = &self.search.files[copy.file].lines[..copy.line];
        above
            .rsplit(|line| line.trim().is_empty())
            .next()
            .unwrap_or_default()
    }

    fn has_name_near(&self, copy: &Occurrence, name: &str, above: usize, below: usize) -> bool {
        let lines = &self.search.files[copy.file].lines;
        let near = lines
            .iter()
            .take(copy.last_line + below + 1)
            .skip(copy.line.saturating_sub(above));
        let is_part_of_a_name = |character: char| character.is_alphanumeric() || character == '_';
        let has_name = |line: &String| {
            line.match_indices(name).any(|(start, _)| {
                !line[..start].ends_with(is_part_of_a_name)
                    && !line[start + name.len()..].starts_with(is_part_of_a_name)
            })
        };
        !name.is_empty() && near.into_iter().any(has_name)
    }
}

fn keep_best<Rank: Ord>(copies: &mut Vec<Occurrence>, rank: impl Fn(&Occurrence) -> Rank) {
    let best = copies.iter().map(&rank).max();
    copies.retain(|copy| Some(rank(copy)) == best);
}

/// A few words in a comment may be there by chance.
pub fn speaks_for_itself(copy: &Occurrence) -> bool {
    copy.is_quoted || copy.fit.words >= DISTINCTIVE_WORDS
}

pub fn only(copies: &[Occurrence]) -> Option<Occurrence> {
    let (first, others) = copies.split_first()?;
    others
        .iter()
        .all(|other| (other.file, other.line) == (first.file, first.line))
        .then_some(*first)
}
