//! The same scenarios through `check` and through `stack`, which must judge them alike.

use serde_json::{Value, json};

use crate::support::{Folder, Ran, column, tool};

struct Scenario {
    name: &'static str,
    /// The saved list that is the baseline, if there is one.
    before: Option<Value>,
    now: Value,
    flags: &'static str,
    exit: i32,
    broken: &'static [&'static str],
}

fn list(tools: impl IntoIterator<Item = Value>) -> Value {
    instructed(tools, 0)
}

fn instructed(tools: impl IntoIterator<Item = Value>, tokens: usize) -> Value {
    json!({"instructions": vec!["word"; tokens].join(" "), "tools": Vec::from_iter(tools)})
}

/// A tool of `tokens` that also has this many tokens that no model is sent.
fn titled(tokens: usize, hidden: usize) -> Value {
    let mut tool = tool("find", tokens);
    tool["title"] = vec!["word"; hidden].join(" ").into();
    tool
}

fn scenarios() -> Vec<Scenario> {
    let small = || list([tool("find", 100)]);
    let two = || list([tool("find", 100), tool("keep", 10)]);
    let four = || list(["find", "keep", "drop", "edit"].map(|name| tool(name, 100)));
    let invalid = || {
        let mut tool = tool("find", 100);
        tool["inputSchema"]["required"] = "account".into();
        list([tool])
    };
    let alone = |name, now, flags, broken: &'static [&'static str]| Scenario {
        name,
        before: None,
        now,
        flags,
        exit: i32::from(!broken.is_empty()),
        broken,
    };
    let change = |name, before, now, flags, broken| Scenario {
        before: Some(before),
        ..alone(name, now, flags, broken)
    };
    let no_schema = || list([json!({"name": "find", "description": "Finds."})]);
    vec![
        change("no change", small(), small(), "", &[]),
        change(
            "growth within 100 tokens",
            small(),
            list([tool("find", 200)]),
            "",
            &[],
        ),
        change(
            "growth past 5% and 100 tokens",
            small(),
            list([tool("find", 201)]),
            "",
            &["threshold-percent"],
        ),
        change(
            "growth within 5%",
            list([tool("find", 3983)]),
            list([tool("find", 4183)]),
            "",
            &[],
        ),
        change(
            "growth past 5%",
            small(),
            list([tool("find", 106)]),
            "--threshold-percent 5",
            &["threshold-percent"],
        ),
        change(
            "accepted growth",
            small(),
            list([tool("find", 300)]),
            "--accept",
            &[],
        ),
        change(
            "absolute growth",
            small(),
            list([tool("find", 103)]),
            "--threshold-absolute 2",
            &["threshold-absolute"],
        ),
        change(
            "grown instructions",
            small(),
            instructed([tool("find", 100)], 150),
            "",
            &["threshold-percent"],
        ),
        change(
            "text moved to the instructions",
            small(),
            instructed([tool("find", 50)], 50),
            "--threshold-absolute 0",
            &[],
        ),
        change(
            "a new order",
            two(),
            list([tool("keep", 10), tool("find", 100)]),
            "--threshold-absolute 0",
            &[],
        ),
        change("damage", four(), small(), "", &["damage"]),
        change("accepted damage", four(), small(), "--accept", &[]),
        change(
            "a loss in a client",
            small(),
            invalid(),
            "",
            &["loss-in-client"],
        ),
        change("an accepted loss", small(), invalid(), "--accept", &[]),
        change(
            "a loss that may pass",
            small(),
            invalid(),
            "--fail-on-client=false",
            &[],
        ),
        change("an old loss", invalid(), invalid(), "", &[]),
        change(
            "a loss that is never accepted",
            small(),
            invalid(),
            "--fail-on-client=true --accept --clients opencode",
            &["fail-on-client"],
        ),
        change("every tool lost", small(), list([]), "", &["allow-empty"]),
        change(
            "every tool lost, and accepted",
            small(),
            list([]),
            "--accept",
            &["allow-empty"],
        ),
        change(
            "every tool lost, and allowed",
            small(),
            list([]),
            "--allow-empty",
            &[],
        ),
        change(
            "a tool removed",
            two(),
            small(),
            "--fail-on-breaking",
            &["fail-on-breaking"],
        ),
        change(
            "a tool removed, and accepted",
            two(),
            small(),
            "--fail-on-breaking --accept",
            &[],
        ),
        change(
            "growth on the wire alone",
            list([titled(100, 1)]),
            list([titled(100, 190)]),
            "--basis wire",
            &["threshold-percent"],
        ),
        change(
            "that growth in the model view",
            list([titled(100, 1)]),
            list([titled(100, 190)]),
            "",
            &[],
        ),
        change(
            "a budget is never accepted",
            small(),
            list([tool("find", 200)]),
            "--accept --max-tokens 150",
            &["max-tokens"],
        ),
        alone("no tools", list([]), "", &["allow-empty"]),
        alone("at the total", small(), "--max-tokens 117", &[]),
        alone(
            "over the total",
            small(),
            "--max-tokens 116",
            &["max-tokens"],
        ),
        alone(
            "a total in the model view",
            list([titled(100, 90)]),
            "--max-tokens 150 --basis model",
            &[],
        ),
        alone("too many tools", two(), "--max-tools 1", &["max-tools"]),
        alone(
            "long instructions",
            instructed([tool("find", 9)], 50),
            "--max-instruction-tokens 49",
            &["max-instruction-tokens"],
        ),
        alone(
            "a heavy tool",
            two(),
            "--max-tool-tokens 50",
            &["max-tool-tokens"],
        ),
        alone(
            "a tool's exception",
            two(),
            "--max-tool-tokens 50 --tool-budgets f*:200",
            &[],
        ),
        alone(
            "over its exception",
            two(),
            "--tool-budgets f*:50",
            &["tool-budgets"],
        ),
        alone(
            "a long description",
            two(),
            "--max-description-tokens 99",
            &["max-description-tokens"],
        ),
        alone("a low grade", no_schema(), "--min-grade A", &["min-grade"]),
        alone(
            "a lint error",
            no_schema(),
            "--fail-on-lint error",
            &["fail-on-lint"],
        ),
        alone(
            "an ignored lint error",
            no_schema(),
            "--fail-on-lint error --ignore input-schema-missing",
            &[],
        ),
        Scenario {
            exit: 0,
            ..alone(
                "report only",
                small(),
                "--max-tokens 1 --fail=false",
                &["max-tokens"],
            )
        },
        Scenario {
            exit: 3,
            ..alone(
                "unknown instructions",
                json!([tool("find", 9)]),
                "--max-instruction-tokens 5",
                &[],
            )
        },
    ]
}

