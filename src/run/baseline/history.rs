//! Fetching a server's history and its baseline, from GitHub or from the local clone.

use std::collections::HashSet;

use mcp_cost_core::formats::history::HistoryFile;
use mcp_cost_core::formats::layout::{Layout, RESULTS};
use mcp_cost_core::gate::history::{BaselineSearch, Entry, Window};
use mcp_cost_core::gate::{Baseline, BaselineOrigin, RunKind, Warning};
use mcp_cost_core::list::saved;
use mcp_cost_core::text::encoding;
use mcp_cost_core::tokens::hashes;
use mcp_cost_io::files::FileError;

use super::history_error::HistoryError;
use crate::run::Measured;

/// The data branch's files, by their paths in the layout, and the project's commits.
pub trait HistorySource {
    async fn file(&self, path: &str) -> Result<Option<Vec<u8>>, HistoryError>;
    async fn folder(&self, path: &str) -> Result<Vec<String>, HistoryError>;
    async fn window(&self, commit: &str) -> Result<Window, HistoryError>;
    async fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, HistoryError>;
}

pub struct BaselineQuery {
    /// The baseline is at or before this commit.
    pub commit: String,
    /// The run's own branch, or its pull request's base.
    pub branch: String,
    pub badge_branch: String,
    pub run_kind: RunKind,
}

#[derive(Default)]
pub struct Lookup {
    pub file: HistoryFile,
    /// The ids of the captures that are still kept.
    pub captures: HashSet<String>,
    pub baseline: Option<Baseline>,
    pub warnings: Vec<Warning>,
}

impl Lookup {
    /// Makes the baseline comparable with what was measured.
    pub fn beside(mut self, server: &Measured) -> Self {
        if let (Some(baseline), Ok(now)) = (&mut self.baseline, &server.outcome) {
            baseline.convert_like(now);
        }
        self
    }
}

async fn read(repository: &impl HistorySource, path: &str) -> Result<Option<String>, HistoryError> {
    let Some(bytes) = repository.file(path).await? else {
        return Ok(None);
    };
    Ok(Some(
        encoding::decode(&bytes).map_err(|problem| FileError::new(path, problem))?,
    ))
}

/// The history alone, for a run whose baseline is given.
pub async fn history_of(
    repository: &impl HistorySource,
    name: &str,
) -> Result<Lookup, HistoryError> {
    let layout = Layout::for_server(name);
    let text = read(repository, &layout.history())
        .await?
        .unwrap_or_default();
    let file =
        HistoryFile::read(text).map_err(|problem| FileError::new(layout.history(), problem))?;
    let stored = repository.folder(&layout.captures()).await?;
    let captures: HashSet<_> = stored
        .iter()
        .map(|file| file.trim_end_matches(".json").to_owned())
        .collect();
    if file.history.entries.is_empty() && !captures.is_empty() {
        return Err(HistoryError::EntriesAreGone(layout));
    }
    Ok(Lookup {
        file,
        captures,
        ..Lookup::default()
    })
}

/// The name in the history of the server that is named after its repository. After the repository
/// is renamed, this stays the old name, which the README's badge uses.
pub async fn name_on_record(
    repository: &impl HistorySource,
    repository_name: &str,
) -> Result<Option<String>, HistoryError> {
    let names = repository.folder(RESULTS).await?;
    if names.contains(&Layout::for_server(repository_name).slug) {
        return Ok(Some(repository_name.to_owned()));
    }
    let mut unnamed = Vec::new();
    for name in names {
        let entries = history_of(repository, &name).await?.file.history.entries;
        if entries
            .last()
            .is_some_and(|last| !last.is_named && last.commit.is_some())
        {
            unnamed.push(name);
        }
        if unnamed.len() > 1 {
            return Ok(None);
        }
    }
    Ok(unnamed.pop())
}

pub async fn look_up(
    repository: &impl HistorySource,
    name: &str,
    query: &BaselineQuery,
) -> Result<Lookup, HistoryError> {
    let mut lookup = history_of(repository, name).await?;
    let layout = Layout::for_server(name);
    let passed_only = query.run_kind == RunKind::Publishing;
    if lookup.file.history.entries.is_empty() {
        let others: Vec<_> = repository
            .folder(RESULTS)
            .await?
            .iter()
            .filter(|other| **other != layout.slug)
            .cloned()
            .collect();
        if !others.is_empty() {
            lookup
                .warnings
                .push(Warning::OnlyOtherNamesInHistory(others));
        }
    }
    let history = &lookup.file.history;
    let mut entries = history.entries.iter();
    if !entries.any(|entry| entry.has_passed() || !passed_only) {
        return Ok(lookup);
    }
    let search = BaselineSearch::new(history, &lookup.captures, passed_only, &query.branch);
    let expired: HashSet<_> = history.expired_captures().into_iter().collect();
    let expected = history
        .entries
        .iter()
        .map(|entry| &entry.capture)
        .filter(|capture| !expired.contains(capture.as_str()));
    let expected: HashSet<_> = expected.chain(&lookup.captures).cloned().collect();
    let with_missing_captures = BaselineSearch::new(history, &expected, passed_only, &query.branch);
    let mut found = nearest(repository, &with_missing_captures, query).await?;
    if let Some(best) = found
        && !lookup.captures.contains(&best.capture)
    {
        lookup.warnings.push(Warning::BaselineCaptureIsGone {
            commit: best.commit.clone().unwrap_or_default(),
            path: layout.capture(&best.capture),
        });
        found = nearest(repository, &search, query).await?;
    }
    let entry = match found {
        Some(entry) => entry,
        None => {
            lookup.warnings.push(Warning::NoAncestorInHistory);
            search
                .fallback(&query.badge_branch)
                .ok_or_else(|| HistoryError::CapturesAreGone(layout.clone()))?
        }
    };
    let baseline = load(repository, &layout, entry).await?;
    lookup.baseline = Some(baseline);
    Ok(lookup)
}

async fn nearest<'a>(
    repository: &impl HistorySource,
    search: &BaselineSearch<'a>,
    query: &BaselineQuery,
) -> Result<Option<&'a Entry>, HistoryError> {
    let window = repository.window(&query.commit).await?;
    if let Some(entry) = search.within(&window) {
        return Ok(Some(entry));
    }
    for (commit, entry) in search.beyond(&window) {
        if repository.is_ancestor(commit, &query.commit).await? {
            return Ok(Some(entry));
        }
    }
    Ok(None)
}

pub async fn load(
    repository: &impl HistorySource,
    layout: &Layout,
    entry: &Entry,
) -> Result<Baseline, HistoryError> {
    let path = layout.capture(&entry.capture);
    let text = read(repository, &path)
        .await?
        .ok_or_else(|| FileError::new(&path, "is missing"))?;
    let counted = saved::read(&text)
        .map_err(|problem| FileError::new(&path, problem))?
        .counted;
    if hashes::capture_id(&counted.capture) != entry.capture {
        let problem =
            "was changed after it was stored. Restore it from the branch's earlier commits";
        return Err(FileError::new(&path, problem).into());
    }
    let origin = BaselineOrigin::History {
        branch: entry.branch.clone(),
        commit: entry.commit.clone(),
        limits: entry.limits.clone(),
    };
    Ok(Baseline {
        counted,
        delivery: Some(entry.delivery),
        sdk: entry.sdk.clone(),
        side_sizes: entry.side_sizes.clone(),
        probes: entry.probes.clone(),
        origin,
        notes: Vec::new(),
    })
}
