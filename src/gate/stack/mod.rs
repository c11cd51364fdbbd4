//! The gate for a stack: the servers that one client loads together.

mod growth;

pub use growth::{EarlierList, EarlierServer, MemberChange, StackChange};

use super::Rule;
use super::candidate::Candidate;
use super::client_review::{ClientChange, ClientReview};
use super::{CannotJudge, Judgement, Limits, RunKind, Verdict, Warning};
use crate::analysis::lint::Finding;
use crate::base::secrets::Secrets;
use crate::clients::Basis;
use crate::list::count::Counted;
use crate::list::observation::{Observation, Status};

pub struct Member {
    pub name: String,
    pub outcome: Result<Observation, MemberFailure>,
    /// The tools that the client's config turns off. They are not in the list.
    pub disabled_tools: Vec<String>,
}

pub struct MemberFailure {
    pub status: Status,
    pub message: String,
}

pub struct StackReview<'a> {
    pub members: &'a [Member],
    pub basis: Basis,
    pub change: Option<StackChange>,
    pub judgement: Judgement,
    /// The findings that fail the gate, in the order of the members.
    pub findings: Vec<Vec<Finding>>,
    /// In the same order. A server that could not be measured has none.
    pub clients: Vec<Vec<ClientChange>>,
    pub cannot_judge: Option<CannotJudge>,
    pub warnings: Vec<Warning>,
}

impl Member {
    pub fn counted(&self) -> Option<&Counted> {
        self.outcome
            .as_ref()
            .ok()
            .map(|observation| &observation.counted)
    }

    fn earlier_in<'a>(&self, baseline: &'a [EarlierServer]) -> Option<&'a EarlierList> {
        baseline
            .iter()
            .find(|earlier| earlier.name == self.name)
            .map(|earlier| &earlier.list)
    }

    fn client_review(&self, baseline: &[EarlierServer], limits: &Limits) -> Option<ClientReview> {
        let observation = self.outcome.as_ref().ok()?;
        // A stack report does not record how a list arrived, so that is taken to be unchanged.
        let earlier = match self.earlier_in(baseline) {
            Some(EarlierList::Whole(counted)) => Some((counted, observation.facts.delivery)),
            Some(EarlierList::Figures { sorted_hash, .. })
                if has_hash(observation, sorted_hash) =>
            {
                Some((&observation.counted, observation.facts.delivery))
            }
            Some(EarlierList::Figures { .. }) | None => None,
        };
        Some(ClientReview::new(
            &self.name,
            observation,
            earlier,
            &limits.clients,
        ))
    }

    /// A stack holds other people's servers, and some of those offer only prompts or resources.
    fn needs_no_tools(&self, observation: &Observation, baseline: &[EarlierServer]) -> bool {
        let offers_other_things = observation
            .facts
            .side_lists
            .iter()
            .any(|list| list.count > Some(0));
        !self.disabled_tools.is_empty()
            || self
                .earlier_in(baseline)
                .map_or(offers_other_things, EarlierList::is_empty)
    }
}

impl<'a> StackReview<'a> {
    pub fn new(
        members: &'a [Member],
        baseline: Option<&[EarlierServer]>,
        limits: &Limits,
        run_kind: RunKind,
        secrets: &Secrets,
    ) -> Self {
        let client_reviews: Vec<_> = members
            .iter()
            .map(|member| member.client_review(baseline.unwrap_or_default(), limits))
            .collect();
        let mut candidates = Vec::new();
        let mut findings = vec![Vec::new(); members.len()];
        let mut cannot_judge = None;
        for (index, member) in members.iter().enumerate() {
            let (Ok(observation), Some(clients)) = (&member.outcome, &client_reviews[index]) else {
                continue;
            };
            let mut candidate = Candidate::new(
                &member.name,
                &observation.counted,
                &[],
                &clients.now,
                limits,
            );
            candidate.may_be_empty |=
                member.needs_no_tools(observation, baseline.unwrap_or_default());
            findings[index] = candidate.failing_findings().into_iter().cloned().collect();
            cannot_judge = cannot_judge.or(limits
                .unrecorded_in(observation)
                .map(CannotJudge::NotRecorded));
            candidates.push(candidate);
        }

        let change = baseline.map(|baseline| StackChange::new(members, baseline, limits, secrets));
        let mut warnings = Vec::new();
        for member in members {
            let lists = member.outcome.iter();
            let notes = lists.flat_map(|list| list.facts.saved_notes());
            warnings.extend(notes.map(|note| Warning::SavedMember(member.name.clone(), note)));
        }
        if let Some(change) = &change {
            warnings.extend_from_slice(&change.warnings);
            if limits.is_on(Rule::FailOnBreaking) && run_kind != RunKind::MergeQueue {
                cannot_judge = cannot_judge.or(unexplained_change(members, change));
            }
        }
        // The server that could not be measured may be the one that has the tool.
        if let Some(lists) = members
            .iter()
            .map(Member::counted)
            .collect::<Option<Vec<_>>>()
        {
            warnings.extend(limits.unmatched_exceptions(&lists));
        }
        let growth = change.as_ref().and_then(|change| change.growth);
        Self {
            members,
            basis: limits.basis,
            change,
            judgement: Judgement::of(&candidates, limits, growth, run_kind),
            findings,
            clients: client_reviews
                .iter()
                .map(|review| {
                    review
                        .iter()
                        .flat_map(|review| review.changes(&limits.ignore))
                        .collect()
                })
                .collect(),
            cannot_judge,
            warnings,
        }
    }

    /// Whether some server could not be measured, so that the true total is higher.
    pub fn is_floor(&self) -> bool {
        self.members.iter().any(|member| member.outcome.is_err())
    }

    pub fn verdict(&self) -> Verdict {
        if self.is_floor() || self.cannot_judge.is_some() {
            Verdict::Error
        } else {
            self.judgement.verdict()
        }
    }
}

/// Release 1 took the hash of a saved list without converting it.
fn has_hash(list: &Observation, sorted_hash: &str) -> bool {
    list.counted.sorted_hash() == sorted_hash
        || list.facts.unconverted_hash.as_deref() == Some(sorted_hash)
}

fn unexplained_change(members: &[Member], change: &StackChange) -> Option<CannotJudge> {
    let is_unexplained =
        |change: &Option<MemberChange>| change.as_ref().is_some_and(|change| change.is_unexplained);
    let index = change.members.iter().position(is_unexplained)?;
    Some(CannotJudge::StackBaselineLacksList(
        members[index].name.clone(),
    ))
}
