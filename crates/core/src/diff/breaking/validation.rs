//! A real validator, run only where it is known to end soon.
//!
//! The validator cannot be stopped, and some small schemas keep it busy for years. So each job is
//! first walked through here, down every branch, and paid for in steps.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{Draft, PatternOptions, ValidationError};

use super::patterns::Patterns;
use super::work::{Work, weight};
use crate::json::schema::Resolver;
use crate::json::{Json, pointer, schema};

/// The validator does more for a schema than a walk does.
const STEPS_TO_COMPILE: usize = 40;
const STEPS_TO_APPLY: usize = 6;
const DEEPEST: usize = 200;
const MOST_BACKTRACKS: usize = 100_000;
const PATTERN_BYTES: usize = 1 << 20;
/// The keywords whose schemas apply to the same value as the schema that has them.
const IN_PLACE: [&str; 9] = [
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "if",
    "then",
    "else",
    "dependentSchemas",
    "dependencies",
];

const MOST_OBJECTIONS: usize = 20;

/// One reason for which a value is refused.
pub struct Objection {
    /// The keys that lead to the part of the value.
    pub place: Vec<String>,
    /// The keys that lead to the keyword in the schema.
    pub keywords: Vec<String>,
}

pub struct Validator<'a> {
    compiled: jsonschema::Validator,
    walk: Walk<'a>,
}

impl<'a> Validator<'a> {
    /// `None` if the schema is not valid, or the work has run out.
    pub fn new(root: &'a Json, patterns: &'a Patterns<'a>) -> Option<Self> {
        let walk = Walk {
            root,
            resolver: Resolver::new(root),
            patterns,
            work: patterns.work,
        };
        walk.work.spend_on_copies(root, 1);
        walk.visit(root, None, &mut Vec::new());
        if walk.work.is_exhausted() {
            return None;
        }
        let mut schema = Json::Object(root.as_object().cloned().unwrap_or_default().into());
        let dialect = schema.take("$schema");
        let is_draft_7 =
            dialect.is_some_and(|dialect| dialect.as_str().is_some_and(schema::is_draft_7));
        let schema = schema.to_value();
        let compile = |draft| {
            let limits = PatternOptions::fancy_regex()
                .backtrack_limit(MOST_BACKTRACKS)
                .size_limit(PATTERN_BYTES)
                .dfa_size_limit(PATTERN_BYTES / 16);
            jsonschema::options()
                .with_draft(draft)
                // Many servers do not check formats, so an example must not rest on one.
                .should_validate_formats(false)
                .with_pattern_options(limits)
                .offline()
                .build(&schema)
        };
        // Some servers strip `$schema` from a draft-07 schema, which a list under `items` gives away.
        let has_a_tuple = || root.any(&|value| !value.items("items").is_empty());
        let compiled = match compile(if is_draft_7 {
            Draft::Draft7
        } else {
            Draft::Draft202012
        }) {
            Err(_) if !is_draft_7 && has_a_tuple() => compile(Draft::Draft7),
            compiled => compiled,
        };
        Some(Self {
            compiled: compiled.ok()?,
            walk,
        })
    }

    /// Empty unless the value is sure to be refused.
    pub fn objections(&self, value: &Json) -> Vec<Objection> {
        if self.accepts(value) != Some(false) {
            return Vec::new();
        }
        let value = value.to_value();
        let objection = |error: ValidationError| Objection {
            place: pointer::keys(error.instance_path().as_str()).collect(),
            keywords: pointer::keys(error.schema_path().as_str()).collect(),
        };
        self.compiled
            .iter_errors(&value)
            .take(MOST_OBJECTIONS)
            .map(objection)
            .collect()
    }

    /// `None` if that cannot be told within the limits.
    pub fn accepts(&self, value: &Json) -> Option<bool> {
        self.check(value, |_| ()).map(|outcome| outcome.is_ok())
    }

