//! The shape that MCP gives a tool. Each client's SDK checks it, with a few exceptions of its own.

use crate::json::Json;
use crate::text::phrases::{quoted, series};

#[derive(Clone, Copy)]
enum FieldShape {
    /// Of this JSON type, if it is there.
    Optional(&'static str),
    Required(&'static str),
    OneOf(&'static [&'static str]),
}

use FieldShape::{OneOf, Optional, Required};

/// Each field by its pointer, in which `*` stands for each item of an array.
const FIELDS: [(&str, FieldShape); 26] = [
    ("/name", Required("string")),
    ("/title", Optional("string")),
    ("/description", Optional("string")),
    ("/icons", Optional("array")),
    ("/icons/*", Optional("object")),
    ("/icons/*/src", Required("string")),
    ("/icons/*/mimeType", Optional("string")),
    ("/icons/*/sizes", Optional("array")),
    ("/icons/*/sizes/*", Optional("string")),
    ("/icons/*/theme", OneOf(&["light", "dark"])),
    ("/_meta", Optional("object")),
    ("/execution", Optional("object")),
    (
        "/execution/taskSupport",
        OneOf(&["forbidden", "optional", "required"]),
    ),
    ("/inputSchema/properties", Optional("object")),
    ("/inputSchema/required", Optional("array")),
    ("/inputSchema/required/*", Optional("string")),
    ("/outputSchema", Optional("object")),
    ("/outputSchema/properties", Optional("object")),
    ("/outputSchema/required", Optional("array")),
    ("/outputSchema/required/*", Optional("string")),
    ("/annotations", Optional("object")),
    ("/annotations/title", Optional("string")),
    ("/annotations/readOnlyHint", Optional("boolean")),
    ("/annotations/destructiveHint", Optional("boolean")),
    ("/annotations/idempotentHint", Optional("boolean")),
    ("/annotations/openWorldHint", Optional("boolean")),
];

/// A field that does not have MCP's shape.
pub struct Misfit {
    pub path: String,
    /// It is an optional member that is `null`, which some SDKs read as absent.
    pub is_null: bool,
    pub message: String,
}

impl Misfit {
    pub fn is_within(&self, field: &str) -> bool {
        self.path.starts_with(field)
    }
}

pub fn misfits(tool: &Json) -> Vec<Misfit> {
    let mut found = Vec::new();
    for (pattern, shape) in FIELDS {
        visit(tool, &mut String::new(), &pattern[1..], shape, &mut found);
    }
    found
}

/// `parent` stands at `path`, and `pattern` leads from it to the field.
fn visit(
    parent: &Json,
    path: &mut String,
    pattern: &str,
    shape: FieldShape,
    found: &mut Vec<Misfit>,
) {
    let (step, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
    let children: Vec<_> = match parent {
        Json::Array(items) if step == "*" => {
            let numbered = items.iter().enumerate();
            numbered
                .map(|(index, item)| (index.to_string(), Some(item)))
                .collect()
        }
        Json::Object(_) if step != "*" => vec![(step.to_owned(), parent.get(step))],
        _ => return,
    };
    for (key, child) in children {
        let length = path.len();
        path.extend(["/", &key]);
        match child {
            Some(child) if !rest.is_empty() => visit(child, path, rest, shape, found),
            None if !rest.is_empty() => {}
            _ => found.extend(complaint(&key, child, shape).map(|message| Misfit {
                path: path.clone(),
                is_null: child == Some(&Json::Null) && step != "*" && !matches!(shape, Required(_)),
                message,
            })),
        }
        path.truncate(length);
    }
}

fn complaint(key: &str, value: Option<&Json>, shape: FieldShape) -> Option<String> {
    let needed = match (shape, value) {
        (Required(_), None) if key == "name" => return Some("The tool has no name.".to_owned()),
        (Required(_), None) => return Some(format!("MCP needs `{key}` here.")),
        (Optional(kind) | Required(kind), Some(value)) if value.type_name() != kind => {
            format!("a value of type `{kind}`")
        }
        (OneOf(choices), Some(value)) if !choices.contains(&value.as_str().unwrap_or_default()) => {
            let choices = choices.iter().map(|choice| quoted(choice));
            format!("one of {}", series(choices, usize::MAX))
        }
        _ => return None,
    };
    let found = quoted(&value?.canonical());
    Some(format!("{found} stands where MCP needs {needed}."))
}
