//! What a list counts as in a provider's own tokens.

use indexmap::IndexMap;

use super::cost::{self, Certainty};

/// A count from a provider's API. It never bears on the verdict.
#[derive(Clone, Debug)]
pub struct ProviderCount {
    pub provider: String,
    pub model: String,
    /// With the tools as tool definitions, less the same request without them.
    pub tokens: Option<i64>,
    /// Of the `inlined` view as text.
    pub inlined_text_tokens: Option<i64>,
    pub unavailable: Option<String>,
}

pub struct Estimate {
    pub model: String,
    /// Both are `None` if the count could not be had.
    pub tokens: Option<i64>,
    pub certainty: Option<Certainty>,
    pub inlined_text_tokens: Option<i64>,
    /// Why the provider gave no count.
    pub unavailable: Option<String>,
}

/// The best figure that we have for each provider.
pub struct Estimates(pub IndexMap<String, Estimate>);

impl Estimates {
    pub fn modeled(model_view: i64) -> Self {
        let claude = Estimate {
            model: cost::ESTIMATED_MODEL.to_owned(),
            tokens: Some(cost::claude_estimate(model_view)),
            certainty: Some(Certainty::Modeled),
            inlined_text_tokens: None,
            unavailable: None,
        };
        Self(IndexMap::from([("claude".to_owned(), claude)]))
    }

    /// A measured count replaces the modeled one. If the provider gave none, the modeled one stays.
    pub fn add(&mut self, count: ProviderCount) {
        let ProviderCount {
            provider,
            model,
            tokens,
            inlined_text_tokens,
            unavailable,
        } = count;
        match self.0.get_mut(&provider) {
            Some(modeled) if tokens.is_none() => modeled.unavailable = unavailable,
            _ => {
                let certainty = tokens.is_some().then_some(Certainty::Measured);
                self.0.insert(
                    provider,
                    Estimate {
                        model,
                        tokens,
                        certainty,
                        inlined_text_tokens,
                        unavailable,
                    },
                );
            }
        }
    }
}
