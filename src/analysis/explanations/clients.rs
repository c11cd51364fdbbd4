//! What each client rule finds, and why it matters.

use super::{About, Example, Part};
use crate::clients::ClientRule;

pub fn about(rule: ClientRule) -> About {
    match rule {
        ClientRule::RootUnion => ROOT_UNION,
        ClientRule::RootType => ROOT_TYPE,
        ClientRule::RootWithoutProperties => ROOT_WITHOUT_PROPERTIES,
        ClientRule::OpenRoot => OPEN_ROOT,
        ClientRule::PropertyKey => PROPERTY_KEY,
        ClientRule::ReservedParameter => RESERVED_PARAMETER,
        ClientRule::InvalidSchema => INVALID_SCHEMA,
        ClientRule::BooleanProperty => BOOLEAN_PROPERTY,
        ClientRule::ArrayWithoutItems => ARRAY_WITHOUT_ITEMS,
        ClientRule::PatternEscape => PATTERN_ESCAPE,
        ClientRule::EmptyEnumString => EMPTY_ENUM_STRING,
        ClientRule::UnusableReference => UNUSABLE_REFERENCE,
        ClientRule::UntypedDescription => UNTYPED_DESCRIPTION,
        ClientRule::LargeSchema => LARGE_SCHEMA,
        ClientRule::OutputRootType => OUTPUT_ROOT_TYPE,
        ClientRule::MalformedTool => MALFORMED_TOOL,
        ClientRule::NameCharacters => NAME_CHARACTERS,
        ClientRule::LongName => LONG_NAME,
        ClientRule::NameCollision => NAME_COLLISION,
        ClientRule::TextCut => TEXT_CUT,
        ClientRule::NormalizedValue => NORMALIZED_VALUE,
        ClientRule::SecondPage => SECOND_PAGE,
        ClientRule::NullCursor => NULL_CURSOR,
        ClientRule::NoToolsCapability => NO_TOOLS_CAPABILITY,
        ClientRule::TooManyTools => TOO_MANY_TOOLS,
    }
}

const ROOT_UNION: About = About {
    finds: "The input schema has a union, such as `anyOf`, or a similar keyword at its root.",
    why: "Anthropic's and OpenAI's APIs refuse the whole request. VS Code deletes the union, and Claude Code flattens it.",
    example: Example {
        part: Part::Schema,
        before: r#"{"type": "object", "properties": {"id": {"type": "string"}, "url": {"type": "string"}}, "anyOf": [{"required": ["id"]}, {"required": ["url"]}]}"#,
        after: r#"{"type": "object", "description": "Give id or url.", "properties": {"id": {"type": "string"}, "url": {"type": "string"}}}"#,
    },
};

const ROOT_TYPE: About = About {
    finds: "The input schema is missing, or its type is not `object`.",
    why: "Claude Code drops the tool. Gemini CLI and OpenCode lose the whole server.",
    example: Example {
        part: Part::Schema,
        before: r#"{"properties": {"id": {"type": "string"}}}"#,
        after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
    },
};

const ROOT_WITHOUT_PROPERTIES: About = About {
    finds: "The input schema has no `properties`.",
    why: "OpenAI's API refuses the whole request, even if the tool takes no arguments.",
    example: Example {
        part: Part::Schema,
        before: r#"{"type": "object"}"#,
        after: r#"{"type": "object", "properties": {}}"#,
    },
};

const OPEN_ROOT: About = About {
    finds: "A tool takes only arguments that its schema does not name.",
    why: "OpenCode forbids unnamed arguments, so the model is told that the tool takes none.",
    example: Example {
        part: Part::Schema,
        before: r#"{"type": "object", "properties": {}, "additionalProperties": {"type": "string"}}"#,
        after: r#"{"type": "object", "properties": {"labels": {"type": "object", "additionalProperties": {"type": "string"}}}}"#,
    },
};

const PROPERTY_KEY: About = About {
    finds: "A top-level parameter's name is empty, is too long or has an unusual character.",
    why: "Claude Code drops the tool, and Anthropic's API refuses the whole request.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"filter[state]": {"type": "string"}}"#,
        after: r#"{"filter_state": {"type": "string"}}"#,
    },
};

