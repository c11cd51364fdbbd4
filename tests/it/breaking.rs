//! Breaking changes, as the gate and its report show them.

use serde_json::json;

use crate::support::Folder;

#[test]
fn a_narrowing_fails_with_its_call_unless_its_tool_is_exempt() {
    let list = |most: i64| json!([{"name": "beta_birds", "inputSchema": {"type": "object", "properties": {"count": {"type": "integer", "maximum": most}}}}]);
    let folder = Folder::new();
    folder
        .write("old.json", list(500).to_string())
        .write("new.json", list(50).to_string());
    let check = |flags: &str| {
        folder.run(&format!(
            "check --from new.json --baseline old.json --fail-on-breaking {flags}"
        ))
    };
    check("--format markdown")
        .exits(1)
        .says(r#"parameter `count` must now be at most 50. This call now fails: `{"count":51}`"#);
    let masking = "--json --env TOKEN=a-long-secret";
    assert_eq!(
        check(masking).json()["servers"][0]["breaking"][0]["example"],
        json!({"count": 51})
    );
    check("--ignore breaking:beta_*")
        .exits(0)
        .never_says("breaking change");
    check("--ignore breaking:alpha_*").exits(1);
}
