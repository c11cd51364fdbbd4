//! Tells whose a copy of a text is, from the indentation of the lines around it.
//!
//! Between two parts of one tool, the lines stay well indented. On the way to the next tool, some
//! come back to the margin. That holds in every language as people format it.

use std::collections::{BTreeMap, HashMap};

use super::search::{File, Occurrence};

const FARTHEST_LINES: usize = 400;

#[derive(Default)]
pub struct Landmarks {
    /// By file and line: the tools that a text there is known to belong to.
    owners: BTreeMap<(usize, usize), Vec<usize>>,
    /// The indentation of each tool's description.
    margins: HashMap<usize, usize>,
}

impl Landmarks {
    pub fn add_tool(&mut self, tool: usize, file: &File, copy: &Occurrence) {
        self.margins
            .insert(tool, indentation(&file.lines[copy.line]));
        self.add(tool, copy);
    }

    pub fn add(&mut self, tool: usize, copy: &Occurrence) {
        self.owners
            .entry((copy.file, copy.line))
            .or_default()
            .push(tool);
    }

    /// The indentation of the block that holds both the copy and a text known to be this tool's.
    /// `None` if there is no such block, or if another tool's text is as close.
    pub fn depth_with(&self, tool: usize, file: &File, copy: &Occurrence) -> Option<usize> {
        let here = (copy.file, copy.line);
        let top = (copy.file, copy.line.saturating_sub(FARTHEST_LINES));
        let bottom = (copy.file, copy.line + FARTHEST_LINES);
        let above = self.owners.range(top..=here).next_back();
        let below = self.owners.range((copy.file, copy.line + 1)..bottom).next();
        let mut own = None;
        let mut other = None;
        for ((_, line), tools) in above.into_iter().chain(below) {
            let depth = shared_depth(file, *line, copy.line, self.margins.get(&tools[0]).copied());
            if tools.contains(&tool) {
                own = own.max(depth);
            } else {
                other = other.max(depth);
            }
        }
        if own > other { own } else { None }
    }

    pub fn is_alone_in(&self, tool: usize, file: usize) -> bool {
        let mut in_file = self.owners.range((file, 0)..(file + 1, 0)).peekable();
        in_file.peek().is_some() && in_file.all(|(_, tools)| tools.contains(&tool))
    }
}

/// The least indentation on the way from one line to the other. `None` if the way leaves their block.
fn shared_depth(file: &File, one: usize, other: usize, margin: Option<usize>) -> Option<usize> {
    let first = one.min(other);
    let last = one.max(other);
    let ends = indentation(&file.lines[first]).min(indentation(&file.lines[last]));
    let between = (first + 1..=last)
        .filter(|line| !file.is_within_a_text[*line])
        .map(|line| file.lines[line].trim_end());
    let ends_a_statement = |line: usize| {
        let text = file.lines[line].trim_end();
        let is_last = text.ends_with(';') || file.lines[line + 1].trim().is_empty();
        is_last && text.trim_start().starts_with(['}', ')']) && indentation(text) <= ends
    };
    if (first + 1..last).any(ends_a_statement) {
        return None;
    }
    // Python closes a function's parameters at the margin, just above its docstring.
    let is_structure = |line: &&str| {
        !(line.is_empty() || line.trim_start().starts_with(')') && line.ends_with(':'))
    };
    let depth = between
        .filter(is_structure)
        .map(indentation)
        .min()
        .unwrap_or(ends);
    (one == other || (depth > 0 && depth * 2 >= margin.map_or(ends, |margin| margin.min(ends))))
        .then_some(depth)
}

fn indentation(line: &str) -> usize {
    let margin = line.bytes().take_while(|byte| b" \t".contains(byte));
    margin.map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
}
