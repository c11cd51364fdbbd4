//! GitHub's answers to a plan. Each call is made once, however many servers need it.

use std::collections::HashMap;
use std::hash::Hash;
use std::time::Duration;

use mcp_cost_core::gate::history::{RecordedResult, Window};
use mcp_cost_io::github::{ApiError, PullRequest};
use tokio::sync::Mutex;

use super::Job;
use crate::action::plan::GitHub;

#[derive(Default)]
pub struct GitHubCache {
    windows: Answers<String, Window>,
    ancestry: Answers<(String, String), bool>,
    tips: Answers<String, Option<String>>,
    labelled: Answers<u64, PullRequest>,
    labels: Answers<String, bool>,
    recently_closed: Answers<(), Vec<PullRequest>>,
    pull_requests_of: Answers<String, Vec<PullRequest>>,
    outcomes: Answers<u64, Vec<RecordedResult>>,
}

type Answers<K, V> = Mutex<HashMap<K, Result<V, ApiError>>>;

/// `call` is not made if there is an answer already.
async fn ask_once<K: Eq + Hash, V: Clone>(
    answers: &Answers<K, V>,
    key: K,
    call: impl Future<Output = Result<V, ApiError>>,
) -> Result<V, ApiError> {
    let mut answers = answers.lock().await;
    if let Some(answer) = answers.get(&key) {
        return answer.clone();
    }
    let answer = call.await;
    answers.insert(key, answer.clone());
    answer
}

impl Job<'_> {
    /// A later commit may have been pushed and published since the tip was read.
    pub async fn forget_the_tip(&self) {
        self.cache.tips.lock().await.clear();
    }
}

impl GitHub for Job<'_> {
    async fn window(&self, commit: &str) -> Result<Window, ApiError> {
        ask_once(
            &self.cache.windows,
            commit.to_owned(),
            self.api.window(commit),
        )
        .await
    }

    async fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, ApiError> {
        let key = (older.to_owned(), newer.to_owned());
        ask_once(
            &self.cache.ancestry,
            key,
            self.api.is_ancestor(older, newer),
        )
        .await
    }

    /// Just after a push GitHub may still give the commit before it, so an answer other than this
    /// run's commit is checked a second time.
    async fn tip(&self, branch: &str) -> Result<Option<String>, ApiError> {
        let call = async {
            let mut tip = self.api.head(branch).await?;
            if tip
                .as_ref()
                .is_some_and(|tip| tip.commit != self.context.run.commit)
            {
                tokio::time::sleep(Duration::from_millis(300)).await;
                tip = self.api.head(branch).await?;
            }
            Ok(tip.map(|tip| tip.commit))
        };
        ask_once(&self.cache.tips, branch.to_owned(), call).await
    }

    async fn with_current_labels(&self, pull: &PullRequest) -> Result<PullRequest, ApiError> {
        let call = async {
            let labels = self.api.labels(pull.number).await?;
            Ok(PullRequest {
                labels,
                ..pull.clone()
            })
        };
        ask_once(&self.cache.labelled, pull.number, call).await
    }

    async fn has_label(&self, name: &str) -> Result<bool, ApiError> {
        ask_once(
            &self.cache.labels,
            name.to_owned(),
            self.api.has_label(name),
        )
        .await
    }

    async fn recently_closed(&self) -> Result<Vec<PullRequest>, ApiError> {
        ask_once(&self.cache.recently_closed, (), self.api.recently_closed()).await
    }

    async fn pull_requests_of(&self, commit: &str) -> Result<Vec<PullRequest>, ApiError> {
        let call = self.api.pull_requests_of(commit);
        ask_once(&self.cache.pull_requests_of, commit.to_owned(), call).await
    }

    async fn outcomes(&self, pull: &PullRequest) -> Result<Vec<RecordedResult>, ApiError> {
        ask_once(&self.cache.outcomes, pull.number, self.api.outcomes(pull)).await
    }
}
