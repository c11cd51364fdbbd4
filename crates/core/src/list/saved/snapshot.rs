//! The files that snapshot tests write.

use super::SavedError;

/// How each form opens. These print values in their own language, which may look like JSON.
const OTHER_FORMS: [(&str, &str); 6] = [
    ("// Jest Snapshot", "Jest"),
    ("// Vitest Snapshot", "Vitest"),
    ("// Bun Snapshot", "Bun"),
    ("exports[`", "a JavaScript test"),
    ("# serializer version", "syrupy"),
    ("# name: ", "syrupy"),
];

/// The text without the header that insta puts before it.
pub fn json_within(text: &str) -> Result<&str, SavedError> {
    if let Some((_, form)) = OTHER_FORMS
        .iter()
        .find(|(opening, _)| text.starts_with(opening))
    {
        return Err(SavedError::Snapshot(form));
    }
    let header_and_body = text
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---"));
    match header_and_body {
        None => Ok(text),
        Some((_, body)) if serde_json::from_str::<serde::de::IgnoredAny>(body).is_ok() => Ok(body),
        Some(_) => Err(SavedError::Snapshot("insta in another form")),
    }
}
