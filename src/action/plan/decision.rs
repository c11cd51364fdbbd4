//! What the action adds to the gate's review of one server.

use mcp_cost_core::gate::history::Outcome;
use mcp_cost_core::gate::{Acceptance, Warning};
use mcp_cost_core::text::phrases::slug;
use mcp_cost_io::github::ApiError;
use mcp_cost_io::github::event::Event;

use super::context::Case;
use super::{Known, Question, Situation, acceptance, hints};

pub struct Ruling {
    pub accepted_by: Option<Acceptance>,
    /// For the pull request's comment to record.
    pub outcome: Option<Outcome>,
    pub warnings: Vec<Warning>,
    pub unread_labels: Option<ApiError>,
}

pub fn on(situation: &Situation, known: &Known, case: &Case) -> Result<Ruling, Box<Question>> {
    let review = case.review;
    let change = acceptance::of_change(situation, known, review, case.history)?;
    let is_unaccepted = review.judgement.needs_acceptance() && change.by.is_none();
    let mut warnings = Vec::from_iter(change.warning);
    warnings.extend(hints::about(situation, known, case, is_unaccepted)?);
    Ok(Ruling {
        accepted_by: change.by,
        outcome: outcome(situation, case),
        warnings,
        unread_labels: change.unread_labels,
    })
}

/// What a pull request did to a server, before any label is looked at.
fn outcome(situation: &Situation, Case { review, query, .. }: &Case) -> Option<Outcome> {
    let (baseline, comparison) = review.compared.as_ref()?;
    if baseline.commit().is_none() || !matches!(situation.run.event, Event::PullRequest(_)) {
        return None;
    }
    Some(Outcome {
        server: slug(review.name),
        base_commit: (*query)?.commit.clone(),
        basis: review.basis,
        before: comparison.base,
        after: comparison.base + comparison.delta,
        harm: review.growth()?.harm,
        was_within_limits: !review.judgement.needs_acceptance(),
    })
}
