//! What models charge for their input.

use serde::{Deserialize, Serialize};

use crate::clients::Client;
use crate::numbers;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Prices {
    pub as_of: String,
    pub models: Vec<Price>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub name: String,
    /// Dollars for a million input tokens.
    #[serde(deserialize_with = "numbers::read")]
    pub input: f64,
    /// Multiples of `input`, for writing the cache and for reading it.
    #[serde(deserialize_with = "numbers::read")]
    pub write: f64,
    #[serde(deserialize_with = "numbers::read")]
    pub read: f64,
    /// A shorter prompt is not cached.
    #[serde(deserialize_with = "numbers::read")]
    pub minimum: i64,
}

/// Whose model it is, which decides the client that it is priced with and how it counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Maker {
    Anthropic,
    OpenAi,
    Google,
    Other,
}

impl Price {
    pub fn maker(&self) -> Maker {
        let name = self.name.to_lowercase();
        let has_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has_any(&["claude", "opus", "sonnet", "haiku"]) {
            Maker::Anthropic
        } else if has_any(&["gpt", "codex"]) {
            Maker::OpenAi
        } else if has_any(&["gemini"]) {
            Maker::Google
        } else {
            Maker::Other
        }
    }

    /// The maker's own client, or else the one that works with any model.
    pub fn client(&self) -> Client {
        match self.maker() {
            Maker::Anthropic => Client::ClaudeCode,
            Maker::OpenAi => Client::Codex,
            Maker::Google => Client::GeminiCli,
            Maker::Other => Client::Opencode,
        }
    }
}

/// The figures are those of the price table in litellm 1.114.2.
impl Default for Prices {
    fn default() -> Self {
        let price = |name: &str, input, write, read, minimum| Price {
            name: name.to_owned(),
            input,
            write,
            read,
            minimum,
        };
        Self {
            as_of: "2026-12-25".to_owned(),
            models: vec![
                price("Claude Opus 5.5", 4.0, 1.25, 0.05, 512),
                price("GPT-6.2 Astra", 8.0, 1.25, 0.05, 1024),
                price("Gemini 3.1 Pro Preview", 2.0, 1.0, 0.1, 4096),
            ],
        }
    }
}
