//! One small function for each rule.

use std::collections::HashSet;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{LintHit, Tool};
use crate::clients::describe_excess;
use crate::json::schema::{Node, TYPES};
use crate::json::{Json, schema};
use crate::list::capture::description;
use crate::rules::Schema;
use crate::text::phrases::{plural, quoted};

const HINTS: [&str; 4] = [
    "readOnlyHint",
    "destructiveHint",
    "idempotentHint",
    "openWorldHint",
];
const HEADER: &str = "x-mcp-header";
/// Our own bound: the specification asks for one and names none.
const DEEPEST: usize = 50;
const CLIENT_NAME_LIMIT: usize = 60;
/// With one of these, several schemas describe one object, and any of them may define a property.
const COMBINING: [&str; 11] = [
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "dependencies",
    "$ref",
    "patternProperties",
];

fn hit(fires: bool, path: &str, message: &str) -> Vec<LintHit> {
    if fires {
        vec![(path.to_owned(), message.to_owned())]
    } else {
        Vec::new()
    }
}

fn shown(value: &Json) -> String {
    quoted(&value.canonical())
}

fn first_repeat(values: &[Json]) -> Option<&Json> {
    values.iter().duplicates_by(|value| value.sorted()).next()
}

impl Tool<'_> {
    fn name_hit(&self, problem: impl Fn(&str) -> Option<String>) -> Vec<LintHit> {
        let message = self.json.text("name").and_then(problem);
        Vec::from_iter(message.map(|message| ("/name".to_owned(), message)))
    }

    /// Asks `problem` about each use of `keyword` in a schema position.
    fn keyword_hits(
        &self,
        keyword: &str,
        mut problem: impl FnMut(&Schema, &Node, &Json) -> Option<String>,
    ) -> Vec<LintHit> {
        let mut hits = Vec::new();
        for schema in &self.schemas {
            for node in &schema.nodes {
                if let Some(value) = node.schema.get(keyword)
                    && let Some(message) = problem(schema, node, value)
                {
                    hits.push((schema.path(node, keyword), message));
                }
            }
        }
        hits
    }

    fn input_hits(&self, keyword: &str, problem: impl Fn(&Json) -> Option<String>) -> Vec<LintHit> {
        self.keyword_hits(keyword, |within, _, value| {
            within.is_input().then(|| problem(value))?
        })
    }

    fn root_type_hit(&self, field: &str) -> Vec<LintHit> {
        let is_wrong =
            |root: &Json| root.as_object().is_some() && root.text("type") != Some("object");
        let fires = self.json.get(field).is_some_and(is_wrong);
        let path = format!("/{field}/type");
        hit(fires, &path, "The root `type` is not `object`.")
    }
}

pub fn tool_not_object(tool: &Tool) -> Vec<LintHit> {
    let is_object = tool.json.as_object().is_some();
    hit(!is_object, "", "The entry is not an object.")
}

pub fn tool_name_missing(tool: &Tool) -> Vec<LintHit> {
    let has_name = tool.json.text("name").is_some();
    hit(!has_name, "/name", "The tool has no name.")
}

pub fn tool_name_length(tool: &Tool) -> Vec<LintHit> {
    tool.name_hit(|name| {
        let length = name.chars().count();
        if (1..=128).contains(&length) {
            return None;
        }
        Some(format!("The name has {}.", plural(length, "character")))
    })
}

pub fn tool_name_chars(tool: &Tool) -> Vec<LintHit> {
    let is_foreign = |c: &char| !(c.is_ascii_alphanumeric() || "_.-".contains(*c));
    tool.name_hit(|name| {
        name.chars()
            .find(is_foreign)
            .map(|c| format!("The name holds {}.", quoted(&format!("{c:?}"))))
    })
}

pub fn tool_name_duplicate(tool: &Tool) -> Vec<LintHit> {
    let message = "An earlier tool has the same name.";
    hit(tool.repeats_a_name, "/name", message)
}

pub fn description_missing(tool: &Tool) -> Vec<LintHit> {
    let is_blank = description(tool.json).trim().is_empty();
    hit(is_blank, "/description", "The tool has no description.")
}

pub fn input_schema_missing(tool: &Tool) -> Vec<LintHit> {
    let is_object = matches!(tool.json.get("inputSchema"), Some(Json::Object(_)));
    let message = "`inputSchema` is not an object.";
    hit(!is_object, "/inputSchema", message)
}

