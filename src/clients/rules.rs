//! The kinds of flaws that trouble a client, each with its fix and its explanation.

use crate::list::about::{About, Part};

/// Makes the enum from the table, so that a rule is written down once.
macro_rules! client_rules {
    ($($rule:ident = $about:expr,)*) => {
        /// A kind of flaw. Its effect depends on the client.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumIter)]
        pub enum ClientRule {
            $($rule),*
        }

        const TABLE: &[About] = &[$($about),*];
    };
}

impl ClientRule {
    pub fn about(self) -> &'static About {
        &TABLE[self as usize]
    }

    pub fn id(self) -> &'static str {
        self.about().id
    }
}

client_rules! {
    RootUnion = About {
        id: "root-union",
        finds: "The input schema has a union, such as `anyOf`, or a similar keyword at its root.",
        why: "Anthropic's and OpenAI's APIs refuse the whole request. VS Code deletes the union, and Claude Code flattens it.",
        fix: "List every parameter under the root `properties`, and say in the description which ones go together.",
        part: Part::Schema,
        before: r#"{"type": "object", "properties": {"id": {"type": "string"}, "url": {"type": "string"}}, "anyOf": [{"required": ["id"]}, {"required": ["url"]}]}"#,
        after: r#"{"type": "object", "description": "Give id or url.", "properties": {"id": {"type": "string"}, "url": {"type": "string"}}}"#,
    },
    RootType = About {
        id: "root-type",
        finds: "The input schema is missing, or its type is not `object`.",
        why: "Claude Code drops the tool. Gemini CLI and OpenCode lose the whole server.",
        fix: "Give the tool an `inputSchema` whose `type` is `object`.",
        part: Part::Schema,
        before: r#"{"properties": {"id": {"type": "string"}}}"#,
        after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
    },
    RootWithoutProperties = About {
        id: "root-without-properties",
        finds: "The input schema has no `properties`.",
        why: "OpenAI's API refuses the whole request, even if the tool takes no arguments.",
        fix: "Add `\"properties\": {}` to the input schema.",
        part: Part::Schema,
        before: r#"{"type": "object"}"#,
        after: r#"{"type": "object", "properties": {}}"#,
    },
    OpenRoot = About {
        id: "open-root",
        finds: "A tool takes only arguments that its schema does not name.",
        why: "OpenCode forbids unnamed arguments, so the model is told that the tool takes none.",
        fix: "Take the free-form arguments in one named parameter of type `object`.",
        part: Part::Schema,
        before: r#"{"type": "object", "properties": {}, "additionalProperties": {"type": "string"}}"#,
        after: r#"{"type": "object", "properties": {"labels": {"type": "object", "additionalProperties": {"type": "string"}}}}"#,
    },
    PropertyKey = About {
        id: "property-key",
        finds: "A top-level parameter's name is empty, is too long or has an unusual character.",
        why: "Claude Code drops the tool, and Anthropic's API refuses the whole request.",
        fix: "Name each top-level parameter with 1 to 64 ASCII letters, digits, `_`, `.` and `-`.",
        part: Part::Parameters,
        before: r#"{"filter[state]": {"type": "string"}}"#,
        after: r#"{"filter_state": {"type": "string"}}"#,
    },
    ReservedParameter = About {
        id: "reserved-parameter",
        finds: "A parameter is named `wait_for_previous`.",
        why: "Gemini CLI adds a parameter of that name to every tool, which replaces yours.",
        fix: "Rename the parameter.",
        part: Part::Parameters,
        before: r#"{"wait_for_previous": {"type": "string"}}"#,
        after: r#"{"wait_for": {"type": "string"}}"#,
    },
    InvalidSchema = About {
        id: "invalid-schema",
        finds: "A client or a provider cannot read a part of the input schema.",
        why: "Claude Code, Codex and VS Code drop a tool whose schema they cannot read. Anthropic's API refuses the whole request.",
        fix: "Write that part in a form that is valid in both JSON Schema 2020-12 and draft-07.",
        part: Part::Parameters,
        before: r#"{"price": {"type": "number", "minimum": 0, "exclusiveMinimum": true}}"#,
        after: r#"{"price": {"type": "number", "exclusiveMinimum": 0}}"#,
    },
    BooleanProperty = About {
        id: "boolean-property",
        finds: "A top-level property's schema is `true` or `false`.",
        why: "JSON Schema allows this, but Gemini CLI and OpenCode can lose the whole server over it.",
        fix: "Write `{}` in place of `true`, and leave out a property that is `false`.",
        part: Part::Parameters,
        before: r#"{"value": true}"#,
        after: r#"{"value": {}}"#,
    },
    ArrayWithoutItems = About {
        id: "array-without-items",
        finds: "An array has no `items`.",
        why: "Every chat request in VS Code fails, and OpenAI's API refuses the request. `prefixItems` alone does not help, and that is all that pydantic writes for a tuple, so use a list there.",
        fix: "Add `items`. If the array may hold anything, `{}` will do.",
        part: Part::Parameters,
        before: r#"{"tags": {"type": "array"}}"#,
        after: r#"{"tags": {"type": "array", "items": {"type": "string"}}}"#,
    },
    PatternEscape = About {
        id: "pattern-escape",
        finds: r#"A `pattern` uses a Unicode property, such as `\p{L}`."#,
        why: "OpenAI's API refuses the whole request.",
        fix: "Write the pattern without `\\p{…}`, or check the value in the server.",
        part: Part::Parameters,
        before: r#"{"city": {"type": "string", "pattern": "^\\p{L}+$"}}"#,
        after: r#"{"city": {"type": "string", "description": "Letters only."}}"#,
    },
    EmptyEnumString = About {
        id: "empty-enum-string",
        finds: "An `enum` lists the empty string.",
        why: "Gemini's API refuses the whole request.",
        fix: "Remove the empty string, and make the parameter optional.",
        part: Part::Parameters,
        before: r#"{"state": {"type": "string", "enum": ["", "open"]}}"#,
        after: r#"{"state": {"type": "string", "enum": ["open"]}}"#,
    },
    UnusableReference = About {
        id: "unusable-reference",
        finds: "A `$ref` does not resolve, or has other keywords beside it than `description` and `default`.",
        why: "Gemini's API refuses the whole request.",
        fix: "Write the target in place, or keep only `description` and `default` beside a `$ref` that resolves.",
        part: Part::Parameters,
        before: r##"{"owner": {"$ref": "#/components/schemas/User"}}"##,
        after: r#"{"owner": {"type": "string"}}"#,
    },
    UntypedDescription = About {
        id: "untyped-description",
        finds: "A schema has a description but nothing that shows its type.",
        why: "Codex sends an empty schema in its place, so the model never reads the description.",
        fix: "Give that schema a `type`.",
        part: Part::Parameters,
        before: r#"{"query": {"description": "The text to find."}}"#,
        after: r#"{"query": {"type": "string", "description": "The text to find."}}"#,
    },
    LargeSchema = About {
        id: "large-schema",
        finds: "An input schema has more than 5,000 bytes after Codex has rewritten it.",
        why: "Codex removes every parameter's description. If that is not enough, it removes the definitions, the deep parts and the unions.",
        fix: "Shorten the descriptions or split the tool, or move what a model must know into the tool's own description.",
        part: Part::Parameters,
        before: r#"{"query": {"type": "string", "description": "The text to find.«250 ×  More about the syntax.»"}}"#,
        after: r#"{"query": {"type": "string", "description": "The text to find."}}"#,
    },
    OutputRootType = About {
        id: "output-root-type",
        finds: "The output schema does not have the type `object`.",
        why: "Gemini CLI loses the whole server.",
        fix: "Wrap the result in an object.",
        part: Part::Tool,
        before: r#"{"outputSchema": {"type": "string"}}"#,
        after: r#"{"outputSchema": {"type": "object", "properties": {"id": {"type": "string"}}}}"#,
    },
    MalformedTool = About {
        id: "malformed-tool",
        finds: "A field of a tool has another type than MCP specifies, such as a description that is null.",
        why: "Several clients check the list as a whole, so one such field loses every tool.",
        fix: "Give the field the type that MCP specifies, or leave it out. Do not send `null`.",
        part: Part::Tool,
        before: r#"{"annotations": {"readOnlyHint": "true"}}"#,
        after: r#"{"annotations": {"readOnlyHint": true}}"#,
    },
    NameCharacters = About {
        id: "name-characters",
        finds: "A tool's name has a character that a client or a provider does not allow, such as a dot.",
        why: "Clients rename the tool, so descriptions that mention it no longer match. Anthropic's and OpenAI's APIs refuse the whole request. Giving a released tool a new name is a breaking change.",
        fix: "Use only ASCII letters, digits and `_` in the name.",
        part: Part::Tool,
        before: r#"{"name": "notes.find"}"#,
        after: r#"{"name": "notes_find"}"#,
    },
    LongName = About {
        id: "long-name",
        finds: "A tool's name, with the prefix that a client adds, is longer than the client or the provider allows.",
        why: "The limits lie between 63 and 128 characters. Past them the tool is renamed or dropped, or the request is refused. Giving a released tool a new name is a breaking change.",
        fix: "Shorten the tool's name.",
        part: Part::Tool,
        before: r#"{"name": "«30 × find_»notes"}"#,
        after: r#"{"name": "find_notes"}"#,
    },
    NameCollision = About {
        id: "name-collision",
        finds: "Two tools have the same name, or get the same name when a client rewrites them.",
        why: "Most clients keep only one of the two, and they differ in which.",
        fix: "Rename one of the tools.",
        part: Part::Tools,
        before: r#"[{"name": "find note", "inputSchema": {"type": "object", "properties": {}}}, {"name": "find_note", "inputSchema": {"type": "object", "properties": {}}}]"#,
        after: r#"[{"name": "search_notes", "inputSchema": {"type": "object", "properties": {}}}, {"name": "find_note", "inputSchema": {"type": "object", "properties": {}}}]"#,
    },
    TextCut = About {
        id: "text-cut",
        finds: "A client cuts a tool's description or the server's instructions.",
        why: "Claude Code keeps the first 4,096 characters, so the model does not read a warning at the end.",
        fix: "Shorten the text, or put what matters first.",
        part: Part::Tool,
        before: r#"{"description": "Finds notes.«200 ×  More about the search.» Never pass a password."}"#,
        after: r#"{"description": "Finds notes. Never pass a password."}"#,
    },
    NormalizedValue = About {
        id: "normalized-value",
        finds: "A parameter's name or an allowed value changes under the Unicode normalization NFKC, or has invisible characters.",
        why: "Claude Code shows the model the changed form, so the model sends a value that your server does not expect.",
        fix: "Use keys and values that NFKC leaves as they are, without invisible characters.",
        part: Part::Parameters,
        before: r#"{"unit": {"type": "string", "enum": ["m²"]}}"#,
        after: r#"{"unit": {"type": "string", "enum": ["m2"]}}"#,
    },
    SecondPage = About {
        id: "second-page",
        finds: "The server sends its tools on more than one page.",
        why: "Gemini CLI reads only the first page, so it never sees the other tools.",
        fix: "Send all tools on the first page.",
        part: Part::Pages,
        before: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}], "nextCursor": "2"}, {"tools": [{"name": "count", "inputSchema": {"type": "object", "properties": {}}}]}]"#,
        after: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}, {"name": "count", "inputSchema": {"type": "object", "properties": {}}}]}]"#,
    },
    NullCursor = About {
        id: "null-cursor",
        finds: "The last page of the list has `nextCursor: null`.",
        why: "Gemini CLI and OpenCode reject the answer and lose the whole server.",
        fix: "Leave `nextCursor` out of the last page.",
        part: Part::Pages,
        before: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}], "nextCursor": null}]"#,
        after: r#"[{"tools": [{"name": "find", "inputSchema": {"type": "object", "properties": {}}}]}]"#,
    },
    NoToolsCapability = About {
        id: "no-tools-capability",
        finds: "The server lists tools but does not declare the `tools` capability.",
        why: "Some clients, such as Gemini CLI and OpenCode, then never ask for the list.",
        fix: "Declare `tools` among the server's capabilities.",
        part: Part::Capabilities,
        before: "{}",
        after: r#"{"tools": {}}"#,
    },
    TooManyTools = About {
        id: "too-many-tools",
        finds: "The server lists more tools than one request may carry.",
        why: "OpenAI's API takes 128 tools and Gemini's takes 512. The tools of a user's other servers count too.",
        fix: "Split the server, or let users choose which tools it lists.",
        part: Part::Tools,
        before: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}«128 × , {"name": "tool_№", "inputSchema": {"type": "object", "properties": {}}}»]"#,
        after: r#"[{"name": "find", "inputSchema": {"type": "object", "properties": {}}}«40 × , {"name": "tool_№", "inputSchema": {"type": "object", "properties": {}}}»]"#,
    },
}
