//! Rewriting tools that were saved in another dialect as an MCP server would list them.

use indexmap::IndexSet;

use super::Note;
use super::note::Changes;
use crate::json::{Json, Object};
use crate::text::similarity::terms;
use crate::tokens::views::no_parameters;

/// Each dialect's name for a field, and MCP's.
const RENAMED: [(&str, &str); 4] = [
    ("input_schema", "inputSchema"),
    ("parameters", "inputSchema"),
    ("output_schema", "outputSchema"),
    ("meta", "_meta"),
];
/// The same, within a tool's `annotations`, `execution` and `icons`.
const RENAMED_WITHIN: [(&str, &str); 6] = [
    ("read_only_hint", "readOnlyHint"),
    ("destructive_hint", "destructiveHint"),
    ("idempotent_hint", "idempotentHint"),
    ("open_world_hint", "openWorldHint"),
    ("task_support", "taskSupport"),
    ("mime_type", "mimeType"),
];
/// These speak to a provider's API or to FastMCP. No server lists them.
const LEFT_OUT: [&str; 8] = [
    "type",
    "strict",
    "cache_control",
    "defer_loading",
    "eager_input_streaming",
    "key",
    "tags",
    "enabled",
];

/// Whether the value is one tool, in MCP's dialect or another.
pub fn is_tool(value: &Json) -> bool {
    let has_name = definition(value).text("name").is_some();
    has_name && (value.get("inputSchema").is_some() || is_foreign(value))
}

/// The tools as a server would list them. `None` if they already are.
pub fn to_mcp(tools: &[Json]) -> Option<(Vec<Json>, Note)> {
    if !tools.iter().any(is_foreign) {
        return None;
    }
    let mut converter = Converter::default();
    let converted = tools
        .iter()
        .filter_map(|tool| converter.tool(tool))
        .collect();
    let changes = Changes {
        renamed: converter.renamed.into_iter().collect(),
        left_out: converter.left_out.into_iter().collect(),
        nulls: converter.nulls.into_iter().collect(),
        ..converter.changes
    };
    Some((converted, Note::Converted(changes)))
}

/// The server's instructions in a dump, beside the tools or with the other facts of the server.
pub fn instructions(dump: &Json) -> Option<&str> {
    let is_named = |key: &str, names: &[&str]| names.contains(&terms(key).concat().as_str());
    let about_the_server = dump
        .entries()
        .filter(|(key, _)| is_named(key, &["server", "serverinfo", "initialize"]))
        .flat_map(|(_, facts)| facts.entries());
    dump.entries()
        .chain(about_the_server)
        .filter(|(key, _)| is_named(key, &["instructions", "serverinstructions"]))
        .find_map(|(_, text)| text.as_str())
}

/// OpenAI's Chat Completions nests the definition under `function`.
pub fn definition(tool: &Json) -> &Json {
    tool.get("function")
        .filter(|inner| inner.text("name").is_some())
        .unwrap_or(tool)
}

fn is_foreign(tool: &Json) -> bool {
    let definition = definition(tool);
    if tool.get("inputSchema").is_some() || definition.text("name").is_none() {
        return false;
    }
    if definition.get("input_schema").is_some() {
        return true;
    }
    match definition.given("parameters") {
        Some(parameters) => is_schema(parameters),
        None => tool.text("type") == Some("function"),
    }
}

/// Catalogs also use `parameters`, for a list or a map of their own design.
fn is_schema(value: &Json) -> bool {
    value.as_object().is_some_and(Object::is_empty)
        || value
            .text("type")
            .is_some_and(|kind| kind.eq_ignore_ascii_case("object"))
        || value.has_any(&["properties", "$schema", "$ref", "anyOf", "oneOf", "allOf"])
}

#[derive(Default)]
struct Converter {
    changes: Changes,
    renamed: IndexSet<(&'static str, &'static str)>,
    left_out: IndexSet<&'static str>,
    nulls: IndexSet<String>,
}

