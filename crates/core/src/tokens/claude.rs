//! Token counts as Anthropic's API gives them, offline.
//!
//! The tokenizer is `tokwc`, a port of Sander Land's unofficial reconstruction `ctok`.

use tokwc::claude::{ClaudeTokenizer, ClaudeVersion};

use super::views;
use crate::json::Json;

/// The model whose counts these were checked against.
pub const MODEL: &str = "claude-opus-5";
/// What a request pays for having tools at all, less the line break that its last tool lacks.
const TOOLS_FRAME_TOKENS: i64 = 287 - LINE_BREAK_TOKENS;
const LINE_BREAK_TOKENS: i64 = 1;
const MESSAGE_FRAME_TOKENS: i64 = 6;
const TOKENIZER: ClaudeTokenizer = ClaudeTokenizer::new(ClaudeVersion::V5);

/// Without the frame of the message that the tokenizer puts around a text.
pub fn count_text(text: &str) -> i64 {
    TOKENIZER.token_count(text) as i64 - MESSAGE_FRAME_TOKENS
}

/// One tool's line in the prompt. `tool` has the keys of the `model` view.
pub fn count_tool(tool: &Json) -> i64 {
    count_text(&line(tool)) + LINE_BREAK_TOKENS
}

/// The tools of one request, which may come from several servers.
pub fn count_tools<'a>(tools: impl IntoIterator<Item = &'a Json>) -> i64 {
    let sent = tools.into_iter().filter_map(views::model_tool);
    match sent.map(|tool| count_tool(&tool)).sum() {
        0 => 0,
        lines => TOOLS_FRAME_TOKENS + lines,
    }
}

/// What is counted twice when the totals of these servers are added up, since a request has one frame.
pub fn repeated_frames(totals: impl IntoIterator<Item = i64>) -> i64 {
    let with_tools = totals.into_iter().filter(|total| *total > 0).count();
    with_tools.saturating_sub(1) as i64 * TOOLS_FRAME_TOKENS
}

fn line(tool: &Json) -> String {
    let member = |key| tool.get(key).cloned().unwrap_or(Json::Null);
    let function = Json::object([
        ("description", member("description")),
        ("name", member("name")),
        ("parameters", member("input_schema")),
    ]);
    format!("<function>{}</function>", function.sorted_and_spaced())
}

/// Unpacks the vocabulary, which is done once.
pub fn warm_up() {
    count_text("warm up");
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::testing::parsed;

    #[test]
    fn a_line_has_sorted_keys_spaces_and_unescaped_letters() {
        let tool = parsed(
            &json!({"name": "größe", "inputSchema": {"type": "object", "required": ["b", "a"]}}),
        );
        assert_eq!(
            line(&views::model_tool(&tool).unwrap()),
            r#"<function>{"description": "", "name": "größe", "parameters": {"required": ["b", "a"], "type": "object"}}</function>"#
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn the_tools_own_counts_add_up_to_the_count_of_the_whole_prompt(
            texts in prop::collection::vec((r"\PC{0,12}", r"(\PC|\s){0,60}", r"\PC{0,8}"), 1..8)
        ) {
            let tools: Vec<_> = texts.iter().map(|(name, description, key)| parsed(&json!({
                "name": name,
                "description": description,
                "inputSchema": {"properties": {key: {"description": description}}},
            }))).collect();
            let prompt = tools.iter().filter_map(views::model_tool).map(|tool| line(&tool)).join("\n");
            prop_assert_eq!(count_tools(&tools), 287 + count_text(&prompt));
        }
    }
}
