//! The kinds of cuts in an answer, each with its edit, its advice and its explanation.

use super::{json_text, json_values};
use crate::json::Json;
use crate::rule_docs::{About, Part};

pub struct AnswerCut {
    pub about: About,
    /// The JSON keeps its value.
    pub safe: bool,
    pub(super) edit: Edit,
}

#[derive(Clone, Copy)]
pub(super) enum Edit {
    Text(fn(&str) -> String),
    Values(fn(&mut Json)),
    DropTheCopy,
}

pub const RULES: &[AnswerCut] = &[
    AnswerCut {
        safe: true,
        edit: Edit::Text(json_text::without_indentation),
        about: About {
            id: "answer-indent",
            finds: "An answer is JSON with white space between its values.",
            why: "A model reads compact JSON as well, and the indentation can be half of the answer.",
            fix: "Write compact JSON: `JSON.stringify(value)` in TypeScript, `json.dumps(value, separators=(\",\", \":\"))` in Python, `json.Marshal` in Go, `serde_json::to_string` in Rust. Python's `mcp` indents a returned object, so return that text.",
            part: Part::Answer,
            before: r#"{"content": [{"type": "text", "text": "{\n  \"city\": \"Lyon\",\n  \"rain\": true\n}"}]}"#,
            after: r#"{"content": [{"type": "text", "text": "{\"city\":\"Lyon\",\"rain\":true}"}]}"#,
        },
    },
    AnswerCut {
        safe: true,
        edit: Edit::Text(json_text::without_escapes),
        about: About {
            id: "answer-escapes",
            finds: "An answer is JSON that writes ordinary characters as `\\uXXXX`.",
            why: "Each escape takes several tokens, where the character often takes less than one.",
            fix: "Write the characters themselves: `ensure_ascii=False` in Python, `SetEscapeHTML(false)` on Go's encoder, `JSON_UNESCAPED_UNICODE` in PHP.",
            part: Part::Answer,
            before: r#"{"content": [{"type": "text", "text": "{\"city\":\"\\u6771\\u4eac\"}"}]}"#,
            after: r#"{"content": [{"type": "text", "text": "{\"city\":\"東京\"}"}]}"#,
        },
    },
    AnswerCut {
        safe: false,
        edit: Edit::DropTheCopy,
        about: About {
            id: "answer-duplicate",
            finds: "An answer's text repeats its `structuredContent`, and a client sends both.",
            why: "Copilot CLI sends both unless they are the same to the letter. The saving is in that client alone.",
            fix: "Make the text exactly the compact JSON of `structuredContent`, or return only the text (`structured_output=False` in Python's `mcp`, no `outputSchema` in TypeScript). Do not drop the text: Gemini CLI sends nothing else.",
            part: Part::Answer,
            before: r#"{"content": [{"type": "text", "text": "It rains in Lyon."}], "structuredContent": {"result": "It rains in Lyon."}}"#,
            after: r#"{"content": [{"type": "text", "text": "It rains in Lyon."}]}"#,
        },
    },
    AnswerCut {
        safe: false,
        edit: Edit::Values(json_values::drop_empty_fields),
        about: About {
            id: "answer-empty-fields",
            finds: "An answer has fields that are null, or an empty string, list or object.",
            why: "Each costs its key. Keep those whose being empty is the news, and those that the output schema requires.",
            fix: "Leave out empty fields: `model_dump(exclude_none=True)` in Pydantic, a replacer in `JSON.stringify`, `omitempty` in Go, `skip_serializing_if` in Rust.",
            part: Part::Answer,
            before: r#"{"content": [{"type": "text", "text": "{\"city\":\"Lyon\",\"alert\":null,\"tags\":[]}"}]}"#,
            after: r#"{"content": [{"type": "text", "text": "{\"city\":\"Lyon\"}"}]}"#,
        },
    },
    AnswerCut {
        safe: false,
        edit: Edit::Values(json_values::make_tables),
        about: About {
            id: "answer-repeated-keys",
            finds: "An answer has a list of three or more objects with mostly the same keys.",
            why: "Every object pays for every key. A table names them once, but changes the shape that callers read.",
            fix: "Return a table, as `{\"columns\": [...], \"rows\": [[...]]}` or as CSV. No SDK does this for you, so change the tool's code and its output schema.",
            part: Part::Answer,
            before: r#"{"structuredContent": {"days": [«9 × {"day_of_month": №, "chance_of_rain": 20}, »{"day_of_month": 10, "chance_of_rain": 20}]}}"#,
            after: r#"{"structuredContent": {"days": {"columns": ["day_of_month", "chance_of_rain"], "rows": [«9 × [№, 20], »[10, 20]]}}}"#,
        },
    },
];

pub fn rule_named(id: &str) -> Option<&'static AnswerCut> {
    RULES.iter().find(|rule| rule.about.id == id)
}
