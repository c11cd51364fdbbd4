use std::collections::HashSet;

use proptest::prelude::*;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::*;
use crate::clients::{Client, Listing};
use crate::list::capture::Capture;
use crate::testing::{parsed, seeded};

const DRAFT_7: &str = "http://json-schema.org/draft-07/schema#";

fn slim(tool: &Json) -> Json {
    super::slim(tool, &IgnoreList::default())
}

fn suggestions(tool: &Value) -> Vec<Suggestion> {
    let list = parsed(tool);
    let tools = list.as_array().unwrap_or(std::slice::from_ref(&list));
    suggest(tools, Tokenizer::O200k, None, |_, _| true)
}

fn kinds(tool: &Value) -> Vec<String> {
    suggestions(tool)
        .into_iter()
        .map(|suggestion| suggestion.kind)
        .collect()
}

fn input(schema: Value) -> Value {
    json!({"name": "get_user", "inputSchema": schema})
}

#[test]
fn each_kind_fires_on_its_case_and_not_on_the_near_miss() {
    let words = |count: usize| vec!["word"; count].join(" ");
    let described = |text: String| json!({"description": text, "inputSchema": {"properties": {"query": {"description": "Text"}, "tags": {}}}});
    let twice = |count: usize| {
        let text = format!("Finds. {}", words(count - 3));
        json!({"description": text, "inputSchema": {"description": text}})
    };
    let nested = |levels: usize| {
        input((0..levels).fold(
            json!({"type": "object", "properties": {"a": {}}}),
            |inner, _| json!({"items": inner}),
        ))
    };
    let chain = |last: &str| {
        input(
            json!({"$ref": "#/$defs/a", "$defs": {"a": {"items": {"$ref": last}}, "b": {"type": "null"}}}),
        )
    };
    let icon =
        |scheme: &str| json!({"icons": [{"src": format!("{scheme}{}", "iVBORw0KGgo".repeat(20))}]});
    let sharing = |tools| {
        json!(vec![
            input(
                json!({"properties": {"owner": {"description": "Who owns it. A login."}}})
            );
            tools
        ])
    };
    let nullable = |required| {
        input(
            json!({"required": ["z"], "properties": {"z": {"type": "object", "required": required, "properties": {"a": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null}}}}}),
        )
    };
    let address = |text: &str| json!({"description": text, "properties": {"street": {"type": "string"}, "town": {"type": "string"}}});
    let pair = |text: &str| {
        input(json!({"properties": {"from": address(&words(20)), "to": address(text)}}))
    };
    let pasting = |tools| {
        json!(vec![
            json!({"description": "Finds. Paths must always be absolute."});
            tools
        ])
    };
    let cases = [
        (chain("#/$defs/a"), chain("#/$defs/b")),
        (
            input(
                json!({"title": "get_userArguments", "properties": {"user_id": {"title": "User Id"}}}),
            ),
            input(json!({"properties": {"title": {"title": "Heading"}}})),
        ),
        (
            input(json!({"type": "object", "additionalProperties": true})),
            input(
                json!({"allOf": [{"type": "object", "additionalProperties": true}], "unevaluatedProperties": false}),
            ),
        ),
        (
            input(
                json!({"properties": {"a": {"description": "Who", "anyOf": [{"description": "Who"}]}}}),
            ),
            input(
                json!({"properties": {"a": {"description": "Who", "anyOf": [{"description": "Who"}]}, "b": {"$ref": "#/properties/a/anyOf/0"}}}),
            ),
        ),
        (
            input(json!({"$schema": DRAFT_7, "items": {}})),
            input(json!({"$schema": DRAFT_7, "items": [{}]})),
        ),
        (
            described("\n    Finds.\n\n    Then\n      sorts.\n    ".into()),
            described("- Finds\n    then sorts\n    and prints".into()),
        ),
        (icon("data:image/png;base64,"), icon("https://example.com/")),
        (
            described("Finds.\nArgs:\nquery (str): text".into()),
            described("Finds.\nArgs:\ntags (list): labels\nquery words matter".into()),
        ),
        (
            input(json!({"enum": [words(148)]})),
            input(json!({"enum": [words(147)]})),
        ),
        (
            described(format!("Finds.\n\n{}", words(300))),
            described(format!("Finds.\n\n{}", words(290))),
        ),
        (twice(30), twice(29)),
        (nested(5), nested(4)),
        (sharing(4), sharing(3)),
        (
            json!({"outputSchema": {"properties": {"id": {"description": "The id"}}}}),
            json!({"outputSchema": {"properties": {"description": {}}}}),
        ),
        (nullable(json!(["b"])), nullable(json!(["a"]))),
        (
            input(json!({"format": "ipv6", "pattern": "^(([0-9a-fA-F]{1,4}:){7}x)"})),
            input(json!({"format": "ipv6", "pattern": "^fe80"})),
        ),
        (
            input(json!({"maximum": 9_007_199_254_740_991i64})),
            input(json!({"maximum": 100})),
        ),
        (pair(&words(20)), pair("other")),
        (
            input(json!({"x-examples": ["a"]})),
            input(json!({"x-mcp-header": "Region", "properties": {"x-ray": {}}})),
        ),
        (pasting(3), pasting(2)),
    ];
    // The last kind needs tasks, and has tests of its own.
    assert_eq!(cases.len() + 1, RULES.len());
    for (kind, (case, near_miss)) in RULES.iter().zip(cases) {
        assert_eq!(
            HashSet::<String>::from_iter(kinds(&case)),
            HashSet::from([kind.about.id.to_owned()])
        );
        assert_eq!(kinds(&near_miss), [""; 0], "{}", kind.about.id);
        assert_eq!(
            slim(&parsed(&case)) != parsed(&case),
            kind.safe,
            "{}",
            kind.about.id
        );
    }
}

