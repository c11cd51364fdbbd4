//! The figures of a capture.

pub mod claude;
pub mod hashes;
pub mod inline;
mod o200k;
mod slots;
mod tokenizer;
pub mod views;

use std::sync::OnceLock;

pub use tokenizer::{Tokenizer, count_long_text, count_tokens, side_by_side};

use crate::json::Json;
use crate::list::capture::{Capture, description, tool_name};

/// A capture with its figures. Those that only some commands need are counted on first use.
#[derive(Clone, Debug)]
pub struct Counted {
    pub capture: Capture,
    pub wire: i64,
    /// In the order of the capture's tools.
    pub tools: Vec<ToolFigures>,
    model: OnceLock<i64>,
    claude: OnceLock<i64>,
    sorted_hash: OnceLock<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolFigures {
    pub name: String,
    pub wire: i64,
}

pub fn count_description(tool: &Json) -> i64 {
    count_tokens(description(tool))
}

pub fn count_input_schema(tool: &Json) -> i64 {
    tool.given("inputSchema")
        .map_or(0, |schema| count_tokens(&schema.canonical()))
}

impl Counted {
    pub fn new(capture: Capture) -> Self {
        let figures = |tool: &Json| ToolFigures {
            name: tool_name(tool).to_owned(),
            wire: count_tokens(&tool.canonical()),
        };
        let wire = count_long_text(capture.canonical());
        let of_each = |tools: &[Json]| Vec::from_iter(tools.iter().map(figures));
        let tools = if capture.canonical().len() > tokenizer::BYTES_WORTH_A_THREAD {
            let (start, end) = capture.tools().split_at(capture.tools().len() / 2);
            <[_; 2]>::from(side_by_side(|| of_each(start), || of_each(end))).concat()
        } else {
            of_each(capture.tools())
        };
        Self {
            wire,
            tools,
            capture,
            model: OnceLock::new(),
            claude: OnceLock::new(),
            sorted_hash: OnceLock::new(),
        }
    }

    /// The tokens of the `model` view.
    pub fn model(&self) -> i64 {
        *self
            .model
            .get_or_init(|| count_tokens(&views::model(self.capture.tools())))
    }

    /// The tools as Anthropic's API counts them.
    pub fn claude(&self) -> i64 {
        *self
            .claude
            .get_or_init(|| claude::count_tools(self.capture.tools()))
    }

    pub fn instruction_tokens(&self) -> Option<i64> {
        self.capture.instructions().map(count_tokens)
    }

    /// Changes with order, as a prompt cache does.
    pub fn canonical_hash(&self) -> String {
        hashes::sha256(self.capture.canonical())
    }

    /// Changes only with content.
    pub fn sorted_hash(&self) -> &str {
        self.sorted_hash
            .get_or_init(|| hashes::sorted(self.capture.tools()))
    }

    /// The tools, the costliest first.
    pub fn heaviest(&self) -> Vec<&ToolFigures> {
        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|tool| -tool.wire);
        tools
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::counted;

    #[test]
    fn every_canonical_case_holds() {
        let cases: Vec<_> = include_str!("../../../../tests/fixtures/canonical-cases.jsonl")
            .lines()
            .collect();
        assert_eq!(cases.len(), 19);
        for line in cases {
            let case: serde_json::Value = serde_json::from_str(line).unwrap();
            let list = counted(case["wire"].as_str().unwrap());
            let actual = serde_json::json!({
                "canonical": list.capture.canonical(),
                "canonicalSha256": list.canonical_hash(),
                "totalTokens": list.wire,
                "modelTokens": list.model(),
                "fingerprints": list.capture.tools().iter().map(hashes::fingerprint).collect::<Vec<_>>(),
            });
            for (key, expected) in case.as_object().unwrap().iter().skip(2) {
                assert_eq!(&actual[key], expected, "{key} of {}", case["case"]);
            }
        }
    }

    #[test]
    fn only_the_canonical_hash_sees_order() {
        let one = counted(r#"[{"name":"a","description":"x"},{"name":"b"}]"#);
        let other = counted(r#"[{"name":"b"},{"description":"x","name":"a"}]"#);
        assert_ne!(one.canonical_hash(), other.canonical_hash());
        assert_eq!(one.sorted_hash(), other.sorted_hash());
        assert_ne!(
            one.sorted_hash(),
            counted(r#"[{"name":"a","description":"y"},{"name":"b"}]"#).sorted_hash()
        );
    }
}
