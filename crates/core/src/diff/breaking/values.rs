//! Single values against one schema, within the same limits on work as a comparison.

use super::patterns::Patterns;
use super::samples::Sampler;
use super::shape::Document;
use super::validation::Validator;
use super::work::Work;
use crate::json::Json;

const SAMPLES_TRIED: usize = 4;

/// Why the schema refuses the value. `None` if it does not, or if that cannot be told.
pub fn refusal(schema: &Json, value: &Json) -> Option<String> {
    let work = Work::new();
    work.start(schema, value);
    let patterns = Patterns::new(&work);
    let describe = |error: &jsonschema::ValidationError| match error.instance_path().as_str() {
        "" => error.to_string(),
        path => format!("at {path}, {error}"),
    };
    Validator::new(schema, &patterns)?
        .check(value, describe)?
        .err()
}

/// A small value that the schema does not refuse.
pub fn sample(schema: &Json) -> Option<Json> {
    let work = Work::new();
    work.start(schema, schema);
    let patterns = Patterns::new(&work);
    let document = Document::new(schema, &patterns);
    let samples = Sampler::new(&document, 0).several(&[schema], SAMPLES_TRIED);
    samples
        .into_iter()
        .find(|value| refusal(schema, value).is_none())
}
