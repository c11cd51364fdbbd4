use serde_json::json;

use super::*;
use crate::clients::{Client, Listing};
use crate::json::Json;
use crate::list::capture::Capture;
use crate::list::installation::Plugin;
use crate::list::observation::Delivery;
use crate::rules::lint;
use crate::tasks::{TaskFile, TaskReview};
use crate::testing::parsed;
use crate::tokens::Tokenizer;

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
fn one_tool(fields: &Json) -> Vec<Json> {
    let sound = parsed(
        &json!({"name": "find", "description": "Finds notes.", "inputSchema": {"type": "object", "properties": {}}}),
    );
    let members = sound.entries().chain(fields.entries());
    vec![Json::object(
        members.map(|(key, value)| (key, value.clone())),
    )]
}

/// What a server that has this part would list, and how.
fn served(part: Part, text: &str) -> (Capture, Delivery) {
    let value = Json::parse(&expanded(text)).expect(text);
    let taking = |schema| one_tool(&Json::object([("inputSchema", schema)]));
    let mut delivery = Delivery::default();
    let tools = match part {
        Part::Parameters => taking(Json::object([
            ("type", "object".into()),
            ("properties", value),
        ])),
        Part::Schema => taking(value),
        Part::Tool | Part::ToolInPlugin => one_tool(&value),
        Part::Tools => value.as_array().unwrap().to_vec(),
        Part::Pages => {
            let pages = value.as_array().unwrap();
            if pages.len() > 1 {
                delivery.first_page_size = Some(pages[0].items("tools").len());
            }
            delivery.ends_with_null_cursor =
                pages.last().unwrap().get("nextCursor") == Some(&Json::Null);
            pages
                .iter()
                .flat_map(|page| page.items("tools"))
                .cloned()
                .collect()
        }
        Part::Capabilities => {
            delivery.lacks_tools_capability = value.get("tools").is_none();
            one_tool(&Json::Null)
        }
        Part::Answer => unreachable!("an answer is no list"),
        Part::Revisions => {
            delivery.refuses_initialize = value
                .children()
                .all(|revision| revision.as_str() >= Some("2026"));
            one_tool(&Json::Null)
        }
    };
    (Capture::new(tools, None).unwrap(), delivery)
}

fn fires(rule: &Explanation, text: &str) -> bool {
    if matches!(rule.about.part, Part::Answer) {
        let savings = answer_cuts::price(
            &Json::parse(&expanded(text)).unwrap(),
            &Vec::from_iter(Client::iter()),
        );
        return savings.iter().any(|saving| saving.kind == rule.about.id);
    }
    let (capture, delivery) = served(rule.about.part, text);
    match rule.family {
        Family::Lint => lint::check("notes", &capture)
            .iter()
            .any(|finding| finding.rule_id == rule.about.id),
        Family::Cut => {
            let file = TaskFile::new(&serde_json::json!([{"ask": "Find my notes", "tool": capture.tools()[0].text("name")}])).unwrap();
            let tasks = TaskReview::new(
                &file,
                &Default::default(),
                Listing::new("notes", &capture, delivery),
                None,
                &Default::default(),
            );
            !cuts::suggest(capture.tools(), Tokenizer::O200k, Some(&tasks), |cut, _| {
                cut.about.id == rule.about.id
            })
            .is_empty()
        }
        Family::Client => {
            let mut listing = Listing::new("notes", &capture, delivery);
            if matches!(rule.about.part, Part::ToolInPlugin) {
                listing.installation.plugin = Some(Plugin::new("notes", "notes"));
            }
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
