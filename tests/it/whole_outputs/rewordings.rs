//! What a report says of descriptions that were edited.

use serde_json::{Value, json};

use super::meanings::{report, tool};
use crate::support::{has, lacks};

#[test]
fn a_parameter_that_a_new_sentence_names_is_not_stale() {
    let before = json!([tool("set", json!({"max_value": {}, "config": {}}))]);
    let mut after = json!([tool("set", json!({"config": {}}))]);
    after[0]["description"] = "Sets it. Give `max_value` within `config`.".into();
    lacks(&report(&before, &after), "still names it");
}

#[test]
fn lines_about_parameters_that_become_prose_are_no_loss() {
    let list = |rest: &str| {
        let mut tool = tool("list", json!({"bucket_name": {"type": "string"}}));
        tool["description"] = format!("Lists the indexes.\n{rest}").into();
        json!([tool])
    };
    let before = list("Args:\n  bucket_name: Filters by this bucket.");
    lacks(
        &report(&before, &list("Filter them by the name of a bucket.")),
        "loses descriptions",
    );
    has(&report(&before, &list("")), "loses descriptions");
}

#[test]
fn a_parameter_that_may_live_on_as_a_free_key_is_not_stale() {
    let list = |properties: Value| {
        let mut tool = tool("set", properties);
        tool["description"] = "Sets it, up to `max_value`.".into();
        json!([tool])
    };
    let before = list(json!({"max_value": {}}));
    lacks(
        &report(&before, &list(json!({"config": {"type": "object"}}))),
        "still names it",
    );
    has(
        &report(&before, &list(json!({"config": {"type": "string"}}))),
        "still names it",
    );
}

#[test]
fn a_rewording_is_not_quoted_from_one_side() {
    let list = |rest: &str| {
        let mut tool = tool("delete", json!({}));
        tool["description"] = format!("Deletes a task. {rest}").into();
        json!([tool])
    };
    let told = report(
        &list("The server shows a dialog, and runs it only if the user accepts."),
        &list("Never call this without approval."),
    );
    has(&told, "| `delete` | Description edited (+5/-13 words) |");
}

#[test]
fn a_text_that_drops_a_word_which_it_gains_elsewhere_does_not_only_gain() {
    let list = |text: &str| {
        let mut tool = tool("sync", json!({}));
        tool["description"] = text.into();
        json!([tool])
    };
    let told = report(
        &list("It does not delete old files from the server when it runs"),
        &list(
            "It does delete old files from the server when it runs but not those that are open or locked",
        ),
    );
    has(&told, "Description edited (+7 words)");
}

#[test]
fn a_line_about_a_parameter_does_not_describe_its_field_of_the_same_name() {
    let query = json!({"type": "object", "properties": {"query": {"type": "string"}}});
    let mut before = tool("search", json!({"query": query}));
    let mut after = before.clone();
    before["description"] = "Searches.\nArgs:\n  query: The whole document.".into();
    after["description"] = "Searches.".into();
    after["inputSchema"]["properties"]["query"]["description"] = "The whole document.".into();
    lacks(
        &report(&json!([before]), &json!([after])),
        "loses descriptions",
    );
}

#[test]
fn a_rewording_without_spaces_is_told_by_its_balance() {
    let list = |text: &str| {
        let mut tool = tool("read", json!({}));
        tool["description"] = text.into();
        json!([tool])
    };
    let before = "读取文件的内容，适用于图片和其他二进制文件，结果以编码后的文本返回给调用者";
    let after =
        "只读文本。遇到二进制文件时会抛出异常，请改用下载工具来获取这类文件的内容，然后在本地打开";
    let growth = after.chars().count() - before.chars().count();
    has(
        &report(&list(before), &list(after)),
        &format!("edited (+{growth} characters)"),
    );
}

#[test]
fn only_what_could_be_a_reference_to_an_issue_is_broken_up() {
    let before = tool("find", json!({}));
    let mut after = before.clone();
    after["description"] = "Finds high-end goods, as asked in GH-12.".into();
    let told = report(&json!([before]), &json!([after]));
    has(&told, "high-end");
    has(&told, "GH\u{200b}-12");
}
