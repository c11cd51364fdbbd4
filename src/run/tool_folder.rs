//! A folder with one tool to a file, as snapshot tests keep them.

use std::path::Path;

use indexmap::IndexMap;
use mcp_cost_core::list::observation::Observation;
use mcp_cost_core::list::saved;
use mcp_cost_core::list::saved::{Note, SavedError};
use mcp_cost_core::list::warning::ListWarning;
use mcp_cost_core::size_limits;
use mcp_cost_core::size_limits::Exceeded;
use mcp_cost_io::files;
use mcp_cost_io::files::FileError;

const EXTENSIONS: [&str; 3] = ["json", "snap", "ambr"];

pub fn holds_a_tool(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default();
    EXTENSIONS.iter().any(|known| extension == *known)
}

pub fn read(folder: &Path) -> Result<Observation, FileError> {
    let mut names = files::files_in(folder)?;
    names.retain(|name| !name.starts_with('.') && holds_a_tool(name.as_ref()));
    // A single snapshot may hold the whole list.
    if let [name] = &names[..] {
        let path = folder.join(name);
        return saved::read(&files::read(&path)?).map_err(|error| unreadable(&path, error));
    }
    let mut tools = Vec::new();
    let mut files_by_tool: IndexMap<String, Vec<String>> = IndexMap::new();
    let mut bytes = 0;
    let mut values = 0;
    for name in names {
        let path = folder.join(&name);
        let text = files::read(&path)?;
        let tool = saved::one_tool(&text).map_err(|error| unreadable(&path, error))?;
        bytes += text.len();
        values += tool.value_count();
        if bytes > size_limits::INPUT_BYTES {
            return Err(unreadable(folder, Exceeded::Bytes.into()));
        }
        if values > size_limits::JSON_VALUES {
            return Err(unreadable(folder, Exceeded::Values.into()));
        }
        if let Some(tool) = tool.text("name") {
            files_by_tool.entry(tool.to_owned()).or_default().push(name);
        }
        tools.push(tool);
    }
    if tools.is_empty() {
        return Err(FileError::new(
            folder,
            "is a folder without any `.json` or `.snap` file. Give a file, such as `results/NAME/measurement.json`, or a folder with one tool in each file",
        ));
    }
    let mut list = saved::from_separate_tools(tools).map_err(|error| unreadable(folder, error))?;
    let files: Vec<_> = files_by_tool
        .into_values()
        .filter(|files| files.len() > 1)
        .collect();
    if !files.is_empty() {
        list.facts.delivery.holds_variants = true;
        list.facts
            .warnings
            .push(ListWarning::Saved(Note::SameName { files }));
    }
    Ok(list)
}

fn unreadable(path: &Path, error: SavedError) -> FileError {
    let mut unreadable = FileError::new(path, &error);
    unreadable.is_too_large = matches!(error, SavedError::Exceeded(_));
    unreadable
}
