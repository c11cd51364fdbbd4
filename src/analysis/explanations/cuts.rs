//! What each kind of cut finds, and why it matters.

use super::{About, Example, Part};

pub const UNUSED_DEFS: About = About {
    finds: "A schema has definitions that no `$ref` reaches.",
    why: "They cost tokens and describe nothing that a caller can send.",
    example: Example {
        part: Part::Schema,
        before: r#"{"type": "object", "properties": {"id": {"type": "string"}}, "$defs": {"Tag": {"type": "string"}}}"#,
        after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
    },
};

pub const GENERATED_TITLE: About = About {
    finds: "A `title` only repeats the name of its parameter, definition or tool.",
    why: "The model already sees the name, so you pay for it twice.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"user_id": {"title": "User Id", "type": "string"}}"#,
        after: r#"{"user_id": {"type": "string"}}"#,
    },
};

pub const REDUNDANT_SCHEMA_KEYWORD: About = About {
    finds: "A keyword says what would hold without it.",
    why: "It costs tokens in each schema and changes nothing.",
    example: Example {
        part: Part::Schema,
        before: r#"{"type": "object", "properties": {"id": {"type": "string"}}, "required": [], "additionalProperties": true}"#,
        after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
    },
};

pub const NEEDLESS_DIALECT: About = About {
    finds: "A schema declares draft-07 but means the same in 2020-12.",
    why: "The address costs tokens in every tool. It is kept wherever a keyword, such as `format`, would mean something else without it.",
    example: Example {
        part: Part::Schema,
        before: r#"{"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": {"id": {"type": "string"}}}"#,
        after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
    },
};

pub const DOCSTRING_INDENT: About = About {
    finds: "A description still has the indentation of the source code around it.",
    why: "The spaces cost tokens and tell a model nothing.",
    example: Example {
        part: Part::Tool,
        before: r#"{"description": "\n    Finds notes.\n    The newest come first.\n    "}"#,
        after: r#"{"description": "Finds notes.\nThe newest come first."}"#,
    },
};

pub const INLINE_ICON: About = About {
    finds: "An icon is embedded as a `data:` address.",
    why: "Encoded images make the list much larger. They cost tokens only where a program passes the whole definition to a model.",
    example: Example {
        part: Part::Tool,
        before: r#"{"icons": [{"src": "data:image/png;base64,«40 × iVBORw0KGgo»"}]}"#,
        after: r#"{"icons": [{"src": "https://example.com/find.png"}]}"#,
    },
};

pub const DESCRIPTION_REPEATS_PARAMETERS: About = About {
    finds: "A tool's description explains parameters that its schema also describes.",
    why: "The model reads both. Check that the lines say nothing that the schema lacks.",
    example: Example {
        part: Part::Tool,
        before: r#"{"description": "Finds notes.\n\nArgs:\n  query: The text to find.", "inputSchema": {"type": "object", "properties": {"query": {"type": "string", "description": "The text to find."}}}}"#,
        after: r#"{"description": "Finds notes.", "inputSchema": {"type": "object", "properties": {"query": {"type": "string", "description": "The text to find."}}}}"#,
    },
};

pub const LARGE_ENUM: About = About {
    finds: "An `enum` costs 150 tokens or more.",
    why: "A model often knows the values already, as with countries or time zones. Without the list, your server must check the value.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"zone": {"type": "string", "enum": [«60 × "zone-№", »"zone-61"]}}"#,
        after: r#"{"zone": {"type": "string", "description": "From zone-1 to zone-61."}}"#,
    },
};

pub const LONG_DESCRIPTION: About = About {
    finds: "A tool's description costs 300 tokens or more, or a parameter's costs 100 or more.",
    why: "The whole text is paid for whenever the tool is loaded, even if it is never called.",
    example: Example {
        part: Part::Tool,
        before: r#"{"description": "Finds notes.«70 ×  More about the search.»"}"#,
        after: r#"{"description": "Finds notes."}"#,
    },
};

pub const DUPLICATE_DESCRIPTION: About = About {
    finds: "A description of 30 tokens or more stands earlier in the list too.",
    why: "Each copy is paid for, and equal texts do not help a model to choose between tools.",
    example: Example {
        part: Part::Tools,
        before: r#"[{"name": "find", "description": "Works on the notes of the user who is signed in. Notes in the bin are left out, and so are notes that other people have shared but that the user has not yet opened.", "inputSchema": {"type": "object", "properties": {}}}, {"name": "count", "description": "Works on the notes of the user who is signed in. Notes in the bin are left out, and so are notes that other people have shared but that the user has not yet opened.", "inputSchema": {"type": "object", "properties": {}}}]"#,
        after: r#"[{"name": "find", "description": "Works on the notes of the user who is signed in. Notes in the bin are left out, and so are notes that other people have shared but that the user has not yet opened.", "inputSchema": {"type": "object", "properties": {}}}, {"name": "count", "description": "Counts the notes that find would return.", "inputSchema": {"type": "object", "properties": {}}}]"#,
    },
};

