//! How a stack has changed since a saved stack report.

use mcp_cost_core::clients::{Basis, Meter};
use mcp_cost_core::gate::{Baseline, Growth, Harm, Review};
use mcp_cost_core::list::observation::Observation;

/// One server of the saved report.
pub struct EarlierServer {
    pub name: String,
    pub list: EarlierList,
}

pub enum EarlierList {
    Whole(Box<Baseline>),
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
    pub(super) fn total(&self, meter: Meter) -> Option<i64> {
        match self {
            Self::Whole(list) => Some(meter.total(&list.counted)),
            Self::Figures { totals, .. } => totals
                .iter()
                .find(|(view, _)| *view == meter.basis)
                .map(|(_, total)| *total),
        }
    }

    pub(super) fn instruction_tokens(&self) -> Option<i64> {
        match self {
            Self::Whole(list) => list.counted.instruction_tokens(),
            Self::Figures {
                instruction_tokens, ..
            } => *instruction_tokens,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Whole(list) => list.counted.tools.is_empty(),
            Self::Figures { tool_count, .. } => *tool_count == 0,
        }
    }

    pub(super) fn whole(&self) -> Option<&Baseline> {
        match self {
            Self::Whole(list) => Some(list),
            Self::Figures { .. } => None,
        }
    }

    /// Whether it has only figures, and those are of this very list.
    pub(super) fn has_the_hash_of(&self, list: &Observation) -> bool {
        let Self::Figures { sorted_hash, .. } = self else {
            return false;
        };
        // Release 1 took the hash of a saved list without converting it.
        list.counted.sorted_hash() == sorted_hash
            || list.facts.unconverted_hash.as_ref() == Some(sorted_hash)
    }
}

/// One server's share of the stack's growth. `view` is the review's basis, or else `wire`.
pub fn measure_member(
    review: &Review,
    earlier: Option<&EarlierList>,
    view: Basis,
) -> Option<Growth> {
    if let Some(comparison) = review.comparison() {
        let tools = if view == review.basis {
            comparison.tools
        } else {
            comparison.wire
        };
        return Some(Growth {
            harm: review.growth()?.harm,
            ..Growth::in_view(comparison, tools)?
        });
    }
    let meter = view.for_server(review.name);
    let now = &review.observation.counted;
    let mut growth = Growth::default();
    let Some(figures) = earlier else {
        growth.delta = meter.whole(now);
        return Some(growth);
    };
    growth.base = figures.total(meter)?;
    // A list that was only reordered has not grown.
    if !figures.has_the_hash_of(review.observation) {
        growth.delta = meter.total(now) - growth.base;
    }
    if let (Some(before), Some(after)) = (figures.instruction_tokens(), now.instruction_tokens()) {
        growth.base += before;
        growth.delta += after - before;
    }
    Some(growth)
}

/// A server that is gone counts as one breaking change, however many tools it had.
pub fn measure_removal(earlier: &EarlierList, meter: Meter) -> Growth {
    let instructions = match earlier.whole() {
        Some(list) => meter.instructions(&list.counted),
        None => earlier.instruction_tokens(),
    };
    let size = earlier.total(meter).unwrap_or(0) + instructions.unwrap_or(0);
    Growth {
        base: size,
        delta: -size,
        harm: Harm {
            breaking_changes: 1,
            ..Harm::default()
        },
    }
}
