//! A pointer within a tool, taken apart into a parameter and what is said about it.

use crate::json::pointer;
use crate::json::schema::{DEFINITIONS, TOOL_SCHEMAS, UNIONS};

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The member of the tool, such as `description` or `inputSchema`.
    pub field: String,
    /// As a maintainer would write it, such as `comments[].notify`. Empty for the root of a schema.
    pub parameter: String,
    /// The keys after the parameter, such as `description`.
    pub rest: Vec<String>,
}

impl Place {
    pub fn parse(path: &str) -> Self {
        let keys: Vec<_> = pointer::keys(path).collect();
        let keys: Vec<_> = keys.iter().map(String::as_str).collect();
        let (field, mut rest) = keys
            .split_first()
            .map_or(("", &[][..]), |(field, rest)| (*field, rest));
        let mut parameter = String::new();
        while TOOL_SCHEMAS.contains(&field) {
            rest = match rest {
                [table, name, rest @ ..]
                    if *table == "properties" || DEFINITIONS.contains(table) =>
                {
                    parameter.extend([".", name]);
                    rest
                }
                [union, _, rest @ ..] if UNIONS.contains(union) && !rest.is_empty() => rest,
                [step @ ("items" | "additionalProperties"), rest @ ..] if !rest.is_empty() => {
                    parameter += if *step == "items" { "[]" } else { ".*" };
                    rest
                }
                _ => break,
            };
        }
        Self {
            field: field.to_owned(),
            parameter: parameter.strip_prefix('.').unwrap_or(&parameter).to_owned(),
            rest: rest.iter().map(|key| (*key).to_owned()).collect(),
        }
    }

    /// The keyword of a schema that the pointer ends at.
    pub fn keyword(&self) -> Option<&str> {
        match &self.rest[..] {
            [keyword] if TOOL_SCHEMAS.contains(&self.field.as_str()) => Some(keyword),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parameter_is_told_from_a_keyword() {
        for (path, parameter, keyword) in [
            (
                "/inputSchema/properties/comments/items/properties/notify",
                "comments[].notify",
                None,
            ),
            ("/inputSchema/properties/description", "description", None),
            (
                "/outputSchema/properties/properties/description",
                "properties",
                Some("description"),
            ),
            (
                "/inputSchema/properties/a/anyOf/0/properties/b/title",
                "a.b",
                Some("title"),
            ),
            (
                "/inputSchema/additionalProperties",
                "",
                Some("additionalProperties"),
            ),
            ("/annotations/title", "", None),
        ] {
            let place = Place::parse(path);
            assert_eq!(
                (place.parameter.as_str(), place.keyword()),
                (parameter, keyword)
            );
        }
    }
}
