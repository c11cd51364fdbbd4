//! The kinds of flaws that trouble a client, each with its fix and its explanation.

use crate::list::about::{About, Part};

pub struct Definition {
    pub id: &'static str,
    pub fix: &'static str,
    pub about: About,
}

/// Makes the enum from the table, so that a rule is written down once.
macro_rules! client_rules {
    ($($rule:ident = $definition:expr,)*) => {
        /// A kind of flaw. Its effect depends on the client.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumIter)]
        pub enum ClientRule {
            $($rule),*
        }

        const DEFINITIONS: &[Definition] = &[$($definition),*];
    };
}

impl ClientRule {
    pub fn definition(self) -> &'static Definition {
        &DEFINITIONS[self as usize]
    }

    pub fn id(self) -> &'static str {
        self.definition().id
    }
}

client_rules! {
    RootUnion = Definition {
        id: "root-union",
        fix: "List every parameter under the root `properties`, and say in the description which ones go together.",
        about: About {
            finds: "The input schema has a union, such as `anyOf`, or a similar keyword at its root.",
            why: "Anthropic's and OpenAI's APIs refuse the whole request. VS Code deletes the union, and Claude Code flattens it.",
            part: Part::Schema,
            before: r#"{"type": "object", "properties": {"id": {"type": "string"}, "url": {"type": "string"}}, "anyOf": [{"required": ["id"]}, {"required": ["url"]}]}"#,
            after: r#"{"type": "object", "description": "Give id or url.", "properties": {"id": {"type": "string"}, "url": {"type": "string"}}}"#,
        },
    },
    RootType = Definition {
        id: "root-type",
        fix: "Give the tool an `inputSchema` whose `type` is `object`.",
        about: About {
            finds: "The input schema is missing, or its type is not `object`.",
            why: "Claude Code drops the tool. Gemini CLI and OpenCode lose the whole server.",
            part: Part::Schema,
            before: r#"{"properties": {"id": {"type": "string"}}}"#,
            after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
        },
    },
    RootWithoutProperties = Definition {
        id: "root-without-properties",
        fix: "Add `\"properties\": {}` to the input schema.",
        about: About {
            finds: "The input schema has no `properties`.",
            why: "OpenAI's API refuses the whole request, even if the tool takes no arguments.",
            part: Part::Schema,
            before: r#"{"type": "object"}"#,
            after: r#"{"type": "object", "properties": {}}"#,
        },
    },
    OpenRoot = Definition {
        id: "open-root",
        fix: "Take the free-form arguments in one named parameter of type `object`.",
        about: About {
            finds: "A tool takes only arguments that its schema does not name.",
            why: "OpenCode forbids unnamed arguments, so the model is told that the tool takes none.",
            part: Part::Schema,
            before: r#"{"type": "object", "properties": {}, "additionalProperties": {"type": "string"}}"#,
            after: r#"{"type": "object", "properties": {"labels": {"type": "object", "additionalProperties": {"type": "string"}}}}"#,
        },
    },
    PropertyKey = Definition {
        id: "property-key",
        fix: "Name each top-level parameter with 1 to 64 ASCII letters, digits, `_`, `.` and `-`.",
        about: About {
            finds: "A top-level parameter's name is empty, is too long or has an unusual character.",
            why: "Claude Code drops the tool, and Anthropic's API refuses the whole request.",
            part: Part::Parameters,
            before: r#"{"filter[state]": {"type": "string"}}"#,
            after: r#"{"filter_state": {"type": "string"}}"#,
        },
    },
    ReservedParameter = Definition {
        id: "reserved-parameter",
        fix: "Rename the parameter.",
        about: About {
            finds: "A parameter is named `wait_for_previous`.",
            why: "Gemini CLI adds a parameter of that name to every tool, which replaces yours.",
            part: Part::Parameters,
            before: r#"{"wait_for_previous": {"type": "string"}}"#,
            after: r#"{"wait_for": {"type": "string"}}"#,
        },
    },
    InvalidSchema = Definition {
        id: "invalid-schema",
        fix: "Write that part in a form that is valid in both JSON Schema 2020-12 and draft-07.",
        about: About {
            finds: "A client or a provider cannot read a part of the input schema.",
            why: "Claude Code, Codex and VS Code drop a tool whose schema they cannot read. Anthropic's API refuses the whole request.",
            part: Part::Parameters,
            before: r#"{"price": {"type": "number", "minimum": 0, "exclusiveMinimum": true}}"#,
            after: r#"{"price": {"type": "number", "exclusiveMinimum": 0}}"#,
        },
    },
    BooleanProperty = Definition {
        id: "boolean-property",
        fix: "Write `{}` in place of `true`, and leave out a property that is `false`.",
        about: About {
            finds: "A top-level property's schema is `true` or `false`.",
            why: "JSON Schema allows this, but Gemini CLI and OpenCode can lose the whole server over it.",
            part: Part::Parameters,
            before: r#"{"value": true}"#,
            after: r#"{"value": {}}"#,
        },
    },
    ArrayWithoutItems = Definition {
        id: "array-without-items",
        fix: "Add `items`. If the array may hold anything, `{}` will do.",
        about: About {
            finds: "An array has no `items`.",
            why: "Every chat request in VS Code fails, and OpenAI's API refuses the request. `prefixItems` alone does not help, and that is all that pydantic writes for a tuple, so use a list there.",
            part: Part::Parameters,
            before: r#"{"tags": {"type": "array"}}"#,
            after: r#"{"tags": {"type": "array", "items": {"type": "string"}}}"#,
        },
    },
    PatternEscape = Definition {
        id: "pattern-escape",
        fix: "Write the pattern without `\\p{…}`, or check the value in the server.",
        about: About {
            finds: r#"A `pattern` uses a Unicode property, such as `\p{L}`."#,
            why: "OpenAI's API refuses the whole request.",
            part: Part::Parameters,
            before: r#"{"city": {"type": "string", "pattern": "^\\p{L}+$"}}"#,
            after: r#"{"city": {"type": "string", "description": "Letters only."}}"#,
        },
    },
    EmptyEnumString = Definition {
        id: "empty-enum-string",
        fix: "Remove the empty string, and make the parameter optional.",
        about: About {
            finds: "An `enum` lists the empty string.",
            why: "Gemini's API refuses the whole request.",
            part: Part::Parameters,
            before: r#"{"state": {"type": "string", "enum": ["", "open"]}}"#,
            after: r#"{"state": {"type": "string", "enum": ["open"]}}"#,
        },
    },
    UnusableReference = Definition {
        id: "unusable-reference",
        fix: "Write the target in place, or keep only `description` and `default` beside a `$ref` that resolves.",
        about: About {
            finds: "A `$ref` does not resolve, or has other keywords beside it than `description` and `default`.",
            why: "Gemini's API refuses the whole request.",
            part: Part::Parameters,
            before: r##"{"owner": {"$ref": "#/components/schemas/User"}}"##,
            after: r#"{"owner": {"type": "string"}}"#,
        },
    },
    UntypedDescription = Definition {
        id: "untyped-description",
        fix: "Give that schema a `type`.",
        about: About {
            finds: "A schema has a description but nothing that shows its type.",
            why: "Codex sends an empty schema in its place, so the model never reads the description.",
            part: Part::Parameters,
            before: r#"{"query": {"description": "The text to find."}}"#,
            after: r#"{"query": {"type": "string", "description": "The text to find."}}"#,
        },
    },
    LargeSchema = Definition {
        id: "large-schema",
        fix: "Shorten the descriptions or split the tool, or move what a model must know into the tool's own description.",
        about: About {
            finds: "An input schema has more than 5,000 bytes after Codex has rewritten it.",
            why: "Codex removes every parameter's description. If that is not enough, it removes the definitions, the deep parts and the unions.",
            part: Part::Parameters,
            before: r#"{"query": {"type": "string", "description": "The text to find.«250 ×  More about the syntax.»"}}"#,
            after: r#"{"query": {"type": "string", "description": "The text to find."}}"#,
        },
    },
    OutputRootType = Definition {
        id: "output-root-type",
        fix: "Wrap the result in an object.",
        about: About {
            finds: "The output schema does not have the type `object`.",
            why: "Gemini CLI loses the whole server.",
            part: Part::Tool,
            before: r#"{"outputSchema": {"type": "string"}}"#,
            after: r#"{"outputSchema": {"type": "object", "properties": {"id": {"type": "string"}}}}"#,
        },
    },
    MalformedTool = Definition {
        id: "malformed-tool",
        fix: "Give the field the type that MCP specifies, or leave it out. Do not send `null`.",
        about: About {
            finds: "A field of a tool has another type than MCP specifies, such as a description that is null.",
            why: "Several clients check the list as a whole, so one such field loses every tool.",
            part: Part::Tool,
            before: r#"{"annotations": {"readOnlyHint": "true"}}"#,
            after: r#"{"annotations": {"readOnlyHint": true}}"#,
        },
    },
    NameCharacters = Definition {
        id: "name-characters",
        fix: "Use only ASCII letters, digits and `_` in the name.",
        about: About {
            finds: "A tool's name has a character that a client or a provider does not allow, such as a dot.",
            why: "Clients rename the tool, so descriptions that mention it no longer match. Anthropic's and OpenAI's APIs refuse the whole request. Giving a released tool a new name is a breaking change.",
            part: Part::Tool,
            before: r#"{"name": "notes.find"}"#,
            after: r#"{"name": "notes_find"}"#,
        },
    },
    LongName = Definition {
        id: "long-name",
        fix: "Shorten the tool's name.",
        about: About {
            finds: "A tool's name, with the prefix that a client adds, is longer than the client or the provider allows.",
            why: "The limits lie between 63 and 128 characters. Past them the tool is renamed or dropped, or the request is refused. Giving a released tool a new name is a breaking change.",
            part: Part::Tool,
            before: r#"{"name": "«30 × find_»notes"}"#,
            after: r#"{"name": "find_notes"}"#,
        },
    },
    NameCollision = Definition {
        id: "name-collision",
        fix: "Rename one of the tools.",
        about: About {
            finds: "Two tools have the same name, or get the same name when a client rewrites them.",
            why: "Most clients keep only one of the two, and they differ in which.",
            part: Part::Tools,
            before: r#"[{"name": "find note", "inputSchema": {"type": "object", "properties": {}}}, {"name": "find_note", "inputSchema": {"type": "object", "properties": {}}}]"#,
            after: r#"[{"name": "search_notes", "inputSchema": {"type": "object", "properties": {}}}, {"name": "find_note", "inputSchema": {"type": "object", "properties": {}}}]"#,
        },
    },
    TextCut = Definition {
        id: "text-cut",
        fix: "Shorten the text, or put what matters first.",
        about: About {
            finds: "A client cuts a tool's description or the server's instructions.",
            why: "Claude Code keeps the first 4,096 characters, so the model does not read a warning at the end.",
            part: Part::Tool,
            before: r#"{"description": "Finds notes.«200 ×  More about the search.» Never pass a password."}"#,
            after: r#"{"description": "Finds notes. Never pass a password."}"#,
        },
    },
    NormalizedValue = Definition {
        id: "normalized-value",
        fix: "Use keys and values that NFKC leaves as they are, without invisible characters.",
        about: About {
            finds: "A parameter's name or an allowed value changes under the Unicode normalization NFKC, or has invisible characters.",
            why: "Claude Code shows the model the changed form, so the model sends a value that your server does not expect.",
            part: Part::Parameters,
            before: r#"{"unit": {"type": "string", "enum": ["m²"]}}"#,
            after: r#"{"unit": {"type": "string", "enum": ["m2"]}}"#,
        },
    },
    SecondPage = Definition {
        id: "second-page",
        fix: "Send all tools on the first page.",
        about: About {
            finds: "The server sends its tools on more than one page.",
            why: "Gemini CLI reads only the first page, so it never sees the other tools.",
            part: Part::Pages,
            before: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}], "nextCursor": "2"}, {"tools": [{"name": "count", "inputSchema": {"type": "object", "properties": {}}}]}]"#,
            after: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}, {"name": "count", "inputSchema": {"type": "object", "properties": {}}}]}]"#,
        },
    },
    NullCursor = Definition {
        id: "null-cursor",
        fix: "Leave `nextCursor` out of the last page.",
        about: About {
            finds: "The last page of the list has `nextCursor: null`.",
            why: "Gemini CLI and OpenCode reject the answer and lose the whole server.",
            part: Part::Pages,
            before: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}], "nextCursor": null}]"#,
            after: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}]}]"#,
        },
    },
    NoToolsCapability = Definition {
        id: "no-tools-capability",
        fix: "Declare `tools` among the server's capabilities.",
        about: About {
            finds: "The server lists tools but does not declare the `tools` capability.",
            why: "Some clients, such as Gemini CLI and OpenCode, then never ask for the list.",
            part: Part::Capabilities,
            before: "{}",
            after: r#"{"tools": {}}"#,
        },
    },
    TooManyTools = Definition {
        id: "too-many-tools",
        fix: "Split the server, or let users choose which tools it lists.",
        about: About {
            finds: "The server lists more tools than one request may carry.",
            why: "OpenAI's API takes 128 tools and Gemini's takes 512. The tools of a user's other servers count too.",
            part: Part::Tools,
            before: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}«128 × , {"name": "tool_№", "inputSchema": {"type": "object", "properties": {}}}»]"#,
            after: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}«40 × , {"name": "tool_№", "inputSchema": {"type": "object", "properties": {}}}»]"#,
        },
    },
}