impl Converter {
    /// `None` for a tool that its server does not list.
    fn tool(&mut self, tool: &Json) -> Option<Json> {
        if !is_foreign(tool) {
            return Some(tool.clone());
        }
        if tool.get("enabled") == Some(&Json::Bool(false)) {
            self.changes.disabled_tools += 1;
            return None;
        }
        self.changes.tools += 1;
        self.changes.was_nested |= definition(tool) != tool;
        let mut fields = definition(tool).clone();
        for key in LEFT_OUT {
            if fields.take(key).is_some() {
                self.left_out.insert(key);
            }
        }
        let mut fields = self.fields(&fields, &RENAMED);
        for key in ["annotations", "execution", "icons"] {
            let parts = match fields.get_mut(key) {
                Some(Json::Array(items)) => items.iter_mut().collect(),
                other => Vec::from_iter(other),
            };
            for part in parts.into_iter().filter(|part| part.as_object().is_some()) {
                *part = self.fields(part, &RENAMED_WITHIN).into();
            }
        }
        // A provider takes no schema, or an empty one, for a tool without parameters. MCP does not.
        let schema = fields.get("inputSchema");
        if schema.is_none_or(|schema| *schema == Json::object([])) {
            fields.insert("inputSchema".into(), no_parameters());
        }
        Some(fields.into())
    }

    /// The object's members under their new names, in the same order and without nulls.
    fn fields(&mut self, object: &Json, names: &[(&'static str, &'static str)]) -> Object {
        let mut fields = Object::default();
        for (key, value) in object.as_object().into_iter().flatten() {
            if *value == Json::Null {
                self.nulls.insert(key.as_str().to_owned());
            } else if let Some(&(old, new)) = names.iter().find(|(old, _)| *old == key.as_str()) {
                self.renamed.insert((old, new));
                fields.insert(new.into(), value.clone());
            } else {
                fields.insert(key.clone(), value.clone());
            }
        }
        fields
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::parsed;

    fn converted(tool: &serde_json::Value) -> Option<String> {
        to_mcp(&[parsed(tool)]).map(|(tools, _)| Json::Array(tools).canonical())
    }

    #[test]
    fn a_schema_keeps_its_own_names_and_nulls() {
        let schema = json!({"properties": {"input_schema": {"default": null}, "type": {}}});
        let dump = json!({
            "key": "a", "name": "a", "title": null, "input_schema": schema, "output_schema": schema,
            "annotations": {"read_only_hint": true, "title": null}, "icons": [{"mime_type": "image/png"}], "meta": {"mime_type": null},
        });
        let listed = json!([{
            "name": "a", "inputSchema": schema, "outputSchema": schema,
            "annotations": {"readOnlyHint": true}, "icons": [{"mimeType": "image/png"}], "_meta": {"mime_type": null},
        }]);
        assert_eq!(converted(&dump), Some(listed.to_string()));
    }

    #[test]
    fn a_function_without_parameters_gets_an_empty_object() {
        let listed = json!([{"name": "a", "inputSchema": {"type": "object", "properties": {}}}]);
        for tool in [
            json!({"type": "function", "name": "a"}),
            json!({"type": "function", "function": {"name": "a", "parameters": {}}}),
            json!({"type": "function", "name": "a", "parameters": null}),
        ] {
            assert_eq!(converted(&tool), Some(listed.to_string()), "{tool}");
        }
    }

    #[test]
    fn what_is_mcp_or_has_no_schema_is_left_alone() {
        for tool in [
            json!({"name": "a", "inputSchema": {}, "input_schema": {}, "title": null}),
            json!({"name": "a", "parameters": [{"name": "city"}]}),
            json!({"name": "a", "parameters": {"type": {"type": "string"}}}),
            json!({"type": "web_search"}),
        ] {
            assert_eq!(converted(&tool), None, "{tool}");
        }
    }

    #[test]
    fn a_tool_that_its_server_has_disabled_is_not_listed() {
        let tool = json!({"name": "a", "input_schema": {}, "enabled": false});
        assert_eq!(converted(&tool).as_deref(), Some("[]"));
    }
}
