//! Compares what two input schemas accept, and gives each place where the new one may accept less.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use strum::IntoEnumIterator;

use super::samples::Sampler;
use super::scalars::{Objection, shown};
use super::shape::{Document, Kind, Shape};
use super::suspicion::{self, Step, Strength, Suspicion};
use super::unchanged::Unchanged;
use super::work::{Work, weight};
use crate::json::{Json, schema};
use crate::text::phrases::{plural, quoted, series};

const DEEPEST: usize = 200;
/// From this many alternatives on, those that have not changed are set aside first.
const WIDE: usize = 8;
pub(super) const MOST_SUSPICIONS: usize = 100;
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
pub(super) type Pair = [Vec<*const Json>; 2];

pub struct Narrowing<'a> {
    pub(super) old: &'a Document<'a>,
    pub(super) new: &'a Document<'a>,
    pub(super) sampler: Sampler<'a>,
    pub(super) work: &'a Work,
    unchanged: Unchanged<'a>,
    /// A pair that is still being compared has no suspicions, which ends a cycle of references.
    compared: RefCell<HashMap<Pair, Vec<Suspicion>>>,
    depth: Cell<usize>,
    origins: Cell<usize>,
}

pub(super) fn addresses(schemas: &[&Json]) -> Vec<*const Json> {
    schemas.iter().copied().map(std::ptr::from_ref).collect()
}

impl<'a> Narrowing<'a> {
    pub fn new(
        old: &'a Document<'a>,
        new: &'a Document<'a>,
        [before, after]: [&'a Json; 2],
        choice: usize,
    ) -> Self {
        Self {
            old,
            new,
            sampler: Sampler::new(old, choice),
            work: old.work,
            unchanged: Unchanged::new(before, after, old.work),
            compared: RefCell::default(),
            depth: Cell::new(0),
            origins: Cell::new(0),
        }
    }

    /// A value must satisfy all the schemas of its side.
    pub fn compare(&self, old: &[&'a Json], new: &[&'a Json]) -> Vec<Suspicion> {
        if self.work.is_exhausted() || self.unchanged.are_the_same(old, new) {
            return Vec::new();
        }
        self.once([addresses(old), addresses(new)], || {
            self.compare_alternatives(&self.old.shapes(old), &self.new.shapes(new))
        })
    }

    /// Makes each comparison once, however many references lead to it.
    pub(super) fn once(
        &self,
        pair: Pair,
        compare: impl FnOnce() -> Vec<Suspicion>,
    ) -> Vec<Suspicion> {
        if !self.compared.borrow().contains_key(&pair) {
            if self.depth.get() > DEEPEST {
                self.work.give_up();
                return Vec::new();
            }
            self.compared.borrow_mut().insert(pair.clone(), Vec::new());
            self.depth.set(self.depth.get() + 1);
            let mut suspicions = compare();
            self.depth.set(self.depth.get() - 1);
            for suspicion in suspicions.iter_mut().filter(|new| new.origin.is_none()) {
                suspicion.origin = Some(self.origins.replace(self.origins.get() + 1));
            }
            suspicion::keep_the_shortest_ways(&mut suspicions);
            self.compared.borrow_mut().insert(pair.clone(), suspicions);
        } else if self.work.is_exhausted() {
            return Vec::new();
        }
        let suspicions = self.compared.borrow()[&pair].clone();
        for candidate in suspicions.iter().flat_map(|known| &known.candidates) {
            self.work.spend_on_copies(candidate, 1);
        }
        self.work.spend(20 * suspicions.len());
        suspicions
    }

    fn compare_alternatives(&self, old: &[Shape<'a>], new: &[Shape<'a>]) -> Vec<Suspicion> {
        let mut suspicions = Vec::new();
        let has_several_objects = old
            .iter()
            .filter(|shape| shape.allows(Kind::Object))
            .count()
            > 1;
        let (twins, added) = self.twins(old, new);
        for (before, twin) in old.iter().zip(twins) {
            // With some alternatives missing, the rest would look like a narrowing.
            if self.work.is_exhausted() {
                break;
            }
            let mut found = match (twin, before.listed()) {
                (Some(_), _) => Vec::new(),
                (None, Some(values)) => self.lost_values(before, &values, new),
                (None, None) => self.narrowed_kinds(before, new, has_several_objects),
            };
            found.extend(match twin {
                // This alternative is unchanged, so it can lose a value only if a new `oneOf`
                // branch matches that value too.
                Some(twin) => {
                    self.changed_rules(before, &[std::slice::from_ref(twin), &added].concat())
                }
                None => self.changed_rules(before, new),
            });
            for suspicion in found {
                suspicion::add(&mut suspicions, suspicion);
            }
            if suspicions.len() > MOST_SUSPICIONS {
                suspicions.sort_by_key(|suspicion| suspicion.strength == Strength::Faint);
                suspicions.truncate(MOST_SUSPICIONS);
                self.work.give_up();
            }
        }
        suspicions
    }

    /// In a wide union: the new alternative that is the same as each old one, and the new ones that
    /// are no old one's twin.
    fn twins<'s>(
        &self,
        old: &[Shape<'a>],
        new: &'s [Shape<'a>],
    ) -> (Vec<Option<&'s Shape<'a>>>, Vec<Shape<'a>>) {
        if old.len() < WIDE {
            return (vec![None; old.len()], Vec::new());
        }
        let mut by_key: IndexMap<_, Vec<_>> = IndexMap::new();
        for after in new {
            by_key
                .entry(self.unchanged.key(after))
                .or_default()
                .push(after);
        }
        let twin = |before| by_key.get_mut(&Some(self.unchanged.key(before)?))?.pop();
        let twins = old.iter().map(twin).collect();
        (twins, by_key.into_values().flatten().cloned().collect())
    }

