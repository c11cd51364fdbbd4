//! Commits, files and branches.

use http::Method;
use mcp_cost_core::formats::layout::FileChange;
use mcp_cost_core::gate::history::{Commit, Window};
use mcp_cost_core::report::badge_page::path_in_url as encoded;
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Api, ApiError, confirmed};

/// A branch as it was when it was read. All its files are read at this commit.
#[derive(Clone, Debug)]
pub struct Head {
    pub commit: String,
}

pub enum CommitOutcome {
    Committed,
    /// Another run moved the branch first.
    LostRace,
    /// It was refused as if by a race, but the branch has not moved as far as GitHub shows yet.
    Unexplained(ApiError),
}

#[derive(Deserialize)]
struct GitObject {
    sha: String,
}

#[derive(Deserialize)]
struct GitCommit {
    sha: String,
    parents: Vec<GitObject>,
    /// Absent in a list of commits.
    tree: Option<GitObject>,
}

impl From<GitCommit> for Commit {
    fn from(GitCommit { sha, parents, .. }: GitCommit) -> Self {
        let parents = parents.into_iter().map(|parent| parent.sha).collect();
        Self { sha, parents }
    }
}

impl Api {
    pub async fn default_branch(&self) -> Result<String, ApiError> {
        #[derive(Deserialize)]
        struct Repository {
            default_branch: String,
        }
        Ok(self.get::<Repository>("").await?.default_branch)
    }

    /// `None` if there is no such branch.
    pub async fn head(&self, branch: &str) -> Result<Option<Head>, ApiError> {
        #[derive(Deserialize)]
        struct Reference {
            object: GitObject,
        }
        let path = format!("git/ref/heads/{}", encoded(branch));
        let reference: Option<Reference> =
            confirmed(async || self.get(&path).await, Option::is_none).await?;
        if reference.is_none() {
            // A repository that the token cannot see gives 404 too, and that is no first run.
            self.default_branch().await?;
        }
        Ok(reference.map(|reference| Head {
            commit: reference.object.sha,
        }))
    }

