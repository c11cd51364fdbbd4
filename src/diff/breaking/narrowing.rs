//! Compares what two input schemas accept, and gives each place where the new one may accept less.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use strum::IntoEnumIterator;

use super::samples::Sampler;
use super::scalars::{Objection, shown};
use super::shape::{Document, Kind, Shape};
use super::suspicion::{self, Step, Strength, Suspicion};
use crate::base::json::Json;
use crate::base::json::schema::{self, DEFINITIONS};
use crate::base::words::{plural, quoted, series};

const DEEPEST: usize = 60;
const MOST_SUSPICIONS: usize = 100;
const SAMPLES_TRIED: usize = 16;
/// Keywords that are compared only as text, with the kind of value that each one limits.
const OPAQUE: [(&str, Option<Kind>); 15] = [
    ("not", None),
    ("if", None),
    ("then", None),
    ("else", None),
    ("format", Some(Kind::String)),
    ("contains", Some(Kind::Array)),
    ("minContains", Some(Kind::Array)),
    ("maxContains", Some(Kind::Array)),
    ("unevaluatedItems", Some(Kind::Array)),
    ("propertyNames", Some(Kind::Object)),
    ("dependentRequired", Some(Kind::Object)),
    ("dependentSchemas", Some(Kind::Object)),
    ("dependencies", Some(Kind::Object)),
    ("minProperties", Some(Kind::Object)),
    ("maxProperties", Some(Kind::Object)),
];

/// The schemas of both sides, by their addresses.
type Pair = (Vec<*const Json>, Vec<*const Json>);

pub struct Narrowing<'a> {
    pub(super) old: &'a Document<'a>,
    pub(super) new: &'a Document<'a>,
    pub(super) sampler: Sampler<'a>,
    /// Every `$ref` leads to the same thing on both sides.
    has_same_definitions: bool,
    /// A pair that is still being compared has no suspicions, which ends a cycle of references.
    compared: RefCell<HashMap<Pair, Vec<Suspicion>>>,
    depth: Cell<usize>,
}

impl<'a> Narrowing<'a> {
    pub fn new(
        old: &'a Document<'a>,
        new: &'a Document<'a>,
        roots: [&Json; 2],
        choice: usize,
    ) -> Self {
        let [before, after] = roots;
        let leads_elsewhere = |value: &Json| {
            value.text("$ref").is_some_and(|target| {
                !target.starts_with("#/$defs/") && !target.starts_with("#/definitions/")
            })
        };
        let has_same_definitions = DEFINITIONS
            .iter()
            .all(|table| before.get(table) == after.get(table))
            && !before.any(&leads_elsewhere);
        Self {
            old,
            new,
            sampler: Sampler::new(old, choice),
            has_same_definitions,
            compared: RefCell::default(),
            depth: Cell::new(0),
        }
    }

    /// A value must satisfy all the schemas of its side.
    pub fn compare(&self, old: &[&'a Json], new: &[&'a Json]) -> Vec<Suspicion> {
        if new.is_empty() && old.is_empty() || self.are_the_same(old, new) {
            return Vec::new();
        }
        let addresses = |schemas: &[&Json]| {
            schemas
                .iter()
                .map(|schema| std::ptr::from_ref(*schema))
                .collect()
        };
        let pair: Pair = (addresses(old), addresses(new));
        if let Some(known) = self.compared.borrow().get(&pair) {
            let size = known
                .iter()
                .flat_map(|suspicion| &suspicion.candidates)
                .map(Json::value_count)
                .sum();
            return if self.old.spend(size) {
                known.clone()
            } else {
                Vec::new()
            };
        }
        if self.depth.get() > DEEPEST {
            self.old.spend(usize::MAX);
            return Vec::new();
        }
        self.compared.borrow_mut().insert(pair.clone(), Vec::new());
        self.depth.set(self.depth.get() + 1);
        let suspicions = self.compare_alternatives(&self.old.shapes(old), &self.new.shapes(new));
        self.depth.set(self.depth.get() - 1);
        self.compared.borrow_mut().insert(pair, suspicions.clone());
        suspicions
    }

    fn are_the_same(&self, old: &[&Json], new: &[&Json]) -> bool {
        let is_same = |(old, new): (&&Json, &&Json)| {
            schema::differ_only_in_notes(old, new)
                && (self.has_same_definitions || !old.any(&|value| value.get("$ref").is_some()))
        };
        old.len() == new.len() && old.iter().zip(new).all(is_same)
    }

