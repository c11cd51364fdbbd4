//! What kind of run this is, and so where it comments and whether it publishes.

use std::collections::HashMap;

use tokio::sync::{Mutex, OnceCell};

use super::merges::MergeCache;
use crate::base::error::RunError;
use crate::commands::exit::Error;
use crate::commands::steps::PublishingBranches;
use crate::formats::report::Report;
use crate::gate::RunKind;
use crate::gate::history::{Outcome, Window};
use crate::io::console;
use crate::io::github::comments::CommentMarker;
use crate::io::github::event::{Event, Run};
use crate::io::github::{Api, ApiError, PullRequest};
use crate::render::annotations::annotation;
use crate::render::document::{Block, Span};
use crate::render::page::Links;
use crate::render::{locations, markdown};
use crate::settings::{CommentMode, RunSettings};

pub struct Job<'a> {
    pub run: &'a Run,
    pub settings: &'a RunSettings,
    pub api: Api,
    pub publishing_branches: PublishingBranches,
    /// The event's, or the open one of the branch that was pushed.
    pub pull_request: Option<PullRequest>,
    pub merges: MergeCache,
    windows: Mutex<HashMap<String, Window>>,
    tip: OnceCell<Option<String>>,
    lacks_the_label: OnceCell<bool>,
}

pub fn warn(message: &str) {
    console::log(&annotation("warning", "mcp-cost", message));
}

impl<'a> Job<'a> {
    pub async fn new(run: &'a Run, settings: &'a RunSettings) -> Result<Self, Error> {
        let api = Api::new(
            &run.api_url,
            &run.repository,
            settings.github_token.as_deref(),
        )?;
        let default_branch = match &run.default_branch {
            None if settings.publish_from.is_empty() => api
                .default_branch()
                .await
                .map_err(|error| RunError::new(error.advice("contents: read")))?,
            known => known.clone().unwrap_or_default(),
        };
        let publishing_branches = PublishingBranches::new(settings, || default_branch);
        let pull_request = match &run.event {
            Event::PullRequest(pull_request) => Some(pull_request.clone()),
            Event::Branch { name, .. } if !publishing_branches.include(name) => {
                let unknown = |error: &ApiError| {
                    warn(&format!(
                        "The branch's pull request could not be looked up. {}",
                        error.advice("pull-requests: write")
                    ))
                };
                let found = api
                    .pull_requests_of(&run.commit)
                    .await
                    .inspect_err(unknown)
                    .unwrap_or_default();
                found.into_iter().find(|pull_request| {
                    pull_request.is_open()
                        && pull_request.head.branch == *name
                        && pull_request.head.sha == run.commit
                })
            }
            _ => None,
        };
        Ok(Self {
            run,
            settings,
            api,
            publishing_branches,
            pull_request,
            merges: MergeCache::default(),
            windows: Mutex::default(),
            tip: OnceCell::new(),
            lacks_the_label: OnceCell::new(),
        })
    }

    /// The run's branch, if it is one that publishes.
    pub fn publishing_branch(&self) -> Option<&str> {
        match &self.run.event {
            Event::Branch { name, .. } if self.publishing_branches.include(name) => Some(name),
            _ => None,
        }
    }

    pub fn publishes(&self) -> bool {
        self.publishing_branch().is_some() && self.settings.publish
    }

    pub fn moves_the_badge(&self) -> bool {
        self.publishing_branch()
            .is_some_and(|branch| self.publishing_branches.moves_the_badge(branch))
    }

    pub fn run_kind(&self) -> RunKind {
        match self.run.event {
            Event::MergeQueue { .. } => RunKind::MergeQueue,
            _ if self.publishing_branch().is_some() => RunKind::Publishing,
            _ => RunKind::Proposal,
        }
    }

    /// The commit as its author knows it, and not GitHub's test merge.
    pub fn head(&self) -> &str {
        self.pull_request
            .as_ref()
            .map_or(&self.run.commit, |pull_request| &pull_request.head.sha)
    }

