//! What a breaking change is, and why it matters.

use super::{About, Example, Part};

pub const BREAKING: About = About {
    finds: "A caller that worked with the baseline can fail with the new list. For example, a tool or a parameter is removed or renamed, a parameter becomes required or accepts less, or an output field is removed.",
    why: "Saved prompts, scripts and agents that call the tool in the old way stop working. The report shows arguments that are now refused, where it finds some.",
    example: Example {
        part: Part::Schema,
        before: r#"{"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}"#,
        after: r#"{"type": "object", "properties": {"id": {"type": "string"}}}"#,
    },
};
