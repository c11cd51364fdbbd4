//! `profile --from CONFIG --name SERVER`: one server of a client's config.

use std::path::Path;

use mcp_cost_core::error::UsageError;
use mcp_cost_core::list::saved::{self, SavedError};
use mcp_cost_core::text::phrases::{quoted, series};

use crate::client_configs::{self, ServerEntry, State};
use crate::run::exit::Error;
use crate::run::read_as_json;
use crate::settings::ServerSettings;

/// `None` unless `from` names a client's config. Any other file is left to the reader of saved
/// lists, which says what is wrong with it.
pub fn entry_chosen_by(settings: &ServerSettings) -> Result<Option<ServerEntry>, Error> {
    let Some(path) = settings.launch.from.as_deref().map(Path::new) else {
        return Ok(None);
    };
    let is_no_list = |text: &String| {
        matches!(
            saved::read(text),
            Err(SavedError::NoList | SavedError::Syntax(_))
        )
    };
    // Every client's key for its servers has one of these words, and reading a list twice is slow.
    let may_have_servers = |text: &String| text.contains("ervers") || text.contains("\"mcp\"");
    let text = read_as_json(path)
        .ok()
        .filter(may_have_servers)
        .filter(is_no_list);
    let Some(config) = text.and_then(|text| client_configs::read(&text, path).ok().flatten())
    else {
        return Ok(None);
    };
    let mut entries = config.entries;
    // Of two entries with one name, a client takes the later.
    let chosen = match &settings.name {
        Some(name) => entries.iter().rposition(|entry| entry.name == *name),
        None => (entries.len() == 1).then_some(0),
    };
    let Some(position) = chosen else {
        let names = series(entries.iter().map(|entry| quoted(&entry.name)), 20);
        let file = quoted(&path.display().to_string());
        let problem = if entries.is_empty() {
            "has no servers.".to_owned()
        } else {
            format!("has the servers {names}. Choose one of them with `--name`.")
        };
        return Err(UsageError::new(format!("The client's config {file} {problem}")).into());
    };
    let entry = entries.swap_remove(position);
    if entry.state == State::Unapproved {
        let name = quoted(&entry.name);
        return Err(UsageError::new(format!("No approval was found for the project's server {name}. If you trust the project, give its own config with `--from`.")).into());
    }
    Ok(Some(entry))
}
