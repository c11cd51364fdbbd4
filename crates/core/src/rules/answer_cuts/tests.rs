use proptest::prelude::*;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::*;
use crate::testing::{parsed, seeded};
use crate::tokens::count_tokens;

fn saying(text: &str) -> Value {
    json!({"content": [{"type": "text", "text": text}]})
}

fn saved(result: &Value, clients: &[Client], kind: &str) -> Option<i64> {
    let savings = price(&parsed(result), clients);
    savings
        .iter()
        .find(|saving| saving.kind == kind)
        .map(|saving| saving.saved_tokens)
}

#[test]
fn large_numbers_repeated_keys_and_the_inside_of_strings_stay() {
    let text = r#"{ "id": 12345678901234567890123, "id": 1.10, "a\\": " x \" y ", "e": "\u00e9 \\u00e9 \ud83d\ude00 \ud83d \u0022 \u000a \u202e" }"#;
    assert_eq!(
        without_escapes(&without_indentation(text)),
        r#"{"id":12345678901234567890123,"id":1.10,"a\\":" x \" y ","e":"é \\u00e9 😀 \ud83d \u0022 \u000a \u202e"}"#
    );
}

#[test]
fn a_saving_counts_only_for_text_that_a_client_sends() {
    let value = json!({"city": "Lyon", "days": [1, 2, 3]});
    let text = serde_json::to_string_pretty(&value).unwrap();
    let mut result = saying(&text);
    result["structuredContent"] = value.clone();
    assert_eq!(price(&parsed(&result), &[Client::ClaudeCode]), []);
    assert_eq!(
        saved(&result, &[Client::GeminiCli], "answer-indent"),
        Some(count_tokens(&text) - count_tokens(&value.to_string()))
    );
    assert_eq!(
        saved(&result, &[Client::GeminiCli], "answer-duplicate"),
        None
    );
    assert_eq!(
        saved(&result, &[Client::CopilotCli], "answer-duplicate"),
        Some(count_tokens(&text))
    );
}

#[test]
fn prose_and_broken_json_have_no_cut_and_no_cut_takes_credit_for_the_indentation() {
    let all = Vec::from_iter(Client::iter());
    for text in [
        "It  rains,   \\u00e9",
        "{\n  \"a\": 1,\n",
        "[note]   see below",
    ] {
        assert_eq!(price(&parsed(&saying(text)), &all), [], "{text}");
    }
    let value = json!({"city": "Lyon", "alert": null});
    let [compact, pretty] = [
        value.to_string(),
        serde_json::to_string_pretty(&value).unwrap(),
    ]
    .map(|text| saved(&saying(&text), &all, "answer-empty-fields"));
    assert!(compact.is_some() && compact == pretty);
}

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(json!(null)),
        any::<i64>().prop_map(Value::from),
        "[ a\"\\\\u0é\n\u{2028}😀<]{0,8}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 20, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec(("[ a\"\\\\é]{0,3}", inner), 0..4).prop_map(Value::from_iter),
        ]
    })
}

/// As Python writes it.
fn in_ascii(json: &str) -> String {
    let unit = |unit: u16| {
        if unit < 128 {
            char::from(unit as u8).to_string()
        } else {
            format!("\\u{unit:04x}")
        }
    };
    json.encode_utf16().map(unit).collect()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_safe_cut_keeps_the_value_and_saves_what_a_recount_gives(value in values()) {
        let value = json!([value]);
        let text = in_ascii(&serde_json::to_string_pretty(&value).unwrap());
        for (kind, edited) in [("answer-indent", without_indentation(&text)), ("answer-escapes", without_escapes(&text))] {
            prop_assert_eq!(&serde_json::from_str::<Value>(&edited).unwrap(), &value);
            let recounted = Some(count_tokens(&text) - count_tokens(&edited)).filter(|saved| *saved > 0);
            prop_assert_eq!(saved(&saying(&text), &[Client::Codex], kind), recounted);
        }
    }
}
