//! The config's JSON Schema, for editors.

use serde_json::{Map, Value, json};

use super::table::{Place, SETTINGS};
use super::value::Kind;

pub fn config_schema() -> Value {
    let keys = |places: &[Place]| -> Map<String, Value> {
        let described = SETTINGS.iter().filter(|setting| places.contains(&setting.place)).map(|setting| {
            let mut schema = of_kind(setting.kind);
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

fn of_kind(kind: Kind) -> Value {
    let count = json!({"type": ["integer", "string"], "minimum": 0});
    match kind {
        Kind::Text | Kind::Url | Kind::Folder => json!({"type": "string"}),
        Kind::Command | Kind::List | Kind::Rules => json!({"type": ["string", "array"]}),
        Kind::Switch => json!({"type": "boolean"}),
        Kind::Choice(choices) if Kind::parse(kind, "false").is_ok() => {
            json!({"anyOf": [{"enum": choices}, {"type": "boolean"}]})
        }
        Kind::Choice(choices) => json!({"enum": choices}),
        Kind::Range(least, _) => json!({"type": ["integer", "string"], "minimum": least}),
        Kind::Limit => count,
        Kind::Percent | Kind::Duration => json!({"type": ["number", "string"], "minimum": 0}),
        Kind::Object => json!({"type": ["object", "string"]}),
        Kind::Variables | Kind::Headers | Kind::Budgets => json!({"type": ["object", "array", "string"]}),
        Kind::Probes => json!({"type": "array", "items": {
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
