//! What kind of run this is, and so where it comments and whether it publishes.

use mcp_cost_core::formats::report::Report;
use mcp_cost_core::gate::history::History;
use mcp_cost_core::gate::{Review, RunKind};
use mcp_cost_core::render::document::{Block, Span};
use mcp_cost_core::report::badge_page::Links;
use mcp_cost_core::report::locations;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::github::PullRequest;
use mcp_cost_io::github::event::{Event, Run};

use crate::run::baseline::history::BaselineQuery;
use crate::run::{Measured, PublishingBranches};
use crate::settings::RunSettings;

pub struct RunContext<'a> {
    pub run: &'a Run,
    pub settings: &'a RunSettings,
    /// The event's, or the open one that has the measured commit as its head.
    pub pull_request: Option<PullRequest>,
    publishing_branches: PublishingBranches,
}

impl<'a> RunContext<'a> {
    pub fn new(run: &'a Run, settings: &'a RunSettings, default_branch: String) -> Self {
        let pull_request = match &run.event {
            Event::PullRequest(pull_request) => Some(pull_request.clone()),
            _ => None,
        };
        Self {
            run,
            settings,
            pull_request,
            publishing_branches: PublishingBranches::new(settings, || default_branch),
        }
    }

    /// Finds the run's pull request among these, for an event that does not name it.
    pub fn choose_pull_request(&mut self, candidates: Vec<PullRequest>) {
        let is_ours = |pull: &PullRequest| match &self.run.event {
            Event::Branch { name, .. } => {
                pull.head.branch == *name && pull.head.sha == self.run.commit
            }
            Event::WorkflowRun { head, .. } => pull.head.sha == *head,
            _ => false,
        };
        self.pull_request = candidates
            .into_iter()
            .filter(PullRequest::is_open)
            .find(is_ours);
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

    /// `commit` is the one on which the measured tree builds.
    pub fn baseline_query(&self, commit: String) -> BaselineQuery {
        let badge_branch = self.publishing_branches.first().to_owned();
        let branch = match (&self.pull_request, &self.run.event) {
            (Some(pull_request), _) => &pull_request.base.branch,
            (_, Event::Branch { name, .. } | Event::MergeQueue { base: name }) => name,
            _ => &badge_branch,
        };
        BaselineQuery {
            commit,
            branch: branch.clone(),
            badge_branch,
            run_kind: self.run_kind(),
        }
    }

    pub fn how_to_accept(&self) -> String {
        let label = quoted(&self.settings.accept_label);
        match self.publishing_branch() {
            Some(_) => format!(
                "run the workflow by hand with `accept`, or add the label {label} to the merged pull request and run this job again,"
            ),
            None if self.pull_request.is_some() => format!("add the label {label}"),
            None => format!("open a pull request with the label {label}"),
        }
    }

    pub fn is_labelled(&self, pull_request: &PullRequest) -> bool {
        pull_request.has_label(&self.settings.accept_label)
    }
}

/// One server, as the gate has reviewed it.
pub struct ReviewedServer<'a> {
    pub server: &'a Measured,
    pub review: &'a Review<'a>,
    pub history: &'a History,
    /// `None` if the run had no need to read the data branch.
    pub query: Option<&'a BaselineQuery>,
    pub data_branch_exists: bool,
}
