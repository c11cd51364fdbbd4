//! The figures that are published beside those of the tool list.

use serde::{Deserialize, Serialize};

use crate::analysis::estimate;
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

impl From<&observation::SideList> for SideList {
    fn from(list: &observation::SideList) -> Self {
        Self {
            kind: list.kind.clone(),
            count: list.count,
            tokens: list.tokens,
        }
    }
}

impl From<&observation::ProbeSize> for ProbeSize {
    fn from(probe: &observation::ProbeSize) -> Self {
        Self {
            name: probe.name.clone(),
            bytes: probe.bytes,
            tokens: probe.tokens,
        }
    }
}

impl From<&estimate::ProviderCount> for ProviderCount {
    fn from(count: &estimate::ProviderCount) -> Self {
        Self {
            provider: count.provider.clone(),
            model: count.model.clone(),
            tokens: count.tokens,
            inlined_text_tokens: count.inlined_text_tokens,
            unavailable: count.unavailable.clone(),
            rewritten: count.rewritten.clone(),
            left_out: count.left_out.clone(),
        }
    }
}
