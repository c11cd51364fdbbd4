//! What a plan may ask of GitHub. It asks only for what its case needs.

use mcp_cost_core::gate::history::{RecordedResult, Window};
use mcp_cost_io::github::{ApiError, PullRequest};

pub trait GitHub {
    /// This commit and its nearest ancestors.
    async fn window(&self, commit: &str) -> Result<Window, ApiError>;
    async fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, ApiError>;
    /// The newest commit of the branch. `None` if the branch is gone.
    async fn tip(&self, branch: &str) -> Result<Option<String>, ApiError>;
    async fn with_current_labels(&self, pull: &PullRequest) -> Result<PullRequest, ApiError>;
    async fn has_label(&self, name: &str) -> Result<bool, ApiError>;
    async fn recently_closed(&self) -> Result<Vec<PullRequest>, ApiError>;
    async fn pull_requests_of(&self, commit: &str) -> Result<Vec<PullRequest>, ApiError>;
    /// What the pull request's comment records.
    async fn outcomes(&self, pull: &PullRequest) -> Result<Vec<RecordedResult>, ApiError>;
}
