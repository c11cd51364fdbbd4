//! What the action adds to the gate's review of one server.

use mcp_cost_core::gate::history::RecordedResult;
use mcp_cost_core::gate::{Acceptance, Warning};
use mcp_cost_core::text::phrases::slug;
use mcp_cost_io::github::ApiError;
use mcp_cost_io::github::event::Event;

use super::context::ReviewedServer;
use super::{GitHub, RunContext, acceptance, hints};

pub struct Decision {
    pub accepted_by: Option<Acceptance>,
    /// For the pull request's comment to record.
    pub outcome: Option<RecordedResult>,
    pub warnings: Vec<Warning>,
    pub unread_labels: Option<ApiError>,
}

pub async fn decide(
    context: &RunContext<'_>,
    github: &impl GitHub,
    reviewed: &ReviewedServer<'_>,
) -> Decision {
    let review = reviewed.review;
    let change = acceptance::check_change(context, github, review, reviewed.history).await;
    let is_unaccepted = review.judgement.needs_acceptance() && change.by.is_none();
    let mut warnings = Vec::from_iter(change.warning);
    warnings.extend(hints::collect_hints(context, github, reviewed, is_unaccepted).await);
    Decision {
        accepted_by: change.by,
        outcome: outcome(context, reviewed),
        warnings,
        unread_labels: change.unread_labels,
    }
}

/// What a pull request did to a server, before any label is looked at.
fn outcome(
    context: &RunContext,
    ReviewedServer { review, query, .. }: &ReviewedServer,
) -> Option<RecordedResult> {
    let (baseline, comparison) = review.compared.as_ref()?;
    if baseline.commit().is_none() || !matches!(context.run.event, Event::PullRequest(_)) {
        return None;
    }
    Some(RecordedResult {
        server: slug(review.name),
        base_commit: (*query)?.commit.clone(),
        basis: review.basis,
        before: comparison.base,
        after: comparison.base + comparison.delta,
        harm: review.growth()?.harm,
        was_within_limits: !review.judgement.needs_acceptance(),
    })
}
