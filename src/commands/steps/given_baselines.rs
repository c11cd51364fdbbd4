//! The baselines that a setting names: a file, a results folder, a command or a git ref.

use std::path::{Path, PathBuf};

use super::Measured;
use super::earlier::EarlierLists;
use super::measured::observe;
use super::read_saved;
use crate::base::error::UsageError;
use crate::base::words::quoted;
use crate::formats::layout::{Layout, MEASUREMENT, RESULTS};
use crate::gate::{Baseline, BaselineOrigin, Warning};
use crate::io::files;
use crate::list::observation::{ErrorKind, Failure};
use crate::settings::{BaselineSource, Server, Source};

pub enum GivenBaseline {
    Found(Box<Baseline>),
    /// The server is newer than what it is compared with.
    Absent(Warning),
    Unreadable(Failure),
}

/// Where a job can fetch the commits that its checkout lacks.
pub struct Origin<'a> {
    pub server_url: &'a str,
    pub token: Option<&'a str>,
}

pub struct GivenBaselines<'a> {
    /// Only if a server has `against`.
    earlier: Option<EarlierLists>,
    /// Taken when its commits are fetched.
    origin: Option<Origin<'a>>,
}

impl<'a> GivenBaselines<'a> {
    /// Refuses what cannot work before anything is built.
    pub fn new(servers: &[Server], origin: Option<Origin<'a>>) -> Result<Self, UsageError> {
        let mut earlier = None;
        for server in servers {
            let Some(BaselineSource::Ref(reference)) = &server.baseline else {
                continue;
            };
            EarlierLists::check_is_local(&server.settings, "against")?;
            let lists = earlier.insert(EarlierLists::new("against")?);
            if origin.is_none() && lists.commits.to_compare_with(reference).is_none() {
                return Err(UsageError::new(unknown_ref(reference)));
            }
        }
        Ok(Self { earlier, origin })
    }

    pub async fn add_to(&mut self, mut measured: Measured) -> Measured {
        if measured.outcome.is_ok() {
            measured.given_baseline = match &measured.server.baseline {
                None => None,
                Some(BaselineSource::List(source, words)) => {
                    Some(of_list(source, words, &measured.name).await)
                }
                Some(BaselineSource::Ref(reference)) => {
                    let found = self.at_ref(reference, &measured.server).await;
                    Some(found.unwrap_or_else(GivenBaseline::Unreadable))
                }
            };
        }
        if let (Some(GivenBaseline::Found(baseline)), Ok(now)) =
            (&mut measured.given_baseline, &measured.outcome)
        {
            baseline.convert_like(now);
        }
        measured
    }

    async fn at_ref(&mut self, reference: &str, server: &Server) -> Result<GivenBaseline, Failure> {
        let unreadable = |message| Failure::new(ErrorKind::InvalidInput, message);
        let earlier = self
            .earlier
            .as_mut()
            .ok_or_else(|| unreadable(unknown_ref(reference)))?;
        if earlier.commits.to_compare_with(reference).is_none()
            && let Some(Origin { server_url, token }) = self.origin.take()
        {
            earlier.commits = earlier.commits.of_its_origin(server_url, token).map_err(|cause| {
                let cause = server.secrets.quote(&cause.to_string());
                unreadable(format!("{} cannot be fetched: {cause}. Give `actions/checkout` the input `fetch-depth: 0`.", quoted(reference)))
            })?;
        }
        // In a copy of the remote, its branches are local ones.
        let commit = [reference, reference.trim_start_matches("origin/")]
            .into_iter()
            .find_map(|name| earlier.commits.to_compare_with(name));
        let commit = commit.ok_or_else(|| unreadable(unknown_ref(reference)))?;
        let list = earlier
            .at(&commit, &server.settings)
            .await
            .map_err(|failure| Failure {
                message: format!("At {}: {}", quoted(reference), failure.message),
                ..failure
            })?;
        Ok(match list {
            None => GivenBaseline::Absent(Warning::ServerIsNewerThan(reference.to_owned())),
            Some(list) => GivenBaseline::Found(Box::new(Baseline {
                origin: BaselineOrigin::Ref {
                    name: reference.to_owned(),
                    commit,
                },
                ..Baseline::given(list, String::new())
            })),
        })
    }
}

fn unknown_ref(reference: &str) -> String {
    format!(
        "`--against` names {}, which is no branch, tag or commit that shares history with `HEAD`. Check the name, or run `git fetch`, with `--unshallow` in a shallow clone.",
        quoted(reference)
    )
}

async fn of_list(source: &Source, words: &str, name: &str) -> GivenBaseline {
    let results = match source {
        Source::Saved(path) => results_in(path),
        Source::Live(_) => None,
    };
    let list = match results.map(|folder| folder.join(Layout::of(name).slug).join(MEASUREMENT)) {
        None => observe(source).await,
        Some(file) if file.exists() => read_saved(&file),
        Some(_) => return GivenBaseline::Absent(Warning::ServerIsNewerThan(words.to_owned())),
    };
    match list {
        Ok(list) => GivenBaseline::Found(Box::new(Baseline::given(list, words.to_owned()))),
        Err(failure) => GivenBaseline::Unreadable(failure),
    }
}

/// The folder that has a measurement for each server, if `path` is such a folder or holds one.
fn results_in(path: &Path) -> Option<PathBuf> {
    [path.join(RESULTS), path.to_owned()]
        .into_iter()
        .find(|folder| {
            let servers = files::folders_in(folder).unwrap_or_default();
            servers
                .iter()
                .any(|server| folder.join(server).join(MEASUREMENT).is_file())
        })
}
