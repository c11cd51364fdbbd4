//! A list that is to be judged, and the limits that it breaks by itself.

use std::cell::OnceCell;
use std::collections::HashSet;

use strum::IntoEnumIterator;

use super::budget::Figure;
use super::{Budget, Limits, Rule, Unit, Violation};
use crate::clients::{Assessment, Client, Meter, Problem};
use crate::list::observation::ProbeSize;
use crate::quality::{hygiene, weak_tools};
use crate::rules::lint::Finding;
use crate::rules::{cuts, lint};
use crate::tokens::{Counted, Tokenizer};

/// One server's list, with the limits of its time.
pub struct Candidate<'a> {
    pub name: &'a str,
    pub counted: &'a Counted,
    pub limits: &'a Limits,
    pub may_be_empty: bool,
    probes: &'a [ProbeSize],
    assessments: &'a [Assessment],
    findings: OnceCell<Vec<Finding>>,
}

impl<'a> Candidate<'a> {
    pub fn new(
        name: &'a str,
        counted: &'a Counted,
        probes: &'a [ProbeSize],
        assessments: &'a [Assessment],
        limits: &'a Limits,
    ) -> Self {
        Self {
            name,
            counted,
            limits,
            may_be_empty: limits.is_on(Rule::AllowEmpty),
            probes,
            assessments,
            findings: OnceCell::new(),
        }
    }

    pub(super) fn with_limits<'b>(&'b self, limits: &'b Limits) -> Candidate<'b> {
        Candidate::new(
            self.name,
            self.counted,
            self.probes,
            self.assessments,
            limits,
        )
    }

    fn meter(&self) -> Meter<'a> {
        self.limits.basis.for_server(self.name)
    }

    /// Its lint findings, less the ignored ones.
    pub fn findings(&self) -> &[Finding] {
        self.findings.get_or_init(|| {
            let mut findings = lint::check(self.name, &self.counted.capture);
            let named = &self.limits.fail_on_rules;
            if cuts::RULES.iter().any(|rule| named.contains(rule.about.id)) {
                let cuts = cuts::suggest(
                    self.counted.capture.tools(),
                    Tokenizer::O200k,
                    None,
                    |rule, _| named.contains(rule.about.id),
                );
                findings.extend(cuts.iter().map(Finding::from));
            }
            findings.retain(|finding| {
                !self
                    .limits
                    .ignore
                    .covers(&finding.rule_id, finding.tool.as_deref())
            });
            findings
        })
    }

    pub fn failing_findings(&self) -> Vec<&Finding> {
        // Linting a long list takes time, so it is skipped where nothing can fail.
        if self.limits.fail_on_lint.is_none() && self.limits.fail_on_rules.is_empty() {
            return Vec::new();
        }
        self.findings()
            .iter()
            .filter(|finding| self.limits.fails_on(finding))
            .collect()
    }

    pub fn failing_problems(&self) -> Vec<(Client, &Problem)> {
        let mut failing = Vec::new();
        for Assessment {
            client, problems, ..
        } in self.assessments
        {
            let grave = problems
                .iter()
                .filter(|problem| self.limits.fails_on_problem(problem));
            failing.extend(grave.map(|problem| (*client, problem)));
        }
        failing
    }

    /// A flaw that troubles several clients counts once.
    fn client_problems(&self) -> Option<Violation> {
        let flaws: HashSet<_> = self
            .failing_problems()
            .into_iter()
            .map(|(_, problem)| (problem.rule, &problem.path))
            .collect();
        Violation::if_over(
            Rule::FailOnClient,
            flaws.len() as i64,
            Some(0),
            Unit::Problems,
        )
    }

    pub fn emptiness(&self) -> Option<Violation> {
        let is_wrongly_empty = self.counted.tools.is_empty() && !self.may_be_empty;
        is_wrongly_empty.then(|| self.own(Violation::new(Rule::AllowEmpty, 0.0, 1.0, Unit::Tools)))
    }

    /// The limits that hold for each server apart, even in a stack.
    pub fn own_violations(&self) -> Vec<Violation> {
        let mut broken = self.tools_over_budget();
        broken.extend(self.probes_over_budget());
        let findings = self.failing_findings().len() as i64;
        broken.extend(Violation::if_over(
            Rule::FailOnLint,
            findings,
            Some(0),
            Unit::Findings,
        ));
        broken.extend(self.client_problems());
        broken.extend(self.low_grade());
        broken
            .into_iter()
            .map(|violation| self.own(violation))
            .collect()
    }

    fn own(&self, violation: Violation) -> Violation {
        Violation {
            server: Some(self.name.to_owned()),
            ..violation
        }
    }

    /// The tool that is furthest over comes first.
    fn tools_over_budget(&self) -> Vec<Violation> {
        let mut broken = Vec::new();
        for budget in Budget::iter().filter(|&budget| self.limits.has(budget)) {
            let definition = budget.definition();
            let Figure::OfTool(figure) = definition.figure else {
                continue;
            };
            for (tool, actual) in self
                .counted
                .tools
                .iter()
                .zip(figure(self.counted, self.meter()))
            {
                if let Some((rule, ceiling)) = self.limits.for_tool(budget, &tool.name) {
                    let over = Violation::if_over(rule, actual, Some(ceiling), definition.unit);
                    broken.extend(over.map(|over| over.about(&tool.name)));
                }
            }
        }
        broken.sort_by_key(|over| -over.over_by as i64);
        broken
    }

    fn probes_over_budget(&self) -> Vec<Violation> {
        let mut broken = Vec::new();
        for probe in self.probes {
            let budget = self
                .limits
                .probes
                .get(&probe.name)
                .copied()
                .unwrap_or_default();
            let tokens =
                Violation::if_over(Rule::Probes, probe.tokens, budget.max_tokens, Unit::Tokens);
            let bytes =
                Violation::if_over(Rule::Probes, probe.bytes, budget.max_bytes, Unit::Bytes);
            broken.extend(
                tokens
                    .into_iter()
                    .chain(bytes)
                    .map(|over| over.about(&probe.name)),
            );
        }
        broken
    }

    fn low_grade(&self) -> Option<Violation> {
        let lowest = self.limits.min_grade?.floor();
        if self.counted.tools.is_empty() {
            return None;
        }
        // A list that cannot be graded does not meet a grade.
        let score =
            hygiene::score_capture(&self.counted.capture).map_or(0.0, |hygiene| hygiene.score);
        (score < lowest).then(|| Violation {
            weak_tools: weak_tools::find_weak_tools(&self.counted.capture),
            ..Violation::new(Rule::MinGrade, score, lowest, Unit::Points)
        })
    }
}

/// The budgets that these lists break: first those for all of them together, then each one's own.
pub fn broken_budgets(candidates: &[Candidate], limits: &Limits) -> Vec<Violation> {
    let mut broken = Vec::new();
    for (&budget, &ceiling) in &limits.budgets {
        let definition = budget.definition();
        if let Figure::OfList(figure) = definition.figure {
            let figures = candidates
                .iter()
                .filter_map(|list| figure(list.counted, list.meter()));
            let mut actual = figures.sum();
            if definition.follows_basis {
                let totals = candidates
                    .iter()
                    .map(|list| list.meter().total(list.counted));
                actual -= limits.basis.overlap(totals);
            }
            broken.extend(Violation::if_over(
                Rule::Budget(budget),
                actual,
                Some(ceiling),
                definition.unit,
            ));
        }
    }
    broken.extend(candidates.iter().flat_map(Candidate::own_violations));
    broken
}
