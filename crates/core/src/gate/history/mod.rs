//! A server's earlier measurements: one entry for each valid measurement that was new.

mod outcome;
mod search;
mod steps;

use std::collections::HashMap;
use std::sync::Arc;

pub use outcome::RecordedResult;
pub use search::{BaselineSearch, Commit, Window};
pub use steps::{Merge, Steps};

use super::{Harm, Limits, Verdict};
use crate::clients::{Basis, Client};
use crate::list::observation::{Delivery, ProbeSize, SideSizes};
use crate::list::resolved::Package;
use crate::tokens::{Counted, hashes};

const CAPTURES_KEPT: usize = 100;

#[derive(Clone, Debug)]
pub struct Entry {
    /// Both are `None` in a sweep.
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub date: String,
    pub total_tokens: i64,
    pub model_tokens: i64,
    pub instruction_tokens: Option<i64>,
    /// Only where `basis` names a client: the tools in that view.
    pub client_tokens: Option<i64>,
    /// Only where `basis` is neither `wire` nor `model`: the tools and the instructions in that view.
    pub basis_tokens: Option<i64>,
    /// Against the baseline of its run.
    pub harm: Harm,
    pub tool_count: usize,
    pub sorted_sha256: String,
    pub instructions_sha256: Option<String>,
    /// How many numbers are in a non-canonical form, such as `1.0`. The hashes ignore that, but
    /// some clients do not.
    pub spelled_numbers: usize,
    /// The file under `captures/`, without its extension.
    pub capture: String,
    /// Shared, since many entries have the same ones.
    pub limits: Arc<Limits>,
    pub probes: Vec<ProbeSize>,
    pub delivery: Delivery,
    /// The MCP SDK that the server ran on, if that could be learnt.
    pub sdk: Option<Package>,
    pub side_sizes: SideSizes,
    pub verdict: Verdict,
    /// The step succeeded.
    pub published: bool,
    pub badge_label: String,
    /// The server's name comes from the `name` setting, not from its repository.
    pub is_named: bool,
}

impl Entry {
    /// A passing, published entry that belongs to no commit.
    pub fn new(counted: &Counted, date: String, badge_label: String) -> Self {
        Self {
            commit: None,
            branch: None,
            date,
            total_tokens: counted.wire,
            model_tokens: counted.model(),
            instruction_tokens: counted.instruction_tokens(),
            client_tokens: None,
            basis_tokens: None,
            harm: Harm::default(),
            tool_count: counted.tools.len(),
            sorted_sha256: counted.sorted_hash().to_owned(),
            instructions_sha256: counted.capture.instructions().map(hashes::sha256),
            spelled_numbers: counted.capture.spelled_numbers(),
            capture: hashes::capture_id(&counted.capture),
            limits: Arc::default(),
            probes: Vec::new(),
            delivery: Delivery::default(),
            sdk: None,
            side_sizes: SideSizes::new(),
            verdict: Verdict::Pass,
            published: true,
            badge_label,
            is_named: false,
        }
    }

    /// Whether a publishing run may use it as the baseline. An entry that passed counts even if
    /// another server kept it from being published, or its growth would be charged again to the
    /// next change.
    pub fn has_passed(&self) -> bool {
        self.published || self.verdict == Verdict::Pass
    }

    /// Answers vary a little from run to run, so a small change is worth a line only where a limit depends on it.
    fn has_other_answers_than(&self, earlier: &Self) -> bool {
        self.probes.iter().any(|probe| {
            let budget = self
                .limits
                .probes
                .get(&probe.name)
                .copied()
                .unwrap_or_default();
            let before = earlier
                .probes
                .iter()
                .find(|before| before.name == probe.name);
            let is_worse = |size: fn(&ProbeSize) -> i64, limit: Option<i64>| {
                limit.is_some_and(|limit| size(probe) > limit)
                    && before.is_none_or(|before| size(probe) > size(before))
            };
            let has_changed = |tokens| {
                probe.has_moved_from(tokens)
                    || (budget.threshold_percent.is_some() && tokens != probe.tokens)
            };
            probe.tokens_in(&earlier.probes).is_none_or(has_changed)
                || is_worse(|probe| probe.tokens, budget.max_tokens)
                || is_worse(|probe| probe.bytes, budget.max_bytes)
        })
    }

    /// The tokens of tools and instructions, if it records them in this view.
    fn size(&self, basis: Basis) -> Option<i64> {
        let tools = match basis {
            Basis::Wire => self.total_tokens,
            Basis::Model => self.model_tokens,
            _ if basis != self.limits.basis => return None,
            // An entry that has only `client_tokens` counted Codex's tools in another form.
            Basis::Claude | Basis::Client(Client::Codex) => return self.basis_tokens,
            Basis::Client(_) => self.client_tokens?,
        };
        Some(tools + self.instruction_tokens.unwrap_or(0))
    }

