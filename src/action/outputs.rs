//! The action's outputs.

use mcp_cost_core::formats::badge::Badge;
use mcp_cost_core::formats::report::Report;
use mcp_cost_core::formats::violations::Violation;
use mcp_cost_core::gate::Verdict;
use mcp_cost_core::render::escape;
use mcp_cost_core::report::violations::sentence;
use mcp_cost_core::text::phrases::shorten;
use serde_json::{Value, json};

use super::annotations::{MOST_ANNOTATIONS, stack_failures};
use crate::stack::json::{Member, StackReport};

/// Workflows pass outputs on in variables, and Linux refuses one of more than 128 KiB.
const LIST_OUTPUT_BYTES: usize = 100_000;

pub struct OutputDefinition {
    pub name: &'static str,
    #[cfg_attr(
        not(test),
        expect(dead_code, reason = "only `scripts/generate.sh` reads it")
    )]
    pub description: &'static str,
    value: fn(&Outputs) -> String,
}

pub const OUTPUTS: &[OutputDefinition] = &[
    OutputDefinition {
        name: "passed",
        description: "`true` if every limit held. Empty if the run was skipped.",
        value: |outputs| text(outputs.passed),
    },
    OutputDefinition {
        name: "failure-reason",
        description: "What failed, in one line.",
        value: |outputs| safe_in_a_shell(&outputs.failure_reason),
    },
    OutputDefinition {
        name: "total-tokens",
        description: "The tokens of all tools, counted as `basis` says. With several servers, this and the other numbers are sums.",
        value: |outputs| text(outputs.total_tokens),
    },
    OutputDefinition {
        name: "tool-count",
        description: "The number of tools.",
        value: |outputs| text(outputs.tool_count),
    },
    OutputDefinition {
        name: "baseline-tokens",
        description: "The same total for the baseline. It is empty if there is no baseline, as is any number that is not known.",
        value: |outputs| text(outputs.baseline_tokens),
    },
    OutputDefinition {
        name: "diff",
        description: "The change in tools and instructions together, as a plain integer.",
        value: |outputs| text(outputs.diff),
    },
    OutputDefinition {
        name: "diff-percent",
        description: "That change in percent.",
        value: |outputs| text(outputs.diff_percent),
    },
    OutputDefinition {
        name: "tool-changes",
        description: "The added, removed, modified and renamed tools, as JSON, the largest change first.",
        value: |outputs| text(outputs.tool_changes.as_deref().map(bounded_list)),
    },
    OutputDefinition {
        name: "tool-changes-count",
        description: "How many tools changed.",
        value: |outputs| text(outputs.tool_changes.as_ref().map(Vec::len)),
    },
    OutputDefinition {
        name: "over-budget",
        description: "The broken budgets, as JSON.",
        value: |outputs| text(outputs.over_budget.as_deref().map(bounded_list)),
    },
    OutputDefinition {
        name: "badge",
        description: "The first server's badge, as the JSON that shields.io reads.",
        value: |outputs| {
            let json = text(outputs.badge.as_ref().map(Badge::json));
            json.trim_end().to_owned()
        },
    },
    OutputDefinition {
        name: "published",
        description: "`true` if this run succeeded and made a commit.",
        value: |outputs| outputs.published.to_string(),
    },
    OutputDefinition {
        name: "report",
        description: "The path of the report's JSON.",
        value: |outputs| text(outputs.report.as_ref()),
    },
];

/// The values of the outputs. What is unknown stays empty.
#[derive(Default)]
pub struct Outputs {
    pub passed: Option<bool>,
    pub failure_reason: String,
    pub total_tokens: Option<i64>,
    pub tool_count: Option<i64>,
    pub baseline_tokens: Option<i64>,
    pub diff: Option<i64>,
    pub diff_percent: Option<f64>,
    pub tool_changes: Option<Vec<Value>>,
    pub over_budget: Option<Vec<Value>>,
    pub badge: Option<Badge>,
    pub published: bool,
    pub report: Option<String>,
}

