//! What changed between two lists, as reports publish it.

use serde::{Deserialize, Serialize};

use crate::diff::{self, Change};
pub use crate::diff::{CautionKind, Gist, Movement, TextEdit, WordRun};
use crate::json::Json;
use crate::source_lines::Location;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolChange {
    pub name: String,
    pub change: Change,
    pub before: Option<i64>,
    pub after: Option<i64>,
    pub delta: i64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub previous_name: Option<String>,
    #[serde(default)]
    pub source: Option<Location>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    /// A pointer within a tool; empty for a whole tool; or `instructions` or `other`.
    pub path: String,
    pub change: Change,
    pub tools: Vec<String>,
    pub delta: i64,
    /// This keyword was edited in many places under `path`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub keyword: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_only_whitespace: bool,
    /// What it means to a model and a caller.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub details: Vec<String>,
    /// The same in a few words each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gists: Vec<Gist>,
    /// What a new tool says of itself, or a keyword's new value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remark: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_notable: bool,
    #[serde(default)]
    pub source: Option<Location>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Breaking {
    pub tool: String,
    pub path: String,
    pub message: String,
    /// For a parameter or an output field: the message without its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
    /// Arguments that the old schema accepts and the new one refuses, where there are any.
    #[serde(default)]
    pub example: Option<serde_json::Value>,
    #[serde(default)]
    pub source: Option<Location>,
}

copy_fields! { tool: diff::ToolChange => ToolChange {
    name, change, before, after, delta, previous_name, source: None,
}}

copy_fields! { cause: diff::Cause => Cause {
    path, change, tools, delta, keyword, is_only_whitespace, details, gists, remark, is_notable, source: None,
}}

copy_fields! { change: diff::Breaking => Breaking {
    tool, path, message, claim, source: None, example: change.example.as_ref().map(Json::to_value),
}}
