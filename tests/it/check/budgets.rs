//! The budgets beside the plain token counts, and `tighten`.

use serde_json::json;

use crate::support::{Folder, column, list_of, tool};

#[test]
fn each_budget_passes_at_its_figure_and_fails_one_below() {
    let tools = json!([{"name": "find", "description": "é😀", "inputSchema": {"type": "object"}}]);
    let folder = Folder::new();
    folder.write(
        "list.json",
        json!({"tools": tools, "instructions": "Read first"}).to_string(),
    );
    let wire = folder.run("check --json --from list.json").json()["servers"][0]["totalTokens"]
        .as_u64()
        .unwrap() as usize;
    let bytes = tools.to_string().len();
    for (setting, figure) in [
        ("max-total-tokens", wire + 2),
        ("max-bytes", bytes),
        ("max-tool-bytes", bytes - 2),
        ("max-description-chars", 3),
    ] {
        let check = |limit| {
            folder.run(&format!(
                "check --json --from list.json --{setting} {limit}"
            ))
        };
        check(figure).exits(0);
        let report = check(figure - 1).exits(1).json();
        assert_eq!(
            column(&report["servers"][0]["violations"], "rule"),
            json!([setting])
        );
    }
}

#[test]
fn a_total_is_not_judged_without_the_instructions() {
    Folder::new()
        .write("list.json", json!([tool("find", 5)]).to_string())
        .run("check --from list.json --max-total-tokens 1000")
        .exits(3)
        .says("`max-total-tokens` cannot be judged");
}

#[test]
fn named_rules_fail_whatever_their_level() {
    let schema = json!({"type": "object", "properties": {"user_id": {"type": "string", "title": "User Id"}}});
    let folder = Folder::new();
    folder.write(
        "list.json",
        json!([{"name": "find", "inputSchema": schema}]).to_string(),
    );
    for (setting, code) in [
        ("error", 0),
        ("true", 0),
        ("false", 0),
        ("tool-name-chars", 0),
        ("description-missing", 1),
        ("[error, generated-title]", 1),
        ("error, generated-title", 1),
        ("root-union", 2),
        ("warn", 2),
    ] {
        folder
            .write(
                ".mcp-cost.yml",
                format!("from: list.json\nfail-on-lint: {setting}\n"),
            )
            .run("check")
            .exits(code);
    }
    folder.write(".mcp-cost.yml", "from: list.json");
    folder
        .run("check --fail-on-lint generated-title")
        .exits(1)
        .says("`generated-title` (info) in `find`");
    folder
        .run("check --fail-on-lint generated-title --ignore generated-title:find")
        .exits(0);
}

#[test]
fn a_low_grade_names_the_tools_to_mend() {
    let sound = json!({"name": "send_mail", "description": "Sends one mail. Use this when the user asks.", "inputSchema": {"type": "object"}});
    let weak = json!({"name": "find_notes", "inputSchema": {"type": "object", "properties": {"query": {}}}});
    Folder::new()
        .write("list.json", json!([sound, weak]).to_string())
        .run("check --from list.json --min-grade A")
        .exits(1)
        .says("`find_notes`: describe it in 20 to 1,000 characters; say when to use it")
        .never_says("- `send_mail`:");
}

#[test]
fn tighten_lowers_budgets_and_keeps_all_else() {
    let config = |[shared, own, exception]: [&str; 3]| {
        format!(
            "# max-tokens: 9000 was too much\r\nmax-tokens:   {shared} # both\r\nmax-tools: 1\r\nlaunches: 20\r\nservers:\r\n  - {{name: a, from: a.json, max-tool-tokens: '{own}'}}\r\n\r\n  - name: b\r\n    from: b.json\r\n    max-description-tokens: 10\r\n    tool-budgets:\r\n      \"f*\": {exception}\r\n      gone: 700\r\n"
        )
    };
    let loose = config(["5,000", "2k", "9_000"]);
    let folder = Folder::new();
    folder
        .write("a.json", list_of(100))
        .write("b.json", list_of(1000))
        .write(".mcp-cost.yml", &loose);
    folder.run("tighten --dry-run").exits(0).says("1,100");
    assert_eq!(folder.read(".mcp-cost.yml"), loose);
    folder.run("tighten --name a").exits(0);
    assert_eq!(
        folder.read(".mcp-cost.yml"),
        config(["5,000", "198", "9_000"])
    );
    folder.run("tighten").exits(0);
    assert_eq!(
        folder.read(".mcp-cost.yml"),
        config(["1100", "198", "1100"])
    );
    folder.run("tighten").exits(0).says("nothing was changed");

    folder
        .write(".mcp-cost.yml", &loose)
        .write("b.json", "[]")
        .run("tighten")
        .exits(2)
        .says("lists no tools");
    assert_eq!(folder.read(".mcp-cost.yml"), loose);
}

#[test]
fn a_cut_that_leaves_slack_suggests_tighten() {
    let folder = Folder::new();
    folder
        .write("old.json", list_of(1000))
        .write("new.json", list_of(700));
    let check = |from, limit| {
        folder
            .run(&format!(
                "check --from {from} --baseline old.json --max-tokens {limit}"
            ))
            .exits(0)
    };
    check("new.json", 1100)
        .says("room for 400 more")
        .says("mcp-cost tighten");
    check("new.json", 800).never_says("tighten");
    check("old.json", 5000).never_says("tighten");
}

#[test]
fn tighten_follows_anchors_and_keeps_the_files_mode_and_encoding() {
    use std::os::unix::fs::PermissionsExt;
    let config = |budget: &str| {
        format!(
            "\u{feff}servers:\r\n  - &a\r\n    <<: {{max-tokens: &most {budget}}}\r\n    name: a\r\n    from: a.json\r\n  - <<: *a\r\n    name: b\r\n    max-tokens: *most\r\n    tool-budgets: |\r\n      f*={budget}\r\n"
        )
    };
    let in_utf_16 = |text: String| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for encode in [String::into_bytes, in_utf_16] {
        let folder = Folder::new();
        let path = folder.path(".mcp-cost.yml");
        folder
            .write("a.json", list_of(1000))
            .write(".mcp-cost.yml", encode(config("9000")));
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o600)).unwrap();
        folder.run("tighten").exits(0);
        let edited = std::fs::read(&path).unwrap();
        assert!(
            edited == encode(config("1100")),
            "{}",
            String::from_utf8_lossy(&edited)
        );
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}

#[test]
fn either_threshold_allows_any_growth_when_it_is_off_and_alone() {
    let folder = Folder::new();
    folder
        .write("old.json", list_of(100))
        .write("new.json", list_of(201));
    for (flags, code) in [
        ("", 1),
        ("--threshold-absolute off", 0),
        ("--threshold-percent off", 0),
        ("--threshold-absolute off --threshold-percent 5", 1),
    ] {
        folder
            .run(&format!(
                "check --from new.json --baseline old.json {flags}"
            ))
            .exits(code);
    }
}
