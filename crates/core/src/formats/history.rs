//! A server's `history.jsonl`: one line for each valid measurement that was new.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::converted;
use super::limits::StoredLimits;
use super::sizes::ProbeSize;
use crate::gate::history::{Entry, History};
use crate::gate::{Harm, Limits, Verdict};
use crate::list::observation;
use crate::list::observation::Delivery;
use crate::list::resolved::Package;
use crate::list::saved::FORMAT_VERSION;
use crate::tokens::hashes;

/// In bytes. Hundreds of `tool-budgets` on each line would soon make the file too large to read.
const LONGEST_REPEATED_LIMITS: usize = 1000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Line {
    format_version: i64,
    commit: Option<String>,
    branch: Option<String>,
    date: String,
    total_tokens: i64,
    model_tokens: i64,
    instruction_tokens: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    client_tokens: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    basis_tokens: Option<i64>,
    #[serde(default)]
    breaking_changes: usize,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    lost_tasks: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    grown_answers: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    damage: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    losses_in_clients: Option<usize>,
    tool_count: usize,
    sorted_sha256: String,
    instructions_sha256: Option<String>,
    capture: String,
    /// Long limits stand only in the first line that has their `limitsId`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    limits: Option<StoredLimits>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    limits_id: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    probes: Vec<ProbeSize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    spelled_numbers: Option<usize>,
    #[serde(default, skip_serializing_if = "Delivery::is_usual")]
    delivery: Delivery,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sdk: Option<Package>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    other_lists: BTreeMap<String, i64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    other_list_tokens: BTreeMap<String, i64>,
    verdict: Verdict,
    published: bool,
    badge_label: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_named: bool,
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
pub struct HistoryFile {
    /// Kept as it was read, so that keys from a later release survive an append.
    text: String,
    pub history: History,
    limits_by_id: HashMap<String, Arc<Limits>>,
}

impl HistoryFile {
    /// One line that cannot be read fails the whole file, since it might be the baseline.
    pub fn read(text: String) -> Result<Self, HistoryError> {
        let mut history = History::default();
        let mut limits_by_id = HashMap::new();
        for (line, number) in text.lines().zip(1..) {
            if !line.trim().is_empty() {
                let line = read_line(line, number)?;
                let mut entry = Entry::from(&line);
                if let Some(id) = line.limits_id {
                    if line.limits.is_some() {
                        limits_by_id.insert(id, Arc::clone(&entry.limits));
                    } else if let Some(limits) = limits_by_id.get(&id) {
                        entry.limits = Arc::clone(limits);
                    }
                }
                history.entries.push(entry);
            }
        }
        Ok(Self {
            text,
            history,
            limits_by_id,
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn append(&mut self, entry: Entry) {
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        let mut line = Line::from(&entry);
        let limits = serde_json::json!(line.limits).to_string();
        if limits.len() > LONGEST_REPEATED_LIMITS {
            let id = hashes::sha256(&limits)[..16].to_owned();
            let earlier = self
                .limits_by_id
                .insert(id.clone(), Arc::clone(&entry.limits));
            if earlier.as_ref() == Some(&entry.limits) {
                line.limits = None;
            }
            line.limits_id = Some(id);
        }
        self.text += &format!("{}\n", serde_json::json!(line));
        self.history.entries.push(entry);
    }
}

fn read_line(line: &str, number: usize) -> Result<Line, HistoryError> {
    let damaged = |error: serde_json::Error| HistoryError::Damaged(number, error.to_string());
    let value: serde_json::Value = serde_json::from_str(line).map_err(damaged)?;
    match value
        .get("formatVersion")
        .and_then(serde_json::Value::as_i64)
    {
        Some(version) if version > FORMAT_VERSION => Err(HistoryError::Newer(number, version)),
        _ => serde_json::from_value(value).map_err(damaged),
    }
}

copy_fields! { entry: Entry => Line {
    commit, branch, date, total_tokens, model_tokens, instruction_tokens, client_tokens, basis_tokens,
    tool_count, sorted_sha256, instructions_sha256, capture, verdict, published,
    badge_label, is_named,
    format_version: FORMAT_VERSION,
    limits: Some(entry.limits.as_ref().into()),
    breaking_changes: entry.harm.breaking_changes,
    lost_tasks: Some(entry.harm.lost_tasks).filter(|lost| *lost > 0),
    limits_id: None,
    probes: converted(&entry.probes),
    delivery: entry.delivery,
    sdk: entry.sdk.clone(),
    spelled_numbers: Some(entry.spelled_numbers).filter(|count| *count > 0),
    grown_answers: Some(entry.harm.grown_answers).filter(|grown| *grown > 0),
    damage: Some(entry.harm.damage).filter(|signs| *signs > 0),
    losses_in_clients: Some(entry.harm.losses_in_clients).filter(|losses| *losses > 0),
    other_lists: entry.side_sizes.iter().map(|(kind, size)| (kind.clone(), size.count)).collect(),
    other_list_tokens: entry.side_sizes.iter().filter_map(|(kind, size)| Some((kind.clone(), size.tokens.filter(|tokens| *tokens > 0)?))).collect(),
}}

copy_fields! { line: Line => Entry {
    commit, branch, date, total_tokens, model_tokens, instruction_tokens, client_tokens, basis_tokens,
    tool_count, sorted_sha256, instructions_sha256, capture, verdict, published,
    badge_label, is_named,
    harm: Harm {
        breaking_changes: line.breaking_changes,
        lost_tasks: line.lost_tasks.unwrap_or(0),
        grown_answers: line.grown_answers.unwrap_or(0),
        damage: line.damage.unwrap_or(0),
        losses_in_clients: line.losses_in_clients.unwrap_or(0),
    },
    limits: Arc::new(line.limits.as_ref().map(Limits::from).unwrap_or_default()),
    probes: converted(&line.probes),
    delivery: line.delivery,
    sdk: line.sdk.clone(),
    spelled_numbers: line.spelled_numbers.unwrap_or(0),
    side_sizes: line.other_lists.iter().map(|(kind, &count)| {
        let tokens = line.other_list_tokens.get(kind).copied().or((count == 0).then_some(0));
        (kind.clone(), observation::SideSize { count, tokens })
    }).collect(),
}}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::counted;

    #[test]
    fn unknown_keys_survive_and_bad_lines_are_named() {
        let entry = Entry::new(&counted("[]"), String::new(), String::new());
        let line =
            serde_json::json!(Line::from(&entry))
                .to_string()
                .replacen('{', r#"{"later":true,"#, 1);
        let mut file = HistoryFile::read(line.clone()).unwrap();
        file.append(entry);
        assert_eq!(file.text().lines().next(), Some(line.as_str()));
        assert_eq!(
            HistoryFile::read(file.text().to_owned())
                .unwrap()
                .history
                .entries
                .len(),
            2
        );

        let refusal = |text: String| HistoryFile::read(text).unwrap_err().to_string();
        assert!(refusal(format!("{line}\n<<<<<<<")).contains("line 2"));
        assert!(refusal(r#"{"formatVersion":2}"#.to_owned()).contains("`formatVersion` 2"));
    }

    #[test]
    fn long_limits_are_stored_once() {
        let tool_budgets = (0..400)
            .map(|index| (format!("tool_{index}"), 300))
            .collect();
        let limits = Arc::new(Limits {
            tool_budgets,
            ..Limits::default()
        });
        let entry = Entry {
            limits,
            ..Entry::new(&crate::testing::counted("[]"), String::new(), String::new())
        };
        let mut file = HistoryFile::default();
        for _ in 0..100 {
            file.append(entry.clone());
        }
        assert_eq!(file.text().matches("tool_399").count(), 1);
        let read = HistoryFile::read(file.text().to_owned()).unwrap();
        assert_eq!(read.history.entries[99].limits, entry.limits);
    }
}
