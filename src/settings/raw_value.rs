//! A setting's value on its way in. Flags, inputs and the config all pass through here, so that a
//! value is spelt the same way wherever it is given.

use std::borrow::Cow;
use std::fmt::Formatter;
use std::marker::PhantomData;
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value as Json;

use super::values::BadValue;

/// A value does not know its setting's name, so its error opens with this. Whoever reads the
/// settings puts the name in its place.
pub const THE_SETTING: &str = "The setting";

/// The value of one setting, if it was given.
#[derive(Clone, Debug, Serialize)]
pub struct Given<T>(pub Option<T>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum ValueShape {
    #[default]
    Single,
    /// Its flag may stand without a value.
    Switch,
    /// One text as a flag or an input. The config may write it as a list or a map too.
    Compound,
    /// As a flag it repeats, and as an input it has one item to a line.
    Collection,
}

/// A type that a setting can have. It reads each form in which it may be written.
pub trait Value: Sized {
    const SHAPE: ValueShape = ValueShape::Single;
    /// What stands for the value in the help.
    const PLACEHOLDER: &str = "VALUE";
    /// What stands between the name and the value of an item.
    const SEPARATOR: &str = ": ";

    fn schema() -> Schema {
        json_schema!({"type": "string"})
    }

    /// `text` has no space around it. A collection needs no reading of its own here.
    fn from_text(text: &str) -> Result<Self, BadValue> {
        let lines = text.lines().map(str::trim);
        let items = lines
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(|line| line.strip_prefix("- ").unwrap_or(line).to_owned());
        Self::from_items(items.collect())
    }

    fn from_items(_items: Vec<String>) -> Result<Self, BadValue> {
        Err(BadValue::List)
    }

    /// For `true` or `false` in YAML, where the shape is not `Single` or `Switch`.
    fn from_switch(_word: bool) -> Result<Self, BadValue> {
        Err(BadValue::Switch)
    }

    fn from_map<'de, D: Deserializer<'de>>(_map: D) -> Result<Self, D::Error> {
        Err(refusal(BadValue::Map))
    }
}

pub fn refusal<E: Error>(problem: BadValue) -> E {
    E::custom(format!("{THE_SETTING} {problem}"))
}

impl<T> Default for Given<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> From<T> for Given<T> {
    fn from(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for Given<T> {
    type Target = Option<T>;

    fn deref(&self) -> &Option<T> {
        &self.0
    }
}

impl<T: Clone + Default> Given<T> {
    pub fn or_default(&self) -> T {
        self.0.clone().unwrap_or_default()
    }
}

impl<T: AsRef<str>> Given<T> {
    /// `None` for an empty text too, with which a flag takes back what the config says.
    pub fn text(&self) -> Option<String> {
        let text = self.0.as_ref()?.as_ref();
        (!text.is_empty()).then(|| text.to_owned())
    }

    pub fn text_or(&self, default: &str) -> String {
        self.text().unwrap_or_else(|| default.to_owned())
    }
}

impl<T> merge::Merge for Given<T> {
    fn merge(&mut self, lower: Self) {
        merge::option::overwrite_none(&mut self.0, lower.0);
    }
}

impl<T: Value> JsonSchema for Given<T> {
    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<T>().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let mut schema = T::schema();
        schema.insert("shape".to_owned(), serde_json::json!(T::SHAPE));
        schema.insert("placeholder".to_owned(), T::PLACEHOLDER.into());
        schema
    }
}

impl<'de, T: Value> Deserialize<'de> for Given<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(ValueVisitor {
            is_in_a_file: false,
            value: PhantomData,
        })
    }
}

struct ValueVisitor<T> {
    /// In a file, a blank value is the same as none.
    is_in_a_file: bool,
    value: PhantomData<T>,
}

impl<'de, T: Value> Visitor<'de> for ValueVisitor<T> {
    type Value = Given<T>;

    fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
        formatter.write_str(match T::SHAPE {
            ValueShape::Single | ValueShape::Switch => "a single value",
            ValueShape::Compound | ValueShape::Collection => {
                "a text or a list; put quotes around a number"
            }
        })
    }

    fn visit_none<E>(self) -> Result<Given<T>, E> {
        Ok(Given(None))
    }

    /// Only a file has values that may be null. Flags and inputs come as texts and lists.
    fn visit_some<D: Deserializer<'de>>(mut self, deserializer: D) -> Result<Given<T>, D::Error> {
        self.is_in_a_file = true;
        match T::SHAPE {
            // A single value is read as it was typed: as a number, `5.000` would be five.
            ValueShape::Single | ValueShape::Switch => deserializer.deserialize_str(self),
            ValueShape::Compound | ValueShape::Collection => deserializer.deserialize_any(self),
        }
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Given<T>, E> {
        if self.is_in_a_file && text.trim().is_empty() {
            return Ok(Given(None));
        }
        T::from_text(text.trim()).map(Given::from).map_err(refusal)
    }

    fn visit_bool<E: Error>(self, word: bool) -> Result<Given<T>, E> {
        T::from_switch(word).map(Given::from).map_err(refusal)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Given<T>, A::Error> {
        let mut lines = Vec::new();
        for item in Vec::<Json>::deserialize(SeqAccessDeserializer::new(items))? {
            // YAML makes a map of `- Name: value`, which is meant as a line.
            let Json::Object(members) = item else {
                lines.push(as_text(item));
                continue;
            };
            for (name, value) in members {
                lines.push(format!("{name}{}{}", T::SEPARATOR, as_text(value)));
            }
        }
        T::from_items(lines).map(Given::from).map_err(refusal)
    }

    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<Given<T>, A::Error> {
        T::from_map(MapAccessDeserializer::new(members)).map(Given::from)
    }
}

fn as_text(value: Json) -> String {
    match value {
        Json::String(text) => text,
        other => other.to_string(),
    }
}
