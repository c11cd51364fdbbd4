//! The part of the comparison that deals with objects, and so with parameters.
//!
//! Callers are taken to send only keys that the old schema names or allows through a map. So a new
//! optional parameter breaks nobody, and nor does closing an object that said nothing of other keys.

use std::collections::{HashMap, HashSet};

use super::narrowing::{MOST_SUSPICIONS, Narrowing, addresses, best_of};
use super::samples::with;
use super::scalars::shown;
use super::shape::Shape;
use super::suspicion::{Step, Strength, Suspicion};
use crate::json::{Json, Object, schema};
use crate::list::capture::description;
use crate::text::phrases::{quoted, shorten};
use crate::text::similarity::{Sets, content_words, terms};

/// Renames are looked for only among this many removed and added parameters.
const MOST_RENAMES: usize = 50;

impl<'a> Narrowing<'a> {
    /// `heirs` are the new alternatives that take an object.
    pub(super) fn narrowed_objects(
        &self,
        before: &Shape<'a>,
        heirs: &[&Shape<'a>],
        has_several_objects: bool,
    ) -> Vec<Suspicion> {
        // Cache by the object's own schemas, so that it is compared once however many references
        // lead to it. The leading null pointers keep these keys distinct from those of `compare`.
        let mut pair = [
            vec![std::ptr::null(); 1 + usize::from(has_several_objects)],
            Vec::new(),
        ];
        pair[0].extend(own_parts(before));
        for after in heirs {
            pair[1].extend(own_parts(after));
            pair[1].push(std::ptr::null());
        }
        self.once(pair, || {
            self.compare_objects(before, heirs, has_several_objects)
        })
    }

    /// The object with one key set, unless the work has run out.
    fn with(&self, object: Option<&Object>, key: &str, value: Json) -> Option<Json> {
        let object = object.filter(|_| !self.work.is_exhausted())?;
        Some(with(object, key, value)).filter(|copy| self.work.spend_on_copies(copy, 1))
    }

    fn copy(&self, object: Option<&Object>) -> Option<Json> {
        let copy = Json::from(object.filter(|_| !self.work.is_exhausted())?.clone());
        self.work.spend_on_copies(&copy, 1).then_some(copy)
    }

    fn compare_objects(
        &self,
        before: &Shape<'a>,
        heirs: &[&Shape<'a>],
        has_several_objects: bool,
    ) -> Vec<Suspicion> {
        let smallest = std::cell::LazyCell::new(|| self.sampler.object(before));
        let smallest = || smallest.as_ref();
        let matching: Vec<_> = heirs
            .iter()
            .copied()
            .filter(|after| self.tag_that_differs(before, after).is_none())
            .collect();
        if matching.is_empty()
            && (has_several_objects || heirs.len() > 1)
            && let Some(claim) = self.tag_that_differs(before, heirs[0])
        {
            return vec![Suspicion::new(
                claim,
                Strength::Certain,
                self.copy(smallest()),
            )];
        }
        let heirs = if matching.is_empty() {
            heirs
        } else {
            &matching
        };

        let still_named: HashSet<_> = heirs.iter().flat_map(|after| after.names()).collect();
        let removed: Vec<_> = before
            .names()
            .into_iter()
            .filter(|name| {
                !still_named.contains(name) && !self.old.shapes(&before.property(name)).is_empty()
            })
            .collect();
        let mut suspicions = Vec::new();
        let mut new_names = Vec::new();
        for (name, new_name) in renames(before, heirs[0], &removed)
            .into_iter()
            .take(MOST_SUSPICIONS)
        {
            let claim = new_name.map_or(super::REMOVED.to_owned(), |new_name| {
                format!("{} {}", super::moves::RENAMED, quoted(new_name))
            });
            let value = self.sampler.one(&before.property(name));
            let call = value.and_then(|value| self.with(smallest(), name, value));
            suspicions.push(Suspicion::new(claim, Strength::Removal, call).at(name));
            new_names.extend(new_name);
        }
        let by_branch = heirs
            .iter()
            .map(|after| self.narrowed_object(before, after, &removed, &new_names, &smallest));
        let by_branch: Vec<_> = by_branch.collect();
        let against_all = if by_branch.len() > 1 {
            smallest().map(|object| combined(object, &by_branch))
        } else {
            None
        };
        let mut narrowed = best_of(by_branch);
        if let Some(first) = narrowed.first_mut() {
            first.candidates.extend(against_all);
        }
        narrowed.extend(suspicions);
        narrowed
    }

    /// A tag is a required key with listed values, by which the branches of a union are told apart.
    fn tag_that_differs(&self, before: &Shape<'a>, after: &Shape<'a>) -> Option<String> {
        before.required().into_iter().find_map(|name| {
            let old_forms = self.old.shapes(&before.property(name));
            let values = old_forms
                .iter()
                .map(Shape::listed)
                .collect::<Option<Vec<_>>>()?
                .concat();
            let new_forms = self.new.shapes(&after.property(name));
            let is_kept = values
                .iter()
                .any(|value| new_forms.iter().any(|form| form.takes(value)));
            (!is_kept && !values.is_empty()).then(|| {
                format!(
                    "no longer accepts the form in which {} is {}",
                    quoted(name),
                    shown(values)
                )
            })
        })
    }

    fn narrowed_object<'o>(
        &self,
        before: &Shape<'a>,
        after: &Shape<'a>,
        removed: &[&str],
        new_names: &[&str],
        smallest: &impl Fn() -> Option<&'o Object>,
    ) -> Vec<Suspicion> {
        let mut suspicions = Vec::new();
        let required = before.required();
        for name in after.required() {
            if !required.contains(name)
                && !new_names.contains(&name)
                && suspicions.len() < MOST_SUSPICIONS
            {
                suspicions.push(
                    Suspicion::new(
                        "is newly required",
                        Strength::Certain,
                        self.copy(smallest()),
                    )
                    .at(name),
                );
            }
        }
        let removed: HashSet<_> = removed.iter().collect();
        let mut named = before.names();
        named.extend(required);
        let named = named.into_iter().filter(|name| !removed.contains(name));
        let mut keys: Vec<_> = named.map(|name| (name.to_owned(), true)).collect();
        keys.extend(
            unnamed_keys(before, after)
                .into_iter()
                .map(|key| (key, false)),
        );
        for (key, is_named) in keys {
            if suspicions.len() > 2 * MOST_SUSPICIONS {
                self.work.give_up();
            }
            if self.work.is_exhausted() {
                break;
            }
            for suspicion in self.compare(&before.property(&key), &after.property(&key)) {
                let step = if is_named {
                    Step::Property(key.clone())
                } else {
                    Step::Other
                };
                suspicions.push(suspicion.within(step, |value| self.with(smallest(), &key, value)));
            }
        }
        suspicions
    }
}

/// The addresses of the shape's parts, except mere wrappers around a `$ref` or a union.
pub(super) fn own_parts(shape: &Shape) -> Vec<*const Json> {
    const SIGNPOSTS: [&str; 7] = [
        "$ref",
        "allOf",
        "anyOf",
        "oneOf",
        "description",
        "title",
        "default",
    ];
    let mut parts = shape.parts().to_vec();
    parts.retain(|part| {
        part.as_object()
            .into_iter()
            .flatten()
            .any(|(keyword, _)| !SIGNPOSTS.contains(&keyword.as_str()))
    });
    addresses(&parts)
}

/// Sample keys that the old schema allows through `additionalProperties` or `patternProperties`.
fn unnamed_keys(before: &Shape, after: &Shape) -> Vec<String> {
    let mut keys = Vec::new();
    let mut key_patterns = before.key_patterns();
    // Beside named parameters, `true` and `{}` are what generators write for the default.
    let restricts_values = |others: &&Json| !schema::says_nothing("additionalProperties", others);
    let is_meant_as_a_map = before.names().is_empty()
        || before
            .all("additionalProperties")
            .any(|others| restricts_values(&others));
    if before.is_a_map()
        && (is_meant_as_a_map
            || !after
                .all("additionalProperties")
                .any(|others| *others == Json::Bool(false)))
    {
        keys.push("other".to_owned());
        key_patterns.extend(after.key_patterns());
    }
    for pattern in key_patterns {
        keys.extend(before.patterns.find(&[pattern], &[], 1).ok().flatten());
    }
    if !keys.is_empty() {
        let taken: HashSet<_> = before.names().into_iter().chain(after.names()).collect();
        for key in &mut keys {
            while taken.contains(key.as_str()) {
                key.push('_');
            }
        }
    }
    keys
}

/// One object that has an offending value for each branch, so that all branches may refuse it.
fn combined(smallest: &Object, by_branch: &[Vec<Suspicion>]) -> Json {
    let mut members = smallest.clone();
    for suspicions in by_branch {
        let flawed = suspicions
            .iter()
            .filter_map(|suspicion| suspicion.candidates.first()?.as_object())
            .flatten();
        for (key, value) in flawed
            .filter(|(key, value)| smallest.get(*key) != Some(*value))
            .take(1)
        {
            members.insert(key.clone(), value.clone());
        }
    }
    members.into()
}

/// Each removed name, with the added one that is like it, if there is one.
fn renames<'a>(
    before: &Shape<'a>,
    after: &Shape<'a>,
    removed: &[&'a str],
) -> Vec<(&'a str, Option<&'a str>)> {
    if removed.is_empty() {
        return Vec::new();
    }
    let earlier = before.names();
    let added: Vec<_> = after
        .names()
        .into_iter()
        .filter(|name| !earlier.contains(name))
        .take(MOST_RENAMES)
        .collect();
    let mut pairs = Vec::new();
    for &name in removed.iter().take(MOST_RENAMES) {
        for &new_name in &added {
            if let ([old, ..], [new, ..]) =
                (&before.property(name)[..], &after.property(new_name)[..])
                && before.patterns.work.spend(
                    100 + 2
                        * (description(old).len()
                            + description(new).len()
                            + name.len()
                            + new_name.len()),
                )
                && are_alike((name, old), (new_name, new))
            {
                pairs.push((name_likeness(name, new_name), name, new_name));
            }
        }
    }
    // Several parameters often share a description, so the closest names are paired first.
    pairs.sort_by(|one, other| other.0.total_cmp(&one.0));
    let mut twins = HashMap::new();
    let mut taken = HashSet::new();
    for (_, name, new_name) in pairs {
        if !twins.contains_key(name) && taken.insert(new_name) {
            twins.insert(name, new_name);
        }
    }
    removed
        .iter()
        .map(|&name| (name, twins.get(name).copied()))
        .collect()
}

/// From 0 to 1, whatever the case and the separators.
fn name_likeness(one: &str, other: &str) -> f64 {
    let [one, other] = [one, other].map(|name| shorten(&terms(name).concat(), 64));
    if one.is_empty() {
        0.0
    } else {
        strsim::normalized_levenshtein(&one, &other)
    }
}

/// They have the same type, and nearly the same name or description.
fn are_alike((old_name, old): (&str, &Json), (new_name, new): (&str, &Json)) -> bool {
    let have_same_words = |one: Vec<String>, other: Vec<String>| {
        !one.is_empty() && Sets::new(vec![one, other], 0).likeness(0, 1).is_some()
    };
    // As from `result_limit` to `limit`, but not from `min_count` to `max_count`.
    let [old_terms, new_terms] = [old_name, new_name].map(terms);
    let shared_ending = old_terms
        .iter()
        .rev()
        .zip(new_terms.iter().rev())
        .take_while(|(one, other)| one == other)
        .count();
    let ends_alike =
        shared_ending > 0 && shared_ending >= old_terms.len().min(new_terms.len()).min(3);
    let has_the_same_default = old.given("default") == new.given("default");
    let [old_words, new_words] = [old, new].map(|schema| content_words(description(schema)));
    let likeness = name_likeness(old_name, new_name);
    // Two descriptions that differ outweigh all but another spelling of the same name.
    let has_a_like_name = if old_words.is_empty() || new_words.is_empty() {
        (ends_alike && has_the_same_default) || likeness > 0.75
    } else {
        likeness >= 0.85
    };
    schema::types(old) == schema::types(new)
        && (has_a_like_name || have_same_words(old_words, new_words))
}
