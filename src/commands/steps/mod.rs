//! The steps that `check` and `action` share: measuring, finding the baseline, and judging.

pub mod group;
pub mod history_lookup;
pub mod results;

use std::path::Path;
use std::time::SystemTime;

use wildmatch::WildMatch;

use crate::analysis::estimate::ProviderCount;
use crate::commands::exit::{Exit, Stop};
use crate::formats::measurement::Measurement;
use crate::formats::report::{self, Baseline, ErrorReport, Report, Review, ServerReport, Verdict};
use crate::gate::RunKind;
use crate::io::files::{self, FileError};
use crate::io::providers::Account;
use crate::list::count::Tokenizer;
use crate::list::observation::{ErrorKind, Failure, Observation};
use crate::list::saved::{self, SavedError};
use crate::list::warning::ListWarning;
use crate::settings::{Server, Settings, Source};
use history_lookup::Lookup;

/// A server, and what came of listing it.
pub struct Measured {
    pub server: Server,
    pub name: String,
    pub date: String,
    pub outcome: Result<Observation, Failure>,
    /// From `baseline` or `baseline-command`.
    given_baseline: Option<Result<Baseline, Failure>>,
}

/// Hides the vocabulary's loading behind a server's start.
pub fn load_vocabulary_meanwhile() {
    static STARTED: std::sync::Once = std::sync::Once::new();
    STARTED.call_once(|| drop(std::thread::spawn(|| _ = Tokenizer::O200k.vocabulary())));
}

pub fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

pub fn read_saved(path: &Path) -> Result<Observation, Failure> {
    let failure = |kind, error: FileError| Failure::new(kind, error.to_string());
    let text = files::read(path).map_err(|error| {
        failure(if error.is_too_large { ErrorKind::TooLarge } else { ErrorKind::InvalidInput }, error)
    })?;
    saved::read(&text).map_err(|error| match error {
        SavedError::Exceeded(_) => failure(ErrorKind::TooLarge, FileError::new(path, error)),
        SavedError::Partial => failure(ErrorKind::PartialSurface, FileError::new(path, error)),
        _ => failure(ErrorKind::InvalidInput, FileError::new(path, error)),
    })
}

pub fn name_of_file(path: &Path) -> String {
    path.file_stem()
        .filter(|stem| *stem != "-")
        .map_or("server".to_owned(), |stem| stem.to_string_lossy().into_owned())
}

async fn observe(source: &Source) -> Result<Observation, Failure> {
    match source {
        Source::Live(target) => crate::io::mcp::observe(target).await,
        Source::Saved(path) => read_saved(path),
    }
}

impl Measured {
    /// Without `name` or `default_name`, the server goes by its own.
    pub async fn take(server: Server, default_name: Option<&str>) -> Self {
        load_vocabulary_meanwhile();
        let mut outcome = observe(&server.source).await;
        if let Ok(Observation { counted, facts }) = &mut outcome
            && server.secrets.appear_in(&counted.capture.stored())
        {
            facts.warnings.push(ListWarning::HoldsASecret);
        }
        let own = outcome.as_ref().ok().and_then(|observation| observation.facts.server_name.as_deref());
        let name =
            server.settings.text("name").or(default_name).or(own).map(str::to_owned).unwrap_or_else(|| {
                match &server.source {
                    Source::Saved(path) => name_of_file(path),
                    Source::Live(_) => "server".to_owned(),
                }
            });
        Self { server, name, date: now(), outcome, given_baseline: None }
    }

    pub async fn with_given_baseline(mut self) -> Self {
        if let Some((source, words)) = self.server.baseline.as_ref().filter(|_| self.outcome.is_ok()) {
            self.given_baseline = Some(
                observe(source).await.map(|observation| Baseline::given(observation.counted, words.clone())),
            );
        }
        self
    }

    pub fn needs_history(&self) -> bool {
        self.outcome.is_ok() && self.server.baseline.is_none()
    }

    /// The list, for a command that cannot go on without one.
    pub fn observation(&self) -> Result<&Observation, Stop> {
        self.outcome.as_ref().map_err(|failure| {
            let exit = if matches!(self.server.source, Source::Saved(_)) { Exit::Usage } else { Exit::Error };
            Stop { exit, message: self.server.secrets.scrub(&failure.message), log: failure.stderr.clone() }
        })
    }

