//! Changes to an output schema. Here the caller reads, so it breaks when less is promised.

use std::collections::{BTreeSet, HashSet};

use indexmap::{IndexMap, IndexSet};
use strum::IntoEnumIterator;

use super::Findings;
use super::objects::own_parts;
use super::patterns::Patterns;
use super::scalars::shown;
use super::shape::{Document, Kind, Shape};
use super::suspicion::{Step, name_of, pointer_to};
use super::work::Work;
use crate::diff::Breaking;
use crate::json::{Json, schema};
use crate::text::phrases::quoted;

const DEEPEST: usize = 200;

struct OutputComparison<'a, 'f> {
    tool: &'a str,
    old: Document<'a>,
    new: Document<'a>,
    /// A definition that is used in several places is reported at the first.
    compared: HashSet<[Vec<*const Json>; 2]>,
    reported: HashSet<String>,
    findings: &'f mut Findings,
}

/// The schemas of one place, in each alternative that leads there.
type OutputPlace<'a> = Vec<Vec<&'a Json>>;

pub fn compare(tool: &str, old: &Json, new: &Json, work: &Work, findings: &mut Findings) {
    let both = schema::in_one_dialect([old, new]);
    let [old, new] = both.each_ref().map(|root| &**root);
    if schema::differ_only_in_notes(old, new) {
        return;
    }
    work.start(old, new);
    let known = findings.breaking.len();
    let patterns = Patterns::new(work);
    let object = Json::object([("type", "object".into())]);
    // Older revisions allow only an object here, whether or not a schema says so.
    let root = |schema| {
        if Json::get(schema, "type").is_none() {
            vec![vec![schema, &object]]
        } else {
            vec![vec![schema]]
        }
    };
    let mut outputs = OutputComparison {
        tool,
        old: Document::new(old, &patterns),
        new: Document::new(new, &patterns),
        compared: HashSet::new(),
        reported: HashSet::new(),
        findings,
    };
    outputs.compare(&root(old), &root(new), &[]);
    if work.is_exhausted() && outputs.findings.breaking.len() == known {
        let change = outputs.change(&[], "changed, and is too complex to compare in full");
        outputs.findings.unfinished.push(change);
    }
}

