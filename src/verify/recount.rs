//! Recounting a measurement from its own capture.

use mcp_cost_core::formats::measurement::METHODOLOGY;
use mcp_cost_core::json::Json;
use mcp_cost_core::list::saved;
use mcp_cost_core::list::saved::SavedError;
use mcp_cost_core::text::phrases::{quoted, thousands};
use mcp_cost_core::tokens::{Counted, Tokenizer, count_description, count_input_schema};

pub struct Verification {
    /// `None` if the file has nothing to recount.
    pub recounted: Option<Counted>,
    pub mismatches: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum VerifyError {
    #[error("is not a measurement. Give a `measurement.json`, as `mcp-cost measure` writes it")]
    NotMeasurement,
    #[error(transparent)]
    Unreadable(#[from] SavedError),
}

pub fn verify(text: &str) -> Result<Verification, VerifyError> {
    let mut stored = Json::parse(text).map_err(SavedError::from)?;
    saved::check_version(&stored)?;
    if !saved::is_measurement(&stored) {
        return Err(VerifyError::NotMeasurement);
    }
    match saved::from_measurement(&mut stored) {
        Ok(observation) => Ok(Verification {
            mismatches: mismatches(&stored, &observation.counted),
            recounted: Some(observation.counted),
        }),
        Err(SavedError::FailedMeasurement(status)) => Ok(Verification {
            recounted: None,
            mismatches: vec![format!(
                "there is no tool list to count again (status {status})"
            )],
        }),
        Err(error) => Err(error.into()),
    }
}

fn shown(value: &Json) -> String {
    match value.as_integer() {
        Some(number) => thousands(number),
        None => quoted(&value.canonical()),
    }
}

/// Each stored figure that the recount does not give.
pub fn mismatches(stored: &Json, counted: &Counted) -> Vec<String> {
    let mut found = Vec::new();
    let mut expect = |label: &str, stored: Option<&Json>, actual: Json| {
        if stored != Some(&actual) {
            let stored = stored.map_or("missing".to_owned(), shown);
            let actual = shown(&actual);
            found.push(format!("{label} is {stored}, but should be {actual}"));
        }
    };
    let number = |count: i64| Json::from(count as f64);
    let hash = counted.canonical_hash();
    let tool_count = number(counted.tools.len() as i64);
    for (key, actual) in [
        ("methodologyVersion", METHODOLOGY.into()),
        ("encoding", Tokenizer::O200k.name().into()),
        ("totalTokens", number(counted.wire)),
        ("canonicalSha256", hash.as_str().into()),
        ("toolCount", tool_count.clone()),
    ] {
        expect(key, stored.get(key), actual);
    }
    let rows = stored.items("tools");
    let row_count = number(rows.len() as i64);
    expect("the length of tools", Some(&row_count), tool_count);
    for ((row, tool), json) in rows.iter().zip(&counted.tools).zip(counted.capture.tools()) {
        let label = |key| format!("{key} of {}", quoted(&tool.name));
        let name = row.text("name").map(Json::from);
        expect(&label("name"), name.as_ref(), tool.name.as_str().into());
        let figures = [
            ("tokens", tool.wire),
            ("descriptionTokens", count_description(json)),
            ("inputSchemaTokens", count_input_schema(json)),
        ];
        for (key, count) in figures {
            expect(&label(key), row.get(key), number(count));
        }
    }
    let count_differs = stored.get("totalTokens") != Some(&number(counted.wire));
    if count_differs && stored.text("canonicalSha256") == Some(&hash) {
        found.push(
            "the hash matches, so either the count was changed or it came from js-tiktoken, which splits differently \
             around U+FEFF, U+0085, an apostrophe before U+017F and characters new in Unicode 17. Measure the server again"
                .to_owned(),
        );
    }
    found
}
