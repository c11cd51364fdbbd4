//! Measuring a run's servers while their baselines are read.

use std::collections::BTreeMap;
use std::num::NonZero;

use futures_util::{StreamExt, stream};
use indexmap::IndexMap;
use tokio::sync::Mutex;

use super::baseline::given::GivenBaselines;
use super::baseline::history::Lookup;
use super::baseline::history_error::HistoryError;
use super::builds::BuildStep;
use super::{Builds, Measured};
use crate::settings::{Server, ServerSettings};

/// A server, and what the history gave for it. That is `None` where the history was not asked.
pub type WithHistory = (Measured, Option<Result<Lookup, HistoryError>>);

pub struct Measuring<'a, LookUp> {
    pub default_name: Option<&'a str>,
    /// `None` where the servers are built already.
    pub builds: Option<Mutex<Builds>>,
    pub baselines: Mutex<GivenBaselines<'a>>,
    /// Reads the history of the server with this name.
    pub look_up: LookUp,
}

impl<LookUp: AsyncFn(&str) -> Result<Lookup, HistoryError>> Measuring<'_, LookUp> {
    /// In the order of `servers`.
    pub async fn all(&self, servers: Vec<Server>) -> Vec<WithHistory> {
        let is_the_only_one = servers.len() == 1;
        // One build may overwrite another's output, so the servers of each are measured before the next.
        let mut by_build: IndexMap<Option<BuildStep>, Vec<(usize, Server)>> = IndexMap::new();
        for (position, server) in servers.into_iter().enumerate() {
            let build = self
                .builds
                .as_ref()
                .and(BuildStep::to_build(server.launch()));
            by_build.entry(build).or_default().push((position, server));
        }
        // A server without a build of its own may read what another's writes, so those come last.
        by_build.sort_by_key(|build, _| build.is_none());
        let mut all: BTreeMap<_, WithHistory> = BTreeMap::new();
        for servers in by_build.into_values() {
            all.extend(self.measure_one_build(servers, is_the_only_one).await);
        }
        // An earlier commit's build may overwrite what the working tree's servers need, so it comes last.
        let mut baselines = self.baselines.lock().await;
        for (measured, _) in all.values_mut() {
            baselines.add_to(measured).await;
        }
        all.into_values().collect()
    }

    /// Each server comes with its position in the run, which it keeps.
    async fn measure_one_build(
        &self,
        servers: Vec<(usize, Server)>,
        is_the_only_one: bool,
    ) -> Vec<(usize, WithHistory)> {
        let settings: Vec<_> = servers.iter().map(|(_, server)| &server.settings).collect();
        let must_be_alone: Vec<_> = (0..settings.len())
            .map(|index| must_run_alone(index, &settings))
            .collect();
        let mut together = Vec::new();
        let mut alone = Vec::new();
        for (server, is_alone) in servers.into_iter().zip(must_be_alone) {
            if is_alone {
                alone.push(server)
            } else {
                together.push(server)
            }
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let launches = stream::iter(together)
            .map(async |(position, server)| (position, self.with_its_history(server, false).await));
        let mut all = Vec::new();
        for (position, (measured, lookup)) in
            launches.buffer_unordered(cores).collect::<Vec<_>>().await
        {
            // Servers can meet in ways that no setting shows, such as a port or a lock. So one that
            // failed, or whose lists differed, is measured again by itself.
            if measured
                .outcome
                .as_ref()
                .is_ok_and(|list| !list.facts.dynamic)
            {
                all.push((position, (measured, lookup)));
            } else {
                alone.push((position, measured.server));
            }
        }
        for (position, server) in alone {
            all.push((
                position,
                self.with_its_history(server, is_the_only_one).await,
            ));
        }
        all
    }

    /// `installs_its_baseline` installs the baseline's dependencies meanwhile. Set it only if no
    /// build of the working tree follows.
    async fn with_its_history(&self, server: Server, installs_its_baseline: bool) -> WithHistory {
        if let Some(builds) = &self.builds
            && let Err(failure) = builds.lock().await.build(&server).await
        {
            return (Measured::new(server, self.default_name, Err(failure)), None);
        }
        let known_name = server
            .settings
            .name
            .as_deref()
            .or(self.default_name)
            .map(str::to_owned);
        let uses_history = server.baseline.is_none();
        let early_lookup = async {
            match known_name {
                Some(name) if uses_history => Some((self.look_up)(&name).await),
                _ => None,
            }
        };
        let (settings, secrets) = (server.settings.clone(), server.secrets.clone());
        let install = async {
            if installs_its_baseline {
                let mut baselines = self.baselines.lock().await;
                baselines.install_early(&settings, &secrets).await;
            }
        };
        // Git blocks this thread, so it must be done before the server's time starts to run.
        let ((), measured, mut lookup) =
            tokio::join!(biased; install, Measured::take(server, self.default_name), early_lookup);
        if lookup.is_none() && measured.needs_history() {
            lookup = Some((self.look_up)(&measured.name).await);
        }
        let lookup = lookup.map(|found| Ok(found?.beside(&measured)));
        (measured.in_its_plugin(), lookup)
    }
}

fn must_run_alone(index: usize, all: &[&ServerSettings]) -> bool {
    let server = all[index];
    let mut others = all[..index].iter().chain(&all[index + 1..]);
    all.len() == 1
        || server.launch.from.is_some()
        || !server.probes.is_empty()
        || others.any(|other| server.launch.may_disturb(&other.launch))
}
