//! One server, and what came of listing it.

use std::cell::OnceCell;
use std::path::Path;
use std::time::SystemTime;

use mcp_cost_core::clients;
use mcp_cost_core::clients::Listing;
use mcp_cost_core::error::UsageError;
use mcp_cost_core::formats::badge::Badge;
use mcp_cost_core::formats::measurement::Measurement;
use mcp_cost_core::formats::profile::{Options, Profile};
use mcp_cost_core::formats::sizes::ProviderCount;
use mcp_cost_core::gate::GateChanges;
use mcp_cost_core::json::Json;
use mcp_cost_core::list::observation::{ErrorKind, Failure, Observation};
use mcp_cost_core::list::warning::ListWarning;
use mcp_cost_core::pricing::prices::Prices;
use mcp_cost_core::source_lines::Sources;
use mcp_cost_core::tasks::TaskReview;
use mcp_cost_core::tokens::{Tokenizer, claude};
use mcp_cost_io::providers::Account;
use mcp_cost_io::{console, mcp};

use super::baseline::GivenBaseline;
use super::exit::Error;
use super::source_lines::{self, SourceFiles};
use super::{name_of_file, read_saved};
use crate::settings::{Server, Source};

/// A server, and what came of listing it.
pub struct Measured {
    pub server: Server,
    pub name: String,
    pub date: String,
    pub outcome: Result<Observation, Failure>,
    pub provider_counts: Vec<ProviderCount>,
    pub gate_changes: GateChanges,
    /// From `baseline`, `baseline-command` or `against`.
    pub(super) given_baseline: Option<GivenBaseline>,
    sources: OnceCell<Sources>,
}

/// Prepares the tokenizers and the meta-schemas, which is done once.
fn warm_up() {
    claude::warm_up();
    Tokenizer::O200k.count("warm up");
    let empty = Json::object([]);
    clients::flaw_in_2020_12(&empty);
    clients::flaw_in_draft_7(&empty);
}

pub fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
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
        let launch = server.launch();
        if let Some(settle) = launch.settle.filter(|settle| *settle > launch.timeout) {
            console::warn(&format!(
                "`settle` is {}, which is longer than `timeout`, so we listen only for that long. A bare number is seconds; write `500ms` for half a second.",
                humantime::format_duration(settle)
            ));
        }
        let mut outcome = match &server.source {
            // Warm up on this idle thread: a new one would compete with the server for a core.
            Source::Live(target) => {
                tokio::join!(biased; mcp::observe(target), async { warm_up() }).0
            }
            Source::Saved(path) => read_saved(path),
        };
        if let Ok(observation) = &mut outcome
            && let Err(failure) = super::fixtures::size_fixtures(&server.settings, observation)
        {
            outcome = Err(failure);
        }
        if let Ok(Observation { counted, facts }) = &mut outcome
            && !server.secrets.is_empty()
            && server.secrets.appear_in(&counted.capture.stored())
        {
            facts.warnings.push(ListWarning::HoldsASecret);
        }
        Self::new(server, default_name, outcome)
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
            gate_changes: GateChanges::default(),
            given_baseline: None,
            sources: OnceCell::new(),
        }
    }

    /// For the repository's own server, which the repository may ship as a plugin.
    pub fn in_its_plugin(mut self) -> Self {
        if let Ok(observation) = &mut self.outcome {
            let folder = Path::new(&self.server.settings.launch.working_directory);
            observation.facts.installation.plugin = super::agent_plugin::find(folder, &self.name);
        }
        self
    }

    pub fn source_files(&self) -> Option<SourceFiles> {
        let settings = &self.server.settings;
        let saved_lists: Vec<_> = settings
            .launch
            .from
            .iter()
            .chain(&settings.baseline)
            .map(Path::new)
            .collect();
        SourceFiles::around(&settings.launch.working_directory, &saved_lists)
    }

    /// The repository is searched when this is first asked for.
    pub fn sources(&self) -> &Sources {
        self.sources.get_or_init(|| match &self.outcome {
            Ok(observation) => {
                source_lines::locate_tools(&observation.counted.capture, self.source_files())
            }
            Err(_) => Sources::default(),
        })
    }

    pub fn badge(&self) -> Badge {
        Badge::new(
            &self.server.settings.badge_label,
            self.outcome
                .as_ref()
                .ok()
                .map(|observation| observation.counted.wire),
        )
    }

    pub fn needs_history(&self) -> bool {
        self.outcome.is_ok() && self.server.baseline.is_none()
    }

    /// The list, for a command that cannot go on without one.
    pub fn observation(&self) -> Result<&Observation, Error> {
        self.outcome.as_ref().map_err(|failure| {
            let message = self.server.secrets.scrub(&failure.message);
            match self.server.source {
                // For a saved list, `Unreachable` means a failed build, which is no usage error.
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
        let drifts = self.provider_counts.iter().filter_map(ProviderCount::drift);
        warnings
            .map(ToString::to_string)
            .chain(drifts)
            .map(|warning| self.server.secrets.scrub(&warning))
            .collect()
    }

    pub fn measurement(&self) -> Measurement {
        let provenance = self.server.provenance(&self.name, self.date.clone());
        match &self.outcome {
            Ok(observation) => {
                Measurement::from_observation(observation, provenance, &self.server.secrets)
            }
            Err(failure) => Measurement::from_failure(failure, provenance, &self.server.secrets),
        }
    }

    /// What the clients' searches make of its tasks. `None` if it has none, or gave no list.
    pub fn tasks(&self) -> Option<TaskReview<'_>> {
        let listing = Listing::observed(&self.name, self.outcome.as_ref().ok()?);
        let Server {
            tasks,
            settings,
            secrets,
            ..
        } = &self.server;
        Some(TaskReview::new(
            tasks.as_ref()?,
            &settings.limits.clients,
            listing,
            None,
            secrets,
        ))
    }

    pub fn profile(
        &self,
        tasks: Option<&TaskReview>,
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
            tasks,
            context,
            prices,
            provider_counts: &self.provider_counts,
            remote: self.server.is_remote(),
        };
        let profile = Profile::build(self.observation()?, &options, &self.server.secrets);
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
}
