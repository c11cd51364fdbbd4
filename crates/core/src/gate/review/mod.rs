//! All that the gate finds out about one server: the comparison, the judgement and the advice.

mod advice;

use std::collections::HashMap;

use super::baseline::{Baseline, BaselineOrigin};
use super::candidate::Candidate;
use super::client_review::{ClientChange, ClientReview};
use super::history::History;
use super::judgement::{Growth, Harm};
use super::novelty::EarlierFindings;
use super::{Judgement, LimitChange, Limits, Rule, RunKind, Violation, Warning, inheritance};
use crate::clients::{Basis, Listing};
use crate::diff::{self, Change, Comparison};
use crate::list::observation::{Observation, ProbeSize};
use crate::list::unstable;
use crate::quality::hygiene;
use crate::rules::lint::Finding;
use crate::secrets::Secrets;
use crate::tasks::{Earlier, NoListedTool, TaskFile, TaskReview};
use crate::tokens::Counted;

/// Ordinary edits move the hygiene score by less than this.
const NOTABLE_FALL: f64 = 2.0;

pub struct Review<'a> {
    pub name: &'a str,
    pub limits: &'a Limits,
    pub observation: &'a Observation,
    pub basis: Basis,
    pub compared: Option<(&'a Baseline, Comparison)>,
    pub clients: ClientReview,
    /// `None` if the server has no tasks.
    pub tasks: Option<TaskReview<'a>>,
    pub judgement: Judgement,
    /// The limits that changed since the baseline's history entry. Unlike a diff of the config,
    /// this covers limits that are set by workflow inputs.
    pub limit_changes: Vec<LimitChange>,
    /// The servers that this change takes out of the config. Each is a breaking change.
    pub removed_servers: &'a [String],
    pub advice: advice::Advice,
    /// The findings that the baseline does not have, and all those that fail the gate.
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
    /// The growth of the last weeks, with this change. It shows what passed in small steps.
    pub creep: Option<Growth>,
    /// False if the server is not new but has no baseline, as when the base commit is broken.
    pub is_growth_judged: bool,
}

impl<'a> Review<'a> {
    /// Compares the list with its baseline, and judges nothing yet.
    pub fn new(
        name: &'a str,
        observation: &'a Observation,
        baseline: Option<&'a Baseline>,
        limits: &'a Limits,
        secrets: &Secrets,
    ) -> Self {
        let basis = limits.basis;
        let compared = baseline.map(|baseline| {
            // An order that differs from launch to launch is no change.
            let Observation { counted, facts } = observation;
            let reordered = unstable::in_todays_order(
                &baseline.counted.capture,
                &counted.capture,
                &facts.unstable,
            )
            .map(Counted::new);
            let mut comparison = diff::compare(
                reordered.as_ref().unwrap_or(&baseline.counted),
                &observation.counted,
                basis.for_server(name),
                secrets,
                &|tool| limits.ignore.covers_breaking_changes(tool),
            );
            // What is not known to be safe must not pass.
            for mut change in std::mem::take(&mut comparison.unfinished) {
                if limits.is_on(Rule::FailOnBreaking) {
                    change.message += ", so it counts as breaking";
                    comparison.breaking.push(change);
                } else {
                    comparison.may_break.push(change);
                }
            }
            comparison.cautions.extend(diff::changed_side_lists(
                &baseline.side_sizes,
                &observation.facts.side_sizes(),
            ));
            (baseline, comparison)
        });
        let mut warnings: Vec<_> = observation
            .facts
            .warnings
            .iter()
            .cloned()
            .map(Warning::List)
            .collect();
        if let Some((baseline, comparison)) = &compared {
            warnings.extend(baseline.warnings_beside(observation));
            warnings.extend(comparison.notes.iter().copied().map(Warning::Comparison));
        }
        let has_edits = compared
            .as_ref()
            .is_some_and(|(_, change)| change.has_edits());
        let can_fail_on_clients =
            limits.is_on(Rule::FailOnClient) || (limits.is_on(Rule::LossInClient) && has_edits);
        let clients = if observation.counted.capture.is_huge() && !can_fail_on_clients {
            warnings.push(Warning::TooLargeForClients);
            ClientReview::default()
        } else {
            let new_names = compared
                .as_ref()
                .map(|(_, comparison)| comparison.new_names());
            ClientReview::new(
                name,
                observation,
                baseline,
                &new_names.unwrap_or_default(),
                &limits.clients,
            )
        };
        Self {
            name,
            limits,
            observation,
            basis,
            clients,
            tasks: None,
            compared,
            judgement: Judgement::default(),
            limit_changes: Vec::new(),
            removed_servers: &[],
            advice: advice::Advice::default(),
            findings: Vec::new(),
            warnings,
            creep: None,
            is_growth_judged: true,
        }
    }

