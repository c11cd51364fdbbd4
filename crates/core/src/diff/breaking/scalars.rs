//! Whether a shape takes a string, a number, a boolean or null, and which ones are worth trying.

use super::shape::{Kind, Shape};
use crate::json::Json;
use crate::text::phrases::{plural, quoted, series};

/// No example has a longer string or array.
pub const LONGEST_EXAMPLE: usize = 20_000;

const FORMATS: [(&str, &str); 12] = [
    ("base64", "YQ=="),
    ("date-time", "2026-01-01T00:00:00Z"),
    ("date", "2026-01-01"),
    ("time", "00:00:00Z"),
    ("duration", "P1D"),
    ("email", "a@example.com"),
    ("hostname", "example.com"),
    ("ipv4", "192.0.2.1"),
    ("ipv6", "2001:db8::1"),
    ("uri", "https://example.com"),
    ("url", "https://example.com"),
    ("uuid", "00000000-0000-4000-8000-000000000000"),
];

/// Why a shape refuses a value.
pub enum Objection {
    Type,
    NotListed,
    /// It completes a sentence that starts with a parameter's name.
    Constraint(String),
}

pub fn shown<'a>(values: impl IntoIterator<Item = &'a Json>) -> String {
    series(
        values.into_iter().map(|value| quoted(&value.canonical())),
        5,
    )
}