    /// The warnings about the list, ready to print.
    pub fn warnings(&self) -> Vec<String> {
        let warnings = self.outcome.iter().flat_map(|observation| &observation.facts.warnings);
        warnings.map(|warning| self.server.secrets.scrub(&warning.to_string())).collect()
    }

    pub fn measurement(&self) -> Measurement {
        let provenance = self.server.provenance(&self.name, self.date.clone());
        match &self.outcome {
            Ok(observation) => Measurement::of(observation, provenance, &self.server.secrets),
            Err(failure) => Measurement::of_failure(failure, provenance, &self.server.secrets),
        }
    }

    pub async fn provider_counts(&self, accounts: &[Account]) -> Vec<ProviderCount> {
        let Ok(observation) = &self.outcome else { return Vec::new() };
        futures_util::future::join_all(
            accounts
                .iter()
                .map(|account| account.count(observation.counted.capture.tools(), &self.server.secrets)),
        )
        .await
    }

    /// Judges the server. `lookup` is what the history gave, or why it could not be read.
    pub fn review(&self, lookup: Result<&Lookup, &String>, run_kind: RunKind) -> ServerReport {
        let Self { server, name, .. } = self;
        let errored = |status, kind, message, stderr: &str| {
            report::errored(
                name,
                status,
                ErrorReport { kind, message, stderr: stderr.to_owned() },
                &server.secrets,
            )
        };
        let unreadable = |cause: &str, stderr| {
            errored(
                None,
                None,
                format!("The baseline cannot be read, so nothing was judged. {cause}"),
                stderr,
            )
        };
        let observation = match &self.outcome {
            Ok(observation) => observation,
            Err(failure) => {
                return errored(
                    Some(failure.status(server.is_remote())),
                    Some(failure.kind),
                    failure.message.clone(),
                    &failure.stderr,
                );
            }
        };
        if let Some(setting) = server.limits.unknowable(observation) {
            let message = format!(
                "`{setting}` cannot be judged, since the saved list does not record what it needs. Measure the server itself, or remove the setting."
            );
            return errored(None, None, message, "");
        }
        let (baseline, notes) = match (&self.given_baseline, lookup) {
            (Some(Err(failure)), _) => return unreadable(&failure.message, &failure.stderr),
            (_, Err(cause)) => return unreadable(cause, ""),
            (Some(Ok(baseline)), _) => (Some(baseline), &[][..]),
            (None, Ok(lookup)) => (lookup.baseline.as_ref(), &lookup.notes[..]),
        };
        let mut report = report::judged(&Review {
            name,
            observation,
            baseline,
            limits: &server.limits,
            run_kind,
            secrets: &server.secrets,
        });
        report.report_only = server.settings.switch("fail") == Some(false);
        report.warnings.extend_from_slice(notes);
        report
    }
}

pub fn exit_of(report: &Report, measured: &[Measured]) -> Exit {
    let of_error = |server: &Measured| server.observation().err().map_or(Exit::Error, |stop| stop.exit);
    let errors = report
        .servers
        .iter()
        .zip(measured)
        .filter(|(report, _)| report.verdict == Verdict::Error)
        .map(|(_, server)| of_error(server));
    let otherwise = if report.succeeds() { Exit::Passed } else { Exit::Failed };
    errors.chain(report.error.as_ref().map(|_| Exit::Error)).max().unwrap_or(otherwise)
}

/// The branches whose runs publish.
pub struct PublishingBranches(Vec<String>);

impl PublishingBranches {
    pub fn new(settings: &Settings, default_branch: impl FnOnce() -> String) -> Self {
        let named: Vec<_> = settings
            .list("publish-from")
            .iter()
            .map(|branch| branch.trim_start_matches("refs/heads/").to_owned())
            .collect();
        Self(if named.is_empty() { vec![default_branch()] } else { named })
    }

    pub fn include(&self, branch: &str) -> bool {
        self.0.iter().any(|glob| WildMatch::new(glob).matches(branch))
    }

    pub fn first(&self) -> &str {
        &self.0[0]
    }

    pub fn moves_the_badge(&self, branch: &str) -> bool {
        WildMatch::new(self.first()).matches(branch)
    }
}
