//! The config's JSON Schema, for editors.

use serde_json::{Map, Value, json};

use super::Key;
use super::table::Place;
use super::value::ValueType;

pub fn config_schema() -> Value {
    let keys = |places: &[Place]| -> Map<String, Value> {
        let described = Key::all()
            .into_iter()
            .map(Key::setting)
            .filter(|setting| places.contains(&setting.place))
            .map(|setting| {
                let mut schema = of_type(setting.value_type);
                schema["description"] = setting.help.into();
                (setting.name.to_owned(), schema)
            });
        described.collect()
    };
    let mut top = keys(&[Place::Server, Place::ConfigOnly, Place::Run]);
    let server = json!({"type": "object", "required": ["name"], "additionalProperties": false, "properties": keys(&[Place::Server, Place::ConfigOnly])});
    top.insert("servers".to_owned(), json!({"description": "Several servers, or several configurations of one.", "type": "array", "items": server}));
    json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "mcp-cost config",
        "type": "object",
        "additionalProperties": false,
        "properties": top,
    })
}

fn of_type(value_type: ValueType) -> Value {
    let count = json!({"type": ["integer", "string"], "minimum": 0});
    match value_type {
        ValueType::Text | ValueType::Url | ValueType::Folder => json!({"type": "string"}),
        ValueType::Command
        | ValueType::Script
        | ValueType::List
        | ValueType::Rules
        | ValueType::Clients => {
            json!({"type": ["string", "array"]})
        }
        ValueType::LevelOrRules => json!({"type": ["string", "array", "boolean"]}),
        ValueType::Switch => json!({"type": "boolean"}),
        ValueType::Choice(choices) if ValueType::parse(value_type, "false").is_ok() => {
            json!({"anyOf": [{"enum": choices}, {"type": "boolean"}]})
        }
        ValueType::Choice(choices) => json!({"enum": choices}),
        ValueType::Range(least, _) => json!({"type": ["integer", "string"], "minimum": least}),
        ValueType::Limit => count,
        ValueType::Percent | ValueType::Duration => {
            json!({"type": ["number", "string"], "minimum": 0})
        }
        ValueType::Object => json!({"type": ["object", "string"]}),
        ValueType::Variables | ValueType::Headers | ValueType::Budgets => {
            json!({"type": ["object", "array", "string"]})
        }
        ValueType::Probes => json!({"type": "array", "items": {
            "type": "object",
            "additionalProperties": false,
            "oneOf": [{"required": ["tool"]}, {"required": ["resource"]}, {"required": ["prompt"]}],
            "properties": {
                "tool": {"type": "string"},
                "resource": {"type": "string"},
                "prompt": {"type": "string"},
                "arguments": {"type": "object"},
                "max-tokens": count,
                "max-bytes": count,
            },
        }}),
    }
}
