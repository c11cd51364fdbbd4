//! The report, format version 1: what `check --json` prints and every renderer reads.
//!
//! Keys may be added, never renamed or removed. In its sentences, names stand between backticks.

use indexmap::IndexSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::advice::{Finding, Saving, Suggestion};
use super::changes::{Breaking, Cause, CautionKind, Movement, TextEdit, ToolChange};
use super::clients::ClientReport;
use super::masking::masked;
use super::sizes::{ProbeSize, ProviderCount, SideList};
use super::tasks::{self, ClientTasks, Coverage};
use super::violations::{Acceptance, Judged, LimitChange, Violation};
use super::{converted, sentences};
use crate::clients::Basis;
use crate::diff::{self, Caution};
use crate::gate::{self, BaselineOrigin, Review, Verdict};
use crate::json::Json;
use crate::list::capture::{is_always_loaded, tool_name};
use crate::list::observation::{ErrorKind, Failure, Observation, Status};
use crate::list::resolved::Package;
use crate::list::saved::{self, FORMAT_VERSION, SavedError};
use crate::secrets::Secrets;
use crate::text::phrases::{plural, round};
use crate::tokens::Counted;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub format_version: i64,
    pub verdict: Verdict,
    pub servers: Vec<ServerReport>,
    /// The commit that was measured; for a pull request, its head.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// What went wrong after the servers were judged, such as a refused commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ServerReport {
    pub name: String,
    pub verdict: Verdict,
    /// False for `diff`, which compares without judging.
    pub judged: bool,
    /// A broken limit does not fail the step.
    pub report_only: bool,
    pub status: Option<Status>,
    pub basis: Basis,
    /// The tools in the `basis` view, like `baseline_tokens`.
    pub total_tokens: Option<i64>,
    pub tool_count: Option<i64>,
    pub baseline_tokens: Option<i64>,
    /// Of tools and instructions together.
    pub delta: Option<i64>,
    pub delta_percent: Option<f64>,
    pub baseline: Option<BaselineRef>,
    /// There is no baseline to compare with, although the server is not new.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only_budgets_judged: bool,
    /// Only from `check`: there is neither a baseline nor a limit that needs none.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub nothing_judged: bool,
    /// Only where this change adds to earlier growth.
    pub recent_growth: Option<RecentGrowth>,
    pub wire: Option<Movement>,
    pub model: Option<Movement>,
    /// The tools as Anthropic's API counts them.
    pub claude: Option<Movement>,
    /// In the `basis` view.
    pub instructions: Option<Movement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claude_instructions: Option<Movement>,
    pub tool_changes: Vec<ToolChange>,
    pub causes: Vec<Cause>,
    pub text_edits: Vec<TextEdit>,
    /// Input schemas were rewritten, and each accepts the calls that it did and no others.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub accepts_the_same_calls: bool,
    /// Only where the MCP SDK changed together with the list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sdk_change: Option<SdkChange>,
    pub breaking: Vec<Breaking>,
    /// Narrowings for which no example was found. They do not fail the gate.
    pub may_break: Vec<Breaking>,
    /// Changes that break no call, but that a reviewer must see.
    pub cautions: Vec<String>,
    /// One for each of `cautions`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub caution_kinds: Vec<CautionKind>,
    /// The tools that Claude Code now sends in every request, and did not before.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub newly_always_loaded: Vec<String>,
    /// The growth that always passes, if the change passes only for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub passed_by_floor: Option<i64>,
    /// Signs that the list is broken, not leaner.
    pub damage: Vec<String>,
    pub violations: Vec<Violation>,
    /// Broken limits that the label or `accept` let through.
    pub waived: Vec<Violation>,
    /// Budgets that the baseline already broke, and that this change does not worsen.
    pub inherited: Vec<Violation>,
    pub accepted_by: Option<Acceptance>,
    /// How growth can be accepted in this kind of run.
    pub how_to_accept: Option<String>,
    pub limit_changes: Vec<LimitChange>,
    /// The best cuts for the tools that grew or are over budget.
    pub suggestions: Vec<Suggestion>,
    /// The totals of those kinds of cuts.
    pub savings: Vec<Saving>,
    /// The smallest cut that would meet the broken limits on all tools, if one kind of cut is enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_to_pass: Option<Saving>,
    /// Lint findings that the baseline does not have, and all those that fail the gate.
    pub findings: Vec<Finding>,
    pub clients: Vec<ClientReport>,
    /// One entry for each client that has a ranked search. Empty if there are no tasks.
    pub tasks: Vec<ClientTasks>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_coverage: Option<Coverage>,
    pub probes: Vec<ProbeSize>,
    pub other_lists: Vec<SideList>,
    /// The prompts, resources or templates differ from the baseline's in number or in size.
    pub other_lists_changed: bool,
    pub provider_counts: Vec<ProviderCount>,
    pub warnings: Vec<String>,
    pub error: Option<ErrorReport>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BaselineRef {
    pub branch: Option<String>,
    pub commit: Option<String>,
    /// The file, command or git ref, for a baseline that is not from the history.
    pub source: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SdkChange {
    pub before: Package,
    pub after: Package,
}

/// The growth of tools and instructions over the last days, with this change.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RecentGrowth {
    pub days: u64,
    pub delta: i64,
    pub percent: f64,
}

