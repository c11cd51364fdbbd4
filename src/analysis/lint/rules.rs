//! The lint rules, each with its check, its fix and its explanation.

use super::{Level, Rule, checks};
use crate::list::about::{About, Part};

const TOOL: &str = "MCP specification, server/tools: Tool";
const NAMES: &str = "MCP specification, server/tools: Tool Names";
const OUTPUT: &str = "MCP specification, server/tools: Output Schema";
const HEADER: &str = "MCP specification, server/tools: x-mcp-header";
const DIALECT: &str = "MCP specification, basic: Schema Dialect";
const VALID: &str = "MCP specification, basic: Schema Validation";
const REFERENCES: &str = "MCP specification, basic: $ref Resolution";
const DEPTH: &str = "MCP specification, basic: Composition-Keyword Resource Use";

/// It also applies to the server's instructions.
pub(super) const TEXT_CUT: Rule = Rule {
    level: Level::Warning,
    source: "Claude Code 2.1.358, as captured",
    check: checks::client_text_cut,
    about: About {
        id: "client-text-cut",
        finds: "A tool's description or the server's instructions have more than 4,096 characters.",
        why: "Claude Code cuts the text there, so the model does not read its end.",
        fix: "Shorten the text, or put what matters first.",
        part: Part::Tool,
        before: r#"{"description": "Finds notes.«200 ×  More about the search.» Never pass a password."}"#,
        after: r#"{"description": "Finds notes. Never pass a password."}"#,
    },
};

