//! Turning bytes into text.

/// UTF-8, or UTF-16 with a byte-order mark. An error completes a sentence that starts with the
/// file's name.
pub fn decode(bytes: &[u8]) -> Result<String, &'static str> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err("is not valid UTF-8. Save it as UTF-8"),
    }
}
