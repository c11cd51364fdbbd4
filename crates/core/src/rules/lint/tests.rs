use serde_json::{Value, json};

use super::*;
use crate::testing::parsed;

/// A sound tool, with these members replaced.
fn tool(members: Value) -> Value {
    let mut tool =
        json!({"name": "find", "description": "Finds.", "inputSchema": {"type": "object"}});
    tool.as_object_mut()
        .unwrap()
        .extend(members.as_object().unwrap().clone());
    json!([tool])
}

fn parameters(properties: Value) -> Value {
    tool(json!({"inputSchema": {"type": "object", "properties": properties}}))
}

fn parameter(schema: Value) -> Value {
    parameters(json!({"p": schema}))
}

fn output(field: Value) -> Value {
    tool(json!({"outputSchema": {"type": "object", "properties": {"p": field}}}))
}

fn findings(list: &Value) -> Vec<Finding> {
    check(
        "server",
        &Capture::new(parsed(list).as_array().unwrap().to_vec(), None).unwrap(),
    )
}

fn fired(list: &Value) -> Vec<String> {
    findings(list)
        .into_iter()
        .map(|finding| finding.rule_id)
        .collect()
}

#[test]
fn each_rule_fires_on_its_case_and_not_on_the_near_miss() {
    let named = |name: &str| tool(json!({"name": name}));
    let pair = |other: &str| json!([named("find")[0], named(other)[0]]);
    let nested = |levels: usize| {
        tool(json!({"_meta": (1..levels).fold(json!(0), |inner, _| json!([inner]))}))
    };
    let header = |name: &str, kind: Value| json!({"type": kind, "x-mcp-header": name});
    let headers = |second: &str| {
        parameters(
            json!({"a": header("Zone", json!("string")), "b": header(second, json!("string"))}),
        )
    };
    let cases = [
        (json!([null]), named("find")),
        (tool(json!({"name": 1})), named("1")),
        (named(""), named("f")),
        (named("find it"), named("find.it-2_X")),
        (pair("find"), pair("Find")),
        (
            tool(json!({"description": " "})),
            tool(json!({"description": "x"})),
        ),
        (tool(json!({"inputSchema": null})), named("find")),
        (tool(json!({"inputSchema": {}})), parameter(json!({}))),
        (
            tool(json!({"outputSchema": {"type": "string"}})),
            tool(json!({"outputSchema": {"type": "object"}})),
        ),
        (
            parameter(json!({"$schema": "http://json-schema.org/draft-07/schema#"})),
            parameter(json!({"$schema": "https://json-schema.org/draft/2020-12/schema"})),
        ),
        (
            parameter(json!({"type": ["string", "string"]})),
            parameters(json!({"type": {"default": {"type": "str"}}})),
        ),
        (
            parameter(json!({"enum": []})),
            parameter(json!({"enum": [null]})),
        ),
        (
            output(json!({"enum": [{"a": 1, "b": 2}, {"b": 2, "a": 1}]})),
            output(json!({"enum": [1, "1"]})),
        ),
        (
            parameter(json!({"required": true})),
            parameters(json!({"required": {"required": []}})),
        ),
        (
            parameter(json!({"properties": {"ab": {}}, "required": ["ab", "a"]})),
            parameter(json!({"properties": {"a": {}}, "anyOf": [{"required": ["a"]}]})),
        ),
        (
            parameter(json!({"type": ["array", "null"]})),
            parameter(json!({"type": "array", "prefixItems": [{}]})),
        ),
        (
            parameter(json!({"$ref": "#/$defs/p"})),
            parameters(json!({"a/b": {}, "p": {"$ref": "#/properties/a~1b"}})),
        ),
        (nested(51), nested(50)),
        (
            tool(json!({"annotations": {"readOnlyHint": "yes"}})),
            tool(json!({"annotations": {"readOnlyHint": true, "vendorHint": "yes"}})),
        ),
        (
            parameter(header("Zone", json!("number"))),
            parameter(json!({"properties": {"q": header("Zone", json!("integer"))}})),
        ),
        (
            parameter(header("Zone", json!(["string", "null"]))),
            parameter(header("Zone", json!("string"))),
        ),
        (headers("zone"), headers("Area")),
        (
            tool(json!({"description": "🚀".repeat(2048) + "x"})),
            tool(json!({"description": "🚀".repeat(2048)})),
        ),
        (named(&"n".repeat(54)), named(&"n".repeat(53))),
        (
            parameter(json!({"type": ["string", "null"]})),
            parameter(json!({"type": "string"})),
        ),
        (
            parameter(json!({"pattern": r"\\(?<!a)b"})),
            parameter(json!({"pattern": r"\(?=[\](?!](?:a)(?<name>b)"})),
        ),
        (
            parameter(json!({"anyOf": [{"const": 6}]})),
            parameter(json!({"enum": ["6", null]})),
        ),
    ];
    assert_eq!(cases.len(), RULES.len());
    for (rule, (case, near_miss)) in RULES.iter().zip(cases) {
        let mut fired_here = fired(&case);
        // Two cases use a list in `type`, which also fires `client-type-list`, so ignore that.
        fired_here.retain(|id| *id == rule.about.id || *id != "client-type-list");
        assert_eq!(fired_here, [rule.about.id]);
        assert_eq!(fired(&near_miss), [""; 0], "{}", rule.about.id);
    }
}

#[test]
fn a_header_under_items_is_invalid_and_found_by_its_path() {
    let found = findings(&parameter(
        json!({"items": {"type": "string", "x-mcp-header": "Zone"}}),
    ));
    assert_eq!(
        (found[0].rule_id.as_str(), found[0].path.as_str()),
        (
            "x-mcp-header-invalid",
            "/tools/0/inputSchema/properties/p/items/x-mcp-header"
        )
    );
}

#[test]
fn long_instructions_are_a_finding_with_their_length() {
    let instructions = format!("{}kept|lost", "x".repeat(4091));
    let found = check("server", &Capture::new(vec![], Some(instructions)).unwrap());
    assert_eq!(found[0].path, "/instructions");
    assert!(found[0].message.starts_with("It has 4,100 characters"));
}