pub const RULES: &[Rule] = &[
    Rule {
        level: Level::Error,
        source: TOOL,
        check: checks::tool_not_object,
        about: About {
            id: "tool-not-object",
            finds: "An entry in the tool list is not a JSON object.",
            why: "A client cannot read the entry, and may reject the whole list.",
            fix: "Send each tool as a JSON object.",
            part: Part::Tools,
            before: r#"["find"]"#,
            after: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}]"#,
        },
    },
    Rule {
        level: Level::Error,
        source: TOOL,
        check: checks::tool_name_missing,
        about: About {
            id: "tool-name-missing",
            finds: "A tool has no `name`, or its name is not a string.",
            why: "A model calls a tool by its name, so this tool cannot be called.",
            fix: "Give the tool a string `name`.",
            part: Part::Tool,
            before: r#"{"name": null}"#,
            after: r#"{"name": "find"}"#,
        },
    },
    Rule {
        level: Level::Warning,
        source: NAMES,
        check: checks::tool_name_length,
        about: About {
            id: "tool-name-length",
            finds: "A tool's name is empty or has more than 128 characters.",
            why: "MCP recommends 1 to 128 characters, and clients may drop a tool outside that range.",
            fix: "Use a name of 1 to 128 characters.",
            part: Part::Tool,
            before: r#"{"name": "«30 × find_»notes"}"#,
            after: r#"{"name": "find_notes"}"#,
        },
    },
    Rule {
        level: Level::Warning,
        source: NAMES,
        check: checks::tool_name_chars,
        about: About {
            id: "tool-name-chars",
            finds: "A tool's name has a character that MCP does not recommend, such as a space.",
            why: "Clients rename such a tool, and providers may refuse the request.",
            fix: "Use only ASCII letters, digits, `_`, `-` and `.`.",
            part: Part::Tool,
            before: r#"{"name": "find notes"}"#,
            after: r#"{"name": "find_notes"}"#,
        },
    },
    Rule {
        level: Level::Warning,
        source: NAMES,
        check: checks::tool_name_duplicate,
        about: About {
            id: "tool-name-duplicate",
            finds: "Two tools have the same name.",
            why: "A call names only the tool, so one of the two cannot be reached.",
            fix: "Rename one of the tools.",
            part: Part::Tools,
            before: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}, {"name": "find", "inputSchema": {"type": "object", "properties": {}}}]"#,
            after: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}, {"name": "find_user", "inputSchema": {"type": "object", "properties": {}}}]"#,
        },
    },
    Rule {
        level: Level::Info,
        source: TOOL,
        check: checks::description_missing,
        about: About {
            id: "description-missing",
            finds: "A tool has no description, or a blank one.",
            why: "A model must then guess from the name when to use the tool.",
            fix: "Add a sentence that says what the tool does and when to use it.",
            part: Part::Tool,
            before: r#"{"description": ""}"#,
            after: r#"{"description": "Finds notes by their text. Use it when you have no id."}"#,
        },
    },
    Rule {
        level: Level::Error,
        source: TOOL,
        check: checks::input_schema_missing,
        about: About {
            id: "input-schema-missing",
            finds: "A tool has no `inputSchema`, or it is not an object.",
            why: "MCP requires one even for a tool without parameters. A strict client rejects the whole list.",
            fix: "Add `inputSchema`; without parameters, `{\"type\":\"object\",\"properties\":{}}` will do.",
            part: Part::Tools,
            before: r#"[{"name": "find"}]"#,
            after: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}]"#,
        },
    },
    Rule {
        level: Level::Error,
        source: TOOL,
        check: checks::input_schema_root_type,
        about: About {
            id: "input-schema-root-type",
            finds: "The input schema does not have the type `object`.",
            why: "Arguments are always an object, and MCP requires the schema to say so.",
            fix: "Set the root `type` to `object`.",
            part: Part::Schema,
            before: r#"{"properties": {"id": {"type": "string"}}}"#,
            after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
        },
    },
    Rule {
        level: Level::Warning,
        source: OUTPUT,
        check: checks::output_schema_root_type,
        about: About {
            id: "output-schema-root-type",
            finds: "The output schema does not have the type `object`.",
            why: "Revisions of MCP before 2026-07-28 allow only an object here, so older clients may reject the list.",
            fix: "Wrap the value in an object, for clients before revision 2026-07-28.",
            part: Part::Tool,
            before: r#"{"outputSchema": {"type": "string"}}"#,
            after: r#"{"outputSchema": {"type": "object", "properties": {"id": {"type": "string"}}}}"#,
        },
    },
    Rule {
        level: Level::Info,
        source: DIALECT,
        check: checks::schema_dialect,
        about: About {
            id: "schema-dialect",
            finds: "A schema names another version of JSON Schema than 2020-12 in `$schema`.",
            why: "MCP requires clients to support only 2020-12. A client may refuse any other version.",
            fix: "Write the schema in JSON Schema 2020-12, the one dialect that every client supports.",
            part: Part::Schema,
            before: r#"{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"id": {"type": "string"}}}"#,
            after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
        },
    },
    Rule {
        level: Level::Error,
        source: VALID,
        check: checks::schema_type_invalid,
        about: About {
            id: "schema-type-invalid",
            finds: "A `type` is not one that JSON Schema knows, or is an empty or repeating list.",
            why: "The schema is invalid, so a client may drop the tool or a provider may refuse the request.",
            fix: "Use `string`, `number`, `integer`, `boolean`, `array`, `object` or `null`, or a list of distinct ones.",
            part: Part::Parameters,
            before: r#"{"limit": {"type": "int"}}"#,
            after: r#"{"limit": {"type": "integer"}}"#,
        },
    },
    Rule {
        level: Level::Warning,
        source: VALID,
        check: checks::schema_enum_empty,
        about: About {
            id: "schema-enum-empty",
            finds: "An `enum` is empty, or is not a list.",
            why: "No value can satisfy it, so a model cannot pass this parameter.",
            fix: "List the allowed values, or remove `enum`.",
            part: Part::Parameters,
            before: r#"{"state": {"type": "string", "enum": []}}"#,
            after: r#"{"state": {"type": "string", "enum": ["open", "closed"]}}"#,
        },
    },
    Rule {
        level: Level::Warning,
        source: VALID,
        check: checks::schema_enum_duplicate,
        about: About {
            id: "schema-enum-duplicate",
            finds: "An `enum` lists the same value twice.",
            why: "The copy costs tokens, and some validators refuse the schema.",
            fix: "Remove the repeated value.",
            part: Part::Parameters,
            before: r#"{"state": {"enum": ["open", "open", "closed"]}}"#,
            after: r#"{"state": {"enum": ["open", "closed"]}}"#,
        },
    },
    Rule {
        level: Level::Error,
        source: VALID,
        check: checks::schema_required_invalid,
        about: About {
            id: "schema-required-invalid",
            finds: "A `required` is not a list of distinct strings.",
            why: "The schema is invalid. A common cause is `required: true` on the parameter itself.",
            fix: "Make `required` a list of distinct property names, on the object that has them.",
            part: Part::Schema,
            before: r#"{"type": "object", "properties": {"id": {"type": "string", "required": true}}}"#,
            after: r#"{"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}"#,
        },
    },
    Rule {
        level: Level::Info,
        source: VALID,
        check: checks::schema_array_items_missing,
        about: About {
            id: "schema-array-items-missing",
            finds: "An array has neither `items` nor `prefixItems`.",
            why: "A model must guess what to put in the array, and some clients refuse it.",
            fix: "Add `items`, so that a model knows what the array holds.",
            part: Part::Parameters,
            before: r#"{"tags": {"type": "array"}}"#,
            after: r#"{"tags": {"type": "array", "items": {"type": "string"}}}"#,
        },
    },
    Rule {
        level: Level::Error,
        source: REFERENCES,
        check: checks::schema_ref_unresolved,
        about: About {
            id: "schema-ref-unresolved",
            finds: "A `$ref` points at nothing within its own schema.",
            why: "A client has only this schema, so neither it nor the model can tell what is meant. This often comes from converting an OpenAPI document.",
            fix: "Define the target under this schema's `$defs`, or write it in place.",
            part: Part::Parameters,
            before: r##"{"owner": {"$ref": "#/components/schemas/User"}}"##,
            after: r#"{"owner": {"type": "string"}}"#,
        },
    },
    Rule {
        level: Level::Warning,
        source: DEPTH,
        check: checks::schema_too_deep,
        about: About {
            id: "schema-too-deep",
            finds: "A tool nests more than 50 levels deep, or the names on the way to one of its schemas pass 1,024 bytes.",
            why: "MCP asks clients to bound the depth that they accept, and names no number. The limit of 50 is our own.",
            fix: "Flatten the schema.",
            part: Part::Parameters,
            before: r#"{"path": «50 × {"type": "array", "items": »{"type": "string"}«50 × }»}"#,
            after: r#"{"path": {"type": "array", "items": {"type": "string"}}}"#,
        },
    },
    Rule {
        level: Level::Warning,
        source: TOOL,
        check: checks::annotations_invalid,
        about: About {
            id: "annotations-invalid",
            finds: "A tool's `annotations` are not an object, or a hint or the title has the wrong type.",
            why: "Several clients lose the whole server over one hint that is not a boolean.",
            fix: "Make `annotations` an object with boolean hints and a string `title`.",
            part: Part::Tool,
            before: r#"{"annotations": {"readOnlyHint": "true"}}"#,
            after: r#"{"annotations": {"readOnlyHint": true}}"#,
        },
    },
    Rule {
        level: Level::Error,
        source: HEADER,
        check: checks::x_mcp_header_invalid,
        about: About {
            id: "x-mcp-header-invalid",
            finds: "An `x-mcp-header` is not a valid header name, or stands on a schema that cannot be sent as a header.",
            why: "A client that connects over HTTP must drop the tool.",
            fix: "Use a header token, on a string, integer or boolean that is reached through `properties` alone.",
            part: Part::Parameters,
            before: r#"{"region": {"type": "string", "x-mcp-header": "My Region"}}"#,
            after: r#"{"region": {"type": "string", "x-mcp-header": "Region"}}"#,
        },
    },
    Rule {
        level: Level::Info,
        source: HEADER,
        check: checks::x_mcp_header_union_type,
        about: About {
            id: "x-mcp-header-union-type",
            finds: "A parameter with `x-mcp-header` has a list of types.",
            why: "A client that expects a single type here may drop the tool.",
            fix: "Give the parameter a single type.",
            part: Part::Parameters,
            before: r#"{"region": {"type": ["string", "null"], "x-mcp-header": "Region"}}"#,
            after: r#"{"region": {"type": "string", "x-mcp-header": "Region"}}"#,
        },
    },
    Rule {
        level: Level::Error,
        source: HEADER,
        check: checks::x_mcp_header_duplicate,
        about: About {
            id: "x-mcp-header-duplicate",
            finds: "Two parameters have the same `x-mcp-header`, whatever its case.",
            why: "Both values would go into one header, so the tool is invalid.",
            fix: "Give each parameter its own header name.",
            part: Part::Parameters,
            before: r#"{"from": {"type": "string", "x-mcp-header": "Region"}, "to": {"type": "string", "x-mcp-header": "region"}}"#,
            after: r#"{"from": {"type": "string", "x-mcp-header": "Region"}, "to": {"type": "string", "x-mcp-header": "Target-Region"}}"#,
        },
    },
    TEXT_CUT,
    Rule {
        level: Level::Info,
        source: "Cursor: PostHog/posthog pull request 51483",
        check: checks::client_name_length,
        about: About {
            id: "client-name-length",
            finds: "The names of the server and a tool have 60 or more characters together.",
            why: "Users report that Cursor may drop such a tool.",
            fix: "Shorten the tool's name.",
            part: Part::Tool,
            before: r#"{"name": "find_all_notes_of_the_current_user_by_their_text_or_their_title"}"#,
            after: r#"{"name": "find_notes"}"#,
        },
    },
    Rule {
        level: Level::Info,
        source: "cursor/cursor issue 3778, and zed-industries/zed issue 44875",
        check: checks::type_list,
        about: About {
            id: "client-type-list",
            finds: "A `type` in the input schema is a list, as in `[\"string\", \"null\"]`.",
            why: "This is valid, but Cursor and Zed have each had a bug with it. This rule fails `fail-on-lint` only when it is named there.",
            fix: "Give one type. For a value that may be missing, leave the parameter out of `required`.",
            part: Part::Parameters,
            before: r#"{"note": {"type": ["string", "null"]}}"#,
            after: r#"{"note": {"type": "string"}}"#,
        },
    },
];

/// The rules that came after the first release. A level does not take them in, so that an upgrade
/// turns no workflow red.
pub const FAIL_ONLY_BY_NAME: [&str; 1] = ["client-type-list"];