impl RecentGrowth {
    pub const DAYS: u64 = 30;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ErrorReport {
    /// `None` if the server was measured and something else failed.
    pub kind: Option<ErrorKind>,
    pub message: String,
    #[serde(default)]
    pub stderr: String,
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error(transparent)]
    Unreadable(#[from] SavedError),
    #[error("is not a report: {0}. Give the file that `output` or `check --json` wrote")]
    NotReport(String),
}

impl Report {
    pub fn new(servers: Vec<ServerReport>) -> Self {
        let verdict = servers
            .iter()
            .map(|server| server.verdict)
            .max()
            .unwrap_or_default();
        Self {
            format_version: FORMAT_VERSION,
            verdict,
            servers,
            commit: None,
            error: None,
        }
    }

    pub fn read(text: &str) -> Result<Self, ReadError> {
        saved::check_version(&Json::parse(text).map_err(SavedError::from)?)?;
        let mut report: Self =
            serde_json::from_str(text).map_err(|error| ReadError::NotReport(error.to_string()))?;
        if report.servers.is_empty() {
            return Err(ReadError::NotReport("it has no servers".to_owned()));
        }
        for server in report
            .servers
            .iter_mut()
            .filter(|server| server.savings.is_empty())
        {
            server.savings = Saving::summed(&server.suggestions);
        }
        Ok(report)
    }

    /// The sum of one figure over all servers; unknown if any server's is.
    pub fn sum(&self, figure: impl Fn(&ServerReport) -> Option<i64>) -> Option<i64> {
        self.servers
            .iter()
            .try_fold(0i64, |sum, server| sum.checked_add(figure(server)?))
    }

    pub fn delta_percent(&self) -> Option<f64> {
        let base = self.sum(|server| {
            server.baseline_tokens?.checked_add(
                server
                    .instructions
                    .and_then(|moved| moved.before)
                    .unwrap_or(0),
            )
        })?;
        Some(round(
            100.0 * self.sum(|server| server.delta)? as f64 / base.max(1) as f64,
            2,
        ))
    }

    pub fn has_an_unmeasured_server(&self) -> bool {
        let mut errors = self
            .servers
            .iter()
            .filter_map(|server| server.error.as_ref());
        errors.any(|error| error.kind.is_some() || !error.stderr.is_empty())
    }

    /// Whether the step succeeds, which is when the badge may move.
    pub fn succeeds(&self) -> bool {
        self.error.is_none()
            && self.servers.iter().all(|server| {
                server.verdict == Verdict::Pass
                    || (server.verdict == Verdict::Fail && server.report_only)
            })
    }

    /// Whether there is anything to start a comment for.
    pub fn has_news(&self) -> bool {
        self.servers.iter().any(ServerReport::has_news)
    }
}

/// What a report says of the run, beside what the gate found.
pub struct RunDetails<'a> {
    pub name: &'a str,
    pub basis: Basis,
    pub report_only: bool,
    /// How growth can be accepted in this kind of run.
    pub how_to_accept: &'a str,
    pub provider_counts: &'a [ProviderCount],
    /// Since the base's config.
    pub changed_settings: &'a [gate::LimitChange],
    pub secrets: &'a Secrets,
}

