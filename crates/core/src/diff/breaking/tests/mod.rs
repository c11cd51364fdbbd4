mod large;
mod random_edits;

use serde_json::{Value, json};

use super::Findings;
use crate::diff::{Breaking, pairing};
use crate::rules::explanations;
use crate::testing::parsed;

fn findings(old: &Value, new: &Value) -> Findings {
    let [old, new] = [old, new].map(|fields| {
        let mut tool = fields.clone();
        tool["name"] = "t".into();
        [parsed(&tool)]
    });
    super::find(&old, &new, &pairing::pair(&old, &new), &|_| false)
}

fn described(findings: &Findings) -> Vec<String> {
    let line = |change: &Breaking| match &change.example {
        Some(example) => format!("{}: {}", change.message, example.canonical()),
        None => change.message.clone(),
    };
    let doubtful = findings
        .may_break
        .iter()
        .chain(&findings.unfinished)
        .map(|change| format!("maybe: {}", line(change)));
    findings.breaking.iter().map(line).chain(doubtful).collect()
}

/// The changes between two schemas of a parameter, or of an output field, named `p`.
fn changes(field: &str, old: &Value, new: &Value) -> Vec<String> {
    let tool = |schema: &Value| json!({field: {"type": "object", "properties": {"p": schema}, "$defs": {"s": {"type": "string"}}}});
    described(&findings(&tool(old), &tool(new)))
}

fn nullable(schema: Value) -> Value {
    json!({"anyOf": [schema, {"type": "null"}]})
}

fn delivery(by: &str, key: &str) -> Value {
    json!({"type": "object", "properties": {"by": {"const": by}, key: {"type": "string"}}, "required": ["by", key]})
}

#[test]
fn a_narrowing_comes_with_its_call_and_the_way_back_is_no_change() {
    let string = json!({"type": "string"});
    let list = json!({"type": "array", "items": {"type": "integer"}});
    let with = |base: &Value, keyword: &str, value: Value| {
        let mut schema = base.clone();
        schema[keyword] = value;
        schema
    };
    for (wide, narrow, expected) in [
        (
            json!({"type": "number"}),
            json!({"type": "integer"}),
            r#"`p` no longer accepts a number with a fraction: {"p":0.5}"#,
        ),
        (
            nullable(string.clone()),
            string.clone(),
            r#"`p` no longer accepts `null`: {"p":null}"#,
        ),
        (
            nullable(json!({"enum": ["a", "b"]})),
            nullable(json!({"const": "a"})),
            r#"`p` no longer accepts `"b"`: {"p":"b"}"#,
        ),
        (
            string.clone(),
            with(&string, "enum", json!(["a"])),
            r#"`p` now accepts only `"a"`: {"p":""}"#,
        ),
        (
            json!({"type": "integer", "maximum": 500}),
            json!({"type": "integer", "maximum": 50}),
            r#"`p` must now be at most 50: {"p":51}"#,
        ),
        (
            json!({"type": "integer", "minimum": 0}),
            json!({"type": "integer", "exclusiveMinimum": 0}),
            r#"`p` must now be above 0: {"p":0}"#,
        ),
        (
            string.clone(),
            with(&string, "maxLength", json!(3)),
            r#"`p` must now have at most 3 characters: {"p":"aaaa"}"#,
        ),
        (
            with(&string, "pattern", json!("^[a-z]+$")),
            with(&string, "pattern", json!("^[a-m]+$")),
            r#"`p` must now match `^[a-m]+$`: {"p":"n"}"#,
        ),
        (
            list.clone(),
            with(&list, "uniqueItems", json!(true)),
            r#"`p` must now have unique items: {"p":[1,1]}"#,
        ),
        (
            list.clone(),
            with(&list, "minItems", json!(1)),
            r#"`p` must now have at least 1 item: {"p":[]}"#,
        ),
        (
            json!({"items": {"enum": ["a", "b"]}}),
            json!({"items": {"enum": ["a"]}}),
            r#"`p[]` no longer accepts `"b"`: {"p":["b"]}"#,
        ),
        (
            json!({"properties": {"q": {}}}),
            json!({"properties": {"q": {}}, "required": ["q"]}),
            r#"`p.q` is newly required: {"p":{}}"#,
        ),
        (
            json!({"properties": {"q": {}}}),
            json!({"properties": {}}),
            "`p.q` was removed",
        ),
        (
            json!({"additionalProperties": string}),
            json!({"additionalProperties": false}),
            r#"`p.*` is no longer accepted: {"p":{"other":"a"}}"#,
        ),
        (
            json!({"oneOf": [delivery("post", "street"), delivery("pickup", "shop"), delivery("locker", "box")]}),
            json!({"oneOf": [delivery("post", "street"), delivery("pickup", "shop")]}),
            r#"`p` no longer accepts the form in which `by` is `"locker"`: {"p":{"by":"locker","box":"a"}}"#,
        ),
    ] {
        assert_eq!(
            changes("inputSchema", &wide, &narrow),
            [format!("parameter {expected}")]
        );
        assert_eq!(
            changes("inputSchema", &narrow, &wide),
            [""; 0],
            "{expected}"
        );
    }
}