const RESERVED_PARAMETER: About = About {
    finds: "A parameter is named `wait_for_previous`.",
    why: "Gemini CLI adds a parameter of that name to every tool, which replaces yours.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"wait_for_previous": {"type": "string"}}"#,
        after: r#"{"wait_for": {"type": "string"}}"#,
    },
};

const INVALID_SCHEMA: About = About {
    finds: "A client or a provider cannot read a part of the input schema.",
    why: "Claude Code, Codex and VS Code drop a tool whose schema they cannot read. Anthropic's API refuses the whole request.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"price": {"type": "number", "minimum": 0, "exclusiveMinimum": true}}"#,
        after: r#"{"price": {"type": "number", "exclusiveMinimum": 0}}"#,
    },
};

const BOOLEAN_PROPERTY: About = About {
    finds: "A top-level property's schema is `true` or `false`.",
    why: "JSON Schema allows this, but Gemini CLI and OpenCode can lose the whole server over it.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"value": true}"#,
        after: r#"{"value": {}}"#,
    },
};

const ARRAY_WITHOUT_ITEMS: About = About {
    finds: "An array has no `items`.",
    why: "Every chat request in VS Code fails, and OpenAI's API refuses the request. `prefixItems` alone does not help, and that is all that pydantic writes for a tuple, so use a list there.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"tags": {"type": "array"}}"#,
        after: r#"{"tags": {"type": "array", "items": {"type": "string"}}}"#,
    },
};

const PATTERN_ESCAPE: About = About {
    finds: r#"A `pattern` uses a Unicode property, such as `\p{L}`."#,
    why: "OpenAI's API refuses the whole request.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"city": {"type": "string", "pattern": "^\\p{L}+$"}}"#,
        after: r#"{"city": {"type": "string", "description": "Letters only."}}"#,
    },
};

const EMPTY_ENUM_STRING: About = About {
    finds: "An `enum` lists the empty string.",
    why: "Gemini's API refuses the whole request.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"state": {"type": "string", "enum": ["", "open"]}}"#,
        after: r#"{"state": {"type": "string", "enum": ["open"]}}"#,
    },
};

const UNUSABLE_REFERENCE: About = About {
    finds: "A `$ref` does not resolve, or has other keywords beside it than `description` and `default`.",
    why: "Gemini's API refuses the whole request.",
    example: Example {
        part: Part::Parameters,
        before: r##"{"owner": {"$ref": "#/components/schemas/User"}}"##,
        after: r#"{"owner": {"type": "string"}}"#,
    },
};

const UNTYPED_DESCRIPTION: About = About {
    finds: "A schema has a description but nothing that shows its type.",
    why: "Codex sends an empty schema in its place, so the model never reads the description.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"query": {"description": "The text to find."}}"#,
        after: r#"{"query": {"type": "string", "description": "The text to find."}}"#,
    },
};

const LARGE_SCHEMA: About = About {
    finds: "An input schema has more than 5,000 bytes after Codex has rewritten it.",
    why: "Codex removes every parameter's description. If that is not enough, it removes the definitions, the deep parts and the unions.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"query": {"type": "string", "description": "The text to find.«250 ×  More about the syntax.»"}}"#,
        after: r#"{"query": {"type": "string", "description": "The text to find."}}"#,
    },
};

const OUTPUT_ROOT_TYPE: About = About {
    finds: "The output schema does not have the type `object`.",
    why: "Gemini CLI loses the whole server.",
    example: Example {
        part: Part::Tool,
        before: r#"{"outputSchema": {"type": "string"}}"#,
        after: r#"{"outputSchema": {"type": "object", "properties": {"id": {"type": "string"}}}}"#,
    },
};

const MALFORMED_TOOL: About = About {
    finds: "A field of a tool has another type than MCP specifies, such as a description that is null.",
    why: "Several clients check the list as a whole, so one such field loses every tool.",
    example: Example {
        part: Part::Tool,
        before: r#"{"annotations": {"readOnlyHint": "true"}}"#,
        after: r#"{"annotations": {"readOnlyHint": true}}"#,
    },
};

