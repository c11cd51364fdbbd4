//! Warnings about how the workflow is set up, where that explains a verdict.

use std::collections::HashSet;

use super::data_branch::DataBranch;
use crate::commands::steps::Measured;
use crate::gate::history::History;
use crate::gate::{Baseline, Review, Warning};
use crate::io::github::event::Event;

pub async fn about(
    data_branch: &DataBranch<'_>,
    server: &Measured,
    review: &Review<'_>,
    history: &History,
) -> Vec<Warning> {
    let job = data_branch.job;
    let mut warnings = Vec::new();
    if may_be_blamed_for_its_base(data_branch, review) {
        warnings.push(Warning::BaselineOlderThanBase);
    }
    if server.server.settings.name.is_none() && shares_its_name(data_branch, review, history) {
        warnings.push(Warning::NameIsShared(server.name.clone()));
    }
    if data_branch.head.is_none() && server.needs_history() && job.settings.publish {
        warnings.push(Warning::NoDataBranch(job.settings.publish_branch.clone()));
    }
    if job.moves_the_badge()
        && history.last_of(job.publishing_branch()).is_none()
        && let Some(earlier) = history
            .entries
            .last()
            .and_then(|entry| entry.branch.clone())
    {
        warnings.push(Warning::TrendStartsAgain(earlier));
    }
    let label = &job.settings.accept_label;
    if job.pull_request.is_some()
        && review.judgement.needs_acceptance()
        && job.lacks_the_label().await
    {
        warnings.push(Warning::LabelDoesNotExist(label.clone()));
    }
    warnings
}

/// Whether a pull request fails on growth against a baseline from before its base.
fn may_be_blamed_for_its_base(data_branch: &DataBranch, review: &Review) -> bool {
    let baseline = review.baseline().and_then(Baseline::commit);
    matches!(data_branch.job.run.event, Event::PullRequest(_))
        && review
            .judgement
            .violations
            .iter()
            .any(|over| over.rule.is_growth())
        && baseline.is_some_and(|commit| commit != data_branch.query.commit)
}

/// The signs are two different lists for one commit, or a list with no tool of its baseline.
fn shares_its_name(data_branch: &DataBranch, review: &Review, history: &History) -> bool {
    let Some((baseline, comparison)) = &review.compared else {
        return false;
    };
    let Some(commit) = baseline.commit() else {
        return false;
    };
    if !review.judgement.needs_acceptance() && comparison.damage.is_empty() {
        return false;
    }
    let tools = &review.observation.counted.tools;
    let earlier_names: HashSet<_> = baseline
        .counted
        .tools
        .iter()
        .map(|tool| &tool.name)
        .collect();
    let is_unrelated =
        !tools.is_empty() && !tools.iter().any(|tool| earlier_names.contains(&tool.name));
    let at_that_commit = history
        .entries
        .iter()
        .filter(|entry| entry.commit.as_deref() == Some(commit));
    let lists: HashSet<_> = at_that_commit.map(|entry| &entry.sorted_sha256).collect();
    is_unrelated || lists.len() > 1 || commit == data_branch.job.run.commit
}
