//! A schema as the TypeScript type that Codex shows its default model.

use std::collections::HashSet;

use itertools::Itertools;

use crate::json::{Json, pointer};
use crate::list::capture::description;

pub const UNKNOWN: &str = "unknown";
const LONGEST_TYPE: usize = 16_000;
/// Each part counts again in every type that holds it, so a deep type is given up sooner.
const MOST_BYTES_WRITTEN: usize = 4 * LONGEST_TYPE;
const MOST_REFERENCES: usize = 32;
/// How often one reference is followed within itself.
const MOST_NESTED_USES: usize = 2;

pub fn type_of(root: &Json) -> String {
    let mut writer = Writer {
        root,
        open_references: Vec::new(),
        references_left: MOST_REFERENCES,
        bytes_left: MOST_BYTES_WRITTEN,
        is_within_an_id: false,
    };
    match writer.write(root) {
        Some(text) if text.len() <= LONGEST_TYPE => text,
        _ => UNKNOWN.to_owned(),
    }
}

/// Its methods give `None` once too many bytes have been written.
struct Writer<'a> {
    root: &'a Json,
    open_references: Vec<String>,
    references_left: usize,
    bytes_left: usize,
    /// Below a nested `$id`, a reference means another document, and is not followed.
    is_within_an_id: bool,
}

impl Writer<'_> {
    fn spend(&mut self, text: String) -> Option<String> {
        self.bytes_left = self.bytes_left.checked_sub(text.len())?;
        Some(text)
    }

    fn write(&mut self, schema: &Json) -> Option<String> {
        let was_within_an_id = self.is_within_an_id;
        self.is_within_an_id |= schema.get("$id").is_some() && !std::ptr::eq(schema, self.root);
        let text = if *schema == Json::Bool(false) {
            "never".to_owned()
        } else {
            let target = self.follow_reference(schema)?;
            match (target, self.write_own_keywords(schema)?) {
                (target, own) if target == UNKNOWN => own,
                (target, own) if own == UNKNOWN => target,
                (target, own) => format!("({target}) & ({own})"),
            }
        };
        self.is_within_an_id = was_within_an_id;
        self.spend(text)
    }

    fn write_each(&mut self, schemas: &[Json]) -> Option<Vec<String>> {
        schemas.iter().map(|schema| self.write(schema)).collect()
    }

    fn follow_reference(&mut self, schema: &Json) -> Option<String> {
        let root = self.root;
        let path = schema.text("$ref").and_then(pointer::from_reference);
        if let Some(path) = path
            && let Some(target) = root.at(&path)
            && !self.is_within_an_id
            && self.references_left > 0
            && self
                .open_references
                .iter()
                .filter(|open| **open == path)
                .count()
                < MOST_NESTED_USES
        {
            self.references_left -= 1;
            self.open_references.push(path);
            let text = self.write(target);
            self.open_references.pop();
            return text;
        }
        Some(UNKNOWN.to_owned())
    }

    /// The first keyword that fits decides, and the others are lost.
    fn write_own_keywords(&mut self, schema: &Json) -> Option<String> {
        if let Some(value) = schema.get("const") {
            return self.write_literal(value);
        }
        if let values @ [_, ..] = schema.items("enum") {
            let mut literals = Vec::new();
            for value in values {
                let literal = self.write_literal(value)?;
                literals.push(self.spend(literal)?);
            }
            return Some(literals.join(" | "));
        }
        for keyword in ["anyOf", "oneOf"] {
            if let branches @ [_, ..] = schema.items(keyword) {
                return Some(self.write_each(branches)?.join(" | "));
            }
        }
        if let parts @ [_, ..] = schema.items("allOf") {
            let parts = self.write_each(parts)?;
            return Some(parts.into_iter().map(enclose_union).join(" & "));
        }
        let listed = schema.items("type").iter().filter_map(Json::as_str);
        let mut types: Vec<_> = listed.chain(schema.text("type")).collect();
        if types.is_empty() {
            types.push(guess_type(schema));
        }
        let written: Option<Vec<_>> = types
            .into_iter()
            .map(|name| self.write_type(schema, name))
            .collect();
        Some(written?.join(" | "))
    }

    /// Codex first makes sure that a string would fit even if each of its bytes had to be escaped.
    fn write_literal(&self, value: &Json) -> Option<String> {
        let most_bytes = value.as_str().map_or(0, |text| 6 * text.len() + 2);
        (most_bytes <= self.bytes_left).then(|| value.as_written())
    }

    fn write_type(&mut self, schema: &Json, name: &str) -> Option<String> {
        match name {
            "object" => self.write_object(schema),
            "array" => self.write_array(schema),
            "integer" => Some("number".to_owned()),
            "string" | "number" | "boolean" | "null" => Some(name.to_owned()),
            _ => Some(UNKNOWN.to_owned()),
        }
    }

    fn write_array(&mut self, schema: &Json) -> Option<String> {
        Some(match (schema.get("items"), schema.items("prefixItems")) {
            (Some(item), _) => format!("Array<{}>", self.write(item)?),
            (None, []) => "unknown[]".to_owned(),
            (None, tuple) => format!("[{}]", self.write_each(tuple)?.join(", ")),
        })
    }

    /// It takes one line, unless a property has a description.
    fn write_object(&mut self, schema: &Json) -> Option<String> {
        let required = schema.items("required").iter().filter_map(Json::as_str);
        let required: HashSet<_> = required.collect();
        let mut properties: Vec<_> = schema.members("properties").collect();
        properties.sort_by_key(|(name, _)| *name);
        let is_described = properties
            .iter()
            .any(|(_, property)| !description(property).is_empty());
        let indent = if is_described { "  " } else { "" };

        let mut lines = Vec::new();
        for (name, property) in &properties {
            for line in description(property).lines().map(str::trim) {
                if !line.is_empty() {
                    lines.push(self.spend(format!("  // {line}"))?);
                }
            }
            let mark = if required.contains(name) { "" } else { "?" };
            let member = format!("{indent}{}{mark}: {};", key(name), self.write(property)?);
            lines.push(self.spend(member)?);
        }
        let other_values = match schema.get("additionalProperties") {
            Some(Json::Bool(false)) => None,
            Some(values) => Some(self.write(values)?),
            None => properties.is_empty().then(|| UNKNOWN.to_owned()),
        };
        if let Some(values) = other_values {
            lines.push(self.spend(format!("{indent}[key: string]: {values};"))?);
        }
        Some(if lines.is_empty() {
            "{}".to_owned()
        } else if is_described {
            format!("{{\n{}\n}}", lines.join("\n"))
        } else {
            format!("{{ {} }}", lines.join(" "))
        })
    }
}

fn guess_type(schema: &Json) -> &'static str {
    if schema.has_any(&["properties", "additionalProperties", "required"]) {
        "object"
    } else if schema.has_any(&["items", "prefixItems"]) {
        "array"
    } else {
        UNKNOWN
    }
}

fn enclose_union(text: String) -> String {
    if text.contains(" | ") {
        format!("({text})")
    } else {
        text
    }
}

fn key(name: &str) -> String {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "_$".contains(character);
    let starts_well = name.starts_with(|first: char| !first.is_ascii_digit());
    if starts_well && name.chars().all(is_allowed) {
        name.to_owned()
    } else {
        Json::from(name).as_written()
    }
}
