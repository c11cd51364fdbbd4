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

/// For what a program wrote, where a bad byte must not stop us. It drops a byte-order mark.
pub fn decode_lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode_with_bom_removal(bytes).0
}

/// The text in the encoding of `original`, with its byte-order mark if it has one.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    match original {
        [0xef, 0xbb, 0xbf, ..] => marked.into_bytes(),
        [0xff, 0xfe, ..] => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        [0xfe, 0xff, ..] => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}
