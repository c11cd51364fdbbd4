//! What a run writes on its pull request.

use mcp_cost_core::gate::history::Outcome;
use mcp_cost_core::render::document::Block;
use mcp_cost_core::render::markdown;
use mcp_cost_io::github::PullRequest;
use mcp_cost_io::github::comments::CommentMarker;
use mcp_cost_io::github::event::Event;

use super::Situation;
use crate::settings::CommentMode;

/// What a run has to say.
pub struct Draft<'a> {
    /// They tell this run's comment from those of other jobs.
    pub servers: Vec<String>,
    pub outcomes: Vec<Outcome>,
    pub document: &'a [Block],
    pub has_news: bool,
    /// The pull request itself sets `comment: never`.
    pub turns_comments_off: bool,
}

pub struct Comment {
    pub marker: CommentMarker,
    pub text: String,
    /// Otherwise it only replaces a comment that is there.
    pub may_be_new: bool,
}

/// The pull request to comment on, as the event has it.
pub fn destination<'a>(situation: &'a Situation, draft: &Draft) -> Option<&'a PullRequest> {
    // Under `workflow_run` the settings are the default branch's own, and a fork wrote the draft.
    let is_relayed = matches!(situation.run.event, Event::WorkflowRun { .. });
    let is_wanted = situation.settings.comment != CommentMode::Never
        || (draft.turns_comments_off && !is_relayed);
    situation.pull_request.as_ref().filter(|_| is_wanted)
}

/// `None` if the pull request has a newer commit by now, whose run will comment.
pub fn on(situation: &Situation, now: &PullRequest, draft: Draft) -> Option<Comment> {
    if now.head.sha != situation.head() {
        return None;
    }
    // Without a comment, the run after the merge could not tell that the label covers nothing.
    let records_a_label = !draft.outcomes.is_empty() && situation.is_labelled(now);
    let marker = CommentMarker {
        servers: draft.servers,
        head: now.head.sha.clone(),
        from_push: matches!(situation.run.event, Event::Branch { .. }),
        outcomes: draft.outcomes,
    };
    let room = markdown::COMMENT_BYTES.saturating_sub(marker.line().len());
    Some(Comment {
        marker,
        text: markdown::within(draft.document, room),
        may_be_new: draft.has_news
            || records_a_label
            || situation.settings.comment == CommentMode::Always,
    })
}
