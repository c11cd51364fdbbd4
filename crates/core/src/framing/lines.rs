//! One message to a line, as on stdio.

use crate::size_limits;
use crate::size_limits::Exceeded;
use crate::text::encoding::decode_lossy;

#[derive(Default)]
pub struct Lines {
    pending: Vec<u8>,
}

impl Lines {
    /// The lines that `bytes` completes. Only whole lines are decoded, so no character is split.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<String>, Exceeded> {
        let mut lines = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.pending.extend_from_slice(piece);
            if self.pending.len() > size_limits::INPUT_BYTES {
                return Err(Exceeded::Bytes);
            }
            if piece.ends_with(b"\n") {
                lines.push(self.finish());
            }
        }
        Ok(lines)
    }

    /// The line that has begun and has no line break yet.
    pub fn unfinished(&self) -> &[u8] {
        &self.pending
    }

    /// What is left when the stream ends without a line break.
    pub fn finish(&mut self) -> String {
        let line = std::mem::take(&mut self.pending);
        decode_lossy(&line)
            .trim_end_matches(['\r', '\n'])
            .to_owned()
    }
}