    pub fn links(&self) -> Links {
        let root = format!(
            "{}/{}",
            &self.settings.publish_branch,
            self.settings.published_path("")
        );
        Links::new(
            &self.run.server_url,
            &self.run.repository,
            &root,
            self.run.is_private,
        )
    }

    pub fn links_to_source(&self, report: &Report, commit: &str) -> Block {
        let Run {
            server_url,
            repository,
            ..
        } = self.run;
        locations::links(report, &format!("{server_url}/{repository}/blob/{commit}"))
    }

    /// Points at the server's own output, which is never posted.
    pub fn link_to_log(&self) -> Block {
        let run = self
            .run
            .measuring_run
            .map(|id| format!("/runs/{id}"))
            .unwrap_or_default();
        let address = format!(
            "{}/{}/actions{run}",
            self.run.server_url, self.run.repository
        );
        Block::Paragraph(vec![
            Span::Plain("What the server wrote is in ".to_owned()),
            Span::Link {
                text: "the job's log",
                address,
            },
            Span::Plain(".".to_owned()),
        ])
    }

    /// The newest commit of the branch that this run is on. Just after a push GitHub may still give
    /// the one before, so an answer other than this run's commit is checked a second time.
    pub async fn tip_of_own_branch(&self, branch: &str) -> Result<Option<&String>, ApiError> {
        let read = async || {
            let mut tip = self.api.head(branch).await?;
            if tip
                .as_ref()
                .is_some_and(|tip| tip.commit != self.run.commit)
            {
                tokio::time::sleep(std::time::Duration::from_millis(300)).await;
                tip = self.api.head(branch).await?;
            }
            Ok(tip.map(|tip| tip.commit))
        };
        Ok(self.tip.get_or_try_init(read).await?.as_ref())
    }

    /// False too if GitHub does not say.
    pub async fn lacks_the_label(&self) -> bool {
        let ask = async || {
            self.api
                .has_label(&self.settings.accept_label)
                .await
                .is_ok_and(|exists| !exists)
        };
        *self.lacks_the_label.get_or_init(ask).await
    }

    /// Each window is fetched once, however many servers and retries need it.
    pub async fn window(&self, commit: &str) -> Result<Window, ApiError> {
        let mut windows = self.windows.lock().await;
        if !windows.contains_key(commit) {
            windows.insert(commit.to_owned(), self.api.window(commit).await?);
        }
        Ok(windows[commit].clone())
    }

    /// A comment that cannot be posted is a warning, since the verdict does not depend on it.
    pub async fn comment(
        &self,
        servers: Vec<String>,
        outcomes: Vec<Outcome>,
        document: &[Block],
        has_news: bool,
    ) {
        let Some(pull_request) = &self.pull_request else {
            return;
        };
        let mode = self.settings.comment;
        if mode == CommentMode::Never {
            return;
        }
        let current = self
            .api
            .pull_request(pull_request.number)
            .await
            .unwrap_or_else(|_| pull_request.clone());
        // Without a comment, the run after the merge could not tell that the label covers nothing.
        let records_a_label =
            !outcomes.is_empty() && current.has_label(&self.settings.accept_label);
        if current.head.sha != pull_request.head.sha {
            return console::note(
                "The pull request has a newer commit, so the comment is left to that commit's run.",
            );
        }
        let marker = CommentMarker {
            servers,
            head: pull_request.head.sha.clone(),
            from_push: matches!(self.run.event, Event::Branch { .. }),
            outcomes,
        };
        let text = markdown::within(
            document,
            markdown::COMMENT_BYTES.saturating_sub(marker.line().len()),
        );
        if let Err(error) = self
            .api
            .upsert_comment(
                pull_request.number,
                &marker,
                &text,
                has_news || records_a_label || mode == CommentMode::Always,
            )
            .await
        {
            let forks = if error.is_refusal() {
                " A fork's run has a read-only token; `from-report` can post for it."
            } else {
                ""
            };
            warn(&format!(
                "The comment could not be posted; the job summary has the report. {}{forks}",
                error.advice("pull-requests: write")
            ));
        }
    }
}