impl ServerReport {
    pub fn judged(review: &Review, run: &RunDetails) -> Self {
        let judgement = &review.judgement;
        let mut report = Self {
            only_budgets_judged: !review.is_growth_judged,
            verdict: judgement.verdict(),
            judged: true,
            report_only: run.report_only,
            violations: converted(&judgement.violations),
            waived: converted(&judgement.waived),
            inherited: converted(&judgement.inherited),
            accepted_by: judgement.accepted_by.as_ref().map(Acceptance::from),
            how_to_accept: Some(run.how_to_accept.to_owned()),
            limit_changes: (run.changed_settings.iter().chain(&review.limit_changes))
                .unique_by(|change| &change.name)
                .map(LimitChange::from)
                .collect(),
            suggestions: Suggestion::each(&review.advice.suggestions, run.secrets),
            savings: converted(&review.advice.savings),
            cut_to_pass: review.advice.cut_to_pass.as_ref().map(Saving::from),
            findings: converted(&review.findings),
            recent_growth: review.creep.map(|growth| RecentGrowth {
                days: RecentGrowth::DAYS,
                delta: growth.delta,
                percent: growth.percent(),
            }),
            provider_counts: run.provider_counts.to_vec(),
            ..Self::compared(review)
        };
        let drifts = run.provider_counts.iter().filter_map(ProviderCount::drift);
        report.warnings.extend(drifts);
        for server in review.removed_servers {
            let removal = diff::Breaking::new(server, "", "the whole server was removed");
            report.breaking.push((&removal).into());
        }
        if let Some(failure) = &judgement.broken_baseline {
            report.add_broken_baseline(failure, run.how_to_accept);
        }
        masked(report, run.secrets)
    }

    fn add_broken_baseline(&mut self, failure: &Failure, how_to_accept: &str) {
        let cause = &failure.message;
        if self.accepted_by.is_some() {
            return self
                .warnings
                .push(format!("The baseline gave no list. {cause}"));
        }
        let message = format!(
            "The baseline gave no list, so growth cannot be judged. {cause} The server now has {} in {}. If this change repairs the baseline, {}, and only the budgets are judged.",
            plural(self.total_tokens.unwrap_or(0), "token"),
            plural(self.tool_count.unwrap_or(0), "tool"),
            how_to_accept.trim_end_matches(',')
        );
        self.error = Some(ErrorReport {
            kind: None,
            message,
            stderr: failure.stderr.clone(),
        });
    }

    /// `status` is `None` if the server was measured and something else failed.
    pub fn errored(status: Option<Status>, error: ErrorReport, run: &RunDetails) -> Self {
        let report = Self {
            name: run.name.to_owned(),
            judged: true,
            status,
            basis: run.basis,
            how_to_accept: Some(run.how_to_accept.to_owned()),
            provider_counts: run.provider_counts.to_vec(),
            limit_changes: converted(run.changed_settings),
            error: Some(error),
            ..Self::default()
        };
        masked(report, run.secrets)
    }

