//! Switches, and values that are one of a few words.

use mcp_cost_core::clients::Basis;
use mcp_cost_core::quality::hygiene::Grade;
use mcp_cost_io::mcp::Protocol;
use schemars::{Schema, json_schema};
use serde::Serialize;

use super::BadValue;
use crate::settings::raw_value::{Value, ValueShape};

impl Value for bool {
    const SHAPE: ValueShape = ValueShape::Switch;
    const PLACEHOLDER: &str = "BOOL";

    fn schema() -> Schema {
        json_schema!({"type": "boolean"})
    }

    fn from_text(text: &str) -> Result<Self, BadValue> {
        match text.to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true),
            "false" | "no" | "off" | "0" => Ok(false),
            _ => Err(BadValue::unlike("`true` or `false`", text)),
        }
    }
}

pub trait Choice: Copy {
    /// If the last option turns the setting off, `true` and `false` mean the first and the last.
    const ENDS_WITH_OFF: bool = false;

    fn options() -> Vec<(&'static str, Self)>;

    fn names() -> Vec<&'static str> {
        Self::options().iter().map(|(name, _)| *name).collect()
    }
}

impl<T: Choice> Value for T {
    fn schema() -> Schema {
        if T::ENDS_WITH_OFF {
            json_schema!({"anyOf": [{"enum": T::names()}, {"type": "boolean"}]})
        } else {
            json_schema!({"enum": T::names()})
        }
    }

    fn from_text(text: &str) -> Result<Self, BadValue> {
        let options = T::options();
        let chosen = match bool::from_text(text) {
            Ok(true) if T::ENDS_WITH_OFF => options.first(),
            Ok(false) if T::ENDS_WITH_OFF => options.last(),
            _ => options
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(text)),
        };
        chosen
            .map(|(_, value)| *value)
            .ok_or_else(|| BadValue::unlike(format!("one of `{}`", T::names().join("`, `")), text))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CommentMode {
    #[default]
    Changes,
    Always,
    Never,
}

impl Choice for CommentMode {
    const ENDS_WITH_OFF: bool = true;

    fn options() -> Vec<(&'static str, Self)> {
        vec![
            ("changes", Self::Changes),
            ("always", Self::Always),
            ("never", Self::Never),
        ]
    }
}

impl Choice for Protocol {
    fn options() -> Vec<(&'static str, Self)> {
        vec![
            ("auto", Self::Auto),
            ("legacy", Self::Legacy),
            ("modern", Self::Modern),
        ]
    }
}

impl Choice for Basis {
    fn options() -> Vec<(&'static str, Self)> {
        Self::all().map(|basis| (basis.name(), basis)).collect()
    }
}

impl Choice for Option<Grade> {
    const ENDS_WITH_OFF: bool = true;

    fn options() -> Vec<(&'static str, Self)> {
        use Grade::{A, B, C, D, F};
        vec![
            ("A", Some(A)),
            ("B", Some(B)),
            ("C", Some(C)),
            ("D", Some(D)),
            ("F", Some(F)),
            ("off", None),
        ]
    }
}
