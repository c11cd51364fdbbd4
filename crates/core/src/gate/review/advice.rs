//! The cuts that bear on a change: in what it touched, or in what is over a limit.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use crate::gate::{Review, Violation};
use crate::list::capture::within_tool;
use crate::rules::cuts;
use crate::rules::cuts::{CutRule, Saving, Suggestion};
use crate::tokens::Tokenizer;

const SUGGESTIONS_SHOWN: usize = 10;
const SUGGESTIONS_OF_A_KIND: usize = 3;
/// While the gate passes, a smaller saving is not worth a reviewer's time.
const WORTH_MENTIONING: i64 = 30;

/// While the gate passes, a tool that grew by less gets no advice.
const NOTABLE_GROWTH: i64 = 15;

#[derive(Default)]
pub struct Advice {
    /// In the `basis` view.
    pub savings: Vec<Saving>,
    /// The largest cuts of each of those kinds.
    pub suggestions: Vec<Suggestion>,
    pub cut_to_pass: Option<Saving>,
}

impl Advice {
    pub fn from_review(review: &Review) -> Self {
        let violations = &review.judgement.violations;
        let about_size = || {
            violations
                .iter()
                .filter(|over| over.rule.is_met_by_cutting())
        };
        let over_budget: HashSet<_> = about_size()
            .filter_map(|over| over.subject.as_deref())
            .collect();
        let is_whole_list_over =
            about_size().any(|over| over.subject.is_none() && !over.rule.is_growth());
        let changes = review
            .comparison()
            .into_iter()
            .flat_map(|comparison| &comparison.tool_changes);
        let grown = changes.filter(|change| {
            change.delta
                >= if about_size().next().is_some() {
                    1
                } else {
                    NOTABLE_GROWTH
                }
        });
        let grown: HashSet<_> = grown.map(|change| change.name.as_str()).collect();
        if grown.is_empty() && over_budget.is_empty() && !is_whole_list_over {
            return Self::default();
        }
        let has_failed = |tool: &str| is_whole_list_over || over_budget.contains(tool);
        let tools = review.observation.counted.capture.tools();
        let is_wanted = |rule: &CutRule, tool: &str| {
            (has_failed(tool) || grown.contains(tool))
                && !review.limits.ignore.covers(rule.about.id, Some(tool))
        };
        let mut cuts = cuts::suggest(tools, Tokenizer::O200k, None, is_wanted);
        if let Some(baseline) = review.baseline()
            && !is_whole_list_over
        {
            let earlier = cuts::suggest(
                baseline.counted.capture.tools(),
                Tokenizer::O200k,
                None,
                is_wanted,
            );
            let earlier: HashMap<_, _> = earlier
                .iter()
                .map(|cut| (identity(cut), cut.saved_tokens))
                .collect();
            let is_from_this_change = |cut: &Suggestion| {
                earlier
                    .get(&identity(cut))
                    .is_none_or(|saved| cut.saved_tokens >= saved + NOTABLE_GROWTH)
            };
            cuts.retain(|cut| has_failed(&cut.tool) || is_from_this_change(cut));
        }
        let view = review.basis.for_server(review.name);
        // A report must not point at an output schema for a saving that the input schema makes.
        cuts.retain(|cut| {
            !within_tool(&cut.path).starts_with("/outputSchema")
                || price(review, std::slice::from_ref(cut)).is_some()
        });
        let mut savings = cuts::by_kind(
            tools,
            &cuts,
            &[view],
            Tokenizer::O200k,
            review.tasks.as_ref(),
        );
        if about_size().next().is_none() {
            savings.retain(|saving| saving.saved_tokens[0].1 >= WORTH_MENTIONING);
        }
        cuts.sort_by_key(|cut| !over_budget.contains(cut.tool.as_str()));
        let mut suggestions = Vec::new();
        for saving in &savings {
            let of_kind = cuts.iter().filter(|cut| cut.kind == saving.kind);
            let share = (SUGGESTIONS_SHOWN / savings.len()).clamp(1, SUGGESTIONS_OF_A_KIND);
            suggestions.extend(of_kind.take(share).cloned());
        }
        Self {
            savings,
            suggestions,
            cut_to_pass: None,
        }
    }
}