/// What the two commands must agree on. `gated` is the server's part of the report, or the stack.
fn outcome(ran: &Ran, gated: &Value) -> Value {
    let rows = |key: &str| {
        ["rule", "subject", "actual", "limit", "overBy"].map(|field| column(&gated[key], field))
    };
    json!([
        ran.code,
        gated["verdict"],
        gated["delta"],
        gated["deltaPercent"],
        rows("violations"),
        rows("waived")
    ])
}

#[test]
fn check_and_stack_give_the_same_verdicts() {
    for Scenario {
        name,
        before,
        now,
        flags,
        exit,
        broken,
    } in scenarios()
    {
        let folder = Folder::new();
        let mut check = format!("check --json --from server.json {flags}");
        let mut stack = format!("stack --json server.json {flags}");
        if let Some(before) = before {
            folder
                .write("server.json", before.to_string())
                .write("before.json", before.to_string());
            folder.run("stack server.json --output stack.json").exits(0);
            check += " --baseline before.json";
            stack += " --baseline stack.json";
        }
        folder.write("server.json", now.to_string());

        let check = folder.run(&check);
        let server = &check.json()["servers"][0];
        assert_eq!(
            (check.code, column(&server["violations"], "rule")),
            (Some(exit), json!(broken)),
            "{name}"
        );
        let stack = folder.run(&stack);
        assert_eq!(
            outcome(&stack, &stack.json()),
            outcome(&check, server),
            "{name}"
        );
    }
}