pub fn input_schema_root_type(tool: &Tool) -> Vec<LintHit> {
    tool.root_type_hit("inputSchema")
}

pub fn output_schema_root_type(tool: &Tool) -> Vec<LintHit> {
    tool.root_type_hit("outputSchema")
}

pub fn schema_dialect(tool: &Tool) -> Vec<LintHit> {
    let is_other = |dialect: &Json| !dialect.as_str().is_some_and(schema::is_2020_12);
    tool.keyword_hits("$schema", |_, _, dialect| {
        is_other(dialect).then(|| format!("The dialect is {}.", shown(dialect)))
    })
}

pub fn schema_type_invalid(tool: &Tool) -> Vec<LintHit> {
    let is_name = |value: &Json| value.as_str().is_some_and(|name| TYPES.contains(&name));
    let is_list = |names: &[Json]| {
        !names.is_empty() && names.iter().all(is_name) && first_repeat(names).is_none()
    };
    tool.keyword_hits("type", |_, _, kind| {
        (!is_name(kind) && !kind.as_array().is_some_and(is_list))
            .then(|| format!("{} is not a type.", shown(kind)))
    })
}

pub fn type_list(tool: &Tool) -> Vec<LintHit> {
    tool.input_hits("type", |kind| {
        kind.as_array()?;
        Some(format!("`type` is the list {}.", shown(kind)))
    })
}

pub fn schema_enum_empty(tool: &Tool) -> Vec<LintHit> {
    tool.keyword_hits("enum", |_, _, values| {
        let is_empty = values.as_array().is_none_or(<[_]>::is_empty);
        is_empty.then(|| "`enum` lists no values.".to_owned())
    })
}

pub fn schema_enum_duplicate(tool: &Tool) -> Vec<LintHit> {
    tool.keyword_hits("enum", |_, _, values| {
        let repeat = first_repeat(values.as_array()?)?;
        Some(format!("`enum` repeats {}.", shown(repeat)))
    })
}

pub fn schema_required_invalid(tool: &Tool) -> Vec<LintHit> {
    let is_valid = |names: &[Json]| {
        names.iter().all(|name| name.as_str().is_some()) && first_repeat(names).is_none()
    };
    tool.keyword_hits("required", |_, _, names| {
        (!names.as_array().is_some_and(is_valid))
            .then(|| format!("`required` is {}.", shown(names)))
    })
}

pub fn schema_required_undefined(tool: &Tool) -> Vec<LintHit> {
    tool.keyword_hits("required", |within, node, names| {
        let is_a_branch = node.route.last().is_some_and(|keyword| COMBINING.contains(keyword));
        if !within.is_input() || is_a_branch || node.schema.has_any(&COMBINING) {
            return None;
        }
        let properties = node.schema.get("properties").unwrap_or(&Json::Null);
        let mut names = names.as_array()?.iter().filter_map(Json::as_str);
        let name = quoted(names.find(|name| properties.get(name).is_none())?);
        Some(format!("{name} is required and is no property, which is likely a typo. Gemini's API may refuse it."))
    })
}

pub fn schema_array_items_missing(tool: &Tool) -> Vec<LintHit> {
    let lacks_items = |array: &Json| {
        array.get("items").or(array.get("prefixItems")).is_none()
            && schema::types(array).contains(&"array")
    };
    let hits = tool.keyword_hits("type", |_, node, _| {
        lacks_items(node.schema).then(|| "The array does not describe its items.".to_owned())
    });
    hits.into_iter()
        .map(|(path, message)| (path[..path.len() - "/type".len()].to_owned(), message))
        .collect()
}

pub fn schema_ref_unresolved(tool: &Tool) -> Vec<LintHit> {
    tool.keyword_hits("$ref", |within, _, reference| {
        let target = reference
            .as_str()
            .and_then(|reference| within.resolver.resolve(reference));
        target
            .is_none()
            .then(|| format!("{} points at nothing in this schema.", shown(reference)))
    })
}

