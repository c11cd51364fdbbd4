//! The report of a trial, format version 1: what `trial --json` prints.

use itertools::Itertools;
use mcp_cost_core::copy_fields;
use mcp_cost_core::formats::converted;
use mcp_cost_core::text::phrases::round;
use serde::{Deserialize, Serialize};

use super::plan;
use super::plan::{Measure, Plan, RunOutcome, Side, TaskRuns, TrialVerdict};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TrialReport {
    pub format_version: i64,
    /// A client's id, or the name of the program of `--agent`.
    pub client: String,
    pub client_version: Option<String>,
    /// Several are joined by commas, since a client may change its model between runs.
    pub model: Option<String>,
    pub live: bool,
    /// It has more than the servers' `runs` if the trial was cut short.
    pub planned_runs: usize,
    pub servers: Vec<ServerTrial>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ServerTrial {
    pub name: String,
    pub verdict: TrialVerdict,
    pub has_baseline: bool,
    /// The chance of so few passes with today's list, if it were as good as the baseline.
    pub chance: Option<f64>,
    pub could_show_harm: bool,
    pub figures: Vec<Figure>,
    /// Those that have a run that counts.
    pub tasks: Vec<TaskTally>,
    pub unchanged_tasks: usize,
    pub unlisted_tools: Vec<String>,
    pub runs: Vec<Run>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Figure {
    pub measure: Measure,
    pub runs: usize,
    pub baseline: Option<f64>,
    pub current: f64,
    pub is_beyond_chance: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskTally {
    pub ask: String,
    pub tools: Vec<String>,
    /// On each side.
    pub runs: usize,
    pub passed: usize,
    pub baseline_passed: Option<usize>,
    /// For a task that fell: the same figures for its fresh runs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Box<TaskTally>>,
    /// What happened in today's runs that did not pass, each in a few words.
    pub failures: Vec<String>,
    /// What the model searched for on either side, without requests for a tool by its name.
    pub searches: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub ask: String,
    pub side: Side,
    /// It counts from 1.
    pub repeat: usize,
    #[serde(default)]
    pub is_rerun: bool,
    pub outcome: RunOutcome,
    pub searches: Option<Vec<String>>,
    pub calls: Vec<RunCall>,
    pub turns: Option<i64>,
    pub input_tokens: Option<i64>,
    pub output_tokens: Option<i64>,
    pub seconds: f64,
    /// For a client's error.
    pub error: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunCall {
    pub tool: String,
    pub answer_tokens: Option<i64>,
    pub problem: Option<String>,
}

copy_fields! { call: plan::RunCall => RunCall { tool, answer_tokens, problem } }
copy_fields! { figure: plan::Figure => Figure {
    measure, runs, is_beyond_chance,
    baseline: figure.baseline.map(|sum| round(sum, 1)),
    current: round(figure.current, 1),
}}

impl ServerTrial {
    pub fn new(plan: &Plan, runs: &[plan::Run]) -> Self {
        let summary = plan.summary(runs);
        let with_its_rerun = |task: &TaskRuns| {
            let rerun = summary.reruns.iter().find(|again| again.task == task.task);
            TaskTally {
                rerun: rerun.map(|again| TaskTally::new(again, plan).into()),
                ..TaskTally::new(task, plan)
            }
        };
        Self {
            name: plan.name.to_owned(),
            verdict: summary.verdict,
            has_baseline: plan.has_baseline(),
            chance: summary.chance,
            could_show_harm: summary.could_show_harm,
            figures: converted(&summary.figures),
            tasks: summary.tasks.iter().map(with_its_rerun).collect(),
            unchanged_tasks: plan.unchanged,
            unlisted_tools: plan.unlisted.clone(),
            runs: runs.iter().map(|run| Run::new(run, plan)).collect(),
        }
    }
}

impl TaskTally {
    fn new(runs: &TaskRuns, plan: &Plan) -> Self {
        let task = &plan.tasks[runs.task];
        let all = runs.current.iter().chain(&runs.baseline);
        let searches = all.flat_map(|run| run.transcript.searches.iter().flatten());
        let is_by_name = |query: &&String| query.to_lowercase().starts_with("select:");
        Self {
            ask: task.ask.clone(),
            tools: task.tools.clone(),
            runs: runs.current.len(),
            passed: TaskRuns::passed(&runs.current),
            baseline_passed: (!runs.baseline.is_empty()).then(|| TaskRuns::passed(&runs.baseline)),
            rerun: None,
            failures: runs
                .current
                .iter()
                .filter_map(|run| run.shortcoming())
                .collect(),
            searches: searches
                .filter(|query| !is_by_name(query))
                .unique()
                .cloned()
                .collect(),
        }
    }
}

impl Run {
    fn new(run: &plan::Run, plan: &Plan) -> Self {
        let transcript = run.transcript.clone();
        Self {
            ask: plan.tasks[run.slot.task].ask.clone(),
            side: run.slot.side,
            repeat: run.slot.repeat + 1,
            is_rerun: run.slot.is_rerun,
            outcome: run.outcome(),
            searches: transcript.searches,
            calls: converted(&run.calls),
            turns: transcript.turns,
            input_tokens: transcript.input_tokens,
            output_tokens: transcript.output_tokens,
            seconds: round(run.seconds, 2),
            error: transcript.failure,
        }
    }
}
