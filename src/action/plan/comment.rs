//! What a run writes on its pull request.

use mcp_cost_core::gate::history::RecordedResult;
use mcp_cost_core::render::document::Block;
use mcp_cost_core::render::markdown;
use mcp_cost_io::github::PullRequest;
use mcp_cost_io::github::comments::CommentMarker;
use mcp_cost_io::github::event::Event;

use super::RunContext;
use crate::settings::CommentMode;

/// What a run has to say.
pub struct Draft<'a> {
    /// They tell this run's comment from those of other jobs.
    pub servers: Vec<String>,
    pub outcomes: Vec<RecordedResult>,
    pub document: &'a [Block],
    pub has_news: bool,
    /// The pull request itself sets `comment: never`.
    pub turns_comments_off: bool,
}

pub struct PlannedComment {
    pub marker: CommentMarker,
    pub text: String,
    /// Otherwise it only replaces a comment that is there.
    pub may_be_new: bool,
}

/// The pull request to comment on, as the event has it.
pub fn destination<'a>(context: &'a RunContext, draft: &Draft) -> Option<&'a PullRequest> {
    // Under `workflow_run` the settings are the default branch's own, and a fork wrote the draft.
    let is_relayed = matches!(context.run.event, Event::WorkflowRun { .. });
    let is_wanted =
        context.settings.comment != CommentMode::Never || (draft.turns_comments_off && !is_relayed);
    context.pull_request.as_ref().filter(|_| is_wanted)
}

/// `None` if the pull request has a newer commit by now, whose run will comment.
pub fn plan_comment(
    context: &RunContext,
    now: &PullRequest,
    draft: Draft,
) -> Option<PlannedComment> {
    if now.head.sha != context.head() {
        return None;
    }
    // Record the results in a comment, or after the merge the label could accept other growth.
    let records_a_label = !draft.outcomes.is_empty() && context.is_labelled(now);
    let marker = CommentMarker {
        servers: draft.servers,
        head: now.head.sha.clone(),
        from_push: matches!(context.run.event, Event::Branch { .. }),
        outcomes: draft.outcomes,
    };
    let room = markdown::COMMENT_BYTES.saturating_sub(marker.line().len());
    Some(PlannedComment {
        marker,
        text: markdown::within(draft.document, room),
        may_be_new: draft.has_news
            || records_a_label
            || context.settings.comment == CommentMode::Always,
    })
}
