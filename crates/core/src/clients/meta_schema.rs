//! Checks a schema against the meta-schema of a dialect, as clients and APIs do.

use jsonschema::Validator;
use jsonschema::error::ValidationErrorKind;

use crate::json::{Json, pointer};
use crate::text::phrases::quoted;

/// The first place at which a schema is not valid.
pub struct Flaw {
    pub path: String,
    pub message: String,
}

pub fn flaw_in_2020_12(schema: &Json) -> Option<Flaw> {
    first_flaw(
        &jsonschema::draft202012::meta::validator(),
        "2020-12",
        schema,
    )
}

pub fn flaw_in_draft_7(schema: &Json) -> Option<Flaw> {
    first_flaw(&jsonschema::draft7::meta::validator(), "draft-07", schema)
}

fn first_flaw(meta_schema: &Validator, dialect: &str, schema: &Json) -> Option<Flaw> {
    // A root that is no object has a rule of its own.
    schema.as_object()?;
    let value = schema.to_value();
    if meta_schema.is_valid(&value) {
        return None;
    }
    // Clients do not check formats, such as whether a `pattern` compiles.
    let error = meta_schema
        .iter_errors(&value)
        .find(|error| !matches!(error.kind(), ValidationErrorKind::Format { .. }))?;
    let path = error.instance_path().to_string();
    let keyword = pointer::keys(&path).last().unwrap_or_default();
    let found = schema.at(&path).map(Json::canonical).unwrap_or_default();
    let message = format!(
        "{} is not a valid {} in JSON Schema {dialect}.",
        quoted(&found),
        quoted(&keyword)
    );
    Some(Flaw { path, message })
}
