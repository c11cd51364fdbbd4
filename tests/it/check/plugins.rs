//! A repository that ships its server as an Agent Plugin.

use serde_json::json;

use crate::support::homes::write_agent_plugin;
use crate::support::{Folder, column, prepared, read_json};

const CHECK: &str = "check --from new.json --baseline old.json --threshold-percent off";

/// The new instructions take the tools past the limit for plugins.
fn repository() -> Folder {
    let tool = |number| json!({"name": format!("t{number:02}"), "inputSchema": {"type": "object", "properties": {}}});
    let list = |instructions: String| {
        json!({"tools": Vec::from_iter((0..60).map(tool)), "instructions": instructions})
            .to_string()
    };
    let folder = Folder::new();
    folder
        .write("old.json", list("Be brief.".to_owned()))
        .write("new.json", list("word ".repeat(200)))
        .git("init -q");
    folder
}

fn ship(folder: &Folder, within: &str) {
    write_agent_plugin(
        folder,
        within,
        json!({"shop": {"type": "stdio", "command": "node"}}),
    );
}

#[test]
fn a_change_that_makes_codex_hide_tools_fails_only_in_a_plugin() {
    let folder = repository();
    folder.run(CHECK).exits(0);
    folder
        .write("plugin.json", r#"{"name": "of-another-program"}"#)
        .write("mcp.json", r#"{"mcpServers": {"a": {}}}"#);
    folder.run(CHECK).exits(0);
    ship(&folder, "");
    folder
        .run(CHECK)
        .exits(1)
        .says("plugin-limit")
        .says("Shorten the instructions first");
    folder
        .run(&format!("{CHECK} --ignore plugin-limit"))
        .exits(0);
}

#[test]
fn the_plugin_is_found_in_the_servers_folder_and_at_the_top() {
    for within in ["", "server"] {
        let folder = repository();
        folder.write("server/.keep", "");
        ship(&folder, within);
        let view = folder
            .run("view --json --client codex --from new.json --working-directory server")
            .exits(0)
            .json();
        assert_eq!(view["tools"].as_array().unwrap().len(), 52);
        assert!(
            view["tools"][0]["text"]
                .as_str()
                .unwrap()
                .contains("mcp__shop__t00(")
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn with_1000_bytes_of_instructions_codex_hides_13_of_githubs_44_tools() {
    let measurement =
        read_json(prepared("MCP_COST_CORPUS").join("published/github/measurement.json"));
    let folder = Folder::new();
    write_agent_plugin(&folder, "", json!({"my-srv": {}}));
    folder.write(
        "list.json",
        json!({"tools": measurement["rawToolsCapture"], "instructions": "i".repeat(1000)})
            .to_string(),
    );
    let profile = folder
        .run("profile --json --clients codex --from list.json")
        .exits(0)
        .json();
    let effects = column(&profile["clients"][0]["problems"], "effect");
    let hidden = effects
        .as_array()
        .unwrap()
        .iter()
        .filter(|effect| *effect == "tool-dropped");
    assert_eq!(hidden.count(), 13);
}
