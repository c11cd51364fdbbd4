//! What an image costs, by Anthropic's rule for Claude Opus 4.7 and later. Other providers differ.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

/// Each square of this many pixels a side is one token.
const PATCH: f64 = 28.0;
/// A larger image is scaled down.
const LONGEST_EDGE: f64 = 2576.0;
const MOST_TOKENS: i64 = 4784;

/// An image whose size cannot be read counts as the largest, so that it passes no budget unseen.
pub fn tokens(base64: &str) -> i64 {
    let digits: Vec<_> = base64
        .bytes()
        .filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=')
        .collect();
    let size = STANDARD_NO_PAD
        .decode(digits)
        .ok()
        .and_then(|bytes| imagesize::blob_size(&bytes).ok());
    size.filter(|size| size.width > 0 && size.height > 0)
        .map_or(MOST_TOKENS, |size| {
            count_for_pixels(size.width as f64, size.height as f64)
        })
}

fn count_for_pixels(width: f64, height: f64) -> i64 {
    let scale = (LONGEST_EDGE / width.max(height)).min(1.0);
    let patches = |edge: f64| ((edge * scale).round() / PATCH).ceil().max(1.0) as i64;
    (patches(width) * patches(height)).min(MOST_TOKENS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_image_counts_by_its_pixels_up_to_the_limit() {
        let sizes = [
            (960.0, 540.0),
            (2356.0, 1530.0),
            (5152.0, 56.0),
            (9000.0, 9000.0),
        ];
        assert_eq!(
            sizes.map(|(width, height)| count_for_pixels(width, height)),
            [700, 4675, 92, MOST_TOKENS]
        );
        let gif = b"GIF89a\x38\x00\x1d\x00\x00\x00\x00\x3b\x00\x00";
        assert_eq!(tokens(&(STANDARD_NO_PAD.encode(gif) + "==\n")), 4);
        assert_eq!(tokens("no image"), MOST_TOKENS);
    }
}