#[test]
fn the_chosen_cuts_are_made_and_the_ignored_ones_are_not() {
    let optional = json!({"anyOf": [{"type": "string"}, {"type": "null"}], "default": null, "title": "Owner", "description": "Who. A login."});
    let tool =
        |name| parsed(&json!({"name": name, "inputSchema": {"properties": {"owner": optional}}}));
    let kinds = ["nullable-optional", "repeated-parameter"].map(str::to_owned);
    let ignore = IgnoreList(vec!["generated-title:d".to_owned()]);
    let tools = edited(&["a", "b", "c", "d"].map(tool), &kinds, &ignore, None);
    let owners: Vec<_> = tools
        .iter()
        .map(|tool| {
            tool.at("/inputSchema/properties/owner")
                .unwrap()
                .canonical()
        })
        .collect();
    assert_eq!(
        owners,
        [
            r#"{"type":"string","description":"Who. A login."}"#,
            r#"{"type":"string","description":"Who."}"#,
            r#"{"type":"string","description":"Who."}"#,
            r#"{"type":"string","title":"Owner","description":"Who."}"#
        ]
    );
}

#[test]
fn dedenting_keeps_relative_indentation() {
    let slimmed = slim(&parsed(
        &json!({"description": "\n    Finds.\n\n    Then\n      sorts.\n    "}),
    ));
    assert_eq!(
        slimmed.text("description"),
        Some("Finds.\n\nThen\n  sorts.")
    );
}

#[test]
fn an_indented_example_under_a_lead_keeps_its_indentation() {
    for (text, clean) in [
        (
            "Call it so:\n    find(1)\n    find(2)",
            "Call it so:\n    find(1)\n    find(2)",
        ),
        ("Call it so:\n\n    find(1)\n", "Call it so:\n\n    find(1)"),
        (
            "Call it so:\n        find(1)\n    ",
            "Call it so:\n    find(1)",
        ),
        (
            "\n    Call it so:\n        find(1)\n    ",
            "Call it so:\n    find(1)",
        ),
    ] {
        let slimmed = slim(&parsed(&json!({"description": text})));
        assert_eq!(slimmed.text("description"), Some(clean));
    }
}

