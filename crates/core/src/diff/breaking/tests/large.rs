//! Wide, deep and tangled schemas are proven where they can be, and never pass in silence.

use serde_json::{Map, Value, json};

use super::{changes, described, findings};
use crate::diff::{breaking, pairing};
use crate::testing::parsed;

const STOPPED: &str = "maybe: the input schema changed, and is too complex to compare in full";

fn named(prefix: &str, count: usize, schema: impl Fn(usize) -> Value) -> Map<String, Value> {
    (0..count)
        .map(|index| (format!("{prefix}{index}"), schema(index)))
        .collect()
}

#[test]
fn one_branch_that_is_removed_from_a_wide_union_is_proven() {
    for union in ["anyOf", "oneOf"] {
        let zones = |missing| {
            let kept = (0..700).filter(|index| *index != missing);
            json!({union: Value::from_iter(kept.map(|index| json!({"const": format!("z{index}"), "title": "Zone"})))})
        };
        assert_eq!(
            changes("inputSchema", &zones(700), &zones(600)),
            [r#"parameter `p` no longer accepts `"z600"`: {"p":"z600"}"#]
        );
        assert_eq!(changes("inputSchema", &zones(600), &zones(700)), [""; 0]);
    }
}

#[test]
fn a_bound_among_models_that_refer_to_one_another_is_proven_by_the_shortest_way() {
    for count in [14, 40] {
        let links = named(
            "m",
            count,
            |index| json!({"anyOf": [{"$ref": format!("#/$defs/m{index}")}, {"type": "null"}]}),
        );
        let tool = |most: i64| {
            let mut models = named(
                "m",
                count,
                |_| json!({"type": "object", "properties": links}),
            );
            models["m9"]["properties"]["size"] = json!({"type": "integer", "maximum": most});
            json!({"inputSchema": {"type": "object", "properties": links, "$defs": models}})
        };
        let found = described(&findings(&tool(9), &tool(5)));
        assert!(found.len() <= 3, "{found:?}");
        assert!(
            found.contains(
                &r#"parameter `m9.size` must now be at most 5: {"m9":{"size":6}}"#.to_owned()
            ),
            "{found:?}"
        );
        assert_eq!(described(&findings(&tool(5), &tool(9))), [""; 0]);
    }
}

#[test]
fn exempt_tools_use_up_no_work() {
    let list = |most: i64| {
        let tool = |index| {
            parsed(
                &json!({"name": format!("t{index}"), "inputSchema": {"properties": {"p": {"maximum": most}}}}),
            )
        };
        (0..1101).map(tool).collect::<Vec<_>>()
    };
    let (old, new) = (list(9), list(5));
    let found = breaking::find(&old, &new, &pairing::pair(&old, &new), &|tool| {
        tool != "t1100"
    });
    assert_eq!(
        described(&found),
        [r#"parameter `p` must now be at most 5: {"p":6}"#]
    );
}

#[test]
fn a_schema_that_would_keep_the_validator_busy_is_said_to_be_unfinished() {
    let nested = |most: i64| {
        let core = json!({"properties": {"n": {"maximum": most}}});
        (0..20).fold(
            core,
            |inner, _| json!({"allOf": [inner], "unevaluatedProperties": false}),
        )
    };
    assert!(changes("inputSchema", &nested(9), &nested(5)).contains(&STOPPED.to_owned()));
}

#[test]
fn thousands_of_required_parameters_that_narrow_are_proven() {
    let tool = |most: i64| {
        let properties = named("p", 5000, |_| json!({"type": "integer", "maximum": most}));
        json!({"inputSchema": {"required": Vec::from_iter(properties.keys()), "properties": properties}})
    };
    let found = findings(&tool(9), &tool(5));
    assert!(found.breaking[0].example.is_some() && found.unfinished.is_empty());
}
