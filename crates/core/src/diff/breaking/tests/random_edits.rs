//! Random schemas and random edits, with a validator and random calls as the oracle.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::findings;
use crate::json::schema;
use crate::testing::parsed;

const NAMES: [&str; 4] = ["alpha", "bravo", "charlie", "delta"];
const WORDS: [&str; 9] = ["", "a", "b", "ab", "abc", "Abc", "a1", "12", "abcdefg"];
/// Each one matches all that the one before it matches.
const PATTERNS: [&str; 4] = ["^[ab]+$", "^[a-z]+$", "^[a-z0-9]+$", "^\\w*$"];
const CALLS: usize = 300;

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

fn maybe_set(random: &mut Rng, schema: &mut Value, keyword: &str, value: impl Into<Value>) {
    if random.u8(..3) == 0 {
        schema[keyword] = value.into();
    }
}

fn random_object(random: &mut Rng, depth: usize) -> Value {
    let names = &NAMES[..random.usize(1..=3)];
    let properties: Map<_, _> = names
        .iter()
        .map(|name| ((*name).to_owned(), random_schema(random, depth + 1)))
        .collect();
    let required: Vec<_> = names.iter().filter(|_| random.bool()).collect();
    let mut schema = json!({"type": "object", "properties": properties, "required": required});
    let others = pick(random, &[json!(false), json!({"type": "integer"})]);
    maybe_set(random, &mut schema, "additionalProperties", others);
    schema
}

fn random_schema(random: &mut Rng, depth: usize) -> Value {
    let low = random.i64(-2..3);
    let high = random.i64(3..9);
    let mut schema = Value::Null;
    match random.u8(..if depth < 3 { 11 } else { 6 }) {
        0 | 1 => {
            schema["type"] = pick(random, &["integer", "number"]).into();
            let keyword = pick(random, &["minimum", "exclusiveMinimum"]);
            maybe_set(random, &mut schema, keyword, low);
            maybe_set(random, &mut schema, "maximum", high);
        }
        2 | 3 => {
            schema["type"] = "string".into();
            let pattern = pick(random, &PATTERNS);
            maybe_set(random, &mut schema, "minLength", low.abs());
            maybe_set(random, &mut schema, "maxLength", high);
            maybe_set(random, &mut schema, "pattern", pattern);
        }
        4 => schema["enum"] = json!(WORDS[1..random.usize(2..5)]),
        5 => schema["type"] = pick(random, &[json!("boolean"), json!(["string", "null"])]),
        6 => {
            schema = json!({"type": "array", "items": random_schema(random, depth + 1)});
            maybe_set(random, &mut schema, "minItems", 1);
            maybe_set(random, &mut schema, "maxItems", high - 1);
            maybe_set(random, &mut schema, "uniqueItems", true);
        }
        7 | 8 => schema = random_object(random, depth),
        9 => {
            schema["anyOf"] = json!([
                random_schema(random, depth + 1),
                random_schema(random, depth + 1)
            ])
        }
        _ => {
            schema["oneOf"] = ["x", "y", "z"][..random.usize(2..=3)]
                .iter()
                .map(|tag| tagged(random, tag, depth))
                .collect()
        }
    }
    schema
}

fn tagged(random: &mut Rng, tag: &str, depth: usize) -> Value {
    let mut branch = random_object(random, depth + 1);
    branch["properties"]["tag"] = json!({"const": tag});
    branch["required"]
        .as_array_mut()
        .unwrap()
        .push("tag".into());
    branch
}

/// A value in the rough form of the schema, with only keys that a caller could know of.
fn random_call(random: &mut Rng, schema: &Value) -> Value {
    if let Some(choices) = schema["enum"]
        .as_array()
        .or(schema["anyOf"].as_array())
        .or(schema["oneOf"].as_array())
    {
        let choice = pick(random, choices);
        return if schema.get("enum").is_some() {
            choice
        } else {
            random_call(random, &choice)
        };
    }
    let kind = schema["type"]
        .as_array()
        .map_or(schema["type"].clone(), |kinds| pick(random, kinds));
    match kind.as_str() {
        Some("integer") => random.i64(-4..12).into(),
        Some("number") => (random.i64(-8..24) as f64 / 2.0).into(),
        Some("string") => pick(random, &WORDS).into(),
        Some("boolean") => random.bool().into(),
        Some("array") => (0..random.usize(..5))
            .map(|_| random_call(random, &schema["items"]))
            .collect(),
        Some("object") => {
            let mut call = Map::new();
            for (name, property) in schema["properties"].as_object().unwrap() {
                if schema["required"]
                    .as_array()
                    .unwrap()
                    .contains(&json!(name))
                    || random.bool()
                {
                    call.insert(name.clone(), random_call(random, property));
                }
            }
            if schema["additionalProperties"].is_object() && random.bool() {
                call.insert(
                    "unnamed".to_owned(),
                    random_call(random, &schema["additionalProperties"]),
                );
            }
            call.into()
        }
        _ => schema["const"].clone(),
    }
}

