//! A server's `history.jsonl`: one line for each valid measurement that was new.

mod search;

use serde::{Deserialize, Serialize};

pub use search::{Commit, Search, Window};

use crate::formats::report::Verdict;
use crate::gate::Limits;
use crate::list::count::{Basis, Counted, hashes};
use crate::list::observation::ProbeSize;
use crate::list::saved::FORMAT_VERSION;

const CAPTURES_KEPT: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub format_version: i64,
    /// Both are `None` in a sweep.
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub date: String,
    pub total_tokens: i64,
    pub model_tokens: i64,
    pub instruction_tokens: Option<i64>,
    pub tool_count: usize,
    pub sorted_sha256: String,
    pub instructions_sha256: Option<String>,
    /// The file under `captures/`, without its extension.
    pub capture: String,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<ProbeSize>,
    pub verdict: Verdict,
    /// The step succeeded.
    pub published: bool,
    pub badge_label: String,
}

impl Entry {
    /// A passing, published entry that belongs to no commit.
    pub fn of(counted: &Counted, date: String, badge_label: String) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            commit: None,
            branch: None,
            date,
            total_tokens: counted.wire,
            model_tokens: counted.total(Basis::Model),
            instruction_tokens: counted.instruction_tokens(),
            tool_count: counted.tools.len(),
            sorted_sha256: counted.sorted_hash().to_owned(),
            instructions_sha256: counted.capture.instructions().map(hashes::sha256),
            capture: hashes::capture_id(&counted.capture),
            limits: Limits::default(),
            probes: Vec::new(),
            verdict: Verdict::Pass,
            published: true,
            badge_label,
        }
    }

    fn says_the_same_as(&self, other: &Self) -> bool {
        self.sorted_sha256 == other.sorted_sha256
            && self.instructions_sha256 == other.instructions_sha256
            && self.limits == other.limits
            && (self.verdict, self.published) == (other.verdict, other.published)
            && (self.total_tokens, &self.badge_label) == (other.total_tokens, &other.badge_label)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error("cannot be read at line {0}: {1}. Correct or delete that line")]
    Damaged(usize, String),
    #[error(
        "has `formatVersion` {1} at line {0}, and this release reads up to {FORMAT_VERSION}. Upgrade mcp-cost"
    )]
    Newer(usize, i64),
}

#[derive(Clone, Debug, Default)]
pub struct History {
    /// Kept as it was read, so that keys from a later release survive an append.
    text: String,
    /// The oldest first.
    pub entries: Vec<Entry>,
}

impl History {
    /// One line that cannot be read fails the whole, since it might be the baseline.
    pub fn read(text: String) -> Result<Self, HistoryError> {
        let entry = |(line, number): (&str, usize)| {
            let damaged = |error: serde_json::Error| HistoryError::Damaged(number, error.to_string());
            let value: serde_json::Value = serde_json::from_str(line).map_err(damaged)?;
            match value.get("formatVersion").and_then(serde_json::Value::as_i64) {
                Some(version) if version > FORMAT_VERSION => Err(HistoryError::Newer(number, version)),
                _ => serde_json::from_value(value).map_err(damaged),
            }
        };
        let entries = text
            .lines()
            .zip(1..)
            .filter(|(line, _)| !line.trim().is_empty())
            .map(entry)
            .collect::<Result<_, _>>()?;
        Ok(Self { text, entries })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn last_of(&self, branch: Option<&str>) -> Option<&Entry> {
        self.entries.iter().rfind(|entry| entry.branch.as_deref() == branch)
    }

    /// Whether `entry` says anything that its branch's last entry does not.
    pub fn is_new(&self, entry: &Entry) -> bool {
        !self.last_of(entry.branch.as_deref()).is_some_and(|last| last.says_the_same_as(entry))
    }

    pub fn append(&mut self, entry: Entry) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        self.text += &format!("{}\n", serde_json::json!(entry));
        self.entries.push(entry);
    }

    /// The captures that may go: all but the newest 100 and each branch's newest published one.
    pub fn expired_captures(&self) -> Vec<&str> {
        let newest_first: indexmap::IndexSet<_> =
            self.entries.iter().rev().map(|entry| entry.capture.as_str()).collect();
        let published = self.entries.iter().filter(|entry| entry.published);
        let pinned: std::collections::HashMap<_, _> =
            published.map(|entry| (&entry.branch, entry.capture.as_str())).collect();
        newest_first
            .into_iter()
            .skip(CAPTURES_KEPT)
            .filter(|capture| !pinned.values().any(|pinned| pinned == capture))
            .collect()
    }
}

#[cfg(test)]
mod tests;