/// The fewest cuts of one kind that would meet each broken limit on all tools, at no loss to a
/// model. Those in the tools that the change touched are preferred.
pub fn find_cut_to_pass(review: &Review) -> Option<Saving> {
    let counted = &review.observation.counted;
    let broken = review
        .judgement
        .violations
        .iter()
        .filter(|over| over.rule.counts_all_tools());
    let gap = broken
        .map(|over| over.over_by as i64)
        .max()
        .filter(|_| !counted.capture.is_huge())?;
    let tools = counted.capture.tools();
    let is_wanted = |rule: &CutRule, tool: &str| {
        rule.loses_nothing && !review.limits.ignore.covers(rule.about.id, Some(tool))
    };
    let changes = review
        .comparison()
        .into_iter()
        .flat_map(|comparison| &comparison.tool_changes);
    let touched: HashSet<_> = changes.map(|change| &change.name).collect();
    let mut cuts = cuts::suggest(tools, Tokenizer::O200k, None, is_wanted);
    // A tool may be loaded without the one that keeps the sentence, so only a copy within one text loses nothing.
    cuts.retain(|cut| cut.kind != cuts::REPEATED_SENTENCE || !cut.removes_words);
    cuts.sort_by_key(|cut| !touched.contains(&cut.tool));

    let enough_of = |cuts: Vec<Suggestion>| {
        let (mut chosen, mut saved) = (Vec::new(), 0);
        for cut in cuts {
            let Some(alone) = price(review, std::slice::from_ref(&cut)).filter(|_| saved < gap)
            else {
                continue;
            };
            saved += alone.saved_tokens[0].1;
            chosen.push(cut);
        }
        price(review, &chosen).filter(|saving| saving.saved_tokens[0].1 >= gap)
    };
    let kinds = cuts.into_iter().into_group_map_by(|cut| cut.kind.clone());
    kinds
        .into_values()
        .filter_map(enough_of)
        .min_by_key(|saving| {
            let untouched = saving.tools.iter().filter(|tool| !touched.contains(tool));
            (
                untouched.count(),
                saving.tools.len(),
                !saving.safe,
                saving.kind.clone(),
            )
        })
}

/// What cuts of one kind save together, in the basis. `None` if that is nothing.
fn price(review: &Review, cuts: &[Suggestion]) -> Option<Saving> {
    let tools = review.observation.counted.capture.tools();
    let view = review.basis.for_server(review.name);
    cuts::by_kind(tools, cuts, &[view], Tokenizer::O200k, None).pop()
}

fn identity(cut: &Suggestion) -> (&str, &str, &str) {
    (&cut.kind, &cut.tool, within_tool(&cut.path))
}

/// Notes, on each tool that is over its budget, what the safe cuts would bring it to.
pub fn price_safe_edits(review: &mut Review) {
    let counted = &review.observation.counted;
    let names = counted.tools.iter().map(|tool| tool.name.as_str());
    let by_name: HashMap<_, _> = names.zip(counted.capture.tools()).collect();
    let view = review.basis.for_server(review.name);
    let is_of_a_tool = |over: &&mut Violation| over.rule.is_tool_budget();
    for violation in review.judgement.violations.iter_mut().filter(is_of_a_tool) {
        let tool = violation
            .subject
            .as_deref()
            .and_then(|name| by_name.get(name));
        violation.after_safe_edits =
            tool.map(|tool| view.tool(&cuts::slim(tool, &review.limits.ignore)));
    }
}

/// Notes, on each broken limit that counts all tools, what the safe cuts would save.
pub fn price_all_safe_cuts(review: &mut Review) {
    let counted = &review.observation.counted;
    let violations = review.judgement.violations.iter_mut();
    let broken: Vec<_> = violations
        .filter(|over| over.rule.counts_all_tools())
        .collect();
    if broken.is_empty() {
        return;
    }
    let saved = cuts::safe_saving(
        counted,
        review.basis.for_server(review.name),
        &review.limits.ignore,
    );
    for violation in broken {
        violation.safe_saved_tokens = saved.filter(|saved| *saved > 0);
    }
}
