//! From a measured server to its review, its report and the exit code.

use std::time::{Duration, SystemTime};

use mcp_cost_core::formats::report::{ErrorReport, RecentGrowth, Report, RunDetails, ServerReport};
use mcp_cost_core::gate::{CannotJudge, Review, RunKind, Verdict, Warning};
use mcp_cost_core::list::observation::Failure;

use super::Measured;
use super::baseline::GivenBaseline;
use super::baseline::history::Lookup;
use super::baseline::history_error::HistoryError;
use super::exit::Exit;

/// Why a server got no verdict.
pub enum NoReview<'a> {
    Unmeasured(&'a Failure),
    /// `stderr` is that of a baseline's command.
    Unjudged {
        cause: CannotJudge,
        stderr: &'a str,
    },
}

impl Measured {
    /// Judges the server. `lookup` is what the history gave, or why it could not be read.
    pub fn review<'a>(
        &'a self,
        lookup: Result<&'a Lookup, &HistoryError>,
        run_kind: RunKind,
    ) -> Result<Review<'a>, NoReview<'a>> {
        let limits = &self.server.settings.limits;
        let observation = self.outcome.as_ref().map_err(NoReview::Unmeasured)?;
        if let Some(rule) = limits.unrecorded_in(observation) {
            return Err(NoReview::Unjudged {
                cause: CannotJudge::NotRecorded(rule),
                stderr: "",
            });
        }
        let unreadable = |cause: String, stderr| NoReview::Unjudged {
            cause: CannotJudge::UnreadableBaseline(cause),
            stderr,
        };
        let given = match &self.given_baseline {
            Some(GivenBaseline::Unreadable(failure)) => {
                return Err(unreadable(failure.message.clone(), &failure.stderr));
            }
            Some(GivenBaseline::Found(baseline)) => Some(&**baseline),
            _ => None,
        };
        let lookup = lookup.map_err(|cause| unreadable(cause.to_string(), ""))?;
        let baseline = given.or(lookup.baseline.as_ref());
        let mut review = Review::new(
            &self.name,
            observation,
            baseline,
            limits,
            &self.server.secrets,
        )
        .with_tasks(self.server.tasks.as_ref(), &self.server.secrets);
        review.removed_servers = &self.gate_changes.removed_servers;
        review.judge(run_kind);
        if run_kind == RunKind::Proposal {
            let since = SystemTime::now() - Duration::from_hours(24 * RecentGrowth::DAYS);
            review.add_up_growth(
                &lookup.file.history,
                &humantime::format_rfc3339_millis(since).to_string(),
            );
        }
        review.warnings.extend_from_slice(&lookup.warnings);
        match &self.given_baseline {
            Some(GivenBaseline::Absent(warning)) => review.warnings.push(warning.clone()),
            Some(GivenBaseline::Merging) => {
                review.is_growth_judged = false;
                review.warnings.push(Warning::MergeUnderWay);
            }
            Some(GivenBaseline::Broken(failure)) => {
                review.is_growth_judged = false;
                review.judgement.broken_baseline = Some(failure.clone());
            }
            _ => {}
        }
        Ok(review)
    }

    pub fn report(&self, review: Result<Review, NoReview>, how_to_accept: &str) -> ServerReport {
        let run = RunDetails {
            name: &self.name,
            basis: self.server.settings.limits.basis,
            report_only: self.server.settings.report_only,
            how_to_accept,
            provider_counts: &self.provider_counts,
            changed_settings: &self.gate_changes.settings,
            secrets: &self.server.secrets,
        };
        match review {
            Ok(review) => ServerReport::judged(&review, &run)
                .located(|| self.sources())
                .with_edits_at(super::source_lines::locate_edits(
                    review.text_edits(),
                    || self.source_files(),
                )),
            Err(NoReview::Unmeasured(failure)) => {
                let error = ErrorReport {
                    kind: Some(failure.kind),
                    message: failure.message.clone(),
                    stderr: failure.stderr.clone(),
                };
                ServerReport::errored(Some(failure.status(self.server.is_remote())), error, &run)
            }
            Err(NoReview::Unjudged { cause, stderr }) => {
                let error = ErrorReport {
                    kind: None,
                    message: cause.to_string(),
                    stderr: stderr.to_owned(),
                };
                ServerReport::errored(None, error, &run)
            }
        }
    }
}

pub fn exit_of(report: &Report, measured: &[Measured]) -> Exit {
    let of_error = |server: &Measured| {
        server
            .observation()
            .err()
            .map_or(Exit::Error, |error| error.exit())
    };
    let errors = report
        .servers
        .iter()
        .zip(measured)
        .filter(|(report, _)| report.verdict == Verdict::Error)
        .map(|(_, server)| of_error(server));
    let otherwise = if report.succeeds() {
        Exit::Passed
    } else {
        Exit::Failed
    };
    errors
        .chain(report.error.as_ref().map(|_| Exit::Error))
        .max()
        .unwrap_or(otherwise)
}
