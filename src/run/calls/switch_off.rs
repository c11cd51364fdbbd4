//! The lines of a client's settings that hide the tools which nobody calls.

use mcp_cost_core::clients::{Client, Listing, SentTool};
use mcp_cost_core::formats::usage::SwitchOff;
use mcp_cost_core::json::Json;
use serde_json::{Value, json};

pub struct ClientSettings {
    pub client: Client,
    /// The name by which it introduces itself to a server.
    pub own_name: &'static str,
    file: &'static str,
    /// The settings that hide these tools of the server of this name.
    write_lines: fn(&str, &[&SentTool]) -> String,
}

pub const CLIENTS: [ClientSettings; 4] = [
    ClientSettings {
        client: Client::ClaudeCode,
        own_name: "claude-code",
        file: ".claude/settings.json",
        write_lines: |_, tools| {
            let names: Vec<_> = tools.iter().map(|tool| &tool.name).collect();
            json!({"permissions": {"deny": names}}).to_string()
        },
    },
    ClientSettings {
        client: Client::Codex,
        own_name: "codex-mcp-client",
        file: "~/.codex/config.toml",
        write_lines: |server, tools| {
            let table = json!({"mcp_servers": {server: {"disabled_tools": listed_names(tools)}}});
            toml::to_string(&table)
                .unwrap_or_default()
                .trim_end()
                .to_owned()
        },
    },
    ClientSettings {
        client: Client::GeminiCli,
        own_name: "gemini-cli-mcp-client",
        file: "~/.gemini/settings.json",
        write_lines: |server, tools| {
            json!({"mcpServers": {server: {"excludeTools": listed_names(tools)}}}).to_string()
        },
    },
    ClientSettings {
        client: Client::Opencode,
        own_name: "opencode",
        file: "~/.config/opencode/opencode.json",
        write_lines: |_, tools| {
            let denied: Value = tools
                .iter()
                .map(|tool| (tool.name.clone(), "deny"))
                .collect();
            json!({"permission": denied}).to_string()
        },
    },
];

pub fn own_name_of(client: Client) -> Option<&'static str> {
    Some(
        CLIENTS
            .iter()
            .find(|known| known.client == client)?
            .own_name,
    )
}

fn listed_names<'a>(tools: &[&'a SentTool]) -> Vec<&'a str> {
    tools.iter().map(|tool| tool.listed.name()).collect()
}

impl ClientSettings {
    /// The tools that are off already are named again, since the new list takes the old one's place.
    pub fn switch_off(&self, server: &str, already_off: &[String], names: &[String]) -> SwitchOff {
        // Only the names matter, so wrap each in a minimal tool that every client accepts.
        let plain = |name: &String| {
            Json::object([
                ("name", name.as_str().into()),
                ("inputSchema", Json::object([("type", "object".into())])),
            ])
        };
        let tools: Vec<_> = already_off.iter().chain(names).map(plain).collect();
        let listing = Listing::from_tools(server, &tools);
        let view = self.client.view(&listing);
        SwitchOff {
            client: self.client,
            file: self.file.to_owned(),
            lines: (self.write_lines)(server, &Vec::from_iter(view.sent_tools())),
        }
    }
}