const NAME_CHARACTERS: About = About {
    finds: "A tool's name has a character that a client or a provider does not allow, such as a dot.",
    why: "Clients rename the tool, so descriptions that mention it no longer match. Anthropic's and OpenAI's APIs refuse the whole request. Giving a released tool a new name is a breaking change.",
    example: Example {
        part: Part::Tool,
        before: r#"{"name": "notes.find"}"#,
        after: r#"{"name": "notes_find"}"#,
    },
};

const LONG_NAME: About = About {
    finds: "A tool's name, with the prefix that a client adds, is longer than the client or the provider allows.",
    why: "The limits lie between 63 and 128 characters. Past them the tool is renamed or dropped, or the request is refused. Giving a released tool a new name is a breaking change.",
    example: Example {
        part: Part::Tool,
        before: r#"{"name": "«30 × find_»notes"}"#,
        after: r#"{"name": "find_notes"}"#,
    },
};

const NAME_COLLISION: About = About {
    finds: "Two tools have the same name, or get the same name when a client rewrites them.",
    why: "Most clients keep only one of the two, and they differ in which.",
    example: Example {
        part: Part::Tools,
        before: r#"[{"name": "find note", "inputSchema": {"type": "object", "properties": {}}}, {"name": "find_note", "inputSchema": {"type": "object", "properties": {}}}]"#,
        after: r#"[{"name": "search_notes", "inputSchema": {"type": "object", "properties": {}}}, {"name": "find_note", "inputSchema": {"type": "object", "properties": {}}}]"#,
    },
};

const TEXT_CUT: About = About {
    finds: "A client cuts a tool's description or the server's instructions.",
    why: "Claude Code keeps the first 4,096 characters, so the model does not read a warning at the end.",
    example: Example {
        part: Part::Tool,
        before: r#"{"description": "Finds notes.«200 ×  More about the search.» Never pass a password."}"#,
        after: r#"{"description": "Finds notes. Never pass a password."}"#,
    },
};

const NORMALIZED_VALUE: About = About {
    finds: "A parameter's name or an allowed value changes under the Unicode normalization NFKC, or has invisible characters.",
    why: "Claude Code shows the model the changed form, so the model sends a value that your server does not expect.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"unit": {"type": "string", "enum": ["m²"]}}"#,
        after: r#"{"unit": {"type": "string", "enum": ["m2"]}}"#,
    },
};

const SECOND_PAGE: About = About {
    finds: "The server sends its tools on more than one page.",
    why: "Gemini CLI reads only the first page, so it never sees the other tools.",
    example: Example {
        part: Part::Pages,
        before: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}], "nextCursor": "2"}, {"tools": [{"name": "count", "inputSchema": {"type": "object", "properties": {}}}]}]"#,
        after: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}, {"name": "count", "inputSchema": {"type": "object", "properties": {}}}]}]"#,
    },
};

const NULL_CURSOR: About = About {
    finds: "The last page of the list has `nextCursor: null`.",
    why: "Gemini CLI and OpenCode reject the answer and lose the whole server.",
    example: Example {
        part: Part::Pages,
        before: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}], "nextCursor": null}]"#,
        after: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}]}]"#,
    },
};

const NO_TOOLS_CAPABILITY: About = About {
    finds: "The server lists tools but does not declare the `tools` capability.",
    why: "Some clients, such as Gemini CLI and OpenCode, then never ask for the list.",
    example: Example {
        part: Part::Capabilities,
        before: "{}",
        after: r#"{"tools": {}}"#,
    },
};

const TOO_MANY_TOOLS: About = About {
    finds: "The server lists more tools than one request may carry.",
    why: "OpenAI's API takes 128 tools and Gemini's takes 512. The tools of a user's other servers count too.",
    example: Example {
        part: Part::Tools,
        before: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}«128 × , {"name": "tool_№", "inputSchema": {"type": "object", "properties": {}}}»]"#,
        after: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}«40 × , {"name": "tool_№", "inputSchema": {"type": "object", "properties": {}}}»]"#,
    },
};
