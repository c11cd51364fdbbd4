//! The gate for a stack: the servers that one client loads together. Each is reviewed as a single
//! server is, and their sum is judged.

mod growth;

pub use growth::{EarlierList, EarlierServer};
use mcp_cost_core::clients::Basis;
use mcp_cost_core::gate::{
    CannotJudge, Growth, Judgement, Limits, Review, Rule, RunKind, Verdict, Warning,
};
use mcp_cost_core::list::observation::{Observation, Status};
use mcp_cost_core::secrets::Secrets;
use mcp_cost_core::tokens::Counted;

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

pub struct MemberReview<'a> {
    pub member: &'a Member,
    /// Its findings are those that fail the gate.
    pub review: Result<Review<'a>, &'a MemberFailure>,
    /// `None` without a baseline, and for a server that could not be measured.
    pub growth: Option<Growth>,
    earlier: Option<&'a EarlierList>,
}

#[derive(Default)]
pub struct StackReview<'a> {
    pub members: Vec<MemberReview<'a>>,
    pub basis: Basis,
    pub removed: Vec<String>,
    /// `None` if the baseline does not record the `basis` view.
    pub baseline_tokens: Option<i64>,
    /// `None` if any server could not be measured, because a failure is never a saving.
    pub growth: Option<Growth>,
    pub judgement: Judgement,
    pub cannot_judge: Option<CannotJudge>,
    pub warnings: Vec<Warning>,
}

impl Member {
    pub fn new(name: String, outcome: Result<Observation, MemberFailure>) -> Self {
        Self {
            name,
            outcome,
            disabled_tools: Vec::new(),
        }
    }

    pub fn counted(&self) -> Option<&Counted> {
        Some(&self.outcome.as_ref().ok()?.counted)
    }
}

impl<'a> MemberReview<'a> {
    fn new(
        member: &'a Member,
        baseline: &'a [EarlierServer],
        limits: &'a Limits,
        secrets: &Secrets,
    ) -> Self {
        let earlier = baseline
            .iter()
            .find(|earlier| earlier.name == member.name)
            .map(|earlier| &earlier.list);
        let review = member.outcome.as_ref().map(|list| {
            let whole = earlier.and_then(EarlierList::whole);
            let mut review = Review::new(&member.name, list, whole, limits, secrets);
            if earlier.is_some_and(|earlier| earlier.has_the_hash_of(list)) {
                review.clients.before = review.clients.now.clone();
            }
            let findings = review
                .candidate()
                .failing_findings()
                .into_iter()
                .cloned()
                .collect();
            Review { findings, ..review }
        });
        Self {
            member,
            review,
            growth: None,
            earlier,
        }
    }

    /// A stack holds other people's servers, and some of those offer only prompts or resources.
    fn needs_no_tools(&self, list: &Observation) -> bool {
        let offers_other_things = list
            .facts
            .side_lists
            .iter()
            .any(|list| list.count > Some(0));
        !self.member.disabled_tools.is_empty()
            || self
                .earlier
                .map_or(offers_other_things, EarlierList::is_empty)
    }

    /// Its tools differ from the baseline's, and there is no earlier list to tell how.
    fn has_changed_unseen(&self) -> bool {
        match (self.earlier, &self.member.outcome) {
            (Some(figures @ EarlierList::Figures { .. }), Ok(list)) => {
                !figures.has_the_hash_of(list)
            }
            _ => false,
        }
    }

    fn has_instructions_on_one_side(&self) -> bool {
        let (Some(earlier), Some(now)) = (self.earlier, self.member.counted()) else {
            return false;
        };
        matches!(
            (earlier.instruction_tokens(), now.instruction_tokens()),
            (None, Some(1..)) | (Some(1..), None)
        )
    }
}

impl<'a> StackReview<'a> {
    pub fn new(
        members: &'a [Member],
        baseline: Option<&'a [EarlierServer]>,
        limits: &'a Limits,
        run_kind: RunKind,
        secrets: &Secrets,
    ) -> Self {
        let mut stack = Self {
            basis: limits.basis,
            ..Self::default()
        };
        for member in members {
            stack.members.push(MemberReview::new(
                member,
                baseline.unwrap_or_default(),
                limits,
                secrets,
            ));
            let notes = member
                .outcome
                .iter()
                .flat_map(|list| list.facts.saved_notes());
            stack
                .warnings
                .extend(notes.map(|note| Warning::SavedMember(member.name.clone(), note)));
        }
        if let Some(baseline) = baseline {
            stack.add_up_growth(baseline);
        }
        stack.judge(limits, run_kind);
        stack
    }