    fn says_the_same_as(&self, other: &Self) -> bool {
        self.sorted_sha256 == other.sorted_sha256
            && self.instructions_sha256 == other.instructions_sha256
            && self.spelled_numbers == other.spelled_numbers
            && self.limits == other.limits
            && (self.delivery, self.is_named) == (other.delivery, other.is_named)
// An SDK change gets its own entry, or the next change of the list would be blamed on it.
&& Package::change(other.sdk.as_ref(), self.sdk.as_ref()).is_none()
            && self.side_sizes.iter().all(|(kind, size)| {
                other
                    .side_sizes
                    .get(kind)
                    .is_none_or(|other| !size.differs_from(*other))
            })
            && (self.verdict, self.published) == (other.verdict, other.published)
            && (self.total_tokens, &self.badge_label) == (other.total_tokens, &other.badge_label)
    }
}

#[derive(Clone, Debug, Default)]
pub struct History {
    /// The oldest first.
    pub entries: Vec<Entry>,
}

impl History {
    pub fn last_of(&self, branch: Option<&str>) -> Option<&Entry> {
        self.entries
            .iter()
            .rfind(|entry| entry.branch.as_deref() == branch)
    }

    /// Whether `entry` says anything that its branch's last entry does not.
    pub fn is_new(&self, entry: &Entry) -> bool {
        !self
            .last_of(entry.branch.as_deref())
            .is_some_and(|last| last.says_the_same_as(entry))
    }

    /// The branch's size at this time, or at its first entry if that is later. Dates of one format
    /// sort as text.
    pub fn size_at(&self, date: &str, branch: Option<&str>, basis: Basis) -> Option<i64> {
        let of_branch = || {
            self.entries
                .iter()
                .filter(|entry| entry.branch.as_deref() == branch)
        };
        let then = of_branch().rfind(|entry| entry.date.as_str() <= date);
        then.or_else(|| of_branch().next())?.size(basis)
    }

    /// The entry that the branch's badge stands for.
    pub fn last_published(&self, branch: Option<&str>) -> Option<&Entry> {
        self.entries
            .iter()
            .rfind(|entry| entry.published && entry.branch.as_deref() == branch)
    }

    /// The branch's entry for the nearest commit of the window. Runs can end in any order, so that
    /// need not be its last line.
    pub fn nearest(&self, branch: Option<&str>, window: &Window) -> Option<&Entry> {
        let of_branch = self
            .entries
            .iter()
            .filter(|entry| entry.branch.as_deref() == branch);
        let by_commit: HashMap<_, _> = of_branch
            .filter_map(|entry| Some((entry.commit.as_deref()?, entry)))
            .collect();
        let in_window = window
            .0
            .iter()
            .find_map(|commit| by_commit.get(commit.sha.as_str()).copied());
        in_window.or_else(|| self.last_of(branch))
    }

    /// Whether a run's entry says anything that the history does not, or would correct the badge.
    pub fn is_news(&self, entry: &Entry, window: &Window) -> bool {
        let branch = entry.branch.as_deref();
        let differs_from =
            |other: Option<&Entry>| other.is_none_or(|other| !other.says_the_same_as(entry));
        let nearest = self.nearest(branch, window);
        differs_from(nearest)
            || (entry.published && differs_from(self.last_published(branch)))
            || nearest.is_some_and(|nearest| entry.has_other_answers_than(nearest))
    }

    /// The captures that may go: all but the newest 100 and each branch's newest published and newest passing ones.
    pub fn expired_captures(&self) -> Vec<&str> {
        let newest_first: indexmap::IndexSet<_> = self
            .entries
            .iter()
            .rev()
            .map(|entry| entry.capture.as_str())
            .collect();
        let newest_of_each_branch = |is_chosen: fn(&Entry) -> bool| {
            let chosen = self.entries.iter().filter(|entry| is_chosen(entry));
            chosen
                .map(|entry| (&entry.branch, entry.capture.as_str()))
                .collect::<HashMap<_, _>>()
                .into_values()
        };
        let pinned: Vec<_> = newest_of_each_branch(|entry| entry.published)
            .chain(newest_of_each_branch(Entry::has_passed))
            .collect();
        newest_first
            .into_iter()
            .skip(CAPTURES_KEPT)
            .filter(|capture| !pinned.contains(capture))
            .collect()
    }
}

#[cfg(test)]
mod tests;
