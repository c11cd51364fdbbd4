//! What each lint rule finds, and why it matters.

use super::{About, Example, Part};

pub const TOOL_NOT_OBJECT: About = About {
    finds: "An entry in the tool list is not a JSON object.",
    why: "A client cannot read the entry, and may reject the whole list.",
    example: Example {
        part: Part::Tools,
        before: r#"["find"]"#,
        after: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}]"#,
    },
};

pub const TOOL_NAME_MISSING: About = About {
    finds: "A tool has no `name`, or its name is not a string.",
    why: "A model calls a tool by its name, so this tool cannot be called.",
    example: Example {
        part: Part::Tool,
        before: r#"{"name": null}"#,
        after: r#"{"name": "find"}"#,
    },
};

pub const TOOL_NAME_LENGTH: About = About {
    finds: "A tool's name is empty or has more than 128 characters.",
    why: "MCP recommends 1 to 128 characters, and clients may drop a tool outside that range.",
    example: Example {
        part: Part::Tool,
        before: r#"{"name": "«30 × find_»notes"}"#,
        after: r#"{"name": "find_notes"}"#,
    },
};

pub const TOOL_NAME_CHARS: About = About {
    finds: "A tool's name has a character that MCP does not recommend, such as a space.",
    why: "Clients rename such a tool, and providers may refuse the request.",
    example: Example {
        part: Part::Tool,
        before: r#"{"name": "find notes"}"#,
        after: r#"{"name": "find_notes"}"#,
    },
};

pub const TOOL_NAME_DUPLICATE: About = About {
    finds: "Two tools have the same name.",
    why: "A call names only the tool, so one of the two cannot be reached.",
    example: Example {
        part: Part::Tools,
        before: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}, {"name": "find", "inputSchema": {"type": "object", "properties": {}}}]"#,
        after: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}, {"name": "find_user", "inputSchema": {"type": "object", "properties": {}}}]"#,
    },
};

pub const DESCRIPTION_MISSING: About = About {
    finds: "A tool has no description, or a blank one.",
    why: "A model must then guess from the name when to use the tool.",
    example: Example {
        part: Part::Tool,
        before: r#"{"description": ""}"#,
        after: r#"{"description": "Finds notes by their text. Use it when you have no id."}"#,
    },
};

pub const INPUT_SCHEMA_MISSING: About = About {
    finds: "A tool has no `inputSchema`, or it is not an object.",
    why: "MCP requires one even for a tool without parameters. A strict client rejects the whole list.",
    example: Example {
        part: Part::Tools,
        before: r#"[{"name": "find"}]"#,
        after: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}]"#,
    },
};

pub const INPUT_SCHEMA_ROOT_TYPE: About = About {
    finds: "The input schema does not have the type `object`.",
    why: "Arguments are always an object, and MCP requires the schema to say so.",
    example: Example {
        part: Part::Schema,
        before: r#"{"properties": {"id": {"type": "string"}}}"#,
        after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
    },
};

pub const OUTPUT_SCHEMA_ROOT_TYPE: About = About {
    finds: "The output schema does not have the type `object`.",
    why: "Revisions of MCP before 2026-07-28 allow only an object here, so older clients may reject the list.",
    example: Example {
        part: Part::Tool,
        before: r#"{"outputSchema": {"type": "string"}}"#,
        after: r#"{"outputSchema": {"type": "object", "properties": {"id": {"type": "string"}}}}"#,
    },
};

pub const SCHEMA_DIALECT: About = About {
    finds: "A schema names another version of JSON Schema than 2020-12 in `$schema`.",
    why: "MCP requires clients to support only 2020-12. A client may refuse any other version.",
    example: Example {
        part: Part::Schema,
        before: r#"{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"id": {"type": "string"}}}"#,
        after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
    },
};

pub const SCHEMA_TYPE_INVALID: About = About {
    finds: "A `type` is not one that JSON Schema knows, or is an empty or repeating list.",
    why: "The schema is invalid, so a client may drop the tool or a provider may refuse the request.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"limit": {"type": "int"}}"#,
        after: r#"{"limit": {"type": "integer"}}"#,
    },
};

pub const SCHEMA_ENUM_EMPTY: About = About {
    finds: "An `enum` is empty, or is not a list.",
    why: "No value can satisfy it, so a model cannot pass this parameter.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"state": {"type": "string", "enum": []}}"#,
        after: r#"{"state": {"type": "string", "enum": ["open", "closed"]}}"#,
    },
};

