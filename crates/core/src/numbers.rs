//! Numbers in a YAML or JSON file, which people write with quotes as often as without.

use std::str::FromStr;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::text::phrases::quoted;

/// For `deserialize_with`. The YAML reader gives any single value as the text that was typed.
pub fn read<'de, D: Deserializer<'de>, T: FromStr>(deserializer: D) -> Result<T, D::Error> {
    parse(&String::deserialize(deserializer)?)
}

pub fn read_optional<'de, D: Deserializer<'de>, T: FromStr>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Option::<String>::deserialize(deserializer)?
        .as_deref()
        .map(parse)
        .transpose()
}

fn parse<T: FromStr, E: Error>(text: &str) -> Result<T, E> {
    let digits = text.trim().replace('_', "");
    digits.parse().map_err(|_| {
        E::custom(format!(
            "{} is not a number of the kind that belongs there. Write it in plain digits",
            quoted(text)
        ))
    })
}
