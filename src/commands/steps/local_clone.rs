//! The data branch, as the local clone has it.

use super::history_lookup::{HistoryError, Repository};
use crate::base::words::slug;
use crate::formats::layout::RESULTS;
use crate::gate::history::Window;
use crate::io::git;
use crate::settings::RunSettings;

pub struct LocalClone<'a> {
    commit: String,
    settings: &'a RunSettings,
}

impl<'a> LocalClone<'a> {
    /// `None` if the clone does not have the data branch.
    pub fn open(settings: &'a RunSettings) -> Option<Self> {
        Some(Self {
            commit: git::copy_of(&settings.publish_branch)?,
            settings,
        })
    }

    /// The repository's name, if the history has a server of that name. The action uses it by
    /// default.
    pub fn name_on_record(&self) -> Option<String> {
        let name = git::origin_url()?
            .trim_end_matches('/')
            .trim_end_matches(".git")
            .rsplit(['/', ':'])
            .next()?
            .to_owned();
        git::list(&self.commit, &self.settings.published_path(RESULTS))
            .ok()?
            .contains(&slug(&name))
            .then_some(name)
    }
}

impl Repository for LocalClone<'_> {
    async fn file(&self, path: &str) -> Result<Option<Vec<u8>>, HistoryError> {
        Ok(git::read(
            &self.commit,
            &self.settings.published_path(path),
        )?)
    }

    async fn folder(&self, path: &str) -> Result<Vec<String>, HistoryError> {
        Ok(git::list(
            &self.commit,
            &self.settings.published_path(path),
        )?)
    }

    async fn window(&self, commit: &str) -> Result<Window, HistoryError> {
        Ok(git::window(commit)?)
    }

    async fn is_ancestor(&self, older: &str, newer: &str) -> Result<bool, HistoryError> {
        Ok(git::is_ancestor(older, newer))
    }
}