    fn add_up_growth(&mut self, baseline: &[EarlierServer]) {
        let total =
            |earlier: &EarlierServer| earlier.list.total(self.basis.for_server(&earlier.name));
        let earlier_overlap = self.basis.overlap(baseline.iter().filter_map(total));
        let sum: Option<i64> = baseline.iter().map(total).sum();
        self.baseline_tokens = sum.map(|sum| sum - earlier_overlap);
        let mut view = self.basis;
        if self.baseline_tokens.is_none() {
            self.warnings.push(Warning::StackBaselineLacksView(view));
            view = Basis::Wire;
        }
        let mut parts = Vec::new();
        let mut left_out = Vec::new();
        for part in &mut self.members {
            if let Ok(review) = &part.review {
                part.growth = growth::measure_member(review, part.earlier, view);
            }
            if let Some(growth) = &mut part.growth
                && !part.member.disabled_tools.is_empty()
            {
                // Tools that the user switched off are gone on purpose.
                growth.harm.damage = 0;
            }
            if part.has_instructions_on_one_side() {
                left_out.push(part.member.name.clone());
            }
            parts.push(part.growth);
        }
        if !left_out.is_empty() {
            self.warnings
                .push(Warning::StackInstructionsLeftOut(left_out));
        }
        for EarlierServer { name, list } in baseline {
            if self.members.iter().all(|part| part.member.name != *name) {
                self.removed.push(name.clone());
                parts.push(Some(growth::measure_removal(list, view.for_server(name))));
            }
        }
        self.growth = parts.into_iter().sum();
        let overlap = view.overlap(self.totals_in(view));
        if let Some(growth) = self.growth.as_mut().filter(|_| view == self.basis) {
            growth.base -= earlier_overlap;
            growth.delta -= overlap - earlier_overlap;
        }
    }

    fn judge(&mut self, limits: &Limits, run_kind: RunKind) {
        let mut candidates = Vec::new();
        let mut obstacles = Vec::new();
        for part in &self.members {
            let Ok(review) = &part.review else { continue };
            let mut candidate = review.candidate();
            candidate.may_be_empty |= part.needs_no_tools(review.observation);
            candidates.push(candidate);
            obstacles.extend(
                limits
                    .unrecorded_in(review.observation)
                    .map(CannotJudge::NotRecorded),
            );
        }
        if limits.is_on(Rule::FailOnBreaking) && run_kind != RunKind::MergeQueue {
            let unseen = self.members.iter().filter(|part| part.has_changed_unseen());
            obstacles.extend(
                unseen.map(|part| CannotJudge::StackBaselineLacksList(part.member.name.clone())),
            );
        }
        // The server that could not be measured may be the one that has the tool.
        if !self.is_floor() {
            let lists: Vec<_> = candidates
                .iter()
                .map(|candidate| candidate.counted)
                .collect();
            self.warnings.extend(limits.unmatched_exceptions(&lists));
        }
        self.judgement = Judgement::judge(&candidates, limits, self.growth, run_kind);
        self.cannot_judge = obstacles.into_iter().next();
    }

    fn totals_in(&self, basis: Basis) -> impl Iterator<Item = i64> {
        let members = self.members.iter().map(|part| part.member);
        members
            .filter_map(move |member| Some(basis.for_server(&member.name).total(member.counted()?)))
    }

    /// The tools of the servers that were measured.
    pub fn total_in(&self, basis: Basis) -> i64 {
        let totals: Vec<_> = self.totals_in(basis).collect();
        totals.iter().sum::<i64>() - basis.overlap(totals)
    }

    /// Whether some server could not be measured, so that the true total is higher.
    pub fn is_floor(&self) -> bool {
        self.members.iter().any(|part| part.review.is_err())
    }

    pub fn verdict(&self) -> Verdict {
        if self.is_floor() || self.cannot_judge.is_some() {
            Verdict::Error
        } else {
            self.judgement.verdict()
        }
    }
}