    fn compare_alternatives(&self, old: &[Shape<'a>], new: &[Shape<'a>]) -> Vec<Suspicion> {
        let mut suspicions = Vec::new();
        let has_several_objects = old
            .iter()
            .filter(|shape| shape.allows(Kind::Object))
            .count()
            > 1;
        for before in old {
            // With some alternatives missing, the rest would look like a narrowing.
            if !self.old.spend(new.len()) || self.new.is_exhausted() {
                break;
            }
            let found = match before.listed() {
                Some(values) => self.lost_values(before, &values, new),
                None => self.narrowed_kinds(before, new, has_several_objects),
            };
            for suspicion in found.into_iter().chain(self.changed_rules(before, new)) {
                if suspicions.len() < MOST_SUSPICIONS {
                    suspicion::add(&mut suspicions, suspicion);
                }
            }
        }
        suspicions
    }

    fn lost_values(
        &self,
        before: &Shape<'a>,
        values: &[&Json],
        new: &[Shape<'a>],
    ) -> Vec<Suspicion> {
        let listed_now: usize = new
            .iter()
            .filter_map(Shape::listed)
            .map(|values| values.len())
            .sum();
        // Each value is looked for in each list, which is quick but not free.
        if !self.old.spend(values.len() * listed_now / 1000) {
            return Vec::new();
        }
        let accepted = values.iter().copied().filter(|value| {
            before.allows(Kind::of(value)) && before.constraint_on(value).is_none()
        });
        let (lost, kept): (Vec<_>, Vec<_>) =
            accepted.partition(|value| new.iter().all(|after| !after.takes(value)));
        let mut suspicions = Vec::new();
        if !lost.is_empty() {
            suspicions.push(Suspicion::new(
                format!("no longer accepts {}", shown(lost.iter().copied())),
                Strength::Certain,
                lost.into_iter().cloned(),
            ));
        }
        for structure in kept.into_iter().filter(|value| value.depth() > 0) {
            suspicions.push(Suspicion::new(
                format!("no longer accepts {}", shown([structure])),
                Strength::Faint,
                [structure.clone()],
            ));
        }
        suspicions
    }

    fn narrowed_kinds(
        &self,
        before: &Shape<'a>,
        new: &[Shape<'a>],
        has_several_objects: bool,
    ) -> Vec<Suspicion> {
        let mut suspicions = Vec::new();
        let mut lost = Vec::new();
        for kind in Kind::iter().filter(|kind| before.allows(*kind)) {
            let heirs: Vec<_> = new.iter().filter(|after| after.allows(kind)).collect();
            let unlisted: Vec<_> = heirs
                .iter()
                .copied()
                .filter(|after| after.listed().is_none())
                .collect();
            let found = match kind {
                _ if heirs.is_empty() => {
                    lost.push(kind);
                    continue;
                }
                Kind::Array | Kind::Object if unlisted.is_empty() => {
                    let samples = self.sampler.of_kind(before, kind, SAMPLES_TRIED);
                    vec![Suspicion::new(only_listed(new), Strength::Certain, samples)]
                }
                Kind::Array => best_of(
                    unlisted
                        .iter()
                        .map(|after| self.narrowed_array(before, after))
                        .collect(),
                ),
                Kind::Object => self.narrowed_objects(before, &unlisted, has_several_objects),
                _ => self.narrowed_scalars(before, kind, &heirs, new),
            };
            suspicions.extend(found);
        }
        suspicions.splice(0..0, self.lost_kinds(before, lost, new));
        suspicions
    }

    fn lost_kinds(
        &self,
        before: &Shape<'a>,
        mut lost: Vec<Kind>,
        new: &[Shape<'a>],
    ) -> Option<Suspicion> {
        // A range may hold no fraction or no integer, and then none is lost.
        lost.retain(|kind| {
            !matches!(kind, Kind::Integer | Kind::Fraction) || !before.probes(*kind, &[]).is_empty()
        });
        if lost.is_empty() {
            return None;
        }
        let named = |kinds: &[Kind]| series(Kind::names(kinds).into_iter().map(quoted), 5);
        let kept: Vec<_> = Kind::iter()
            .filter(|kind| new.iter().any(|after| after.allows(*kind)))
            .collect();
        let claim = if kept.is_empty() {
            "is no longer accepted".to_owned()
        } else if before.has_type() {
            format!("no longer accepts {}", named(&lost))
        } else {
            format!("now accepts only {}", named(&kept))
        };
        Some(Suspicion::new(
            claim,
            Strength::Certain,
            lost.iter()
                .flat_map(|kind| self.sampler.of_kind(before, *kind, 3).into_iter().take(3)),
        ))
    }

    fn narrowed_scalars(
        &self,
        before: &Shape<'a>,
        kind: Kind,
        heirs: &[&Shape<'a>],
        new: &[Shape<'a>],
    ) -> Vec<Suspicion> {
        let mut suspicions = Vec::new();
        let probes = before.probes(kind, heirs);
        if !self.old.spend(probes.len() * heirs.len() / 10) {
            return suspicions;
        }
        for probe in probes {
            let Some(objections) = heirs
                .iter()
                .map(|after| after.objection(&probe))
                .collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let constraint = objections
                .into_iter()
                .find_map(|objection| match objection {
                    Objection::Constraint(claim) => Some((claim, Strength::Likely)),
                    Objection::Type | Objection::NotListed => None,
                });
            let (claim, strength) =
                constraint.unwrap_or_else(|| (only_listed(new), Strength::Certain));
            suspicion::add(&mut suspicions, Suspicion::new(claim, strength, [probe]));
        }
        if kind == Kind::String && suspicions.is_empty() {
            suspicions.extend(self.unproven_string_rule(before, heirs));
        }
        suspicions
    }

    /// No probe shows a change where a pattern is too complex to search, or a limit is too long to try.
    fn unproven_string_rule(&self, before: &Shape<'a>, heirs: &[&Shape<'a>]) -> Option<Suspicion> {
        let own = before.texts("pattern");
        let is_searchable = |pattern: &[&str]| self.old.patterns.find(&own, pattern, 0).is_ok();
        let unproven = |after: &&Shape<'a>| {
            if let Some(pattern) = after
                .texts("pattern")
                .into_iter()
                .find(|pattern| !own.contains(pattern) && !is_searchable(&[pattern]))
                && !after.spells_out_the_format_of(before)
            {
                return Some((
                    format!("must now match {}", quoted(pattern)),
                    Strength::Opaque,
                ));
            }
            let has_probes =
                after.most("maxLength") < super::scalars::LONGEST_EXAMPLE && is_searchable(&[]);
            if after.most("maxLength") < before.most("maxLength") && !has_probes {
                return Some((
                    format!(
                        "must now have at most {}",
                        plural(after.most("maxLength"), "character")
                    ),
                    Strength::Opaque,
                ));
            }
            (after.listed().is_some() && !is_searchable(&[]))
                .then(|| (only_listed(std::slice::from_ref(after)), Strength::Certain))
        };
        let (claim, strength) = heirs
            .iter()
            .map(unproven)
            .collect::<Option<Vec<_>>>()?
            .swap_remove(0);
        Some(Suspicion::new(
            claim,
            strength,
            before.probes(Kind::String, heirs),
        ))
    }

    fn narrowed_array(&self, before: &Shape<'a>, after: &Shape<'a>) -> Vec<Suspicion> {
        let least = before.least("minItems");
        let most = before.most("maxItems");
        let array = |length: usize| self.sampler.array(before, length.max(least));
        let mut suspicions = Vec::new();
        if after.least("minItems") > least {
            let claim = format!(
                "must now have at least {}",
                plural(after.least("minItems"), "item")
            );
            suspicions.push(Suspicion::new(
                claim,
                Strength::Likely,
                array(least).map(Json::Array),
            ));
        }
        if after.most("maxItems") < most {
            let claim = format!(
                "must now have at most {}",
                plural(after.most("maxItems"), "item")
            );
            suspicions.push(Suspicion::new(
                claim,
                Strength::Likely,
                array(after.most("maxItems") + 1).map(Json::Array),
            ));
        }
        if after.is_unique() && !before.is_unique() && most > 1 {
            let repeating = [2, before.tuple_length() + 2]
                .into_iter()
                .filter_map(array)
                .map(Json::Array);
            suspicions.push(Suspicion::new(
                "must now have unique items",
                Strength::Likely,
                repeating,
            ));
        }
        for index in (0..=before.tuple_length().max(after.tuple_length())).take(most) {
            let found = self.compare(&before.item(index), &after.item(index));
            let others = if found.is_empty() {
                None
            } else {
                array(index + 1)
            };
            let wrap = |item: Json| {
                let mut items = others.clone()?;
                // A unique array may hold this value elsewhere, and then the two trade places.
                if let Some(place) = items.iter().position(|other| *other == item) {
                    items.swap(index, place);
                }
                items[index] = item;
                Some(Json::Array(items))
            };
            suspicions.extend(
                found
                    .into_iter()
                    .map(|suspicion| suspicion.within(Step::Item, wrap)),
            );
        }
        suspicions
    }

    /// Keywords that we do not take apart, and `oneOf`, under which a new branch can refuse a value
    /// by matching it too.
    fn changed_rules(&self, before: &Shape<'a>, new: &[Shape<'a>]) -> Vec<Suspicion> {
        let mut suspicions = Vec::new();
        let kinds = Kind::iter().filter(|kind| before.allows(*kind));
        for kind in kinds {
            let heirs: Vec<_> = new.iter().filter(|after| after.allows(kind)).collect();
            let changed: Option<Vec<_>> = heirs
                .iter()
                .map(|after| changed_keyword(before, after, kind))
                .collect();
            let samples = || {
                self.sampler
                    .of_kind(before, kind, SAMPLES_TRIED)
                    .into_iter()
                    .chain(before.probes(kind, &heirs))
            };
            if let Some(keyword) = changed.as_ref().and_then(|keywords| keywords.first()) {
                if samples().next().is_some() {
                    suspicions.push(Suspicion::new(
                        format!("has a new or changed `{keyword}`"),
                        Strength::Opaque,
                        samples(),
                    ));
                }
            } else if heirs.len() > 1
                && heirs
                    .iter()
                    .any(|after| after.all("oneOf").next().is_some())
            {
                suspicions.push(Suspicion::new(
                    "now matches more than one branch of `oneOf`",
                    Strength::Faint,
                    samples(),
                ));
            }
        }
        suspicions
    }
}

fn changed_keyword(before: &Shape, after: &Shape, kind: Kind) -> Option<&'static str> {
    let is_changed = |keyword: &'static str| match keyword {
        "minProperties" => {
            after.least(keyword) > before.least(keyword).max(before.required().len())
        }
        "maxProperties" => after.most(keyword) < before.most(keyword),
        // zod says of every record that its keys are strings.
        "propertyNames"
            if after
                .all(keyword)
                .all(|names| *names == Json::object([("type", "string".into())])) =>
        {
            false
        }
        "if" if after.all("then").chain(after.all("else")).next().is_none() => false,
        _ => after.all(keyword).any(|now| {
            before
                .all(keyword)
                .all(|earlier| !schema::differ_only_in_notes(earlier, now))
        }),
    };
    let applicable = OPAQUE
        .into_iter()
        .filter(|(_, limited)| limited.is_none_or(|limited| limited == kind));
    applicable
        .map(|(keyword, _)| keyword)
        .find(|keyword| is_changed(keyword))
}

fn only_listed(new: &[Shape]) -> String {
    format!(
        "now accepts only {}",
        shown(new.iter().filter_map(Shape::listed).flatten())
    )
}

/// Of the suspicions against each branch of a union, those against the closest branch.
pub(super) fn best_of(mut by_branch: Vec<Vec<Suspicion>>) -> Vec<Suspicion> {
    by_branch.sort_by_key(Vec::len);
    let mut best = by_branch.remove(0);
    if by_branch.is_empty() {
        return best;
    }
    for suspicion in &mut best {
        if matches!(suspicion.strength, Strength::Certain | Strength::Likely) {
            suspicion.strength = Strength::Faint;
        }
    }
    // A value that every branch refuses may be among those that were made for another branch.
    if let Some(first) = best.first_mut() {
        let others = by_branch
            .into_iter()
            .flatten()
            .flat_map(|suspicion| suspicion.candidates.into_iter().take(2));
        first.candidates.extend(others.take(SAMPLES_TRIED));
    }
    best
}
