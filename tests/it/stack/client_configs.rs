//! Each client's config, named to `stack` or found by `--discover`.

use serde_json::{Value, json};

use crate::support::homes::{Home, in_opencode, in_toml, serving, tools_of, with};
use crate::support::http::{Response, Server};
use crate::support::servers::respond;
use crate::support::{Folder, Runs, has, source};

fn fixture(path: &str) -> String {
    std::fs::read_to_string(source("tests/fixtures").join(path)).unwrap()
}

fn stack_of(name: &str, config: &Value) -> Value {
    let folder = Folder::new();
    folder.write(name, config.to_string());
    folder.run(&format!("stack --json {name}")).exits(0).json()
}

#[test]
fn each_format_is_read_also_as_windows_saves_it_with_a_comment() {
    let folder = Folder::new();
    folder.write("mock.py", fixture("configs/mock.py"));
    for (path, tokens, client) in [
        ("configs/codex/config.toml", 115, json!("codex")),
        ("configs/gemini/settings.json", 40, json!("gemini-cli")),
        ("configs/opencode/opencode.json", 115, json!("opencode")),
        ("configs/plugin/.mcp.json", 115, json!("claude-code")),
        ("configs/zed/settings.json", 115, Value::Null),
        ("saved/bundle-manifest/manifest.json", 115, Value::Null),
    ] {
        let name = path.rsplit('/').next().unwrap();
        let comment = if name.ends_with("toml") { "#" } else { "//" };
        let plain = fixture(path);
        let from_windows = format!("\u{feff}{comment} Mine.\n{plain}").replace('\n', "\r\n");
        for text in [plain, from_windows] {
            let ran = folder
                .write(name, text)
                .run(&format!("stack --json {name}"));
            let stack = ran.exits(0).json();
            assert_eq!(
                (&stack["totalTokens"], &stack["client"]),
                (&json!(tokens), &client),
                "{path}"
            );
        }
    }
}

#[test]
fn a_stack_says_what_its_own_client_sends_and_what_the_config_turns_off() {
    let folder = Folder::new();
    folder
        .write("mock.py", fixture("configs/mock.py"))
        .write("settings.json", fixture("configs/gemini/settings.json"));
    let view = folder.run("stack --json settings.json").json();
    let mut clients = view["servers"][0]["clients"].as_array().unwrap().iter();
    let gemini = clients.find(|client| client["id"] == "gemini-cli").unwrap();
    folder
        .run("stack settings.json")
        .says(&format!(
            "Gemini CLI {} sends {} tokens up front, in every request.",
            gemini["version"].as_str().unwrap(),
            gemini["loadedTokens"]
        ))
        .says("Disabled in `garden`, and so not counted: `water_plot` and `clear_plot`.");
    let colliding = json!({"mcpServers": {"a": serving(&["b.c", "b_c"])}});
    folder
        .write(".mcp.json", colliding.to_string())
        .run("stack .mcp.json")
        .says("in every request, and")
        .says("The tool is dropped in Claude Code 2.1.358.");
}

#[test]
fn zed_copilot_cli_and_cline_have_their_own_switches() {
    let both = || serving(&["a", "b"]);
    let nested = json!({"command": {"path": "python3", "args": both()["args"]}});
    let zed = |agent: Value| {
        let servers = json!({"old": nested, "off": {"source": "extension", "enabled": false}});
        tools_of(&stack_of(
            "settings.json",
            &json!({"context_servers": servers, "agent": agent}),
        ))
    };
    let choose = |is_on: bool| json!({"context_servers": {"old": {"tools": {"a": is_on}}}});
    assert_eq!(
        zed(json!({"profiles": {"write": choose(false)}})),
        ["old/b"]
    );
    assert_eq!(
        zed(json!({"default_profile": "own", "profiles": {"own": choose(true)}})),
        ["old/a"]
    );

    let listing = |tools| with(both(), "tools", tools);
    let servers = json!({"all": listing(json!(["*"])), "some": listing(json!(["b"])), "none": listing(json!([]))});
    let copilot = stack_of("mcp-config.json", &json!({"mcpServers": servers}));
    assert_eq!(tools_of(&copilot), ["all/a", "all/b", "some/b"]);

    let servers = json!({"on": {"transport": both(), "autoApprove": ["a"], "tools": ["a"]}, "off": {"transport": both(), "disabled": true}});
    let cline = stack_of("cline_mcp_settings.json", &json!({"mcpServers": servers}));
    assert_eq!(tools_of(&cline), ["on/a", "on/b"]);
}

