//! The report of a run's servers or of its stack, and how it reaches the runner and the pull request.

use std::path::Path;

use mcp_cost_core::formats::report::Report;
use mcp_cost_core::gate::history::RecordedResult;
use mcp_cost_core::render::document::Block;
use mcp_cost_core::render::terminal;
use mcp_cost_core::text::phrases::slug;
use mcp_cost_core::{render, report};
use mcp_cost_io::files::FileError;
use mcp_cost_io::{console, files};

use super::annotations;
use super::job::Job;
use super::outputs::Outputs;
use super::plan::RunContext;
use super::plan::comment::Draft;
use crate::stack::json::StackReport;
use crate::stack::wording;

/// For the report when `output` is not set. A path in the workspace is the same for the container
/// and for later steps.
const REPORT_FOLDER: &str = ".mcp-cost";
/// Each name goes into the comment's marker, which must leave room for the comment.
const MOST_NAMES: usize = 100;

#[derive(serde::Serialize)]
#[serde(untagged)]
pub enum Reported {
    Servers(Report),
    Stack(Box<StackReport>),
}

impl Reported {
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let text = files::read(path)?;
        if StackReport::is_in(&text) {
            let stack =
                StackReport::read(&text).map_err(|problem| FileError::new(path, problem))?;
            return Ok(Self::Stack(stack.into()));
        }
        Report::read(&text)
            .map(Self::Servers)
            .map_err(|problem| FileError::new(path, problem))
    }

    /// They name the comment and the saved report. A stack's differ from a server's of that name.
    fn keys(&self) -> Vec<String> {
        match self {
            Self::Servers(report) => report
                .servers
                .iter()
                .take(MOST_NAMES)
                .map(|server| slug(&server.name))
                .collect(),
            Self::Stack(stack) => vec![format!("stack.{}", slug(&stack.name))],
        }
    }

    /// Links lead to the source at `commit`.
    pub fn document(&self, context: &RunContext, commit: &str) -> Vec<Block> {
        let mut blocks = self.without_links(context);
        let has_an_unmeasured_server = match self {
            Self::Servers(report) => {
                blocks.push(context.links_to_source(report, commit));
                report.has_an_unmeasured_server()
            }
            Self::Stack(stack) => stack.is_floor,
        };
        if has_an_unmeasured_server {
            blocks.push(context.link_to_log());
        }
        blocks
    }

    fn without_links(&self, context: &RunContext) -> Vec<Block> {
        let rows = context.settings.rows_shown;
        match self {
            Self::Servers(report) => report::document(report, rows),
            Self::Stack(stack) => {
                let mut blocks = wording::document(stack, rows);
                blocks.extend(wording::other_figures(stack));
                blocks
            }
        }
    }

    pub fn outputs(&self) -> Outputs {
        match self {
            Self::Servers(report) => Outputs::from_report(report),
            Self::Stack(stack) => Outputs::from_stack(stack),
        }
    }

    pub async fn comment(&self, job: &Job<'_>, document: &[Block], outcomes: Vec<RecordedResult>) {
        let has_news = match self {
            Self::Servers(report) => report.has_news(),
            Self::Stack(stack) => stack.has_news(),
        };
        let limit_changes = match self {
            Self::Servers(report) => report.servers.first().map(|first| &first.limit_changes),
            Self::Stack(stack) => Some(&stack.limit_changes),
        };
        let mut limit_changes = limit_changes.into_iter().flatten();
        job.comment(Draft {
            turns_comments_off: limit_changes
                .any(|change| change.rule == "comment" && change.is_looser),
            servers: self.keys(),
            outcomes,
            document,
            has_news,
        })
        .await;
    }

    /// Logs, posts and saves the report of this run. Gives the job's summary and the outputs.
    pub async fn deliver(
        mut self,
        job: &Job<'_>,
        outcomes: Vec<RecordedResult>,
        output: Option<&str>,
    ) -> Result<(Vec<Block>, Outputs), FileError> {
        let context = &job.context;
        let (rows, annotations) = match &self {
            Self::Servers(report) => (
                context.settings.rows_shown,
                annotations::annotate_report(report),
            ),
            Self::Stack(stack) => (usize::MAX, annotations::annotate_stack(stack)),
        };
        console::log(&(terminal::render(&self.without_links(context), rows) + &annotations));
        let summary = self.document(context, &context.run.commit);
        self.comment(job, &summary, outcomes).await;
        // The saved report is often uploaded as an artifact, where nothing is masked.
        if let Self::Servers(report) = &mut self {
            for error in report
                .servers
                .iter_mut()
                .flat_map(|server| &mut server.error)
            {
                error.stderr.clear();
            }
        }
        let report = self.save(output)?;
        Ok((
            summary,
            Outputs {
                report,
                ..self.outputs()
            },
        ))
    }

    /// Gives the path. Only a path that was asked for must be writable.
    fn save(&self, asked_for: Option<&str>) -> Result<Option<String>, FileError> {
        let json = render::json(self);
        if let Some(path) = asked_for {
            return files::write(path.as_ref(), &json).map(|()| Some(path.to_owned()));
        }
        let path = format!("{REPORT_FOLDER}/{}.json", self.keys()[0]);
        let written = files::write(&Path::new(REPORT_FOLDER).join(".gitignore"), "*\n")
            .and_then(|()| files::write(path.as_ref(), &json));
        Ok(written.ok().map(|()| path))
    }
}
