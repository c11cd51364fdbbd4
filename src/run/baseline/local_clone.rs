//! The data branch, as the local clone has it.

use mcp_cost_core::gate::history::Window;
use mcp_cost_io::git;

use super::history;
use super::history::HistorySource;
use super::history_error::HistoryError;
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

    /// The name that the action gives to a server without one, if the history has that server.
    pub async fn name_on_record(&self) -> Option<String> {
        let address = git::origin_url()?;
        let address = address.trim_end_matches('/').trim_end_matches(".git");
        let name = address.rsplit(['/', ':']).next()?;
        history::name_on_record(self, name).await.ok()?
    }
}

impl HistorySource for LocalClone<'_> {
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
