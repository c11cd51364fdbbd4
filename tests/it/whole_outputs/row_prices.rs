//! A row's tokens are those of the edits that it names.

use serde_json::{Value, json};

use super::meanings::{report, tool};
use crate::support::has;

/// The last cell of the row in “All changes” that has these words.
fn price(told: &str, words: &str) -> String {
    let (_, fold) = told.split_once("<summary>All changes").unwrap();
    has(fold, words);
    let row = fold.lines().find(|line| line.contains(words)).unwrap();
    row.rsplit('|').nth(1).unwrap().trim().to_owned()
}

#[test]
fn a_row_that_names_a_part_of_a_bulk_edit_has_its_tokens() {
    let bare = json!({"type": "string"});
    let described = json!({"type": "string", "description": "One of the many things to give."});
    let mut limited = described.clone();
    limited["maxLength"] = 9.into();
    let list = |first: &Value, others: &Value| {
        let mut properties = Value::from_iter((0..9).map(|at| (format!("p{at}"), others.clone())));
        properties["p0"] = first.clone();
        json!([tool("find", properties)])
    };
    let before = list(&bare, &bare);
    let alone = report(&before, &list(&limited, &bare));
    let beside_others = report(&before, &list(&limited, &described));
    let words = "description of `p0` added";
    assert_eq!(price(&beside_others, words), price(&alone, words));
}

#[test]
fn a_new_parameter_has_the_tokens_of_its_definition() {
    let place = json!({"type": "object", "properties": {"street": {"type": "string"}, "city": {"type": "string"}}});
    let before = tool("ship", json!({"id": {}}));
    let mut after = tool("ship", json!({"id": {}, "to": {"$ref": "#/$defs/Place"}}));
    after["inputSchema"]["$defs"] = json!({"Place": place});
    let told = report(&json!([before]), &json!([after]));
    let growth = price(&told, "parameter `to` added").replace('+', "");
    has(&told, &format!("grew by {growth} tokens"));
}
