//! Small values that a schema is likely to accept. The validator confirms each one that is shown.

use strum::IntoEnumIterator;

use super::scalars::LONGEST_EXAMPLE;
use super::shape::{Document, Kind, Shape};
use crate::json::{Json, Object};

/// A schema that requires itself has no value, and this ends the search for one.
const DEEPEST: usize = 16;

#[derive(Clone, Copy)]
pub struct Sampler<'a> {
    document: &'a Document<'a>,
    /// Which value is taken where any would do. Another is tried when the validator refuses the first.
    choice: usize,
    depth: usize,
}

impl<'a> Sampler<'a> {
    pub fn new(document: &'a Document<'a>, choice: usize) -> Self {
        Self {
            document,
            choice,
            depth: 0,
        }
    }

    fn deeper(self) -> Self {
        Self {
            depth: self.depth + 1,
            ..self
        }
    }

    pub fn one(self, schemas: &[&'a Json]) -> Option<Json> {
        self.several(schemas, self.choice + 1).pop()
    }

    /// Up to `count` different values.
    pub fn several(self, schemas: &[&'a Json], count: usize) -> Vec<Json> {
        let mut values = indexmap::IndexMap::new();
        if self.depth > DEEPEST {
            return Vec::new();
        }
        for shape in self.document.shapes(schemas) {
            for kind in Kind::iter() {
                if values.len() < count {
                    values.extend(
                        self.sample_kind(&shape, kind, count)
                            .into_iter()
                            .filter(|value| self.document.work.spend_on_copies(value, 1))
                            .map(|value| (value.sorted(), value)),
                    );
                }
            }
        }
        values.into_values().take(count).collect()
    }

    /// About `count` values, the smallest first.
    pub fn sample_kind(self, shape: &Shape<'a>, kind: Kind, count: usize) -> Vec<Json> {
        if !shape.allows(kind) || !self.document.work.spend(8) {
            return Vec::new();
        }
        if let Some(listed) = shape.listed() {
            let fits = |value: &&Json| {
                Kind::from_value(value) == kind && shape.constraint_on(value).is_none()
            };
            return listed
                .into_iter()
                .filter(fits)
                .take(count)
                .cloned()
                .collect();
        }
        match kind {
            Kind::Array => {
                let lengths = (shape.least("minItems")..=shape.most("maxItems")).take(count.min(4));
                lengths
                    .filter_map(|length| self.array(shape, length))
                    .map(Json::Array)
                    .collect()
            }
            Kind::Object => self.objects(shape, count),
            _ => scalars(shape, kind, count),
        }
    }

    pub fn array(self, shape: &Shape<'a>, length: usize) -> Option<Vec<Json>> {
        if length > LONGEST_EXAMPLE.min(shape.most("maxItems")) || !self.document.work.spend(length)
        {
            return None;
        }
        let tuple = shape.tuple_length().min(length);
        let mut items: Vec<_> = (0..tuple)
            .map(|index| self.deeper().one(&shape.item(index)))
            .collect::<Option<_>>()?;
        if tuple < length && shape.is_unique() {
            let mut rest = self.deeper().several(&shape.item(tuple), length);
            if !self.document.work.spend(rest.len() * items.len()) {
                return None;
            }
            rest.retain(|value| !items.contains(value));
            items.extend(rest.into_iter().take(length - tuple));
        } else if tuple < length {
            let item = self.deeper().one(&shape.item(tuple))?;
            if !self.document.work.spend_on_copies(&item, length) {
                return None;
            }
            items.resize(length, item);
        }
        (items.len() == length).then_some(items)
    }

    /// An object with only the required keys, and as many others as `minProperties` asks for.
    pub fn object(self, shape: &Shape<'a>) -> Option<Object> {
        let mut members = Object::default();
        let required = shape.required();
        let optional = shape
            .names()
            .into_iter()
            .filter(|name| !required.contains(name));
        let missing = shape.least("minProperties").saturating_sub(required.len());
        for name in required.iter().copied().chain(optional.take(missing)) {
            members.insert(name.into(), self.deeper().one(&shape.property(name))?);
        }
        Some(members)
    }

    /// The smallest object, then that with one key added or changed, and last one with every key.
    fn objects(self, shape: &Shape<'a>, count: usize) -> Vec<Json> {
        let Some(smallest) = self.object(shape) else {
            return Vec::new();
        };
        let mut objects = vec![Json::from(smallest.clone())];
        let mut fullest = smallest.clone();
        for name in shape.names() {
            if objects.len() >= count || !self.document.work.spend_on_copies(&objects[0], 2) {
                return objects;
            }
            for value in self.deeper().several(&shape.property(name), 2) {
                if smallest.get(name) != Some(&value) {
                    fullest.insert(name.into(), value.clone());
                    objects.push(with(&smallest, name, value));
                }
            }
        }
        objects.push(fullest.into());
        objects
    }
}

pub fn with(object: &Object, key: &str, value: Json) -> Json {
    let mut members = object.clone();
    members.insert(key.into(), value);
    members.into()
}

/// The probes, and then values that count up from the first of them.
fn scalars(shape: &Shape, kind: Kind, count: usize) -> Vec<Json> {
    let mut values = shape.probes(kind, &[]);
    let Some(first) = values.first().cloned() else {
        return values;
    };
    if values.len() < count {
        let step = shape.numbers("multipleOf").next().unwrap_or(1.0);
        let next = |index: usize| match &first {
            Json::Number(number, _) => Some(Json::from(number + step * index as f64)),
            Json::String(text) => Some(format!("{}{index}", text.as_str()).as_str().into()),
            _ => None,
        };
        values.extend(
            (1..=count)
                .take_while(|_| !shape.patterns.work.is_exhausted())
                .filter_map(next)
                .filter(|value| {
                    shape.takes(value) && shape.patterns.work.spend_on_copies(value, 1)
                }),
        );
    }
    values
}
