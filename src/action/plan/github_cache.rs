//! What a run has learnt from GitHub. Each question is asked once, however many servers need it.

use std::collections::HashMap;

use mcp_cost_core::gate::history::{RecordedResult, Window};
use mcp_cost_io::github::{ApiError, PullRequest};

#[derive(Clone, Debug)]
pub enum Question {
    /// This commit and its nearest ancestors.
    Window(String),
    IsAncestor {
        older: String,
        newer: String,
    },
    /// The newest commit of this branch.
    Tip(String),
    /// This pull request, with the labels that it has now.
    Labels(PullRequest),
    DoesTheLabelExist,
    RecentlyClosed,
    PullRequestsOf(String),
    /// What this pull request's comment records.
    Outcomes(PullRequest),
}

/// Why a fact is missing.
#[derive(Debug)]
pub enum Unknown {
    NotAsked(Box<Question>),
    Failed(ApiError),
}

type CachedAnswer<T> = Result<T, ApiError>;

#[derive(Default)]
pub struct GitHubCache {
    pub windows: HashMap<String, CachedAnswer<Window>>,
    pub ancestry: HashMap<(String, String), CachedAnswer<bool>>,
    pub tip: Option<CachedAnswer<Option<String>>>,
    pub labelled: Option<CachedAnswer<PullRequest>>,
    pub label_exists: Option<CachedAnswer<bool>>,
    pub recently_closed: Option<CachedAnswer<Vec<PullRequest>>>,
    pub pull_requests_of: HashMap<String, CachedAnswer<Vec<PullRequest>>>,
    pub outcomes: HashMap<u64, CachedAnswer<Vec<RecordedResult>>>,
}

fn answer<T>(stored: Option<&CachedAnswer<T>>, question: Question) -> Result<&T, Unknown> {
    match stored {
        None => Err(Unknown::NotAsked(question.into())),
        Some(answer) => answer
            .as_ref()
            .map_err(|error| Unknown::Failed(error.clone())),
    }
}

/// Passes an open question on, and leaves a failed call to the caller.
pub fn once_answered<T>(result: Result<T, Unknown>) -> Result<CachedAnswer<T>, Box<Question>> {
    match result {
        Ok(fact) => Ok(Ok(fact)),
        Err(Unknown::Failed(error)) => Ok(Err(error)),
        Err(Unknown::NotAsked(question)) => Err(question),
    }
}

impl From<Box<Question>> for Unknown {
    fn from(question: Box<Question>) -> Self {
        Self::NotAsked(question)
    }
}

impl GitHubCache {
    pub fn window(&self, commit: &str) -> Result<&Window, Unknown> {
        answer(
            self.windows.get(commit),
            Question::Window(commit.to_owned()),
        )
    }

    pub fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, Unknown> {
        let (older, newer) = (older.to_owned(), newer.to_owned());
        let stored = self.ancestry.get(&(older.clone(), newer.clone()));
        answer(stored, Question::IsAncestor { older, newer }).copied()
    }

    /// `None` if the branch is gone.
    pub fn tip(&self, own_branch: &str) -> Result<Option<&str>, Unknown> {
        answer(self.tip.as_ref(), Question::Tip(own_branch.to_owned())).map(Option::as_deref)
    }

    pub fn with_current_labels(&self, own: &PullRequest) -> Result<&PullRequest, Unknown> {
        answer(self.labelled.as_ref(), Question::Labels(own.clone()))
    }

    pub fn label_exists(&self) -> Result<bool, Unknown> {
        answer(self.label_exists.as_ref(), Question::DoesTheLabelExist).copied()
    }

    pub fn recently_closed(&self) -> Result<&[PullRequest], Unknown> {
        answer(self.recently_closed.as_ref(), Question::RecentlyClosed).map(Vec::as_slice)
    }

    pub fn pull_requests_of(&self, commit: &str) -> Result<&[PullRequest], Unknown> {
        let question = Question::PullRequestsOf(commit.to_owned());
        answer(self.pull_requests_of.get(commit), question).map(Vec::as_slice)
    }

    pub fn outcomes(&self, merged: &PullRequest) -> Result<&[RecordedResult], Unknown> {
        let question = Question::Outcomes(merged.clone());
        answer(self.outcomes.get(&merged.number), question).map(Vec::as_slice)
    }
}
