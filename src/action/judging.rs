//! Judging each server against the data branch, and committing the result.

use mcp_cost_core::formats::report::Report;
use mcp_cost_core::gate::history::RecordedResult;
use mcp_cost_core::gate::{CannotJudge, Harm, Review, Verdict};
use mcp_cost_io::github::CommitOutcome;

use super::data_branch::DataBranch;
use super::job::{Job, warn_of_unread_labels};
use super::plan::commit::Record;
use super::plan::context::ReviewedServer;
use super::plan::decision;
use super::publishing;
use super::publishing::NotPublished;
use super::races::Races;
use crate::run::baseline::history;
use crate::run::baseline::history::Lookup;
use crate::run::baseline::history_error::HistoryError;
use crate::run::{Measured, NoReview};

pub struct Judged {
    pub report: Report,
    /// The run succeeded and made a commit.
    pub published: bool,
    /// What a pull request's comment records.
    pub outcomes: Vec<RecordedResult>,
}

/// What was read while the servers started.
#[derive(Default)]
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
        let ReadEarly {
            mut data_branch,
            lookups,
        } = std::mem::take(&mut early);
        job.forget_the_tip().await;
        if !measured.iter().any(|server| reads_history(job, server)) {
            data_branch = None;
        } else if data_branch.is_none() {
            data_branch = Some(DataBranch::read(job).await);
        }
        let (mut judged, records) = judge(job, data_branch.as_ref(), measured, lookups).await;
        let Some(Ok(data_branch)) = data_branch else {
            return judged;
        };
        if !job.context.publishes() || judged.report.verdict == Verdict::Error {
            return judged;
        }
        let error = match publishing::commit(&data_branch, records).await {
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
                publishing::refusal(&job.context.settings.publish_branch, error)
            }
            Err(taken @ NotPublished::NameIsTaken(_)) => {
                if let Some(first) = judged.report.servers.first_mut() {
                    first.warnings.push(taken.to_string());
                }
                return judged;
            }
            Err(error) => error,
        };
        judged.report.verdict = Verdict::Error;
        judged.report.error = Some(error.to_string());
        return judged;
    }
}

fn reads_history(job: &Job, server: &Measured) -> bool {
    server.needs_history() || (job.context.publishes() && server.outcome.is_ok())
}

async fn look_up(data_branch: &DataBranch<'_>, server: &Measured) -> Result<Lookup, HistoryError> {
    if server.needs_history() {
        let lookup = history::look_up(data_branch, &server.name, &data_branch.query).await?;
        Ok(lookup.beside(server))
    } else {
        history::history_of(data_branch, &server.name).await
    }
}

/// Also gives the measurements that may be recorded.
async fn judge<'a>(
    job: &Job<'_>,
    data_branch: Option<&Result<DataBranch<'_>, HistoryError>>,
    measured: &'a [Measured],
    early_lookups: Vec<Option<Result<Lookup, HistoryError>>>,
) -> (Judged, Vec<Record<'a>>) {
    let context = &job.context;
    let readable = data_branch.and_then(|read| read.as_ref().ok());
    let mut recordable = Vec::new();
    let mut reports = Vec::new();
    let mut outcomes = Vec::new();
    let mut early_lookups = early_lookups.into_iter();
    for server in measured {
        let needed = data_branch.filter(|_| reads_history(job, server));
        let lookup = match (needed, early_lookups.next().flatten()) {
            (None, _) => Ok(Lookup::default()),
            (Some(_), Some(early)) => early,
            (Some(Err(cause)), None) => Err(cause.clone()),
            (Some(Ok(data_branch)), None) => look_up(data_branch, server).await,
        };
        let mut harm = Harm::default();
        let mut review = server.review(lookup.as_ref(), context.run_kind());
        if let Ok(Err(cause)) = review.as_ref().map(Review::check_tasks) {
            let cause = CannotJudge::Tasks(cause);
            review = Err(NoReview::Unjudged { cause, stderr: "" });
        }
        if let (Ok(review), Ok(lookup)) = (&mut review, &lookup) {
            let reviewed = ReviewedServer {
                server,
                review,
                history: &lookup.file.history,
                query: readable.map(|data_branch| &data_branch.query),
                data_branch_exists: readable.is_some_and(|data_branch| data_branch.head.is_some()),
            };
            let decision = decision::decide(context, job, &reviewed).await;
            warn_of_unread_labels(decision.unread_labels);
            review.judgement.accept(decision.accepted_by);
            review.warnings.extend(decision.warnings);
            outcomes.extend(decision.outcome);
            harm = review.growth().unwrap_or_default().harm;
        }
        reports.push(server.report(review, &context.how_to_accept()));
        recordable.push(lookup.ok().map(|lookup| (lookup, harm)));
    }
    let report = Report::new(reports);
    let mut records = Vec::new();
    for ((server, judged), found) in measured.iter().zip(&report.servers).zip(recordable) {
        records.extend(found.and_then(|(lookup, harm)| {
            Record::new(context, server, judged, harm, lookup, report.succeeds())
        }));
    }
    (
        Judged {
            report,
            published: false,
            outcomes,
        },
        records,
    )
}
