//! What a pull request's own run found, as its comment keeps it for the run after the merge.

use crate::clients::Basis;

/// Of one server. A pull request's run cannot commit, so this is the only record of its change.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The server's slug.
    pub server: String,
    /// The commit that the pull request was merged with to be measured.
    pub base_commit: String,
    pub basis: Basis,
    /// The tokens of tools and instructions, in the baseline and in the pull request.
    pub before: i64,
    pub after: i64,
    pub breaking_changes: usize,
    /// Its growth and its breaking changes were within the limits, without a label.
    pub was_within_limits: bool,
}

impl Outcome {
    /// One word, with no space or comma in it.
    pub fn word(&self) -> String {
        let Self {
            server,
            base_commit,
            basis,
            before,
            after,
            breaking_changes,
            was_within_limits,
        } = self;
        format!(
            "{server}:{base_commit}:{}:{before}:{after}:{breaking_changes}:{was_within_limits}",
            basis.name()
        )
    }

    pub fn read(word: &str) -> Option<Self> {
        let mut parts = word.split(':');
        Some(Self {
            server: parts.next()?.to_owned(),
            base_commit: parts.next()?.to_owned(),
            basis: serde_json::from_value(parts.next()?.into()).ok()?,
            before: parts.next()?.parse::<u32>().ok()?.into(),
            after: parts.next()?.parse::<u32>().ok()?.into(),
            breaking_changes: parts.next()?.parse::<u32>().ok()? as usize,
            was_within_limits: parts.next()?.parse().ok()?,
        })
    }
}