    /// Searches for today's tasks in both lists.
    pub fn with_tasks(mut self, file: Option<&TaskFile>, secrets: &Secrets) -> Self {
        let review = |file| {
            TaskReview::new(
                file,
                &self.limits.clients,
                self.listing(),
                self.earlier().as_ref(),
                secrets,
            )
        };
        self.tasks = file.map(review);
        self
    }

    pub fn check_tasks(&self) -> Result<(), NoListedTool> {
        self.tasks
            .iter()
            .try_for_each(TaskReview::check_names_a_tool)
    }

    pub fn listing(&self) -> Listing<'a> {
        Listing::observed(self.name, self.observation)
    }

    /// The baseline as tasks see it.
    pub fn earlier(&self) -> Option<Earlier<'_>> {
        let (baseline, comparison) = self.compared.as_ref()?;
        let remaining = comparison
            .tool_changes
            .iter()
            .filter(|tool| tool.change != Change::Removed);
        Some(Earlier {
            listing: baseline.listing_beside(self.name, self.observation),
            new_names: comparison.new_names(),
            changed_tools: remaining.map(|tool| tool.name.as_str()).collect(),
        })
    }

    /// `None` if there is no baseline.
    pub fn growth(&self) -> Option<Growth> {
        let comparison = self.comparison()?;
        let mut growth = Growth::from(comparison);
        // `allow-empty` decides about an empty list.
        if !self.observation.counted.tools.is_empty() {
            growth.harm.damage = comparison.damage.len();
        }
        growth.harm.lost_tasks = self.tasks.as_ref().map_or(0, TaskReview::lost);
        growth.harm.grown_answers = self.grown_answers().len();
        growth.harm.losses_in_clients = self.clients.new_losses(&self.limits.ignore);
        Some(growth)
    }

    /// Each answer that grew by more than its probe allows.
    fn grown_answers(&self) -> Vec<Violation> {
        let grown = |probe: &ProbeSize| {
            let base = probe.tokens_in(&self.baseline()?.probes)?;
            let growth = Growth {
                base,
                delta: probe.tokens - base,
                harm: Harm::default(),
            };
            let limit = self.limits.probes.get(&probe.name)?.threshold_percent;
            Some(
                growth
                    .beyond(Rule::AnswerGrowth, limit, None)?
                    .about(&probe.name),
            )
        };
        self.observation
            .facts
            .probes
            .iter()
            .filter_map(grown)
            .collect()
    }

    /// The probes whose growth is limited, and for which the baseline has no size.
    fn unjudged_answers(&self) -> Option<Warning> {
        let earlier = &self.baseline()?.probes;
        let is_limited = |probe: &&ProbeSize| {
            self.limits
                .probes
                .get(&probe.name)
                .is_some_and(|budget| budget.threshold_percent.is_some())
        };
        let probes = self.observation.facts.probes.iter().filter(is_limited);
        let names: Vec<_> = probes
            .filter(|probe| probe.tokens_in(earlier).is_none())
            .map(|probe| probe.name.clone())
            .collect();
        (!names.is_empty()).then_some(Warning::AnswersNotCompared(names))
    }

    fn new_names(&self) -> HashMap<&str, &str> {
        self.comparison()
            .map(Comparison::new_names)
            .unwrap_or_default()
    }

    pub fn baseline(&self) -> Option<&'a Baseline> {
        self.compared.as_ref().map(|(baseline, _)| *baseline)
    }

    pub fn comparison(&self) -> Option<&Comparison> {
        self.compared.as_ref().map(|(_, comparison)| comparison)
    }

    pub fn text_edits(&self) -> &[crate::diff::TextEdit] {
        self.comparison()
            .map_or(&[], |comparison| &comparison.text_edits)
    }

    pub fn client_changes(&self) -> Vec<ClientChange> {
        self.clients
            .changes(&self.limits.ignore, &self.observation.counted)
    }

    pub fn candidate(&self) -> Candidate<'_> {
        let Observation { counted, facts } = self.observation;
        Candidate::new(
            self.name,
            counted,
            &facts.probes,
            &self.clients.now,
            self.limits,
        )
    }

    pub fn judge(&mut self, run_kind: RunKind) {
        let Self { name, limits, .. } = *self;
        let counted = &self.observation.counted;
        let now = self.candidate();
        let mut growth = self.growth();
        if !self.removed_servers.is_empty() {
            growth.get_or_insert_default().harm.breaking_changes += self.removed_servers.len();
        }
        let mut judgement = Judgement::judge(std::slice::from_ref(&now), limits, growth, run_kind);
        // `growth` only counts these, and a report needs their names.
        if let Some(position) = judgement
            .violations
            .iter()
            .position(|over| over.rule == Rule::AnswerGrowth)
        {
            judgement
                .violations
                .splice(position..=position, self.grown_answers());
        }
        let mut limit_changes = Vec::new();
        let mut before = None;
        if let Some((baseline, comparison)) = &self.compared {
            before = Some(match &baseline.origin {
                BaselineOrigin::Given(_) | BaselineOrigin::Ref { .. } => {
                    Candidate::new(name, &baseline.counted, &[], &[], limits)
                }
                BaselineOrigin::History {
                    limits: recorded, ..
                } => {
                    let before = Candidate::new(
                        name,
                        &baseline.counted,
                        &baseline.probes,
                        &self.clients.before,
                        recorded,
                    );
                    if run_kind != RunKind::Publishing {
                        inheritance::excuse(&mut judgement, &now, &before, comparison);
                    }
                    limit_changes = limits.changes_since(recorded);
                    limit_changes.retain(|change| !change.is_to_a_default());
                    before
                }
            });
        }
        let lint_fails = judgement.breaks(Rule::FailOnLint);
        self.findings = self.notable_findings(&now, before.as_ref(), lint_fails);
        self.judgement = judgement;
        self.limit_changes = limit_changes;
        self.warnings
            .extend(limits.unmatched_exceptions(&[counted]));
        self.warnings.extend(self.growth_on_the_wire_alone());
        self.warnings.extend(self.fall_in_quality());
        self.warnings.extend(self.unjudged_answers());
        if let Some((baseline, comparison)) = &self.compared
            && comparison.delta < 0
            && comparison.damage.is_empty()
            && growth.is_some_and(|growth| growth.harm.lost_tasks == 0)
        {
            self.warnings
                .extend(limits.slack(name, &baseline.counted, counted));
        }
        self.advice = advice::Advice::from_review(self);
        self.advice.cut_to_pass = advice::find_cut_to_pass(self);
        advice::price_safe_edits(self);
        advice::price_all_safe_cuts(self);
    }

    /// Adds up the growth since this date, if this change adds to earlier growth.
    pub fn add_up_growth(&mut self, history: &History, since: &str) {
        if let Some((baseline, comparison)) = &self.compared
            && let BaselineOrigin::History { branch, .. } = &baseline.origin
            && let Some(then) = history.size_at(since, branch.as_deref(), self.basis)
            && comparison.delta > 0
            && comparison.base > then
        {
            self.creep = Some(Growth {
                base: then,
                delta: comparison.base + comparison.delta - then,
                harm: Harm::default(),
            });
        }
    }

    fn notable_findings(
        &self,
        now: &Candidate,
        before: Option<&Candidate>,
        lint_fails: bool,
    ) -> Vec<Finding> {
        let changed = self.comparison().is_some_and(Comparison::has_edits);
        if !lint_fails && !changed {
            return Vec::new();
        }
        let earlier = before.map(Candidate::findings).unwrap_or_default();
        let earlier = EarlierFindings::new(earlier, &self.new_names());
        let is_notable = |finding: &Finding| {
            let is_new = changed && !earlier.cover(finding);
            is_new || (lint_fails && now.limits.fails_on(finding))
        };
        now.findings()
            .iter()
            .filter(|finding| is_notable(finding))
            .cloned()
            .collect()
    }

    fn growth_on_the_wire_alone(&self) -> Option<Warning> {
        let comparison = self.comparison()?;
        let fails_on_growth = self
            .judgement
            .violations
            .iter()
            .any(|over| over.rule.is_growth());
        if self.basis != Basis::Wire || !fails_on_growth {
            return None;
        }
        let in_model_view = Growth {
            harm: Harm::default(),
            ..Growth::in_view(comparison, comparison.model)?
        };
        let would_pass = in_model_view.violations(self.limits).is_empty();
        would_pass.then_some(Warning::GrewOnlyOnTheWire {
            model_delta: in_model_view.delta,
        })
    }

    fn fall_in_quality(&self) -> Option<Warning> {
        let (baseline, comparison) = self.compared.as_ref()?;
        // A score also moves when only a good tool is removed, which harms no other.
        let mut changes = comparison.tool_changes.iter();
        if comparison.delta >= 0 || !changes.any(|row| row.after.is_some() && row.delta < 0) {
            return None;
        }
        let before = hygiene::score_capture(&baseline.counted.capture)?;
        let after = hygiene::score_capture(&self.observation.counted.capture)?;
        (before.score - after.score >= NOTABLE_FALL)
            .then_some(Warning::QualityFell { before, after })
    }
}
