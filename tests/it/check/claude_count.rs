//! Claude's own count, in reports and as a basis.

use serde_json::json;

use crate::support::{Folder, column};

fn folder() -> Folder {
    let list = |description: &str, instructions: &str| {
        let tool = |name| json!({"name": name, "description": description, "inputSchema": {"type": "object"}});
        json!({"tools": [tool("find"), tool("count")], "instructions": instructions}).to_string()
    };
    let folder = Folder::new();
    folder
        .write("old.json", list("Finds notes.", "Be brief."))
        .write(
            "new.json",
            list(
                "Finds notes by their titles.",
                "Be brief, and ask before deleting.",
            ),
        );
    folder
}

#[test]
fn as_a_basis_it_counts_the_tools_the_rows_and_the_instructions() {
    let check = |flags: &str| {
        let line = format!("check --json --from new.json --baseline old.json {flags}");
        folder().run(&line).exits(0).json()["servers"][0].clone()
    };
    let (usual, in_claude) = (check(""), check("--basis claude"));
    assert_eq!(usual["claude"], in_claude["claude"]);
    assert_eq!(usual["claudeInstructions"], in_claude["instructions"]);
    assert_ne!(usual["instructions"], in_claude["instructions"]);
    assert_eq!(in_claude["totalTokens"], in_claude["claude"]["after"]);
    let rows = column(&in_claude["toolChanges"], "delta");
    let tools: i64 = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|delta| delta.as_i64().unwrap())
        .sum();
    assert_eq!(in_claude["claude"]["delta"], tools);
    assert_eq!(
        in_claude["delta"],
        tools + in_claude["instructions"]["delta"].as_i64().unwrap()
    );
}

#[test]
fn a_stack_pays_once_for_having_tools() {
    let folder = folder();
    let stack = |line: &str| {
        folder
            .run(&format!("stack --json --basis claude {line}"))
            .exits(0)
            .json()
    };
    let total = |line| stack(line)["totalTokens"].as_i64().unwrap();
    let (old, new) = (total("old.json --output base.json"), total("new.json"));
    let both = old + new - 286;
    let grown = stack(&format!(
        "old.json new.json --max-tokens {both} --baseline base.json --accept"
    ));
    assert_eq!(
        json!([grown["totalTokens"], grown["estimates"]["claude"]["tokens"]]),
        json!([both, both])
    );
    let added = folder
        .run("check --json --basis claude --from new.json")
        .json();
    let instructions = added["servers"][0]["instructions"]["after"]
        .as_i64()
        .unwrap();
    assert_eq!(grown["delta"], both - old + instructions);
}
