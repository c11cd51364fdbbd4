//! The figures that are published beside those of the tool list.

use serde::{Deserialize, Serialize};

use crate::list::observation;

/// Prompts, resources or resource templates.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SideList {
    pub kind: String,
    /// Both are `None` if the list could not be had.
    pub count: Option<i64>,
    pub tokens: Option<i64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProbeSize {
    pub name: String,
    pub bytes: i64,
    pub tokens: i64,
}

/// A count from a provider's API. It never bears on the verdict.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProviderCount {
    pub provider: String,
    pub model: String,
    /// With the tools as tool definitions, less the same request without them.
    pub tokens: Option<i64>,
    /// Of the `inlined` view as text.
    pub inlined_text_tokens: Option<i64>,
    pub unavailable: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rewritten: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
}

copy_fields! { list: observation::SideList => SideList { kind, count, tokens } }
copy_fields! { probe: observation::ProbeSize => ProbeSize { name, bytes, tokens } }
copy_fields! { probe: ProbeSize => observation::ProbeSize { name, bytes, tokens } }