pub const SCHEMA_ENUM_DUPLICATE: About = About {
    finds: "An `enum` lists the same value twice.",
    why: "The copy costs tokens, and some validators refuse the schema.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"state": {"enum": ["open", "open", "closed"]}}"#,
        after: r#"{"state": {"enum": ["open", "closed"]}}"#,
    },
};

pub const SCHEMA_REQUIRED_INVALID: About = About {
    finds: "A `required` is not a list of distinct strings.",
    why: "The schema is invalid. A common cause is `required: true` on the parameter itself.",
    example: Example {
        part: Part::Schema,
        before: r#"{"type": "object", "properties": {"id": {"type": "string", "required": true}}}"#,
        after: r#"{"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}"#,
    },
};

pub const SCHEMA_ARRAY_ITEMS_MISSING: About = About {
    finds: "An array has neither `items` nor `prefixItems`.",
    why: "A model must guess what to put in the array, and some clients refuse it.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"tags": {"type": "array"}}"#,
        after: r#"{"tags": {"type": "array", "items": {"type": "string"}}}"#,
    },
};

pub const SCHEMA_REF_UNRESOLVED: About = About {
    finds: "A `$ref` points at nothing within its own schema.",
    why: "A client has only this schema, so neither it nor the model can tell what is meant. This often comes from converting an OpenAPI document.",
    example: Example {
        part: Part::Parameters,
        before: r##"{"owner": {"$ref": "#/components/schemas/User"}}"##,
        after: r#"{"owner": {"type": "string"}}"#,
    },
};

pub const SCHEMA_TOO_DEEP: About = About {
    finds: "A tool nests more than 50 levels deep, or the names on the way to one of its schemas pass 1,024 bytes.",
    why: "MCP asks clients to bound the depth that they accept, and names no number. The limit of 50 is our own.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"path": «50 × {"type": "array", "items": »{"type": "string"}«50 × }»}"#,
        after: r#"{"path": {"type": "array", "items": {"type": "string"}}}"#,
    },
};

pub const ANNOTATIONS_INVALID: About = About {
    finds: "A tool's `annotations` are not an object, or a hint or the title has the wrong type.",
    why: "Several clients lose the whole server over one hint that is not a boolean.",
    example: Example {
        part: Part::Tool,
        before: r#"{"annotations": {"readOnlyHint": "true"}}"#,
        after: r#"{"annotations": {"readOnlyHint": true}}"#,
    },
};

pub const X_MCP_HEADER_INVALID: About = About {
    finds: "An `x-mcp-header` is not a valid header name, or stands on a schema that cannot be sent as a header.",
    why: "A client that connects over HTTP must drop the tool.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"region": {"type": "string", "x-mcp-header": "My Region"}}"#,
        after: r#"{"region": {"type": "string", "x-mcp-header": "Region"}}"#,
    },
};

pub const X_MCP_HEADER_UNION_TYPE: About = About {
    finds: "A parameter with `x-mcp-header` has a list of types.",
    why: "A client that expects a single type here may drop the tool.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"region": {"type": ["string", "null"], "x-mcp-header": "Region"}}"#,
        after: r#"{"region": {"type": "string", "x-mcp-header": "Region"}}"#,
    },
};

pub const X_MCP_HEADER_DUPLICATE: About = About {
    finds: "Two parameters have the same `x-mcp-header`, whatever its case.",
    why: "Both values would go into one header, so the tool is invalid.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"from": {"type": "string", "x-mcp-header": "Region"}, "to": {"type": "string", "x-mcp-header": "region"}}"#,
        after: r#"{"from": {"type": "string", "x-mcp-header": "Region"}, "to": {"type": "string", "x-mcp-header": "Target-Region"}}"#,
    },
};

pub const CLIENT_TEXT_CUT: About = About {
    finds: "A tool's description or the server's instructions have more than 4,096 characters.",
    why: "Claude Code cuts the text there, so the model does not read its end.",
    example: Example {
        part: Part::Tool,
        before: r#"{"description": "Finds notes.«200 ×  More about the search.» Never pass a password."}"#,
        after: r#"{"description": "Finds notes. Never pass a password."}"#,
    },
};

pub const CLIENT_NAME_LENGTH: About = About {
    finds: "The names of the server and a tool have 60 or more characters together.",
    why: "Users report that Cursor may drop such a tool.",
    example: Example {
        part: Part::Tool,
        before: r#"{"name": "find_all_notes_of_the_current_user_by_their_text_or_their_title"}"#,
        after: r#"{"name": "find_notes"}"#,
    },
};
