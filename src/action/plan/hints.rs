//! Warnings about how the workflow is set up, where that explains a verdict.

use std::collections::HashSet;

use mcp_cost_core::gate::{Baseline, Rule, Warning};
use mcp_cost_io::github::event::Event;

use super::context::ReviewedServer;
use super::{GitHub, RunContext};

/// `is_unaccepted` says that the server fails on something that the label could accept.
pub async fn collect_hints(
    context: &RunContext<'_>,
    github: &impl GitHub,
    reviewed: &ReviewedServer<'_>,
    is_unaccepted: bool,
) -> Vec<Warning> {
    let ReviewedServer {
        server,
        review,
        history,
        query: Some(query),
        ..
    } = reviewed
    else {
        return Vec::new();
    };
    let settings = context.settings;
    let baseline = review.baseline().and_then(Baseline::commit);
    let mut violations = review.judgement.violations.iter();
    let fails_on_size =
        is_unaccepted && violations.any(|over| over.rule.is_growth() || over.rule == Rule::Damage);
    let mut warnings = Vec::new();
    if matches!(context.run.event, Event::PullRequest(_))
        && fails_on_size
        && baseline.is_some_and(|commit| commit != query.commit)
    {
        warnings.push(Warning::BaselineOlderThanBase);
    }
    if server.server.settings.name.is_none()
        && is_unaccepted
        && shares_its_name(reviewed, &context.run.commit)
    {
        warnings.push(Warning::NameIsShared(server.name.clone()));
    }
    if !reviewed.data_branch_exists && server.needs_history() && settings.publish {
        warnings.push(Warning::NoDataBranch(settings.publish_branch.clone()));
    }
    if context.moves_the_badge()
        && history.last_of(context.publishing_branch()).is_none()
        && let Some(earlier) = history
            .entries
            .last()
            .and_then(|entry| entry.branch.clone())
    {
        warnings.push(Warning::TrendStartsAgain(earlier));
    }
    if context.pull_request.is_some()
        && is_unaccepted
        && matches!(github.has_label(&settings.accept_label).await, Ok(false))
    {
        warnings.push(Warning::LabelDoesNotExist(settings.accept_label.clone()));
    }
    warnings
}

/// Whether two different servers seem to use one name. The signs are two different lists for one
/// commit, or a list with no tool of its baseline.
fn shares_its_name(
    ReviewedServer {
        review, history, ..
    }: &ReviewedServer,
    own_commit: &str,
) -> bool {
    let Some(baseline) = review.baseline() else {
        return false;
    };
    let Some(commit) = baseline.commit() else {
        return false;
    };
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
    is_unrelated || lists.len() > 1 || commit == own_commit
}
