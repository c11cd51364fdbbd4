//! Measuring one server, and judging what came of it.

use std::cell::OnceCell;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::given_baselines::GivenBaseline;
use super::history_lookup::{HistoryError, Lookup};
use super::source_lines;
use crate::analysis::prices::Prices;
use crate::analysis::sources::Sources;
use crate::base::error::UsageError;
use crate::base::json::Json;
use crate::clients;
use crate::commands::exit::{Error, Exit};
use crate::formats::measurement::Measurement;
use crate::formats::profile::{Options, Profile};
use crate::formats::report::{ErrorReport, RecentGrowth, Report, RunDetails, ServerReport};
use crate::formats::sizes::ProviderCount;
use crate::gate::{CannotJudge, Review, RunKind, Verdict};
use crate::io::console;
use crate::io::files::{self, FileError};
use crate::io::mcp::{self, LaterLaunches};
use crate::io::providers::Account;
use crate::list::count::Tokenizer;
use crate::list::observation::{ErrorKind, Failure, Observation};
use crate::list::saved::{self, SavedError};
use crate::list::warning::ListWarning;
use crate::settings::{Server, Source};

/// A server, and what came of listing it.
pub struct Measured {
    pub server: Server,
    pub name: String,
    pub date: String,
    pub outcome: Result<Observation, Failure>,
    pub provider_counts: Vec<ProviderCount>,
    /// From `baseline`, `baseline-command` or `against`.
    pub(super) given_baseline: Option<GivenBaseline>,
    sources: OnceCell<Sources>,
}

/// Why a server got no verdict.
pub enum NoReview<'a> {
    Unmeasured(&'a Failure),
    /// `stderr` is that of a baseline's command.
    Unjudged {
        cause: CannotJudge,
        stderr: &'a str,
    },
}

/// Loads the vocabulary and the meta-schema on another thread, so that they are ready by the time a server has started.
pub fn load_vocabulary_meanwhile() {
    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| {
        drop(std::thread::spawn(|| {
            Tokenizer::O200k.vocabulary();
            clients::flaw_in_2020_12(&Json::object([]))
        }))
    });
}

pub fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

pub fn read_saved(path: &Path) -> Result<Observation, Failure> {
    let failure = |kind, error: FileError| Failure::new(kind, error.to_string());
    let unreadable = |error: FileError| {
        if error.is_too_large {
            failure(ErrorKind::TooLarge, error)
        } else {
            failure(ErrorKind::InvalidInput, error)
        }
    };
    if path.is_dir() {
        return super::tool_folder::read(path).map_err(unreadable);
    }
    let text = files::read(path).map_err(unreadable)?;
    saved::read(&text).map_err(|error| match error {
        SavedError::Exceeded(_) => failure(ErrorKind::TooLarge, FileError::new(path, error)),
        SavedError::Partial => failure(ErrorKind::PartialSurface, FileError::new(path, error)),
        _ => failure(ErrorKind::InvalidInput, FileError::new(path, error)),
    })
}

pub fn name_of_file(path: &Path) -> String {
    path.file_stem()
        .filter(|stem| *stem != "-")
        .map_or("server".to_owned(), |stem| {
            stem.to_string_lossy().into_owned()
        })
}

pub(super) async fn observe(source: &Source) -> Result<Observation, Failure> {
    match source {
        Source::Live(target) => mcp::observe(target).await,
        Source::Saved(path) => read_saved(path),
    }
}

impl Measured {
    /// Without `name` or `default_name`, the server goes by its own.
    pub async fn take(server: Server, default_name: Option<&str>) -> Self {
        let (first, later) = Self::launch_once(server, default_name).await;
        first.confirm(later).await
    }

    /// Also gives what `confirm` needs, if there is a list to confirm.
    pub(super) async fn launch_once(
        server: Server,
        default_name: Option<&str>,
    ) -> (Self, Option<LaterLaunches>) {
        load_vocabulary_meanwhile();
        let settings = &server.settings;
        if let Some(settle) = settings.launch.settle
            && settle > settings.launch.timeout
        {
            console::warn(&format!(
                "`settle` is {}, which is longer than `timeout`, so each launch waits out the timeout. A bare number below 1000 is seconds; write `500ms` for half a second.",
                humantime::format_duration(settle)
            ));
        }
        let (outcome, later) = match &server.source {
            Source::Saved(path) => (read_saved(path), None),
            Source::Live(target) => match mcp::first_launch(target).await {
                Ok((observation, later)) => (Ok(observation), Some(later)),
                Err(failure) => (Err(failure), None),
            },
        };
        (Self::new(server, default_name, outcome), later)
    }