/// Changes one schema within `root`. A tag is left alone, since it keeps the branches of a `oneOf` apart.
fn edited(
    random: &mut Rng,
    root: &Value,
    edit: fn(&mut Rng, &mut Value, &mut Map<String, Value>),
) -> Value {
    let walked = parsed(root);
    let mut paths: Vec<_> = schema::walk(&walked)
        .into_iter()
        .map(|node| node.path)
        .collect();
    paths.retain(|path| !path.contains("/tag"));
    let mut root = root.clone();
    let mut definitions = Map::new();
    let path = pick(random, &paths);
    edit(random, root.pointer_mut(&path).unwrap(), &mut definitions);
    for (name, definition) in definitions {
        root["$defs"][name] = definition;
    }
    root
}

fn widen(random: &mut Rng, schema: &mut Value, _: &mut Map<String, Value>) {
    let is_tagged = schema.to_string().contains("\"tag\"") && schema.get("oneOf").is_none();
    let members = schema.as_object_mut().unwrap();
    match random.u8(..6) {
        0 => {
            members.remove(pick(
                random,
                &[
                    "minimum",
                    "exclusiveMinimum",
                    "maximum",
                    "minLength",
                    "maxLength",
                    "pattern",
                    "minItems",
                    "maxItems",
                    "uniqueItems",
                ],
            ));
        }
        1 => {
            for (keyword, value) in members {
                match (keyword.as_str(), &mut *value) {
                    ("maximum" | "maxLength" | "maxItems", _) => {
                        *value = (value.as_i64().unwrap() + 2).into()
                    }
                    ("pattern", _) => *value = PATTERNS[3].into(),
                    ("enum", Value::Array(values)) => values.push("more".into()),
                    ("type", kind) if kind == "integer" => *kind = "number".into(),
                    _ => {}
                }
            }
        }
        2 if members.contains_key("required") => members["required"]
            .as_array_mut()
            .unwrap()
            .retain(|name| name == "tag"),
        3 if members.contains_key("properties") => {
            members["properties"][format!("added_{}", random.u32(..))] = json!({"type": "string"})
        }
        4 if members.contains_key("oneOf") => {
            let tag = format!("tag_{}", random.u32(..));
            members["oneOf"]
                .as_array_mut()
                .unwrap()
                .push(tagged(random, &tag, 3));
        }
        _ if !is_tagged => *schema = json!({"anyOf": [random_schema(random, 2), schema]}),
        _ => {}
    }
}

fn respell(random: &mut Rng, schema: &mut Value, definitions: &mut Map<String, Value>) {
    if schema.get("$defs").is_some() {
        return;
    }
    let mut members = schema.as_object().unwrap().clone();
    *schema = match random.u8(..5) {
        0 => {
            let name = format!("d{}", random.u32(..));
            definitions.insert(name.clone(), schema.take());
            json!({"$ref": format!("#/$defs/{name}")})
        }
        1 if members.contains_key("enum") => {
            json!({"anyOf": schema["enum"].as_array().unwrap().iter().map(|value| json!({"const": value})).collect::<Vec<_>>()})
        }
        1 | 2 if schema["type"].is_array() => {
            json!({"anyOf": [{"type": "null"}, {"type": "string"}]})
        }
        2 if schema["type"] == "integer" => match members.remove("exclusiveMinimum") {
            Some(bound) => json!({"allOf": [members, {"minimum": bound.as_i64().unwrap() + 1}]}),
            None => json!({"allOf": [members], "anyOf": [{"maximum": 4}, {"minimum": 5}]}),
        },
        3 if !members.contains_key("additionalProperties") && !members.is_empty() => {
            json!({"allOf": members.into_iter().map(|(keyword, value)| json!({keyword: value})).collect::<Vec<_>>()})
        }
        _ => json!({"allOf": [members], "description": "The same."}),
    };
}