impl<'a> OutputComparison<'a, '_> {
    fn change(&self, steps: &[Step], claim: &str) -> Breaking {
        let subject = if steps.is_empty() {
            "the output".to_owned()
        } else {
            format!("output field {}", name_of(steps))
        };
        let path = pointer_to("/outputSchema", steps);
        Breaking {
            claim: Some(claim.to_owned()),
            ..Breaking::new(self.tool, &path, &format!("{subject} {claim}"))
        }
    }

    fn report(&mut self, steps: &[Step], claim: &str) {
        // Once the work has run out, shapes are incomplete, so a finding could be false.
        if self.old.work.spend(200 + 20 * steps.len()) {
            let change = self.change(steps, claim);
            // A union's branch is compared alone and with the others, so a change can be found
            // twice.
            if self.reported.insert(change.message.clone()) {
                self.findings.breaking.push(change);
            }
        }
    }

    fn compare(&mut self, old: &OutputPlace<'a>, new: &OutputPlace<'a>, steps: &[Step]) {
        let addresses = |place: &OutputPlace| {
            place
                .iter()
                .flatten()
                .map(|schema| std::ptr::from_ref(*schema))
                .collect()
        };
        let is_new = self.compared.insert([addresses(old), addresses(new)]);
        if is_new && steps.len() > DEEPEST {
            self.old.work.give_up();
        }
        if !is_new || !self.old.work.spend(old.len() + new.len()) {
            return;
        }
        let before: Vec<_> = old
            .iter()
            .flat_map(|schemas| self.old.shapes(schemas))
            .collect();
        let after: Vec<_> = new
            .iter()
            .flat_map(|schemas| self.new.shapes(schemas))
            .collect();
        // Compare each object schema once, however many references lead to it.
        let models = [&before, &after].map(|shapes| {
            shapes
                .iter()
                .flat_map(own_parts)
                .chain([std::ptr::null()])
                .collect()
        });
        if self.old.work.is_exhausted()
            || (!filter_by_kind(&before, Kind::Object).is_empty() && !self.compared.insert(models))
        {
            return;
        }
        let earlier_kinds = kinds(&before);
        let added: Vec<_> = kinds(&after)
            .into_iter()
            .filter(|kind| !earlier_kinds.contains(kind))
            .collect();
        if !added.is_empty() {
            let either = |kinds: &[Kind]| {
                Kind::names(kinds)
                    .into_iter()
                    .map(quoted)
                    .collect::<Vec<_>>()
                    .join(" or ")
            };
            let is_replaced = kinds(&after)
                .iter()
                .all(|kind| !earlier_kinds.contains(kind) || *kind == Kind::Null);
            let claim = if is_replaced && added != [Kind::Null] && !earlier_kinds.is_empty() {
                format!(
                    "is now {}, not {}",
                    either(&kinds(&after)),
                    either(&earlier_kinds)
                )
            } else {
                format!("may now be {}", either(&added))
            };
            self.report(steps, &claim);
        } else if let Some(claim) = new_values(&before, &after)
            && !self.old.work.is_exhausted()
        {
            // Many readers pass a value on without looking at it, so this is no certain break.
            let change = self.change(steps, &claim);
            if self.reported.insert(change.message.clone()) {
                self.findings.may_break.push(change);
            }
        }

        let arrays = [&before, &after].map(|shapes| filter_by_kind(shapes, Kind::Array));
        if arrays.iter().all(|shapes| !shapes.is_empty()) {
            let [old, new] = arrays.map(|shapes| {
                shapes
                    .iter()
                    .map(|shape| shape.item(shape.tuple_length()))
                    .collect()
            });
            self.compare(&old, &new, &[steps, &[Step::Item]].concat());
        }
        let objects = [&before, &after].map(|shapes| filter_by_kind(shapes, Kind::Object));
        if objects.iter().all(|shapes| !shapes.is_empty()) {
            self.compare_fields(&objects[0], &objects[1], steps);
        }
        // A caller that tells a union's branches apart relies on each branch's own fields, so the
        // branches are compared one to one as well.
        if objects[0].len() > 1 {
            let now = by_mark(&objects[1], &self.new);
            for (mark, earlier) in by_mark(&objects[0], &self.old) {
                if let ([earlier], Some([now])) = (&earlier[..], now.get(&mark).map(Vec::as_slice))
                {
                    self.compare_fields(&[earlier], &[now], steps);
                }
            }
        }
    }

    fn compare_fields(&mut self, before: &[&Shape<'a>], after: &[&Shape<'a>], steps: &[Step]) {
        let [old_names, new_names] = [before, after]
            .map(|shapes| shapes.iter().map(|shape| shape.names()).collect::<Vec<_>>());
        let [was_required, is_required] = [before, after].map(always_required);
        for name in old_names.iter().flatten().copied().collect::<IndexSet<_>>() {
            if !self
                .old
                .work
                .spend(before.len() + after.len() + 4 * steps.len())
            {
                return;
            }
            let steps = [steps, &[Step::Property(name.to_owned())]].concat();
            let place = |shapes: &[&Shape<'a>], names: &[IndexSet<&str>]| -> OutputPlace<'a> {
                shapes
                    .iter()
                    .zip(names)
                    .filter(|(_, names)| names.contains(name))
                    .map(|(shape, _)| shape.property(name))
                    .collect()
            };
            let new = place(after, &new_names);
            if new.is_empty() {
                self.report(&steps, super::REMOVED);
                continue;
            }
            if was_required.contains(name) && !is_required.contains(name) {
                self.report(&steps, "is no longer required");
            }
            self.compare(&place(before, &old_names), &new, &steps);
        }
        let values = |shapes: &[&Shape<'a>]| -> OutputPlace<'a> {
            shapes
                .iter()
                .filter(|shape| shape.is_a_map())
                .map(|shape| shape.all("additionalProperties").collect())
                .collect()
        };
        let old = values(before);
        let new = values(after);
        if !old.is_empty() && !new.is_empty() {
            self.compare(&old, &new, &[steps, &[Step::Other]].concat());
        }
    }
}

/// The alternatives of a union, by what tells them apart: their fields that have one fixed value,
/// or else the names of all their fields.
fn by_mark<'s, 'a>(
    shapes: &[&'s Shape<'a>],
    document: &Document<'a>,
) -> IndexMap<BTreeSet<String>, Vec<&'s Shape<'a>>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for &shape in shapes {
        let fixed = |name: &str| match listed(&document.shapes(&shape.property(name)))?[..] {
            [value] => Some(format!("{name}={}", value.sorted())),
            _ => None,
        };
        let mut mark: BTreeSet<_> = shape.names().into_iter().filter_map(fixed).collect();
        if mark.is_empty() {
            mark.extend(shape.names().into_iter().map(str::to_owned));
        }
        groups.entry(mark).or_default().push(shape);
    }
    groups
}

