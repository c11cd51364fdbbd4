//! Cuts in answers, probes that read a fixture, and the tools that have no probe.

use serde_json::{Value, json};

use crate::support::{Folder, column, has, lacks};

const CONFIG: &str = "from: tools.json\nprobes:\n- {tool: list_orders, from: fixtures/orders.json, threshold-percent: 25}";

fn orders(count: usize) -> Value {
    Value::from_iter(
        (0..count)
            .map(|id| json!({"order_number": id, "customer": "Private Person", "coupon": null})),
    )
}

fn shop(answer: &str) -> Folder {
    let tool = |name: &str, is_read_only: bool, schema: Value| json!({"name": name, "description": "Works on orders.", "inputSchema": schema, "annotations": {"readOnlyHint": is_read_only}});
    let bare = json!({"type": "object", "properties": {}});
    let by_state = json!({"type": "object", "properties": {"state": {"enum": ["open", "paid"]}, "id": {"type": "string"}}, "required": ["state", "id"]});
    let tools = json!([
        tool("list_orders", true, bare.clone()),
        tool("find: #order", true, by_state),
        tool("count", true, bare.clone()),
        tool("refund", false, bare)
    ]);
    let folder = Folder::new();
    folder
        .write("tools.json", tools.to_string())
        .write(".mcp-cost.yml", CONFIG)
        .write("fixtures/orders.json", answer);
    folder
}

fn probe(folder: &Folder) -> Value {
    folder.run("profile --json").exits(0).json()["probes"][0].take()
}

#[test]
fn a_fixture_is_the_same_answer_however_it_was_saved() {
    let text = format!("{:#}", orders(20));
    let result = json!({"content": [{"type": "text", "text": text}]});
    let plain = probe(&shop(&text));
    assert_eq!(
        column(&plain["savings"], "kind"),
        json!([
            "answer-indent",
            "answer-repeated-keys",
            "answer-empty-fields"
        ])
    );
    for saved in [
        format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")),
        format!("{result:#}"),
        json!({"jsonrpc": "2.0", "id": 1, "result": result}).to_string(),
    ] {
        assert_eq!(probe(&shop(&saved)), plain);
    }
    let compact = probe(&shop(&orders(20).to_string()));
    assert_eq!(
        plain["tokens"].as_i64().unwrap() - compact["tokens"].as_i64().unwrap(),
        plain["savings"][0]["savedTokens"]
    );

    let with_its_own_content =
        json!({"content": [{"type": "paragraph", "words": "Many of them."}]});
    assert!(probe(&shop(&with_its_own_content.to_string()))["tokens"].as_i64() > Some(10));
}

#[test]
fn a_fixture_that_is_no_answer_is_an_error_and_never_a_small_size() {
    for (answer, cause) in [
        ("\n", "is empty"),
        (r#"{"content": [], "isError": true}"#, "`isError`"),
        (r#"{"jsonrpc": "2.0", "error": {}}"#, "without a `result`"),
    ] {
        shop(answer).run("profile").exits(2).says(cause);
    }
    let folder = shop("Fine.");
    for (old, new, cause) in [
        ("orders.json", "absent.json", "absent.json"),
        ("list_orders", "list_order", "the nearest is `list_orders`"),
        (
            "threshold-percent: 25",
            "unlocks: true",
            "cannot have `unlocks`",
        ),
    ] {
        folder
            .write(".mcp-cost.yml", CONFIG.replace(old, new))
            .run("profile")
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_fixture_is_gated_against_that_of_the_commit_and_the_comment_names_the_cut() {
    let folder = shop(&orders(20).to_string());
    for line in ["init -qb main", "add .", "commit -qm first"] {
        folder.git(line);
    }
    folder
        .run("check --against main")
        .exits(0)
        .never_says("To shrink");
    folder.write("fixtures/orders.json", format!("{:#}", orders(20)));
    let comment = folder
        .run("check --against main --format markdown")
        .exits(1)
        .stdout;
    has(
        comment.split("<details>").next().unwrap(),
        "To shrink it, cut `answer-indent`",
    );
    has(&comment, "JSON.stringify(value)");
    lacks(&comment, "Private");
    folder
        .run("check --against main --ignore answer-indent")
        .exits(1)
        .never_says("answer-indent");
}

#[test]
fn the_probes_that_profile_prints_can_be_pasted_and_only_read() {
    let folder = shop("Fine.");
    folder
        .run("profile")
        .says("- {tool: count}")
        .never_says("tool: refund")
        .never_says("tool: list_orders");
    let all = folder.run("profile --all").stdout;
    let pasted = all
        .rsplit_once("probes:\n")
        .unwrap()
        .1
        .split("\n\n")
        .next()
        .unwrap();
    has(pasted, r#"arguments: {state: "open", id: FILL_IN}"#);
    let as_fixtures = pasted.replace("{tool:", "{from: fixtures/orders.json, tool:");
    folder.write(
        ".mcp-cost.yml",
        format!("from: tools.json\nprobes:\n{as_fixtures}"),
    );
    assert_eq!(
        column(&folder.run("profile --json").json()["probes"], "name"),
        json!(["count", "find: #order"])
    );
}