/// Any edit that removes no parameter and gives an object no new one.
fn change(random: &mut Rng, schema: &mut Value, _: &mut Map<String, Value>) {
    let number = random.i64(0..6);
    if let Some(branches) = schema
        .as_object_mut()
        .unwrap()
        .values_mut()
        .next()
        .and_then(Value::as_array_mut)
        && branches.len() > 1
    {
        branches.remove(random.usize(..branches.len()));
        return;
    }
    let (keyword, value) = match schema["type"].as_str() {
        Some("object") => pick(
            random,
            &[
                ("required", json!(["alpha"])),
                ("additionalProperties", json!(false)),
                ("additionalProperties", json!({"maximum": 2})),
            ],
        ),
        Some("array") => pick(
            random,
            &[
                ("minItems", json!(number / 2)),
                ("maxItems", json!(number / 2)),
                ("uniqueItems", json!(true)),
            ],
        ),
        Some("string") => {
            let pattern = pick(random, &PATTERNS);
            pick(
                random,
                &[
                    ("minLength", json!(number)),
                    ("maxLength", json!(number)),
                    ("pattern", json!(pattern)),
                    ("enum", json!(["a", "ab"])),
                ],
            )
        }
        Some("integer" | "number") => pick(
            random,
            &[
                ("minimum", json!(number)),
                ("exclusiveMaximum", json!(number)),
                ("multipleOf", json!(2)),
                ("type", json!("integer")),
                ("const", json!(3)),
            ],
        ),
        _ => return *schema = random_schema(random, 3),
    };
    schema[keyword] = value;
}

#[expect(clippy::disallowed_methods, reason = "only the long set asks for more")]
fn seeds() -> u64 {
    std::env::var("MCP_COST_SEEDS").map_or(300, |count| count.parse().unwrap())
}

#[test]
fn no_widening_and_no_respelling_is_reported() {
    for seed in 0..seeds() {
        let random = &mut Rng::with_seed(seed);
        let old = random_object(random, 0);
        let mut wider = old.clone();
        let mut respelt = old.clone();
        for _ in 0..3 {
            wider = edited(random, &wider, widen);
            respelt = edited(random, &respelt, respell);
        }
        let both = edited(random, &wider, respell);
        for (old, new) in [
            (&old, &wider),
            (&old, &respelt),
            (&respelt, &old),
            (&respelt, &both),
        ] {
            let found = findings(&json!({"inputSchema": old}), &json!({"inputSchema": new}));
            let reported: Vec<_> = found.breaking.iter().chain(&found.may_break).collect();
            assert!(
                reported.is_empty(),
                "seed {seed}: {reported:?}\n{old}\n{new}"
            );
        }
    }
}

#[test]
fn every_example_holds_and_nearly_every_narrowing_has_one() {
    let mut narrowings = 0;
    let mut missed = Vec::new();
    for seed in 0..seeds() {
        let random = &mut Rng::with_seed(seed);
        let old = random_object(random, 0);
        let changed = edited(random, &old, change);
        let new = if random.bool() {
            edited(random, &changed, respell)
        } else {
            changed
        };
        let [before, after] = [&old, &new].map(|schema| jsonschema::validator_for(schema).unwrap());
        let is_lost = |call: &Value| before.is_valid(call) && !after.is_valid(call);

        let found = findings(&json!({"inputSchema": old}), &json!({"inputSchema": new}));
        let examples: Vec<_> = found
            .breaking
            .iter()
            .filter_map(|change| Some(change.example.as_ref()?.to_value()))
            .collect();
        assert!(
            examples.iter().all(is_lost),
            "seed {seed}: {examples:?}\n{old}\n{new}"
        );
        if let Some(call) = (0..CALLS).map(|_| random_call(random, &old)).find(is_lost) {
            narrowings += 1;
            if examples.is_empty() {
                missed.push(format!("seed {seed}: {call}\n{old}\n{new}"));
            }
        }
    }
    println!(
        "{} of {narrowings} narrowings have an example",
        narrowings - missed.len()
    );
    assert!(
        narrowings as u64 > seeds() / 3,
        "only {narrowings} edits narrowed anything"
    );
    assert!(missed.len() * 20 <= narrowings, "{}", missed.join("\n"));
}
