//! The baselines that a setting names: a file, a results folder, a command or a git ref.

use std::path::{Path, PathBuf};

use mcp_cost_core::error::UsageError;
use mcp_cost_core::formats::layout::{Layout, MEASUREMENT, RESULTS};
use mcp_cost_core::gate::{Baseline, BaselineOrigin, Warning};
use mcp_cost_core::list::observation::{ErrorKind, Failure};
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::text::phrases::quoted;
use mcp_cost_io::files;

use super::GivenBaseline;
use super::git_ref::EarlierLists;
use crate::run::measured::observe;
use crate::run::{Measured, read_saved};
use crate::settings::{BaselineSource, Resolved, Server, ServerSettings, Source};

/// Where a job can fetch the commits that its checkout lacks.
pub struct Origin<'a> {
    pub server_url: &'a str,
    pub token: Option<&'a str>,
    /// For a push: its branch, and the commit that the branch was at before.
    pub pushed: Option<(&'a str, &'a str)>,
}

pub struct GivenBaselines<'a> {
    /// Only if a server has `against`.
    earlier: Option<EarlierLists<'a>>,
    pushed: Option<(&'a str, &'a str)>,
    /// Taken when its commits are fetched.
    origin: Option<Origin<'a>>,
}

impl<'a> GivenBaselines<'a> {
    /// Refuses what cannot work before anything is built.
    pub fn new(
        resolved: &'a Resolved,
        servers: &[Server],
        origin: Option<Origin<'a>>,
    ) -> Result<Self, UsageError> {
        let mut earlier = None;
        for server in servers {
            let Some(BaselineSource::Ref(reference)) = &server.baseline else {
                continue;
            };
            EarlierLists::check_is_local(server.launch(), "against")?;
            let lists = earlier.insert(EarlierLists::new("against", resolved)?);
            if origin.is_none() && lists.commits.to_compare_with(reference).is_none() {
                return Err(UsageError::new(unknown_ref(reference)));
            }
        }
        Ok(Self {
            earlier,
            pushed: origin.as_ref().and_then(|origin| origin.pushed),
            origin,
        })
    }

    /// The part of building an earlier commit that cannot disturb today's server.
    pub async fn install_early(&mut self, settings: &ServerSettings, secrets: &Secrets) {
        if let Some(reference) = &settings.against
            && let Ok(commit) = self.commit_of(reference, secrets)
            && let Some(earlier) = &mut self.earlier
            && !earlier.commits.is_merging()
        {
            earlier.install_early(&commit, settings).await;
        }
    }

    pub async fn add_to(&mut self, measured: &mut Measured) {
        let Ok(now) = &measured.outcome else {
            return;
        };
        let mut given = match &measured.server.baseline {
            None => None,
            Some(BaselineSource::List(source, words)) => {
                Some(take_as_baseline(source, words, &measured.name).await)
            }
            Some(BaselineSource::Ref(reference)) => {
                let found = self.at_ref(reference, &measured.server).await;
                found.unwrap_or_else(|cause| Some(GivenBaseline::Unreadable(cause)))
            }
        };
        if let Some(GivenBaseline::Found(baseline)) = &mut given {
            baseline.convert_like(now);
        }
        measured.given_baseline = given;
    }

    async fn at_ref(
        &mut self,
        reference: &str,
        server: &Server,
    ) -> Result<Option<GivenBaseline>, Failure> {
        let commit = self.commit_of(reference, &server.secrets)?;
        let Some(earlier) = &mut self.earlier else {
            return Ok(None);
        };
        if reference == "HEAD" && earlier.commits.is_merging() {
            return Ok(Some(GivenBaseline::Merging));
        }
        Ok(Some(match earlier.at(&commit, &server.settings).await {
            Err(failure) => GivenBaseline::Broken(Failure {
                message: format!("At {}: {}", quoted(reference), failure.message),
                ..failure
            }),
            Ok(None) => GivenBaseline::Absent(Warning::ServerIsNewerThan(reference.to_owned())),
            Ok(Some(list)) => GivenBaseline::Found(Box::new(Baseline {
                origin: BaselineOrigin::Ref {
                    name: reference.to_owned(),
                    commit,
                },
                ..Baseline::given(list, String::new())
            })),
        }))
    }

    fn commit_of(&mut self, reference: &str, secrets: &Secrets) -> Result<String, Failure> {
        let unreadable = |message| Failure::new(ErrorKind::InvalidInput, message);
        let earlier = self
            .earlier
            .as_mut()
            .ok_or_else(|| unreadable(unknown_ref(reference)))?;
        // In a copy of the remote, its branches are local ones.
        let branch = reference
            .trim_start_matches("refs/heads/")
            .trim_start_matches("origin/");
        let names = match self.pushed {
            // The pushed branch is already at this commit, so compare with its previous tip. After
            // a force-push that may be gone, so fall back to the parent.
            Some((pushed, before)) if pushed == branch => [before, "HEAD~1"],
            _ => [reference, branch],
        };
        if earlier.commits.to_compare_with(names[0]).is_none()
            && let Some(Origin {
                server_url, token, ..
            }) = self.origin
        {
            let fetched = earlier.commits.fetch_from_origin(server_url, token);
            earlier.commits = fetched.map_err(|cause| {
                unreadable(format!(
                    "{} cannot be fetched: {}. Give `actions/checkout` the input `fetch-depth: 0`.",
                    quoted(reference),
                    secrets.quote(&cause.to_string())
                ))
            })?;
            self.origin = None;
        }
        let mut commits = names
            .into_iter()
            .filter_map(|name| earlier.commits.to_compare_with(name));
        commits
            .next()
            .ok_or_else(|| unreadable(unknown_ref(reference)))
    }
}

fn unknown_ref(reference: &str) -> String {
    format!(
        "`--against` names {}, which is no branch, tag or commit that shares history with `HEAD`. Check the name, or run `git fetch`, with `--unshallow` in a shallow clone.",
        quoted(reference)
    )
}

async fn take_as_baseline(source: &Source, words: &str, name: &str) -> GivenBaseline {
    let results = match source {
        Source::Saved(path) => results_in(path),
        Source::Live(_) => None,
    };
    let list =
        match results.map(|folder| folder.join(Layout::for_server(name).slug).join(MEASUREMENT)) {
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
