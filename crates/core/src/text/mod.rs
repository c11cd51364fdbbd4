//! Decoding, comparing and phrasing text.

pub mod encoding;
pub mod phrases;
pub mod prose;
pub mod sentences;
pub mod similarity;
