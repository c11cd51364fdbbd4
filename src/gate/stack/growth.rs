//! How a stack has changed since a saved stack report.

use super::{Member, has_hash};
use crate::analysis::ignore::IgnoreList;
use crate::base::secrets::Secrets;
use crate::clients::{Basis, Meter};
use crate::diff::{self, Comparison};
use crate::gate::{Growth, Limits, Warning};
use crate::list::count::Counted;
use crate::list::observation::Observation;

/// One server of the saved report.
pub struct EarlierServer {
    pub name: String,
    pub list: EarlierList,
}

pub enum EarlierList {
    Whole(Counted),
    /// All that a report of release 1 has, or one that could not keep this server's list.
    Figures {
        /// The tools' total in each view that was recorded. `wire` always is.
        totals: Vec<(Basis, i64)>,
        instruction_tokens: Option<i64>,
        tool_count: i64,
        sorted_hash: String,
    },
}

impl EarlierList {
    fn total(&self, meter: Meter) -> Option<i64> {
        match self {
            Self::Whole(counted) => Some(meter.total(counted)),
            Self::Figures { totals, .. } => totals
                .iter()
                .find(|(view, _)| *view == meter.basis)
                .map(|(_, total)| *total),
        }
    }

    fn instruction_tokens(&self) -> Option<i64> {
        match self {
            Self::Whole(counted) => counted.instruction_tokens(),
            Self::Figures {
                instruction_tokens, ..
            } => *instruction_tokens,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Whole(counted) => counted.tools.is_empty(),
            Self::Figures { tool_count, .. } => *tool_count == 0,
        }
    }
}

/// What became of one server that was measured now.
pub struct MemberChange {
    pub growth: Growth,
    /// `None` for a new server, or where the baseline has only figures.
    pub comparison: Option<Comparison>,
    /// Its tools differ from the baseline's, and there is no earlier list to tell how.
    pub is_unexplained: bool,
}

pub struct StackChange {
    /// In the order of the members. `None` for one that could not be measured.
    pub members: Vec<Option<MemberChange>>,
    pub removed: Vec<String>,
    /// `None` if the baseline does not record the `basis` view.
    pub baseline_tokens: Option<i64>,
    /// `None` if any server could not be measured, because a failure is never a saving.
    pub growth: Option<Growth>,
    pub warnings: Vec<Warning>,
}

impl StackChange {
    pub fn new(
        members: &[Member],
        baseline: &[EarlierServer],
        limits: &Limits,
        secrets: &Secrets,
    ) -> Self {
        let basis = limits.basis;
        let mut warnings = Vec::new();
        let baseline_tokens: Option<i64> = baseline
            .iter()
            .map(|earlier| earlier.list.total(basis.for_server(&earlier.name)))
            .sum();
        let view = if baseline_tokens.is_some() {
            basis
        } else {
            warnings.push(Warning::StackBaselineLacksView(basis));
            Basis::Wire
        };

        let mut changes = Vec::new();
        let mut instructions_left_out = Vec::new();
        for member in members {
            let earlier = member.earlier_in(baseline);
            if let (Some(earlier), Some(now)) = (earlier, member.counted())
                && let (None, Some(1..)) | (Some(1..), None) =
                    (earlier.instruction_tokens(), now.instruction_tokens())
            {
                instructions_left_out.push(member.name.clone());
            }
            changes.push(member.outcome.as_ref().ok().map(|now| {
                member_change(
                    earlier,
                    now,
                    view.for_server(&member.name),
                    &limits.ignore,
                    secrets,
                )
            }));
        }
        if !instructions_left_out.is_empty() {
            warnings.push(Warning::StackInstructionsLeftOut(instructions_left_out));
        }

        let is_removed =
            |earlier: &&EarlierServer| members.iter().all(|member| member.name != earlier.name);
        let removed: Vec<_> = baseline.iter().filter(is_removed).collect();
        let of_members = changes.iter().map(|change| Some(change.as_ref()?.growth));
        let of_removed = removed
            .iter()
            .map(|earlier| Some(removal(&earlier.list, view.for_server(&earlier.name))));
        Self {
            growth: of_members.chain(of_removed).sum(),
            members: changes,
            removed: removed.iter().map(|earlier| earlier.name.clone()).collect(),
            baseline_tokens,
            warnings,
        }
    }
}

fn member_change(
    earlier: Option<&EarlierList>,
    observation: &Observation,
    meter: Meter,
    ignore: &IgnoreList,
    secrets: &Secrets,
) -> MemberChange {
    let now = &observation.counted;
    match earlier {
        None => {
            let delta = meter.total(now) + now.instruction_tokens().unwrap_or(0);
            MemberChange {
                growth: Growth {
                    delta,
                    ..Growth::default()
                },
                comparison: None,
                is_unexplained: false,
            }
        }
        Some(EarlierList::Whole(before)) => {
            let mut comparison = diff::compare(before, now, meter, secrets);
            comparison.exempt(|tool| ignore.covers_breaking_changes(tool));
            MemberChange {
                growth: Growth::from(&comparison),
                comparison: Some(comparison),
                is_unexplained: false,
            }
        }
        Some(figures @ EarlierList::Figures { sorted_hash, .. }) => {
            let same_tools = has_hash(observation, sorted_hash);
            let mut growth = Growth {
                base: figures.total(meter).unwrap_or(0),
                ..Growth::default()
            };
            // A list that was only reordered has not grown.
            if !same_tools {
                growth.delta = meter.total(now) - growth.base;
            }
            if let (Some(before), Some(after)) =
                (figures.instruction_tokens(), now.instruction_tokens())
            {
                growth.base += before;
                growth.delta += after - before;
            }
            MemberChange {
                growth,
                comparison: None,
                is_unexplained: !same_tools,
            }
        }
    }
}

/// A server that is gone counts as one breaking change, however many tools it had.
fn removal(earlier: &EarlierList, meter: Meter) -> Growth {
    let size = earlier.total(meter).unwrap_or(0) + earlier.instruction_tokens().unwrap_or(0);
    Growth {
        base: size,
        delta: -size,
        breaking_changes: 1,
    }
}
