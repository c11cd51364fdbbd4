//! Which entry of the history a run compares with.

use std::collections::{HashMap, HashSet};

use super::{Entry, History};

/// Ancestry questions asked for entries outside the window.
const MOST_COMPARES: usize = 20;

#[derive(Clone, Debug)]
pub struct Commit {
    pub sha: String,
    pub parents: Vec<String>,
}

/// The run's commit and its nearest ancestors, the newest first.
#[derive(Clone, Debug, Default)]
pub struct Window(pub Vec<Commit>);

impl Window {
    pub const SIZE: usize = 100;

    pub fn contains(&self, sha: &str) -> bool {
        self.0.iter().any(|commit| commit.sha == sha)
    }

    /// Whether it reaches the root, so that nothing outside it is an ancestor.
    pub fn is_whole(&self) -> bool {
        !self.0.is_empty()
            && self
                .0
                .iter()
                .flat_map(|commit| &commit.parents)
                .all(|parent| self.contains(parent))
    }

    /// The ancestors of these commits, as far as the window shows.
    fn ancestors<'a>(&'a self, of: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
        let parents: HashMap<_, _> = self
            .0
            .iter()
            .map(|commit| (commit.sha.as_str(), &commit.parents))
            .collect();
        let mut found = HashSet::new();
        let mut open = Vec::from_iter(of);
        while let Some(sha) = open.pop() {
            for parent in parents.get(sha).copied().into_iter().flatten() {
                let is_new = found.insert(parent.as_str());
                if is_new {
                    open.push(parent);
                }
            }
        }
        found
    }

    /// `sha` and its ancestors, the newest first.
    pub fn up_to<'a>(&'a self, sha: &'a str) -> impl Iterator<Item = &'a str> {
        let contained = self.ancestors([sha]);
        self.0
            .iter()
            .map(|commit| commit.sha.as_str())
            .filter(move |commit| *commit == sha || contained.contains(commit))
    }

    /// The commits that `sha` does not contain.
    pub fn since<'a>(&'a self, sha: Option<&'a str>) -> impl Iterator<Item = &'a str> {
        let contained = self.ancestors(sha);
        self.0
            .iter()
            .map(|commit| commit.sha.as_str())
            .filter(move |commit| Some(*commit) != sha && !contained.contains(commit))
    }
}

pub struct BaselineSearch<'a> {
    /// The entries that could serve, the newest first, one to a commit.
    usable: Vec<&'a Entry>,
    /// The run's own branch, or its pull request's base.
    branch: &'a str,
}

impl<'a> BaselineSearch<'a> {
    pub fn new(
        history: &'a History,
        captures: &HashSet<String>,
        passed_only: bool,
        branch: &'a str,
    ) -> Self {
        let mut newest_first: Vec<_> = history
            .entries
            .iter()
            .rev()
            .filter(|entry| entry.has_passed() || !passed_only)
            .collect();
        // Two branches may share a commit, with limits of their own.
        newest_first.sort_by_key(|entry| entry.branch.as_deref() != Some(branch));
        let mut seen = HashSet::new();
        let mut usable = Vec::new();
        for entry in newest_first {
            let is_first_of_its_commit = seen.insert(&entry.commit);
            if is_first_of_its_commit && captures.contains(&entry.capture) {
                usable.push(entry);
            }
        }
        Self { usable, branch }
    }

    /// The nearest entry in the window. Where merged branches each have one, the run's own wins.
    pub fn within(&self, window: &Window) -> Option<&'a Entry> {
        let entry_at = |commit: &Commit| {
            self.usable
                .iter()
                .copied()
                .find(|entry| entry.commit.as_ref() == Some(&commit.sha))
        };
        let mut found: Vec<_> = window.0.iter().filter_map(entry_at).collect();
        let superseded = window.ancestors(found.iter().filter_map(|entry| entry.commit.as_deref()));
        found.retain(|entry| {
            entry
                .commit
                .as_deref()
                .is_some_and(|sha| !superseded.contains(sha))
        });
        found
            .iter()
            .find(|entry| entry.branch.as_deref() == Some(self.branch))
            .or(found.first())
            .copied()
    }

    /// The entries to try, in order, when none is in the window; the first ancestor among them
    /// fits.
    pub fn beyond(&self, window: &Window) -> Vec<(&'a str, &'a Entry)> {
        let most = if window.is_whole() { 0 } else { MOST_COMPARES };
        self.usable
            .iter()
            .filter_map(|entry| Some((entry.commit.as_deref()?, *entry)))
            .take(most)
            .collect()
    }

    /// For when no entry is an ancestor, as after a force-push.
    pub fn fallback(&self, badge_branch: &str) -> Option<&'a Entry> {
        let newest_of = |branch| {
            self.usable
                .iter()
                .find(|entry| entry.branch.as_deref() == Some(branch))
        };
        newest_of(self.branch)
            .or_else(|| newest_of(badge_branch))
            .or(self.usable.first())
            .copied()
    }
}
