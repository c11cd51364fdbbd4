//! The publish branch on GitHub, as it was at one moment.

use super::scene::Scene;
use crate::commands::steps::history_lookup::{Question, Repository};
use crate::gate::history::Window;
use crate::io::git;
use crate::io::github::event::Event;
use crate::io::github::{ApiError, Head};

pub struct Remote<'a> {
    pub scene: &'a Scene<'a>,
    /// `None` until the first run has published.
    pub head: Option<Head>,
    pub question: Question,
}

pub fn unreadable(error: ApiError) -> String {
    error.advice("contents: read")
}

impl<'a> Remote<'a> {
    pub async fn read(scene: &'a Scene<'a>) -> Result<Self, String> {
        let head = scene.api.head(scene.settings.publish_branch()).await.map_err(unreadable)?;
        let badge_branch = scene.publishers.first().to_owned();
        let branch = match (&scene.pull_request, &scene.run.event) {
            (Some(pull_request), _) => &pull_request.base.branch,
            (_, Event::Branch { name, .. } | Event::MergeQueue { base: name }) => name,
            _ => &badge_branch,
        };
        let commit = if head.is_some() {
            starting_point(scene).await.map_err(unreadable)?
        } else {
            scene.run.commit.clone()
        };
        Ok(Self {
            scene,
            head,
            question: Question { commit, branch: branch.clone(), badge_branch, standing: scene.standing() },
        })
    }
}

/// The commit on which the measured tree builds. For a pull request that is the first parent of
/// GitHub's test merge; the payload's base can lag behind it.
async fn starting_point(scene: &Scene<'_>) -> Result<String, ApiError> {
    let Event::PullRequest(pull_request) = &scene.run.event else { return Ok(scene.run.commit.clone()) };
    let head = &pull_request.head.sha;
    // A workflow that checks out the head itself has none of the base's later commits.
    if scene.run.commit == *head || git::commit_of("HEAD").as_ref() == Some(head) {
        return Ok(head.clone());
    }
    Ok(scene
        .api
        .parents(&scene.run.commit)
        .await?
        .into_iter()
        .next()
        .unwrap_or_else(|| pull_request.base.sha.clone()))
}

impl Repository for Remote<'_> {
    async fn file(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let Some(head) = &self.head else { return Ok(None) };
        self.scene.api.file(head, &self.scene.settings.published_path(path)).await.map_err(unreadable)
    }

    async fn folder(&self, path: &str) -> Result<Vec<String>, String> {
        let Some(head) = &self.head else { return Ok(Vec::new()) };
        self.scene.api.folder(head, &self.scene.settings.published_path(path)).await.map_err(unreadable)
    }

    async fn window(&self, commit: &str) -> Result<Window, String> {
        self.scene.window(commit).await.map_err(unreadable)
    }

    async fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, String> {
        self.scene.api.is_ancestor(older, newer).await.map_err(unreadable)
    }
}