    /// Finishes the measurement. Without `later`, the first launch stands alone.
    pub(super) async fn confirm(mut self, later: Option<LaterLaunches>) -> Self {
        self.outcome = match (self.outcome, &self.server.source, later) {
            (Ok(first), Source::Live(target), Some(later)) => {
                mcp::confirm(target, first, later).await
            }
            (outcome, ..) => outcome,
        };
        if let Ok(Observation { counted, facts }) = &mut self.outcome
            && self.server.secrets.appear_in(&counted.capture.stored())
        {
            facts.warnings.push(ListWarning::HoldsASecret);
        }
        self
    }

    pub fn new(
        server: Server,
        default_name: Option<&str>,
        outcome: Result<Observation, Failure>,
    ) -> Self {
        let own = outcome
            .as_ref()
            .ok()
            .and_then(|observation| observation.facts.server_name.as_deref());
        let name = server
            .settings
            .name
            .as_deref()
            .or(default_name)
            .or(own)
            .map(str::to_owned)
            .unwrap_or_else(|| match &server.source {
                Source::Saved(path) => name_of_file(path),
                Source::Live(_) => "server".to_owned(),
            });
        Self {
            server,
            name,
            date: now(),
            outcome,
            provider_counts: Vec::new(),
            given_baseline: None,
            sources: OnceCell::new(),
        }
    }

    /// The repository is searched when this is first asked for.
    pub fn sources(&self) -> &Sources {
        let settings = &self.server.settings;
        let saved_lists: Vec<_> = settings
            .launch
            .from
            .iter()
            .chain(&settings.baseline)
            .map(Path::new)
            .collect();
        self.sources.get_or_init(|| match &self.outcome {
            Ok(observation) => source_lines::find(
                &observation.counted.capture,
                &settings.launch.working_directory,
                &saved_lists,
            ),
            Err(_) => Sources::default(),
        })
    }

    pub fn needs_history(&self) -> bool {
        self.outcome.is_ok() && self.server.baseline.is_none()
    }

    /// The list, for a command that cannot go on without one.
    pub fn observation(&self) -> Result<&Observation, Error> {
        self.outcome.as_ref().map_err(|failure| {
            let message = self.server.secrets.scrub(&failure.message);
            match self.server.source {
                // Only a build can make a saved list unreachable.
                Source::Saved(_) if failure.kind != ErrorKind::Unreachable => {
                    Error::Usage(UsageError::new(message))
                }
                _ => Error::Server(Failure {
                    message,
                    ..failure.clone()
                }),
            }
        })
    }

    /// The warnings about the list, ready to print.
    pub fn warnings(&self) -> Vec<String> {
        let warnings = self
            .outcome
            .iter()
            .flat_map(|observation| &observation.facts.warnings);
        warnings
            .map(|warning| self.server.secrets.scrub(&warning.to_string()))
            .collect()
    }

    pub fn measurement(&self) -> Measurement {
        let provenance = self.server.provenance(&self.name, self.date.clone());
        match &self.outcome {
            Ok(observation) => Measurement::of(observation, provenance, &self.server.secrets),
            Err(failure) => Measurement::of_failure(failure, provenance, &self.server.secrets),
        }
    }

    pub fn profile(
        &self,
        tokenizer: Tokenizer,
        context: i64,
        prices: &Prices,
    ) -> Result<Profile, Error> {
        let limits = &self.server.settings.limits;
        let options = Options {
            name: &self.name,
            tokenizer,
            clients: &limits.clients,
            ignore: &limits.ignore,
            context,
            prices,
            provider_counts: &self.provider_counts,
            remote: self.server.is_remote(),
        };
        let profile = Profile::of(self.observation()?, &options, &self.server.secrets);
        Ok(profile.located(self.sources()))
    }

    /// Asks each provider's API to count the list.
    pub async fn with_provider_counts(mut self, accounts: &[Account]) -> Self {
        if let Ok(observation) = &self.outcome {
            let tools = observation.counted.capture.tools();
            let counts = accounts
                .iter()
                .map(|account| account.count(tools, &self.server.secrets));
            self.provider_counts = futures_util::future::join_all(counts).await;
        }
        self
    }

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
            Some(GivenBaseline::Absent(_)) | None => None,
        };
        let lookup = lookup.map_err(|cause| unreadable(cause.to_string(), ""))?;
        let baseline = given.or(lookup.baseline.as_ref());
        let mut review = Review::new(
            &self.name,
            observation,
            baseline,
            limits,
            &self.server.secrets,
        );
        review.judge(run_kind);
        if run_kind == RunKind::Proposal {
            let since = SystemTime::now() - Duration::from_hours(24 * RecentGrowth::DAYS);
            review.add_up_growth(
                &lookup.file.history,
                &humantime::format_rfc3339_millis(since).to_string(),
            );
        }
        review.warnings.extend_from_slice(&lookup.warnings);
        if let Some(GivenBaseline::Absent(warning)) = &self.given_baseline {
            review.warnings.push(warning.clone());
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
            secrets: &self.server.secrets,
        };
        match review {
            Ok(review) => ServerReport::judged(&review, &run).located(|| self.sources()),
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
