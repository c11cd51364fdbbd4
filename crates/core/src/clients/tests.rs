use serde_json::{Value, json};

use super::*;
use crate::list::observation::Delivery;
use crate::testing::counted;

fn tool(name: &str, schema: Value) -> Value {
    let mut input = json!({"type": "object", "properties": {}});
    input
        .as_object_mut()
        .unwrap()
        .extend(schema.as_object().unwrap().clone());
    json!({"name": name, "description": "Does a thing.", "inputSchema": input})
}

fn taking(parameter: Value) -> Value {
    tool("t", json!({"properties": {"p": parameter}}))
}

/// Each problem as `client effect`, with the rule that all of them must have.
fn effects(tools: &[Value], delivery: Delivery, rule: &str) -> Vec<String> {
    let list = counted(&json!(tools).to_string());
    let listing = Listing::new("srv", &list.capture, delivery);
    let mut found = Vec::new();
    for client in Client::iter() {
        for problem in client.view(&listing).problems {
            assert_eq!(problem.rule.id(), rule, "{}", problem.message);
            found.push(format!(
                "{} {}",
                client.id(),
                json!(problem.effect).as_str().unwrap()
            ));
        }
    }
    found
}

#[test]
fn a_plain_tool_troubles_no_client_and_nor_does_one_that_is_hidden_on_purpose() {
    let mut hidden = tool("hidden", json!({}));
    hidden["_meta"] = json!({"ui": {"visibility": ["app"]}});
    assert_eq!(
        effects(
            &[taking(json!({"type": "string"})), hidden],
            Delivery::default(),
            ""
        ),
        [""; 0]
    );
}

#[test]
fn each_flaw_has_its_rule_and_its_effect_on_each_client() {
    let text = |length: usize| "word ".repeat(length / 5);
    let mut long = tool("t", json!({}));
    long["description"] = text(4100).into();
    let mut boolean_output = tool("t", json!({}));
    boolean_output["outputSchema"] = json!({"type": "object", "properties": {"reading": true}});
    for (flawed, rule, expected) in [
        (
            tool("t", json!({"anyOf": [{"required": ["a"]}]})),
            "root-union",
            "opencode request-fails, opencode-2 text-lost, vscode text-lost, anthropic-api request-fails, openai-api request-fails",
        ),
        (
            tool("t", json!({"properties": {"a[b]": {"type": "string"}}})),
            "property-key",
            "claude-code tool-dropped, opencode request-fails, copilot-cli request-fails, anthropic-api request-fails",
        ),
        (
            taking(json!({"type": "number", "exclusiveMinimum": true})),
            "invalid-schema",
            "claude-code tool-dropped, opencode request-fails, vscode tool-dropped, anthropic-api request-fails",
        ),
        (
            tool("oven.preheat", json!({})),
            "name-characters",
            "claude-code renamed, codex renamed, opencode renamed, opencode-2 renamed, copilot-cli renamed, vscode renamed, claude-desktop server-lost, anthropic-api request-fails, openai-api request-fails, bedrock-api request-fails",
        ),
        (
            taking(json!({"type": "string", "pattern": "^\\p{Lu}"})),
            "pattern-escape",
            "openai-api request-fails",
        ),
        (
            taking(json!({"type": "string", "enum": ["a", ""]})),
            "empty-enum-string",
            "gemini-api request-fails",
        ),
        (
            taking(json!({"type": "array"})),
            "array-without-items",
            "vscode request-fails, openai-api request-fails",
        ),
        (
            taking(json!({"$ref": "#/$defs/gone"})),
            "unusable-reference",
            "gemini-cli request-fails, gemini-api request-fails",
        ),
        (
            taking(json!({"description": "Anything."})),
            "untyped-description",
            "codex text-lost",
        ),
        (
            taking(json!({"type": "string", "description": text(5000)})),
            "large-schema",
            "codex text-lost",
        ),
        (long, "text-cut", "claude-code text-lost"),
        (boolean_output, "boolean-property", "gemini-cli server-lost"),
    ] {
        assert_eq!(
            effects(&[flawed], Delivery::default(), rule).join(", "),
            expected
        );
    }
}

#[test]
fn how_a_list_arrives_matters_to_some_clients() {
    let tools = [tool("first", json!({})), tool("second", json!({}))];
    let paged = Delivery {
        first_page_size: Some(1),
        ..Delivery::default()
    };
    assert_eq!(
        effects(&tools, paged, "second-page"),
        ["gemini-cli tool-dropped"]
    );
    let null_cursor = Delivery {
        ends_with_null_cursor: true,
        ..Delivery::default()
    };
    assert_eq!(
        effects(&tools, null_cursor, "null-cursor"),
        [
            "gemini-cli server-lost",
            "opencode server-lost",
            "opencode-2 server-lost"
        ]
    );
}

#[test]
fn of_two_names_that_collide_each_client_keeps_its_own_choice() {
    let list = counted(&json!([tool("a b", json!({})), tool("a_b", json!({}))]).to_string());
    let listing = Listing::new("srv", &list.capture, Delivery::default());
    let kept = |client: Client| {
        client
            .view(&listing)
            .sent_tools()
            .iter()
            .map(|tool| tool.listed.index)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [
            Client::ClaudeCode,
            Client::GeminiCli,
            Client::Opencode,
            Client::Opencode2
        ]
        .map(kept),
        [[0], [1], [1], [1]]
    );
    assert_eq!(kept(Client::Codex).len(), 2);
}
