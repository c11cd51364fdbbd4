//! Which branches publish.

use wildmatch::WildMatch;

use crate::settings::RunSettings;

/// The branches whose runs publish.
pub struct PublishingBranches(Vec<String>);

impl PublishingBranches {
    pub fn new(settings: &RunSettings, default_branch: impl FnOnce() -> String) -> Self {
        let named = settings.publish_from.clone();
        Self(if named.is_empty() {
            vec![default_branch()]
        } else {
            named
        })
    }

    pub fn include(&self, branch: &str) -> bool {
        self.0
            .iter()
            .any(|glob| WildMatch::new(glob).matches(branch))
    }

    pub fn first(&self) -> &str {
        &self.0[0]
    }

    pub fn moves_the_badge(&self, branch: &str) -> bool {
        WildMatch::new(self.first()).matches(branch)
    }
}
