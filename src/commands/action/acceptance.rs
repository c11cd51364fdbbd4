//! Whether growth was accepted, by the `accept` setting or by a pull request's label.

use super::job::{Job, warn};
use super::merges::{self, COMMITS_SEARCHED};
use crate::base::words::quoted;
use crate::gate::history::{History, Merge, Steps};
use crate::gate::{Acceptance, Baseline, Growth, Judgement, Review, Warning};
use crate::io::github::ApiError;
use crate::io::github::event::Event;

/// Accepts what can be accepted of one server's change.
pub async fn consider(job: &Job<'_>, review: &mut Review<'_>, history: &History) {
    let baseline = review.baseline().and_then(Baseline::commit);
    match (baseline, review.comparison().map(Growth::from)) {
        (Some(baseline), Some(growth))
            if job.publishing_branch().is_some() && !job.settings.accept =>
        {
            if review.judgement.needs_acceptance()
                && let Err(error) =
                    consider_each_merge(job, review, history, baseline, growth).await
            {
                warn_of_unread_labels(&error);
            }
        }
        _ => consider_as_a_whole(job, &mut review.judgement).await,
    }
}

/// For a change that has one author, or whose baseline is a file and so has no commit.
pub async fn consider_as_a_whole(job: &Job<'_>, judgement: &mut Judgement) {
    if judgement.needs_acceptance()
        && let Some(acceptance) = of_this_run(job).await
    {
        judgement.accept(acceptance);
    }
}

pub fn how(job: &Job) -> String {
    let label = quoted(&job.settings.accept_label);
    match job.publishing_branch() {
        Some(_) => format!(
            "run the workflow by hand with `accept`, or add the label {label} to the merged pull request and run this job again,"
        ),
        None if job.pull_request.is_some() => format!("add the label {label}"),
        None => format!("open a pull request with the label {label}"),
    }
}

/// Whether a list that looks damaged is known to be smaller on purpose.
pub async fn covers_damage(job: &Job<'_>, review: &Review<'_>, baseline: &str) -> bool {
    if review.limits.is_on(crate::gate::Rule::AllowEmpty)
        && review.observation.counted.tools.is_empty()
    {
        return true;
    }
    if job.publishing_branch().is_none() || job.settings.accept {
        return of_this_run(job).await.is_some();
    }
    let merges = merges::since(job, baseline, review.name)
        .await
        .inspect_err(warn_of_unread_labels)
        .unwrap_or_default();
    let may_have_shrunk_it = |merge: &Merge| {
        merge
            .outcome
            .as_ref()
            .is_none_or(|outcome| outcome.after < outcome.before)
    };
    merges
        .iter()
        .any(|merge| merge.is_labelled && may_have_shrunk_it(merge))
}

async fn consider_each_merge(
    job: &Job<'_>,
    review: &mut Review<'_>,
    history: &History,
    baseline: &str,
    growth: Growth,
) -> Result<(), ApiError> {
    let window = job.window(&job.run.commit).await?;
    let acceptance = |merges| {
        Steps::new(growth, baseline, history, &window, merges, review.limits)
            .acceptance(&job.settings.accept_label)
    };
    // The history alone may be enough, and then GitHub need not be asked.
    if let Some(acceptance) = acceptance(&[]) {
        review.judgement.accept(acceptance);
        return Ok(());
    }
    let merges = merges::since(job, baseline, review.name).await?;
    if let Some(acceptance) = acceptance(&merges) {
        review.judgement.accept(acceptance);
    } else if let Some(labelled) = merges.iter().find(|merge| merge.is_labelled) {
        review.warnings.push(Warning::LabelCoversLess {
            pull_request: labelled.number,
        });
    }
    Ok(())
}

async fn of_this_run(job: &Job<'_>) -> Option<Acceptance> {
    if job.settings.accept {
        return Some(Acceptance::Setting);
    }
    let labelled = match &job.pull_request {
        Some(pull_request) => {
            let mut current = pull_request.clone();
            match job.api.labels(pull_request.number).await {
                Ok(labels) => current.labels = labels,
                Err(error) => warn_of_unread_labels(&error),
            }
            current
                .has_label(&job.settings.accept_label)
                .then_some(current.number)
        }
        None if job.publishing_branch().is_some() => labelled_in_this_push(job)
            .await
            .inspect_err(warn_of_unread_labels)
            .ok()?,
        None => None,
    };
    labelled.map(|pull_request| Acceptance::Label {
        name: job.settings.accept_label.clone(),
        pull_request,
    })
}

/// Only this push is searched, so that an old label does not accept new growth.
async fn labelled_in_this_push(job: &Job<'_>) -> Result<Option<u64>, ApiError> {
    let window = job.window(&job.run.commit).await?;
    let commits: Vec<_> = match &job.run.event {
        Event::Branch {
            before: Some(before),
            ..
        } => window.since(Some(before)).take(COMMITS_SEARCHED).collect(),
        _ => vec![&job.run.commit],
    };
    let merged = merges::merged_by(job, &commits, COMMITS_SEARCHED).await?;
    Ok(merged
        .iter()
        .find(|(_, pull)| pull.has_label(&job.settings.accept_label))
        .map(|(_, pull)| pull.number))
}

fn warn_of_unread_labels(error: &ApiError) {
    warn(&format!(
        "The current labels could not be read. {}",
        error.advice("pull-requests: write")
    ));
}
