//! The MCP configs of clients: which servers each would start, and which tools it would keep.
//!
//! A client's module has `read`, for one file that the user names, and `discover`, which merges the
//! files that the client itself would find.

pub mod agent_plugin;
mod bundle;
mod claude_code;
mod claude_plugins;
mod cline;
mod codex;
mod common;
mod continue_dev;
mod copilot_cli;
mod document;
mod entry;
mod gemini_cli;
mod gemini_extensions;
mod measuring;
mod opencode;
mod places;
mod tool_filter;
mod variables;
mod written_launch;
mod zed;

use std::path::{Path, PathBuf};

use document::ConfigSearch;
pub use entry::{ServerEntry, State};
use mcp_cost_core::clients::Client;
use mcp_cost_io::files::FileError;
pub use measuring::measure_entry;
use places::Places;
pub use tool_filter::ToolFilter;

#[derive(Default)]
pub struct ClientConfig {
    /// The client that the config belongs to, if we know what that one sends.
    pub owner: Option<Client>,
    /// Of two entries with one name, the later counts.
    pub entries: Vec<ServerEntry>,
    /// Servers that the user has turned off for this project, wherever they are defined.
    pub turned_off: Vec<String>,
    /// The project's configs that have servers, for a client whose approvals cannot be read.
    pub unapproved_files: Vec<PathBuf>,
    /// For Claude Code: it holds definitions back only from this percentage of its window.
    pub search_from_percent: Option<i64>,
}

/// What one client would load in the current folder.
pub struct Discovered {
    pub client: &'static str,
    pub config: ClientConfig,
    /// Each file that could not be read, by its path.
    pub broken: Vec<(String, FileError)>,
}

type Discover = fn(&mut ConfigSearch) -> ClientConfig;

const CLIENTS: [(&str, Discover); 11] = [
    ("Claude Desktop", common::claude_desktop),
    ("Claude Code", claude_code::discover),
    ("Cursor", common::cursor),
    ("VS Code", common::vs_code),
    ("Windsurf", common::windsurf),
    ("Codex", codex::discover),
    ("Gemini CLI", gemini_cli::discover),
    ("OpenCode", opencode::discover),
    ("Zed", zed::discover),
    ("Copilot CLI", copilot_cli::discover),
    ("Cline", cline::discover),
];

impl ClientConfig {
    fn new(owner: Option<Client>, entries: Vec<ServerEntry>) -> Self {
        Self {
            owner,
            entries,
            ..Self::default()
        }
    }
}

pub fn client_names() -> impl Iterator<Item = &'static str> {
    CLIENTS.iter().map(|(name, _)| *name)
}

/// The clients that have servers here, or a broken config.
pub fn discover() -> Vec<Discovered> {
    let places = Places::here();
    let mut found = Vec::new();
    for (client, discover) in CLIENTS {
        let mut search = ConfigSearch::new(&places);
        let config = discover(&mut search);
        if !config.entries.is_empty() || !search.broken.is_empty() {
            found.push(Discovered {
                client,
                config,
                broken: search.broken,
            });
        }
    }
    found
}

/// An MCPB manifest has `tools` too, but only as a summary.
pub fn is_bundle(text: &str) -> bool {
    (text.contains("mcp_config") || text.contains("entry_point"))
        && document::parse(text, Path::new("")).is_ok_and(|config| bundle::is_manifest(&config))
}

/// `None` if the text is of some other kind.
pub fn read(text: &str, given_path: &Path) -> Result<Option<ClientConfig>, FileError> {
    let config = document::parse(text, given_path)?;
    let places = Places::here();
    let path = &PathBuf::from_iter(places.here.join(given_path).components());
    // The formats with a mark of their own come first, since several share `mcpServers`.
    let read = if bundle::is_manifest(&config) {
        bundle::read(&config, path, &places)
    } else if claude_plugins::is_manifest(path) {
        claude_plugins::read_manifest(&config, path, &places)
            .map_err(|problem| FileError::new(given_path, problem))?
    } else if let Some(section) = common::vs_code_section(&config) {
        ClientConfig {
            owner: Some(Client::Vscode),
            ..common::read(section, path, &places)
        }
    } else if continue_dev::recognises(&config) {
        continue_dev::read(&config, path, &places)
    } else if codex::recognises(&config) {
        codex::read(&config, path, &places)
    } else if zed::recognises(&config) {
        zed::read(&config, path, &places)
    } else if opencode::recognises(&config, path) {
        opencode::read(config, path, &places)
    } else if claude_code::recognises(&config, path) {
        claude_code::read(&config, path, &places)
    } else if common::has_known_path(path) && common::recognises(&config) {
        common::read(&config, path, &places)
    } else if gemini_cli::recognises(&config, path) {
        gemini_cli::read(&config, path, &places)
    } else if copilot_cli::recognises(&config, path) {
        copilot_cli::read(&config, path, &places)
    } else if common::recognises(&config) {
        common::read(&config, path, &places)
    } else {
        return Ok(None);
    };
    Ok(Some(read))
}

/// What a client needs of the user's to reach a model.
pub struct Login {
    /// An object with those of the keys asked for that are set.
    pub settings: serde_json::Value,
    /// Where the client keeps its files of credentials.
    pub folder: PathBuf,
}

pub fn login_of(client: Client, keys: &[&str]) -> Result<Login, FileError> {
    let places = Places::here();
    let (folder, file) = match client {
        Client::ClaudeCode => (claude_code::users_folder(&places), "settings.json"),
        Client::Codex => (codex::users_folder(&places), "config.toml"),
        _ => (places.folder("GEMINI_CLI_HOME", ""), gemini_cli::SETTINGS),
    };
    let mut search = ConfigSearch::new(&places);
    let settings = if matches!(client, Client::Opencode | Client::Opencode2) {
        opencode::users_settings(&mut search)
    } else {
        search.load(folder.join(file))
    };
    if let Some((_, error)) = search.broken.pop() {
        return Err(error);
    }
    let kept = document::members(&settings).filter(|(key, _)| keys.contains(&key.as_str()));
    Ok(Login {
        settings: kept.map(|(key, value)| (key, value.clone())).collect(),
        folder: places.here.join(folder),
    })
}
