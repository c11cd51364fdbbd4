//! For each client that we can run, a home folder and a project that use most of its rules.
//!
//! `client_configs` holds `stack --discover` to the expected tools, and `real_clients` the client.

use std::process::Command;

use serde_json::{Value, json};

use super::{Folder, Runs, source};

pub struct Home {
    pub folder: Folder,
    /// As `--discover` names it.
    pub client: &'static str,
    /// Each as `server/tool`, sorted.
    pub tools: &'static [&'static str],
    variables: Vec<(&'static str, String)>,
}

/// The entry of a server that has these tools.
pub fn serving(tools: &[&str]) -> Value {
    let script = source("tests/real/clients/named_tools.py");
    json!({"command": "python3", "args": ([&["-S", script.to_str().unwrap()], tools].concat())})
}

pub fn with(mut entry: Value, key: &str, value: Value) -> Value {
    entry[key] = value;
    entry
}

pub fn in_opencode(entry: &Value) -> Value {
    let mut command = vec![entry["command"].clone()];
    command.extend_from_slice(entry["args"].as_array().unwrap());
    json!({"type": "local", "command": command})
}

pub fn in_toml(servers: &Value) -> String {
    let mut text = String::new();
    for (name, entry) in servers.as_object().unwrap() {
        text += &format!("[mcp_servers.{name}]\n");
        for (key, value) in entry.as_object().unwrap() {
            text += &format!("{key} = {value}\n");
        }
    }
    text
}

/// The tools of a stack report, each as `server/tool`, sorted.
pub fn tools_of(stack: &Value) -> Vec<String> {
    let mut tools = Vec::new();
    for server in stack["servers"].as_array().unwrap() {
        for tool in server["toolNames"].as_array().unwrap() {
            tools.push(format!("{}/{tool}", server["name"]).replace('"', ""));
        }
    }
    tools.sort();
    tools
}