    /// The figures and the comparison alone. Nothing is masked, so this suits only saved lists.
    pub fn compared(review: &Review) -> Self {
        let Observation { counted, facts } = review.observation;
        let alone = |after| Movement {
            before: None,
            after,
            delta: None,
        };
        let in_claude = Basis::Claude.for_server(review.name);
        let figures = Self {
            name: review.name.to_owned(),
            clients: review
                .client_changes()
                .iter()
                .map(|change| ClientReport::from_change(change, &review.limits.clients))
                .collect(),
            tasks: review
                .tasks
                .as_ref()
                .map_or(Vec::new(), |tasks| converted(&tasks.clients)),
            task_coverage: review.tasks.as_ref().map(|tasks| tasks.coverage.clone()),
            verdict: Verdict::Pass,
            status: Some(facts.status()),
            basis: review.basis,
            total_tokens: Some(review.basis.for_server(review.name).total(counted)),
            tool_count: Some(counted.tools.len() as i64),
            wire: Some(alone(counted.wire)),
            model: Some(alone(counted.model())),
            claude: Some(alone(counted.claude())),
            instructions: review
                .basis
                .for_server(review.name)
                .instructions(counted)
                .map(alone),
            claude_instructions: in_claude.instructions(counted).map(alone),
            probes: ProbeSize::with_savings(&facts.probes, &review.limits.ignore),
            other_lists: facts.side_lists.clone(),
            warnings: sentences(&review.warnings),
            ..Self::default()
        };
        let Some((baseline, comparison)) = &review.compared else {
            return figures;
        };
        let has_changed =
            baseline.counted.sorted_hash() != counted.sorted_hash() || comparison.delta != 0;
        let sdks = baseline.sdk.clone().zip(facts.resolved.sdk.clone());
        let sdks = sdks.filter(|(before, after)| has_changed && before != after);
        Self {
            sdk_change: sdks.map(|(before, after)| SdkChange { before, after }),
            baseline: Some(BaselineRef::from(&baseline.origin)),
            baseline_tokens: comparison.tools.before,
            delta: Some(comparison.delta),
            delta_percent: Some(round(comparison.percent(), 2)),
            wire: Some(comparison.wire),
            model: Some(comparison.model),
            claude: Some(comparison.claude),
            instructions: comparison.instructions,
            claude_instructions: Movement::in_instructions(&baseline.counted, counted, in_claude),
            tool_changes: converted(&comparison.tool_changes),
            causes: converted(&comparison.causes),
            text_edits: comparison.text_edits.clone(),
            breaking: converted(&comparison.breaking),
            may_break: converted(&comparison.may_break),
            cautions: sentences(&comparison.cautions),
            caution_kinds: comparison.cautions.iter().map(Caution::kind).collect(),
            newly_always_loaded: newly_always_loaded(&baseline.counted, counted),
            passed_by_floor: review.limits.threshold_floor.filter(|floor| {
                let growth = review.growth().zip(review.limits.threshold_percent);
                growth.is_some_and(|(growth, percent)| {
                    growth.percent() > percent && growth.delta <= *floor
                })
            }),
            damage: sentences(&comparison.damage),
            accepts_the_same_calls: comparison.accepts_the_same_calls,
            other_lists_changed: comparison
                .cautions
                .iter()
                .any(|caution| matches!(caution, Caution::SideListChanged { .. })),
            probes: facts
                .probes
                .iter()
                .zip(figures.probes.clone())
                .map(|(probe, published)| ProbeSize {
                    baseline_tokens: probe.tokens_in(&baseline.probes),
                    ..published
                })
                .collect(),
            ..figures
        }
    }

    /// The tools and the instructions together, in the `basis` view.
    pub fn size(&self) -> Option<i64> {
        self.total_tokens?
            .checked_add(self.instructions.map_or(0, |moved| moved.after))
    }

    pub fn has_news(&self) -> bool {
        self.verdict != Verdict::Pass
            || self.baseline.is_none()
            || self.has_edits()
            || !self.cautions.is_empty()
            || self.lost_tasks() > 0
            || self.probes.iter().any(|probe| probe.moved_from().is_some())
            || self.clients.iter().any(ClientReport::has_new_problems)
            || !self.limit_changes.is_empty()
    }

    pub fn lost_tasks(&self) -> usize {
        tasks::lost(&self.tasks).len()
    }

    pub fn judgement(&self) -> Judged<'_> {
        Judged {
            violations: &self.violations,
            waived: &self.waived,
            accepted_by: self.accepted_by.as_ref(),
            how_to_accept: self.how_to_accept.as_deref(),
            report_only: self.report_only,
            cut_to_pass: self.cut_to_pass.as_ref(),
        }
    }

    /// Whether the tools or the instructions differ from the baseline's, in size or not.
    pub fn has_edits(&self) -> bool {
        !(self.tool_changes.is_empty() && self.text_edits.is_empty())
    }
}

fn newly_always_loaded(old: &Counted, new: &Counted) -> Vec<String> {
    let names = |list: &Counted| -> IndexSet<String> {
        let tools = list
            .capture
            .tools()
            .iter()
            .filter(|tool| is_always_loaded(tool));
        tools.map(|tool| tool_name(tool).to_owned()).collect()
    };
    names(new).difference(&names(old)).cloned().collect()
}

impl From<&BaselineOrigin> for BaselineRef {
    fn from(origin: &BaselineOrigin) -> Self {
        match origin {
            BaselineOrigin::Given(source) => Self {
                source: Some(source.clone()),
                ..Self::default()
            },
            BaselineOrigin::Ref { name, commit } => Self {
                branch: None,
                commit: Some(commit.clone()),
                source: Some(name.clone()),
            },
            BaselineOrigin::History { branch, commit, .. } => Self {
                branch: branch.clone(),
                commit: commit.clone(),
                source: None,
            },
        }
    }
}
