//! What a pull request's own run found, as its comment keeps it for the run after the merge.

use crate::clients::Basis;
use crate::gate::Harm;

/// Of one server. A pull request's run cannot commit, so this is the only record of its change.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedResult {
    /// The server's slug.
    pub server: String,
    /// The commit that the pull request was merged with to be measured.
    pub base_commit: String,
    pub basis: Basis,
    /// The tokens of tools and instructions, in the baseline and in the pull request.
    pub before: i64,
    pub after: i64,
    pub harm: Harm,
    /// Its growth and its harm were within the limits, without a label.
    pub was_within_limits: bool,
}

impl RecordedResult {
    /// One word, with no space or comma in it.
    pub fn word(&self) -> String {
        let Self {
            server,
            base_commit,
            basis,
            before,
            after,
            harm,
            was_within_limits,
        } = self;
        let breaking_changes = harm.breaking_changes;
        let more = [
            harm.lost_tasks,
            harm.grown_answers,
            harm.damage,
            harm.losses_in_clients,
        ];
        let more: String = more.iter().map(|count| format!(":{count}")).collect();
        let more = more.trim_end_matches(":0");
        format!(
            "{server}:{base_commit}:{}:{before}:{after}:{breaking_changes}:{was_within_limits}{more}",
            basis.name()
        )
    }

    pub fn read(word: &str) -> Option<Self> {
        let parts: Vec<_> = word.split(':').collect();
        let [
            server,
            base_commit,
            basis,
            before,
            after,
            breaking_changes,
            was_within_limits,
            rest @ ..,
        ] = &parts[..]
        else {
            return None;
        };
        let number = |part: &str| part.parse::<u32>().ok();
        let later_count = |index: usize| Some(number(rest.get(index).unwrap_or(&"0"))? as usize);
        Some(Self {
            server: (*server).to_owned(),
            base_commit: (*base_commit).to_owned(),
            basis: serde_json::from_value((*basis).into()).ok()?,
            before: number(before)?.into(),
            after: number(after)?.into(),
            harm: Harm {
                breaking_changes: number(breaking_changes)? as usize,
                lost_tasks: later_count(0)?,
                grown_answers: later_count(1)?,
                damage: later_count(2)?,
                losses_in_clients: later_count(3)?,
            },
            was_within_limits: was_within_limits.parse().ok()?,
        })
    }
}
