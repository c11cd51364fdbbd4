//! Where each tool and each described parameter is written, found by searching source for its text.

mod blocks;
mod choice;
mod edits;
mod paths;
mod search;
mod words;

use std::collections::HashMap;

use blocks::Landmarks;
use choice::Chooser;
pub use edits::EditSearch;
use indexmap::IndexSet;
use itertools::Itertools;
pub use paths::{FileKind, kind_of};
use search::{Occurrence, TextSearch};
use serde::{Deserialize, Serialize};

use crate::json::Json;
use crate::list::capture::{Capture, description, tool_name};
use crate::list::place::Place;
use crate::rules::Schema;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location {
    /// From the top of the repository.
    pub file: String,
    pub line: usize,
}

#[derive(Default)]
pub struct Sources {
    /// By a tool's name and the pointer to a schema within it. The pointer is empty for the tool itself.
    places: HashMap<(String, String), Location>,
    pub instructions: Option<Location>,
}

/// A search that is given one file after the other.
pub struct SourceSearch<'a> {
    capture: &'a Capture,
    server_folder: &'a str,
    parameters: Vec<Parameter<'a>>,
    search: TextSearch<'a>,
}

struct Parameter<'a> {
    tool: usize,
    path: String,
    /// Empty for a schema that is no property.
    name: &'a str,
    description: &'a str,
}

impl<'a> SourceSearch<'a> {
    pub fn new(capture: &'a Capture, server_folder: &'a str) -> Self {
        let tools = capture.tools();
        let parameters: Vec<_> = tools
            .iter()
            .enumerate()
            .flat_map(|(index, tool)| described_parameters(index, tool))
            .collect();
        let mut texts: IndexSet<_> = tools
            .iter()
            .flat_map(|tool| [tool_name(tool), description(tool)])
            .collect();
        texts.extend(parameters.iter().map(|parameter| parameter.description));
        texts.extend(capture.instructions());
        Self {
            capture,
            server_folder,
            parameters,
            search: TextSearch::new(texts),
        }
    }

    pub fn read(&mut self, path: &str, source: &str) {
        if let Some(kind) = kind_of(path, self.server_folder) {
            self.search.read(path, kind, source);
        }
    }

    pub fn finish(self) -> Sources {
        let chooser = Chooser {
            search: &self.search,
            server_folder: self.server_folder,
        };
        let tools = self.capture.tools();
        let mut found = Vec::new();
        let mut landmarks = Landmarks::default();
        for (index, tool) in tools.iter().enumerate() {
            if let Some(copy) = chooser.tool(tool_name(tool), description(tool)) {
                landmarks.add_tool(index, &self.search.files[copy.file], &copy);
                found.push((index, "", copy));
            }
        }
        let parameters = || self.parameters.iter();
        let users = parameters()
            .map(|parameter| (parameter.description, parameter.tool))
            .unique()
            .counts_by(|(description, _)| description);
        let uses_in_a_tool = parameters()
            .counts_by(|parameter| (parameter.tool, parameter.name, parameter.description));
        // Texts that occur once are placed first. They then serve as landmarks to assign the
        // repeated texts to their tools.
        let mut copies = HashMap::new();
        let mut repeated = Vec::new();
        for parameter in &self.parameters {
            let own = copies
                .entry((parameter.name, parameter.description))
                .or_insert_with(|| chooser.parameter_copies(parameter.name, parameter.description));
            let Some(copy) = choice::only(own).filter(choice::speaks_for_itself) else {
                repeated.push(parameter);
                continue;
            };
            if users[parameter.description] == 1 {
                landmarks.add(parameter.tool, &copy);
            }
            found.push((parameter.tool, &parameter.path, copy));
        }
        for parameter in repeated {
            let (tool, name, text) = (parameter.tool, parameter.name, parameter.description);
            if uses_in_a_tool[&(tool, name, text)] == 1 {
                let copy = chooser.among(&copies[&(name, text)], name, tool, &landmarks);
                found.extend(copy.map(|copy| (tool, parameter.path.as_str(), copy)));
            }
        }
        let location = |copy: Occurrence| Location {
            file: self.search.files[copy.file].path.clone(),
            line: copy.line + 1,
        };
        let place = |(tool, path, copy): (usize, &str, _)| {
            let name = tool_name(&tools[tool]);
            ((name.to_owned(), path.to_owned()), location(copy))
        };
        let instructions = self.capture.instructions();
        let instructions = instructions.and_then(|text| chooser.instructions(text));
        Sources {
            places: found.into_iter().map(place).collect(),
            instructions: instructions.map(location),
        }
    }
}

fn described_parameters(index: usize, tool: &Json) -> Vec<Parameter<'_>> {
    let mut parameters = Vec::new();
    for schema in Schema::walk_both(tool) {
        let mut name = "";
        for node in &schema.nodes {
            // A branch of a union goes by the name of the property above it.
            if !matches!(node.route.last(), Some(&("anyOf" | "oneOf"))) {
                name = node.name.unwrap_or_default();
            }
            if let Some(description) = node.schema.text("description")
                && !node.path.is_empty()
            {
                parameters.push(Parameter {
                    tool: index,
                    path: format!("/{}{}", schema.field, node.path),
                    name,
                    description,
                });
            }
        }
    }
    parameters
}

impl Sources {
    /// The place of the parameter that the pointer leads into, or else of the tool. A parameter that
    /// was not found has none, since the tool's line could be far from it.
    pub fn locate(&self, tool: &str, pointer: &str) -> Option<Location> {
        let at = |pointer: &str| {
            self.places
                .get(&(tool.to_owned(), pointer.to_owned()))
                .cloned()
        };
        let parameter = Place::parse(pointer).parameter;
        if parameter.is_empty() {
            return at("");
        }
        let ancestors = pointer.rmatch_indices('/').map(|(end, _)| &pointer[..end]);
        let mut within = [pointer]
            .into_iter()
            .chain(ancestors)
            .filter(|path| Place::parse(&format!("{path}/type")).parameter == parameter);
        within.find_map(|path| at(path).or_else(|| at(&format!("{path}/anyOf/0"))))
    }
}

#[cfg(test)]
mod tests;
