use serde_json::{Value, json};

use super::*;
use crate::clients::{Client, Listing};
use crate::list::capture::Capture;
use crate::list::count::Tokenizer;
use crate::list::observation::Delivery;
use crate::testing::parsed;

/// The text with each `«3 × text»` written out.
fn expanded(text: &str) -> String {
    let Some((start, rest)) = text.split_once('«') else {
        return text.to_owned();
    };
    let (repeat, end) = rest.split_once('»').unwrap();
    let (count, piece) = repeat.split_once(" × ").unwrap();
    let copies: String = (1..=count.parse::<usize>().unwrap())
        .map(|number| piece.replace('№', &number.to_string()))
        .collect();
    format!("{start}{copies}{}", expanded(end))
}

/// A list of one sound tool, with these fields replaced.
fn one_tool(fields: &Value) -> Value {
    let mut tool = json!({"name": "find", "description": "Finds notes.", "inputSchema": {"type": "object", "properties": {}}});
    for (key, value) in fields.as_object().unwrap() {
        tool[key] = value.clone();
    }
    json!([tool])
}

/// What a server that has this part would list, and how.
fn served(part: Part, text: &str) -> (Capture, Delivery) {
    let value: Value = serde_json::from_str(&expanded(text)).expect(text);
    let mut delivery = Delivery::default();
    let tools = match part {
        Part::Parameters => {
            one_tool(&json!({"inputSchema": {"type": "object", "properties": value}}))
        }
        Part::Schema => one_tool(&json!({"inputSchema": value})),
        Part::Tool => one_tool(&value),
        Part::Tools => value,
        Part::Pages => {
            let pages = value.as_array().unwrap();
            let tools_of = |page: &Value| page["tools"].as_array().unwrap().clone();
            if pages.len() > 1 {
                delivery.first_page_size = Some(tools_of(&pages[0]).len());
            }
            delivery.ends_with_null_cursor =
                pages.last().unwrap().get("nextCursor") == Some(&Value::Null);
            pages.iter().flat_map(tools_of).collect()
        }
        Part::Capabilities => {
            delivery.lacks_tools_capability = value.get("tools").is_none();
            one_tool(&json!({}))
        }
    };
    let tools = parsed(&tools).as_array().unwrap().to_vec();
    (Capture::new(tools, None).unwrap(), delivery)
}

fn fires(rule: &Explanation, text: &str) -> bool {
    let (capture, delivery) = served(rule.about.part, text);
    match rule.family {
        Family::Lint => analysis::lint::check("notes", &capture)
            .iter()
            .any(|finding| finding.rule_id == rule.about.id),
        Family::Cut => !savings::suggest(capture.tools(), Tokenizer::O200k, |cut, _| {
            cut.about.id == rule.about.id
        })
        .is_empty(),
        Family::Client => {
            let listing = Listing::new("notes", &capture, delivery);
            Client::iter()
                .flat_map(|client| client.assess(&listing).problems)
                .any(|problem| problem.rule.id() == rule.about.id)
        }
        Family::Breaking => unreachable!("a change takes two lists"),
    }
}

#[test]
fn each_rule_fires_on_its_before_and_not_on_its_after() {
    let rules = all();
    let wrong: Vec<_> = rules
        .iter()
        .filter(|rule| rule.family != Family::Breaking)
        .filter(|rule| !fires(rule, rule.about.before) || fires(rule, rule.about.after))
        .map(|rule| rule.about.id)
        .collect();
    assert_eq!(wrong, [""; 0]);
}
