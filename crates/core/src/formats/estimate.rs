//! What a list counts as in a provider's own tokens.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::sizes::ProviderCount;
use crate::tokens::claude;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Estimate {
    pub model: String,
    /// Both are `None` if the count could not be had.
    pub tokens: Option<i64>,
    pub kind: Option<Certainty>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inlined_text_tokens: Option<i64>,
    /// Why the provider gave no count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unavailable: Option<String>,
    /// The tools that the provider would have refused as they are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rewritten: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
}

/// The best figure that we have for each provider.
pub struct Estimates {
    pub by_provider: IndexMap<String, Estimate>,
    /// What was counted, in `o200k_base`.
    pub model_view: i64,
}

impl Estimates {
    pub fn offline(model_view: i64, claude_tokens: i64) -> Self {
        let claude = Estimate {
            model: claude::MODEL.to_owned(),
            tokens: Some(claude_tokens),
            kind: Some(Certainty::Counted),
            ..Estimate::default()
        };
        Self {
            by_provider: IndexMap::from([("claude".to_owned(), claude)]),
            model_view,
        }
    }

    /// Gemini's tokens for each of `o200k_base`, if its API has counted the whole list.
    pub fn gemini_ratio(&self) -> Option<f64> {
        let estimate = self.by_provider.get("gemini")?;
        let tokens = estimate
            .tokens
            .filter(|tokens| *tokens > 0 && estimate.left_out.is_empty())?;
        Some(tokens as f64 / self.model_view as f64)
    }

    /// A provider's count replaces our own. If the provider gave none, ours stays.
    pub fn add(&mut self, count: &ProviderCount) {
        match self.by_provider.get_mut(&count.provider) {
            Some(ours) if count.tokens.is_none() => ours.unavailable = count.unavailable.clone(),
            _ => {
                _ = self
                    .by_provider
                    .insert(count.provider.clone(), count.into())
            }
        }
    }
}

copy_fields! { count: ProviderCount => Estimate {
    model, tokens, inlined_text_tokens, unavailable, rewritten, left_out,
    kind: count.tokens.and(Some(Certainty::Measured)),
}}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Certainty {
    Measured,
    /// Offline, with a reconstruction of the model's tokenizer.
    Counted,
    Modeled,
}
