//! The lint rules and savings that a user has silenced.

use wildmatch::WildMatch;

/// Each entry is `rule` or `rule:tool-glob`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct IgnoreList(pub Vec<String>);

impl IgnoreList {
    /// `tool` is `None` for something about the whole server, which no glob matches.
    pub fn covers(&self, rule: &str, tool: Option<&str>) -> bool {
        self.0.iter().any(|entry| match entry.split_once(':') {
            Some((ignored, glob)) => {
                ignored == rule && tool.is_some_and(|tool| WildMatch::new(glob).matches(tool))
            }
            None => entry == rule,
        })
    }
}
