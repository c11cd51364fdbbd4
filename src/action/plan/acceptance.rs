//! Whether growth was accepted, by the `accept` setting or by a pull request's label.

use mcp_cost_core::gate::history::{History, Steps};
use mcp_cost_core::gate::{Acceptance, Baseline, Growth, Review, Warning};
use mcp_cost_io::github::ApiError;
use mcp_cost_io::github::event::Event;

use super::{GitHub, RunContext, merges};

#[derive(Default)]
pub struct Accepted {
    pub by: Option<Acceptance>,
    /// Why a label that is there does not help.
    pub warning: Option<Warning>,
    /// Why a label may have been missed.
    pub unread_labels: Option<ApiError>,
}

/// Labels that cannot be read accept nothing.
fn unless_unread(result: Result<Accepted, ApiError>) -> Accepted {
    result.unwrap_or_else(|error| Accepted {
        unread_labels: Some(error),
        ..Accepted::default()
    })
}

impl From<Option<Acceptance>> for Accepted {
    fn from(by: Option<Acceptance>) -> Self {
        Self {
            by,
            ..Self::default()
        }
    }
}

fn by_label(context: &RunContext, pull_request: Option<u64>) -> Accepted {
    let name = context.settings.accept_label.clone();
    pull_request
        .map(|pull_request| Acceptance::Label { name, pull_request })
        .into()
}

/// Whether the run covers several pull requests, each of which answers for its own change.
fn judges_each_merge(context: &RunContext) -> bool {
    context.publishing_branch().is_some() && !context.settings.accept
}

/// Checks whether one server's failing changes were accepted.
pub async fn check_change(
    context: &RunContext<'_>,
    github: &impl GitHub,
    review: &Review<'_>,
    history: &History,
) -> Accepted {
    if !review.judgement.needs_acceptance() {
        return Accepted::default();
    }
    let baseline = review.baseline().and_then(Baseline::commit);
    match baseline.zip(review.growth()) {
        Some(change) if judges_each_merge(context) => {
            unless_unread(check_each_merge(context, github, review, history, change).await)
        }
        _ => check_run(context, github).await,
    }
}

async fn check_each_merge(
    context: &RunContext<'_>,
    github: &impl GitHub,
    review: &Review<'_>,
    history: &History,
    (baseline, growth): (&str, Growth),
) -> Result<Accepted, ApiError> {
    let window = github.window(&context.run.commit).await?;
    let acceptance = |merges| {
        Steps::new(growth, baseline, history, &window, merges, review.limits)
            .acceptance(&context.settings.accept_label)
    };
    // The history alone may be enough, and then GitHub need not be asked.
    if let by @ Some(_) = acceptance(&[]) {
        return Ok(by.into());
    }
    let merges = merges::since(context, github, baseline, review.name).await?;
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
pub async fn check_run(context: &RunContext<'_>, github: &impl GitHub) -> Accepted {
    if context.settings.accept {
        return Some(Acceptance::Setting).into();
    }
    match &context.pull_request {
        Some(at_the_event) => {
            let now = github.with_current_labels(at_the_event).await;
            let is_labelled = context.is_labelled(now.as_ref().unwrap_or(at_the_event));
            Accepted {
                unread_labels: now.err(),
                ..by_label(context, is_labelled.then_some(at_the_event.number))
            }
        }
        None if context.publishing_branch().is_some() => {
            unless_unread(check_this_push(context, github).await)
        }
        None => Accepted::default(),
    }
}

/// Only this push is searched, so that an old label does not accept new growth.
async fn check_this_push(
    context: &RunContext<'_>,
    github: &impl GitHub,
) -> Result<Accepted, ApiError> {
    let commits = match &context.run.event {
        Event::Branch {
            before: Some(before),
            ..
        } => merges::commits_since(context, github, Some(before)).await?,
        _ => vec![context.run.commit.clone()],
    };
    let merged = merges::merged_by(github, &commits, commits.len()).await?;
    let labelled = merged.iter().find(|(_, pull)| context.is_labelled(pull));
    Ok(by_label(context, labelled.map(|(_, pull)| pull.number)))
}