    fn lost_values(
        &self,
        before: &Shape<'a>,
        values: &[&Json],
        new: &[Shape<'a>],
    ) -> Vec<Suspicion> {
        let mut listed_now = HashSet::new();
        let mut unlisted = Vec::new();
        for after in new {
            match after.listed() {
                Some(values) => listed_now.extend(
                    values
                        .into_iter()
                        .filter(|value| after.fits(value))
                        .map(Json::sorted),
                ),
                None => unlisted.push(after),
            }
        }
        let is_kept = |value: &&Json| {
            listed_now.contains(&value.sorted()) || unlisted.iter().any(|after| after.takes(value))
        };
        let accepted = values.iter().copied().filter(|value| before.fits(value));
        let (kept, lost): (Vec<_>, Vec<_>) = accepted.partition(is_kept);
        let mut suspicions = Vec::new();
        if !lost.is_empty() {
            let kinds = allowed_kinds(new);
            let keeps_a_kind = lost
                .iter()
                .any(|value| kinds.contains(&Kind::from_value(value)));
            // The values may live on within another type, such as an array of them.
            let claim = if kept.is_empty() && !keeps_a_kind && !kinds.is_empty() {
                format!("now accepts only {}", named(&kinds))
            } else {
                format!("no longer accepts {}", shown(lost.iter().copied()))
            };
            suspicions.push(Suspicion::new(
                claim,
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
                    let samples = self.sampler.sample_kind(before, kind, SAMPLES_TRIED);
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
        // Integers or fractions are not lost if the old range contained none.
        lost.retain(|kind| {
            !matches!(kind, Kind::Integer | Kind::Fraction) || !before.probes(*kind, &[]).is_empty()
        });
        if lost.is_empty() {
            return None;
        }
        let kept = allowed_kinds(new);
        let claim = if kept.is_empty() {
            "is no longer accepted".to_owned()
        } else if lost == [Kind::Fraction] && kept.contains(&Kind::Integer) {
            "no longer accepts a number with a fraction".to_owned()
        } else if before.has_type() {
            format!("no longer accepts {}", named(&lost))
        } else {
            format!("now accepts only {}", named(&kept))
        };
        Some(Suspicion::new(
            claim,
            Strength::Certain,
            lost.iter().flat_map(|kind| {
                self.sampler
                    .sample_kind(before, *kind, 3)
                    .into_iter()
                    .take(3)
            }),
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
        for probe in probes
            .into_iter()
            .take_while(|_| self.work.spend(10 * heirs.len()))
        {
            let Some(objections) = heirs
                .iter()
                .map(|after| after.objection(&probe))
                .collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            let has_a_list = objections
                .iter()
                .any(|objection| matches!(objection, Objection::NotListed));
            let constraint = objections
                .into_iter()
                .find_map(|objection| match objection {
                    Objection::Constraint(claim) if has_a_list => Some((
                        format!("{claim}, unless it is one of its listed values"),
                        Strength::Likely,
                    )),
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
                let mut items = others
                    .as_ref()
                    .filter(|_| !self.work.is_exhausted())?
                    .clone();
                // If the value is already in the array, swap the two so that `uniqueItems` still
                // holds.
                if let Some(place) = items.iter().position(|other| *other == item) {
                    items.swap(index, place);
                }
                items[index] = item;
                Some(Json::Array(items)).filter(|array| self.work.spend_on_copies(array, 1))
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
        let kinds = Kind::iter().filter(|kind| before.allows(*kind) && self.work.spend(new.len()));
        for kind in kinds {
            let heirs: Vec<_> = new.iter().filter(|after| after.allows(kind)).collect();
            let changed: Option<Vec<_>> = heirs
                .iter()
                .map(|after| changed_keyword(before, after, kind))
                .collect();
            let samples = || {
                self.sampler
                    .sample_kind(before, kind, SAMPLES_TRIED)
                    .into_iter()
                    .chain(before.probes(kind, &heirs))
            };
            if let Some(keyword) = changed.as_ref().and_then(|keywords| keywords.first()) {
                if samples().next().is_some() {
                    suspicions.push(Suspicion::new(
                        Suspicion::claim_about(keyword),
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
            before.all(keyword).all(|earlier| {
                before.patterns.work.spend(weight(now))
                    && !schema::differ_only_in_notes(earlier, now)
            })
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

fn allowed_kinds(shapes: &[Shape]) -> Vec<Kind> {
    let is_allowed = |kind: &Kind| shapes.iter().any(|shape| shape.allows(*kind));
    Kind::iter().filter(is_allowed).collect()
}

fn named(kinds: &[Kind]) -> String {
    series(Kind::names(kinds).into_iter().map(quoted), 5)
}
