//! Turning bytes into text.

/// Completes a sentence that starts with the file's name.
#[derive(Debug, thiserror::Error)]
#[error("is not valid UTF-8. Save it as UTF-8")]
pub struct NotText;

/// UTF-8, or UTF-16 with a byte-order mark.
pub fn decode(bytes: &[u8]) -> Result<String, NotText> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(NotText),
    }
}
