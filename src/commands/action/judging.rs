//! Judging each server against the data branch, and committing the result.

use super::data_branch::DataBranch;
use super::job::Job;
use super::races::Races;
use super::{acceptance, hints, publish};
use crate::base::words::slug;
use crate::commands::steps::Measured;
use crate::commands::steps::history_lookup::{self, HistoryError, Lookup};
use crate::formats::report::Report;
use crate::gate::history::Outcome;
use crate::gate::{Review, Verdict, Warning};
use crate::io::github::CommitOutcome;
use crate::io::github::event::Event;

pub struct Judged {
    pub report: Report,
    /// The run succeeded and made a commit.
    pub published: bool,
    /// What a pull request's comment records.
    pub outcomes: Vec<Outcome>,
}

/// What was read while the servers started.
pub struct ReadEarly<'a> {
    pub data_branch: Option<Result<DataBranch<'a>, HistoryError>>,
    /// One for each server.
    pub lookups: Vec<Option<Result<Lookup, HistoryError>>>,
}

/// After a lost race the branch is read again and everything is decided again, since the baseline
/// may have moved.
pub async fn judge_and_publish<'a>(
    job: &'a Job<'a>,
    measured: &[Measured],
    mut early: ReadEarly<'a>,
) -> Judged {
    let mut races = Races::new();
    loop {
        let data_branch = if measured.iter().any(|server| reads_history(job, server)) {
            Some(match early.data_branch.take() {
                Some(data_branch) => data_branch,
                None => DataBranch::read(job).await,
            })
        } else {
            None
        };
        let (mut judged, lookups) = judge(
            job,
            data_branch.as_ref(),
            measured,
            std::mem::take(&mut early.lookups),
        )
        .await;
        let Some(Ok(data_branch)) = data_branch else {
            return judged;
        };
        if !job.publishes() || judged.report.verdict == Verdict::Error {
            return judged;
        }
        let error = match publish::commit(&data_branch, &judged.report, measured, lookups).await {
            Ok(None) => return judged,
            Ok(Some(CommitOutcome::Committed)) => {
                judged.published = judged.report.succeeds();
                return judged;
            }
            Ok(Some(CommitOutcome::LostRace)) => match races.wait_after_a_loss().await {
                Ok(()) => continue,
                Err(error) => error,
            },
            Ok(Some(CommitOutcome::Unexplained(error))) => {
                if races.wait_for_a_fresh_read().await {
                    continue;
                }
                publish::refusal(&job.settings.publish_branch, error)
            }
            Err(error) => error,
        };
        judged.report.verdict = Verdict::Error;
        judged.report.error = Some(error.to_string());
        return judged;
    }
}

fn reads_history(job: &Job, server: &Measured) -> bool {
    server.needs_history() || (job.publishes() && server.outcome.is_ok())
}

/// Also gives the history of each server whose measurement may be recorded.
async fn judge(
    job: &Job<'_>,
    data_branch: Option<&Result<DataBranch<'_>, HistoryError>>,
    measured: &[Measured],
    early_lookups: Vec<Option<Result<Lookup, HistoryError>>>,
) -> (Judged, Vec<Option<Lookup>>) {
    let mut lookups = Vec::new();
    let mut reports = Vec::new();
    let mut outcomes = Vec::new();
    let mut early_lookups = early_lookups.into_iter();
    for server in measured {
        let early_lookup = early_lookups.next().flatten();
        let lookup = match data_branch {
            Some(_) if !reads_history(job, server) => Ok(Lookup::default()),
            None => Ok(Lookup::default()),
            Some(Err(cause)) => Err(cause.clone()),
            Some(Ok(data_branch)) if server.needs_history() => match early_lookup {
                Some(lookup) => lookup,
                None => history_lookup::look_up(data_branch, &server.name, &data_branch.query)
                    .await
                    .map(|lookup| lookup.beside(server)),
            },
            Some(Ok(data_branch)) => history_lookup::history_of(data_branch, &server.name).await,
        };
        let mut is_held_back = false;
        let mut review = server.review(lookup.as_ref(), job.run_kind());
        if let (Ok(review), Ok(lookup)) = (&mut review, &lookup) {
            if let Some(Ok(data_branch)) = data_branch {
                outcomes.extend(outcome(data_branch, review));
            }
            acceptance::consider(job, review, &lookup.file.history).await;
            is_held_back = looks_broken(job, review).await;
            if is_held_back {
                let how_to_accept = acceptance::how(job).trim_end_matches(',').to_owned();
                review
                    .warnings
                    .push(Warning::DamageIsNotRecorded { how_to_accept });
            }
            if let Some(Ok(data_branch)) = data_branch {
                review
                    .warnings
                    .extend(hints::about(data_branch, server, review, &lookup.file.history).await);
            }
        }
        reports.push(server.report(review, &acceptance::how(job)));
        lookups.push(if is_held_back { None } else { lookup.ok() });
    }
    (
        Judged {
            report: Report::new(reports),
            published: false,
            outcomes,
        },
        lookups,
    )
}

/// A backend that is down can hide most of a list. As the baseline, that list would fail every
/// healthy run after it.
async fn looks_broken(job: &Job<'_>, review: &Review<'_>) -> bool {
    let Some((baseline, comparison)) = &review.compared else {
        return false;
    };
    let Some(commit) = baseline.commit() else {
        return false;
    };
    !comparison.damage.is_empty() && !acceptance::covers_damage(job, review, commit).await
}

/// What a pull request did to a server, before any label is looked at.
fn outcome(data_branch: &DataBranch, review: &Review) -> Option<Outcome> {
    let (baseline, comparison) = review.compared.as_ref()?;
    if baseline.commit().is_none() || !matches!(data_branch.job.run.event, Event::PullRequest(_)) {
        return None;
    }
    Some(Outcome {
        server: slug(review.name),
        base_commit: data_branch.query.commit.clone(),
        basis: review.basis,
        before: comparison.base,
        after: comparison.base + comparison.delta,
        breaking_changes: comparison.breaking.len(),
        was_within_limits: !review.judgement.needs_acceptance(),
    })
}
