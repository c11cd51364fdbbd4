//! What each client sends and loses, as profiles and reports publish it.

use serde::{Deserialize, Serialize};

use crate::clients::{self, Assessment, Client, ClientSet, Effect, Evidence};
use crate::gate::{ClientChange, Novelty};
use crate::secrets::Verbatim;
use crate::source_lines::Location;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClientReport {
    pub id: Client,
    pub version: Verbatim,
    pub evidence: Evidence,
    /// Each figure is `None` where it is not known.
    pub up_front_tokens: Option<i64>,
    pub loaded_tokens: Option<i64>,
    pub baseline_up_front_tokens: Option<i64>,
    pub baseline_loaded_tokens: Option<i64>,
    /// Only for Claude Code: the two up-front figures as Claude counts them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claude_up_front_tokens: Option<i64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline_claude_up_front_tokens: Option<i64>,
    pub problems: Vec<Problem>,
    /// Only in a report: the baseline's problems that are gone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mended: Vec<Problem>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Problem {
    pub rule: Verbatim,
    pub effect: Effect,
    /// `None` for a problem of the whole server.
    pub tool: Option<String>,
    pub path: String,
    pub message: String,
    pub fix: String,
    /// Both are `None` in a report of an earlier release.
    #[serde(default)]
    pub evidence: Option<Evidence>,
    /// The release of the client that has the problem, or the date of the reports.
    #[serde(default)]
    pub version: Option<Verbatim>,
    /// Only in a report: the baseline does not have it, or has less of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub is_new: Option<bool>,
    /// It counts as new only because the baseline has less of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_worse: bool,
    /// Only in a report: it is grave, and yet cannot fail the run.
    #[serde(
        rename = "onlyWarns",
        default,
        skip_serializing_if = "std::ops::Not::not"
    )]
    pub is_exempt: bool,
    #[serde(default)]
    pub source: Option<Location>,
}

impl From<&Assessment> for ClientReport {
    fn from(assessment: &Assessment) -> Self {
        let spec = assessment.client.spec();
        Self {
            id: assessment.client,
            version: spec.version.into(),
            evidence: spec.evidence,
            up_front_tokens: assessment.figures.map(|figures| figures.up_front),
            loaded_tokens: assessment.figures.map(|figures| figures.loaded),
            baseline_up_front_tokens: None,
            baseline_loaded_tokens: None,
            claude_up_front_tokens: assessment.claude_figures.map(|figures| figures.up_front),
            baseline_claude_up_front_tokens: None,
            problems: published(assessment.client, &assessment.problems),
            mended: Vec::new(),
        }
    }
}

impl ClientReport {
    pub fn has_new_problems(&self) -> bool {
        self.problems.iter().any(Problem::is_new)
    }
}

impl Problem {
    pub fn is_new(&self) -> bool {
        self.is_new == Some(true)
    }
}

impl ClientReport {
    pub fn from_change(change: &ClientChange, clients: &ClientSet) -> Self {
        let mut report = Self::from(&change.assessment);
        report.baseline_up_front_tokens = change.baseline_figures.map(|figures| figures.up_front);
        report.baseline_loaded_tokens = change.baseline_figures.map(|figures| figures.loaded);
        report.baseline_claude_up_front_tokens = change
            .baseline_claude_figures
            .map(|figures| figures.up_front);
        report.mended = published(report.id, &change.mended);
        for (index, problem) in report.problems.iter_mut().enumerate() {
            problem.is_new = Some(change.novelty[index] != Novelty::Known);
            problem.is_worse = change.novelty[index] == Novelty::Worse;
            problem.is_exempt = problem.effect.is_grave()
                && !clients.can_fail_on(&change.assessment.problems[index]);
        }
        report
    }
}

fn published(client: Client, problems: &[clients::Problem]) -> Vec<Problem> {
    let published = |problem: &clients::Problem| {
        let known_from = problem.known_from(client).spec();
        Problem {
            rule: problem.rule.id().into(),
            effect: problem.effect,
            tool: problem.tool.clone(),
            path: problem.path.clone(),
            message: problem.message.clone(),
            fix: problem.rule.about().fix.to_owned(),
            evidence: Some(known_from.evidence),
            version: Some(known_from.version.into()),
            is_new: None,
            is_worse: false,
            is_exempt: false,
            source: None,
        }
    };
    problems.iter().map(published).collect()
}
