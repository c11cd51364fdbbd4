//! Finds the parts of two schemas that are the same, so that they need no comparing.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use super::shape::Shape;
use super::work::{Work, weight};
use crate::json::schema::{DEFINITIONS, Resolver};
use crate::json::{Json, schema};

pub struct Unchanged<'a> {
    /// The old schema's references that lead, at once or through others, to something that changed.
    changed_references: HashSet<&'a str>,
    /// `numbers` gives each distinct set of rules an id, and `parts` caches the id of each schema.
    numbers: RefCell<HashMap<String, usize>>,
    parts: RefCell<HashMap<*const Json, Option<usize>>>,
    work: &'a Work,
}

fn references<'a>(schema: &'a Json, found: &mut Vec<&'a str>) {
    found.extend(schema.text("$ref"));
    for (keyword, _, child) in schema::children(schema) {
        if !DEFINITIONS.contains(&keyword) {
            references(child, found);
        }
    }
}

impl<'a> Unchanged<'a> {
    pub fn new(old: &'a Json, new: &'a Json, work: &'a Work) -> Self {
        let [before, after] = [old, new].map(Resolver::new);
        let mut open = Vec::new();
        references(old, &mut open);
        let mut seen = HashSet::new();
        let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
        let mut changed = Vec::new();
        while let Some(reference) = open.pop() {
            if !seen.insert(reference) {
                continue;
            }
            let Some(target) = before
                .resolve(reference)
                .filter(|target| !work.is_exhausted() && work.spend(2 * weight(target)))
            else {
                changed.push(reference);
                continue;
            };
            if after
                .resolve(reference)
                .is_none_or(|now| !schema::differ_only_in_notes(target, now))
            {
                changed.push(reference);
            }
            let known = open.len();
            references(target, &mut open);
            for used in &open[known..] {
                users.entry(used).or_default().push(reference);
            }
        }
        let mut changed_references = HashSet::new();
        while let Some(reference) = changed.pop() {
            changed_references.insert(reference);
            changed.extend(users.remove(reference).unwrap_or_default());
        }
        Self {
            changed_references,
            numbers: RefCell::default(),
            parts: RefCell::default(),
            work,
        }
    }

    fn leads_to_a_change(&self, schema: &Json) -> bool {
        if self.changed_references.is_empty() {
            return false;
        }
        let mut found = Vec::new();
        references(schema, &mut found);
        found
            .iter()
            .any(|reference| self.changed_references.contains(reference))
    }

    pub fn are_the_same(&self, old: &[&Json], new: &[&Json]) -> bool {
        let is_same = |(old, new): (&&Json, &&Json)| {
            self.work.spend(weight(old))
                && schema::differ_only_in_notes(old, new)
                && !self.leads_to_a_change(old)
        };
        old.len() == new.len() && old.iter().zip(new).all(is_same)
    }

    /// Two alternatives with the same key accept the same values. `None` if that is not sure.
    pub fn key(&self, shape: &Shape) -> Option<Vec<usize>> {
        let mut parts = self.parts.borrow_mut();
        let number = |part: &&Json| {
            *parts
                .entry(std::ptr::from_ref(*part))
                .or_insert_with(|| self.number(part))
        };
        shape.parts().iter().map(number).collect()
    }

    fn number(&self, part: &Json) -> Option<usize> {
        if !self.work.spend_on_copies(part, 1) {
            return None;
        }
        let mut rules = schema::without_notes(part);
        // What these lead to is among the shape's other parts.
        for keyword in ["$ref", "allOf", "anyOf"].iter().chain(&DEFINITIONS) {
            rules.take(keyword);
        }
        let is_exclusive = rules.take("oneOf").is_some();
        if self.leads_to_a_change(&rules) {
            return None;
        }
        let mut numbers = self.numbers.borrow_mut();
        let next = numbers.len();
        Some(
            *numbers
                .entry(format!("{is_exclusive}{}", rules.sorted()))
                .or_insert(next),
        )
    }
}
