//! A schema as the TypeScript type that OpenCode 2 shows its model.

use hashbrown::HashSet;
use itertools::Itertools;

use super::comments::comment;
use crate::clients::names::is_allowed;
use crate::json::schema::types;
use crate::json::{Json, pointer};

pub const UNKNOWN: &str = "unknown";
/// Each keyword that is taken apart counts as a level, as each nested schema does.
const DEEPEST_LEVEL: usize = 8;
/// The client writes out every `$ref` without a limit, so these two are our own.
const MOST_WORK_FOR_A_BYTE: usize = 200;
const MOST_OPEN_SCHEMAS: usize = 200;
const NOTES: [&str; 6] = [
    "title",
    "description",
    "default",
    "examples",
    "readOnly",
    "writeOnly",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Failure {
    /// A keyword has a value on which the client throws. The whole type is then `unknown`.
    Unreadable,
    /// We gave up.
    TooLarge,
}

use Failure::{TooLarge, Unreadable};

/// A schema's keywords are read in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Step {
    Reference,
    Union,
    AllOf,
    Type,
}

pub fn type_of(root: &Json) -> Result<String, Failure> {
    let mut writer = Writer {
        open: Vec::new(),
        open_references: Vec::new(),
        work_left: MOST_WORK_FOR_A_BYTE * root.canonical().len(),
    };
    writer.write(root, Step::Reference, 0)
}

struct Writer<'a> {
    /// The schemas that are being written. A `$ref` may name a definition of any of them.
    open: Vec<&'a Json>,
    open_references: Vec<String>,
    work_left: usize,
}

impl<'a> Writer<'a> {
    fn spend(&mut self, work: usize) -> Result<(), Failure> {
        self.work_left = self.work_left.checked_sub(work).ok_or(TooLarge)?;
        Ok(())
    }

    fn visit(&mut self, schema: &Json, depth: usize) -> Result<(), Failure> {
        let size = |value: &Json| {
            value
                .as_str()
                .map_or(1 + value.children().count(), str::len)
        };
        self.spend(1 + schema.children().map(size).sum::<usize>())?;
        match schema {
            Json::Null => Err(Unreadable),
            _ if depth > MOST_OPEN_SCHEMAS => Err(TooLarge),
            _ => Ok(()),
        }
    }

    fn write(&mut self, schema: &'a Json, from: Step, level: usize) -> Result<String, Failure> {
        if level > DEEPEST_LEVEL {
            return Ok(UNKNOWN.to_owned());
        }
        self.visit(schema, self.open.len())?;
        self.open.push(schema);
        let text = self.write_keywords(schema, from, level)?;
        self.open.pop();
        self.spend(text.len())?;
        Ok(text)
    }

