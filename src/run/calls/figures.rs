//! The figures of one tool's calls.

use mcp_cost_core::formats::usage::{Spread, ToolUsage};

use super::exchange::CallOutcome;
use super::line::CallLine;

#[derive(Default)]
pub struct CallFigures {
    pub count: usize,
    errors: usize,
    unanswered: usize,
    first: Option<String>,
    last: Option<String>,
    milliseconds: Vec<i64>,
    answer_tokens: Vec<i64>,
    answer_bytes: Vec<i64>,
}

impl CallFigures {
    pub fn add(&mut self, line: CallLine) {
        self.count += 1;
        match line.outcome {
            CallOutcome::Ok => {}
            CallOutcome::ToolError | CallOutcome::ProtocolError => self.errors += 1,
            CallOutcome::Unanswered => self.unanswered += 1,
        }
        if line.outcome != CallOutcome::Unanswered {
            self.milliseconds.extend(
                line.milliseconds
                    .and_then(|time| time.as_f64())
                    .map(|time| time.round() as i64),
            );
            self.answer_tokens.extend(line.answer_tokens);
            self.answer_bytes
                .extend(line.answer_bytes.map(|bytes| bytes as i64));
        }
        if line.time.is_some() && (self.first.is_none() || line.time < self.first) {
            self.first.clone_from(&line.time);
        }
        self.last = self.last.take().max(line.time);
    }

    pub fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.errors += other.errors;
        self.unanswered += other.unanswered;
        self.first = self.first.take().into_iter().chain(other.first).min();
        self.last = self.last.take().max(other.last);
        self.milliseconds.extend(other.milliseconds);
        self.answer_tokens.extend(other.answer_tokens);
        self.answer_bytes.extend(other.answer_bytes);
    }

    pub fn into_usage(
        self,
        name: String,
        fingerprint: Option<String>,
        is_current: Option<bool>,
    ) -> ToolUsage {
        ToolUsage {
            name,
            fingerprint: fingerprint.map(Into::into),
            is_current,
            calls: self.count,
            errors: self.errors,
            unanswered: self.unanswered,
            first_call: self.first,
            last_call: self.last,
            milliseconds: spread(self.milliseconds),
            answer_tokens: spread(self.answer_tokens),
            answer_bytes: spread(self.answer_bytes),
        }
    }
}

fn spread(mut values: Vec<i64>) -> Option<Spread> {
    values.sort_unstable();
    Some(Spread {
        most: *values.last()?,
        median: values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]),
        total: values.iter().copied().fold(0, i64::saturating_add),
    })
}
