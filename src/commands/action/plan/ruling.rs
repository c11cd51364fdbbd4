//! What the action adds to the gate's review of one server.

use super::{Known, Question, Situation, acceptance, hints};
use crate::base::words::slug;
use crate::commands::steps::Measured;
use crate::commands::steps::history_lookup::BaselineQuery;
use crate::gate::history::{History, Outcome};
use crate::gate::{Acceptance, Review, Rule, Warning};
use crate::io::github::ApiError;
use crate::io::github::event::Event;

/// One server, as the gate has reviewed it.
pub struct Case<'a> {
    pub server: &'a Measured,
    pub review: &'a Review<'a>,
    pub history: &'a History,
    /// `None` if the run had no need to read the data branch.
    pub query: Option<&'a BaselineQuery>,
    pub data_branch_exists: bool,
}

pub struct Ruling {
    pub accepted_by: Option<Acceptance>,
    /// A backend that is down can hide most of a list. As the baseline, that list would fail every
    /// healthy run after it, so it is not recorded.
    pub is_held_back: bool,
    /// For the pull request's comment to record.
    pub outcome: Option<Outcome>,
    pub warnings: Vec<Warning>,
    pub unread_labels: Option<ApiError>,
}

pub fn on(situation: &Situation, known: &Known, case: &Case) -> Result<Ruling, Box<Question>> {
    let review = case.review;
    let change = acceptance::of_change(situation, known, review, case.history)?;
    let mut ruling = Ruling {
        accepted_by: change.by,
        is_held_back: false,
        outcome: outcome(situation, case),
        warnings: change.warning.into_iter().collect(),
        unread_labels: change.unread_labels,
    };
    if let Some(baseline) = baseline_if_damaged(review) {
        let damage = acceptance::of_damage(situation, known, baseline, review.name)?;
        ruling.unread_labels = ruling.unread_labels.or(damage.unread_labels);
        ruling.is_held_back = damage.by.is_none();
    }
    if ruling.is_held_back {
        let how_to_accept = situation.how_to_accept().trim_end_matches(',').to_owned();
        ruling
            .warnings
            .push(Warning::DamageIsNotRecorded { how_to_accept });
    }
    let is_unaccepted = review.judgement.needs_acceptance() && ruling.accepted_by.is_none();
    ruling
        .warnings
        .extend(hints::about(situation, known, case, is_unaccepted)?);
    Ok(ruling)
}

/// The commit of the baseline, if the list looks damaged beside it.
fn baseline_if_damaged<'a>(review: &Review<'a>) -> Option<&'a str> {
    let (baseline, comparison) = review.compared.as_ref()?;
    let is_empty_on_purpose =
        review.limits.is_on(Rule::AllowEmpty) && review.observation.counted.tools.is_empty();
    baseline
        .commit()
        .filter(|_| !comparison.damage.is_empty() && !is_empty_on_purpose)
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