#[test]
fn another_spelling_is_no_change() {
    let safe = 9_007_199_254_740_991i64;
    let split = json!({"allOf": [{"type": "object", "properties": {"by": {"enum": ["post"]}}, "required": ["by"]}, {"properties": {"street": {"$ref": "#/$defs/s"}}, "required": ["street"]}]});
    for (one, other) in [
        (
            json!({"type": "integer"}),
            json!({"type": "integer", "minimum": -safe, "maximum": safe}),
        ),
        (
            json!({"type": "integer", "minimum": 1}),
            json!({"type": "integer", "exclusiveMinimum": 0}),
        ),
        (
            json!({"type": ["string", "null"]}),
            nullable(json!({"$ref": "#/$defs/s"})),
        ),
        (
            json!({"type": ["string", "null"]}),
            json!({"type": "string", "nullable": true}),
        ),
        (json!({"type": "boolean"}), json!({"enum": [false, true]})),
        (
            json!({"enum": ["a", "b"]}),
            json!({"oneOf": [{"const": "a"}, {"const": "b"}]}),
        ),
        (
            json!({"type": "string", "pattern": "^[0-9][0-9]*$"}),
            json!({"type": "string", "pattern": "^\\d+$"}),
        ),
        (delivery("post", "street"), split),
    ] {
        for field in ["inputSchema", "outputSchema"] {
            assert_eq!(changes(field, &one, &other), [""; 0], "{other}");
            assert_eq!(changes(field, &other, &one), [""; 0], "{one}");
        }
    }
}

#[test]
fn callers_send_only_the_keys_that_they_were_told_of() {
    let post = delivery("post", "street");
    let mut closed = post.clone();
    closed["additionalProperties"] = false.into();
    closed["properties"]["note"] = json!({"type": "integer"});
    assert_eq!(changes("inputSchema", &post, &closed), [""; 0]);
    assert_eq!(
        changes(
            "inputSchema",
            &post,
            &json!({"anyOf": [post, delivery("pickup", "shop")]})
        ),
        [""; 0]
    );
}

#[test]
fn a_narrowing_without_an_example_only_may_break() {
    let string = json!({"type": "string"});
    assert_eq!(
        changes(
            "inputSchema",
            &string,
            &json!({"type": "string", "format": "uri"})
        ),
        ["maybe: parameter `p` has a new or changed `format`"]
    );
    let rare = json!({"type": "string", "pattern": "^(?!forbidden)"});
    assert_eq!(
        changes("inputSchema", &string, &rare),
        ["maybe: parameter `p` must now match `^(?!forbidden)`"]
    );
    // A schema that no validator compiles still fails for what is certain.
    let broken = |kind: &str| json!({"type": kind, "minLength": "three"});
    assert_eq!(
        changes("inputSchema", &broken("string"), &broken("boolean")),
        ["parameter `p` no longer accepts `string`"]
    );
}

#[test]
fn a_removed_and_an_added_parameter_that_are_alike_are_one_rename() {
    let taking = |name: &str, text: &str| json!({"properties": {name: {"type": "string", "description": text}}, "required": [name]});
    let renamed = |to: &str| {
        [format!(
            r#"parameter `p.repo_name` was renamed to `{to}`: {{"p":{{"repo_name":"a"}}}}"#
        )]
    };
    let old = taking("repo_name", "The repository to search.");
    assert_eq!(
        changes("inputSchema", &old, &taking("repoName", "")),
        renamed("repoName")
    );
    assert_eq!(
        changes(
            "inputSchema",
            &old,
            &taking("project", "Repository to search")
        ),
        renamed("project")
    );
    assert_eq!(
        changes("inputSchema", &old, &taking("colour", "A colour.")).len(),
        2
    );
}

#[test]
fn a_dropped_dialect_brings_the_rules_that_it_ignored_into_force() {
    for (parameter, example) in [
        (
            json!({"$ref": "#/definitions/s", "maxLength": 1}),
            r#"{"p":""#,
        ),
        (
            json!({"type": "array", "prefixItems": [{"type": "null"}]}),
            r#"{"p":["#,
        ),
    ] {
        let plain = json!({"inputSchema": {"type": "object", "properties": {"p": parameter}, "definitions": {"s": {"type": "string"}}}});
        let mut draft_7 = plain.clone();
        draft_7["inputSchema"]["$schema"] = "http://json-schema.org/draft-07/schema#".into();
        let breaking = findings(&draft_7, &plain).breaking;
        assert!(
            breaking[0]
                .example
                .as_ref()
                .unwrap()
                .canonical()
                .starts_with(example)
        );
        assert_eq!(described(&findings(&plain, &draft_7)), [""; 0]);
    }
}