fn schemas() -> impl Strategy<Value = Value> {
    let leaves = [
        json!({"type": "string"}),
        json!({"type": "object"}),
        json!({"title": "A"}),
        json!({"description": ""}),
        json!({"description": "Kept"}),
        json!({"required": []}),
        json!({"required": ["a"]}),
        json!({"format": "ipv4"}),
        json!({"additionalProperties": true}),
        json!({"additionalProperties": false}),
        json!({"unevaluatedProperties": false}),
        json!({"dependencies": {"a": ["b"]}}),
        json!({"dependentRequired": {"a": ["b"]}}),
        json!({"prefixItems": [{"type": "string"}]}),
        json!({"const": {"title": "A", "required": []}}),
        json!({"$ref": "#/$defs/a"}),
        json!({"$ref": "#/$defs/b/additionalProperties"}),
    ];
    let merged = |parts: Vec<Value>| {
        Value::Object(
            parts
                .iter()
                .flat_map(|part| part.as_object().unwrap().clone())
                .collect(),
        )
    };
    let schema = prop::sample::select(leaves.to_vec()).prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 2..4).prop_map(merged),
            inner
                .clone()
                .prop_map(|inner| json!({"properties": {"a": inner}})),
            inner.clone().prop_map(|inner| json!({"items": inner})),
            inner.clone().prop_map(|inner| json!({"not": inner})),
            inner.prop_map(|inner| json!({"allOf": [inner]})),
        ]
    });
    let dialects = prop::sample::select(vec![
        json!({}),
        json!({"$schema": DRAFT_7}),
        json!({"$schema": "https://json-schema.org/draft/2020-12/schema"}),
    ]);
    (schema, dialects).prop_map(move |(schema, dialect)| {
        let definitions = json!({"a": {"items": {"$ref": "#/$defs/c"}}, "b": {"additionalProperties": true}, "c": {"type": "string"}});
        merged(vec![schema, dialect, json!({"$defs": definitions})])
    })
}

