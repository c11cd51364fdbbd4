//! What the unit tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::json::Json;
use crate::tokens::Counted;

/// The same cases on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2823),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn counted(text: &str) -> Counted {
    crate::list::saved::read(text).unwrap().counted
}

pub fn parsed(value: &serde_json::Value) -> Json {
    Json::parse(&value.to_string()).unwrap()
}

/// Drawn from few names and words, so that two lists overlap and names repeat.
pub fn tool_list() -> impl Strategy<Value = Vec<Json>> {
    let text = "((read|write|file|note|all|the) ){0,8}";
    let parameter = ("string|integer", text)
        .prop_map(|(kind, text)| json!({"type": kind, "description": text}));
    let tool = (
        "(get|put)_(file|note|user)",
        text,
        prop::collection::btree_map("[a-d]", parameter, 0..4),
        any::<bool>(),
    );
    let tool = tool.prop_map(|(name, text, properties, hinted)| {
        let mut tool = json!({"name": name, "description": text, "inputSchema": {"type": "object", "properties": properties}});
        if hinted {
            tool["annotations"] = json!({"readOnlyHint": true});
        }
        parsed(&tool)
    });
    prop::collection::vec(tool, 0..7)
}

/// The same tools, in another order and with their keys in another order.
pub fn shuffled(tools: &[Json], seed: u64) -> Vec<Json> {
    fn shuffle_keys(value: &Json, random: &mut fastrand::Rng) -> Json {
        let Some(members) = value.as_object() else {
            return value.clone();
        };
        let mut members: Vec<_> = members
            .iter()
            .map(|(key, value)| (key.as_str(), shuffle_keys(value, random)))
            .collect();
        random.shuffle(&mut members);
        Json::object(members)
    }
    let mut random = fastrand::Rng::with_seed(seed);
    let mut tools: Vec<_> = tools
        .iter()
        .map(|tool| shuffle_keys(tool, &mut random))
        .collect();
    random.shuffle(&mut tools);
    tools
}
