//! What clients send to a model of a tool's answer, and where they cut it.

use super::Client;
use super::view::utf16_length;
use crate::base::json::Json;

/// Gemini CLI puts this many characters around each block of text.
const GEMINI_WRAPPER: usize = 41;

/// The result of one `tools/call`.
pub struct Answer<'a> {
    /// The text blocks of `content`.
    pub texts: Vec<&'a str>,
    /// `structuredContent`, as compact JSON.
    pub structured: Option<&'a str>,
    /// The tool's definition.
    pub tool: &'a Json,
}

impl<'a> Answer<'a> {
    /// The texts that the client would send, before any cut.
    pub fn sent_by(&self, client: Client) -> Vec<&'a str> {
        let prefers_structured = match client {
            Client::ClaudeCode | Client::Codex => true,
            Client::GeminiCli => false,
            Client::Opencode
            | Client::Vscode
            | Client::AnthropicApi
            | Client::OpenaiApi
            | Client::GeminiApi => self.texts.is_empty(),
        };
        match self.structured {
            Some(structured) if prefers_structured => vec![structured],
            _ => self.texts.clone(),
        }
    }

    /// Whether the client would cut the answer, or put it in a file in place of the request.
    pub fn is_cut_by(&self, client: Client) -> bool {
        let sent = self.sent_by(client);
        let bytes: usize = sent.iter().map(|text| text.len()).sum();
        let characters: usize = sent.iter().map(|text| utf16_length(text)).sum();
        match client {
            Client::ClaudeCode => {
                let raised = self
                    .tool
                    .get("_meta")
                    .and_then(|meta| meta.get("anthropic/maxResultSizeChars"));
                characters as i64 > raised.and_then(Json::as_integer).unwrap_or(50_000)
            }
            Client::Codex => bytes > 40_000,
            Client::GeminiCli if sent.len() == 1 => characters + GEMINI_WRAPPER > 40_000,
            Client::GeminiCli => bytes + GEMINI_WRAPPER * sent.len() > 64 * 1024,
            Client::Opencode => {
                bytes > 50 * 1024 || sent.iter().flat_map(|text| text.lines()).count() > 2000
            }
            Client::Vscode => bytes > 8 * 1024,
            Client::AnthropicApi | Client::OpenaiApi | Client::GeminiApi => false,
        }
    }
}