fn any_json() -> impl Strategy<Value = Value> {
    let key = "a|b|name|description|title|inputSchema|outputSchema|icons|src|annotations|properties|items|type|enum|required|anyOf|x-mcp-header|\\$(ref|defs|schema)|~/";
    let leaf = prop_oneof![
        Just(json!(null)),
        Just(json!(true)),
        Just(json!(1)),
        "|A|array|#|#/\\$defs/a|#/%|\n é\n\u{a0} -".prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 40, 5, move |inner| {
        prop_oneof![1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from), 3 => prop::collection::btree_map(key, inner, 0..6).prop_map(|members| json!(members))]
    })
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn slimming_keeps_what_a_schema_accepts(schema in schemas(), random in prop::collection::vec(any_json(), 8)) {
        let slimmed = slim(&parsed(&input(schema.clone())));
        prop_assert_eq!(&slim(&slimmed), &slimmed);
        let after: Value = serde_json::from_str(&slimmed.get("inputSchema").unwrap().canonical()).unwrap();
let before = jsonschema::validator_for(&schema).unwrap();
let after = jsonschema::validator_for(&after).unwrap();
        let plain = [json!("x"), json!([1]), json!({"a": 1}), json!({"b": "x"}), json!({"title": "A", "required": []})];
        for instance in plain.iter().flat_map(|value| [value.clone(), json!([value]), json!({"a": value})]).chain(random) {
            prop_assert_eq!(before.is_valid(&instance), after.is_valid(&instance), "{}", instance);
        }
    }

    #[test]
    fn sharing_a_subschema_keeps_what_is_accepted(part in schemas(), random in prop::collection::vec(any_json(), 8)) {
        let mut part = part;
        let members = part.as_object_mut().unwrap();
        members.remove("$schema");
        let definitions = members.remove("$defs");
        part["description"] = "A long text that makes it worth sharing, as it stands in two places of the schema".into();
        let schema = json!({"properties": {"a": part, "b": {"items": part}}, "$defs": definitions});
        let shared = edited(&[parsed(&input(schema.clone()))], &["repeated-subschema".to_owned()], &IgnoreList::default(), None);
        let before = jsonschema::validator_for(&schema).unwrap();
        let after = jsonschema::validator_for(&shared[0].get("inputSchema").unwrap().to_value()).unwrap();
        for instance in random.iter().flat_map(|value| [json!({"a": value}), json!({"b": [value]})]) {
            prop_assert_eq!(before.is_valid(&instance), after.is_valid(&instance), "{}", instance);
        }
    }

    #[test]
    fn slimming_loses_nothing_in_any_clients_view(parameter in schemas(), is_draft_7 in any::<bool>(), bound in prop::sample::select(vec![json!(1), json!(true)])) {
        let mut parameter = parameter;
        parameter["description"] = "Kept".into();
        let definitions = parameter.as_object_mut().unwrap().remove("$defs");
        let mut schema = json!({"type": "object", "properties": {"p": parameter, "n": {"exclusiveMinimum": bound}}, "$defs": definitions});
        if is_draft_7 {
            schema["$schema"] = DRAFT_7.into();
        }
        let before = [parsed(&input(schema))];
        // `copied-description` removes duplicates on purpose, so it is checked separately.
        let after = [super::slim(&before[0], &IgnoreList(vec!["copied-description".to_owned()]))];
        let without_copies = [slim(&before[0])];
        for client in Client::iter() {
            let kept = |tools| {
                let listing = Listing::from_tools("s", tools);
                let view = client.view(&listing);
                let descriptions: usize = view.sent_tools().iter().map(|tool| tool.schema.canonical().matches("Kept").count()).sum();
                (view.sent_tools().len(), descriptions, view.problems.iter().any(|problem| problem.effect.is_grave()))
            };
            let (tools, descriptions, was_troubled) = kept(&before);
            let (tools_after, descriptions_after, is_troubled) = kept(&after);
            prop_assert!(tools_after >= tools && descriptions_after >= descriptions && (was_troubled || !is_troubled), "{client:?}");
            prop_assert_eq!(kept(&without_copies).1 > 0, descriptions_after > 0, "{:?}", client);
        }
    }

    #[test]
    fn any_json_is_analysed_and_every_path_leads_somewhere(tools in prop::collection::vec(any_json(), 0..4)) {
        let list = parsed(&json!({"tools": tools}));
        let tools = list.items("tools");
        for suggestion in suggest(tools, Tokenizer::O200k, None, |_, _| true) {
            prop_assert!(list.at(&suggestion.path).is_some(), "{}", suggestion.path);
        }
        for finding in crate::rules::lint::check("s", &Capture::new(tools.to_vec(), None).unwrap()) {
            prop_assert!(list.at(&finding.path).or(list.at(finding.path.rsplit_once('/').unwrap().0)).is_some(), "{}", finding.path);
        }
        for slimmed in tools.iter().map(slim) {
            prop_assert_eq!(&slim(&slimmed), &slimmed);
        }
    }
}

#[test]
fn nulls_below_a_pointer_past_the_limit_are_not_looked_for() {
    let optional = json!({"anyOf": [{"type": "string"}, {"type": "null"}], "default": null});
    let below = |name: String| {
        let tool =
            json!({"inputSchema": {"properties": {name: {"properties": {"owner": optional}}}}});
        kinds(&tool).contains(&"nullable-optional".to_owned())
    };
    assert!(below("a".repeat(900)));
    assert!(!below("a".repeat(1100)));
}