    /// A branch named `branch/…`, beside which git cannot have `branch`.
    pub async fn branch_below(&self, branch: &str) -> Result<Option<String>, ApiError> {
        #[derive(Deserialize)]
        struct Reference {
            r#ref: String,
        }
        let path = format!("git/matching-refs/heads/{}", encoded(branch));
        let matching: Option<Vec<Reference>> = self.get(&path).await?;
        let mut names = matching
            .iter()
            .flatten()
            .map(|found| found.r#ref.trim_start_matches("refs/heads/"));
        Ok(names
            .find(|name| name.starts_with(&format!("{branch}/")))
            .map(str::to_owned))
    }

    /// In the raw form, which unlike the usual one works for files over 1 MB.
    pub async fn file(&self, head: &Head, path: &str) -> Result<Option<Vec<u8>>, ApiError> {
        let path = self.path(&format!("contents/{}?ref={}", encoded(path), head.commit));
        let ask = async || {
            self.bytes(Method::GET, &path, None, "application/vnd.github.raw+json")
                .await
                .map(Some)
        };
        confirmed(ask, |file| file.as_ref().is_none_or(Vec::is_empty)).await
    }

    /// The names in a folder; none if there is no such folder.
    pub async fn folder(&self, head: &Head, path: &str) -> Result<Vec<String>, ApiError> {
        #[derive(Deserialize)]
        struct Entry {
            name: String,
        }
        let path = format!("contents/{}?ref={}", encoded(path), head.commit);
        let entries: Vec<Entry> = confirmed(async || self.get(&path).await, Vec::is_empty).await?;
        Ok(entries.into_iter().map(|entry| entry.name).collect())
    }

    pub async fn parents(&self, commit: &str) -> Result<Vec<String>, ApiError> {
        let path = format!("git/commits/{}", encoded(commit));
        let commit: Option<GitCommit> =
            confirmed(async || self.get(&path).await, Option::is_none).await?;
        Ok(commit.map_or(Vec::new(), |commit| Commit::from(commit).parents))
    }

    /// Empty if GitHub does not know the commit.
    pub async fn window(&self, commit: &str) -> Result<Window, ApiError> {
        let path = format!("commits?sha={}&per_page={}", encoded(commit), Window::SIZE);
        let commits: Vec<GitCommit> =
            confirmed(async || self.get(&path).await, Vec::is_empty).await?;
        Ok(Window(commits.into_iter().map(Commit::from).collect()))
    }

    /// The last commit that the two share.
    pub async fn merge_base(&self, one: &str, other: &str) -> Result<String, ApiError> {
        #[derive(Deserialize)]
        struct Comparison {
            merge_base_commit: GitObject,
        }
        let path = format!("compare/{}...{}?per_page=1", encoded(one), encoded(other));
        Ok(self.get::<Comparison>(&path).await?.merge_base_commit.sha)
    }

    /// False too if GitHub no longer knows one of them, or they share no history.
    pub async fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, ApiError> {
        #[derive(Deserialize)]
        struct Comparison {
            status: String,
        }
        let path = format!("compare/{}...{}?per_page=1", encoded(older), encoded(newer));
        let ask = async || self.get::<Option<Comparison>>(&path).await;
        match confirmed(ask, Option::is_none).await {
            Ok(comparison) => Ok(comparison
                .is_some_and(|found| ["ahead", "identical"].contains(&found.status.as_str()))),
            Err(error) if error.status == Some(422) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Makes one commit on top of `head`, or a new branch without one. It never forces.
    pub async fn commit(
        &self,
        branch: &str,
        head: Option<&Head>,
        message: &str,
        changes: &[FileChange],
    ) -> Result<CommitOutcome, ApiError> {
        let entry = |change: &FileChange| match &change.content {
            Some(content) => {
                json!({"path": change.path, "mode": "100644", "type": "blob", "content": content})
            }
            None => json!({"path": change.path, "mode": "100644", "type": "blob", "sha": null}),
        };
        let mut tree = json!({"tree": changes.iter().map(entry).collect::<Vec<_>>()});
        if let Some(head) = head {
            // Without a base tree, the commit would delete every other file.
            let base: GitCommit = self.get(&format!("git/commits/{}", head.commit)).await?;
            tree["base_tree"] = json!(base.tree.map(|tree| tree.sha));
        }
        let tree: GitObject = self.write(Method::POST, "git/trees", &tree).await?;
        // With no author given, GitHub signs the commit.
        let commit = json!({"message": message, "tree": tree.sha, "parents": head.iter().map(|head| &head.commit).collect::<Vec<_>>()});
        let commit: GitObject = self.write(Method::POST, "git/commits", &commit).await?;
        let moved: Result<Value, _> = if head.is_some() {
            let path = format!("git/refs/heads/{}", encoded(branch));
            let body = json!({"sha": commit.sha, "force": false});
            self.write(Method::PATCH, &path, &body).await
        } else {
            let body = json!({"ref": format!("refs/heads/{branch}"), "sha": commit.sha});
            self.write(Method::POST, "git/refs", &body).await
        };
        match moved {
            Ok(_) => Ok(CommitOutcome::Committed),
            Err(error) if error.is_refusal() => Err(error),
            // A race, a branch rule and a lost reply look alike. The branch tells them apart.
            Err(error) => match self.head(branch).await?.map(|now| now.commit) {
                Some(now) if now == commit.sha => Ok(CommitOutcome::Committed),
                Some(now) if head.is_none_or(|head| head.commit != now) => {
                    if self.is_ancestor(&commit.sha, &now).await? {
                        Ok(CommitOutcome::Committed)
                    } else {
                        Ok(CommitOutcome::LostRace)
                    }
                }
                _ if matches!(error.status, Some(409 | 422)) && !error.names_a_branch_rule() => {
                    Ok(CommitOutcome::Unexplained(error))
                }
                _ => Err(error),
            },
        }
    }
}
