//! A stack as its client sees it: limits for all servers together, and the client's own settings.

use serde_json::{Value, json};

use crate::support::homes::serving;
use crate::support::{Folder, Runs};

fn list_with(prefix: &str, count: usize) -> String {
    let tool = |number| json!({"name": format!("{prefix}{number}"), "description": "word ".repeat(100), "inputSchema": {"type": "object", "properties": {}}});
    json!(Vec::from_iter((0..count).map(tool))).to_string()
}

fn figures(stack: &Value) -> [i64; 2] {
    ["upFrontTokens", "loadedTokens"].map(|key| stack["clients"][0][key].as_i64().unwrap())
}

#[test]
fn copilot_cli_holds_back_the_tools_of_all_servers_once_they_have_14() {
    for (second, is_held_back) in [(6, false), (7, true)] {
        let folder = Folder::new();
        folder
            .write("a.json", list_with("a", 7))
            .write("b.json", list_with("b", second));
        let stack = folder
            .run("stack --json --clients copilot-cli a.json b.json")
            .exits(0)
            .json();
        let [up_front, loaded] = figures(&stack);
        assert_eq!(
            up_front < loaded / 3,
            is_held_back,
            "{up_front} of {loaded}"
        );
    }
}

#[test]
fn an_apis_limit_on_tools_counts_those_of_all_servers() {
    let folder = Folder::new();
    folder
        .write("a.json", list_with("a", 100))
        .write("b.json", list_with("b", 29));
    let stack = |files| {
        folder.run(&format!(
            "stack --clients openai-api --fail-on-client {files}"
        ))
    };
    stack("a.json").exits(0);
    stack("a.json b.json").exits(1).says("there are 129 tools");
}

#[test]
fn claude_codes_settings_decide_what_it_loads_up_front() {
    let search = |value: &str| json!({"env": {"ENABLE_TOOL_SEARCH": value}});
    for (settings, entry, variable, loads_all) in [
        (json!({}), json!({}), "", false),
        (search("false"), json!({}), "", true),
        (search("auto"), json!({}), "", true),
        (search("auto:0"), json!({}), "", false),
        (search("true"), json!({}), "false", false),
        (json!({}), json!({}), "false", true),
        (
            json!({"permissions": {"deny": ["ToolSearch"]}}),
            json!({}),
            "",
            true,
        ),
        (json!({}), json!({"alwaysLoad": true}), "", true),
    ] {
        let mut server = serving(&["a", "b"]);
        server
            .as_object_mut()
            .unwrap()
            .extend(entry.as_object().unwrap().clone());
        let folder = Folder::new();
        folder
            .write(
                ".mcp.json",
                json!({"mcpServers": {"own": server}}).to_string(),
            )
            .write(".claude/settings.json", settings.to_string());
        let mut stack = folder.mcp_cost("stack --json --clients claude-code .mcp.json");
        let [up_front, loaded] = figures(
            &stack
                .env("ENABLE_TOOL_SEARCH", variable)
                .ran()
                .exits(0)
                .json(),
        );
        assert_eq!(
            up_front == loaded,
            loads_all,
            "{settings} {entry} {variable}"
        );
    }
}
