//! Reading the file that `tasks` names.

use std::marker::PhantomData;
use std::path::Path;

use mcp_cost_core::clients::ClientSet;
use mcp_cost_core::error::UsageError;
use mcp_cost_core::gate::Rule;
use mcp_cost_core::size_limits;
use mcp_cost_core::size_limits::Exceeded;
use mcp_cost_core::tasks::{TaskFile, TaskFileError};
use mcp_cost_io::files;
use mcp_cost_io::files::FileError;

use super::ServerSettings;
use super::task_table::{self, TableError};
use super::yaml::{self, YamlError};

/// Completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
pub enum UnreadableTasks {
    #[error("is not valid JSON: {0}")]
    Json(#[from] jsonc_parser::errors::ParseError),
    #[error("is not valid JSON Lines: {0}. Write one JSON object on each line")]
    Lines(serde_json::Error),
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(
        "is XML, which is not read: an evaluation in that form has questions and answers, and names no tools. Write each question with its tool in YAML, as in `- {{ask: \"Will it rain in Lyon?\", tool: get_forecast}}`"
    )]
    Xml,
    #[error(transparent)]
    Yaml(#[from] YamlError),
    #[error("cannot be read as tasks: {0}")]
    Merge(#[from] serde_yaml::Error),
    #[error("has a key that is not text. Put quotes around it")]
    Key(#[from] serde_json::Error),
    #[error(transparent)]
    Tasks(#[from] TaskFileError),
}

/// `None` if the server has no tasks.
pub fn read_for_server(settings: &ServerSettings) -> Result<Option<TaskFile>, UsageError> {
    let fails_on_task = settings.limits.is_on(Rule::FailOnTask);
    if fails_on_task && settings.tasks.is_none() {
        return Err(UsageError::new(
            "`fail-on-task` needs a file of tasks. Set `tasks`, or turn `fail-on-task` off for this server.",
        ));
    }
    if fails_on_task && settings.limits.clients.searching().next().is_none() {
        return Err(UsageError::new(format!(
            "`fail-on-task` needs a client that searches for tools. Add one of {} to `clients`.",
            ClientSet::default().searching_ids()
        )));
    }
    Ok(settings.tasks.as_deref().map(read).transpose()?)
}

pub fn read(path: &str) -> Result<TaskFile, FileError> {
    let text = files::read_up_to(
        path.as_ref(),
        size_limits::TASK_FILE_BYTES,
        Exceeded::TaskFileBytes,
    )?;
    parse(path, &text).map_err(|problem| FileError::new(path, problem))
}

pub fn parse(path: &str, text: &str) -> Result<TaskFile, UnreadableTasks> {
    let ending = Path::new(path).extension().unwrap_or_default();
    let document = match ending.to_ascii_lowercase().to_str() {
        Some("json" | "jsonc") => {
            jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default())?
        }
        Some("jsonl" | "ndjson") => serde_json::Deserializer::from_str(text)
            .into_iter::<serde_json::Value>()
            .collect::<Result<_, _>>()
            .map_err(UnreadableTasks::Lines)?,
        Some("csv" | "tsv") => task_table::records(text)?,
        Some("xml") => return Err(UnreadableTasks::Xml),
        _ => {
            // Parse to a YAML value first, since it rejects duplicate keys and a JSON value doesn't.
            let mut document: serde_yaml::Value = yaml::read(text, PhantomData)?;
            document.apply_merge()?;
            serde_json::to_value(document)?
        }
    };
    Ok(TaskFile::new(&document)?)
}