impl Shape<'_> {
    pub fn takes(&self, value: &Json) -> bool {
        self.objection(value).is_none()
    }

    /// Like `takes`, but ignores `enum` and `const`.
    pub fn fits(&self, value: &Json) -> bool {
        self.allows(Kind::from_value(value)) && self.constraint_on(value).is_none()
    }

    /// Of an array or an object, only the type and the listed values are looked at.
    pub fn objection(&self, value: &Json) -> Option<Objection> {
        if !self.allows(Kind::from_value(value)) {
            return Some(Objection::Type);
        }
        let is_absent = |list: &Json| {
            let values = list.as_array().unwrap_or_default();
            self.patterns.work.spend(values.len() / 4);
            list.as_array().is_some() && !values.contains(value)
        };
        if self.all("enum").any(is_absent) || self.all("const").any(|only| only != value) {
            return Some(Objection::NotListed);
        }
        self.constraint_on(value).map(Objection::Constraint)
    }

    pub fn constraint_on(&self, value: &Json) -> Option<String> {
        match value {
            Json::Number(number, _) => self.constraint_on_number(*number),
            Json::String(text) => self.constraint_on_string(text.as_str()),
            _ => None,
        }
    }

    fn constraint_on_number(&self, number: f64) -> Option<String> {
        let written = |value: f64| Json::from(value).canonical();
        if let Some(lower) = self.lower()
            && (number < lower.value || (lower.is_exclusive && number == lower.value))
        {
            return Some(format!(
                "must now be {} {}",
                if lower.is_exclusive {
                    "above"
                } else {
                    "at least"
                },
                written(lower.value)
            ));
        }
        if let Some(upper) = self.upper()
            && (number > upper.value || (upper.is_exclusive && number == upper.value))
        {
            return Some(format!(
                "must now be {} {}",
                if upper.is_exclusive {
                    "below"
                } else {
                    "at most"
                },
                written(upper.value)
            ));
        }
        let is_missed = |step: &f64| ((number / step).round() - number / step).abs() > 1e-9;
        self.numbers("multipleOf")
            .find(is_missed)
            .map(|step| format!("must now be a multiple of {}", written(step)))
    }

    /// A pattern that is too complex to run here is taken to match. The validator has the last word.
    fn constraint_on_string(&self, text: &str) -> Option<String> {
        self.patterns.work.spend(text.len() / 64);
        let length = text.chars().count();
        if length < self.least("minLength") {
            return Some(format!(
                "must now have at least {}",
                plural(self.least("minLength"), "character")
            ));
        }
        if length > self.most("maxLength") {
            return Some(format!(
                "must now have at most {}",
                plural(self.most("maxLength"), "character")
            ));
        }
        let unmatched = self
            .texts("pattern")
            .into_iter()
            .find(|pattern| !self.patterns.matches(pattern, text).unwrap_or(true))?;
        Some(format!("must now match {}", quoted(unmatched)))
    }

    /// Values that this shape takes, on each side of every limit that it or `others` set.
    pub fn probes(&self, kind: Kind, others: &[&Shape]) -> Vec<Json> {
        let mut probes = match kind {
            Kind::Null => vec![Json::Null],
            Kind::Boolean => vec![Json::Bool(true), Json::Bool(false)],
            Kind::Integer | Kind::Fraction => self
                .number_probes(others)
                .into_iter()
                .map(Json::from)
                .collect(),
            Kind::String => self
                .string_probes(others)
                .iter()
                .map(|text| text.as_str().into())
                .collect(),
            Kind::Array | Kind::Object => Vec::new(),
        };
        probes.retain(|probe| {
            Kind::from_value(probe) == kind && self.takes(probe) && self.patterns.work.spend(4)
        });
        probes
    }

    fn number_probes(&self, others: &[&Shape]) -> Vec<f64> {
        let shapes = || others.iter().copied().chain([self]);
        let mut marks: Vec<_> = shapes()
            .flat_map(|shape| [shape.lower(), shape.upper()])
            .flatten()
            .map(|bound| bound.value)
            .collect();
        marks.extend(
            shapes()
                .filter_map(Shape::listed)
                .flatten()
                .filter_map(Json::as_integer)
                .map(|listed| listed as f64),
        );
        marks.push(1.0);
        marks.sort_by(f64::total_cmp);
        marks.dedup();
        let mut probes: Vec<_> = marks
            .windows(2)
            .map(|pair| pair[0].midpoint(pair[1]))
            .collect();
        for mark in marks
            .into_iter()
            .take_while(|_| self.patterns.work.spend(100 * self.parts().len()))
        {
            probes.extend([mark, mark - 0.5, mark + 0.5, mark + 0.25]);
            for step in self.numbers("multipleOf").chain([1.0]) {
                probes.extend(
                    (-2..=3).map(|offset| ((mark / step).floor() + f64::from(offset)) * step),
                );
            }
        }
        probes.retain(|number| number.is_finite());
        // Small positive numbers read best.
        probes.sort_by(|a, b| {
            (*a <= 0.0)
                .cmp(&(*b <= 0.0))
                .then(a.abs().total_cmp(&b.abs()))
        });
        probes.dedup();
        probes
    }

    fn string_probes(&self, others: &[&Shape]) -> Vec<String> {
        let formats = self.texts("format");
        let of_format = FORMATS
            .iter()
            .filter(|(format, _)| formats.contains(format));
        let mut probes: Vec<_> = of_format
            .map(|(_, example)| (*example).to_owned())
            .collect();

        let own = self.texts("pattern");
        // The other shape's pattern only restates the format that both have. A string outside the
        // format would fail that pattern and look like a break, so try only valid examples.
        if own.is_empty()
            && others
                .iter()
                .any(|other| other.spells_out_the_format_of(self))
        {
            return probes;
        }
        let least = self.least("minLength");
        let mut lengths = vec![least.max(1), least, least + 1];
        for other in others {
            lengths.push(other.most("maxLength").saturating_add(1));
            let listed = other.listed().unwrap_or_default();
            lengths.extend(
                listed
                    .iter()
                    .filter_map(|value| value.as_str())
                    .map(|text| text.chars().count() + 1)
                    .max(),
            );
        }
        lengths.retain(|length| (least..=LONGEST_EXAMPLE).contains(length));
        lengths.dedup();

        let mut foreign: Vec<_> = others
            .iter()
            .flat_map(|other| other.texts("pattern"))
            .collect();
        foreign.retain(|pattern| !own.contains(pattern));
        let mut avoided = vec![&[][..]];
        avoided.extend(foreign.chunks(1));
        if foreign.len() > 1 {
            avoided.push(&foreign);
        }
        for unwanted in avoided.into_iter().take(8) {
            for length in lengths.iter().take(8) {
                probes.extend(self.patterns.find(&own, unwanted, *length).ok().flatten());
            }
        }
        // Fallbacks for when a pattern is too complex to search, or an `enum` has the probes above.
        probes.extend(["b", "z", "Z", "1", "!", "Aa1!Aa1!"].map(str::to_owned));
        probes
    }
}
