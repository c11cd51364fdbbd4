//! How well tools are named and described: loadline's method 0.3, on the `inlined` view.

use std::collections::HashSet;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::json::{Json, schema};
use crate::list::capture::{Capture, description};
use crate::rules::descriptor;
use crate::text::phrases::round;
use crate::text::similarity::{Sets, content_words, fragments};
use crate::tokens::inline;

const WHEN_TO_USE: &str = "use this when,use when,use this tool when,use this for,use it when,useful when,useful for,\
    call this when,call this tool,when you need,when the user,if you need,only use,do not use,don't use,avoid using,\
    instead of,prefer this,rather than,unlike,for cases where,in cases where,should be used,this tool is for";
/// The keywords through which properties are reached, and how deep.
const FOLLOWED: [&str; 9] = [
    "properties",
    "items",
    "additionalProperties",
    "not",
    "oneOf",
    "anyOf",
    "allOf",
    "prefixItems",
    "$defs",
];
const DEEPEST: usize = 12;
/// Each tool is compared with this many of the likeliest look-alikes, so that the work stays linear.
const MOST_COMPARED: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
pub enum Grade {
    A,
    B,
    C,
    D,
    F,
}

impl Grade {
    /// The lowest score that earns it.
    pub fn floor(self) -> f64 {
        [90.0, 75.0, 60.0, 40.0, 0.0][self as usize]
    }

    pub fn from_score(score: f64) -> Self {
        [Self::A, Self::B, Self::C, Self::D]
            .into_iter()
            .find(|grade| score >= grade.floor())
            .unwrap_or(Self::F)
    }
}

#[derive(Clone, Debug)]
pub struct Hygiene {
    pub grade: Grade,
    pub score: f64,
    pub dimensions: IndexMap<&'static str, f64>,
}

/// Where the `inlined` view is too large, the tools are scored as they are listed.
pub fn score_capture(capture: &Capture) -> Option<Hygiene> {
    match inline::list(capture.tools()) {
        Some(inlined) => score_inlined(&inlined.into_iter().flatten().collect::<Vec<_>>()),
        None => score_inlined(capture.tools()),
    }
}

/// `None` for a list with no tools.
pub fn score_inlined(tools: &[Json]) -> Option<Hygiene> {
    tools.first()?;
    let properties: Vec<_> = tools
        .iter()
        .filter_map(|tool| tool.get("inputSchema"))
        .flat_map(properties)
        .collect();
    let texts = || tools.iter().map(description);
    let adequate = texts().flat_map(|text| adequacy_checks(text.trim()));
    let described = properties
        .iter()
        .map(|property| !explanation(property).is_empty());
    let enums = properties
        .iter()
        .copied()
        .filter(|property| !property.items("enum").is_empty());
    let dimensions = [
        ("description_adequacy", share(adequate)),
        ("when_to_use_signal", share(texts().map(says_when_to_use))),
        ("parameter_descriptions", share(described)),
        ("enum_documentation", share(enums.map(explains_its_enum))),
        ("naming_clarity", naming_clarity(tools)),
        ("disambiguation", disambiguation(tools)),
    ];
    let dimensions = IndexMap::from(dimensions.map(|(name, score)| (name, round(score, 2))));
    // Whole hundredths are added up, because fractions could round a half the wrong way.
    let hundredths: f64 = dimensions
        .values()
        .map(|score| (score * 100.0).round())
        .sum();
    let score = (hundredths / dimensions.len() as f64).round() / 100.0;
    Some(Hygiene {
        grade: Grade::from_score(score),
        score,
        dimensions,
    })
}

/// From 0 to 100; 100 if there is nothing to check.
fn share(checks: impl Iterator<Item = bool>) -> f64 {
    let (passed, all) = checks.fold((0u32, 0u32), |(passed, all), check| {
        (passed + u32::from(check), all + 1)
    });
    if all == 0 {
        100.0
    } else {
        100.0 * f64::from(passed) / f64::from(all)
    }
}

fn properties(root: &Json) -> Vec<&Json> {
    let is_reached = |node: &schema::Node| {
        node.route.len() <= DEEPEST + 1
            && node.route.iter().all(|keyword| FOLLOWED.contains(keyword))
    };
    schema::walk(root)
        .into_iter()
        .filter(|node| node.is_property() && is_reached(node))
        .map(|node| node.schema)
        .collect()
}

/// zod 4 puts the description of a nullable parameter in the branch that is not null.
fn explanation(property: &Json) -> &str {
    let own = description(property).trim();
    let branches = property
        .items("anyOf")
        .iter()
        .chain(property.items("oneOf"));
    let (nulls, others): (Vec<_>, Vec<_>) =
        branches.partition(|branch| schema::types(branch) == ["null"]);
    match others[..] {
        [only] if own.is_empty() && !nulls.is_empty() => explanation(only),
        _ => own,
    }
}