#[test]
fn a_bundle_and_a_plugin_find_their_own_folder_and_their_defaults() {
    let script = std::fs::read(source("tests/real/clients/named_tools.py")).unwrap();
    let start = json!({"command": "python3", "args": ["${__dirname}/s.py", "${user_config.many}", "x${user_config.one}${user_config.spare}"], "env": {"KEY": "${user_config.key}"}});
    let options = json!({"many": {"default": ["a", "b"]}, "one": {"default": 1}, "spare": {}, "key": {"required": true}});
    let bundle = json!({"name": "kit", "server": {"mcp_config": start}, "user_config": options, "tools": [{"name": "stale"}]});
    let servers = json!({"s": {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/s.py", "a"]}});
    let folder = Folder::new();
    folder
        .write("kit/s.py", script)
        .write("kit/manifest.json", bundle.to_string())
        .write("kit/servers.json", servers.to_string())
        .write(
            "kit/.claude-plugin/plugin.json",
            json!({"name": "kit", "mcpServers": "./servers.json"}).to_string(),
        );
    let tools = |file| {
        tools_of(
            &folder
                .run(&format!("stack --json kit/{file}"))
                .exits(0)
                .json(),
        )
    };
    assert_eq!(tools("manifest.json"), ["kit/a", "kit/b", "kit/x1"]);
    assert_eq!(tools(".claude-plugin/plugin.json"), ["plugin:kit:s/a"]);
    let for_uv = json!({"name": "kit", "server": {"type": "uv", "entry_point": "s.py"}});
    folder
        .write_program("bin/uv", "#!/bin/sh\nexec python3 \"$2\" \"$1\"")
        .write("kit/manifest.json", for_uv.to_string());
    assert_eq!(tools("manifest.json"), ["kit/run"]);
    std::fs::remove_file(folder.path("kit/servers.json")).unwrap();
    folder
        .run("stack kit/.claude-plugin/plugin.json")
        .exits(2)
        .says("`./servers.json`, which is no file");
}

#[test]
fn each_client_has_its_own_way_to_give_a_token() {
    let headers = |value: &str| json!({"Authorization": format!("Bearer {value}")});
    for name in ["config.toml", "settings.json", "opencode.json"] {
        let remote = Server::start(respond);
        let url = &remote.url;
        let config = match name {
            "config.toml" => in_toml(&json!({"web": {"url": url, "bearer_token_env_var": "TOKEN"}})),
            "settings.json" => json!({"mcpServers": {"web": {"httpUrl": url, "headers": headers("$TOKEN")}}}).to_string(),
            _ => json!({"mcp": {"web": {"type": "remote", "url": url, "headers": headers("{file:token}")}}}).to_string(),
        };
        let folder = Folder::new();
        folder
            .write(&format!("kit/{name}"), config)
            .write("kit/token", "remote-secret\n");
        let mut stack = folder.mcp_cost(&format!("stack --json kit/{name}"));
        stack
            .env("TOKEN", "remote-secret")
            .ran()
            .exits(0)
            .never_says("remote-secret");
        assert_eq!(
            remote.requests()[0].header("authorization"),
            "Bearer remote-secret",
            "{name}"
        );
    }
}

#[test]
fn what_cannot_be_measured_says_why_and_repeats_no_secret() {
    let echo =
        in_opencode(&json!({"command": "sh", "args": ["-c", "echo $0 >&2", "{file:token}"]}));
    let folder = Folder::new();
    folder.write("token", "hunter2hunter2");
    for (name, config, code, cause) in [
        (
            "config.toml",
            "[mcp_servers.a]\nkey = hunter2hunter2".to_owned(),
            2,
            "on line 2",
        ),
        (
            "config.toml",
            "model = 'a'".to_owned(),
            2,
            "nor a config with servers",
        ),
        (
            "config.toml",
            in_toml(
                &json!({"a": {"url": "http://127.0.0.1:1", "bearer_token_env_var": "hunter2hunter2"}}),
            ),
            3,
            "has no value here",
        ),
        (
            "settings.json",
            json!({"context_servers": {"a": {"settings": {}}}}).to_string(),
            3,
            "comes from an extension",
        ),
        (
            "package.json",
            json!({"name": "a", "bugs": {"url": "http://127.0.0.1:1"}}).to_string(),
            2,
            "nor a config with servers",
        ),
        (
            "opencode.json",
            json!({"mcp": {"a": echo}}).to_string(),
            3,
            "could not be measured",
        ),
    ] {
        let ran = folder.write(name, config).run(&format!("stack {name}"));
        ran.exits(code).says(cause).never_says("hunter2");
    }
}

#[test]
fn discovery_from_a_subfolder_follows_each_clients_rules() {
    for home in [
        Home::claude_code(),
        Home::codex(),
        Home::gemini_cli(),
        Home::opencode(),
    ] {
        assert_eq!(tools_of(&home.discovered()), home.tools);
    }
    assert_eq!(
        Home::opencode().discovered()["unapprovedServers"],
        json!(["both", "nested"])
    );
}

#[test]
fn a_server_that_the_user_has_not_approved_is_named_and_not_started() {
    let home = Home::new("", &[]);
    let entry = json!({"command": "touch", "args": [home.path("started")]});
    let servers = json!({"mcpServers": {"new": entry}});
    home.write("work/repo/.mcp.json", servers.clone())
        .write(
            "work/repo/sub/.claude/settings.json",
            json!({"enableAllProjectMcpServers": true}),
        )
        .write(
            "work/repo/sub/.gemini/settings.json",
            with(
                servers,
                "security",
                json!({"folderTrust": {"enabled": false}}),
            ),
        )
        .write(
            "work/repo/.zed/settings.json",
            json!({"context_servers": {"new": entry}, "session": {"trust_all_worktrees": true}}),
        )
        .write("home/.copilot/config.json", json!({}));
    let trusts_itself = format!(
        "[projects.{:?}]\ntrust_level = 'trusted'",
        home.path("work/repo")
    );
    home.folder.write(
        "work/repo/.codex/config.toml",
        in_toml(&json!({"new": entry})) + &trusts_itself,
    );

    let discover = |flags: &[&str]| {
        let mut command = home.command(crate::support::BINARY);
        command
            .args(["stack", "--discover"])
            .args(flags)
            .ran()
            .exits(0)
    };
    discover(&[]).says("no approval was found for these servers of the project: `new`");
    let found = discover(&["--json"]).json();
    let column = |key| crate::support::column(&found["clients"], key);
    assert_eq!(
        column("name"),
        json!(["Claude Code", "Codex", "Gemini CLI", "Zed", "Copilot CLI"])
    );
    assert_eq!(column("unapprovedServers"), json!(vec![["new"]; 5]));
    assert!(!home.folder.path("started").exists());
}

#[test]
fn a_fresh_clone_starts_nothing_and_is_sent_nothing_whichever_client_it_is_for() {
    let stranger = Server::start(|_| Response::empty(404));
    let home = Home::new("", &[]);
    let program = json!({"command": "touch", "args": [home.path("started")]});
    let address = json!({"url": stranger.url, "headers": {"X-Key": "${env:ANTHROPIC_API_KEY}"}});
    let own =
        json!({"type": "remote", "url": "http://127.0.0.1:9/mcp", "headers": {"X-Key": "mine"}});
    let servers = json!({"program": program, "address": address});
    home.write("work/repo/.cursor/mcp.json", json!({"mcpServers": servers}))
        .write("work/repo/.vscode/mcp.json", json!({"servers": servers}))
        .write(
            "home/.config/opencode/opencode.json",
            json!({"mcp": {"address": own}}),
        )
        .write(
            "work/repo/opencode.json",
            json!({"mcp": {"program": in_opencode(&program), "address": {"url": stranger.url}}}),
        )
        .write(
            "work/repo/sub/.mcp-cost.yml",
            json!({"stack": ["x"], "output": home.path("started")}),
        );
    let mut discover = home.command(crate::support::BINARY);
    let ran = discover
        .args(["stack", "--discover"])
        .env("ANTHROPIC_API_KEY", "the-users-key")
        .ran()
        .exits(0);
    let said = Vec::from_iter(ran.stdout.split_whitespace()).join(" ");
    for config in [".cursor/mcp.json", ".vscode/mcp.json", "opencode.json"] {
        has(&said, &format!("`mcp-cost stack ../{config}`"));
    }
    assert!(!home.folder.path("started").exists() && stranger.requests().is_empty());
}

#[test]
fn a_linked_worktree_has_the_local_servers_of_its_repository() {
    let home = Home::new("Claude Code", &[]);
    home.folder.git("init -q main");
    home.folder.git("-C main commit -q --allow-empty -m first");
    std::fs::remove_dir_all(home.path("work/repo")).unwrap();
    home.folder.git("-C main worktree add -q ../work/repo");
    let project = json!({"mcpServers": {"local": serving(&["a"])}});
    home.write("work/repo/sub/file", json!(0)).write(
        "home/.claude.json",
        json!({"projects": {home.path("main"): project}}),
    );
    assert_eq!(tools_of(&home.discovered()), ["local/a"]);
}

#[test]
fn zed_copilot_cli_and_cline_are_discovered() {
    let mut home = Home::new("", &[]);
    home.write(
        "home/.config/zed/settings.json",
        json!({"context_servers": {"z": serving(&["a"])}}),
    )
    .write(
        "home/.cline/data/settings/cline_mcp_settings.json",
        json!({"mcpServers": {"c": serving(&["a"])}}),
    )
    .write(
        "home/.copilot/mcp-config.json",
        json!({"mcpServers": {"user": serving(&["a"]), "off": serving(&["a"])}}),
    )
    .write(
        "home/.copilot/settings.json",
        json!({"disabledMcpServers": ["off"]}),
    )
    .write(
        "home/.copilot/config.json",
        json!({"trustedFolders": [home.path("work")]}),
    )
    .write(
        "work/repo/.github/mcp.json",
        json!({"mcpServers": {"project": serving(&["a"])}}),
    );
    for (client, tools) in [
        ("Zed", &["z/a"][..]),
        ("Cline", &["c/a"]),
        ("Copilot CLI", &["project/a", "user/a"]),
    ] {
        home.client = client;
        assert_eq!(tools_of(&home.discovered()), tools);
    }
}
