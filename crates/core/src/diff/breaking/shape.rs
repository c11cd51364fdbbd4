//! A schema as a list of alternatives, with `$ref`, `allOf` and unions taken apart.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::patterns::Patterns;
use super::work::{Work, weight};
use crate::json::schema::Resolver;
use crate::json::{Json, schema};

const MOST_PARTS: usize = 200;
/// zod bounds every integer by this, which no caller can pass.
const LARGEST_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

/// The kinds of JSON value, in the order in which an example prefers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumIter)]
pub enum Kind {
    String,
    Integer,
    Boolean,
    Fraction,
    Array,
    Object,
    Null,
}

impl Kind {
    pub fn from_value(value: &Json) -> Self {
        match value {
            Json::Null => Self::Null,
            Json::Bool(_) => Self::Boolean,
            Json::Number(number, _) if number.fract() == 0.0 => Self::Integer,
            Json::Number(..) => Self::Fraction,
            Json::String(_) => Self::String,
            Json::Array(_) => Self::Array,
            Json::Object(_) => Self::Object,
        }
    }

    /// The narrowest `type` that allows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::String => "string",
            Self::Integer => "integer",
            Self::Boolean => "boolean",
            Self::Fraction => "number",
            Self::Array => "array",
            Self::Object => "object",
            Self::Null => "null",
        }
    }

    /// The names of these kinds, with `number` standing for `integer` too.
    pub fn names(kinds: &[Self]) -> Vec<&'static str> {
        let is_implied = |kind: Self| kind == Self::Integer && kinds.contains(&Self::Fraction);
        kinds
            .iter()
            .filter(|kind| !is_implied(**kind))
            .map(|kind| kind.name())
            .collect()
    }
}

/// One whole schema, within which references are resolved.
pub struct Document<'a> {
    resolver: Resolver<'a>,
    pub patterns: &'a Patterns<'a>,
    pub work: &'a Work,
}

/// One alternative: schemas that all hold, each read without its references and unions.
#[derive(Clone)]
pub struct Shape<'a> {
    parts: Vec<&'a Json>,
    pub patterns: &'a Patterns<'a>,
}