pub fn schema_too_deep(tool: &Tool) -> Vec<LintHit> {
    let mut nodes = tool.schemas.iter().flat_map(|schema| &schema.nodes);
    if nodes.any(|node| node.is_too_far) {
        let message = "The names on the way to one of its schemas are over 1,024 bytes long, so that part was not checked.";
        return hit(true, "", message);
    }
    let depth = tool.json.depth();
    let message = format!("The tool nests {depth} levels; past {DEEPEST}, a client may refuse it.");
    hit(depth > DEEPEST, "", &message)
}

pub fn annotations_invalid(tool: &Tool) -> Vec<LintHit> {
    let Some(annotations) = tool.json.get("annotations") else {
        return Vec::new();
    };
    if annotations.as_object().is_none() {
        return hit(true, "/annotations", "`annotations` is not an object.");
    }
    let mut hits = Vec::new();
    for (key, value) in annotations.entries() {
        let message = if HINTS.contains(&key) && !matches!(value, Json::Bool(_)) {
            "The hint is not a boolean."
        } else if key == "title" && value.as_str().is_none() {
            "The title is not a string."
        } else {
            continue;
        };
        hits.push((format!("/annotations/{key}"), message.to_owned()));
    }
    hits
}

pub fn x_mcp_header_invalid(tool: &Tool) -> Vec<LintHit> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    let is_token = |name: &str| !name.is_empty() && name.chars().all(is_allowed);
    let is_primitive = |kind: &&str| ["string", "integer", "boolean"].contains(kind);
    tool.keyword_hits(HEADER, |within, node, name| {
        let mut types = schema::types(node.schema);
        types.retain(|kind| *kind != "null");
        let problem = if !name.as_str().is_some_and(is_token) {
            "is not a header name"
        } else if within.field != "inputSchema" || !node.is_plain_parameter() {
            "is not on a parameter reached through `properties` alone"
        } else if types.is_empty() || !types.iter().all(is_primitive) {
            "is not on a string, an integer or a boolean"
        } else {
            return None;
        };
        let name = shown(name);
        Some(format!("{name} {problem}, so HTTP clients drop the tool."))
    })
}

pub fn x_mcp_header_union_type(tool: &Tool) -> Vec<LintHit> {
    tool.keyword_hits(HEADER, |_, node, _| {
        let is_list = node.schema.get("type")?.as_array().is_some();
        is_list.then(|| "The parameter's `type` is a list.".to_owned())
    })
}

pub fn x_mcp_header_duplicate(tool: &Tool) -> Vec<LintHit> {
    let mut seen = HashSet::new();
    tool.keyword_hits(HEADER, |within, _, name| {
        let is_new = seen.insert((within.field, name.as_str()?.to_lowercase()));
        (!is_new).then(|| format!("{} is used twice.", shown(name)))
    })
}

pub fn client_text_cut(tool: &Tool) -> Vec<LintHit> {
    let message = describe_excess(description(tool.json));
    Vec::from_iter(message.map(|message| ("/description".to_owned(), message)))
}

pub fn client_pattern_lookaround(tool: &Tool) -> Vec<LintHit> {
    // Escapes and classes are matched too, so that what stands in them is passed over.
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\\.|\[(\\.|[^\]\\])*\]|\(\?<?[=!]").expect("the pattern is valid")
    });
    tool.input_hits("pattern", |pattern| {
        let mut parts = PARTS.find_iter(pattern.as_str()?).map(|part| part.as_str());
        let opening = quoted(parts.find(|part| part.starts_with('('))?);
        Some(format!(
            "The pattern has the lookaround {opening}, which OpenAI's API may refuse."
        ))
    })
}

pub fn client_enum_not_string(tool: &Tool) -> Vec<LintHit> {
    let problem = |value: &Json| {
        let is_refused = value.as_str().is_none() && *value != Json::Null;
        is_refused.then(|| {
            format!(
                "{} is not a string, so Gemini's API may refuse it.",
                shown(value)
            )
        })
    };
    let mut hits = tool.input_hits("enum", |values| values.as_array()?.iter().find_map(problem));
    // Clients turn a `const` into an `enum` for that API.
    hits.extend(tool.input_hits("const", problem));
    hits
}

pub fn client_name_length(tool: &Tool) -> Vec<LintHit> {
    tool.name_hit(|name| {
        let length = tool.server.chars().count() + name.chars().count();
        (length >= CLIENT_NAME_LIMIT).then(|| format!("With the server's name it has {length} characters; Cursor may drop a tool from {CLIENT_NAME_LIMIT}."))
    })
}
