//! The WHATWG event-stream format, with a bound on size and a view of an unfinished event.

use crate::size_limits;
use crate::size_limits::Exceeded;
use crate::text::encoding::decode_lossy;

#[derive(Debug, PartialEq)]
pub struct StreamEvent {
    pub kind: String,
    pub data: String,
}

#[derive(Default)]
pub struct Events {
    line: Vec<u8>,
    /// The last byte was CR, so an LF now belongs to the same line break.
    after_return: bool,
    kind: Option<String>,
    /// Each data line so far, with a line break after it.
    data: String,
    pub last_id: Option<String>,
    pub retry_ms: Option<u64>,
}

impl Events {
    /// The events that `bytes` completes, less those without data.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<StreamEvent>, Exceeded> {
        let mut events = Vec::new();
        let is_break = |byte: &u8| matches!(byte, b'\r' | b'\n');
        for piece in bytes.split_inclusive(is_break) {
            if std::mem::replace(&mut self.after_return, piece.ends_with(b"\r")) && piece == b"\n" {
                continue;
            }
            self.line.extend_from_slice(piece);
            if self.line.len() + self.data.len() > size_limits::INPUT_BYTES {
                return Err(Exceeded::Bytes);
            }
            if self.line.pop_if(|byte| is_break(byte)).is_some() {
                events.extend(self.end_line());
            }
        }
        Ok(events)
    }

    /// The data of an event whose closing blank line has not come. Some servers never send it.
    pub fn unfinished(&self) -> String {
        let line = decode_lossy(&self.line);
        match field(&line) {
            ("data", value) => format!("{}{value}", self.data),
            _ => self.data.trim_end_matches('\n').to_owned(),
        }
    }

    /// Forgets the unfinished event, once it has been used or its connection is gone.
    pub fn discard_unfinished(&mut self) {
        self.line.clear();
        self.data.clear();
        self.kind = None;
    }

    fn end_line(&mut self) -> Option<StreamEvent> {
        let line = std::mem::take(&mut self.line);
        if line.is_empty() {
            let kind = self.kind.take().filter(|kind| !kind.is_empty());
            let kind = kind.unwrap_or_else(|| "message".to_owned());
            let mut data = std::mem::take(&mut self.data);
            data.pop();
            return (!data.is_empty()).then_some(StreamEvent { kind, data });
        }
        match field(&decode_lossy(&line)) {
            ("data", value) => self.data.extend([value, "\n"]),
            ("event", value) => self.kind = Some(value.to_owned()),
            ("id", value) => self.last_id = Some(value.to_owned()),
            ("retry", value) => self.retry_ms = value.parse().ok().or(self.retry_ms),
            _ => {}
        }
        None
    }
}

fn field(line: &str) -> (&str, &str) {
    let (name, value) = line.split_once(':').unwrap_or((line, ""));
    (name, value.strip_prefix(' ').unwrap_or(value))
}