#[test]
fn an_output_breaks_when_it_promises_less() {
    let train = json!({"type": "object", "properties": {"platform": {"type": "integer"}}, "required": ["platform"]});
    let optional = json!({"type": "object", "properties": {"platform": {"type": "integer"}}});
    let mut street_is_optional = delivery("post", "street");
    street_is_optional["required"] = json!(["by"]);
    for (more, less, expected) in [
        (
            train.clone(),
            json!({"type": "object"}),
            "output field `p.platform` was removed",
        ),
        (
            json!({"oneOf": [delivery("post", "street"), delivery("mail", "address")]}),
            json!({"oneOf": [delivery("mail", "address"), street_is_optional]}),
            "output field `p.street` is no longer required",
        ),
        (
            json!({"anyOf": [train, {"type": "object", "properties": {"gate": {}}}]}),
            json!({"anyOf": [optional, {"type": "object", "properties": {"gate": {}}}]}),
            "output field `p.platform` is no longer required",
        ),
        (
            json!({"items": train}),
            json!({"items": optional}),
            "output field `p[].platform` is no longer required",
        ),
        (
            json!({"type": "integer"}),
            json!({"type": "number"}),
            "output field `p` may now be `number`",
        ),
        (
            json!({"type": "string"}),
            nullable(json!({"type": "string"})),
            "output field `p` may now be `null`",
        ),
        (
            json!({"enum": ["a"]}),
            json!({"enum": ["a", "b"]}),
            r#"maybe: output field `p` may now be `"b"`"#,
        ),
    ] {
        assert_eq!(changes("outputSchema", &more, &less), [expected]);
        assert_eq!(changes("outputSchema", &less, &more), [""; 0]);
    }
    assert_eq!(
        described(&findings(&json!({"outputSchema": train}), &json!({}))),
        ["the output schema was removed"]
    );
}

#[test]
fn a_tool_that_is_out_of_reach_breaks_and_one_that_does_more_is_a_caution() {
    for fields in [
        json!({"_meta": {"ui": {"visibility": ["app"]}}}),
        json!({"execution": {"taskSupport": "required"}}),
    ] {
        assert_eq!(findings(&json!({}), &fields).breaking.len(), 1);
        assert_eq!(findings(&fields, &json!({})).breaking.len(), 0);
    }
}

#[test]
fn references_in_a_cycle_and_unions_without_end_are_bounded() {
    let tree = |most: i64| json!({"inputSchema": {"type": "object", "properties": {"size": {"maximum": most}, "children": {"items": {"$ref": "#"}}}}});
    assert!(
        described(&findings(&tree(9), &tree(5)))[0]
            .starts_with("parameter `size` must now be at most 5")
    );
    let choices = |most: i64| json!({"allOf": vec![json!({"anyOf": [{"maximum": most}, {"minimum": 20}]}); 40]});
    assert_eq!(
        changes("inputSchema", &choices(9), &choices(5)),
        ["maybe: the input schema changed, and is too complex to compare in full"]
    );
}

#[test]
fn the_pattern_that_zod_4_adds_to_a_format_is_no_change() {
    for (format, pattern) in [
        ("email", r"^(?!\.)(?!.*\.\.)[a-z.]+@[a-z.]+$"),
        (
            "date",
            r"^(?:(?:\d\d[2468][048]|2000)-02-29|\d{4}-\d\d-\d\d)$",
        ),
    ] {
        let plain = json!({"type": "string", "format": format});
        let spelt_out = json!({"type": "string", "format": format, "pattern": pattern});
        assert_eq!(changes("inputSchema", &plain, &spelt_out), [""; 0]);
        assert_ne!(
            changes("inputSchema", &json!({"type": "string"}), &spelt_out),
            [""; 0]
        );
    }
}

#[test]
fn the_explanations_before_breaks_callers_of_its_after() {
    let rules = explanations::all();
    let rule = rules
        .iter()
        .find(|rule| rule.about.id == "breaking")
        .unwrap();
    let tool = |text| json!({"inputSchema": serde_json::from_str::<Value>(text).unwrap()});
    let (before, after) = (tool(rule.about.before), tool(rule.about.after));
    assert_eq!(findings(&after, &before).breaking.len(), 1);
    assert!(findings(&before, &after).breaking.is_empty());
}

#[test]
fn among_parameters_with_one_description_the_closest_names_are_the_rename() {
    let place = json!({"type": "string", "description": "A place on the map."});
    let old = json!({"properties": {"endStop": place, "startStop": place}});
    let new = json!({"properties": {"startPlace": place, "endPlace": place}});
    let changes = changes("inputSchema", &old, &new);
    assert_eq!(changes.len(), 2);
    assert!(changes[0].contains("`p.endStop` was renamed to `endPlace`"));
    assert!(changes[1].contains("`p.startStop` was renamed to `startPlace`"));
}