    fn write_each(&mut self, schemas: &[&'a Json], level: usize) -> Result<Vec<String>, Failure> {
        let write = |schema: &&'a Json| self.write(schema, Step::Reference, level);
        schemas.iter().map(write).collect()
    }

    fn write_keywords(
        &mut self,
        schema: &'a Json,
        from: Step,
        level: usize,
    ) -> Result<String, Failure> {
        if let Some(reference) = truthy(schema, "$ref").filter(|_| from == Step::Reference) {
            return self.write_reference(schema, reference, level);
        }
        if let Some(value) = schema.get("const") {
            return Ok(value.canonical());
        }
        if let Some(values) = truthy(schema, "enum") {
            return Ok(list(values)?.into_iter().map(Json::canonical).join(" | "));
        }
        let union = schema.given("anyOf").or(schema.given("oneOf"));
        if let Some(branches) = union.filter(|_| from <= Step::Union) {
            return self.write_union(schema, list(branches)?, level);
        }
        if let Some(parts) = truthy(schema, "allOf").filter(|_| from <= Step::AllOf) {
            let parts = list(parts)?;
            for part in &parts {
                if self.has_bad_reference(part, &mut Vec::new(), &mut Vec::new())? {
                    return Ok(UNKNOWN.to_owned());
                }
            }
            let own = self.write(schema, Step::Type, level + 1)?;
            return Ok(intersection(
                [vec![own], self.write_each(&parts, level + 1)?].concat(),
            ));
        }
        let Some(Json::Array(names)) = schema.get("type") else {
            return self.write_type(schema, schema.text("type"), level);
        };
        let write = |name: &Json| match level {
            DEEPEST_LEVEL => Ok(UNKNOWN.to_owned()),
            _ => {
                self.visit(schema, 0)?;
                self.write_type(schema, name.as_str(), level + 1)
            }
        };
        Ok(names
            .iter()
            .map(write)
            .collect::<Result<Vec<_>, _>>()?
            .join(" | "))
    }

    /// The name and the target. Only a direct member of `$defs` or `definitions` is found.
    fn resolve(&self, reference: &Json) -> Result<Option<(String, &'a Json)>, Failure> {
        let reference = reference.as_str().ok_or(Unreadable)?;
        let is_escaped = |character| is_allowed(character, "#%;,/?:@&=+$-_.!~*'()");
        let path = pointer::from_reference(reference).filter(|_| reference.chars().all(is_escaped));
        let path = path.unwrap_or_default();
        let keys = pointer::keys(&path).collect_tuple();
        let Some((_, name)) = keys.filter(|(table, _)| table == "$defs" || table == "definitions")
        else {
            return Ok(None);
        };
        let tables = |schema: &&'a Json| [schema.get("$defs"), schema.get("definitions")];
        let mut tables = self.open.iter().rev().flat_map(tables).flatten();
        let target = tables.find_map(|table| table.get(&name));
        Ok(target.map(|target| (name, target)))
    }

    fn write_reference(
        &mut self,
        schema: &'a Json,
        reference: &Json,
        level: usize,
    ) -> Result<String, Failure> {
        let found = self.resolve(reference)?;
        let Some((name, target)) = found
            .filter(|(name, target)| is_truthy(target) && !self.open_references.contains(name))
        else {
            return Ok(UNKNOWN.to_owned());
        };
        self.open_references.push(name);
        let target = self.write(target, Step::Reference, level)?;
        self.open_references.pop();
        Ok(intersection(vec![
            target,
            self.write(schema, Step::Union, level + 1)?,
        ]))
    }

    /// Whether a `$ref` within the schema leads nowhere, or in a circle.
    fn has_bad_reference(
        &mut self,
        schema: &'a Json,
        path: &mut Vec<&'a Json>,
        followed: &mut Vec<String>,
    ) -> Result<bool, Failure> {
        if path.iter().any(|above| std::ptr::eq(*above, schema)) {
            return Ok(false);
        }
        self.visit(schema, path.len())?;
        path.push(schema);
        let mut is_bad = false;
        if let Some(reference) = schema.get("$ref") {
            let Some((name, target)) = self
                .resolve(reference)?
                .filter(|(name, _)| !followed.contains(name))
            else {
                return Ok(true);
            };
            followed.push(name);
            is_bad = self.has_bad_reference(target, path, followed)?;
            followed.pop();
        }
        let branches = ["anyOf", "oneOf", "allOf"]
            .into_iter()
            .flat_map(|key| schema.items(key));
        let properties = schema.members("properties").map(|(_, property)| property);
        let others = ["items", "additionalProperties"]
            .into_iter()
            .flat_map(|key| schema.get(key));
        for child in branches.chain(properties).chain(others) {
            is_bad = is_bad || self.has_bad_reference(child, path, followed)?;
        }
        path.pop();
        Ok(is_bad)
    }

    fn write_union(
        &mut self,
        schema: &'a Json,
        mut branches: Vec<&'a Json>,
        level: usize,
    ) -> Result<String, Failure> {
        let is = |branch: &Json, name| branch.text("type") == Some(name);
        // The next two forms are how the library Effect writes a number, and an object without members.
        if branches.iter().any(|branch| is(branch, "number")) {
            branches.retain(|branch| !names_only_odd_numbers(branch));
            if branches.iter().all(|branch| is(branch, "number")) {
                return Ok("number".to_owned());
            }
        }
        if let [object, array] = branches[..]
            && is(object, "object")
            && is(array, "array")
            && object.get("properties").or(array.get("items")).is_none()
        {
            return Ok("{}".to_owned());
        }
        let branches = self.write_each(&branches, level + 1)?;
        if branches.iter().any(|branch| branch == UNKNOWN) {
            return Ok(UNKNOWN.to_owned());
        }
        Ok(intersection(vec![
            branches.join(" | "),
            self.write(schema, Step::AllOf, level + 1)?,
        ]))
    }

    fn write_type(
        &mut self,
        schema: &'a Json,
        name: Option<&str>,
        level: usize,
    ) -> Result<String, Failure> {
        Ok(match name {
            Some(name @ ("string" | "number" | "boolean" | "null")) => name.to_owned(),
            Some("integer") => "number".to_owned(),
            Some("array") => match schema.given("items") {
                Some(items) => format!("Array<{}>", self.write(items, Step::Reference, level + 1)?),
                None => format!("Array<{UNKNOWN}>"),
            },
            _ if name == Some("object") || truthy(schema, "properties").is_some() => {
                self.write_object(schema, level)?
            }
            _ if is_anything_but_null(schema) => "{}".to_owned(),
            _ => UNKNOWN.to_owned(),
        })
    }

    fn write_object(&mut self, schema: &'a Json, level: usize) -> Result<String, Failure> {
        let required: HashSet<_> = match schema.given("required") {
            None | Some(Json::String(_)) => HashSet::new(),
            Some(names) => list(names)?.into_iter().filter_map(Json::as_str).collect(),
        };
        let indent = "  ".repeat(level + 1);
        let mut members = String::new();
        for (name, property) in schema.members("properties") {
            let comment = comment(property, &indent)?;
            let mark = if required.contains(name) { "" } else { "?" };
            let key = if is_identifier(name) {
                name.to_owned()
            } else {
                Json::from(name).canonical()
            };
            let value = self.write(property, Step::Reference, level + 1)?;
            self.spend(comment.len() + key.len())?;
            members += &format!("{comment}{indent}{key}{mark}: {value},\n");
        }
        if let Some(values @ (Json::Object(_) | Json::Array(_))) =
            schema.get("additionalProperties")
        {
            let value = self.write(values, Step::Reference, level + 1)?;
            members += &format!("{indent}[key: string]: {value},\n");
        }
        Ok(match members.as_str() {
            "" => "{}".to_owned(),
            _ => format!("{{\n{members}{}}}", &indent[2..]),
        })
    }
}

fn intersection(mut parts: Vec<String>) -> String {
    parts.retain(|part| part != UNKNOWN);
    let grouped = |part: String| {
        if part.contains(" | ") {
            format!("({part})")
        } else {
            part
        }
    };
    match parts.len() {
        0 | 1 => parts.pop().unwrap_or_else(|| UNKNOWN.to_owned()),
        _ => parts.into_iter().map(grouped).join(" & "),
    }
}

fn names_only_odd_numbers(schema: &Json) -> bool {
    let is_odd = |value: &Json| matches!(value.as_str(), Some("NaN" | "Infinity" | "-Infinity"));
    let values = schema.items("enum");
    types(schema) == ["string"] && !values.is_empty() && values.iter().all(is_odd)
}

fn is_anything_but_null(schema: &Json) -> bool {
    schema.get("not") == Some(&Json::object([("type", "null".into())]))
        && schema
            .entries()
            .all(|(key, _)| key == "not" || NOTES.contains(&key))
}

fn list(value: &Json) -> Result<Vec<&Json>, Failure> {
    Ok(value.as_array().ok_or(Unreadable)?.iter().collect())
}

/// The keyword's value, unless JavaScript takes that as false.
pub fn truthy<'a>(schema: &'a Json, keyword: &str) -> Option<&'a Json> {
    schema.get(keyword).filter(|value| is_truthy(value))
}

fn is_truthy(value: &Json) -> bool {
    !matches!(value, Json::Null | Json::Bool(false) | Json::Number(0.0, _))
        && value.as_str() != Some("")
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|character| is_allowed(character, "_$"))
}

pub fn member_access(name: &str) -> String {
    if is_identifier(name) {
        format!(".{name}")
    } else {
        format!("[\"{name}\"]")
    }
}
