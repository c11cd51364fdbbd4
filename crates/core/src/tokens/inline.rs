//! The `inlined` view, in which `$defs` can neither hide nor inflate anything.

use std::sync::Arc;

use crate::json::schema::{DEFINITIONS, Resolver, TOOL_SCHEMAS};
use crate::json::{Json, Object};
use crate::list::capture::has_long_run;
use crate::size_limits::MIB;

/// The standard fields, besides the schemas.
const KEPT: [&str; 6] = [
    "name",
    "title",
    "description",
    "annotations",
    "icons",
    "_meta",
];
/// Levels of JSON and of references together.
const MAX_LEVELS: usize = 32;
const MAX_NODES: usize = 20_000;
/// A long text that is referred to thousands of times is few nodes but much memory.
const MAX_COPIED_BYTES: usize = 1024 * 1024;

/// References that lead to one another can turn a small list into millions of tokens. The view is
/// given up once it would be this much larger than the list.
const MOST_ADDED_BYTES: usize = 4 * MIB;

/// Each tool as `tool` gives it. `None` if the view would be too large.
pub fn list(tools: &[Json]) -> Option<Vec<Option<Json>>> {
    let mut added_bytes = 0;
    let mut inlined = Vec::new();
    for listed in tools {
        let view = tool(listed);
        if let Some(view) = &view
            && listed.any(&|value| value.get("$ref").is_some())
        {
            let size = |tool: &Json| tool.canonical().len();
            added_bytes += size(view).saturating_sub(size(listed));
        }
        if added_bytes > MOST_ADDED_BYTES {
            return None;
        }
        inlined.push(view);
    }
    Some(inlined)
}

/// The tool's standard fields with references inlined; `None` if one dangles or points outside.
fn tool(tool: &Json) -> Option<Json> {
    let mut kept = Object::default();
    for (key, value) in tool.as_object()? {
        if TOOL_SCHEMAS.contains(&key.as_str()) {
            kept.insert(key.clone(), schema(value)?);
        } else if KEPT.contains(&key.as_str()) {
            kept.insert(key.clone(), value.clone());
        }
    }
    Some(Json::from(kept)).filter(|tool| !has_long_run(&tool.canonical()))
}

pub fn schema(root: &Json) -> Option<Json> {
    let mut inliner = Inliner {
        resolver: Resolver::new(root),
        open: vec![root],
        nodes: 0,
        copied_bytes: 0,
        needs_definitions: false,
    };
    let mut inlined = inliner.value(root, 0)?;
    if !inliner.needs_definitions {
        for keyword in DEFINITIONS.iter() {
            inlined.take(keyword);
        }
    }
    Some(inlined)
}

struct Inliner<'a> {
    resolver: Resolver<'a>,
    /// The targets being inlined, to find a cycle.
    open: Vec<&'a Json>,
    nodes: usize,
    copied_bytes: usize,
    /// A `$ref` was left in place.
    needs_definitions: bool,
}

impl<'a> Inliner<'a> {
    fn value(&mut self, value: &'a Json, level: usize) -> Option<Json> {
        self.nodes += 1;
        if self.open.len() > 1 {
            let keys = value.entries().map(|(key, _)| key);
            self.copied_bytes += keys.chain(value.as_str()).map(str::len).sum::<usize>();
        }
        if level > MAX_LEVELS || self.nodes > MAX_NODES || self.copied_bytes > MAX_COPIED_BYTES {
            self.needs_definitions = true;
            return Some(value.clone());
        }
        match value {
            Json::Array(items) => items
                .iter()
                .map(|item| self.value(item, level + 1))
                .collect::<Option<_>>()
                .map(Json::Array),
            Json::Object(members) => self.object(value, members, level),
            _ => Some(value.clone()),
        }
    }

    fn object(&mut self, value: &'a Json, members: &'a Object, level: usize) -> Option<Json> {
        let mut inlined = Object::default();
        let mut replaced = false;
        if let Some(reference) = value.text("$ref") {
            let target = self.resolver.resolve(reference)?;
            if self.open.iter().any(|open| std::ptr::eq(*open, target)) {
                self.needs_definitions = true;
            } else {
                self.open.push(target);
                let target = self.value(target, level + 1)?;
                self.open.pop();
                let Json::Object(target) = target else {
                    return Some(target);
                };
                inlined = Arc::unwrap_or_clone(target);
                replaced = true;
            }
        }
        for (key, member) in members {
            let member = match key.as_str() {
                "$ref" if replaced => continue,
                key if level == 0 && DEFINITIONS.contains(&key) => member.clone(),
                _ => self.value(member, level + 1)?,
            };
            inlined.insert(key.clone(), member);
        }
        Some(inlined.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inlined(text: &str) -> Option<String> {
        schema(&Json::parse(text).unwrap()).map(|schema| schema.canonical())
    }

    #[test]
    fn keys_beside_a_reference_win_and_keep_the_targets_position() {
        assert_eq!(
            inlined(r##"{"items":{"x":1,"title":"b","$ref":"#/$defs/a%20b"},"$defs":{"a b":{"title":"a","type":"null"},"unused":{"$ref":"#/nowhere"}}}"##).unwrap(),
            r#"{"items":{"title":"b","type":"null","x":1}}"#
        );
    }

    #[test]
    fn a_cycle_keeps_its_reference_and_the_definitions() {
        assert_eq!(
            inlined(
                r##"{"items":{"$ref":"#/$defs/a"},"$defs":{"a":{"items":{"$ref":"#/$defs/a"}}}}"##
            )
            .unwrap(),
            r##"{"items":{"items":{"$ref":"#/$defs/a"}},"$defs":{"a":{"items":{"$ref":"#/$defs/a"}}}}"##
        );
    }

    #[test]
    fn a_dangling_or_outside_reference_leaves_the_tool_out() {
        assert_eq!(inlined(r##"{"items":{"$ref":"#/$defs/a"}}"##), None);
        assert_eq!(
            inlined(r#"{"items":{"$ref":"https://example.com/a.json"}}"#),
            None
        );
    }

    #[test]
    fn references_that_multiply_are_bounded() {
        let level = |n: usize| {
            format!(
                r##""d{n}":{{"anyOf":[{}]}}"##,
                vec![format!(r##"{{"$ref":"#/$defs/d{}"}}"##, n + 1); 10].join(",")
            )
        };
        let definitions: Vec<_> = (0..9).map(level).collect();
        let text = inlined(&format!(
            r##"{{"$ref":"#/$defs/d0","$defs":{{{},"d9":{{}}}}}}"##,
            definitions.join(",")
        ))
        .unwrap();
        assert!(text.len() < 1_000_000 && text.contains(r#""$defs":"#));
    }
}