impl Home {
    /// The project is the repository `work/repo`, and commands start in its folder `sub`.
    pub fn new(client: &'static str, tools: &'static [&'static str]) -> Self {
        let folder = Folder::new();
        folder
            .write("work/repo/sub/file", "")
            .write("home/file", "");
        folder.git("init -q work/repo");
        Self {
            folder,
            client,
            tools,
            variables: Vec::new(),
        }
    }

    pub fn path(&self, path: &str) -> String {
        let top = dunce::canonicalize(self.folder.path("")).unwrap();
        top.join(path).display().to_string()
    }

    pub fn write(&self, path: &str, content: Value) -> &Self {
        self.folder.write(path, content.to_string());
        self
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = self.folder.command(program);
        command
            .current_dir(self.path("work/repo/sub"))
            .envs(self.variables.clone());
        command
    }

    /// This client's report from `stack --discover`.
    pub fn discovered(&self) -> Value {
        let mut command = self.command(super::BINARY);
        let found = command
            .args(["stack", "--discover", "--json"])
            .ran()
            .exits(0)
            .json();
        let mut clients = found["clients"].as_array().unwrap().iter();
        clients
            .find(|stack| stack["name"] == self.client)
            .unwrap()
            .clone()
    }

    pub fn claude_code() -> Self {
        let mut home = Self::new(
            "Claude Code",
            &[
                "above/above",
                "all/local",
                "plugin:kit:filed/filed",
                "plugin:kit:inline/inline",
                "rejected/users_own",
                "trimmed/kept",
                "two/project",
            ],
        );
        home.variables
            .push(("CLAUDE_CONFIG_DIR", home.path("config")));
        let users = json!({
            "all": serving(&["user"]), "two": serving(&["user"]), "rejected": serving(&["users_own"]),
            "off": serving(&["off"]), "denied": serving(&["denied"]), "trimmed": serving(&["kept", "named", "matched"]),
        });
        let project = json!({"hasTrustDialogAccepted": true, "mcpServers": {"all": serving(&["local"])}, "disabledMcpServers": ["off"]});
        let projects = json!({"all": serving(&["other"]), "two": serving(&["project"]), "rejected": serving(&["rejected"])});
        home.write("home/.claude.json", json!({"mcpServers": {"unread": serving(&["unread"])}}))
            .write("config/.claude.json", json!({"mcpServers": users, "projects": {home.path("work/repo"): project}}))
            .write("config/settings.json", json!({
                "enabledMcpjsonServers": ["above"], "deniedMcpServers": [{"serverName": "denied"}],
                "permissions": {"deny": ["mcp__trimmed__named", "mcp__trimmed__m*"]},
                "enabledPlugins": {"kit@shop": true, "idle@shop": false},
            }))
            .write("work/.mcp.json", json!({"mcpServers": {"above": serving(&["above"])}}))
            .write("work/repo/.mcp.json", json!({"mcpServers": projects}))
            .write("work/repo/.claude/settings.local.json", json!({"enabledMcpjsonServers": ["all", "two"], "disabledMcpjsonServers": ["rejected"]}));
        home.install_plugins(&["kit", "idle"]);
        home.write(
            "config/plugins/cache/shop/kit/1/.mcp.json",
            json!({"filed": serving(&["filed"]), "again": serving(&["local"])}),
        )
        .write(
            "config/plugins/cache/shop/kit/1/.claude-plugin/plugin.json",
            json!({"name": "kit", "mcpServers": {"inline": serving(&["inline"])}}),
        )
        .write(
            "config/plugins/cache/shop/idle/1/.mcp.json",
            json!({"idle": serving(&["idle"])}),
        );
        home
    }

    fn install_plugins(&self, names: &[&str]) {
        let mut installed = json!({});
        let mut offered = Vec::new();
        for name in names {
            let path = self.path(&format!("config/plugins/cache/shop/{name}/1"));
            installed[format!("{name}@shop")] =
                json!([{"scope": "user", "installPath": path, "version": "1"}]);
            offered.push(json!({"name": name, "source": format!("./{name}")}));
        }
        let shop = json!({
            "source": {"source": "github", "repo": "example/shop"},
            "installLocation": self.path("config/plugins/marketplaces/shop"),
            "lastUpdated": "2026-01-01T00:00:00Z",
        });
        self.write(
            "config/plugins/installed_plugins.json",
            json!({"version": 2, "plugins": installed}),
        )
        .write(
            "config/plugins/known_marketplaces.json",
            json!({"shop": shop}),
        )
        .write(
            "config/plugins/marketplaces/shop/.claude-plugin/marketplace.json",
            json!({"name": "shop", "owner": {"name": "Example"}, "plugins": offered}),
        );
    }

    pub fn codex() -> Self {
        let home = Self::new("Codex", &["near/near", "top/top", "trimmed/kept"]);
        // Codex waits only for the servers that are required.
        let required = |tools| with(serving(tools), "required", json!(true));
        let trimmed = with(
            required(&["kept", "denied", "unlisted"]),
            "enabled_tools",
            json!(["kept", "denied"]),
        );
        let users = in_toml(&json!({"trimmed": trimmed, "off": serving(&["off"])}));
        let trust = format!(
            "[projects.{:?}]\ntrust_level = \"trusted\"\n",
            home.path("work/repo")
        );
        let projects = json!({"trimmed": {"disabled_tools": ["denied"]}, "off": {"enabled": false}, "top": required(&["top"])});
        home.folder
            .write("home/.codex/config.toml", users + &trust)
            .write(
                "work/.codex/config.toml",
                in_toml(&json!({"above": required(&["above"])})),
            )
            .write("work/repo/.codex/config.toml", in_toml(&projects))
            .write(
                "work/repo/sub/.codex/config.toml",
                in_toml(&json!({"near": required(&["near"])})),
            );
        home
    }

    pub fn gemini_cli() -> Self {
        let home = Self::new(
            "Gemini CLI",
            &[
                "both/from_file",
                "brought/brought",
                "marked/marked",
                "trimmed/kept",
            ],
        );
        let trimmed = with(
            serving(&["kept", "denied", "named", "unlisted"]),
            "includeTools",
            json!(["kept(x)", "denied", "named"]),
        );
        let users = json!({
            "trimmed": with(trimmed, "excludeTools", json!(["denied"])), "both": serving(&["user"]),
            "excluded": serving(&["excluded"]), "Switched": serving(&["switched"]),
            "marked": with(serving(&["marked"]), "disabled", json!(true)),
        });
        let extension = |name: &str| json!({"name": name, "version": "1.0.0", "mcpServers": {name: serving(&[name, "hidden"])}, "excludeTools": ["hidden"]});
        home.write(
            "home/.gemini/settings.json",
            json!({
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "mcpServers": users, "tools": {"exclude": ["mcp_trimmed_named"]},
            }),
        )
        .write(
            "home/.gemini/trustedFolders.json",
            json!({home.path("work/repo"): "TRUST_FOLDER"}),
        )
        .write(
            "home/.gemini/mcp-server-enablement.json",
            json!({"switched": {"enabled": false}}),
        )
        .write(
            "home/.gemini/extensions/brought/gemini-extension.json",
            extension("brought"),
        )
        .write(
            "home/.gemini/extensions/idle/gemini-extension.json",
            extension("idle"),
        )
        .write(
            "home/.gemini/extensions/extension-enablement.json",
            json!({"idle": {"overrides": [format!("!{}/*", home.path("work"))]}}),
        )
        .write(
            "work/repo/.gemini/settings.json",
            json!({"mcpServers": {"above": serving(&["above"])}}),
        )
        .write(
            "work/repo/sub/.gemini/settings.json",
            json!({"mcpServers": {"both": serving(&["$TOOL"])}, "mcp": {"excluded": ["excluded"]}}),
        );
        home.folder.write("work/repo/.env", "TOOL=from_file\n");
        home
    }

    pub fn opencode() -> Self {
        let mut home = Self::new(
            "OpenCode",
            &["own/from_variable", "trimmed/get_kept", "trimmed/other"],
        );
        home.variables.push(("TOOL", "from_variable".to_owned()));
        let local = |tools| in_opencode(&serving(tools));
        let trimmed = local(&[
            "get_kept",
            "get_matched",
            "denied",
            "not_for_build",
            "other",
        ]);
        home.write("home/.config/opencode/opencode.json", json!({
                "mcp": {"trimmed": trimmed, "off": local(&["off"]), "both": local(&["user"]), "servers": {"own": local(&["{env:TOOL}"])}},
                "tools": {"trimmed_get*": false, "trimmed_get_kept": true},
                "permission": {"trimmed_denied": "deny"},
                "agent": {"build": {"tools": {"trimmed_not_for_build": false}}},
            }))
            .write("work/opencode.json", json!({"mcp": {"above": local(&["above"])}}))
            .write("work/repo/opencode.jsonc", json!({"mcp": {"off": {"enabled": false}, "both": local(&["top"])}}))
            .write("work/repo/sub/opencode.json", json!({"mcp": {"both": local(&["near"]), "servers": {"nested": local(&["{env:TOOL}"])}}}));
        home
    }
}

/// Writes the two files of a plugin named `my-plug` into the folder `within`.
pub fn write_agent_plugin(folder: &Folder, within: &str, servers: Value) {
    let schema = |name| format!("https://agent-plugins.org/schemas/1.0.0/{name}.schema.json");
    let path = |file| {
        std::path::Path::new(within)
            .join(file)
            .display()
            .to_string()
    };
    folder
        .write(
            &path("plugin.json"),
            json!({"$schema": schema("plugin"), "name": "my-plug"}).to_string(),
        )
        .write(
            &path("mcp.json"),
            json!({"$schema": schema("mcp"), "mcpServers": servers}).to_string(),
        );
}
