//! Values that give a value for each of several names. The config may write them as maps.

use indexmap::IndexMap;
use schemars::{Schema, json_schema};
use serde::{Deserialize, Deserializer, Serialize};

use super::{BadValue, count};
use crate::settings::raw_value::{Given, Value, ValueShape, refusal};

pub type Variables = Pairs<Variable>;
pub type Headers = Pairs<Header>;
pub type ToolBudgets = Pairs<ToolBudget>;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Pairs<K: Kind>(pub Vec<(String, K::Value)>);

/// What sets one kind of pairs apart from the others.
pub trait Kind {
    type Value: Clone + std::fmt::Debug + Serialize;
    /// How an item is written.
    const FORM: &str;
    const SEPARATOR: &str = ": ";

    fn split(item: &str) -> Option<(&str, &str)>;

    /// `item` is the pair's place in its list, from 1.
    fn checked(name: &str, value: &str, item: usize) -> Result<(String, Self::Value), BadValue>;

    fn is_one_name(one: &str, other: &str) -> bool {
        one == other
    }
}

#[derive(Clone, Debug, Default)]
pub struct Variable;

impl Kind for Variable {
    type Value = String;
    const FORM: &str = "NAME=value";
    const SEPARATOR: &str = "=";

    fn split(item: &str) -> Option<(&str, &str)> {
        item.split_once('=')
    }

    fn checked(name: &str, value: &str, item: usize) -> Result<(String, String), BadValue> {
        if name.is_empty() || name.contains(['=', ' ', '\0']) || value.contains('\0') {
            return Err(BadValue::BadPair {
                form: Self::FORM,
                item,
            });
        }
        Ok((name.to_owned(), value.to_owned()))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Header;

impl Kind for Header {
    type Value = String;
    const FORM: &str = "Name: value";

    fn split(item: &str) -> Option<(&str, &str)> {
        item.split_once(':')
    }

    fn checked(name: &str, value: &str, item: usize) -> Result<(String, String), BadValue> {
        let value = value.trim();
        if http::HeaderName::try_from(name).is_err() || http::HeaderValue::try_from(value).is_err()
        {
            return Err(BadValue::BadPair {
                form: Self::FORM,
                item,
            });
        }
        Ok((name.to_owned(), value.to_owned()))
    }

    fn is_one_name(one: &str, other: &str) -> bool {
        one.eq_ignore_ascii_case(other)
    }
}

#[derive(Clone, Debug, Default)]
pub struct ToolBudget;

impl Kind for ToolBudget {
    type Value = i64;
    const FORM: &str = "name: count";

    /// Splits at the last `:` or `=`, since a tool's name may contain one.
    fn split(item: &str) -> Option<(&str, &str)> {
        item.rsplit_once([':', '='])
    }

    fn checked(name: &str, value: &str, _: usize) -> Result<(String, i64), BadValue> {
        let name = name.trim_matches(['"', '\'']).to_owned();
        match count(value) {
            Ok(tokens) => Ok((name, tokens)),
            Err(problem) => Err(BadValue::ForTool(name, problem.into())),
        }
    }
}

impl<K: Kind> Pairs<K> {
    pub fn checked(pairs: impl IntoIterator<Item = (String, String)>) -> Result<Self, BadValue> {
        let numbered = pairs.into_iter().zip(1..);
        let checked = numbered.map(|((name, value), item)| K::checked(&name, &value, item));
        checked.collect::<Result<_, _>>().map(Self)
    }
}

impl<K: Kind> Given<Pairs<K>> {
    /// Puts first the pairs of `lower` whose names are not among these.
    pub fn lay_over(&mut self, lower: &Self) {
        if let (Some(Pairs(upper)), Some(Pairs(lower))) = (&mut self.0, &lower.0) {
            let mut kept = lower.clone();
            kept.retain(|(name, _)| !upper.iter().any(|(own, _)| K::is_one_name(own, name)));
            upper.splice(..0, kept);
        }
    }
}

impl<K: Kind> Value for Pairs<K> {
    const SHAPE: ValueShape = ValueShape::Collection;
    const SEPARATOR: &str = K::SEPARATOR;

    fn schema() -> Schema {
        json_schema!({"type": ["object", "array", "string"]})
    }

    fn from_items(items: Vec<String>) -> Result<Self, BadValue> {
        let mut pairs = Vec::new();
        for (text, item) in items.iter().zip(1..) {
            let (name, value) = K::split(text).ok_or(BadValue::NoPair {
                form: K::FORM,
                item,
            })?;
            pairs.push((name.trim().to_owned(), value.to_owned()));
        }
        Self::checked(pairs)
    }

    fn from_map<'de, D: Deserializer<'de>>(map: D) -> Result<Self, D::Error> {
        Self::checked(IndexMap::<String, String>::deserialize(map)?).map_err(refusal)
    }
}