impl Outputs {
    pub fn from_report(report: &Report) -> Self {
        let mut reasons = Vec::from_iter(report.error.clone());
        let total_tokens = report.sum(|server| server.total_tokens);
        let mut tool_changes = Vec::new();
        let mut over_budget = Vec::new();
        for server in &report.servers {
            let error = server.error.iter().map(|error| error.message.clone());
            for reason in error.chain(server.violations.iter().map(sentence)) {
                reasons.push(match report.servers.len() {
                    1 => reason,
                    _ => format!("{}: {reason}", server.name),
                });
            }
            tool_changes.extend(rows(&server.tool_changes, &server.name));
            over_budget.extend(rows(budgets_among(&server.violations), &server.name));
        }
        reasons.truncate(MOST_ANNOTATIONS);
        Self {
            passed: Some(report.verdict == Verdict::Pass),
            failure_reason: reasons.join("; "),
            total_tokens,
            tool_count: report.sum(|server| server.tool_count),
            baseline_tokens: report.sum(|server| server.baseline_tokens),
            diff: report.sum(|server| server.delta),
            diff_percent: report.delta_percent(),
            tool_changes: total_tokens.and(Some(tool_changes)),
            over_budget: total_tokens.and(Some(over_budget)),
            ..Self::default()
        }
    }

    pub fn from_stack(stack: &StackReport) -> Self {
        let tool_changes =
            |server: &Member| Some(rows(server.tool_changes.as_ref()?, &server.name));
        // The tools of a server that is gone are not listed one by one, so the changes are unknown.
        let tool_changes: Option<Vec<_>> = if stack.removed_servers.is_empty() {
            stack.servers.iter().map(tool_changes).collect()
        } else {
            None
        };
        let over_budget = budgets_among(&stack.violations);
        Self {
            passed: Some(stack.verdict == Verdict::Pass),
            failure_reason: stack_failures(stack).join("; "),
            total_tokens: (!stack.is_floor).then_some(stack.total_tokens),
            tool_count: stack
                .servers
                .iter()
                .try_fold(0i64, |sum, server| sum.checked_add(server.tool_count?)),
            baseline_tokens: stack.baseline_tokens,
            diff: stack.delta,
            diff_percent: stack.delta_percent,
            tool_changes: tool_changes.map(|rows| rows.concat()),
            over_budget: Some(over_budget.map(|over| json!(over)).collect()),
            ..Self::default()
        }
    }

    pub fn named(&self) -> Vec<(&'static str, String)> {
        OUTPUTS
            .iter()
            .map(|output| (output.name, (output.value)(self)))
            .collect()
    }
}

fn budgets_among(violations: &[Violation]) -> impl Iterator<Item = &Violation> {
    violations.iter().filter(|over| !over.rule.is_waivable())
}

/// Each item as JSON, with the name of its server.
fn rows(items: impl IntoIterator<Item: serde::Serialize>, server: &str) -> Vec<Value> {
    let mut rows: Vec<_> = items.into_iter().map(|item| json!(item)).collect();
    for row in &mut rows {
        row["server"] = server.into();
    }
    rows
}

/// As many of the first rows as fit.
fn bounded_list(rows: &[Value]) -> String {
    let mut size = 1;
    let mut fitting = Vec::new();
    for row in rows.iter().map(|row| escape::json(&row.to_string())) {
        size += row.len() + 1;
        if size > LIST_OUTPUT_BYTES {
            break;
        }
        fitting.push(row);
    }
    format!("[{}]", fitting.join(","))
}

fn text(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// Workflows put outputs into shell strings, so a server's words must hold nothing that a shell
/// expands.
fn safe_in_a_shell(text: &str) -> String {
    escape::line(&shorten(text, 2000)).replace(['`', '$', '"', '\'', '\\'], "")
}
