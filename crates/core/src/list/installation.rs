//! How a server is installed in a client, where that changes what the client sends.

/// The default is a server that stands alone in a client's config.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Installation {
    pub plugin: Option<Plugin>,
    /// How many tools the client's other servers have put in the request before this one's.
    pub tools_before: usize,
    /// The user's settings make Claude Code send its definitions up front.
    pub is_always_loaded: bool,
}

/// A folder in the Agent Plugins format, which has `plugin.json` and `mcp.json` at its top.
#[derive(Clone, Debug, PartialEq)]
pub struct Plugin {
    pub name: String,
    /// The server's key in `mcp.json`.
    pub server: String,
    /// What the servers of other plugins have used of Codex's limit for all of them.
    pub bytes_before: usize,
}

impl Plugin {
    pub fn new(name: &str, server: &str) -> Self {
        Self {
            name: name.to_owned(),
            server: server.to_owned(),
            bytes_before: 0,
        }
    }
}
