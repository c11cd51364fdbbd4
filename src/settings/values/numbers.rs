//! Counts, percentages and times.

use std::time::Duration;

use mcp_cost_core::text::phrases::round;
use schemars::{Schema, json_schema};
use serde::{Serialize, Serializer};

use super::BadValue;
use crate::settings::raw_value::Value;

const LONGEST_TIME: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Count<const LEAST: i64, const MOST: i64 = { i64::MAX }>(pub i64);

impl<const LEAST: i64, const MOST: i64> Value for Count<LEAST, MOST> {
    const PLACEHOLDER: &str = "N";

    fn schema() -> Schema {
        json_schema!({"type": ["integer", "string"], "minimum": LEAST})
    }

    fn from_text(text: &str) -> Result<Self, BadValue> {
        match count(text)? {
            count if count < LEAST => Err(BadValue::TooSmall(LEAST)),
            count if count > MOST => Err(BadValue::TooLarge(MOST)),
            count => Ok(Self(count)),
        }
    }
}

/// A count, or `None` for `off`.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Limit(pub Option<i64>);

impl Value for Limit {
    const PLACEHOLDER: &str = "N";

    fn schema() -> Schema {
        Count::<0>::schema()
    }

    fn from_text(text: &str) -> Result<Self, BadValue> {
        if is_off(text) {
            return Ok(Self(None));
        }
        Ok(Self(Some(count(text)?)))
    }
}

/// `None` for `off`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Percent(pub Option<f64>);

impl Value for Percent {
    const PLACEHOLDER: &str = "N";

    fn schema() -> Schema {
        json_schema!({"type": ["number", "string"], "minimum": 0})
    }

    fn from_text(text: &str) -> Result<Self, BadValue> {
        let percent = decimal(text.trim_end_matches('%').trim_end());
        if percent.is_none() && !is_off(text) {
            let expected = "a percentage such as `5`, `2.5%` or `off`";
            return Err(BadValue::unlike(expected, text));
        }
        Ok(Self(percent))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Time<const MAY_BE_ZERO: bool = false>(pub Duration);

/// A number without a unit that is so large that it may be meant as milliseconds.
pub fn may_be_milliseconds(text: &str) -> bool {
    decimal(text).is_some_and(|number| number >= 1000.0)
}

impl<const MAY_BE_ZERO: bool> Value for Time<MAY_BE_ZERO> {
    const PLACEHOLDER: &str = "TIME";

    fn schema() -> Schema {
        Percent::schema()
    }

    fn from_text(text: &str) -> Result<Self, BadValue> {
        if may_be_milliseconds(text) {
            return Err(BadValue::NoUnit(text.to_owned()));
        }
        let time = match decimal(text) {
            Some(seconds) => Some(Duration::from_secs_f64(seconds)),
            None => humantime::parse_duration(text).ok(),
        };
        let expected = if MAY_BE_ZERO {
            "a time of up to a day, such as `2s`, `500ms` or `0s`"
        } else {
            "a time above zero and up to a day, such as `90s`, `2m` or `500ms`"
        };
        time.filter(|time| (MAY_BE_ZERO || !time.is_zero()) && *time <= LONGEST_TIME)
            .map(Self)
            .ok_or_else(|| BadValue::unlike(expected, text))
    }
}

impl<const MAY_BE_ZERO: bool> Serialize for Time<MAY_BE_ZERO> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&humantime::format_duration(self.0))
    }
}

fn is_off(text: &str) -> bool {
    ["off", "none", "false", "no"].contains(&text.to_lowercase().as_str())
}

fn decimal(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| {
        *number < 1e15
            && text
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'.')
    })
}

/// `5000`, `5,000`, `5_000` or `5k`. A dot without `k` is refused, since `5.000` is five to some.
pub fn count(text: &str) -> Result<i64, BadValue> {
    let text = text.trim();
    let number = match text.strip_suffix(['k', 'K']) {
        Some(thousands) => decimal(thousands.trim_end()).map(|number| round(number * 1000.0, 6)),
        None => grouped_digits(text),
    };
    match number {
        Some(number) if number.fract() == 0.0 => Ok(number as i64),
        _ => Err(BadValue::unlike(
            "a whole number such as `5000`, `5,000` or `5k`",
            text,
        )),
    }
}

fn grouped_digits(text: &str) -> Option<f64> {
    let groups: Vec<_> = text.split([',', '_', ' ', '\u{a0}', '\u{202f}']).collect();
    let is_grouped_by_three = groups[1..].iter().all(|group| group.len() == 3);
    decimal(&groups.concat()).filter(|_| is_grouped_by_three && !text.contains('.'))
}
