//! What each MCP client sends to a model for a server's tools, and what it loses on the way.
//!
//! Each client is one file or folder, with the version that its facts were taken from.
//! `docs/clients.md` gives the evidence. For the clients whose requests were captured,
//! `tests/it/real_clients/` compares our view with what the real program sends.

mod acceptable;
mod answers;
mod anthropic_api;
mod assessment;
mod basis;
mod bedrock_api;
mod claude_code;
mod claude_desktop;
mod codex;
pub mod copilot_cli;
mod counter;
mod gemini_api;
mod gemini_cli;
mod images;
mod listing;
mod meta_schema;
mod names;
mod openai_api;
mod opencode;
mod opencode_2;
mod problem;
mod rules;
mod rust_sdk;
mod search;
mod tool_shape;
mod typescript_sdk;
mod view;
mod vscode;

pub use acceptable::Acceptable;
pub use answers::Answer;
pub use assessment::{Assessment, ClientSet};
pub use basis::{Basis, Meter};
pub use claude_code::{ONLY_WITHOUT_SEARCH, describe_excess};
pub use codex::{plugin_bytes_taken, reads_alike};
pub use counter::Counter;
pub use listing::Listing;
pub use meta_schema::{flaw_in_2020_12, flaw_in_draft_7};
pub use opencode_2::ONLY_WITH_ROOM;
pub use problem::{Effect, Problem};
pub use rules::ClientRule;
pub use search::{Hit, Search, SearchRules};
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;
pub use view::{Figures, SentTool, View};

use crate::json::Json;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::EnumIter,
)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    ClaudeCode,
    Codex,
    GeminiCli,
    Opencode,
    #[serde(rename = "opencode-2")]
    Opencode2,
    CopilotCli,
    Vscode,
    ClaudeDesktop,
    AnthropicApi,
    OpenaiApi,
    GeminiApi,
    BedrockApi,
}

/// Where a client's facts come from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// From the requests of the real client.
    Captured,
    /// From its source.
    Read,
    /// From its users' reports and its maker's pages.
    Reported,
}

pub struct ClientSpec {
    pub id: &'static str,
    pub title: &'static str,
    /// The release that the facts hold for. For a service, the day on which they were checked.
    pub version: &'static str,
    pub evidence: Evidence,
    view: for<'a> fn(&'a Listing<'a>) -> View<'a>,
    /// `None` where we know what the client refuses, but not the text that it sends.
    text: Option<RequestText>,
    answers: answers::AnswerRules,
}

struct RequestText {
    /// One tool as it stands in a request.
    definition: fn(&SentTool) -> Json,
    figures: Counting,
    /// `None` if it does not rank tools for a query.
    search: Option<&'static SearchRules>,
}

enum Counting {
    /// A server costs the same whichever others there are.
    Apart(fn(&Listing, &View, Counter) -> Figures),
    /// The client has a limit for all of its servers.
    Together(fn(&[(&Listing, &View)], Counter) -> Figures),
}

impl Client {
    pub fn spec(self) -> &'static ClientSpec {
        match self {
            Self::ClaudeCode => &claude_code::SPEC,
            Self::Codex => &codex::SPEC,
            Self::GeminiCli => &gemini_cli::SPEC,
            Self::Opencode => &opencode::SPEC,
            Self::Opencode2 => &opencode_2::SPEC,
            Self::CopilotCli => &copilot_cli::SPEC,
            Self::Vscode => &vscode::SPEC,
            Self::ClaudeDesktop => &claude_desktop::SPEC,
            Self::AnthropicApi => &anthropic_api::SPEC,
            Self::OpenaiApi => &openai_api::SPEC,
            Self::GeminiApi => &gemini_api::SPEC,
            Self::BedrockApi => &bedrock_api::SPEC,
        }
    }

    pub fn id(self) -> &'static str {
        self.spec().id
    }

    pub fn title(self) -> &'static str {
        self.spec().title
    }

    pub fn find(id: &str) -> Option<Self> {
        Self::iter().find(|client| client.id() == id)
    }

    /// The clients whose requests we can write out and count.
    pub fn counted() -> impl Iterator<Item = Self> {
        Self::iter().filter(|client| client.spec().text.is_some())
    }

    pub fn view<'a>(self, listing: &'a Listing<'a>) -> View<'a> {
        (self.spec().view)(listing)
    }

    /// `None` for a client that has no ranked search.
    pub fn search_rules(self) -> Option<&'static SearchRules> {
        self.spec().text.as_ref()?.search
    }

    /// Its name beside the results of a search, such as "Codex with gpt-5.5".
    pub fn search_title(self) -> &'static str {
        self.search_rules()
            .map_or(self.title(), |rules| rules.title)
    }

    pub fn search(self, listing: &Listing<'_>) -> Option<Search> {
        let rules = self.search_rules()?;
        let index = (rules.index)(listing, &self.view(listing));
        Some(Search { rules, index })
    }

    /// One tool as it stands in a request. `None` for a client that is not counted.
    pub fn definition(self, tool: &SentTool) -> Option<Json> {
        Some((self.spec().text.as_ref()?.definition)(tool))
    }

    pub fn has_a_limit_for_all_servers(self) -> bool {
        let text = self.spec().text.as_ref();
        text.is_some_and(|text| matches!(text.figures, Counting::Together(_)))
    }

    /// For these servers in one request. `None` for a client that is not counted. A server that the
    /// client loses costs nothing.
    pub fn figures(self, servers: &[(&Listing, &View)], counter: Counter) -> Option<Figures> {
        let kept = servers.iter().copied().filter(|(_, view)| !view.is_lost());
        Some(match self.spec().text.as_ref()?.figures {
            Counting::Apart(count) => kept
                .map(|(listing, view)| count(listing, view, counter))
                .sum(),
            Counting::Together(count) => count(&Vec::from_iter(kept), counter),
        })
    }
}

#[cfg(test)]
mod tests;
