//! What the action tells the runner: annotations and outputs.

use serde_json::{Value, json};

use super::escape;
use super::report::violations::sentence;
use crate::base::words::shorten;
use crate::formats::badge::Badge;
use crate::formats::report::{Report, ServerReport};
use crate::formats::stack::{Member, StackReport};
use crate::gate::Verdict;

/// The runner shows no more of each level.
const MOST_ANNOTATIONS: usize = 10;
/// A job's outputs may be 1 MB together, in UTF-16.
const LIST_OUTPUT_BYTES: usize = 200_000;

/// One workflow command. `level` is `error`, `warning` or `notice`.
pub fn annotation(level: &str, title: &str, message: &str) -> String {
    let encoded = |text: &str| escape::line(&shorten(text, 2000)).replace('%', "%25");
    format!(
        "::{level} title={}::{}\n",
        encoded(title).replace(':', "%3A").replace(',', "%2C"),
        encoded(message)
    )
}

pub fn annotations(report: &Report) -> String {
    let (mut errors, mut warnings) =
        (Vec::from_iter(report.error.iter().map(|error| annotation("error", "mcp-cost", error))), Vec::new());
    for server in &report.servers {
        let title = format!("Context cost of {}", server.name);
        let (level, broken) =
            if server.report_only { ("warning", &mut warnings) } else { ("error", &mut errors) };
        broken.extend(
            server.violations.iter().map(|violation| annotation(level, &title, &sentence(violation))),
        );
        errors.extend(server.error.iter().map(|error| annotation("error", &title, &error.message)));
        let inherited = server
            .inherited
            .iter()
            .map(|violation| format!("{}, as before this change", sentence(violation)));
        warnings.extend(
            server
                .damage
                .iter()
                .chain(&server.warnings)
                .cloned()
                .chain(inherited)
                .map(|text| annotation("warning", &title, &text)),
        );
    }
    errors.into_iter().take(MOST_ANNOTATIONS).chain(warnings.into_iter().take(MOST_ANNOTATIONS)).collect()
}

pub fn stack_annotations(stack: &StackReport) -> String {
    let only_reports = stack.report_only && stack.verdict == Verdict::Fail;
    let level = if only_reports { "warning" } else { "error" };
    stack_failures(stack).iter().map(|reason| annotation(level, "mcp-cost", reason)).collect()
}

fn stack_failures(stack: &StackReport) -> Vec<String> {
    let unmeasured = stack
        .servers
        .iter()
        .filter_map(|server| Some(format!("{}: {}", &*server.name, server.error.as_ref()?)));
    let broken = stack.violations.iter().map(sentence);
    stack.error.clone().into_iter().chain(unmeasured).chain(broken).take(MOST_ANNOTATIONS).collect()
}

/// The action's outputs. What is unknown stays empty.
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
    pub fn of(report: &Report) -> Self {
        let reasons = report.servers.iter().flat_map(|server| {
            let prefix = if report.servers.len() > 1 { format!("{}: ", server.name) } else { String::new() };
            let reasons = server
                .error
                .iter()
                .map(|error| error.message.clone())
                .chain(server.violations.iter().map(sentence));
            reasons.map(move |reason| format!("{prefix}{reason}"))
        });
        let rows = |rows_of: &dyn Fn(&ServerReport) -> Vec<Value>| {
            let named = |server: &ServerReport| {
                let mut rows = rows_of(server);
                rows.iter_mut().for_each(|row| row["server"] = server.name.as_str().into());
                rows
            };
            report.sum(|server| server.total_tokens).map(|_| report.servers.iter().flat_map(named).collect())
        };
        Self {
            passed: Some(report.verdict == Verdict::Pass),
            failure_reason: report
                .error
                .clone()
                .into_iter()
                .chain(reasons)
                .take(MOST_ANNOTATIONS)
                .collect::<Vec<_>>()
                .join("; "),
            total_tokens: report.sum(|server| server.total_tokens),
            tool_count: report.sum(|server| server.tool_count),
            baseline_tokens: report.sum(|server| server.baseline_tokens),
            diff: report.sum(|server| server.delta),
            diff_percent: report.delta_percent(),
            tool_changes: rows(&|server| server.tool_changes.iter().map(|row| json!(row)).collect()),
            over_budget: rows(&|server| {
                server
                    .violations
                    .iter()
                    .filter(|over| !over.rule.is_waivable())
                    .map(|row| json!(row))
                    .collect()
            }),
            ..Self::default()
        }
    }

    pub fn of_stack(stack: &StackReport) -> Self {
        let tool_changes = |server: &Member| {
            let mut rows: Vec<_> = server.tool_changes.as_ref()?.iter().map(|row| json!(row)).collect();
            for row in &mut rows {
                row["server"] = json!(server.name);
            }
            Some(rows)
        };
        // The tools of a server that is gone are not listed one by one, so the changes are unknown.
        let tool_changes: Option<Vec<_>> = if stack.removed_servers.is_empty() {
            stack.servers.iter().map(tool_changes).collect()
        } else {
            None
        };
        let over_budget = stack.violations.iter().filter(|over| !over.rule.is_waivable());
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

    pub fn named(&self) -> [(&'static str, String); 13] {
        fn text(value: Option<impl ToString>) -> String {
            value.map(|value| value.to_string()).unwrap_or_default()
        }
        [
            ("passed", text(self.passed)),
            // Workflows put outputs into shell strings, so a server's words bring nothing that a shell expands.
            (
                "failure-reason",
                escape::line(&shorten(&self.failure_reason, 2000)).replace(['`', '$', '"', '\'', '\\'], ""),
            ),
            ("total-tokens", text(self.total_tokens)),
            ("tool-count", text(self.tool_count)),
            ("baseline-tokens", text(self.baseline_tokens)),
            ("diff", text(self.diff)),
            ("diff-percent", text(self.diff_percent)),
            ("tool-changes", text(self.tool_changes.as_deref().map(bounded_list))),
            ("tool-changes-count", text(self.tool_changes.as_ref().map(Vec::len))),
            ("over-budget", text(self.over_budget.as_deref().map(bounded_list))),
            ("badge", text(self.badge.as_ref().map(|badge| badge.json().trim_end().to_owned()))),
            ("published", self.published.to_string()),
            ("report", text(self.report.as_ref())),
        ]
    }
}

/// As many of the first rows as fit.
fn bounded_list(rows: &[Value]) -> String {
    let mut size = 0;
    let fitting = rows.iter().map(Value::to_string).take_while(|row| {
        size += row.len();
        size <= LIST_OUTPUT_BYTES
    });
    escape::json(&format!("[{}]", fitting.collect::<Vec<_>>().join(",")))
}
