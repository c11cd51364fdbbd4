use serde_json::{Value, json};

use super::typescript::{Failure, type_of};
use crate::clients::{Answer, Client, Counter, Figures, Listing};
use crate::json::Json;

fn parsed(value: &Value) -> Json {
    Json::parse(&value.to_string()).unwrap()
}

fn tool(name: &str, description: &str) -> Json {
    parsed(&json!({"name": name, "description": description, "inputSchema": {"type": "object"}}))
}

fn many(count: usize) -> Vec<Json> {
    let numbered = |index| tool(&format!("tool_{index}"), "Does a thing.");
    (0..count).map(numbered).collect()
}

fn figures(servers: &[(&str, &[Json])]) -> Figures {
    let listings = Vec::from_iter(
        servers
            .iter()
            .map(|(name, tools)| Listing::from_tools(name, tools)),
    );
    let views = Vec::from_iter(
        listings
            .iter()
            .map(|listing| Client::Opencode2.view(listing)),
    );
    let servers = Vec::from_iter(listings.iter().zip(&views));
    Client::Opencode2.figures(&servers, Counter::O200k).unwrap()
}

#[test]
fn an_entry_has_the_signature_and_the_whole_description() {
    let days = json!({"type": "integer", "description": "How far ahead", "minimum": 1});
    let tags = json!({"type": "array", "items": {"type": "string", "maxLength": 9}});
    let tools = [parsed(&json!({
        "name": "get.forecast",
        "description": "Gets it.\nIn full.\n",
        "inputSchema": {"type": "object", "properties": {"days": days, "a-b": tags}, "required": ["days"]},
        "outputSchema": {"type": ["string", "null"]},
    }))];
    let listing = Listing::from_tools("my-srv", &tools);
    let view = Client::Opencode2.view(&listing);
    let expected = r#"tools["my-srv"].get_forecast({
  /** How far ahead. @integer @minimum 1 */
  days: number,
  /** Each item: @maxLength 9 */
  "a-b"?: Array<string>,
}): Promise<string | null> // Gets it.
In full."#;
    assert_eq!(view.tools[0].name, "my-srv.get_forecast");
    assert_eq!(view.tools[0].text.as_ref().unwrap().to_string(), expected);
}

#[test]
fn unions_and_references_become_types() {
    let own = json!({"$ref": "#/$defs/a"});
    for (schema, expected) in [
        (
            json!({"anyOf": [{"const": 1}, {"enum": ["a"]}]}),
            Ok(r#"1 | "a""#),
        ),
        (
            json!({"type": "string", "oneOf": [{"const": "a"}, {"const": "b"}]}),
            Ok(r#"("a" | "b") & string"#),
        ),
        (
            json!({"type": "object", "anyOf": [{"required": ["a"]}]}),
            Ok("unknown"),
        ),
        (
            json!({"$ref": "#/$defs/a", "$defs": {"a": {"type": "array", "items": own}}}),
            Ok("Array<unknown>"),
        ),
        (json!({"type": "string", "allOf": [own]}), Ok("unknown")),
        (
            json!({"properties": {"a": {"required": true, "type": "object"}}}),
            Err(Failure::Unreadable),
        ),
    ] {
        assert_eq!(
            type_of(&parsed(&schema)),
            expected.map(str::to_owned),
            "{schema}"
        );
    }
}

#[test]
fn references_that_multiply_or_never_end_are_given_up() {
    for (links, uses) in [(8, 30), (5000, 0)] {
        let definition = |index: usize| {
            let next = json!({"$ref": format!("#/$defs/{}", index + 1)});
            let properties =
                Value::from_iter((0..uses).map(|key| (format!("p{key}"), next.clone())));
            (
                index.to_string(),
                if uses == 0 {
                    next
                } else {
                    json!({"properties": properties})
                },
            )
        };
        let schema =
            json!({"$ref": "#/$defs/0", "$defs": Value::from_iter((0..links).map(definition))});
        assert_eq!(type_of(&parsed(&schema)), Err(Failure::TooLarge));
    }
}

#[test]
fn the_catalogue_has_only_the_start_of_a_description() {
    let short = figures(&[("a", &[tool("t", "Does a thing.")])]);
    let long = figures(&[("a", &[tool("t", "Does a thing.\nAnd more.")])]);
    assert_eq!([short.loaded, long.up_front], [short.up_front; 2]);
    assert!(long.loaded > short.loaded);
}

#[test]
fn all_servers_share_one_budget() {
    let tools = many(600);
    let alone = figures(&[("a", &tools)]);
    let together = figures(&[("a", &tools), ("b", &tools), ("empty", &[])]);
    assert!(alone.up_front < alone.loaded / 5);
    assert!(together.up_front < alone.up_front * 11 / 10);
    assert!(together.loaded > alone.loaded * 19 / 10);
    assert_eq!(figures(&[("empty", &[])]), Figures::default());
}

#[test]
fn a_flaw_costs_one_tool_and_not_the_server() {
    let with_output = |name, output| {
        parsed(&json!({"name": name, "inputSchema": {"type": "object"}, "outputSchema": output}))
    };
    let tools = [
        parsed(&json!({"name": "bare"})),
        tool("docstring", "\n    Does a thing.\n"),
        with_output(
            "old",
            json!({"$schema": "http://json-schema.org/draft-04/schema#"}),
        ),
        with_output("list", json!({"type": "array"})),
    ];
    let problems = Client::Opencode2
        .assess(&Listing::from_tools("a", &tools))
        .problems;
    let found = problems
        .iter()
        .map(|problem| json!([problem.tool, problem.rule.id(), problem.effect]));
    let expected = json!([
        ["old", "uncompilable-output", "calls-fail"],
        ["bare", "root-type", "tool-dropped"],
        ["docstring", "text-cut", "text-lost"],
    ]);
    assert_eq!(Value::from_iter(found), expected);
}

#[test]
fn an_answer_in_json_is_cut_by_its_indented_lines() {
    let is_cut = |items: usize| {
        let result = parsed(
            &json!({"content": [{"type": "text", "text": json!(vec![1; items]).to_string()}]}),
        );
        Answer::from_result(&result)
            .unwrap()
            .is_cut_by(Client::Opencode2, &Json::Null)
    };
    assert_eq!([1998, 1999].map(is_cut), [false, true]);
}