    /// The same, with what `describe` makes of the first flaw.
    pub fn check<Flaw>(
        &self,
        value: &Json,
        describe: impl Fn(&ValidationError) -> Flaw,
    ) -> Option<Result<(), Flaw>> {
        self.walk
            .visit(self.walk.root, Some(value), &mut Vec::new());
        if !self.walk.work.spend_on_copies(value, 1) {
            return None;
        }
        match self.compiled.validate(&value.to_value()) {
            Err(error)
                if matches!(
                    error.kind(),
                    ValidationErrorKind::BacktrackLimitExceeded { .. }
                ) =>
            {
                None
            }
            outcome => Some(outcome.map_err(|error| describe(&error))),
        }
    }
}

struct Walk<'a> {
    root: &'a Json,
    resolver: Resolver<'a>,
    patterns: &'a Patterns<'a>,
    work: &'a Work,
}

/// The schemas that the walk is within, each with the value that it is applied to.
type Trail = Vec<(*const Json, Option<*const Json>)>;

impl<'a> Walk<'a> {
    /// Pays for applying `schema` to a value, or without one for compiling it.
    fn visit(&self, schema: &'a Json, value: Option<&Json>, trail: &mut Trail) {
        self.visit_with(schema, value, false, trail);
        // These two keywords go over everything again, to learn what was evaluated.
        for keyword in ["unevaluatedProperties", "unevaluatedItems"] {
            if schema.get(keyword).is_some() {
                self.visit_with(schema, value, true, trail);
            }
        }
    }

    fn visit_with(
        &self,
        schema: &'a Json,
        value: Option<&Json>,
        is_again: bool,
        trail: &mut Trail,
    ) {
        let here = (std::ptr::from_ref(schema), value.map(std::ptr::from_ref));
        if trail.len() > DEEPEST
            || schema.get("$dynamicRef").is_some()
            || schema.get("$recursiveRef").is_some()
        {
            self.work.give_up();
        }
        if self.work.is_exhausted()
            || trail.contains(&here)
            || !self
                .work
                .spend(self.own_steps(schema, value) + trail.len() / 8)
        {
            return;
        }
        trail.push(here);
        let target = schema
            .text("$ref")
            .and_then(|reference| self.resolver.resolve(reference));
        // A definition is compiled once, where it stands.
        let mut in_place = Vec::from_iter(target.filter(|_| value.is_some() || is_again));
        for (keyword, name, child) in schema::children(schema) {
            match value {
                _ if IN_PLACE.contains(&keyword) => in_place.push(child),
                None => self.visit(child, None, trail),
                Some(value) => {
                    for part in parts_of(value, keyword, name) {
                        self.visit(child, Some(part), trail);
                    }
                }
            }
        }
        for child in in_place {
            self.visit(child, value, trail);
            if is_again {
                self.visit_with(child, value, true, trail);
            }
        }
        trail.pop();
    }

    fn own_steps(&self, schema: &Json, value: Option<&Json>) -> usize {
        let mut steps = if value.is_some() {
            STEPS_TO_APPLY
        } else {
            STEPS_TO_COMPILE
        };
        steps += ["enum", "const", "required", "type", "dependentRequired"]
            .iter()
            .filter_map(|keyword| schema.get(keyword))
            .map(weight)
            .sum::<usize>();
        steps += schema::children(schema).count();
        let key_patterns = schema
            .members("patternProperties")
            .map(|(pattern, _)| pattern);
        let keys = value
            .and_then(Json::as_object)
            .into_iter()
            .flatten()
            .map(|(key, _)| key.as_str());
        let texts: Vec<_> = keys.chain(value.and_then(Json::as_str)).collect();
        for pattern in key_patterns.chain(schema.text("pattern")) {
            self.work.spend(
                self.patterns
                    .steps_to_validate(pattern, value.and(Some(&texts))),
            );
        }
        if let (Some(_), Some(items)) = (schema.get("uniqueItems"), value) {
            steps += 16 * weight(items);
        }
        steps + texts.len()
    }
}

/// The parts of a value to which a schema under this keyword may be applied.
fn parts_of<'v>(value: &'v Json, keyword: &str, name: Option<&str>) -> Vec<&'v Json> {
    match (keyword, value) {
        ("$defs" | "definitions" | "contentSchema", _) => Vec::new(),
        ("properties", _) => name.and_then(|name| value.get(name)).into_iter().collect(),
        (_, Json::Object(members)) => members.values().collect(),
        (_, Json::Array(items)) => items.iter().collect(),
        _ => Vec::new(),
    }
}