#[derive(Clone, Copy)]
pub struct Bound {
    pub value: f64,
    pub is_exclusive: bool,
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Json, patterns: &'a Patterns<'a>) -> Self {
        Self {
            resolver: Resolver::new(root),
            patterns,
            work: patterns.work,
        }
    }

    /// The alternatives for a value that must satisfy all of `schemas`. They are not all there once
    /// the work has run out.
    pub fn shapes(&self, schemas: &[&'a Json]) -> Vec<Shape<'a>> {
        let mut shapes = Vec::new();
        self.expand(schemas.to_vec(), Vec::new(), Vec::new(), &mut shapes);
        shapes
    }

    fn expand(
        &self,
        mut open: Vec<&'a Json>,
        mut parts: Vec<&'a Json>,
        mut unions: Vec<&'a [Json]>,
        shapes: &mut Vec<Shape<'a>>,
    ) {
        while let Some(schema) = open.pop() {
            if parts.len() >= MOST_PARTS {
                self.work.give_up();
            }
            if !self.work.spend(8 + parts.len() + unions.len())
                || *schema == Json::Bool(false)
                || schema.get("not").is_some_and(accepts_anything)
            {
                return;
            }
            if schema.as_object().is_none() || parts.iter().any(|part| std::ptr::eq(*part, schema))
            {
                continue;
            }
            parts.push(schema);
            open.extend(
                schema
                    .text("$ref")
                    .and_then(|reference| self.resolver.resolve(reference)),
            );
            self.work
                .spend(schema.items("allOf").len() + schema.get("$ref").map_or(0, weight));
            open.extend(schema.items("allOf"));
            unions.extend(
                [schema.items("anyOf"), schema.items("oneOf")]
                    .into_iter()
                    .filter(|branches| !branches.is_empty()),
            );
        }
        let Some(branches) = unions.pop() else {
            return shapes.push(Shape {
                parts,
                patterns: self.patterns,
            });
        };
        for branch in branches {
            if self.work.is_exhausted() {
                return;
            }
            self.expand(vec![branch], parts.clone(), unions.clone(), shapes);
        }
    }
}

fn accepts_anything(schema: &Json) -> bool {
    *schema == Json::Bool(true) || schema.as_object().is_some_and(|members| members.is_empty())
}

impl<'a> Shape<'a> {
    /// Once the work has run out a shape has no rules, so that every loop over them soon ends.
    pub fn parts(&self) -> &[&'a Json] {
        if self.patterns.work.spend(self.parts.len()) {
            &self.parts
        } else {
            &[]
        }
    }

    /// Charges each item to the work limit, and stops when that runs out.
    fn paid<T>(&self, items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        items.take_while(|_| self.patterns.work.spend(2))
    }

    /// The value of `keyword` in each part that has it.
    pub fn all(&self, keyword: &'static str) -> impl Iterator<Item = &'a Json> + use<'a, '_> {
        self.parts()
            .iter()
            .filter_map(move |part| part.get(keyword))
    }

    pub fn texts(&self, keyword: &'static str) -> Vec<&'a str> {
        self.all(keyword).filter_map(Json::as_str).collect()
    }

    /// Whether its pattern only spells out a format that `other` has too.
    pub fn spells_out_the_format_of(&self, other: &Shape) -> bool {
        self.texts("format") == other.texts("format")
            && self
                .parts()
                .iter()
                .any(|part| crate::json::schema::has_generated_pattern(part))
    }

    pub fn numbers(&self, keyword: &'static str) -> impl Iterator<Item = f64> + use<'a, '_> {
        self.all(keyword).filter_map(|value| {
            if let Json::Number(number, _) = value {
                Some(*number)
            } else {
                None
            }
        })
    }

    pub fn has_type(&self) -> bool {
        self.all("type").next().is_some()
    }

    /// Whether `type` lets this kind through. OpenAPI's `nullable` is taken as its writer means it.
    pub fn allows(&self, kind: Kind) -> bool {
        self.parts().iter().all(|part| {
            let types = schema::types(part);
            self.patterns.work.spend(types.len());
            types.is_empty()
                || types.contains(&kind.name())
                || (kind == Kind::Integer && types.contains(&"number"))
                || (kind == Kind::Null && part.get("nullable") == Some(&Json::Bool(true)))
        })
    }

    /// The values that `enum` and `const` leave. `None` if there is neither.
    pub fn listed(&self) -> Option<Vec<&'a Json>> {
        let constants = self.all("const").map(std::slice::from_ref);
        let lists = constants.chain(self.all("enum").filter_map(Json::as_array));
        let mut lists = lists.take_while(|list| {
            self.patterns
                .work
                .spend(4 * list.iter().map(weight).sum::<usize>())
        });
        let mut values: Vec<_> = lists.next()?.iter().collect();
        for list in lists {
            let allowed: HashSet<_> = list.iter().map(Json::sorted).collect();
            values.retain(|value| allowed.contains(&value.sorted()));
        }
        Some(values)
    }

    pub fn lower(&self) -> Option<Bound> {
        self.bounds("minimum", "exclusiveMinimum").max_by(|a, b| {
            a.value
                .total_cmp(&b.value)
                .then(a.is_exclusive.cmp(&b.is_exclusive))
        })
    }

    pub fn upper(&self) -> Option<Bound> {
        self.bounds("maximum", "exclusiveMaximum").min_by(|a, b| {
            a.value
                .total_cmp(&b.value)
                .then(b.is_exclusive.cmp(&a.is_exclusive))
        })
    }

    fn bounds(
        &self,
        inclusive: &'static str,
        exclusive: &'static str,
    ) -> impl Iterator<Item = Bound> {
        // In draft 4, the exclusive keyword is a switch on the other one.
        let is_switched = self.all(exclusive).any(|value| *value == Json::Bool(true));
        let inclusive = self.numbers(inclusive).map(move |value| Bound {
            value,
            is_exclusive: is_switched,
        });
        let exclusive = self.numbers(exclusive).map(|value| Bound {
            value,
            is_exclusive: true,
        });
        inclusive
            .chain(exclusive)
            .filter(|bound| bound.value.abs() < LARGEST_SAFE_INTEGER)
    }

    /// The tightest value of a keyword such as `minLength`.
    pub fn least(&self, keyword: &'static str) -> usize {
        self.numbers(keyword)
            .map(|count| count as usize)
            .max()
            .unwrap_or(0)
    }

    /// The tightest value of a keyword such as `maxLength`.
    pub fn most(&self, keyword: &'static str) -> usize {
        self.numbers(keyword)
            .map(|count| count as usize)
            .min()
            .unwrap_or(usize::MAX)
    }

    pub fn is_unique(&self) -> bool {
        self.all("uniqueItems")
            .any(|value| *value == Json::Bool(true))
    }

    /// How many items at the start of an array have schemas of their own.
    pub fn tuple_length(&self) -> usize {
        self.parts()
            .iter()
            .map(|part| {
                part.items("prefixItems")
                    .len()
                    .max(part.items("items").len())
            })
            .max()
            .unwrap_or(0)
    }

    pub fn item(&self, index: usize) -> Vec<&'a Json> {
        let of_part = |part: &&'a Json| match part.get("items") {
            Some(Json::Array(tuple)) => tuple.get(index).or(part.get("additionalItems")),
            rest => part.items("prefixItems").get(index).or(rest),
        };
        self.parts().iter().filter_map(of_part).collect()
    }

    pub fn required(&self) -> IndexSet<&'a str> {
        let names = self.parts().iter().flat_map(|part| part.items("required"));
        self.paid(names).filter_map(Json::as_str).collect()
    }

    pub fn names(&self) -> IndexSet<&'a str> {
        self.keys_under("properties").collect()
    }

    pub fn key_patterns(&self) -> Vec<&'a str> {
        self.keys_under("patternProperties").collect()
    }

    fn keys_under(&self, keyword: &'static str) -> impl Iterator<Item = &'a str> {
        let members = self
            .parts()
            .iter()
            .flat_map(move |part| part.members(keyword));
        self.paid(members).map(|(key, _)| key)
    }

    /// Whether it says that it takes keys which it does not name.
    pub fn is_a_map(&self) -> bool {
        self.all("additionalProperties")
            .any(|others| *others != Json::Bool(false))
    }

    /// The schemas that the value under this key must satisfy.
    pub fn property(&self, key: &str) -> Vec<&'a Json> {
        let mut schemas = Vec::new();
        for part in self.parts() {
            let before = schemas.len();
            schemas.extend(part.get("properties").and_then(|named| named.get(key)));
            for (pattern, schema) in self.paid(part.members("patternProperties")) {
                if self.patterns.matches(pattern, key).unwrap_or(false) {
                    schemas.push(schema);
                }
            }
            if schemas.len() == before {
                schemas.extend(part.get("additionalProperties"));
            }
        }
        if schemas.is_empty() {
            schemas.extend(self.all("unevaluatedProperties"));
        }
        schemas
    }
}