fn gives(shape: &Shape, kind: Kind) -> bool {
    shape.allows(kind)
        && shape
            .listed()
            .is_none_or(|values| values.iter().any(|value| Kind::from_value(value) == kind))
}

fn kinds(shapes: &[Shape]) -> Vec<Kind> {
    Kind::iter()
        .filter(|kind| shapes.iter().any(|shape| gives(shape, *kind)))
        .collect()
}

fn filter_by_kind<'s, 'a>(shapes: &'s [Shape<'a>], kind: Kind) -> Vec<&'s Shape<'a>> {
    shapes.iter().filter(|shape| gives(shape, kind)).collect()
}

fn always_required<'a>(shapes: &[&Shape<'a>]) -> IndexSet<&'a str> {
    shapes
        .iter()
        .map(|shape| shape.required())
        .reduce(|one, other| &one & &other)
        .unwrap_or_default()
}

/// Says which values are new, where the old schema listed all its values but null.
fn new_values<'a>(before: &[Shape<'a>], after: &[Shape<'a>]) -> Option<String> {
    let then = listed(before)?;
    let earlier: HashSet<_> = then.iter().map(|value| value.sorted()).collect();
    let Some(now) = listed(after) else {
        return (kinds(after) != [Kind::Boolean])
            .then(|| "is no longer limited to listed values".to_owned());
    };
    if !earlier.is_empty()
        && !now.is_empty()
        && now.iter().all(|value| !earlier.contains(&value.sorted()))
    {
        return Some(format!("is now {}, not {}", shown(now), shown(then)));
    }
    let kept: HashSet<_> = now.iter().map(|value| value.sorted()).collect();
    let without = |mut values: Vec<&'a Json>, others: &HashSet<_>| {
        values.retain(|value| **value != Json::Null && !others.contains(&value.sorted()));
        values
    };
    let (added, lost) = (without(now, &earlier), without(then, &kept));
    match (added.is_empty(), lost.is_empty()) {
        (true, _) => None,
        (false, true) => Some(format!("may now be {}", shown(added))),
        (false, false) => Some(format!(
            "may now be {}, and no longer {}",
            shown(added),
            shown(lost)
        )),
    }
}

/// `None` if some value other than null is not from a list.
fn listed<'a>(shapes: &[Shape<'a>]) -> Option<Vec<&'a Json>> {
    let not_null = shapes
        .iter()
        .filter(|shape| kinds(std::slice::from_ref(shape)) != [Kind::Null]);
    Some(
        not_null
            .map(Shape::listed)
            .collect::<Option<Vec<_>>>()?
            .concat(),
    )
}
