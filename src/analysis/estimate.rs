//! What a list counts as in a provider's own tokens.

use indexmap::IndexMap;

use super::cost::Certainty;
use super::prices::Maker;

/// The model that the two figures below were fitted to: 20 counts from Anthropic's API, all within 12%.
pub const ESTIMATED_MODEL: &str = "claude-opus-5";
/// What a request with any tool at all carries.
const CLAUDE_OVERHEAD: i64 = 300;
/// Claude's tokens for each of `o200k_base`.
const CLAUDE_RATIO: f64 = 1.72;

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
    /// The tools that the provider would have refused as they are.
    pub rewritten: Vec<String>,
    pub left_out: Vec<String>,
}

pub struct Estimate {
    pub model: String,
    /// Both are `None` if the count could not be had.
    pub tokens: Option<i64>,
    pub certainty: Option<Certainty>,
    pub inlined_text_tokens: Option<i64>,
    /// Why the provider gave no count.
    pub unavailable: Option<String>,
    /// The tools that the provider would have refused as they are.
    pub rewritten: Vec<String>,
    pub left_out: Vec<String>,
}

/// The best figure that we have for each provider.
pub struct Estimates {
    pub by_provider: IndexMap<String, Estimate>,
    /// What was counted, in `o200k_base`.
    model_view: i64,
}

impl Estimates {
    pub fn modeled(model_view: i64) -> Self {
        let claude = Estimate {
            model: ESTIMATED_MODEL.to_owned(),
            tokens: Some(CLAUDE_OVERHEAD + (CLAUDE_RATIO * model_view as f64).round() as i64),
            certainty: Some(Certainty::Modeled),
            inlined_text_tokens: None,
            unavailable: None,
            rewritten: Vec::new(),
            left_out: Vec::new(),
        };
        Self {
            by_provider: IndexMap::from([("claude".to_owned(), claude)]),
            model_view,
        }
    }

    /// The maker's tokens for each of `o200k_base`. A client has tools of its own, so the overhead
    /// of having any is not the server's.
    pub fn ratio(&self, maker: Maker) -> f64 {
        let measured = |provider: &str, overhead: i64| {
            let estimate = self.by_provider.get(provider)?;
            let tokens = estimate.tokens? - overhead;
            let is_measured = matches!(estimate.certainty, Some(Certainty::Measured));
            (is_measured && estimate.left_out.is_empty() && tokens > 0)
                .then(|| tokens as f64 / self.model_view as f64)
        };
        match maker {
            Maker::Anthropic => measured("claude", CLAUDE_OVERHEAD).unwrap_or(CLAUDE_RATIO),
            Maker::Google => measured("gemini", 0).unwrap_or(1.0),
            Maker::OpenAi | Maker::Other => 1.0,
        }
    }

    /// A measured count replaces the modeled one. If the provider gave none, the modeled one stays.
    pub fn add(&mut self, count: ProviderCount) {
        let ProviderCount {
            provider,
            model,
            tokens,
            inlined_text_tokens,
            unavailable,
            rewritten,
            left_out,
        } = count;
        match self.by_provider.get_mut(&provider) {
            Some(modeled) if tokens.is_none() => modeled.unavailable = unavailable,
            _ => {
                let certainty = tokens.is_some().then_some(Certainty::Measured);
                self.by_provider.insert(
                    provider,
                    Estimate {
                        model,
                        tokens,
                        certainty,
                        inlined_text_tokens,
                        unavailable,
                        rewritten,
                        left_out,
                    },
                );
            }
        }
    }
}