pub const DEEP_NESTING: About = About {
    finds: "An object with properties lies more than 4 schemas deep.",
    why: "Deep fields cost many tokens, and few calls may need them. A model cannot fill in fields that it no longer sees.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"filter": «4 × {"type": "object", "properties": {"level№": »{"type": "object", "properties": {"id": {"type": "string"}}}«4 × }}»}"#,
        after: r#"{"filter": «4 × {"type": "object", "properties": {"level№": »{"type": "object"}«4 × }}»}"#,
    },
};

pub const REPEATED_PARAMETER: About = About {
    finds: "Four or more tools describe a parameter of the same name in the same words.",
    why: "Even a short text adds up when many tools carry it.",
    example: Example {
        part: Part::Tools,
        before: r#"[«3 × {"name": "tool_№", "inputSchema": {"type": "object", "properties": {"owner": {"type": "string", "description": "The account that owns it."}}}}, »{"name": "last", "inputSchema": {"type": "object", "properties": {"owner": {"type": "string", "description": "The account that owns it."}}}}]"#,
        after: r#"[{"name": "first", "inputSchema": {"type": "object", "properties": {"owner": {"type": "string", "description": "The account that owns it."}}}}«3 × , {"name": "tool_№", "inputSchema": {"type": "object", "properties": {"owner": {"type": "string"}}}}»]"#,
    },
};

pub const OUTPUT_DESCRIPTIONS: About = About {
    finds: "An output schema has descriptions.",
    why: "Many clients never show an output schema to the model. The texts still make the list larger, though they may help people who write code against it.",
    example: Example {
        part: Part::Tool,
        before: r#"{"outputSchema": {"type": "object", "properties": {"id": {"type": "string", "description": "The id of the note."}}}}"#,
        after: r#"{"outputSchema": {"type": "object", "properties": {"id": {"type": "string"}}}}"#,
    },
};

pub const NULLABLE_OPTIONAL: About = About {
    finds: "An optional parameter has null as its default, often with a branch that allows null.",
    why: "Pydantic writes this for optional parameters, and it is several times as long as the plain type.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"tag": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null}}"#,
        after: r#"{"tag": {"type": "string"}}"#,
    },
};

pub const GENERATED_PATTERN: About = About {
    finds: "A `format` has the `pattern` beside it that zod 4 generates.",
    why: "The pattern is long, and the format already tells a model what to write.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"id": {"type": "string", "format": "uuid", "pattern": "^([0-9a-fA-F]{8}-[0-9a-fA-F]{4}-[1-8][0-9a-fA-F]{3}-[89abAB][0-9a-fA-F]{3}-[0-9a-fA-F]{12})$"}}"#,
        after: r#"{"id": {"type": "string", "format": "uuid"}}"#,
    },
};

pub const GENERATED_BOUNDS: About = About {
    finds: "A number is bounded by JavaScript's largest safe integer.",
    why: "The long numbers cost tokens and rule out no value that a model is likely to send.",
    example: Example {
        part: Part::Parameters,
        before: r#"{"page": {"type": "integer", "minimum": -9007199254740991, "maximum": 9007199254740991}}"#,
        after: r#"{"page": {"type": "integer"}}"#,
    },
};

pub const REPEATED_SUBSCHEMA: About = About {
    finds: "The same schema stands more than once within one of a tool's schemas.",
    why: "Each copy is paid for in full, while a reference costs a few tokens.",
    example: Example {
        part: Part::Schema,
        before: r#"{"type": "object", "properties": {"from": {"type": "object", "properties": {"street": {"type": "string"}, "town": {"type": "string"}, "postcode": {"type": "string"}, "country": {"type": "string"}}}, "to": {"type": "object", "properties": {"street": {"type": "string"}, "town": {"type": "string"}, "postcode": {"type": "string"}, "country": {"type": "string"}}}}}"#,
        after: r##"{"type": "object", "properties": {"from": {"$ref": "#/$defs/place"}, "to": {"$ref": "#/$defs/place"}}, "$defs": {"place": {"type": "object", "properties": {"street": {"type": "string"}, "town": {"type": "string"}, "postcode": {"type": "string"}, "country": {"type": "string"}}}}}"##,
    },
};
