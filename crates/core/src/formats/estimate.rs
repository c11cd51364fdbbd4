//! What a list counts as in a provider's own tokens.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::sizes::ProviderCount;
use crate::pricing::prices::Maker;

/// The model that the two figures below were fitted to: 20 counts from Anthropic's API, all within 12%.
pub const ESTIMATED_MODEL: &str = "claude-opus-5";
/// What a request with any tool at all carries.
const CLAUDE_OVERHEAD: i64 = 300;
/// Claude's tokens for each of `o200k_base`.
const CLAUDE_RATIO: f64 = 1.72;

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
    pub fn modeled(model_view: i64) -> Self {
        let claude = Estimate {
            model: ESTIMATED_MODEL.to_owned(),
            tokens: Some(CLAUDE_OVERHEAD + (CLAUDE_RATIO * model_view as f64).round() as i64),
            kind: Some(Certainty::Modeled),
            ..Estimate::default()
        };
        Self {
            by_provider: IndexMap::from([("claude".to_owned(), claude)]),
            model_view,
        }
    }

    /// The maker's tokens for each of `o200k_base`. A client has tools of its own, so the overhead
    /// of having any is not the server's.
    pub fn ratio(&self, maker: Maker) -> f64 {
        let modeled = if maker == Maker::Anthropic {
            CLAUDE_RATIO
        } else {
            1.0
        };
        self.measured_ratio(maker).unwrap_or(modeled)
    }

    pub fn measured_ratio(&self, maker: Maker) -> Option<f64> {
        let measured = |provider: &str, overhead: i64| {
            let estimate = self.by_provider.get(provider)?;
            let tokens = estimate.tokens? - overhead;
            let is_measured = matches!(estimate.kind, Some(Certainty::Measured));
            (is_measured && estimate.left_out.is_empty() && tokens > 0)
                .then(|| tokens as f64 / self.model_view as f64)
        };
        match maker {
            Maker::Anthropic => measured("claude", CLAUDE_OVERHEAD),
            Maker::Google => measured("gemini", 0),
            Maker::OpenAi | Maker::Other => None,
        }
    }

    /// A measured count replaces the modeled one. If the provider gave none, the modeled one stays.
    pub fn add(&mut self, count: &ProviderCount) {
        match self.by_provider.get_mut(&count.provider) {
            Some(modeled) if count.tokens.is_none() => {
                modeled.unavailable = count.unavailable.clone()
            }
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
    Modeled,
}
