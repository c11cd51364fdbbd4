//! Recounting a measurement from its own capture.

use crate::base::json::Json;
use crate::base::words::{quoted, thousands};
use crate::formats::measurement::METHODOLOGY;
use crate::list::count::{Counted, Tokenizer};
use crate::list::saved::{self, SavedError};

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

/// Each stored figure that the recount does not give.
pub fn mismatches(stored: &Json, counted: &Counted) -> Vec<String> {
    let mut found = Vec::new();
    let mut expect = |label: &str, stored: Option<&Json>, actual: Json| {
        let shown = |value: &Json| {
            value
                .as_integer()
                .map_or_else(|| quoted(&value.canonical()), thousands)
        };
        if stored != Some(&actual) {
            found.push(format!(
                "{label} is {}, but should be {}",
                stored.map_or("missing".to_owned(), shown),
                shown(&actual)
            ));
        }
    };
    let number = |count: i64| Json::Number(count as f64);
    let hash = counted.canonical_hash();
    expect(
        "methodologyVersion",
        stored.get("methodologyVersion"),
        METHODOLOGY.into(),
    );
    expect(
        "encoding",
        stored.get("encoding"),
        Tokenizer::O200k.name().into(),
    );
    expect(
        "totalTokens",
        stored.get("totalTokens"),
        number(counted.wire),
    );
    expect(
        "canonicalSha256",
        stored.get("canonicalSha256"),
        hash.as_str().into(),
    );
    expect(
        "toolCount",
        stored.get("toolCount"),
        number(counted.tools.len() as i64),
    );
    let rows = stored.items("tools");
    expect(
        "the length of tools",
        Some(&number(rows.len() as i64)),
        number(counted.tools.len() as i64),
    );
    for (row, tool) in rows.iter().zip(&counted.tools) {
        let label = |key| format!("{key} of {}", quoted(&tool.name));
        expect(
            &label("name"),
            row.text("name").map(Json::from).as_ref(),
            tool.name.as_str().into(),
        );
        let figures = [
            ("tokens", tool.wire),
            ("descriptionTokens", tool.description),
            ("inputSchemaTokens", tool.input_schema),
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
