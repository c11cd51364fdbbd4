//! Whether growth was accepted, by the `accept` setting or by a pull request's label.

use mcp_cost_core::gate::history::{History, Steps};
use mcp_cost_core::gate::{Acceptance, Baseline, Growth, Review, Warning};
use mcp_cost_io::github::ApiError;
use mcp_cost_io::github::event::Event;

use super::github_cache::Unknown;
use super::{Known, Question, Situation, merges, once_answered};

#[derive(Default)]
pub struct Accepted {
    pub by: Option<Acceptance>,
    /// Why a label that is there does not help.
    pub warning: Option<Warning>,
    /// Why a label may have been missed.
    pub unread_labels: Option<ApiError>,
}

/// Labels that cannot be read accept nothing.
fn unless_unread(result: Result<Accepted, Unknown>) -> Result<Accepted, Box<Question>> {
    Ok(once_answered(result)?.unwrap_or_else(|error| Accepted {
        unread_labels: Some(error),
        ..Accepted::default()
    }))
}

impl From<Option<Acceptance>> for Accepted {
    fn from(by: Option<Acceptance>) -> Self {
        Self {
            by,
            ..Self::default()
        }
    }
}

fn by_label(situation: &Situation, pull_request: Option<u64>) -> Accepted {
    let name = situation.settings.accept_label.clone();
    pull_request
        .map(|pull_request| Acceptance::Label { name, pull_request })
        .into()
}

/// Whether the run covers several pull requests, each of which answers for its own change.
fn judges_each_merge(situation: &Situation) -> bool {
    situation.publishing_branch().is_some() && !situation.settings.accept
}

/// For one server's growth and harm.
pub fn of_change(
    situation: &Situation,
    known: &Known,
    review: &Review,
    history: &History,
) -> Result<Accepted, Box<Question>> {
    if !review.judgement.needs_acceptance() {
        return Ok(Accepted::default());
    }
    let baseline = review.baseline().and_then(Baseline::commit);
    match baseline.zip(review.growth()) {
        Some(change) if judges_each_merge(situation) => {
            unless_unread(of_each_merge(situation, known, review, history, change))
        }
        _ => of_the_run(situation, known),
    }
}

fn of_each_merge(
    situation: &Situation,
    known: &Known,
    review: &Review,
    history: &History,
    (baseline, growth): (&str, Growth),
) -> Result<Accepted, Unknown> {
    let window = known.window(&situation.run.commit)?;
    let acceptance = |merges| {
        Steps::new(growth, baseline, history, window, merges, review.limits)
            .acceptance(&situation.settings.accept_label)
    };
    // The history alone may be enough, and then GitHub need not be asked.
    if let by @ Some(_) = acceptance(&[]) {
        return Ok(by.into());
    }
    let merges = merges::since(situation, known, baseline, review.name)?;
    let mut accepted = Accepted::from(acceptance(&merges));
    if accepted.by.is_none()
        && let Some(labelled) = merges.iter().find(|merge| merge.is_labelled)
    {
        accepted.warning = Some(Warning::LabelCoversLess {
            pull_request: labelled.number,
        });
    }
    Ok(accepted)
}

/// For a change that has one author, or whose baseline is a file and so has no commit.
pub fn of_the_run(situation: &Situation, known: &Known) -> Result<Accepted, Box<Question>> {
    if situation.settings.accept {
        return Ok(Some(Acceptance::Setting).into());
    }
    match &situation.pull_request {
        Some(at_the_event) => {
            let now = once_answered(known.with_current_labels(at_the_event))?;
            let is_labelled = situation.is_labelled(now.as_ref().unwrap_or(&at_the_event));
            Ok(Accepted {
                unread_labels: now.err(),
                ..by_label(situation, is_labelled.then_some(at_the_event.number))
            })
        }
        None if situation.publishing_branch().is_some() => {
            unless_unread(of_this_push(situation, known))
        }
        None => Ok(Accepted::default()),
    }
}

/// Only this push is searched, so that an old label does not accept new growth.
fn of_this_push(situation: &Situation, known: &Known) -> Result<Accepted, Unknown> {
    let commits = match &situation.run.event {
        Event::Branch {
            before: Some(before),
            ..
        } => merges::commits_since(situation, known, Some(before))?,
        _ => vec![situation.run.commit.as_str()],
    };
    let merged = merges::merged_by(known, &commits, commits.len())?;
    let labelled = merged.iter().find(|(_, pull)| situation.is_labelled(pull));
    Ok(by_label(situation, labelled.map(|(_, pull)| pull.number)))
}