fn adequacy_checks(text: &str) -> [bool; 3] {
    let is_prose = text.split_whitespace().count() >= 4 && text.starts_with(char::is_alphabetic);
    [
        !text.is_empty(),
        (20..=1000).contains(&text.chars().count()),
        is_prose,
    ]
}

fn says_when_to_use(text: &str) -> bool {
    let text = text.to_lowercase();
    WHEN_TO_USE.split(',').any(|phrase| text.contains(phrase))
}

fn explains_its_enum(property: &Json) -> bool {
    let lowered = |text: &str| {
        fragments(text)
            .into_iter()
            .map(str::to_lowercase)
            .collect::<HashSet<_>>()
    };
    let values: Vec<_> = property.items("enum").iter().map(Json::unquoted).collect();
    let explanation = lowered(explanation(property));
    let speaks_for_itself = |value: &String| {
        value.chars().count() >= 3
            && value.starts_with(char::is_alphabetic)
            && value
                .chars()
                .all(|c| c.is_alphanumeric() || "_-.".contains(c))
    };
    values.iter().all(speaks_for_itself)
        || values
            .iter()
            .map(|value| lowered(value))
            .any(|parts| !parts.is_empty() && parts.is_subset(&explanation))
}

fn naming_clarity(tools: &[Json]) -> f64 {
    let names: Vec<_> = tools
        .iter()
        .map(|tool| tool.text("name").unwrap_or_default())
        .collect();
    let uses = names.iter().counts();
    let mut styles = [0u32; 5];
    for name in &names {
        let fits = [
            name.contains('_'),
            name.contains('-'),
            name.contains('.'),
            name.contains(char::is_uppercase),
        ];
        styles[fits.iter().position(|fits| *fits).unwrap_or(fits.len())] += 1;
    }
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let is_valid = |name: &str| (1..=128).contains(&name.len()) && name.chars().all(is_allowed);
    // The method counts digits as a fragment that is no word, so a name with any digit fails.
    let is_spelt_out = |name: &str| {
        let parts = fragments(name);
        !parts.is_empty()
            && parts
                .iter()
                .all(|part| part.chars().count() > 1 && !part.contains(char::is_numeric))
    };
    let commonest = 100.0 * f64::from(styles.into_iter().max().unwrap_or(0)) / names.len() as f64;
    (share(names.iter().map(|name| uses[name] == 1 && is_valid(name)))
        + commonest
        + share(names.iter().map(|name| is_spelt_out(name))))
        / 3.0
}

fn disambiguation(tools: &[Json]) -> f64 {
    let words = tools.iter().map(|tool| content_words(&descriptor(tool)));
    let sets = Sets::new(words.collect(), tools.len());
    let mut confusable = vec![false; tools.len()];
    let mut last_tried_for = vec![usize::MAX; tools.len()];
    for tool in 0..tools.len() {
        if confusable[tool] {
            continue;
        }
        for other in sets.candidates(tool).take(MOST_COMPARED) {
            if last_tried_for[other] == tool {
                continue;
            }
            last_tried_for[other] = tool;
            if sets.likeness(tool, other).is_some() {
                confusable[tool] = true;
                confusable[other] = true;
                break;
            }
        }
    }
    share(confusable.into_iter().map(|confusable| !confusable))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::parsed;

    #[test]
    fn scores_each_dimension() {
        let properties = json!({"mode": {"enum": ["r", "w"], "description": "Use r to read."}, "level": {"enum": [1, 2]}, "flag": true});
        let list = parsed(&json!([
            {"name": "open_file", "description": "Opens one stored file. Use when it exists.", "inputSchema": {"properties": properties}},
            {"name": "open_file2", "description": "Opens one stored file. Use when it exists."},
            {"name": "send.mail", "description": "Mails"},
        ]));
        let hygiene = score_inlined(list.as_array().unwrap()).unwrap();
        assert_eq!(
            hygiene.dimensions.values().copied().collect::<Vec<_>>(),
            [77.78, 66.67, 50.0, 50.0, 66.67, 33.33]
        );
        assert_eq!((hygiene.score, hygiene.grade), (57.41, Grade::D));
        assert!(score_inlined(&[]).is_none());
    }

    #[test]
    fn a_description_in_the_one_branch_that_is_not_null_counts() {
        let described = json!({"type": "string", "description": "The floor."});
        for (property, expected) in [
            (
                json!({"anyOf": [described, {"type": "null"}]}),
                "The floor.",
            ),
            (
                json!({"oneOf": [{"type": "null"}, described]}),
                "The floor.",
            ),
            (
                json!({"anyOf": [described, {"type": "null"}], "description": "Own."}),
                "Own.",
            ),
            (
                json!({"anyOf": [described, {"type": "integer"}, {"type": "null"}]}),
                "",
            ),
            (
                json!({"anyOf": [{"type": "string"}, {"type": "null", "description": "None."}]}),
                "",
            ),
        ] {
            assert_eq!(explanation(&parsed(&property)), expected, "{property}");
        }
    }
}
