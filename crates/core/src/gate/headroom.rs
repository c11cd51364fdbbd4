//! The budgets that fit a list as it is today.

use super::budget::Figure;
use super::{Budget, Limits, Unit, Warning};
use crate::tokens::Counted;

/// The minimum headroom, about two sentences, so that a small server can still be edited.
const LEAST_ROOM_IN_TOKENS: i64 = 100;

/// About a tenth more, rounded up to three digits.
pub fn with_headroom(figure: i64, unit: Unit) -> i64 {
    let least_room = if unit == Unit::Tokens {
        LEAST_ROOM_IN_TOKENS
    } else {
        0
    };
    let raised = ((figure * 11 + 9) / 10).max(figure + least_room);
    let step = 10i64.pow(raised.max(1).ilog10().saturating_sub(2));
    (raised + step - 1) / step * step
}

impl Limits {
    /// The figure that the budget holds down now. `None` if that is unknown, or if it covers no tool.
    pub fn figure_under(&self, budget: Budget, name: &str, list: &Counted) -> Option<i64> {
        let meter = self.basis.for_server(name);
        match budget.definition().figure {
            Figure::OfList(figure) => figure(list, meter),
            Figure::OfTool(figure) => {
                let sizes = list.tools.iter().zip(figure(list, meter));
                let covered = sizes.filter(|(tool, _)| {
                    budget != Budget::ToolTokens || self.exception_for(&tool.name).is_none()
                });
                covered.map(|(_, size)| size).max()
            }
        }
    }

    /// The largest tool that this entry of `tool-budgets` matches.
    pub fn figure_under_exception(&self, glob: &str, name: &str, list: &Counted) -> Option<i64> {
        let pattern = wildmatch::WildMatch::new(glob);
        let sizes = list
            .tools
            .iter()
            .zip(self.basis.for_server(name).each_tool(list));
        let matched = sizes.filter(|(tool, _)| tool.name == glob || pattern.matches(&tool.name));
        matched.map(|(_, size)| size).max()
    }

    /// A budget on the whole list that this change has left far above its figure.
    pub(super) fn slack(&self, name: &str, before: &Counted, now: &Counted) -> Option<Warning> {
        [Budget::TotalTokens, Budget::Tokens, Budget::Bytes]
            .into_iter()
            .find_map(|budget| {
                let ceiling = *self.budgets.get(&budget)?;
                let figure = self.figure_under(budget, name, now)?;
                let cut = self.figure_under(budget, name, before)? - figure;
                // The cut is 2% at least, and the list could grow by over a fifth before it fails.
                let is_worth_keeping = cut * 50 >= figure
                    && ceiling * 5 > figure * 6
                    && with_headroom(figure, budget.definition().unit) < ceiling;
                is_worth_keeping.then_some(Warning::BudgetHasSlack {
                    setting: budget.definition().setting,
                    slack: ceiling - figure,
                })
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headroom_is_about_a_tenth() {
        assert_eq!(
            [1, 290, 2823, 54_422].map(|tokens| with_headroom(tokens, Unit::Tokens)),
            [101, 390, 3110, 59_900]
        );
        assert_eq!(with_headroom(20, Unit::Tools), 22);
    }
}
