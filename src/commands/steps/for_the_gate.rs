//! Measuring a run's servers while their baselines are read, with no launch that is not needed.

use std::num::NonZero;

use futures_util::{StreamExt, stream};
use tokio::sync::Mutex;

use super::given_baselines::{GivenBaseline, GivenBaselines};
use super::history_lookup::Lookup;
use super::{Builds, Measured};
use crate::settings::{Server, ServerSettings};

/// A server, and what the history gave for it. That is `None` where the history was not asked.
pub type WithHistory = (Measured, Option<Result<Lookup, String>>);

pub struct Measuring<'a, LookUp> {
    pub default_name: Option<&'a str>,
    /// `None` where the servers are built already.
    pub builds: Option<Mutex<Builds>>,
    pub baselines: Mutex<GivenBaselines<'a>>,
    /// Reads the history of the server with this name.
    pub look_up: LookUp,
}

impl<LookUp: AsyncFn(&str) -> Result<Lookup, String>> Measuring<'_, LookUp> {
    /// In the order of `servers`.
    pub async fn all(&self, servers: Vec<Server>) -> Vec<WithHistory> {
        let settings: Vec<_> = servers
            .iter()
            .map(|server| server.settings.clone())
            .collect();
        let is_independent =
            |(index, _): &(usize, Server)| settings.len() > 1 && !may_disturb(*index, &settings);
        let (together, alone): (Vec<_>, Vec<_>) =
            servers.into_iter().enumerate().partition(is_independent);
        // A build may write what another server reads, so all come first.
        if let Some(builds) = &self.builds {
            for (_, server) in &together {
                // The failure is remembered, and reported when the server is measured.
                let _ = builds.lock().await.build(server).await;
            }
        }
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        let launches =
            stream::iter(together).map(async |(index, server)| (index, self.one(server).await));
        let mut all = Vec::new();
        for (index, (measured, lookup)) in
            launches.buffer_unordered(cores).collect::<Vec<_>>().await
        {
            // Servers can meet in ways that no setting shows, such as a port or a lock.
            let is_sound = measured
                .outcome
                .as_ref()
                .is_ok_and(|observation| !observation.facts.dynamic);
            all.push((
                index,
                if is_sound {
                    (measured, lookup)
                } else {
                    self.one(measured.server).await
                },
            ));
        }
        for (index, server) in alone {
            all.push((index, self.one(server).await));
        }
        all.sort_by_key(|(index, _)| *index);
        all.into_iter().map(|(_, measured)| measured).collect()
    }

    async fn one(&self, server: Server) -> WithHistory {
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
        let ((measured, later), mut lookup) =
            tokio::join!(biased; Measured::launch_once(server, self.default_name), early_lookup);
        if lookup.is_none() && measured.needs_history() {
            lookup = Some((self.look_up)(&measured.name).await);
        }
        let lookup = lookup.map(|found| Ok(found?.beside(&measured)));
        let measured = self.baselines.lock().await.add_to(measured).await;
        let baseline = match (&measured.given_baseline, &lookup) {
            (Some(GivenBaseline::Found(baseline)), _) => Some(&**baseline),
            (_, Some(Ok(lookup))) => lookup.baseline.as_ref(),
            _ => None,
        };
        let is_unchanged = match (baseline, &measured.outcome) {
            (Some(baseline), Ok(now)) => baseline
                .counted
                .capture
                .is_the_same_as(&now.counted.capture),
            _ => false,
        };
        let later = if is_unchanged && !measured.server.settings.launches_is_set {
            None
        } else {
            later
        };
        (measured.confirm(later).await, lookup)
    }
}

fn may_disturb(index: usize, all: &[ServerSettings]) -> bool {
    let server = &all[index];
    let listens = server.url.is_some() && !server.command.is_empty();
    let starts_a_baseline = server.against.is_some() || !server.baseline_command.is_empty();
    let shares_files = all.iter().enumerate().any(|(position, other)| {
        position != index
            && other.working_directory == server.working_directory
            && (other.command == server.command || other.build != server.build)
    });
    listens
        || starts_a_baseline
        || shares_files
        || server.from.is_some()
        || !server.probes.is_empty()
}
