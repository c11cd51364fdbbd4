//! Reading a saved list from a file or a folder.

use std::marker::PhantomData;
use std::path::Path;

use mcp_cost_core::formats::layout::MEASUREMENT;
use mcp_cost_core::json::Json;
use mcp_cost_core::list::capture::Capture;
use mcp_cost_core::list::observation::{ErrorKind, Failure, Observation};
use mcp_cost_core::list::saved;
use mcp_cost_core::list::saved::SavedError;
use mcp_cost_core::tokens::Counted;
use mcp_cost_io::files;
use mcp_cost_io::files::FileError;

use crate::settings::yaml;

pub fn read_saved(path: &Path) -> Result<Observation, Failure> {
    let failure = |kind, error: FileError| Failure::new(kind, error.to_string());
    let unreadable = |error: FileError| {
        if error.is_too_large {
            failure(ErrorKind::TooLarge, error)
        } else {
            failure(ErrorKind::InvalidInput, error)
        }
    };
    if path.is_dir() {
        return super::tool_folder::read(path).map_err(unreadable);
    }
    let text = read_as_json(path).map_err(unreadable)?;
    let list = saved::read(&text).map(|list| with_recorded_instructions(path, list));
    list.map_err(|error| match error {
        SavedError::Exceeded(_) => failure(ErrorKind::TooLarge, FileError::new(path, error)),
        SavedError::Partial => failure(ErrorKind::PartialSurface, FileError::new(path, error)),
        _ => failure(ErrorKind::InvalidInput, FileError::new(path, error)),
    })
}

const ENDINGS: [&str; 5] = ["json", "jsonc", "toml", "yaml", "yml"];

/// The last ending that we know. Another may follow it, as in `config.toml.example`.
pub fn named_format(path: &Path) -> Option<&'static str> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let known = |ending| ENDINGS.into_iter().find(|known| *known == ending);
    name.split('.').skip(1).filter_map(known).last()
}

/// The file's text, which is turned into JSON if its name says that it is YAML.
pub fn read_as_json(path: &Path) -> Result<String, FileError> {
    let text = files::read(path)?;
    let is_yaml = matches!(named_format(path), Some("yaml" | "yml"));
    // JSON in such a file is read as it is, since YAML's parser is slower and holds less.
    if !is_yaml || Json::parse(&text).is_ok() {
        return Ok(text);
    }
    let value: serde_json::Value =
        yaml::read(&text, PhantomData).map_err(|problem| FileError::new(path, problem))?;
    Ok(value.to_string())
}

/// mcp-context-cost keeps the instructions of its earlier measurements in a file beside their
/// folders. A row there holds only for the list whose hash it names.
pub fn with_recorded_instructions(path: &Path, mut list: Observation) -> Observation {
    let recorded = || {
        let folder = path.parent().filter(|_| path.ends_with(MEASUREMENT))?;
        let table = Json::parse(&files::read(&folder.join("../session-start.json")).ok()?).ok()?;
        let row = table.get("servers")?.get(folder.file_name()?.to_str()?)?;
        let is_current = row.text("capturedSha256")? == list.counted.canonical_hash()
            && row.given("error").is_none();
        let instructions = row.text("instructions").filter(|_| is_current)?;
        Capture::new(
            list.counted.capture.tools().to_vec(),
            Some(instructions.to_owned()),
        )
        .ok()
    };
    if list.counted.capture.instructions().is_none()
        && let Some(capture) = recorded()
    {
        list.counted = Counted::new(capture);
    }
    list
}

pub fn name_of_file(path: &Path) -> String {
    path.file_stem()
        .filter(|stem| *stem != "-")
        .map_or("server".to_owned(), |stem| {
            stem.to_string_lossy().into_owned()
        })
}
