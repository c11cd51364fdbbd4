//! Pull requests and their labels.

use mcp_cost_core::report::badge_page::path_in_url as encoded;
use serde::Deserialize;

use super::api::{Api, ApiError, if_found};

#[derive(Clone, Debug, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    #[serde(default)]
    pub state: String,
    pub merged_at: Option<String>,
    pub merge_commit_sha: Option<String>,
    #[serde(default)]
    pub labels: Vec<Label>,
    pub head: Side,
    pub base: Side,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Side {
    #[serde(rename = "ref", default)]
    pub branch: String,
    #[serde(default)]
    pub sha: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Label {
    name: String,
}

impl PullRequest {
    pub fn is_open(&self) -> bool {
        self.state != "closed"
    }

    /// GitHub itself ignores the case of labels.
    pub fn has_label(&self, name: &str) -> bool {
        self.labels
            .iter()
            .any(|label| label.name.to_lowercase() == name.to_lowercase())
    }
}

impl Api {
    pub async fn pull_request(&self, number: u64) -> Result<PullRequest, ApiError> {
        self.get(&format!("pulls/{number}")).await
    }

    /// The labels as they are now; an event's payload has those of its own time.
    pub async fn labels(&self, number: u64) -> Result<Vec<Label>, ApiError> {
        self.get_all(&format!("issues/{number}/labels")).await
    }

    pub async fn has_label(&self, name: &str) -> Result<bool, ApiError> {
        let path = format!("labels/{}", encoded(name).replace('/', "%2F"));
        Ok(if_found(self.get::<Label>(&path).await)?.is_some())
    }

    /// Those that hold the commit, or that brought it in by a merge, a squash or a rebase.
    pub async fn pull_requests_of(&self, commit: &str) -> Result<Vec<PullRequest>, ApiError> {
        self.get_all(&format!("commits/{}/pulls", encoded(commit)))
            .await
    }

    /// The hundred closed ones that changed last. Unlike `pull_requests_of`, this does not lag
    /// behind a merge.
    pub async fn recently_closed(&self) -> Result<Vec<PullRequest>, ApiError> {
        self.get("pulls?state=closed&sort=updated&direction=desc&per_page=100")
            .await
    }

    pub async fn open_pull_requests_from(
        &self,
        owner: &str,
        branch: &str,
    ) -> Result<Vec<PullRequest>, ApiError> {
        let head = format!("{}:{}", encoded(owner), encoded(branch));
        self.get_all(&format!("pulls?state=open&head={head}")).await
    }
}
