//! The comment above a property, which has its description and the rules that a type cannot say.

use itertools::Itertools;

use super::is_space;
use super::typescript::{Failure, truthy};
use crate::clients::view::utf16_length;
use crate::json::Json;
use crate::json::schema::types;

/// The widest that a comment on one line may be, without its marks.
const WIDTH: usize = 120 - "/**  */".len();
/// Zod writes this bound on every integer.
const LARGEST_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;
/// In the client's order. `integer` stands for the type.
const TAGS: [&str; 15] = [
    "deprecated",
    "default",
    "format",
    "integer",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "pattern",
    "minItems",
    "maxItems",
    "uniqueItems",
];

/// It is empty, or ends in a line break.
pub fn comment(property: &Json, indent: &str) -> Result<String, Failure> {
    if let Some(Json::Bool(_) | Json::Number(..) | Json::Object(_)) = property.get("type") {
        return Err(Failure::Unreadable);
    }
    let mut lines = notes(property, indent.len())?;
    for (label, schema) in contents(property) {
        let notes = notes(schema, indent.len() + label.len())?;
        lines.extend(
            notes
                .into_iter()
                .enumerate()
                .map(|(index, line)| match index {
                    0 => format!("{label}{line}"),
                    _ if line.is_empty() => line,
                    _ => format!("  {line}"),
                }),
        );
    }
    let lines = Vec::from_iter(lines.iter().map(|line| line.replace("*/", "* /")));
    let starred = |line: &String| match line.as_str() {
        "" => format!("{indent} *\n"),
        _ => format!("{indent} * {line}\n"),
    };
    Ok(match &lines[..] {
        [] => String::new(),
        [line] if indent.len() + utf16_length(line) <= WIDTH => format!("{indent}/** {line} */\n"),
        _ => format!(
            "{indent}/**\n{}{indent} */\n",
            lines.iter().map(starred).join("")
        ),
    })
}

/// The schemas of its items and its unnamed values, whose notes follow its own under a label.
fn contents(property: &Json) -> impl Iterator<Item = (&'static str, &Json)> {
    let types = types(property);
    let items = truthy(property, "items").filter(|_| types.contains(&"array"));
    let is_object = types.contains(&"object") || truthy(property, "properties").is_some();
    let values = property.get("additionalProperties").filter(|_| is_object);
    let label = match property.members("properties").next() {
        Some(_) => "Each additional value: ",
        None => "Each value: ",
    };
    let items = items.map(|items| ("Each item: ", items));
    items
        .into_iter()
        .chain(values.map(|values| (label, values)))
}

/// The description's lines and then the tags, or both on one line if that fits from `column` on.
fn notes(schema: &Json, column: usize) -> Result<Vec<String>, Failure> {
    let description = match (schema, schema.given("description")) {
        (Json::Null, _) => return Err(Failure::Unreadable),
        (_, None) => "",
        (_, Some(description)) => description.as_str().ok_or(Failure::Unreadable)?,
    };
    let lines = description.trim_end_matches(is_space).split('\n');
    let lines = lines.map(|line| line.trim_end_matches(is_space));
    let mut lines = Vec::from_iter(lines.skip_while(|line| line.is_empty()));
    let tags = TAGS.iter().filter_map(|name| tag(schema, name)).join(" ");
    if !tags.is_empty() {
        if let [line] = lines[..] {
            let joined = format!("{}. {tags}", line.strip_suffix('.').unwrap_or(line));
            if !tags.contains('\n') && column + utf16_length(&joined) <= WIDTH {
                return Ok(vec![joined]);
            }
        }
        lines.extend(tags.split('\n'));
    }
    Ok(lines.into_iter().map(str::to_owned).collect())
}

fn tag(schema: &Json, name: &str) -> Option<String> {
    let is_integer = || schema.text("type") == Some("integer");
    if name == "integer" {
        return is_integer().then(|| "@integer".to_owned());
    }
    let value = schema.get(name)?;
    let is_bound = |bound: f64| is_integer() && *value == Json::from(bound);
    let text = match name {
        "deprecated" => return (*value == Json::Bool(true)).then(|| "@deprecated".to_owned()),
        "default" => value.canonical(),
        "format" | "pattern" => value.as_str()?.to_owned(),
        "uniqueItems" => (*value == Json::Bool(true)).then(|| value.canonical())?,
        "minimum" if is_bound(-LARGEST_SAFE_INTEGER) => return None,
        "maximum" if is_bound(LARGEST_SAFE_INTEGER) => return None,
        _ => matches!(value, Json::Number(..)).then(|| value.canonical())?,
    };
    Some(format!("@{name} {text}"))
}
